/* For each finding, at least one way to bring it about on a healthy port, and to end it. */
#ifndef SUPPORT_STORIES_H
#define SUPPORT_STORIES_H

#include "support/bench.h"

#define PROFILE "profile = roce "

/* One way to be: a policy, what the switch says, and what is odd beyond that. */
struct story {
	const char *id, *keys;
	void (*frame)(struct lldpdu *offer);
	void (*cause)(struct bench *b, bool on);
};

extern const struct story stories[];
extern const size_t story_count;

#endif
