#include "tools/probe/icmp.h"

#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>

#define ANY_CODE (-1)

/* The first that fits. */
static const struct {
	sa_family_t family;
	uint8_t type;
	int code;
	enum outcome outcome;
} kinds[] = {
	{ AF_INET, ICMP_TIME_EXCEEDED, ICMP_EXC_TTL, OUTCOME_EXPIRED },
	{ AF_INET, ICMP_DEST_UNREACH, ICMP_FRAG_NEEDED, OUTCOME_TOO_BIG },
	{ AF_INET, ICMP_DEST_UNREACH, ANY_CODE, OUTCOME_REFUSED },
	{ AF_INET6, ICMP6_TIME_EXCEEDED, ICMP6_TIME_EXCEED_TRANSIT, OUTCOME_EXPIRED },
	{ AF_INET6, ICMP6_PACKET_TOO_BIG, ANY_CODE, OUTCOME_TOO_BIG },
	{ AF_INET6, ICMP6_DST_UNREACH, ANY_CODE, OUTCOME_REFUSED },
};

bool icmp_decode(sa_family_t family, struct bytes message, struct icmp_error *error)
{
	struct cursor *c = &error->payload;
	uint8_t type;
	uint8_t code;

	*c = cursor_over(message);
	if (family == AF_INET)
		ipv4_skip(c);
	type = take_u8(c);
	code = take_u8(c);
	take_u16(c);
	error->mtu = take_u32(c) & (family == AF_INET ? UINT16_MAX : UINT32_MAX);
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		error->outcome = kinds[i].outcome;
		if (kinds[i].family == family && kinds[i].type == type &&
		    (kinds[i].code == ANY_CODE || kinds[i].code == code))
			return udp_decode(c, &error->quoted);
	}
	return false;
}
