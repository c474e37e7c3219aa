/* Taking a new reading of the counters, and noting the troubles that it shows. */
#ifndef CORE_MODEL_TROUBLES_H
#define CORE_MODEL_TROUBLES_H

#include "core/model/pausing.h"

/* Fewer RDMA packets than this between two readings are no job. */
#define RDMA_PACKETS_NOTABLE 20

/* What a reading is judged by. */
struct counter_rules {
	uint8_t lossless;
	bool knows_pfc;
	bool tolerates_loss; /* RoCE is lossy on purpose */
	struct pause_limit pressure;
	uint32_t retransmissions; /* a second */
};

void counters_update(struct counters *counters, const struct counter_reading *reading,
		     const struct counter_rules *rules, msec_t now);
void counters_glance(struct counters *counters, const struct counter_reading *reading);
void counters_free(struct counters *counters);

#endif
