/*
 * The assets on the host's NICs and on what rests on them. Even a filtered dump walks all of the
 * kernel's routes, so they are read once and then followed by their events. Of those that would
 * return by themselves, only default routes and nexthop objects are kept.
 *
 * The kernel deletes much without an event: IPv4 routes when a device closes or loses an address,
 * and nexthop objects and their routes when it loses its carrier. Whenever that may have hit
 * something that would not return, or events were lost, everything is read again. Proxy entries
 * have no events at all, so each inventory_sync() asks whether they are still the same.
 */
#ifndef KERNEL_INVENTORY_H
#define KERNEL_INVENTORY_H

#include "kernel/landmarks.h"

#define INVENTORY_BUCKETS 2048
/* The shelf of those that need a nexthop object or several devices, and of the nexthop objects. */
#define SHARED_SHELF 0

TAILQ_HEAD(asset_shelf, asset);

struct inventory {
	struct nl_sock *events; /* if it is NULL, each inventory_sync() reads everything */
	struct stack stack;
	struct u64map shelves; /* of struct asset_shelf, by the index of the one device they need */
	LIST_HEAD(, asset) buckets[INVENTORY_BUCKETS];
	struct u64map landmarks; /* of all routes on NICs, also those that are not kept */
	size_t frail_count;
	uint64_t proxies; /* the sum of the keys of the proxy entries on NICs */
	bool stale;	  /* it has to be read again; after inventory_sync(), that has failed */
	bool changed;	  /* some port's losses may differ; the owner clears this */
	bool rerouted;	  /* any route or rule may differ; the owner clears this too */
};

struct inventory *inventory_open(void);
/* It takes NULL too. */
void inventory_close(struct inventory *inventory);
/* Takes some of the queued events. */
void inventory_follow(struct inventory *inventory);
/* Makes it current. */
void inventory_sync(struct inventory *inventory, struct nl_sock *sock);
bool inventory_has(const struct inventory *inventory, uint64_t key);
/* The nexthop object or group with this id, or NULL. */
const struct asset *inventory_nexthop(const struct inventory *inventory, uint32_t id);

#endif
