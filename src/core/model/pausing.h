/* How much a port is paused, or pauses its peer, between two readings of its counters. */
#ifndef CORE_MODEL_PAUSING_H
#define CORE_MODEL_PAUSING_H

#include "core/model/counters.h"

/* Beyond this percentage of the time, or these pauses a second where time is not counted. */
struct pause_limit {
	double percent, rate;
	uint32_t speed; /* of the link, in Mbit/s; 0 if it is not known */
};

enum pause_measure {
	PAUSES_WITHIN_LIMIT,
	PAUSES_TIMED,
	PAUSES_FREQUENT,
	PAUSES_STOPPING, /* they are enough to stop the traffic for that long, and it has stopped */
};

struct pausing {
	enum pause_measure beyond;
	bool by_peer;
	unsigned slot;
	double amount; /* the percentage if it is timed, and otherwise the pauses a second */
};

/* The first priority that is beyond the limit, or else the whole link. */
struct pausing counters_pausing(const struct counters *counters, struct pause_limit limit);

#endif
