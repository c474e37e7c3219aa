/* A stopwatch for a value that its peer no longer offers. It runs only while the link is up. */
#ifndef CORE_DCBX_GRACE_H
#define CORE_DCBX_GRACE_H

#include "util/cursor.h"
#include "util/time.h"

enum hold_kind { HOLD_NONE, HOLD_SILENT, HOLD_WITHDRAWN };

struct hold {
	uint8_t kind;
	bool running;
	msec_t elapsed, counted_to;
};

/* Brings the watch up to `now`. A change of kind starts it again from zero. */
static inline void hold_advance(struct hold *hold, enum hold_kind kind, bool link_up, msec_t now)
{
	if (hold->kind != kind)
		hold->elapsed = 0;
	else if (hold->running)
		hold->elapsed += now - hold->counted_to;
	hold->kind = (uint8_t)kind;
	hold->running = link_up;
	hold->counted_to = now;
}

static inline msec_t hold_deadline(const struct hold *hold, msec_t limit)
{
	if (hold->kind == HOLD_NONE || !hold->running || limit == NEVER)
		return NEVER;
	return hold->counted_to + limit - hold->elapsed;
}

#endif
