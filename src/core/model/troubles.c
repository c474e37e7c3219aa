#include "core/model/troubles.h"

#include <stdlib.h>

#include "core/model/rdma_traffic.h"
#include "util/alloc.h"

/* Fewer pauses a second than this say nothing about ECN. */
#define PAUSE_RATE_NOTABLE 100
/* A sound PCIe link corrects an error now and then. These are in a minute. */
#define PCIE_CORRECTED_NOTABLE 100

/* Pauses that we receive should have had CNPs slow us down first. */
static bool paused_without_cnp(const struct counters *counters)
{
	double pauses = 0;
	double rate;

	for (unsigned slot = 0; slot < COUNTER_SLOTS; slot++) {
		counters_rate(counters, COUNTER_PAUSES_RECEIVED, slot, &rate);
		pauses += rate;
	}
	return pauses >= PAUSE_RATE_NOTABLE &&
	       counters_rate(counters, COUNTER_CNP_RECEIVED, WHOLE_PORT, &rate) && rate <= 0;
}

/* A port's total of pauses only repeats what its priorities have counted. */
static void drop_repeated_totals(struct counter_sample *sample)
{
	for (enum counter c = COUNTER_PAUSES_RECEIVED; c <= COUNTER_PAUSES_SENT; c++) {
		if (counted_by_priority(sample, c))
			sample->has[c] &= (uint16_t)~BIT(WHOLE_PORT);
	}
}

/* The slots among `slots` in which the counter grew faster than `notable` a second. */
static uint32_t growing(const struct counters *counters, enum counter counter, uint32_t slots,
			double notable)
{
	uint32_t found = 0;
	double rate;

	for (unsigned slot = 0; slot < COUNTER_SLOTS; slot++) {
		if (slots & BIT(slot) && counters_rate(counters, counter, slot, &rate) &&
		    rate > notable)
			found |= BIT(slot);
	}
	return found;
}

static bool has_unplaced_discards(const struct counters *counters, uint8_t lossless)
{
	return lossless & ~counters->latest.has[COUNTER_DISCARDS] &&
	       counters_growth(counters, COUNTER_DISCARDS, WHOLE_PORT) >
		       counters_growth_in(counters, COUNTER_DISCARDS, UINT8_MAX) &&
	       counters_growth(counters, COUNTER_RDMA_PACKETS_RECEIVED, WHOLE_PORT);
}

static bool has_pcie_errors(const struct counters *counters)
{
	return counters_growth(counters, COUNTER_PCIE_UNCORRECTED, WHOLE_PORT) ||
	       counters_growth(counters, COUNTER_PCIE_CORRECTED, WHOLE_PORT) >=
		       PCIE_CORRECTED_NOTABLE;
}

static void note_troubles(struct counters *counters, const struct counter_rules *rules, msec_t now)
{
	const uint32_t port = BIT(WHOLE_PORT);
	const uint32_t seen[TROUBLE_COUNT] = {
		[TROUBLE_LOSSY_PAUSES] =
			growing(counters, COUNTER_PAUSES_RECEIVED,
				rules->knows_pfc ? (uint8_t)~rules->lossless : 0, 0),
		/* Without PFC, congestion loses packets by design, but their loss is noticed at
		   once. */
		[TROUBLE_RETRANSMISSIONS] =
			growing(counters, COUNTER_ACK_TIMEOUTS, port, rules->retransmissions) |
			growing(counters, COUNTER_RETRANSMISSIONS, rules->tolerates_loss ? 0 : port,
				rules->retransmissions),
		[TROUBLE_UNPLACED_DISCARDS] =
			has_unplaced_discards(counters, rules->lossless) ? port : 0,
		[TROUBLE_PCIE_ERRORS] = has_pcie_errors(counters) ? port : 0,
	};

	for (enum counted_trouble t = 0; t < TROUBLE_COUNT; t++) {
		if (now >= counters->trouble[t].seen_at + TROUBLE_MEMORY)
			counters->trouble[t].slots = 0;
		counters->trouble[t].slots |= seen[t];
		if (seen[t])
			counters->trouble[t].seen_at = now;
	}
}

static uint8_t count_run(uint8_t run, bool goes_on)
{
	return goes_on ? (uint8_t)smaller(run + 1U, UINT8_MAX) : 0;
}

static bool strays(const struct counters *counters, const struct counter_rules *rules)
{
	struct rdma_traffic traffic = rdma_traffic_of(counters, rules->lossless);

	return !rules->tolerates_loss && traffic.fate == RDMA_STRAYED &&
	       traffic.packets >= RDMA_PACKETS_NOTABLE;
}

void counters_update(struct counters *counters, const struct counter_reading *reading,
		     const struct counter_rules *rules, msec_t now)
{
	free(counters->glance);
	counters->glance = NULL;
	counters->counted_at = reading->at;
	counters->previous = counters->latest;
	counters->previous_at = counters->latest_at;
	counters->latest = reading->sample;
	counters->latest_at = now;
	drop_repeated_totals(&counters->latest);
	if (reading->optics.state != OPTICS_UNREAD)
		counters->optics = reading->optics;
	note_troubles(counters, rules, now);
	counters->paused_without_cnp =
		count_run(counters->paused_without_cnp, paused_without_cnp(counters));
	counters->pressed =
		count_run(counters->pressed, counters_pausing(counters, rules->pressure).beyond);
	counters->strayed = count_run(counters->strayed, strays(counters, rules));
}

void counters_glance(struct counters *counters, const struct counter_reading *reading)
{
	free(counters->glance);
	counters->glance = copy_block(&reading->sample, sizeof(reading->sample));
	counters->counted_at = reading->at;
	drop_repeated_totals(counters->glance);
}

void counters_free(struct counters *counters)
{
	if (counters)
		free(counters->glance);
	free(counters);
}
