/*
 * Where the RDMA packets went that a port sent between two readings. No NIC counts RDMA by
 * priority, so this holds its count of RDMA packets against each priority's count of all packets.
 */
#ifndef CORE_MODEL_RDMA_TRAFFIC_H
#define CORE_MODEL_RDMA_TRAFFIC_H

#include "core/model/counters.h"

enum rdma_fate {
	RDMA_UNCOUNTED, /* the NIC does not count RDMA packets */
	RDMA_IDLE,
	RDMA_UNPLACED, /* the NIC does not count by priority */
	RDMA_EXPECTED,
	RDMA_STRAYED,
	RDMA_LOOPED, /* no priority carried them, as between two processes of this host */
};

struct rdma_traffic {
	enum rdma_fate fate;
	uint8_t priority; /* that carried most of the expected or of the strayed packets */
	uint8_t percent;  /* of the packets that strayed */
	uint64_t packets;
};

/* `expected` are the priorities that RDMA belongs on. */
struct rdma_traffic rdma_traffic_of(const struct counters *counters, uint8_t expected);

#endif
