#include "tools/probe/hops.h"

#include <stdlib.h>

#include "util/alloc.h"

/* A hop is cleared of a loss if chance would have spared its probes less often than this. */
#define CHANCE_MAX 1e-4

struct tally {
	size_t answered, lost;
	size_t limited; /* silences that are not shown to be losses */
};

struct stop {
	union address address; /* of no family if it has never answered this flow */
	struct tally tally;
};

struct hops {
	const struct route *route;
	size_t flows;
	size_t far; /* the far host's position, after the routers */
	struct stop way[][HOPS_MAX + 1];
};

static void count_trial(struct stop *stop, const struct trial *trial, enum outcome expected)
{
	struct answer answer = trial->answer->outcome ? *trial->answer : trial->verdict;

	if (answer.from.any.sa_family && !stop->address.any.sa_family)
		stop->address = answer.from;
	stop->tally.answered += answer.outcome == expected;
	stop->tally.limited += answer.outcome == OUTCOME_SILENT;
	stop->tally.lost += answer.outcome != expected && answer.outcome != OUTCOME_SILENT;
}

static struct hops *hops_new(const struct trials *trials, const struct route *route, size_t flows)
{
	struct hops *hops = allocate(sizeof(*hops) + flows * sizeof(*hops->way));

	hops->route = route;
	hops->flows = flows;
	hops->far = trials->reached ? trials->routers : HOPS_MAX;
	for (size_t flow = 0; flow < flows; flow++)
		hops->way[flow][hops->far].address = route->destination;
	return hops;
}

struct hops *hops_count(const struct trials *trials, const struct route *route, size_t flows)
{
	struct hops *hops = hops_new(trials, route, flows);

	for (size_t i = 0; i < trials->count; i++) {
		const struct trial *trial = &trials->log[i];
		struct stop *way = hops->way[trial->probe.flow];

		if (trial->probe.ttl == TTL_FULL)
			count_trial(&way[hops->far], trial, OUTCOME_ARRIVED);
		else if (trial->probe.ttl <= hops->far)
			count_trial(&way[trial->probe.ttl - 1], trial, OUTCOME_EXPIRED);
	}
	return hops;
}

struct hops *hops_count_marks(const struct trials *trials, const struct route *route, size_t flows,
			      enum damage harm, int dscp)
{
	struct hops *hops = hops_new(trials, route, flows);

	for (size_t i = 0; i < prober_sent(trials->prober); i++) {
		const struct exchange *sent = prober_exchange(trials->prober, i);
		size_t position =
			sent->answer.outcome == OUTCOME_ARRIVED ? hops->far : sent->probe.ttl - 1U;
		bool harmed = is_harmed(harm, sent->probe, sent->answer);
		struct stop *stop;

		if (sent->answer.outcome != OUTCOME_ARRIVED &&
		    (sent->answer.outcome != OUTCOME_EXPIRED || position >= hops->far))
			continue;
		stop = &hops->way[sent->probe.flow][position];
		stop->address = sent->answer.from;
		if (dscp < 0 || sent->probe.dscp == dscp) {
			stop->tally.lost += harmed;
			stop->tally.answered += !harmed;
		}
	}
	return hops;
}

void hops_free(struct hops *hops)
{
	free(hops);
}

static bool meet(const struct hops *hops, size_t flow, size_t other, size_t position)
{
	return bytes_equal(address_octets(&hops->way[flow][position].address),
			   address_octets(&hops->way[other][position].address));
}

/* The sum at the position `at`, over all flows that meet this flow's hop at `position`. */
static struct tally sum_up(const struct hops *hops, size_t flow, size_t position, size_t at)
{
	struct tally sum = { 0 };

	for (size_t other = 0; other < hops->flows; other++) {
		if (!meet(hops, flow, other, position))
			continue;
		sum.answered += hops->way[other][at].tally.answered;
		sum.lost += hops->way[other][at].tally.lost;
		sum.limited += hops->way[other][at].tally.limited;
	}
	return sum;
}

static void report_hop(const struct hops *hops, size_t flow, size_t position, json_t *rows)
{
	struct tally sum = sum_up(hops, flow, position, position);
	size_t sent = sum.answered + sum.lost + sum.limited;

	if (sent > 0)
		json_array_append_new(
			rows, json_pack("{si so si si si si}", "hop", (int)position + 1, "address",
					report_address(&hops->way[flow][position].address), "sent",
					(int)sent, "answered", (int)sum.answered, "lost",
					(int)sum.lost, "limited", (int)sum.limited));
}

json_t *hops_report(const struct hops *hops)
{
	json_t *rows = json_array();

	for (size_t position = 0; position <= hops->far; position++) {
		for (size_t flow = 0; flow < hops->flows; flow++) {
			size_t first = 0;

			while (!meet(hops, flow, first, position))
				first++;
			if (first == flow)
				report_hop(hops, flow, position, rows);
		}
	}
	return rows;
}

/* If the loss began before the hop, each lost probe could as well have been one of the hop's. */
static bool is_cleared(const struct hops *hops, size_t flow, size_t position)
{
	struct tally here = sum_up(hops, flow, position, position);
	struct tally far = sum_up(hops, flow, position, hops->far);
	size_t far_count = far.answered + far.lost;
	double chance = 1;

	for (size_t i = 0; i < far.lost; i++)
		chance *= (double)(far_count - i) / (double)(far_count + here.answered - i);
	return here.lost == 0 && chance < CHANCE_MAX;
}

struct place hops_place(const struct hops *hops, size_t flow)
{
	const struct stop *way = hops->way[flow];
	size_t position = hops->far;
	struct place place;

	while (position > 0 && !is_cleared(hops, flow, position - 1))
		position--;
	place = (struct place){ position ? way[position - 1].address : hops->route->source };
	while (position < hops->far && (!way[position].address.any.sa_family ||
					sum_up(hops, flow, position, position).lost == 0))
		position++;
	place.before = way[position].address;
	return place;
}

bool hops_place_loss(const struct hops *hops, size_t flow, struct place *place)
{
	if (hops->way[flow][hops->far].tally.lost == 0)
		return false;
	*place = hops_place(hops, flow);
	return true;
}
