#include "kernel/stack.h"

#include <linux/if.h>
#include <linux/if_bridge.h>
#include <linux/rtnetlink.h>
#include <stdlib.h>

#include "kernel/links.h"
#include "kernel/namespaces.h"
#include "util/alloc.h"

/* A device takes over the carrier of what is under it. Most also lose IPv6 to its small MTU. */
#define CARRIED (REACH_TRAFFIC | EFFECT_CARRIER)
#define FOLLOWS (CARRIED | EFFECT_NO_IPV6)
#define EVERYTHING (FOLLOWS | EFFECT_CLOSE)
/* VLAN_FLAG_LOOSE_BINDING, whose header clashes with the C library's. */
#define LOOSE_BINDING 4

struct kind {
	const char *name;
	uint8_t from_lower, from_member;
	bool physical, is_vrf;
};

/* Nothing reaches a tunnel, a veth or a VRF, although they may name a device under them. */
static struct kind kind_of(struct nlattr *info)
{
	static const struct kind kinds[] = {
		{ "", .physical = true }, { "dsa", EVERYTHING, .physical = true },
		{ "vlan", EVERYTHING },	  { "macvlan", FOLLOWS },
		{ "macvtap", FOLLOWS },	  { "ipvlan", CARRIED },
		{ "ipvtap", CARRIED },	  { "macsec", FOLLOWS },
		{ "bond", 0, FOLLOWS },	  { "team", 0, FOLLOWS },
		{ "bridge", 0, FOLLOWS }, { "vrf", .is_vrf = true },
	};
	char name[IFNAMSIZ];

	attr_string(attr_within(info, IFLA_INFO_KIND), name, sizeof(name));
	if (strcmp(name, "vlan") == 0 &&
	    attr_u32(attr_within(attr_within(info, IFLA_INFO_DATA), IFLA_VLAN_FLAGS)) &
		    LOOSE_BINDING)
		return (struct kind){ "vlan", FOLLOWS };
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		if (strcmp(kinds[i].name, name) == 0)
			return kinds[i];
	}
	return (struct kind){ 0 };
}

static struct layer parse(struct nlmsghdr *message)
{
	const struct ifinfomsg *header = nlmsg_data(message);
	struct kind kind = kind_of(link_attr(message, IFLA_LINKINFO));
	bool rests_here = kind.from_lower && !link_attr(message, IFLA_LINK_NETNSID);
	struct layer layer = {
		.index = (uint32_t)header->ifi_index,
		.lower = rests_here ? attr_u32(link_attr(message, IFLA_LINK)) : 0,
		.master = attr_u32(link_attr(message, IFLA_MASTER)),
		.mtu = attr_u32(link_attr(message, IFLA_MTU)),
		.from_lower = kind.from_lower,
		.from_member = kind.from_member,
		.physical = kind.physical && !(header->ifi_flags & IFF_LOOPBACK),
		.open = header->ifi_flags & IFF_UP,
		.carrier = header->ifi_flags & (IFF_RUNNING | IFF_LOWER_UP),
		.no_arp = header->ifi_flags & IFF_NOARP,
		.is_vrf = kind.is_vrf,
	};

	attr_copy(link_attr(message, IFLA_ADDRESS), &layer.mac, sizeof(layer.mac));
	attr_string(link_attr(message, IFLA_IFNAME), layer.name.s, sizeof(layer.name.s));
	return layer;
}

static bool is_on_nic(const struct stack *stack, const struct layer *layer)
{
	const struct layer *lower = stack_layer(stack, layer->lower);

	return layer->on_nic || layer->physical || (lower && lower->on_nic);
}

static bool differs(const struct layer *a, const struct layer *b)
{
	return a->open != b->open || a->carrier != b->carrier || a->mtu != b->mtu;
}

/* When a device comes to rest on another, or leaves it, the lower one has an event without news. */
bool stack_update(struct stack *stack, struct nlmsghdr *event, struct layer *was, struct layer *is)
{
	const struct ifinfomsg *header = nlmsg_data(event);
	struct layer *layer;

	if (!nlmsg_valid_hdr(event, sizeof(*header)) || header->ifi_family != AF_UNSPEC ||
	    !link_attr(event, IFLA_MTU))
		return false;
	*is = parse(event);
	layer = stack_layer(stack, is->index);
	if (!layer)
		u64map_insert(&stack->layers, is->index, layer = allocate(sizeof(*layer)));
	*was = *layer;
	is->on_nic = was->on_nic || is_on_nic(stack, is);
	is->hides = was->hides;
	is->hides_unknown = was->hides_unknown || !was->index || !differs(was, is);
	*layer = *is;
	if (event->nlmsg_type == RTM_DELLINK) {
		u64map_remove(&stack->layers, is->index);
		free(layer);
		*is = (struct layer){ 0 };
	}
	/* One that goes to another namespace or comes back rests on the same device as before. */
	if (was->lower != is->lower && (layer = stack_layer(stack, was->lower | is->lower)))
		layer->hides_unknown = true;
	return true;
}

struct members {
	const struct stack *stack;
	uint32_t spare, needed;
};

static void count_member(void *context, struct nlmsghdr *reply)
{
	struct nlattr *data = attr_within(link_attr(reply, IFLA_LINKINFO), IFLA_INFO_SLAVE_DATA);
	struct members *members = context;
	const struct layer *layer;
	struct link_info link;
	uint8_t state = 0;

	if (!link_parse(reply, &link) || !(layer = stack_layer(members->stack, link.index)))
		return;
	attr_copy(attr_within(data, IFLA_BRPORT_STATE), &state, 1);
	members->spare += !(layer->reach & EFFECT_CARRIER) &&
			  (link.bonded ? link.carrying : link.up && state == BR_STATE_FORWARDING);
}

static void read_needed(void *context, struct nlmsghdr *reply)
{
	struct nlattr *data = attr_within(link_attr(reply, IFLA_LINKINFO), IFLA_INFO_DATA);
	struct link_info link;

	if (link_parse(reply, &link) && strcmp(link.driver, "bond") == 0)
		((struct members *)context)->needed =
			attr_u32(attr_within(data, IFLA_BOND_MIN_LINKS));
}

/* The kernel does not announce every change in a member's state, so this asks. */
static bool keeps_carrier(const struct stack *stack, struct nl_sock *sock, uint32_t master)
{
	struct members members = { stack };

	return !links_request_where(sock, IFLA_MASTER, master, count_member, &members) &&
	       members.spare > 0 && !links_request(sock, master, read_needed, &members) &&
	       members.spare >= members.needed;
}

static bool extend(struct layer *layer, unsigned reach)
{
	bool more = reach & ~layer->reach;

	layer->reach |= (uint8_t)reach;
	return more;
}

/* Without a socket, no master is taken to keep its carrier. */
static void spread(struct stack *stack, struct nl_sock *sock)
{
	struct layer *layer;

	for (bool more = true; more;) {
		more = false;
		for_each_layer(layer, stack) {
			const struct layer *lower = stack_layer(stack, layer->lower);
			struct layer *master = stack_layer(stack, layer->master);
			unsigned reach;

			more |= lower && extend(layer, lower->reach & layer->from_lower);
			reach = master ? layer->reach & master->from_member & ~master->reach : 0;
			if (reach & EFFECT_CARRIER && sock &&
			    keeps_carrier(stack, sock, master->index))
				reach &= ~(unsigned)EFFECT_CARRIER;
			more |= reach && extend(master, reach);
		}
	}
}

static void on_link(void *stack, struct nlmsghdr *reply)
{
	struct layer was;
	struct layer is;

	stack_update(stack, reply, &was, &is);
}

unsigned stack_read(struct stack *stack, struct nl_sock *sock)
{
	struct layer *layer;
	unsigned error;

	stack_clear(stack);
	error = links_request(sock, 0, on_link, stack);
	for_each_layer(layer, stack)
		layer->reach = layer->physical ? REACH_TRAFFIC : 0;
	spread(stack, NULL);
	for_each_layer(layer, stack)
		layer->on_nic = layer->reach;
	return error;
}

static void on_foreign_link(void *context, struct nlmsghdr *reply)
{
	struct stack *stack = context;
	struct layer *lower = stack_layer(stack, attr_u32(link_attr(reply, IFLA_LINK)));

	if (lower && kind_of(link_attr(reply, IFLA_LINKINFO)).from_lower)
		stack->any_hides = lower->hides = true;
}

static void find_hidden(struct stack *stack, struct nl_sock *sock)
{
	struct layer *layer;
	bool due = false;

	for_each_layer(layer, stack)
		due |= layer->reach & REACH_TRAFFIC && layer->hides_unknown;
	if (!due)
		return;
	for_each_layer(layer, stack)
		stack->any_hides = layer->hides = layer->hides_unknown = false;
	namespaces_visit_links(sock, on_foreign_link, stack);
}

static void reach_from(struct stack *stack, const struct device *port,
		       const struct functions *functions, struct nl_sock *sock)
{
	struct layer *layer;

	for_each_layer(layer, stack)
		layer->reach = layer->index == port->index ? EVERYTHING : 0;
	for (size_t i = 0; i < functions->count; i++) {
		layer = stack_layer(stack, functions->function[i].index);
		if (layer)
			extend(layer, EFFECT_CARRIER);
	}
	for (size_t i = 0; i < port->mate_count; i++) {
		layer = stack_layer(stack, port->mate[i]);
		if (layer)
			extend(layer, EFFECT_CARRIER);
	}
	spread(stack, sock);
}

void stack_reach(struct stack *stack, const struct device *port, const struct functions *functions,
		 bool carrier_matters)
{
	reach_from(stack, port, functions, NULL);
	find_hidden(stack, port->sock);
	if (carrier_matters || stack->any_hides)
		reach_from(stack, port, functions, port->sock);
}

void stack_trace(struct stack *stack, const struct device *port)
{
	reach_from(stack, port, &(struct functions){ 0 }, NULL);
}

void stack_clear(struct stack *stack)
{
	for (size_t i = 0; i < stack->layers.count; i++)
		free(stack->layers.slot[i].value);
	u64map_clear(&stack->layers);
	stack->any_hides = false;
}
