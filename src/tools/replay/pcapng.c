#include "tools/replay/pcapng.h"

#include <stdlib.h>

#include "util/alloc.h"

#define BLOCK_MAX (16 * 1024 * 1024)
/* A block's type and length, and the length again at its end. */
#define BLOCK_FRAME 12
#define INTERFACES_MAX 4096
#define BYTE_ORDER_MAGIC 0x1a2b3c4d

enum {
	BLOCK_INTERFACE = 1,
	BLOCK_OLD_PACKET = 2,
	BLOCK_SIMPLE_PACKET = 3,
	BLOCK_PACKET = 6,
	BLOCK_SECTION = 0x0a0d0d0a,
};
enum { OPTION_NAME = 2, OPTION_RESOLUTION = 9 };

static uint32_t take(const struct pcapng *reader, struct cursor *c, size_t octets)
{
	uint32_t value = take_number(c, octets);

	return reader->little_endian ? __builtin_bswap32(value) >> (32 - 8 * octets) : value;
}

static bool fail(struct text *problem, const char *cause)
{
	text_add(problem, "%s", cause);
	return false;
}

/* The first word of a section's body gives the byte order, of its length too. */
static bool read_block(struct pcapng *reader, FILE *in, uint32_t *type, struct cursor *body,
		       struct text *problem)
{
	uint8_t head[BLOCK_FRAME];
	size_t got = fread(head, 1, sizeof(head), in);
	struct cursor c = cursor_over((struct bytes){ head, got });
	struct cursor first = cursor_over((struct bytes){ head + 8, 4 });
	uint32_t len;

	if (got < sizeof(head))
		return got > 0 && fail(problem, "the file is cut short");
	*type = take(reader, &c, 4);
	if (*type == BLOCK_SECTION)
		reader->little_endian = take_u32(&first) != BYTE_ORDER_MAGIC;
	len = take(reader, &c, 4);
	if (len < BLOCK_FRAME || len > BLOCK_MAX || len % 4)
		return fail(problem, "the file is damaged: a block has an impossible length");
	if (len > reader->room)
		reader->block = resize(reader->block, reader->room = len, 1);
	memcpy(reader->block, head + 8, 4);
	if (fread(reader->block + 4, 1, len - BLOCK_FRAME, in) < len - BLOCK_FRAME)
		return fail(problem, "the file is cut short");
	*body = cursor_over((struct bytes){ reader->block, len - BLOCK_FRAME });
	return true;
}

/* A power of ten, or with the top bit a power of two. */
static uint64_t ticks_of(uint8_t resolution)
{
	uint64_t ticks = 1;

	for (unsigned i = 0; i < (resolution & 0x7fU) && ticks < UINT64_MAX / 10; i++)
		ticks *= resolution & 0x80 ? 2 : 10;
	return ticks;
}

static void add_interface(struct pcapng *reader, struct cursor body)
{
	struct pcapng_interface added = { (int)take(reader, &body, 2),
					  .ticks_per_second = 1000000 };

	take_u16(&body);
	added.snap_len = take(reader, &body, 4);
	while (body.left > 0) {
		uint32_t code = take(reader, &body, 2);
		struct bytes value = take_bytes(&body, take(reader, &body, 2));

		take_bytes(&body, -value.len % 4);
		if (code == OPTION_NAME)
			memcpy(added.name, value.data, smaller(value.len, sizeof(added.name) - 1));
		if (code == OPTION_RESOLUTION && value.len > 0)
			added.ticks_per_second = ticks_of(value.data[0]);
	}
	reader->interfaces = resize(reader->interfaces, reader->interface_count + 1, sizeof(added));
	reader->interfaces[reader->interface_count++] = added;
}

static uint64_t microseconds(uint64_t ticks, uint64_t per_second)
{
	return ticks / per_second * 1000000 +
	       (per_second % 1000000
			? (uint64_t)((double)(ticks % per_second) * 1e6 / (double)per_second)
			: ticks % per_second / (per_second / 1000000));
}

/* A simple packet has no time, and keeps that of the packet before it. */
static bool read_packet(const struct pcapng *reader, uint32_t type, struct cursor body,
			struct packet *packet, struct text *problem)
{
	const struct pcapng_interface *interface;
	uint64_t ticks;
	uint32_t len;

	packet->interface =
		type == BLOCK_SIMPLE_PACKET ? 0 : take(reader, &body, type == BLOCK_PACKET ? 4 : 2);
	if (packet->interface >= reader->interface_count)
		return fail(problem, "the file is damaged: a packet is of no known interface");
	interface = &reader->interfaces[packet->interface];
	if (type == BLOCK_SIMPLE_PACKET) {
		packet->wire_len = take(reader, &body, 4);
		len = (uint32_t)smaller(packet->wire_len,
					interface->snap_len ? interface->snap_len : UINT32_MAX);
	} else {
		take_bytes(&body, type == BLOCK_OLD_PACKET ? 2 : 0);
		ticks = (uint64_t)take(reader, &body, 4) << 32;
		packet->usec =
			microseconds(ticks | take(reader, &body, 4), interface->ticks_per_second);
		len = take(reader, &body, 4);
		packet->wire_len = take(reader, &body, 4);
	}
	packet->data = take_bytes(&body, len);
	return !body.overrun || fail(problem, "the file is damaged: a packet exceeds its block");
}

bool pcapng_next(struct pcapng *reader, FILE *in, struct packet *packet, struct text *problem)
{
	struct cursor body;
	uint32_t type;

	while (read_block(reader, in, &type, &body, problem)) {
		if (type == BLOCK_PACKET || type == BLOCK_SIMPLE_PACKET || type == BLOCK_OLD_PACKET)
			return read_packet(reader, type, body, packet, problem);
		if (type == BLOCK_SECTION)
			reader->interface_count = 0;
		if (type == BLOCK_INTERFACE && reader->interface_count < INTERFACES_MAX)
			add_interface(reader, body);
	}
	return false;
}

void pcapng_clear(struct pcapng *reader)
{
	free(reader->interfaces);
	free(reader->block);
}
