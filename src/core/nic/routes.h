/* What the kernel would delete if a port were closed. The port's VLAN devices count as the port. */
#ifndef CORE_NIC_ROUTES_H
#define CORE_NIC_ROUTES_H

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

enum loss { LOSS_DEFAULT_ROUTE, LOSS_ROUTE, LOSS_NEXTHOP, LOSS_IPV6_ADDRESS, LOSS_COUNT };

struct routes {
	/* How many there are of each kind, and the first. A default route's is its gateway. */
	struct route_sample {
		uint16_t count;
		uint8_t family; /* IANA's number; 0 if there is no address to show */
		uint8_t prefix_length;
		uint8_t octet[16];
	} of[LOSS_COUNT];
	uint16_t ipv6_count; /* of all kinds together */
};

static inline bool routes_have_default(const struct routes *routes)
{
	return routes->of[LOSS_DEFAULT_ROUTE].count > 0;
}

/* Empty if there is none. */
struct text describe_route_address(const struct route_sample *sample);
/* Whether a write with these effects would delete any of them. */
bool routes_cost(const struct routes *routes, unsigned effects);
/* What it would: "the default route via 192.0.2.1 and the IPv6 address 2001:db8::5/64". */
struct text describe_losses(const struct routes *routes, unsigned effects);

#endif
