/* A route, a nexthop object, an IPv6 address or a neighbour entry, which the kernel may delete. */
#ifndef KERNEL_ASSET_H
#define KERNEL_ASSET_H

#include <sys/queue.h>

#include "kernel/stack.h"

/* Each may need those before it, so this is the order in which they are restored. */
enum asset_kind {
	ASSET_ADDRESS,
	ASSET_DIRECT_ROUTE, /* it has no gateway */
	ASSET_NEXTHOP,
	ASSET_GROUP,
	ASSET_ROUTE,
	ASSET_NEIGHBOR,
	ASSET_KIND_COUNT
};

/* A device or a nexthop object that the asset needs. */
struct hop {
	uint32_t index, id; /* one of them is 0 */
	struct bytes gateway;
	uint32_t realms;
	unsigned weight;
	bool onlink, dead, encapsulates;
};

struct asset {
	LIST_ENTRY(asset) in_bucket;
	TAILQ_ENTRY(asset) on_shelf;
	struct asset_shelf *shelf;
	/*
	 * A fingerprint that outlives a restart. Its upper part is the slot, which all share that
	 * can replace each other. Below that it tells their hops apart, and it ends in the kind.
	 */
	uint64_t key;
	struct nlmsghdr *message; /* a copy, into which the views here point */
	struct bytes address; /* a route's destination, or the address itself, or the neighbour's */
	uint8_t kind, family, prefix_length;
	bool returns;	 /* the kernel or a routing daemon would bring it back */
	bool is_default; /* it is a default route */
	bool keepable;	 /* it is an address to which keep_addr_on_down applies */
	bool frail;	 /* it may go with the carrier, although its device stays open */
	size_t hop_count;
	struct hop *hop;
};

#define for_each_hop(each, asset) \
	for (const struct hop *each = (asset)->hop; each < (asset)->hop + (asset)->hop_count; \
	     each++)

static inline uint64_t key_slot(uint64_t key)
{
	return key >> 24;
}

static inline enum asset_kind key_kind(uint64_t key)
{
	return (enum asset_kind)(key & 7);
}

static inline bool asset_is_route(const struct asset *asset)
{
	return asset->kind == ASSET_ROUTE || asset->kind == ASSET_DIRECT_ROUTE;
}

/* Reads a message that adds or deletes one. NULL for any other message. */
struct asset *asset_parse(const struct stack *stack, struct nlmsghdr *message);
void asset_free(struct asset *asset);
/* An attribute of its message, or NULL. */
struct nlattr *asset_attr(const struct asset *asset, int type);
uint32_t route_table(const struct asset *route);
uint32_t address_flags(const struct asset *address);
uint64_t nexthop_slot(uint32_t id);

#endif
