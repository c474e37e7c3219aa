/* A NIC's counters under the same names for every driver, and what two readings of them show. */
#ifndef CORE_MODEL_COUNTERS_H
#define CORE_MODEL_COUNTERS_H

#include "core/model/optics.h"
#include "util/cursor.h"
#include "util/text.h"
#include "util/time.h"
#include "wire/dcb.h"

#define COUNTER_INTERVAL SECONDS(5)
#define GLANCE_INTERVAL 100
/* How long a trouble is still reported. */
#define TROUBLE_MEMORY SECONDS(60)

/* Beside the priorities: what a driver counts only for the port as a whole, and link-wide pause. */
enum { WHOLE_PORT = PRIORITY_COUNT, GLOBAL_PAUSE, COUNTER_SLOTS };

/* Each name that ends in _SENT or PAUSING_US follows its counterpart. */
enum counter {
	COUNTER_PAUSES_RECEIVED,
	COUNTER_PAUSES_SENT,
	COUNTER_RESUMES_RECEIVED, /* the frames that end a pause, where they are counted apart */
	COUNTER_RESUMES_SENT,
	COUNTER_PAUSED_US,  /* the peer paused us */
	COUNTER_PAUSING_US, /* we paused the peer */
	COUNTER_DISCARDS,
	COUNTER_BYTES_RECEIVED,
	COUNTER_BYTES_SENT,
	COUNTER_PACKETS_SENT,
	COUNTER_OTHER_PACKETS_SENT, /* by the kernel's own network stack, which RDMA bypasses */
	COUNTER_RDMA_BYTES_RECEIVED,
	COUNTER_RDMA_BYTES_SENT,
	COUNTER_RDMA_PACKETS_RECEIVED,
	COUNTER_RDMA_PACKETS_SENT,
	COUNTER_CNP_SENT,
	COUNTER_CNP_RECEIVED,
	COUNTER_CNP_IGNORED,
	COUNTER_ECN_MARKED,
	COUNTER_RETRANSMISSIONS, /* after a sequence error that the receiver reported */
	COUNTER_ACK_TIMEOUTS,
	COUNTER_OUT_OF_SEQUENCE,
	COUNTER_CRC_ERRORS,
	COUNTER_FEC_UNCORRECTABLE,
	COUNTER_PCIE_STALLS,
	/* These are of all PCIe links up to the root. They are read once a minute, so have no rate.
	 */
	COUNTER_PCIE_CORRECTED,
	COUNTER_PCIE_UNCORRECTED,
	COUNTER_COUNT
};

/* A counter that the driver lacks is absent, which is not the same as zero. */
struct counter_sample {
	uint16_t has[COUNTER_COUNT]; /* BIT(slot) */
	uint64_t value[COUNTER_COUNT][COUNTER_SLOTS];
};

/* What the NIC process sends. */
struct counter_reading {
	struct counter_sample sample;
	msec_t at;	 /* the sample holds all that happened before this moment */
	uint64_t octets; /* as in a survey, so that the next one has a reading to compare with */
	struct optics optics;
};

/* What the readings have shown lately. */
enum counted_trouble {
	TROUBLE_LOSSY_PAUSES,
	TROUBLE_RETRANSMISSIONS,
	TROUBLE_UNPLACED_DISCARDS, /* beside RDMA traffic, on a priority that the NIC does not name
				    */
	TROUBLE_PCIE_ERRORS,
	TROUBLE_COUNT
};

struct counters {
	struct counter_sample latest, previous;
	msec_t latest_at, previous_at;
	struct {
		uint32_t slots; /* BIT(slot) where it was seen; 0 if it was not */
		msec_t seen_at;
	} trouble[TROUBLE_COUNT];
	/* Readings in a row. */
	uint8_t paused_without_cnp, pressed, strayed;
	struct optics optics;
	/* A reading between the regular ones, which is reported and not judged; or NULL. */
	struct counter_sample *glance;
	msec_t counted_at; /* of the glance, or else of the latest */
};

/* A driver's name for a counter. '#' stands for the priority, and '@' for a hardware queue. */
struct counter_alias {
	const char *pattern;
	enum counter counter;
	bool global_pause; /* otherwise a name without a number is the whole port's */
};

const char *counter_name(enum counter counter);
/* The name in reports, which for global pause begins with "global_". */
struct text counter_name_in(enum counter counter, unsigned slot);
/* Finds a name among the aliases, which end in a zeroed row and may be NULL. */
const struct counter_alias *counter_alias_for(const struct counter_alias *aliases, const char *name,
					      unsigned *slot);
void counter_sample_set(struct counter_sample *sample, enum counter counter, unsigned slot,
			uint64_t value);
/* A driver may count one thing in parts, such as discards by reason. */
void counter_sample_add(struct counter_sample *sample, enum counter counter, unsigned slot,
			uint64_t value);
/*
 * For a driver whose priorities only repeat the traffic of their queues. Each queue's counts stay
 * with the lowest of its priorities. `queues` has a slot for each queue.
 */
void counter_sample_place_queues(struct counter_sample *sample,
				 const struct counter_sample *queues);

/* Whether the sample has the counter for any single priority. */
static inline bool counted_by_priority(const struct counter_sample *sample, enum counter counter)
{
	return sample->has[counter] & UINT8_MAX;
}

static inline const struct counter_sample *counters_totals(const struct counters *counters)
{
	return counters->glance ? counters->glance : &counters->latest;
}

/* Between the last two readings. 0 if it is absent from either, or was reset. */
uint64_t counters_growth(const struct counters *counters, enum counter counter, unsigned slot);
/* The same, summed over these slots. */
uint64_t counters_total_growth(const struct counters *counters, enum counter counter);
uint64_t counters_growth_in(const struct counters *counters, enum counter counter, unsigned slots);
/* Per second, between the last two readings. False if it is absent from either, or was reset. */
bool counters_rate(const struct counters *counters, enum counter counter, unsigned slot,
		   double *rate);

#endif
