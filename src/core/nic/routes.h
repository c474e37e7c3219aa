/* What the kernel would delete if a port were closed. The port's VLAN devices count as the port. */
#ifndef CORE_NIC_ROUTES_H
#define CORE_NIC_ROUTES_H

#include "util/text.h"

/* Below this MTU the kernel turns IPv6 off on the port. */
#define IPV6_MTU_MIN 1280

enum loss { LOSS_DEFAULT_ROUTE, LOSS_ROUTE, LOSS_IPV6_ADDRESS, LOSS_COUNT };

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
/* "the default route via 192.0.2.1 and the IPv6 address 2001:db8::5/64". Empty for nothing. */
struct text describe_routes(const struct routes *routes);

#endif
