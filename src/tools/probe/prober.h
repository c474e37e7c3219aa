/* Sends UDP probes to one address, and matches the ICMP errors that quote them. */
#ifndef TOOLS_PROBE_PROBER_H
#define TOOLS_PROBE_PROBER_H

#include "tools/probe/route.h"
#include "util/time.h"

#define FLOWS_MAX 256
#define HOPS_MAX 16
#define TTL_FULL 64

/* Probes are paced more finely than msec_t allows. */
typedef uint64_t usec_t;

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
	uint8_t routers;   /* that the probe had passed by then */
	uint32_t mtu;	   /* with OUTCOME_TOO_BIG */
};

struct exchange {
	struct probe probe;
	struct answer answer;
};

struct prober;

/* NULL with the cause. Nothing is sent after `time_limit`. */
struct prober *prober_open(const struct route *route, size_t flows, msec_t time_limit,
			   struct text *problem);
void prober_close(struct prober *prober);

usec_t prober_now(void);
/* Returns where the answer will be, however late it comes. It is silent until then. */
const struct answer *prober_send(struct prober *prober, struct probe probe);
/* Takes in one ICMP message. False if none has come by that time, or by the time limit. */
bool prober_receive(struct prober *prober, usec_t until);

uint16_t prober_source_port(const struct prober *prober, size_t flow);
/* The size of a large probe's IP packet: that of RoCE's largest on this route. */
uint32_t probe_large_size(const struct route *route);
size_t prober_sent(const struct prober *prober);
/* Each probe that was sent, by an index below prober_sent(). */
const struct exchange *prober_exchange(const struct prober *prober, size_t index);
/* Why nothing more is sent; empty while probes still go. */
const char *prober_stopped(const struct prober *prober);

#endif
