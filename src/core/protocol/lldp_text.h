/* A neighbour's identifiers, addresses and texts as printable ASCII, whatever octets they hold. */
#ifndef CORE_PROTOCOL_LLDP_TEXT_H
#define CORE_PROTOCOL_LLDP_TEXT_H

#include "util/escape.h"
#include "util/text.h"
#include "wire/lldpdu.h"

/* Holds the longest identifier or text whole. */
struct label {
	char s[ESCAPED_SIZE(255)];
};

struct label label_text(struct bytes text);
/* Octets in hexadecimal, with colons. */
struct label label_octets(struct bytes octets);
struct label label_address(uint8_t family, struct bytes address);
struct label label_chassis_id(struct lldp_id id);
struct label label_port_id(struct lldp_id id);

/* The names that an operator knows it by, kept short: "leaf1 swp1". */
struct text describe_sender(const struct lldpdu *pdu);

#endif
