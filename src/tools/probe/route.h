/* Where a probe goes, and through which interface and from which address it leaves a port. */
#ifndef TOOLS_PROBE_ROUTE_H
#define TOOLS_PROBE_ROUTE_H

#include <jansson.h>
#include <netinet/in.h>

#include "util/text.h"

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

struct route {
	union address source, destination;
	struct text interface; /* the port, or a bond or VLAN on it */
	uint32_t mtu;
};

struct bytes address_octets(const union address *address);
struct text describe_address(const union address *address);
/* Null for an address of no family. */
json_t *report_address(const union address *address);

/* Takes only a unicast address in numbers. Each of these returns false with the cause. */
bool route_parse_destination(struct route *route, const char *text, struct text *problem);
bool route_choose_source(struct route *route, const char *port, struct text *problem);
/* The interface that a bond or a VLAN is built on; empty if there is none. */
struct text interface_below(const char *interface);

#endif
