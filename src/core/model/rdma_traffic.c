#include "core/model/rdma_traffic.h"

/* The counters are not read in one instant, and connection management takes its own way. */
#define TOLERATED_PERCENT 10

static uint64_t excess(uint64_t a, uint64_t b)
{
	return a - smaller(a, b);
}

static uint8_t busiest(const struct counters *counters, unsigned priorities)
{
	uint8_t best = lowest_bit(priorities);

	for_each_priority(p) {
		if (priorities & BIT(p) &&
		    counters_growth(counters, COUNTER_PACKETS_SENT, p) >
			    counters_growth(counters, COUNTER_PACKETS_SENT, best))
			best = p;
	}
	return best;
}

/*
 * A packet has strayed only if the expected priorities lack it and another has it. Congestion
 * notifications are RDMA packets that belong elsewhere, and the kernel's packets are not RDMA.
 */
struct rdma_traffic rdma_traffic_of(const struct counters *counters, uint8_t expected)
{
	unsigned counted = counters->latest.has[COUNTER_PACKETS_SENT] &
			   counters->previous.has[COUNTER_PACKETS_SENT];
	uint64_t cnps = counters_growth(counters, COUNTER_CNP_SENT, WHOLE_PORT);
	uint64_t packets =
		excess(counters_growth(counters, COUNTER_RDMA_PACKETS_SENT, WHOLE_PORT), cnps);
	uint64_t missing =
		excess(packets, counters_growth_in(counters, COUNTER_PACKETS_SENT, expected));
	uint64_t elsewhere =
		excess(counters_growth_in(counters, COUNTER_PACKETS_SENT, (uint8_t)~expected),
		       cnps + counters_growth(counters, COUNTER_OTHER_PACKETS_SENT, WHOLE_PORT));
	double strayed =
		packets ? 100.0 * (double)smaller(missing, elsewhere) / (double)packets : 0;

	if (!counters->latest.has[COUNTER_RDMA_PACKETS_SENT])
		return (struct rdma_traffic){ RDMA_UNCOUNTED };
	if (!packets || !(counted & expected))
		return (struct rdma_traffic){ packets ? RDMA_UNPLACED : RDMA_IDLE,
					      .packets = packets };
	if (strayed > TOLERATED_PERCENT)
		return (struct rdma_traffic){ RDMA_STRAYED, busiest(counters, (uint8_t)~expected),
					      (uint8_t)(strayed + 0.5), packets };
	return (struct rdma_traffic){ missing > packets / 2 ? RDMA_LOOPED : RDMA_EXPECTED,
				      busiest(counters, expected), 0, packets };
}
