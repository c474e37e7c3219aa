#include "tools/probe/walk.h"

#include "wire/ip.h"

#define SILENT_HOPS_MAX 3

bool is_harmed(enum damage harm, struct probe probe, struct answer answer)
{
	bool quotes = answer.outcome > OUTCOME_LOST;

	switch (harm) {
	case HARM_DSCP:
		return quotes && answer.dscp != probe.dscp;
	case HARM_ECN:
		return quotes && answer.ecn == ECN_NOT_CAPABLE;
	case HARM_SIZE:
		return answer.outcome == OUTCOME_LOST || answer.outcome == OUTCOME_TOO_BIG;
	default:
		return answer.outcome == OUTCOME_REFUSED;
	}
}

static struct answer ask_hop(struct trials *trials, struct probe probe)
{
	struct probe small = { probe.flow, probe.dscp, probe.ttl };
	struct answer answer = trials_ask(trials, probe, small);

	/* The hop before the narrow link says so, and only a small probe reaches the next. */
	if (answer.outcome == OUTCOME_TOO_BIG)
		answer.from = trials_ask(trials, small, small).from;
	return answer;
}

struct place walk(struct trials *trials, const struct route *route, struct probe probe,
		  enum damage harm)
{
	struct place place = { route->source };

	for (probe.ttl = 1; probe.ttl <= HOPS_MAX && place.silent < SILENT_HOPS_MAX; probe.ttl++) {
		struct answer answer = ask_hop(trials, probe);

		if (!answer.from.any.sa_family) {
			place.silent++;
			continue;
		}
		place.last = answer;
		if (is_harmed(harm, probe, answer)) {
			place.before = answer.from;
			return place;
		}
		place.after = answer.from;
		place.silent = 0;
		if (answer.outcome != OUTCOME_EXPIRED)
			break;
	}
	place.silent = 0;
	return place;
}
