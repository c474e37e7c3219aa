#include "core/model/pausing.h"

/* One frame pauses for at most 65,535 quanta of 512 bit times. */
#define PAUSE_BITS_MAX (65535.0 * 512)
/* Traffic has stopped if it fills less of the link than this. */
#define STOPPED_SHARE 0.01

/* `counter` is the one for what we receive, and the other direction's follows it. */
static double rate_of(const struct counters *counters, enum counter counter, bool received,
		      unsigned slot)
{
	double rate;

	counters_rate(counters, counter + !received, slot, &rate);
	return rate;
}

/* The bits a second that got through. Without counters by priority, RDMA's stand in for them. */
static double carried(const struct counters *counters, bool received, unsigned slot)
{
	double bytes = 0;

	if (!(counters->latest.has[COUNTER_BYTES_SENT] &
	      (slot < WHOLE_PORT ? BIT(slot) : UINT8_MAX)))
		return 8 * rate_of(counters, COUNTER_RDMA_BYTES_RECEIVED, received, WHOLE_PORT);
	for_each_priority(p) {
		if (p == slot || slot >= WHOLE_PORT)
			bytes += rate_of(counters, COUNTER_BYTES_RECEIVED, received, p);
	}
	return 8 * bytes;
}

/*
 * A few hundred frames a second can stop a priority, but a busy link has thousands of short pauses.
 * What tells the two apart is whether the pauses are ended again, and whether traffic gets through.
 */
static bool stops_traffic(const struct counters *counters, struct pausing pausing,
			  struct pause_limit limit)
{
	double bits = limit.speed * 1e6;
	double lasting = pausing.amount -
			 rate_of(counters, COUNTER_RESUMES_RECEIVED, pausing.by_peer, pausing.slot);

	return 100 * lasting * PAUSE_BITS_MAX > limit.percent * bits &&
	       carried(counters, !pausing.by_peer, pausing.slot) < STOPPED_SHARE * bits;
}

/* Time is the better measure, but some cards list a timer that never moves. */
static struct pausing pausing_of(const struct counters *counters, bool by_peer, unsigned slot,
				 struct pause_limit limit)
{
	unsigned timers = slot == WHOLE_PORT ? UINT8_MAX | BIT(slot) : BIT(slot);
	struct pausing pausing = { .by_peer = by_peer, .slot = slot };

	if (counters_growth_in(counters, COUNTER_PAUSED_US + !by_peer, timers)) {
		pausing.amount = rate_of(counters, COUNTER_PAUSED_US, by_peer, slot) / 1e4;
		pausing.beyond =
			pausing.amount > limit.percent ? PAUSES_TIMED : PAUSES_WITHIN_LIMIT;
		return pausing;
	}
	pausing.amount = rate_of(counters, COUNTER_PAUSES_RECEIVED, by_peer, slot);
	if (pausing.amount > 0 && stops_traffic(counters, pausing, limit))
		pausing.beyond = PAUSES_STOPPING;
	else if (pausing.amount > limit.rate)
		pausing.beyond = PAUSES_FREQUENT;
	return pausing;
}

struct pausing counters_pausing(const struct counters *counters, struct pause_limit limit)
{
	struct pausing pausing = { 0 };

	for (unsigned i = 0; !pausing.beyond && i < 2 * COUNTER_SLOTS; i++)
		pausing = pausing_of(counters, i < COUNTER_SLOTS, i % COUNTER_SLOTS, limit);
	return pausing;
}
