/*
 * A port's flight recorder: its recent distinct frames, both ways, and notes on what else
 * happened, in bounded memory. It keeps two segments, and each begins with a checkpoint that its
 * owner supplies, so that dropping the older one still leaves something that can be replayed.
 */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "util/cursor.h"
#include "util/time.h"

#define SEGMENT_RECORDS 48
#define SEGMENT_BYTES 32768

enum record_kind { RECORD_IN, RECORD_OUT, RECORD_NOTE, RECORD_CHECKPOINT };

struct record {
	struct record *older;
	msec_t first, last; /* they differ if the frame was repeated */
	uint16_t len;
	uint8_t kind;
	uint8_t data[];
};

/* Zeroed, it is empty. */
struct recorder {
	struct record *newest;
	uint16_t records; /* in the newer segment, apart from its checkpoint */
	uint32_t bytes;
};

void recorder_add(struct recorder *recorder, enum record_kind kind, struct bytes data, msec_t now);
/* As recorder_add(), but if its sender's last frame was the same, only extends that record. */
void recorder_add_repeat(struct recorder *recorder, enum record_kind kind, struct bytes frame,
			 msec_t now);

/* If so, add a checkpoint and whatever belongs to it, then call recorder_begin_segment(). */
bool recorder_is_full(const struct recorder *recorder);
/* Drops all before the checkpoint that precedes the newest one. */
void recorder_begin_segment(struct recorder *recorder);
void recorder_clear(struct recorder *recorder);

#endif
