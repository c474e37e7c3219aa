#include "wire/ip.h"

#define PROTOCOL_UDP 17
#define FRAGMENT_OFFSET 0x1fff

static size_t ipv4_header_len(struct cursor packet)
{
	return 4 * (size_t)(take_u8(&packet) & 0x0f);
}

void ipv4_skip(struct cursor *packet)
{
	take_bytes(packet, ipv4_header_len(*packet));
}

static bool take_ipv4(struct cursor *packet, struct udp_header *header, uint8_t *tos)
{
	struct cursor c = cursor_over(take_bytes(packet, ipv4_header_len(*packet)));
	bool first_of_udp;

	*tos = (uint8_t)take_u16(&c);
	take_u32(&c);
	first_of_udp = !(take_u16(&c) & FRAGMENT_OFFSET);
	first_of_udp &= (uint8_t)take_u16(&c) == PROTOCOL_UDP;
	take_bytes(&c, 2 + 4);
	header->destination = take_bytes(&c, 4);
	return first_of_udp && !c.overrun;
}

/* RoCEv2 has no extension headers. */
static bool take_ipv6(struct cursor *packet, struct udp_header *header, uint8_t *tos)
{
	bool udp;

	*tos = (uint8_t)(take_u32(packet) >> 20);
	udp = (uint8_t)(take_u32(packet) >> 8) == PROTOCOL_UDP;
	take_bytes(packet, 16);
	header->destination = take_bytes(packet, 16);
	return udp;
}

bool udp_decode(struct cursor *packet, struct udp_header *header)
{
	struct cursor ahead = *packet;
	unsigned version = take_u8(&ahead) >> 4;
	uint8_t tos = 0;
	bool udp = version == 4 ? take_ipv4(packet, header, &tos)
				: version == 6 && take_ipv6(packet, header, &tos);

	header->dscp = tos >> 2;
	header->ecn = tos & 3;
	header->source_port = take_u16(packet);
	header->destination_port = take_u16(packet);
	header->length = take_u16(packet);
	take_u16(packet);
	return udp && !packet->overrun;
}
