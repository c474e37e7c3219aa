#include "kernel/reach.h"

#include <glob.h>
#include <stdlib.h>

#include "kernel/arp.h"
#include "kernel/fib.h"
#include "kernel/gids.h"
#include "util/alloc.h"
#include "util/hash.h"

/* The addresses that may stand for a route's destination, and how many of them are asked about. */
#define SAMPLES_NEAR 4
#define SAMPLES_MAX 16
#define SAMPLES_ASKED 3

struct inquiry {
	const struct device *port;
	struct inventory *inventory;
	struct gateways *gateways;
	struct nic_state *state;
};

/*
 * `one_host`: only an address of this host is in the way, and not the rest of its subnet. An
 * address in another VRF than that of `from` is as far away as another host's.
 */
static bool is_here(const struct inquiry *q, const struct lookup *from,
		    const struct prefix *address, bool one_host)
{
	const struct stack *stack = &q->inventory->stack;

	for (size_t i = 0; i < q->port->addresses->count; i++) {
		const struct ip_address *each = &q->port->addresses->address[i];
		struct prefix own = address_prefix(each);

		if ((one_host ? prefix_same_address(&own, address)
			      : prefix_contains(&own, address)) &&
		    stack_vrf(stack, each->index) == stack_vrf(stack, from->index))
			return true;
	}
	return false;
}

static struct prefix scattered_in(const struct prefix *prefix, uint8_t number)
{
	uint8_t filler[sizeof(prefix->octet)];

	for (size_t i = 0; i < sizeof(filler); i++)
		filler[i] = (uint8_t)fingerprint(
			(struct bytes){ (uint8_t[]){ (uint8_t)i, number }, 2 });
	return prefix_fill(prefix, filler);
}

/* The first samples are in the subnets next to the source's, where a fabric's other leaves are. */
static struct prefix sample_of(const struct prefix *destination, const struct prefix *source,
			       uint8_t number)
{
	struct prefix near = *source;

	if (number >= SAMPLES_NEAR || source->length <= 2 * number)
		return scattered_in(destination, number);
	near.length = (uint8_t)(source->length - 2 * number - 1);
	near.octet[near.length / 8] ^= (uint8_t)(0x80U >> near.length % 8);
	return prefix_fill(destination, near.octet);
}

/* Another host's address in the subnet, which is neither its first nor its last unless it has two.
 */
static struct prefix neighbor_of(const struct inquiry *q, const struct lookup *own)
{
	const struct prefix *source = &own->source;
	unsigned open = (unsigned)(prefix_bits(source) - source->length);
	unsigned last = open >= 8 ? UINT8_MAX : BIT(open) - 1;
	uint8_t filler[sizeof(source->octet)] = { 0 };

	for (unsigned host = open > 1; open && host <= last - (open > 1); host++) {
		struct prefix neighbor;

		filler[prefix_bits(source) / 8 - 1] = (uint8_t)host;
		neighbor = prefix_fill(source, filler);
		if (!is_here(q, own, &neighbor, true))
			return neighbor;
	}
	return (struct prefix){ 0 };
}

static struct lookup judge_answer(const struct inquiry *q, struct lookup own,
				  struct fib_answer answer)
{
	const struct layer *other = stack_layer(&q->inventory->stack, answer.index);

	own.outcome = other ? LOOKUP_ASTRAY : LOOKUP_NO_ROUTE;
	if (answer.index == own.index) {
		own.outcome = LOOKUP_ROUTED;
		own.gateway = answer.gateway;
		own.traits |= answer.multipath ? TRAIT_SPREAD : 0;
	} else if (other) {
		set_string(own.other, sizeof(own.other), other->name.s);
	}
	return own;
}

/* `address` stands for all of own.destination, over which IPv6 may spread several interfaces. */
static struct lookup follow(const struct inquiry *q, struct lookup own,
			    const struct prefix *address)
{
	struct fib_answer answer = fib_route(q->port->sock, &own.source, address, own.index);

	answer.multipath &= !prefix_is_ipv4(address);
	for (uint8_t n = 0; answer.multipath && answer.index == own.index && n < SAMPLES_MAX; n++) {
		struct prefix more = scattered_in(&own.destination, n);
		struct fib_answer next = fib_route(q->port->sock, &own.source, &more, own.index);

		answer = next.multipath ? next : answer;
	}
	return judge_answer(q, own, answer);
}

static struct lookup there_and_back(const struct inquiry *q, struct lookup own,
				    const struct prefix *address)
{
	own = follow(q, own, address);
	if (own.outcome == LOOKUP_ROUTED && prefix_is_ipv4(address) &&
	    !fib_accepts(q->port->sock, address, &own.source, own.index))
		own.outcome = LOOKUP_FILTERED;
	return own;
}

static struct lookup aimed_at(struct lookup own, const struct landmark *mark)
{
	own.destination = mark->destination;
	own.gateway = mark->gateway;
	return own;
}

/* The outcome stays LOOKUP_SUBNET if the route leads to no more than the host's own subnets. */
static struct lookup try_landmark(const struct inquiry *q, struct lookup own,
				  const struct landmark *mark)
{
	struct lookup tried = own;
	unsigned asked = 0;

	if (mark->connected && own.source.length < prefix_bits(&own.source))
		return own;
	for (uint8_t n = 0; n < SAMPLES_MAX && asked < SAMPLES_ASKED && !lookup_leads_out(&tried);
	     n++) {
		struct prefix sample = sample_of(&mark->destination, &own.source, n);

		if (!prefix_is_routable(&sample) || is_here(q, &own, &sample, false))
			continue;
		tried = there_and_back(q, aimed_at(own, mark), &sample);
		asked++;
	}
	return tried;
}

/* The fabric's route is one around the address, the narrowest first, or else the nearest to it. */
static int by_nearness(const void *a, const void *b, void *source)
{
	const struct landmark *both[] = { a, b };
	int rank[2];

	for (size_t i = 0; i < 2; i++) {
		const struct prefix *destination = &both[i]->destination;

		rank[i] = prefix_contains(destination, source)
				  ? UINT8_MAX + destination->length
				  : (int)prefix_common(destination, source);
	}
	return rank[0] != rank[1] ? rank[1] - rank[0]
				  : memcmp(&both[0]->destination, &both[1]->destination,
					   sizeof(struct prefix));
}

static struct landmarks landmarks_for(const struct inquiry *q, struct lookup own)
{
	const struct landmarks *found =
		landmarks_of(&q->inventory->landmarks, own.index, own.source.family);
	struct landmarks list = found ? *found : (struct landmarks){ 0 };

	qsort_r(list.mark, list.count, sizeof(*list.mark), by_nearness, &own.source);
	return list;
}

/*
 * A route beyond the subnet that works. Failing that, one that somebody has set up for this
 * interface and that its address cannot use. A spare default route, as DHCP or a router hands out,
 * is no such.
 */
static struct lookup find_way(const struct inquiry *q, struct lookup own)
{
	struct landmarks list = landmarks_for(q, own);
	struct lookup way = own;

	for (const struct landmark *mark = list.mark; mark && mark < list.mark + list.count;
	     mark++) {
		struct lookup tried = try_landmark(q, own, mark);

		if (lookup_leads_out(&tried))
			return tried;
		if (!lookup_failed(&way) && !mark->offered &&
		    inventory_has(q->inventory, mark->key))
			way = tried;
	}
	q->inventory->stale |= list.changed && !q->state->reach_unlinked;
	return way;
}

static void note_fault(const struct inquiry *q, const struct lookup *lookup)
{
	bool of_arp = lookup->outcome >= LOOKUP_ANNOUNCED && lookup->outcome <= LOOKUP_UNANSWERED;
	struct lookup *worst = of_arp ? &q->state->arp_fault : &q->state->route_fault;

	if (!q->state->reach_unlinked && lookup_failed(lookup) && lookup->outcome > worst->outcome)
		*worst = *lookup;
}

/* A route may name the host itself as its gateway, which puts the destination on the link. */
static bool has_gateway(const struct inquiry *q, const struct lookup *way)
{
	return lookup_leads_out(way) && way->gateway.family &&
	       !is_here(q, way, &way->gateway, true);
}

static void note_way(const struct inquiry *q, const struct lookup *way)
{
	note_fault(q, way);
	if (!q->state->reach_unlinked && has_gateway(q, way) && !gateways_add(q->gateways, way))
		q->state->reach_partial = true;
}

static void judge_subnet(const struct inquiry *q, struct lookup own, const struct lookup *way)
{
	struct prefix neighbor = neighbor_of(q, &own);
	struct lookup subnet = own;

	subnet.destination = own.source;
	if (neighbor.family)
		subnet = follow(q, subnet, &neighbor);
	else if (own.source.length == prefix_bits(&own.source) && way->outcome == LOOKUP_SUBNET)
		subnet.outcome = LOOKUP_NO_ROUTE;
	note_fault(q, &subnet);
	if (has_gateway(q, way) && way->gateway.family == own.source.family)
		neighbor = way->gateway;
	if (prefix_is_ipv4(&neighbor)) {
		struct prefix far[ARP_FAR_HOSTS];

		for (uint8_t n = 0; n < ARP_FAR_HOSTS; n++)
			far[n] = lookup_leads_out(way)
					 ? scattered_in(&way->destination, SAMPLES_NEAR + n)
					 : neighbor;
		own.destination = neighbor;
		own = arp_judge(q->port, &q->inventory->stack, own, far, &q->state->reach_delicate);
		note_fault(q, &own);
	}
}

/* An address without a subnet that leads nowhere, such as a service's, is spare beside a better. */
static bool is_spare(const struct lookup *own, size_t count, size_t i)
{
	for (size_t j = 0; j < count && own[i].source.length == prefix_bits(&own[i].source); j++) {
		if (own[j].source.length < prefix_bits(&own[j].source))
			return true;
	}
	return false;
}

static void judge_address(const struct inquiry *q, const struct lookup *own, bool far_expected)
{
	struct lookup *best =
		prefix_is_ipv4(&own->source) ? &q->state->way_ipv4 : &q->state->way_ipv6;
	struct lookup way = find_way(q, *own);

	if (!best->outcome || (lookup_leads_out(&way) && !lookup_leads_out(best)))
		*best = way;
	if (!far_expected)
		note_way(q, &way);
	judge_subnet(q, *own, &way);
}

/* A fault names the route that was meant to lead there, if there is one, so that it can be mended.
 */
static struct lookup try_far_address(const struct inquiry *q, struct lookup own,
				     const struct prefix *address)
{
	struct landmarks list = landmarks_for(q, own);

	own.destination = *address;
	for (const struct landmark *mark = list.mark; mark && mark < list.mark + list.count;
	     mark++) {
		if (!own.gateway.family && prefix_contains(&mark->destination, address))
			own.gateway = mark->gateway;
	}
	return there_and_back(q, own, address);
}

/* One of the port's addresses is enough. The same list may be given to the host that is in it. */
static void judge_far_address(const struct inquiry *q, const struct lookup *own, size_t count,
			      const struct prefix *address)
{
	struct lookup best = { .outcome = LOOKUP_NO_SOURCE, .destination = *address };

	for (size_t i = 0; i < count && lookup_failed(&best); i++) {
		struct lookup tried = own[i].source.family == address->family
					      ? try_far_address(q, own[i], address)
					      : best;

		best = tried.outcome < best.outcome ? tried : best;
	}
	if (!is_here(q, own, address, true))
		note_way(q, &best);
}

static struct lookup lookup_from(const struct inquiry *q, const struct ip_address *address,
				 const struct layer *layer)
{
	struct lookup own = { layer->index, layer->open ? LOOKUP_SUBNET : LOOKUP_DOWN,
			      .source = address_prefix(address) };

	set_string(own.interface, sizeof(own.interface), layer->name.s);
	if (arp_subnet_is_shared(q->port, &q->inventory->stack, &own))
		own.traits |= TRAIT_SHARED;
	if (prefix_is_ipv4(&own.source) && arp_is_strict(own.interface))
		own.traits |= TRAIT_STRICT;
	return own;
}

/* Those on an interface that is set down count only if there is no other. free() the list. */
static struct lookup *find_addresses(const struct inquiry *q, size_t *count)
{
	const struct address_list *all = q->port->addresses;
	struct lookup down = { 0 };
	struct lookup *list = NULL;

	stack_trace(&q->inventory->stack, q->port);
	for (size_t i = 0; i < all->count; i++) {
		const struct ip_address *each = &all->address[i];
		const struct layer *layer = stack_layer(&q->inventory->stack, each->index);

		if (!layer || !(layer->reach & REACH_TRAFFIC))
			continue;
		if (each->duplicate) {
			struct lookup duplicate = lookup_from(q, each, layer);

			duplicate.outcome = LOOKUP_DUPLICATE;
			note_fault(q, &duplicate);
		} else if (layer->open) {
			list = grow(list, *count, sizeof(*list));
			list[(*count)++] = lookup_from(q, each, layer);
		} else {
			down = lookup_from(q, each, layer);
		}
	}
	if (!*count)
		note_fault(q, &down);
	return list;
}

/* The stack must have been traced from the port. */
static bool has_unlisted_address(const struct address_list *all, const struct stack *stack)
{
	for (size_t i = 0; i < all->abridged_count; i++) {
		const struct layer *layer = stack_layer(stack, all->abridged[i]);

		if (layer && layer->reach & REACH_TRAFFIC)
			return true;
	}
	return false;
}

/* These addresses are reserved, so only a default route leads to them. Nothing is sent. */
static bool has_main_route(const struct inquiry *q)
{
	static const struct prefix far[] = { { IANA_FAMILY_IPV4, 32, { 192, 88, 99, 1 } },
					     { IANA_FAMILY_IPV6, 128, { 0x3f, 0xff, [15] = 1 } } };
	const struct layer *layer;
	uint32_t index = 0;

	for (size_t i = 0; i < COUNT_OF(far) && !index; i++)
		index = fib_route(q->port->sock, &(struct prefix){ far[i].family }, &far[i], 0)
				.index;
	layer = stack_layer(&q->inventory->stack, index);
	return layer && layer->reach & REACH_TRAFFIC;
}

static bool has_several_rdma_devices(void)
{
	glob_t devices = { 0 };
	bool several =
		glob(RDMA_CLASS "/*", GLOB_NOSORT, NULL, &devices) == 0 && devices.gl_pathc > 1;

	globfree(&devices);
	return several;
}

void reach_read(const struct device *port, struct inventory *inventory,
		const struct far_addresses *expected, struct gateways *gateways,
		struct nic_state *state)
{
	const struct inquiry q = { port, inventory, gateways, state };
	const struct layer *self = stack_layer(&inventory->stack, port->index);
	size_t count = 0;
	struct lookup *own;

	state->way_ipv4 = state->way_ipv6 = state->route_fault = state->arp_fault =
		(struct lookup){ 0 };
	gateways->count = 0;
	state->reach_known = true;
	state->reach_unlinked = !self || !self->carrier;
	state->reach_delicate = false;
	state->reach_asked = far_addresses_fingerprint(expected);
	own = find_addresses(&q, &count);
	state->reach_partial = has_unlisted_address(port->addresses, &inventory->stack);
	state->main_route = has_main_route(&q) && has_several_rdma_devices();
	/* Of two faults alike the first is kept, and the fix for a far one mends the subnet too. */
	for_each_far_address(address, expected) {
		if (count)
			judge_far_address(&q, own, count, address);
	}
	for (size_t i = 0; i < count; i++) {
		if (!is_spare(own, count, i))
			judge_address(&q, &own[i], state->reach_asked);
	}
	free(own);
}

bool reach_is_steady(const struct nic_state *state)
{
	return !state->reach_delicate && !state->route_fault.outcome && !state->arp_fault.outcome &&
	       !(state->way_ipv4.outcome && arp_may_ignore(state->way_ipv4.interface));
}
