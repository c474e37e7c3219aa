/* A replay's events, printed as they happen so that memory stays flat: as text, or a JSON list. */
#ifndef TOOLS_REPLAY_TIMELINE_H
#define TOOLS_REPLAY_TIMELINE_H

#include "core/model/link.h"
#include "tools/render/render.h"
#include "util/time.h"

struct timeline {
	struct page *page;
	bool json;
	uint64_t count;
	char port[LINK_NAME_SIZE]; /* of the last event */
	bool progress_shown;
};

void timeline_begin(struct timeline *timeline);
/* `frame` is 0 for an event that no frame caused. */
void timeline_add(struct timeline *timeline, msec_t time, uint64_t frame, const char *port,
		  const struct port_event *event);
/* Shows progress on standard error, which must be a terminal. The next output erases it. */
void timeline_progress(struct timeline *timeline, uint64_t frames, int percent);
/* In JSON, the members of `rest` close the object that the timeline opened. */
void timeline_end(struct timeline *timeline, const json_t *rest);

#endif
