#include "core/model/counters.h"

const char *counter_name(enum counter counter)
{
	static const char *const names[COUNTER_COUNT] = {
		[COUNTER_PAUSES_RECEIVED] = "pauses_received",
		[COUNTER_PAUSES_SENT] = "pauses_sent",
		[COUNTER_RESUMES_RECEIVED] = "resumes_received",
		[COUNTER_RESUMES_SENT] = "resumes_sent",
		[COUNTER_PAUSED_US] = "paused_microseconds",
		[COUNTER_PAUSING_US] = "pausing_microseconds",
		[COUNTER_DISCARDS] = "discards",
		[COUNTER_BYTES_RECEIVED] = "received_bytes",
		[COUNTER_BYTES_SENT] = "sent_bytes",
		[COUNTER_PACKETS_SENT] = "sent_packets",
		[COUNTER_OTHER_PACKETS_SENT] = "non_rdma_sent_packets",
		[COUNTER_RDMA_BYTES_RECEIVED] = "rdma_received_bytes",
		[COUNTER_RDMA_BYTES_SENT] = "rdma_sent_bytes",
		[COUNTER_RDMA_PACKETS_RECEIVED] = "rdma_received_packets",
		[COUNTER_RDMA_PACKETS_SENT] = "rdma_sent_packets",
		[COUNTER_CNP_SENT] = "cnp_sent",
		[COUNTER_CNP_RECEIVED] = "cnp_received",
		[COUNTER_CNP_IGNORED] = "cnp_ignored",
		[COUNTER_ECN_MARKED] = "ecn_marked",
		[COUNTER_RETRANSMISSIONS] = "rdma_retransmissions",
		[COUNTER_ACK_TIMEOUTS] = "rdma_ack_timeouts",
		[COUNTER_OUT_OF_SEQUENCE] = "rdma_out_of_sequence",
		[COUNTER_CRC_ERRORS] = "crc_errors",
		[COUNTER_FEC_UNCORRECTABLE] = "fec_uncorrectable",
		[COUNTER_PCIE_STALLS] = "pcie_stalls",
		[COUNTER_PCIE_CORRECTED] = "pcie_corrected_errors",
		[COUNTER_PCIE_UNCORRECTED] = "pcie_uncorrected_errors",
	};

	return names[counter];
}

struct text counter_name_in(enum counter counter, unsigned slot)
{
	return text_of("%s%s", slot == GLOBAL_PAUSE ? "global_" : "", counter_name(counter));
}

static bool matches(const char *pattern, const char *name, unsigned *slot)
{
	for (; *pattern; pattern++, name++) {
		if ((*pattern == '#' || *pattern == '@') && *name >= '0' && *name <= '7')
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
		*slot = alias->global_pause ? GLOBAL_PAUSE : WHOLE_PORT;
		if (matches(alias->pattern, name, slot))
			return alias;
	}
	return NULL;
}

void counter_sample_set(struct counter_sample *sample, enum counter counter, unsigned slot,
			uint64_t value)
{
	sample->has[counter] |= (uint16_t)BIT(slot);
	sample->value[counter][slot] = value;
}

void counter_sample_add(struct counter_sample *sample, enum counter counter, unsigned slot,
			uint64_t value)
{
	counter_sample_set(sample, counter, slot, sample->value[counter][slot] + value);
}

/* No interface tells which queue a priority is on, but the two then show the very same bytes. */
static unsigned slots_alike(const struct counter_sample *in, const struct counter_sample *sample,
			    unsigned priority)
{
	unsigned slots = 0;

	for_each_priority(slot) {
		if (in->value[COUNTER_BYTES_RECEIVED][slot] ==
			    sample->value[COUNTER_BYTES_RECEIVED][priority] &&
		    in->value[COUNTER_BYTES_SENT][slot] ==
			    sample->value[COUNTER_BYTES_SENT][priority])
			slots |= BIT(slot);
	}
	return slots & in->has[COUNTER_BYTES_RECEIVED];
}

static void place_discards(struct counter_sample *sample, unsigned priority,
			   const struct counter_sample *queues)
{
	unsigned candidates = slots_alike(queues, sample, priority) & queues->has[COUNTER_DISCARDS];
	uint64_t discards = 0;

	for_each_priority(queue)
		discards += candidates & BIT(queue) ? queues->value[COUNTER_DISCARDS][queue] : 0;
	if (count_bits(candidates) == 1 || (candidates && !discards))
		counter_sample_set(sample, COUNTER_DISCARDS, priority, discards);
}

void counter_sample_place_queues(struct counter_sample *sample, const struct counter_sample *queues)
{
	for (unsigned p = 0; queues->has[COUNTER_BYTES_RECEIVED] && p < PRIORITY_COUNT; p++) {
		bool used = sample->value[COUNTER_BYTES_RECEIVED][p] ||
			    sample->value[COUNTER_BYTES_SENT][p];

		if (used && slots_alike(sample, sample, p) & (BIT(p) - 1)) {
			for (enum counter c = COUNTER_BYTES_RECEIVED; c <= COUNTER_PACKETS_SENT;
			     c++)
				sample->has[c] &= (uint16_t)~BIT(p);
		} else if (sample->has[COUNTER_BYTES_RECEIVED] & BIT(p)) {
			place_discards(sample, p, queues);
		}
	}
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

uint64_t counters_growth_in(const struct counters *counters, enum counter counter, unsigned slots)
{
	uint64_t sum = 0;

	for (unsigned slot = 0; slot < COUNTER_SLOTS; slot++)
		sum += slots & BIT(slot) ? counters_growth(counters, counter, slot) : 0;
	return sum;
}

bool counters_rate(const struct counters *counters, enum counter counter, unsigned slot,
		   double *rate)
{
	*rate = 0;
	if (counter >= COUNTER_PCIE_CORRECTED || !comparable(counters, counter, slot) ||
	    counters->latest_at == counters->previous_at)
		return false;
	*rate = (double)counters_growth(counters, counter, slot) * 1000 /
		(double)(counters->latest_at - counters->previous_at);
	return true;
}

/* Where a driver has both, the port's total already holds what the priorities have counted. */
uint64_t counters_total_growth(const struct counters *counters, enum counter counter)
{
	return larger(counters_growth(counters, counter, WHOLE_PORT),
		      counters_growth_in(counters, counter, UINT8_MAX)) +
	       counters_growth(counters, counter, GLOBAL_PAUSE);
}
