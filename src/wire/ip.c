#include "wire/ip.h"

#define PROTOCOL_IPV4 4
#define PROTOCOL_UDP 17
#define PROTOCOL_IPV6 41
#define PROTOCOL_GRE 47
#define FRAGMENT_OFFSET 0x1fff

static size_t ipv4_header_len(struct cursor packet)
{
	return 4 * (size_t)(take_u8(&packet) & 0x0f);
}

void ipv4_skip(struct cursor *packet)
{
	take_bytes(packet, ipv4_header_len(*packet));
}

/* The hop-by-hop, routing and destination options, which all give their length alike. */
static bool is_extension(uint8_t next_header)
{
	return next_header == 0 || next_header == 43 || next_header == 60;
}

/* These two stop as soon as the packet is seen to be something else than that protocol's start. */
static bool take_ipv4(struct cursor *packet, uint8_t protocol, struct udp_header *header,
		      uint8_t *tos)
{
	size_t len = ipv4_header_len(*packet);

	if (len < IPV4_HEADER_LEN)
		return false;
	*tos = (uint8_t)take_u16(packet);
	take_u32(packet);
	if (take_u16(packet) & FRAGMENT_OFFSET)
		return false;
	header->ttl = take_u8(packet);
	if (take_u8(packet) != protocol)
		return false;
	take_bytes(packet, 2 + 4);
	header->destination = take_bytes(packet, 4);
	take_bytes(packet, len - IPV4_HEADER_LEN);
	return true;
}

/* RoCEv2 has no extension headers of its own, but segment routing and telemetry add them. */
static bool take_ipv6(struct cursor *packet, uint8_t protocol, struct udp_header *header,
		      uint8_t *tos)
{
	uint8_t next;

	*tos = (uint8_t)(take_u32(packet) >> 20);
	take_u16(packet);
	next = take_u8(packet);
	if (next != protocol && !is_extension(next))
		return false;
	header->ttl = take_u8(packet);
	take_bytes(packet, 16);
	header->destination = take_bytes(packet, 16);
	while (is_extension(next) && !packet->overrun) {
		next = take_u8(packet);
		if (next != protocol && !is_extension(next))
			return false;
		take_bytes(packet, 8 * (size_t)take_u8(packet) + 6);
	}
	return next == protocol;
}

static bool take_ip(struct cursor *packet, uint8_t protocol, struct udp_header *header)
{
	struct cursor ahead = *packet;
	unsigned version = take_u8(&ahead) >> 4;
	uint8_t tos = 0;

	*header = (struct udp_header){ 0 };
	packet->overrun = ahead.overrun;
	if (version == 4 ? !take_ipv4(packet, protocol, header, &tos)
			 : version != 6 || !take_ipv6(packet, protocol, header, &tos))
		return false;
	header->dscp = tos >> 2;
	header->ecn = tos & 3;
	return true;
}

bool udp_decode(struct cursor *packet, struct udp_header *header)
{
	if (!take_ip(packet, PROTOCOL_UDP, header))
		return false;
	header->source_port = take_u16(packet);
	header->destination_port = take_u16(packet);
	header->length = take_u16(packet);
	take_u16(packet);
	return !packet->overrun;
}

enum { GRE_CHECKSUM = 0x8000, GRE_KEY = 0x2000, GRE_SEQUENCE = 0x1000 };
enum { GRE_ETHERNET = 0x6558, GRE_ERSPAN = 0x88be, GRE_ERSPAN_3 = 0x22eb };

/* Returns the type of what follows. */
static uint16_t take_gre(struct cursor *packet, uint16_t *flags)
{
	uint16_t type;

	*flags = take_u16(packet);
	type = take_u16(packet);
	take_bytes(packet, 4 * (size_t)__builtin_popcount(*flags &
							  (GRE_CHECKSUM | GRE_KEY | GRE_SEQUENCE)));
	return type;
}

bool tunnel_decode(struct cursor *packet, struct udp_header *outer)
{
	static const uint8_t protocols[] = { PROTOCOL_IPV4, PROTOCOL_IPV6, PROTOCOL_GRE };
	const struct cursor start = *packet;

	for (size_t i = 0; i < COUNT_OF(protocols); i++) {
		uint16_t flags;
		uint16_t type;

		*packet = start;
		if (!take_ip(packet, protocols[i], outer))
			continue;
		type = protocols[i] == PROTOCOL_GRE ? take_gre(packet, &flags) : ETHER_TYPE_IPV4;
		return ether_type_is_ip(type);
	}
	return false;
}

/* ERSPAN's type I has neither a sequence number nor a header. Type III flags a further header. */
bool mirror_decode(struct cursor *packet)
{
	struct udp_header unused;
	uint16_t flags;
	uint16_t type;

	if (!take_ip(packet, PROTOCOL_GRE, &unused))
		return false;
	type = take_gre(packet, &flags);
	if (type == GRE_ERSPAN && flags & GRE_SEQUENCE)
		take_bytes(packet, 8);
	if (type == GRE_ERSPAN_3) {
		take_bytes(packet, 11);
		take_bytes(packet, take_u8(packet) & 1 ? 8 : 0);
	}
	return packet->overrun || type == GRE_ETHERNET || type == GRE_ERSPAN ||
	       type == GRE_ERSPAN_3;
}
