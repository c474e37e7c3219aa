#include "kernel/arp.h"

#include "kernel/fib.h"
#include "kernel/files.h"

enum { IGNORE_FOREIGN = 1, IGNORE_OTHER_SUBNETS = 2, IGNORE_ALL = 8 };
enum { ANNOUNCE_OWN = 2 };
enum { FILTER_STRICT = 1 };

static uint64_t own_setting(const char *interface, const char *name)
{
	uint64_t value = 0;

	file_number(text_of("/proc/sys/net/ipv4/conf/%s/%s", interface, name).s, &value);
	return value;
}

/* The kernel takes the larger of an interface's value and the one for all. */
static uint64_t setting(const char *interface, const char *name)
{
	return larger(own_setting(interface, name), own_setting("all", name));
}

bool arp_is_strict(const char *interface)
{
	return setting(interface, "rp_filter") == FILTER_STRICT;
}

bool arp_may_ignore(const char *interface)
{
	return setting(interface, "arp_ignore") == IGNORE_ALL;
}

static struct prefix prefix_at(const struct address_list *list, size_t i)
{
	return address_prefix(&list->address[i]);
}

/* The interface of the i-th address, if it is another one in the subnet. VRFs may reuse an address.
 */
static const struct layer *rival_at(const struct device *port, const struct stack *stack,
				    const struct lookup *own, size_t i)
{
	const struct layer *layer = stack_layer(stack, port->addresses->address[i].index);
	struct prefix address = prefix_at(port->addresses, i);

	if (!layer || layer->index == own->index || !layer->on_nic || !layer->carrier ||
	    address.length == prefix_bits(&address) || !prefix_contains(&address, &own->source) ||
	    !prefix_contains(&own->source, &address))
		return NULL;
	if (prefix_same_address(&address, &own->source) &&
	    stack_vrf(stack, layer->index) != stack_vrf(stack, own->index))
		return NULL;
	return layer;
}

bool arp_subnet_is_shared(const struct device *port, const struct stack *stack,
			  const struct lookup *own)
{
	for (size_t i = 0; i < port->addresses->count; i++) {
		if (rival_at(port, stack, own, i))
			return true;
	}
	return false;
}

struct request {
	struct nl_sock *sock;
	const struct stack *stack;
	const struct prefix *address, *neighbor, *far;
};

/* The interface by which a packet from the address leaves if nothing binds it to one. */
static struct fib_answer unbound_route(const struct request *request, const struct layer *layer,
				       const struct prefix *destination)
{
	return fib_route(request->sock, request->address, destination,
			 stack_vrf(request->stack, layer->index));
}

static bool ignores(const struct request *request, const struct layer *layer, bool has_address)
{
	switch (setting(layer->name.s, "arp_ignore")) {
	case IGNORE_FOREIGN:
		return !has_address;
	case IGNORE_OTHER_SUBNETS:
		return !has_address || !prefix_contains(request->address, request->neighbor);
	case IGNORE_ALL:
		return true;
	default:
		return false;
	}
}

/* The tests of the kernel's arp_process(). rp_filter and VRFs are part of the last. */
static bool answers(const struct request *request, const struct layer *layer, bool has_address)
{
	return !layer->no_arp && !ignores(request, layer, has_address) &&
	       (unbound_route(request, layer, request->neighbor).index == layer->index ||
		!setting(layer->name.s, "arp_filter")) &&
	       fib_accepts(request->sock, request->neighbor, request->address, layer->index);
}

static struct lookup blame(struct lookup own, enum lookup_outcome outcome,
			   const struct layer *other)
{
	own.outcome = (uint8_t)outcome;
	set_string(own.other, sizeof(own.other), other->name.s);
	if (own_setting(other->name.s, "arp_ignore") > IGNORE_OTHER_SUBNETS)
		own.traits |= TRAIT_OTHER_ANSWERS;
	return own;
}

/* The interfaces by which the address's ordinary packets leave. */
struct exits {
	uint32_t index[1 + ARP_FAR_HOSTS];
	size_t count;
};

static struct exits find_exits(const struct request *request, const struct layer *layer,
			       uint32_t usual)
{
	struct exits exits = { { usual }, 1 };
	bool spread = false;

	for (size_t i = 0; i < ARP_FAR_HOSTS; i++) {
		struct fib_answer answer = unbound_route(request, layer, &request->far[i]);

		exits.index[exits.count++] = answer.index;
		spread |= answer.multipath;
		if (answer.index && !spread)
			break;
	}
	return exits;
}

static bool is_exit(const struct exits *exits, const struct layer *layer)
{
	for (size_t i = 0; i < exits->count; i++) {
		if (exits->index[i] == layer->index)
			return true;
	}
	return false;
}

/* A neighbour also learns an address from the requests that are sent for its ordinary packets. */
static struct lookup judge_rivals(const struct device *port, const struct request *request,
				  struct lookup own, uint32_t usual)
{
	struct exits exits = find_exits(request, stack_layer(request->stack, own.index), usual);
	struct lookup verdict = own;

	for (size_t i = 0; i < port->addresses->count; i++) {
		const struct layer *rival = rival_at(port, request->stack, &own, i);
		struct prefix address = prefix_at(port->addresses, i);
		bool twin = rival && prefix_same_address(&address, &own.source);

		if (rival && answers(request, rival, twin)) {
			own.traits |= twin ? TRAIT_TWIN : 0;
			return blame(own, LOOKUP_CONTESTED, rival);
		}
		if (rival && is_exit(&exits, rival) && !rival->no_arp &&
		    setting(rival->name.s, "arp_announce") != ANNOUNCE_OWN)
			verdict = blame(own, LOOKUP_ANNOUNCED, rival);
	}
	return verdict;
}

struct lookup arp_judge(const struct device *port, const struct stack *stack, struct lookup own,
			const struct prefix far[ARP_FAR_HOSTS], bool *delicate)
{
	const struct prefix address = own.source;
	const struct prefix neighbor = own.destination;
	const struct request request = { port->sock, stack, &address, &neighbor, far };
	const struct layer *layer = stack_layer(stack, own.index);
	uint32_t usual = unbound_route(&request, layer, &neighbor).index;

	*delicate |= own.traits & TRAIT_SHARED || usual != own.index ||
		     !prefix_contains(&address, &neighbor);
	if (own.traits & TRAIT_SHARED)
		own = judge_rivals(port, &request, own, usual);
	if (answers(&request, layer, true))
		return own;
	own.outcome = LOOKUP_UNANSWERED;
	own.traits |= layer->no_arp ? TRAIT_NO_ARP : 0;
	own.traits |= ignores(&request, layer, true) ? TRAIT_IGNORES : 0;
	return own;
}
