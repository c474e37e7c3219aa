/*
 * Inside probe/: telling a lost probe from one whose answer a limit on ICMP has withheld.
 *
 * A trial sends a probe and, if no answer comes, a few witnesses to the same hop. A limit is a
 * bucket of tokens. If it had none for the probe, it can answer two witnesses only by gaining more
 * than a token in between, and then it would have gained one in an equally long rest before the
 * probe. So a probe is lost if such a rest came before it, and two witnesses are answered. Any
 * other silence proves nothing, and slows the trials at that hop down.
 */
#ifndef TOOLS_PROBE_TRIALS_H
#define TOOLS_PROBE_TRIALS_H

#include "tools/probe/prober.h"

/* The trials at one distance. Whichever router answers there, they share a pace. */
struct lane {
	unsigned slowness; /* each step doubles the rest between two trials */
	usec_t last_sent, due;
	size_t tried, lost;
	size_t streak; /* the probes that were answered since the last that was not */
};

struct trial {
	struct probe probe;
	const struct answer *answer; /* a late one overrules `verdict` */
	struct answer verdict; /* if the probe is lost, it is from who answered the witnesses */
};

/* Set `prober`, and zero the rest. */
struct trials {
	struct prober *prober;
	bool reached;	 /* the far host has answered */
	uint8_t routers; /* on the shortest way to it */
	struct lane far, hop[HOPS_MAX];
	struct trial *log; /* single probes of kinds that do get through */
	size_t count, room;
};

void trials_clear(struct trials *trials);
bool trials_reach_far_host(const struct trials *trials, uint8_t ttl);
struct lane *trials_lane(struct trials *trials, uint8_t ttl);

/* Sends the probe on the first `flows` at once, and sets its `flow` to one that arrives, if any. */
bool trials_greet(struct trials *trials, struct probe *probe, size_t flows);
/* One trial, as soon as its lane is due. The witness must be known to reach the same hop. */
void trials_sample(struct trials *trials, struct probe probe, struct probe witness);
/*
 * Whether such a probe gets through at all. It is OUTCOME_LOST only after so many losses that
 * chance cannot explain them, and OUTCOME_SILENT if the witnesses get no answers either.
 */
struct answer trials_ask(struct trials *trials, struct probe probe, struct probe witness);

#endif
