/*
 * What a port has heard and counted, on which its verdict rests. The switch does not notice a
 * restart and may not speak for another interval, so the next daemon starts from this. Its times
 * are on the kernel's monotonic clock, and it is void after a reboot.
 */
#ifndef CORE_EVIDENCE_H
#define CORE_EVIDENCE_H

#include "core/findings/faults.h"
#include "core/findings/symptoms.h"
#include "core/protocol/cee.h"

struct evidence {
	bool given; /* releases up to 0.2.0 kept none */

	/* What was heard is valid only while the link has not gone down. */
	bool link_up;
	uint32_t carrier_downs;
	msec_t up_since;
	struct neighbors neighbors;
	struct peer peer; /* only its timers, and what it knows beyond the neighbours' frames */
	struct cee_machine cee; /* only what was sent; the peer's frame has the rest */
	struct symptoms symptoms;
	msec_t wait_until[FEATURE_COUNT];
	bool kept[FEATURE_COUNT];
	bool speaking;

	/* The rest is valid while the driver stays loaded. */
	uint16_t error[ITEM_COUNT], read_error;
	item_set drifted;
	msec_t drifted_at;
	uint32_t drifts;
	struct counters *counters; /* may be NULL */
	struct fault_watch faults; /* only the counts towards the limits */
};

/* Changes when the evidence does, but not with time or traffic alone. */
uint64_t evidence_fingerprint(const struct evidence *evidence);
void evidence_clear(struct evidence *evidence);

#endif
