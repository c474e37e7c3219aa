#include "record/recorder.h"

#include <stdlib.h>

#include "util/alloc.h"
#include "wire/ether.h"

void recorder_add(struct recorder *recorder, enum record_kind kind, struct bytes data, msec_t now)
{
	size_t len = (size_t)smaller(data.len, UINT16_MAX);
	struct record *record = allocate(sizeof(*record) + len);

	record->older = recorder->newest;
	record->first = record->last = now;
	record->len = (uint16_t)len;
	record->kind = (uint8_t)kind;
	memcpy(record->data, data.data, len);
	recorder->newest = record;
	recorder->records++;
	recorder->bytes += record->len;
}

static bool same_sender(const struct record *record, struct bytes frame)
{
	return record->len >= ETHER_HEADER_LEN && frame.len >= ETHER_HEADER_LEN &&
	       memcmp(record->data + MAC_LEN, frame.data + MAC_LEN, MAC_LEN) == 0;
}

void recorder_add_repeat(struct recorder *recorder, enum record_kind kind, struct bytes frame,
			 msec_t now)
{
	struct record *record = recorder->newest;

	while (record && record->kind != RECORD_CHECKPOINT &&
	       (record->kind != kind || !same_sender(record, frame)))
		record = record->older;
	if (record && record->kind == kind &&
	    bytes_equal(frame, (struct bytes){ record->data, record->len }))
		record->last = now;
	else
		recorder_add(recorder, kind, frame, now);
}

bool recorder_is_full(const struct recorder *recorder)
{
	return recorder->records >= SEGMENT_RECORDS || recorder->bytes >= SEGMENT_BYTES;
}

static void drop_from(struct record **link)
{
	for (struct record *record = *link, *older; record; record = older) {
		older = record->older;
		free(record);
	}
	*link = NULL;
}

void recorder_begin_segment(struct recorder *recorder)
{
	struct record **link = &recorder->newest;

	for (int checkpoints = 0; *link && checkpoints < 2; link = &(*link)->older)
		checkpoints += (*link)->kind == RECORD_CHECKPOINT;
	drop_from(link);
	recorder->records = 0;
	recorder->bytes = 0;
}

void recorder_clear(struct recorder *recorder)
{
	drop_from(&recorder->newest);
}
