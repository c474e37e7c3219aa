#include "kernel/inventory.h"

#include <errno.h>
#include <linux/nexthop.h>
#include <linux/rtnetlink.h>
#include <poll.h>
#include <stdlib.h>

#include "kernel/gateways.h"
#include "util/alloc.h"

/* Past this many batches of events, reading everything is quicker. */
#define BATCHES_MAX 16

#define for_each_in_slot(asset, inventory, slot) \
	LIST_FOREACH(asset, &(inventory)->buckets[(slot) % INVENTORY_BUCKETS], in_bucket) \
		if (key_slot((asset)->key) == (slot))

/* What an event may have done to an asset without telling. */
enum fate { UNTOUCHED, IN_DOUBT, GONE };

struct incident {
	enum fate (*fate_of)(const struct inventory *, const struct asset *,
			     const struct incident *);
	uint32_t index;
	struct bytes address;
};

bool inventory_has(const struct inventory *inventory, uint64_t key)
{
	const struct asset *asset;

	for_each_in_slot(asset, inventory, key_slot(key)) {
		if (asset->key == key)
			return true;
	}
	return false;
}

static bool is_nexthop(const struct asset *asset)
{
	return asset->kind == ASSET_NEXTHOP || asset->kind == ASSET_GROUP;
}

const struct asset *inventory_nexthop(const struct inventory *inventory, uint32_t id)
{
	uint64_t slot = nexthop_slot(id);
	const struct asset *asset;

	for_each_in_slot(asset, inventory, slot) {
		if (is_nexthop(asset))
			return asset;
	}
	return NULL;
}

static bool device_is_on_nic(const struct inventory *inventory, uint32_t index)
{
	const struct layer *layer = stack_layer(&inventory->stack, index);

	return layer && layer->on_nic;
}

/* A group's members change without a word about its routes, so any group may lead to a NIC. */
static bool is_on_nic(const struct inventory *inventory, const struct asset *asset)
{
	for_each_hop(hop, asset) {
		const struct asset *nexthop =
			hop->id ? inventory_nexthop(inventory, hop->id) : NULL;

		if ((nexthop && nexthop->kind == ASSET_GROUP) ||
		    device_is_on_nic(inventory, nexthop ? nexthop->hop->index : hop->index))
			return true;
	}
	return false;
}

static struct asset_shelf *shelf_for(struct inventory *inventory, const struct asset *asset)
{
	uint32_t index =
		asset->hop_count > 1 || is_nexthop(asset) ? SHARED_SHELF : asset->hop->index;
	struct asset_shelf *shelf = u64map_find(&inventory->shelves, index);

	if (!shelf) {
		shelf = allocate(sizeof(*shelf));
		TAILQ_INIT(shelf);
		u64map_insert(&inventory->shelves, index, shelf);
	}
	return shelf;
}

static void note_hop(struct inventory *inventory, const struct asset *route, const struct hop *hop)
{
	if (device_is_on_nic(inventory, hop->index))
		landmarks_note(&inventory->landmarks, route, hop);
}

/* Groups do not nest, so two steps lead from a route to its devices. */
static void note_landmarks(struct inventory *inventory, const struct asset *route)
{
	const struct asset *nexthop;

	if (!asset_is_route(route))
		return;
	nexthop = route->hop->id ? inventory_nexthop(inventory, route->hop->id) : NULL;
	for_each_hop(hop, nexthop ? nexthop : route) {
		const struct asset *member = hop->id ? inventory_nexthop(inventory, hop->id) : NULL;

		note_hop(inventory, route, member ? member->hop : hop);
	}
}

/* A dump has a device's newest address first, and they are to be restored oldest first. */
static void keep_or_free(struct inventory *inventory, struct asset *asset)
{
	if (!is_nexthop(asset) &&
	    ((asset->returns && !asset->is_default) || !is_on_nic(inventory, asset))) {
		asset_free(asset);
		return;
	}
	asset->shelf = shelf_for(inventory, asset);
	if (asset->kind == ASSET_ADDRESS)
		TAILQ_INSERT_HEAD(asset->shelf, asset, on_shelf);
	else
		TAILQ_INSERT_TAIL(asset->shelf, asset, on_shelf);
	LIST_INSERT_HEAD(&inventory->buckets[key_slot(asset->key) % INVENTORY_BUCKETS], asset,
			 in_bucket);
	inventory->frail_count += asset->frail;
	inventory->changed = true;
}

static void drop(struct inventory *inventory, struct asset *asset)
{
	TAILQ_REMOVE(asset->shelf, asset, on_shelf);
	LIST_REMOVE(asset, in_bucket);
	inventory->frail_count -= asset->frail;
	inventory->changed = true;
	asset_free(asset);
}

/* Only what would return by itself is dropped on a guess, as a mistake there harms nobody. */
static void review(struct inventory *inventory, uint32_t shelf_index, struct incident incident)
{
	struct asset_shelf *shelf = u64map_find(&inventory->shelves, shelf_index);

	for (struct asset *asset = shelf ? TAILQ_FIRST(shelf) : NULL, *next; asset; asset = next) {
		enum fate fate = incident.fate_of(inventory, asset, &incident);

		next = TAILQ_NEXT(asset, on_shelf);
		if (fate == GONE && asset->returns)
			drop(inventory, asset);
		else
			inventory->stale |= fate != UNTOUCHED;
	}
}

static bool needs(const struct asset *asset, uint32_t index)
{
	for_each_hop(hop, asset) {
		if (hop->index == index)
			return true;
	}
	return false;
}

/* The kernel marks the hop of a route with several as dead, until none is left. */
static enum fate when_closed(const struct inventory *inventory, const struct asset *asset,
			     const struct incident *incident)
{
	if (!asset_is_route(asset) || !needs(asset, incident->index))
		return UNTOUCHED;
	return asset->hop_count == 1 ? GONE : IN_DOUBT;
}

/* The device is gone, has lost IPv6, or has another name than the one in the keys. */
static enum fate when_transformed(const struct inventory *inventory, const struct asset *asset,
				  const struct incident *incident)
{
	return needs(asset, incident->index) ? IN_DOUBT : UNTOUCHED;
}

static enum fate when_revived(const struct inventory *inventory, const struct asset *asset,
			      const struct incident *incident)
{
	for_each_hop(hop, asset) {
		if (hop->index == incident->index && hop->dead)
			return IN_DOUBT;
	}
	return UNTOUCHED;
}

static enum fate when_carrier_lost(const struct inventory *inventory, const struct asset *asset,
				   const struct incident *incident)
{
	return asset->kind == ASSET_NEXTHOP && asset->hop->index == incident->index ? GONE
										    : UNTOUCHED;
}

static enum fate when_nexthop_lost(const struct inventory *inventory, const struct asset *asset,
				   const struct incident *incident)
{
	size_t missing = 0;

	for_each_hop(hop, asset)
		missing += hop->id && !inventory_nexthop(inventory, hop->id);
	return missing == asset->hop_count || (missing && !asset->returns) ? GONE : UNTOUCHED;
}

/* A device's last IPv4 address takes its routes along, and any address those that it is src of. */
static enum fate when_address_lost(const struct inventory *inventory, const struct asset *asset,
				   const struct incident *incident)
{
	if (!asset_is_route(asset))
		return UNTOUCHED;
	if (asset->family == AF_INET && incident->address.len == sizeof(uint32_t) &&
	    needs(asset, incident->index))
		return IN_DOUBT;
	return bytes_equal(attr_bytes(asset_attr(asset, RTA_PREFSRC)), incident->address)
		       ? IN_DOUBT
		       : UNTOUCHED;
}

/* The first pass finds the groups that are left empty, and the second their routes. */
static void review_nexthop_users(struct inventory *inventory)
{
	for (int pass = 0; pass < 2; pass++)
		review(inventory, SHARED_SHELF, (struct incident){ when_nexthop_lost });
}

static void review_device(struct inventory *inventory, struct incident incident)
{
	review(inventory, incident.index, incident);
	review(inventory, SHARED_SHELF, incident);
}

/* The routes of a device that has come to rest on a NIC were not kept until now. */
static bool brings_more(const struct inventory *inventory, const struct layer *was,
			const struct layer *is)
{
	const struct layer *master = stack_layer(&inventory->stack, is->master);

	return is->on_nic &&
	       ((master && master->from_member && !master->on_nic) || (was->index && !was->on_nic));
}

static void on_link(struct inventory *inventory, struct nlmsghdr *event)
{
	size_t frail = inventory->frail_count;
	struct layer was;
	struct layer is;

	if (!stack_update(&inventory->stack, event, &was, &is))
		return;
	if (!is.index)
		landmarks_forget(&inventory->landmarks, was.index);
	inventory->rerouted |= was.on_nic || is.on_nic || was.is_vrf;
	if (was.index && was.open != is.open)
		review_device(inventory,
			      (struct incident){ is.open ? when_revived : when_closed, was.index });
	if (was.index && !is.carrier && frail)
		review(inventory, SHARED_SHELF, (struct incident){ when_carrier_lost, was.index });
	if (inventory->frail_count < frail)
		review_nexthop_users(inventory);
	if (was.index && (strcmp(was.name.s, is.name.s) != 0 ||
			  (was.mtu >= IPV6_MTU_MIN && is.mtu < IPV6_MTU_MIN)))
		review_device(inventory, (struct incident){ when_transformed, was.index });
	inventory->stale |= brings_more(inventory, &was, &is);
	inventory->changed |=
		(was.on_nic || is.on_nic) &&
		(is.hides_unknown || was.lower != is.lower || was.master != is.master);
	inventory->changed |= inventory->stack.any_hides || (frail && (was.master || is.master));
}

static void on_address(struct inventory *inventory, struct nlmsghdr *event)
{
	const struct ifaddrmsg *header = nlmsg_data(event);
	struct incident incident = { when_address_lost, header->ifa_index };
	const struct nlattr *local = nlmsg_find_attr(event, sizeof(*header), IFA_LOCAL);

	incident.address =
		attr_bytes(local ? local : nlmsg_find_attr(event, sizeof(*header), IFA_ADDRESS));
	if (event->nlmsg_type == RTM_NEWADDR && header->ifa_family == AF_INET)
		review(inventory, SHARED_SHELF,
		       (struct incident){ when_revived, header->ifa_index });
	/* A link-local address is the source of routes on its own device alone, and goes with them.
	 */
	if (event->nlmsg_type == RTM_NEWADDR ||
	    (header->ifa_family == AF_INET6 && header->ifa_scope == RT_SCOPE_LINK))
		return;
	for (size_t i = 0; i < inventory->shelves.count; i++)
		review(inventory, (uint32_t)inventory->shelves.slot[i].key, incident);
}

/*
 * Which of those that are kept an event replaces or deletes, if any. Several routes can share a
 * slot, and IPv6 merges and splits them, so where that is unclear everything is read again.
 */
static struct asset *superseded_by(struct inventory *inventory, const struct asset *news)
{
	bool deletes = news->message->nlmsg_type == RTM_DELROUTE;
	bool replaces = news->message->nlmsg_flags & NLM_F_REPLACE;
	struct asset *asset;
	struct asset *any = NULL;
	struct asset *same = NULL;
	size_t count = 0;
	size_t alike = 0;

	for_each_in_slot(asset, inventory, key_slot(news->key)) {
		any = asset;
		count++;
		alike += asset->key == news->key;
		same = asset->key == news->key ? asset : same;
	}
	if (!any || !asset_is_route(news) || (replaces && count == 1 && (any->returns || same)))
		return any;
	if (deletes && alike == 1)
		return same;
	inventory->stale |= deletes || replaces || same || !news->returns;
	return NULL;
}

static void on_asset(struct inventory *inventory, struct asset *news)
{
	int type = news->message->nlmsg_type;
	struct asset *old = superseded_by(inventory, news);

	inventory->rerouted |= asset_is_route(news) || is_nexthop(news);
	note_landmarks(inventory, news);
	/* The routes that use it were not kept. */
	if (old && old->kind == ASSET_NEXTHOP && !is_on_nic(inventory, old))
		inventory->stale |= is_on_nic(inventory, news);
	if (old)
		drop(inventory, old);
	if (type == RTM_NEWROUTE || type == RTM_NEWNEXTHOP || type == RTM_NEWADDR ||
	    type == RTM_NEWNEIGH)
		keep_or_free(inventory, news);
	else
		asset_free(news);
	if (type == RTM_DELNEXTHOP)
		review_nexthop_users(inventory);
}

static void on_event(void *context, struct nlmsghdr *event)
{
	struct inventory *inventory = context;
	struct asset *asset;

	inventory->rerouted |= event->nlmsg_type == RTM_NEWRULE ||
			       event->nlmsg_type == RTM_DELRULE ||
			       event->nlmsg_type == RTM_NEWNETCONF;
	if (inventory->stale)
		return;
	if (event->nlmsg_type == RTM_NEWLINK || event->nlmsg_type == RTM_DELLINK)
		on_link(inventory, event);
	if (event->nlmsg_type == RTM_NEWADDR || event->nlmsg_type == RTM_DELADDR)
		on_address(inventory, event);
	asset = asset_parse(&inventory->stack, event);
	if (asset)
		on_asset(inventory, asset);
}

void inventory_follow(struct inventory *inventory)
{
	if (!netlink_drain(inventory->events, on_event, inventory))
		inventory->stale = true;
	inventory->changed |= inventory->stale;
}

static void on_dumped(void *context, struct nlmsghdr *reply)
{
	struct inventory *inventory = context;
	struct asset *asset = asset_parse(&inventory->stack, reply);

	if (!asset)
		return;
	note_landmarks(inventory, asset);
	keep_or_free(inventory, asset);
}

static unsigned dump_proxies(struct nl_sock *sock, void (*take)(void *, struct nlmsghdr *),
			     struct inventory *inventory)
{
	const struct ndmsg proxies = { .ndm_flags = NTF_PROXY };

	return netlink_request(sock,
			       netlink_message(RTM_GETNEIGH, NLM_F_DUMP, &proxies, sizeof(proxies)),
			       take, inventory);
}

static void sum_proxy(void *context, struct nlmsghdr *reply)
{
	struct inventory *inventory = context;
	struct asset *asset = asset_parse(&inventory->stack, reply);

	if (!asset)
		return;
	if (!asset->returns && is_on_nic(inventory, asset))
		inventory->proxies += asset->key;
	asset_free(asset);
}

static void keep_proxy(void *inventory, struct nlmsghdr *reply)
{
	sum_proxy(inventory, reply);
	on_dumped(inventory, reply);
}

static bool proxies_differ(struct inventory *inventory, struct nl_sock *sock)
{
	uint64_t known = inventory->proxies;

	inventory->proxies = 0;
	return dump_proxies(sock, sum_proxy, inventory) || inventory->proxies != known;
}

static void clear_shelves(struct inventory *inventory)
{
	for (size_t i = 0; i < inventory->shelves.count; i++) {
		struct asset_shelf *shelf = inventory->shelves.slot[i].value;

		for (struct asset *asset = TAILQ_FIRST(shelf), *next; asset; asset = next) {
			next = TAILQ_NEXT(asset, on_shelf);
			drop(inventory, asset);
		}
		free(shelf);
	}
	u64map_clear(&inventory->shelves);
	landmarks_clear(&inventory->landmarks);
}

/*
 * The links come first for another reason too: that waits for the kernel's lock, and so for the
 * deletions that follow the event of a closed device.
 */
static void read_all(struct inventory *inventory, struct nl_sock *sock)
{
	static const struct {
		int type;
		size_t header;
	} dumps[] = { { RTM_GETNEXTHOP, sizeof(struct nhmsg) },
		      { RTM_GETADDR, sizeof(struct ifaddrmsg) },
		      { RTM_GETROUTE, sizeof(struct rtmsg) },
		      { RTM_GETNEIGH, sizeof(struct ndmsg) } };
	const struct rtmsg any = { AF_UNSPEC };

	clear_shelves(inventory);
	inventory->stale = stack_read(&inventory->stack, sock) != 0;
	for (size_t i = 0; i < COUNT_OF(dumps); i++) {
		unsigned error = netlink_request(
			sock, netlink_message(dumps[i].type, NLM_F_DUMP, &any, dumps[i].header),
			on_dumped, inventory);

		inventory->stale |= error && error != EOPNOTSUPP;
	}
	inventory->proxies = 0;
	inventory->stale |= dump_proxies(sock, keep_proxy, inventory) != 0;
	inventory->changed = inventory->rerouted = true;
}

static bool has_events(const struct inventory *inventory)
{
	return poll(&(struct pollfd){ nl_socket_get_fd(inventory->events), POLLIN }, 1, 0) > 0;
}

void inventory_sync(struct inventory *inventory, struct nl_sock *sock)
{
	int batches = 0;

	while (inventory->events && has_events(inventory) && ++batches <= BATCHES_MAX)
		inventory_follow(inventory);
	if (inventory->stale || !inventory->events || batches > BATCHES_MAX ||
	    proxies_differ(inventory, sock))
		read_all(inventory, sock);
}

struct inventory *inventory_open(void)
{
	struct inventory *inventory = allocate(sizeof(*inventory));

	inventory->stale = true;
	inventory->events = netlink_subscribe((const int[]){
		RTNLGRP_LINK, RTNLGRP_IPV4_IFADDR, RTNLGRP_IPV6_IFADDR, RTNLGRP_IPV4_ROUTE,
		RTNLGRP_IPV6_ROUTE, RTNLGRP_NEXTHOP, RTNLGRP_IPV4_RULE, RTNLGRP_IPV6_RULE,
		RTNLGRP_IPV4_NETCONF, RTNLGRP_NEIGH, 0 });
	if (inventory->events)
		gateways_mute(inventory->events);
	return inventory;
}

void inventory_close(struct inventory *inventory)
{
	if (!inventory)
		return;
	clear_shelves(inventory);
	stack_clear(&inventory->stack);
	nl_socket_free(inventory->events);
	free(inventory);
}
