/*
 * The frames of which a capture's snap length has cut off something that a replay needs. A frame
 * that has lost only its payload, or is seen to be of no interest, is not one of them.
 */
#ifndef TOOLS_REPLAY_CUTS_H
#define TOOLS_REPLAY_CUTS_H

#include "tools/render/render.h"

enum cut { CUT_NOTHING, CUT_LLDP, CUT_PAUSE, CUT_NOTE, CUT_ROCE, CUT_UNKNOWN, CUT_COUNT };

/* A zeroed struct is empty. */
struct cuts {
	uint64_t frames[CUT_COUNT];
};

uint64_t cuts_total(const struct cuts *cuts);
/* An object with the count of each kind. */
json_t *cuts_report(const struct cuts *cuts);
/* Says on standard error what is hidden, with a line for each kind. */
void cuts_explain(const struct cuts *cuts);

#endif
