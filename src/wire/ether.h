/* The Ethernet header around an LLDPDU, VLAN tags included. */
#ifndef WIRE_ETHER_H
#define WIRE_ETHER_H

#include "util/cursor.h"

#define MAC_LEN 6
#define ETHER_HEADER_LEN 14
#define ETHER_MIN_FRAME 60
#define ETHER_FCS_LEN 4
#define ETHER_TAG_LEN 4
#define ETHER_TYPE_MIN 0x0600
#define ETHER_TYPE_CTAG 0x8100
#define ETHER_TYPE_STAG 0x88a8
#define ETHER_TYPE_LLDP 0x88cc

struct mac {
	uint8_t octet[MAC_LEN];
};

/* The group address that no bridge forwards, and the only one that DCBX uses. */
#define MAC_NEAREST_BRIDGE ((struct mac){ { 0x01, 0x80, 0xc2, 0x00, 0x00, 0x0e } })

struct ether_header {
	struct mac destination, source;
	bool tagged;
	uint16_t vlan_id; /* of the outer tag */
	uint8_t vlan_priority;
	uint16_t type;
};

/* Orders addresses as numbers, first octet most significant. */
static inline int mac_compare(struct mac a, struct mac b)
{
	return memcmp(a.octet, b.octet, MAC_LEN);
}

static inline uint64_t mac_number(struct mac mac)
{
	struct cursor c = cursor_over((struct bytes){ mac.octet, MAC_LEN });
	uint64_t high = take_u16(&c);

	return high << 32 | take_u32(&c);
}

/* Leaves the cursor on the payload. False if the header is cut short. */
bool ether_decode(struct cursor *frame, struct ether_header *header);
/* Always untagged. */
void ether_encode(struct writer *frame, struct mac destination, struct mac source, uint16_t type);
void ether_pad(struct writer *frame);
/* Whether the last four octets are the frame check sequence of the rest. */
bool ether_ends_in_fcs(struct bytes frame);

#endif
