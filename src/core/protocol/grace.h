/* A stopwatch for a value that its peer no longer offers. It runs only while the link is up. */
#ifndef CORE_PROTOCOL_GRACE_H
#define CORE_PROTOCOL_GRACE_H

#include "util/cursor.h"
#include "util/time.h"

enum grace_kind { GRACE_NONE, GRACE_SILENT, GRACE_WITHDRAWN };

struct grace {
	uint8_t kind;
	bool running;
	msec_t elapsed, counted_to;
};

/* Brings the watch up to `now`. A change of kind starts it again from zero. */
static inline void grace_advance(struct grace *grace, enum grace_kind kind, bool link_up,
				 msec_t now)
{
	if (grace->kind != kind)
		grace->elapsed = 0;
	else if (grace->running)
		grace->elapsed += now - grace->counted_to;
	grace->kind = (uint8_t)kind;
	grace->running = link_up;
	grace->counted_to = now;
}

static inline msec_t grace_deadline(const struct grace *grace, msec_t limit)
{
	if (grace->kind == GRACE_NONE || !grace->running || limit == NEVER)
		return NEVER;
	return grace->counted_to + limit - grace->elapsed;
}

#endif
