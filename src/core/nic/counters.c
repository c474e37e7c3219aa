#include "core/nic/counters.h"

/* Fewer pauses a second than this say nothing about ECN. */
#define PAUSE_RATE_NOTABLE 100

const char *counter_name(enum counter counter)
{
	static const char *const names[COUNTER_COUNT] = {
		[COUNTER_PAUSES_RECEIVED] = "pauses_received",
		[COUNTER_PAUSES_SENT] = "pauses_sent",
		[COUNTER_PAUSED_US] = "paused_microseconds",
		[COUNTER_PAUSING_US] = "pausing_microseconds",
		[COUNTER_DISCARDS] = "discards",
		[COUNTER_BYTES_RECEIVED] = "received_bytes",
		[COUNTER_BYTES_SENT] = "sent_bytes",
		[COUNTER_CNP_SENT] = "cnp_sent",
		[COUNTER_CNP_RECEIVED] = "cnp_received",
		[COUNTER_CNP_IGNORED] = "cnp_ignored",
		[COUNTER_ECN_MARKED] = "ecn_marked",
	};

	return names[counter];
}

static bool matches(const char *pattern, const char *name, unsigned *slot)
{
	*slot = WHOLE_PORT;
	for (; *pattern; pattern++, name++) {
		if (*pattern == '#' && *name >= '0' && *name <= '7')
			*slot = (unsigned)(*name - '0');
		else if (*pattern != *name)
			return false;
	}
	return !*name;
}

void counter_sample_add(struct counter_sample *sample, const struct counter_alias *aliases,
			const char *name, uint64_t value)
{
	unsigned slot;

	for (const struct counter_alias *alias = aliases; alias && alias->pattern; alias++) {
		if (matches(alias->pattern, name, &slot)) {
			sample->has[alias->counter] |= BIT(slot);
			sample->value[alias->counter][slot] = value;
		}
	}
}

bool counters_rate(const struct counters *counters, enum counter counter, unsigned slot,
		   double *rate)
{
	uint64_t from = counters->previous.value[counter][slot];
	uint64_t to = counters->latest.value[counter][slot];

	*rate = 0;
	if (!(counters->previous.has[counter] & counters->latest.has[counter] & BIT(slot)) ||
	    to < from || counters->latest_at == counters->previous_at)
		return false;
	*rate = (double)(to - from) * 1000 / (double)(counters->latest_at - counters->previous_at);
	return true;
}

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
			sample->has[c] &= ~BIT(WHOLE_PORT);
	}
}

void counters_update(struct counters *counters, const struct counter_sample *sample,
		     uint8_t lossless, msec_t now)
{
	double rate;

	counters->previous = counters->latest;
	counters->previous_at = counters->latest_at;
	counters->latest = *sample;
	counters->latest_at = now;
	drop_repeated_totals(&counters->latest);
	if (now >= counters->discarded_at + DISCARD_MEMORY)
		counters->discarding = 0;
	for_each_priority(p) {
		if (lossless & BIT(p) && counters_rate(counters, COUNTER_DISCARDS, p, &rate) &&
		    rate > 0) {
			counters->discarding |= (uint8_t)BIT(p);
			counters->discarded_at = now;
		}
	}
	if (!paused_without_cnp(counters))
		counters->paused_without_cnp = 0;
	else if (counters->paused_without_cnp < UINT8_MAX)
		counters->paused_without_cnp++;
}
