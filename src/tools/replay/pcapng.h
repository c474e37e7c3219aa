/*
 * Reads the packets of a pcapng stream. libpcap can too, but it does not say on which interface a
 * packet was taken, and it refuses a file whose interfaces differ in their link type.
 */
#ifndef TOOLS_REPLAY_PCAPNG_H
#define TOOLS_REPLAY_PCAPNG_H

#include <stdio.h>

#include "util/text.h"

#define PCAPNG_MAGIC "\x0a\x0d\x0d\x0a"

struct pcapng_interface {
	int link_type;
	uint32_t snap_len;
	uint64_t ticks_per_second;
	char name[16]; /* empty if the file gives none */
};

/* A zeroed reader is at the start of a file. */
struct pcapng {
	bool little_endian;
	struct pcapng_interface *interfaces; /* of the present section */
	size_t interface_count;
	uint8_t *block;
	size_t room;
};

struct packet {
	uint32_t interface;
	uint64_t usec;
	struct bytes data; /* valid until the next read */
	uint32_t wire_len;
};

/* False at the end of the file or on an error. Only an error sets `problem`. */
bool pcapng_next(struct pcapng *reader, FILE *in, struct packet *packet, struct text *problem);
void pcapng_clear(struct pcapng *reader);

#endif
