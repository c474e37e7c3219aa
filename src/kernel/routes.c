#include "kernel/routes.h"

#include "kernel/files.h"
#include "wire/lldpdu.h"

/* A port that is closed has no carrier either. */
#define WITH_CARRIER (EFFECT_CARRIER | EFFECT_CLOSE)

/* What reaches any of an asset's devices, and what reaches all of those that work. */
struct exposure {
	unsigned any, all;
};

static void expose(struct exposure *exposure, const struct inventory *inventory,
		   const struct hop *hop)
{
	const struct layer *layer = stack_layer(&inventory->stack, hop->index);
	unsigned reach = layer ? layer->reach : 0;

	exposure->any |= reach;
	exposure->all &= hop->dead ? ~0U : reach;
}

/* Groups do not nest, so two steps lead from a route to its devices. */
static void expose_nexthop(struct exposure *exposure, const struct inventory *inventory,
			   uint32_t id)
{
	const struct asset *nexthop = inventory_nexthop(inventory, id);

	if (!nexthop)
		return;
	for_each_hop(hop, nexthop) {
		const struct asset *member =
			hop->id ? inventory_nexthop(inventory, hop->id) : nexthop;

		if (member)
			expose(exposure, inventory, member->hop);
	}
}

static struct exposure exposure_of(const struct inventory *inventory, const struct asset *asset)
{
	struct exposure exposure = { 0, ~0U };

	for_each_hop(hop, asset) {
		if (hop->id)
			expose_nexthop(&exposure, inventory, hop->id);
		else
			expose(&exposure, inventory, hop);
	}
	exposure.all &= exposure.any;
	return exposure;
}

static int64_t keep_setting(const char *name)
{
	uint64_t keep = 0;

	file_number(text_of("/proc/sys/net/ipv6/conf/%s/keep_addr_on_down", name).s, &keep);
	return (int64_t)keep;
}

/* The setting for all devices decides, unless it is 0. */
static bool is_kept(const struct inventory *inventory, const struct asset *address)
{
	int64_t keep;

	if (!address->keepable)
		return false;
	keep = keep_setting("all");
	return (keep ? keep
		     : keep_setting(stack_layer(&inventory->stack, address->hop->index)->name.s)) >
	       0;
}

/* A route outlives the loss of some of its hops, but a group does not get a lost member back. */
static unsigned deadly_to(const struct inventory *inventory, const struct asset *asset)
{
	struct exposure exposure = exposure_of(inventory, asset);
	unsigned ends_ipv6 = asset->family == AF_INET6 ? exposure.any & EFFECT_NO_IPV6 : 0;

	if (asset->returns)
		return 0;
	if (asset->frail)
		return (asset->kind == ASSET_NEIGHBOR ? ends_ipv6 : 0) |
		       (exposure.any & EFFECT_CARRIER ? WITH_CARRIER : 0);
	if (asset->hop->id)
		return exposure.all & EFFECT_CARRIER ? WITH_CARRIER : 0;
	return ends_ipv6 |
	       (exposure.all & EFFECT_CLOSE && !is_kept(inventory, asset) ? EFFECT_CLOSE : 0);
}

/* This costs nothing for the assets of devices that the port does not reach. */
static void visit_reached(const struct inventory *inventory,
			  void (*visit)(const struct inventory *, const struct asset *, void *),
			  void *context)
{
	for (size_t i = 0; i < inventory->shelves.count; i++) {
		const struct u64map_slot *slot = &inventory->shelves.slot[i];
		const struct layer *layer = stack_layer(&inventory->stack, (uint32_t)slot->key);
		const struct asset *asset;

		if (slot->key != SHARED_SHELF && !(layer && layer->reach))
			continue;
		TAILQ_FOREACH(asset, (struct asset_shelf *)slot->value, on_shelf)
			visit(inventory, asset, context);
	}
}

static void count_up(uint16_t *count)
{
	if (*count < UINT16_MAX)
		++*count;
}

/* The lowest address is shown, so that the order in which they were learned makes no difference. */
static void add(struct route_sample *sample, struct bytes address, uint8_t prefix_length)
{
	struct route_sample new = { sample->count, .prefix_length = prefix_length };

	if (address.len == 4 || address.len == sizeof(new.octet)) {
		new.family = address.len == 4 ? IANA_FAMILY_IPV4 : IANA_FAMILY_IPV6;
		memcpy(new.octet, address.data, address.len);
	}
	if (!sample->count ||
	    (new.family && (!sample->family || memcmp(&new, sample, sizeof(new)) < 0)))
		*sample = new;
	count_up(&sample->count);
}

static enum loss loss_of(const struct asset *asset)
{
	if (asset->kind == ASSET_NEIGHBOR)
		return asset->frail ? LOSS_FRAIL_NEIGHBOR : LOSS_NEIGHBOR;
	if (!asset_is_route(asset))
		return asset->kind == ASSET_ADDRESS ? LOSS_IPV6_ADDRESS : LOSS_NEXTHOP;
	if (asset->hop->id)
		return asset->prefix_length ? LOSS_NEXTHOP_ROUTE : LOSS_NEXTHOP_DEFAULT;
	return asset->prefix_length ? LOSS_ROUTE : LOSS_DEFAULT_ROUTE;
}

static void count_default(struct routes *routes, const struct inventory *inventory,
			  const struct asset *route)
{
	struct exposure exposure = exposure_of(inventory, route);

	if (exposure.any & REACH_TRAFFIC)
		count_up(&routes->default_count);
	if (exposure.any & ~exposure.all & REACH_TRAFFIC)
		count_up(&routes->shared_default_count);
}

static void count_asset(const struct inventory *inventory, const struct asset *asset, void *context)
{
	const struct asset *nexthop =
		asset->hop->id ? inventory_nexthop(inventory, asset->hop->id) : NULL;
	unsigned effects = deadly_to(inventory, asset);
	struct routes *routes = context;

	if (asset->is_default)
		count_default(routes, inventory, asset);
	if (effects & EFFECT_NO_IPV6)
		count_up(&routes->ipv6_count);
	if (effects & EFFECT_CLOSE)
		add(&routes->of[loss_of(asset)],
		    asset->address.len ? asset->address : (nexthop ? nexthop : asset)->hop->gateway,
		    asset->prefix_length);
}

/* Without a carrier there can be no nexthop object, but a VLAN may still have routes. */
static void count_hidden(const struct stack *stack, struct routes *routes)
{
	const struct layer *layer;

	for_each_layer(layer, stack) {
		if (!layer->hides || !(layer->reach & REACH_TRAFFIC))
			continue;
		if (layer->open && layer->reach & (layer->carrier ? EFFECT_CARRIER : EFFECT_CLOSE))
			count_up(&routes->of[LOSS_HIDDEN].count);
		count_up(&routes->ipv6_count);
	}
}

struct routes routes_count(struct inventory *inventory, const struct device *port,
			   const struct functions *functions)
{
	struct routes routes = { .of[LOSS_UNREAD].count = inventory->stale };

	stack_reach(&inventory->stack, port, functions, inventory->frail_count > 0);
	visit_reached(inventory, count_asset, &routes);
	count_hidden(&inventory->stack, &routes);
	return routes;
}

struct visit {
	unsigned effects;
	asset_visitor *visit;
	void *context;
};

static void visit_if_lost(const struct inventory *inventory, const struct asset *asset,
			  void *context)
{
	const struct visit *visit = context;

	if (deadly_to(inventory, asset) & visit->effects)
		visit->visit(visit->context, &inventory->stack, asset);
}

void routes_visit(const struct inventory *inventory, unsigned effects, asset_visitor *visit,
		  void *context)
{
	visit_reached(inventory, visit_if_lost, &(struct visit){ effects, visit, context });
}
