/* Inside probe/: ICMP and ICMPv6 errors about a UDP packet. */
#ifndef TOOLS_PROBE_ICMP_H
#define TOOLS_PROBE_ICMP_H

#include "tools/probe/prober.h"
#include "wire/ip.h"

struct icmp_error {
	enum outcome outcome; /* OUTCOME_REFUSED for any "unreachable" */
	uint32_t mtu;
	struct udp_header quoted;
	struct cursor payload; /* a hop need not quote any */
};

/* Takes what a raw socket of that family has read. False for any other message. */
bool icmp_decode(sa_family_t family, struct bytes message, struct icmp_error *error);

#endif
