#include "core/model/counters.h"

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
		[COUNTER_RETRANSMISSIONS] = "rdma_retransmissions",
		[COUNTER_ACK_TIMEOUTS] = "rdma_ack_timeouts",
		[COUNTER_OUT_OF_SEQUENCE] = "rdma_out_of_sequence",
		[COUNTER_CRC_ERRORS] = "crc_errors",
		[COUNTER_FEC_UNCORRECTABLE] = "fec_uncorrectable",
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

const struct counter_alias *counter_alias_for(const struct counter_alias *aliases, const char *name,
					      unsigned *slot)
{
	for (const struct counter_alias *alias = aliases; alias && alias->pattern; alias++) {
		if (matches(alias->pattern, name, slot))
			return alias;
	}
	return NULL;
}

void counter_sample_set(struct counter_sample *sample, enum counter counter, unsigned slot,
			uint64_t value)
{
	sample->has[counter] |= BIT(slot);
	sample->value[counter][slot] = value;
}

void counter_sample_add(struct counter_sample *sample, const struct counter_alias *aliases,
			const char *name, uint64_t value)
{
	unsigned slot;
	const struct counter_alias *alias = counter_alias_for(aliases, name, &slot);

	if (alias)
		counter_sample_set(sample, alias->counter, slot, value);
}

static bool comparable(const struct counters *counters, enum counter counter, unsigned slot)
{
	return counters->previous.has[counter] & counters->latest.has[counter] & BIT(slot) &&
	       counters->latest.value[counter][slot] >= counters->previous.value[counter][slot];
}

uint64_t counters_growth(const struct counters *counters, enum counter counter, unsigned slot)
{
	if (!comparable(counters, counter, slot))
		return 0;
	return counters->latest.value[counter][slot] - counters->previous.value[counter][slot];
}

bool counters_rate(const struct counters *counters, enum counter counter, unsigned slot,
		   double *rate)
{
	*rate = 0;
	if (!comparable(counters, counter, slot) || counters->latest_at == counters->previous_at)
		return false;
	*rate = (double)counters_growth(counters, counter, slot) * 1000 /
		(double)(counters->latest_at - counters->previous_at);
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

/* Time is the better measure where a driver counts it: many short pauses may cost little. */
static struct pausing pausing_of(const struct counters *counters, bool by_peer, unsigned slot,
				 struct pause_limit limit)
{
	enum counter time = by_peer ? COUNTER_PAUSED_US : COUNTER_PAUSING_US;
	struct pausing pausing = { .by_peer = by_peer, .slot = slot };
	double rate;

	pausing.timed = counters_rate(counters, time, slot, &rate);
	pausing.amount = rate / 1e4;
	if (!pausing.timed && !(slot == WHOLE_PORT && counted_by_priority(&counters->latest, time)))
		counters_rate(counters, by_peer ? COUNTER_PAUSES_RECEIVED : COUNTER_PAUSES_SENT,
			      slot, &pausing.amount);
	pausing.beyond = pausing.amount > (pausing.timed ? limit.percent : limit.rate);
	return pausing;
}

struct pausing counters_pausing(const struct counters *counters, struct pause_limit limit)
{
	struct pausing pausing = { 0 };

	for (unsigned i = 0; !pausing.beyond && i < 2 * COUNTER_SLOTS; i++)
		pausing = pausing_of(counters, i < COUNTER_SLOTS, i % COUNTER_SLOTS, limit);
	return pausing;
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

void counters_update(struct counters *counters, const struct counter_sample *sample,
		     const struct counter_rules *rules, msec_t now)
{
	counters->previous = counters->latest;
	counters->previous_at = counters->latest_at;
	counters->latest = *sample;
	counters->latest_at = now;
	drop_repeated_totals(&counters->latest);
	note_troubles(counters, rules, now);
	counters->paused_without_cnp =
		count_run(counters->paused_without_cnp, paused_without_cnp(counters));
	counters->pressed =
		count_run(counters->pressed, counters_pausing(counters, rules->pressure).beyond);
}
