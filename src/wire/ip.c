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

/* These two stop as soon as the packet is seen to be something else than the start of UDP. */
static bool take_ipv4(struct cursor *packet, struct udp_header *header, uint8_t *tos)
{
	size_t len = ipv4_header_len(*packet);

	if (len < IPV4_HEADER_LEN)
		return false;
	*tos = (uint8_t)take_u16(packet);
	take_u32(packet);
	if (take_u16(packet) & FRAGMENT_OFFSET || (uint8_t)take_u16(packet) != PROTOCOL_UDP)
		return false;
	take_bytes(packet, 2 + 4);
	header->destination = take_bytes(packet, 4);
	take_bytes(packet, len - IPV4_HEADER_LEN);
	return true;
}

/* RoCEv2 has no extension headers. */
static bool take_ipv6(struct cursor *packet, struct udp_header *header, uint8_t *tos)
{
	*tos = (uint8_t)(take_u32(packet) >> 20);
	take_u16(packet);
	if (take_u8(packet) != PROTOCOL_UDP)
		return false;
	take_bytes(packet, 1 + 16);
	header->destination = take_bytes(packet, 16);
	return true;
}

bool udp_decode(struct cursor *packet, struct udp_header *header)
{
	struct cursor ahead = *packet;
	unsigned version = take_u8(&ahead) >> 4;
	uint8_t tos = 0;

	*header = (struct udp_header){ 0 };
	packet->overrun = ahead.overrun;
	if (version == 4 ? !take_ipv4(packet, header, &tos)
			 : version != 6 || !take_ipv6(packet, header, &tos))
		return false;
	header->dscp = tos >> 2;
	header->ecn = tos & 3;
	header->source_port = take_u16(packet);
	header->destination_port = take_u16(packet);
	header->length = take_u16(packet);
	take_u16(packet);
	return !packet->overrun;
}
