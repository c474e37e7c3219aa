/* The PFC and PAUSE frames in a capture, summed up by sender and priority. */
#ifndef TOOLS_REPLAY_PAUSES_H
#define TOOLS_REPLAY_PAUSES_H

#include "tools/render/render.h"
#include "util/u64map.h"

#define ETHER_TYPE_MAC_CONTROL 0x8808

/* A zeroed struct is empty. */
struct pauses {
	struct u64map senders;
};

/* Returns the priorities that the frame pauses. It reads no further than it needs to. */
uint8_t pauses_count(struct pauses *pauses, struct mac sender, struct cursor *payload);
/* A row for each sender and priority that was seen; the priority is null for link-wide PAUSE. */
json_t *pauses_report(const struct pauses *pauses);
void pauses_render(struct page *page, const json_t *rows);
void pauses_clear(struct pauses *pauses);

#endif
