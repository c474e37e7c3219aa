/*
 * Sends UDP probes to one address, and matches the ICMP errors that quote them. Routers and hosts
 * limit how many of those they send, so silence alone never counts as loss: a probe is lost only
 * if a control probe that was sent after it is answered, and it is not, twice over.
 */
#ifndef TOOLS_PROBE_PROBER_H
#define TOOLS_PROBE_PROBER_H

#include "tools/probe/route.h"
#include "util/time.h"

#define FLOWS_MAX 256
#define PACKETS_PER_FLOW_MAX 128
#define TTL_FULL 64

struct probe {
	size_t flow;
	uint8_t dscp, ttl;
	bool large;
};

enum outcome {
	OUTCOME_SILENT,	 /* nothing is known */
	OUTCOME_LOST,	 /* on its way, or its answer on the way back */
	OUTCOME_ARRIVED, /* at the far host */
	OUTCOME_EXPIRED, /* at a hop, as its TTL was meant to make it */
	OUTCOME_TOO_BIG,
	OUTCOME_REFUSED, /* a hop has no route, or a filter */
};

struct answer {
	enum outcome outcome;
	union address from;
	uint8_t dscp, ecn; /* of the probe, as that hop or host got it */
	uint32_t mtu;	   /* with OUTCOME_TOO_BIG */
};

struct prober;

/* NULL with the cause. Nothing is sent after `time_limit`. */
struct prober *prober_open(const struct route *route, size_t flows, msec_t time_limit,
			   struct text *problem);
void prober_close(struct prober *prober);

/* Tries until an answer or a loss, or `patience` silences in a row. `control` may be NULL. */
struct answer prober_ask(struct prober *prober, struct probe probe, const struct probe *control,
			 unsigned patience);
/* Sends the probe on every flow at once, and sets its `flow` to one that arrived, if any did. */
bool prober_ask_all(struct prober *prober, struct probe *probe);

uint16_t prober_source_port(const struct prober *prober, size_t flow);
/* The size of a large probe's IP packet: that of RoCE's largest on this route. */
uint32_t probe_large_size(const struct route *route);
size_t prober_sent(const struct prober *prober);
/* Why nothing more is sent; empty while probes still go. */
const char *prober_stopped(const struct prober *prober);

#endif
