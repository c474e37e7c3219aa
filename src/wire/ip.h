/* The IPv4 or IPv6 header of a UDP packet, with the UDP header, as far as RoCE's marks go. */
#ifndef WIRE_IP_H
#define WIRE_IP_H

#include "util/cursor.h"

#define ETHER_TYPE_IPV4 0x0800
#define ETHER_TYPE_IPV6 0x86dd
#define IPV4_HEADER_LEN 20
#define IPV6_HEADER_LEN 40
#define UDP_HEADER_LEN 8

/* IANA's address family numbers, as LLDP carries them. */
enum { IANA_FAMILY_IPV4 = 1, IANA_FAMILY_IPV6 = 2, IANA_FAMILY_MAC = 6 };

enum ecn { ECN_NOT_CAPABLE, ECN_ECT1, ECN_ECT0, ECN_CONGESTED, ECN_COUNT };

static inline bool ether_type_is_ip(uint16_t type)
{
	return type == ETHER_TYPE_IPV4 || type == ETHER_TYPE_IPV6;
}

struct udp_header {
	uint8_t dscp;
	uint8_t ecn;
	uint8_t ttl;
	struct bytes destination; /* 4 octets or 16 */
	uint16_t source_port, destination_port;
	uint16_t length; /* of the UDP header and the payload */
};

/*
 * Leaves the cursor on the payload. False if the headers are cut short, or if the packet is not UDP
 * or is a later fragment. The cursor is overrun only if what there is could be UDP, and the fields
 * that are missing are then 0.
 */
bool udp_decode(struct cursor *packet, struct udp_header *header);
/* Whether it is a switch's copy of a frame, in GRE or ERSPAN. Leaves the cursor on that frame. */
bool mirror_decode(struct cursor *packet);
/* Whether it has another IP packet in it, bare or in GRE. Leaves the cursor on that packet. */
bool tunnel_decode(struct cursor *packet, struct udp_header *outer);
/* Steps over an IPv4 header, whatever it carries. */
void ipv4_skip(struct cursor *packet);

#endif
