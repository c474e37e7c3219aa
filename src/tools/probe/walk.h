/* Inside probe/: raising one flow's TTL hop by hop, until what the probe shows has gone wrong. */
#ifndef TOOLS_PROBE_WALK_H
#define TOOLS_PROBE_WALK_H

#include "tools/probe/trials.h"

enum damage { HARM_DSCP, HARM_ECN, HARM_SIZE, HARM_LOSS };

struct place {
	union address after;  /* the last to have the probe unharmed; at first, this host */
	union address before; /* the first that did not; of no family if none is known */
	unsigned silent;      /* hops between the two that do not answer */
	struct answer last;   /* of `before`, or else of `after` */
};

/* Whether the answer shows that harm to the probe. */
bool is_harmed(enum damage harm, struct probe probe, struct answer answer);
struct place walk(struct trials *trials, const struct route *route, struct probe probe,
		  enum damage harm);

#endif
