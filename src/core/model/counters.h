/* A NIC's counters under the same names for every driver, and what two readings of them show. */
#ifndef CORE_MODEL_COUNTERS_H
#define CORE_MODEL_COUNTERS_H

#include "util/cursor.h"
#include "util/time.h"
#include "wire/dcb.h"

#define COUNTER_INTERVAL SECONDS(5)
/* How long a trouble is still reported. */
#define TROUBLE_MEMORY SECONDS(60)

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
	COUNTER_RETRANSMISSIONS, /* after a sequence error that the receiver reported */
	COUNTER_ACK_TIMEOUTS,
	COUNTER_OUT_OF_SEQUENCE,
	COUNTER_CRC_ERRORS,
	COUNTER_FEC_UNCORRECTABLE,
	COUNTER_COUNT
};

/* A counter that the driver lacks is absent, which is not the same as zero. */
struct counter_sample {
	uint32_t has[COUNTER_COUNT]; /* BIT(slot) */
	uint64_t value[COUNTER_COUNT][COUNTER_SLOTS];
	uint64_t octets; /* as in a survey, so that the next one has a reading to compare with */
};

/* What the readings have shown lately. */
enum counted_trouble { TROUBLE_LOSSY_PAUSES, TROUBLE_RETRANSMISSIONS, TROUBLE_COUNT };

struct counters {
	struct counter_sample latest, previous;
	msec_t latest_at, previous_at;
	struct {
		uint32_t slots; /* BIT(slot) where it was seen; 0 if it was not */
		msec_t seen_at;
	} trouble[TROUBLE_COUNT];
	/* Readings in a row. */
	uint8_t paused_without_cnp, pressed;
};

/* Beyond this percentage of the time, or these pauses a second where time is not counted. */
struct pause_limit {
	double percent, rate;
};

/* The first priority that is beyond a limit. */
struct pausing {
	bool beyond, by_peer, timed;
	unsigned slot;
	double amount; /* the percentage if `timed`, and otherwise the rate */
};

/* What a reading is judged by. */
struct counter_rules {
	uint8_t lossless;
	bool knows_pfc;
	bool tolerates_loss; /* RoCE is lossy on purpose */
	struct pause_limit pressure;
	uint32_t retransmissions; /* a second */
};

/* A driver's name for a counter. '#' stands for the priority; without one, it is the port's. */
struct counter_alias {
	const char *pattern;
	enum counter counter;
};

const char *counter_name(enum counter counter);
/* Finds a name among the aliases, which end in a zeroed row and may be NULL. */
const struct counter_alias *counter_alias_for(const struct counter_alias *aliases, const char *name,
					      unsigned *slot);
void counter_sample_set(struct counter_sample *sample, enum counter counter, unsigned slot,
			uint64_t value);
/* Takes a value if its name is among the aliases. */
void counter_sample_add(struct counter_sample *sample, const struct counter_alias *aliases,
			const char *name, uint64_t value);

/* Whether the sample has the counter for any single priority. */
static inline bool counted_by_priority(const struct counter_sample *sample, enum counter counter)
{
	return sample->has[counter] & ~BIT(WHOLE_PORT);
}

void counters_update(struct counters *counters, const struct counter_sample *sample,
		     const struct counter_rules *rules, msec_t now);
struct pausing counters_pausing(const struct counters *counters, struct pause_limit limit);
/* Between the last two readings. 0 if it is absent from either, or was reset. */
uint64_t counters_growth(const struct counters *counters, enum counter counter, unsigned slot);
/* Per second, between the last two readings. False if it is absent from either, or was reset. */
bool counters_rate(const struct counters *counters, enum counter counter, unsigned slot,
		   double *rate);

#endif
