/* A NIC's counters under the same names for every driver, and what two readings of them show. */
#ifndef CORE_NIC_COUNTERS_H
#define CORE_NIC_COUNTERS_H

#include "util/cursor.h"
#include "util/time.h"
#include "wire/dcb.h"

#define COUNTER_INTERVAL SECONDS(5)
/* How long a discard is still reported. */
#define DISCARD_MEMORY SECONDS(60)

/* In place of a priority, for what a driver counts only for the port as a whole. */
#define WHOLE_PORT PRIORITY_COUNT
#define COUNTER_SLOTS (PRIORITY_COUNT + 1)

_Static_assert(COUNTER_SLOTS <= 32, "a sample has a bit for each slot");

enum counter {
	COUNTER_PAUSES_RECEIVED,
	COUNTER_PAUSES_SENT,
	COUNTER_PAUSED_US,  /* the peer paused us */
	COUNTER_PAUSING_US, /* we paused the peer */
	COUNTER_DISCARDS,
	COUNTER_BYTES_RECEIVED,
	COUNTER_BYTES_SENT,
	COUNTER_CNP_SENT,
	COUNTER_CNP_RECEIVED,
	COUNTER_CNP_IGNORED,
	COUNTER_ECN_MARKED,
	COUNTER_COUNT
};

/* A counter that the driver lacks is absent, which is not the same as zero. */
struct counter_sample {
	uint32_t has[COUNTER_COUNT]; /* BIT(slot) */
	uint64_t value[COUNTER_COUNT][COUNTER_SLOTS];
};

struct counters {
	struct counter_sample latest, previous;
	msec_t latest_at, previous_at;
	uint8_t discarding; /* the lossless priorities that have lately lost frames */
	msec_t discarded_at;
	uint8_t paused_without_cnp; /* readings in a row */
};

/* A driver's name for a counter. '#' stands for the priority; without one, it is the port's. */
struct counter_alias {
	const char *pattern;
	enum counter counter;
};

const char *counter_name(enum counter counter);
/* Takes a value if its name is among the aliases, which end in a zeroed row and may be NULL. */
void counter_sample_add(struct counter_sample *sample, const struct counter_alias *aliases,
			const char *name, uint64_t value);

/* Whether the sample has the counter for any single priority. */
static inline bool counted_by_priority(const struct counter_sample *sample, enum counter counter)
{
	return sample->has[counter] & ~BIT(WHOLE_PORT);
}

void counters_update(struct counters *counters, const struct counter_sample *sample,
		     uint8_t lossless, msec_t now);
/* Per second, between the last two readings. False if it is absent from either, or was reset. */
bool counters_rate(const struct counters *counters, enum counter counter, unsigned slot,
		   double *rate);

#endif
