/*
 * What the kernel would delete for each effect of a write, on the port and on the devices that rest
 * on it, and that neither the kernel nor a routing daemon would bring back.
 */
#ifndef CORE_MODEL_ROUTES_H
#define CORE_MODEL_ROUTES_H

#include "util/bits.h"
#include "util/text.h"

/* Below this MTU the kernel turns IPv6 off on the port. */
#define IPV6_MTU_MIN 1280

/* What a write does to a port that makes the kernel delete something. */
enum effect {
	EFFECT_CARRIER = BIT(0), /* the carrier goes for a while, and nexthop objects with it */
	EFFECT_CLOSE = BIT(1),	 /* the port is closed and opened again */
	EFFECT_NO_IPV6 = BIT(2), /* the MTU falls below IPV6_MTU_MIN */
};

/* Closing the port costs all of these. */
enum loss {
	LOSS_DEFAULT_ROUTE,
	LOSS_NEXTHOP_DEFAULT, /* a default route that uses a nexthop object */
	LOSS_ROUTE,
	LOSS_NEXTHOP_ROUTE,
	LOSS_NEXTHOP, /* a nexthop object, or a member of a group of them */
	LOSS_IPV6_ADDRESS,
	LOSS_NEIGHBOR,	     /* a permanent entry of ARP or neighbour discovery */
	LOSS_FRAIL_NEIGHBOR, /* a proxy or noarp entry, which may go with the carrier */
	LOSS_HIDDEN, /* a device in another network namespace, whose routes cannot be seen */
	LOSS_UNREAD, /* the kernel's tables could not be read whole */
	LOSS_COUNT
};

struct routes {
	/* How many there are of each kind, and one of them. A default route's is its gateway. */
	struct route_sample {
		uint16_t count;
		uint8_t family; /* IANA's number; 0 if there is no address to show */
		uint8_t prefix_length;
		uint8_t octet[16];
	} of[LOSS_COUNT];
	uint16_t ipv6_count; /* how much EFFECT_NO_IPV6 costs, of all kinds together */
	/* All default routes through the port, also those that are no loss, and those of them that
	 * have a hop elsewhere too. */
	uint16_t default_count, shared_default_count;
};

static inline bool routes_have_default(const struct routes *routes)
{
	return routes->default_count > 0 || routes->of[LOSS_DEFAULT_ROUTE].count > 0;
}

/* Rails share one default route with several hops, where a management port has its own. */
static inline bool routes_have_own_default(const struct routes *routes)
{
	return routes_have_default(routes) &&
	       (!routes->default_count || routes->default_count > routes->shared_default_count);
}

/* Empty if there is none. */
struct text describe_route_address(const struct route_sample *sample);
/* Whether a write with these effects would delete any of them. */
bool routes_cost(const struct routes *routes, unsigned effects);
/* What it would: "the default route via 192.0.2.1 and the IPv6 address 2001:db8::5/64". */
struct text describe_losses(const struct routes *routes, unsigned effects);

#endif
