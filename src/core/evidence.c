#include "core/evidence.h"

#include <stdlib.h>

#include "core/port_private.h"
#include "util/alloc.h"
#include "util/hash.h"

struct evidence port_evidence(const struct port *port)
{
	const struct reconcile *reconcile = &port->reconcile;
	const struct nic_work *work = reconcile_work(reconcile);
	struct evidence evidence = {
		.given = true,
		.link_up = port->link.up,
		.carrier_downs = port->link.carrier_downs,
		.up_since = port->up_since,
		.neighbors = port->neighbors,
		.peer = { .ieee_until = port->peer.ieee_until,
			  .plain_until = port->peer.plain_until,
			  .restarted = port->peer.restarted,
			  .link_lost = port->peer.link_lost,
			  .bystanders = port->peer.bystanders },
		.cee = { .seq_no = port->cee.seq_no, .sent = port->cee.sent },
		.symptoms = port->symptoms,
		.speaking = port->speaking,
		.read_error = work->errors.read,
		.drifted = reconcile->drifted,
		.drifted_at = reconcile->drifted_at,
		.drifts = work->stats.drifts,
		.counters = port->counters,
		.faults = port->faults,
	};

	if (!port->peer.offer.pfc_willing)
		evidence.peer.last_offer = *peer_known_values(&port->peer);
	for_each_feature(f) {
		evidence.wait_until[f] = port->negotiation.feature[f].wait_until;
		evidence.kept[f] = port->negotiation.feature[f].kept;
	}
	memcpy(evidence.error, work->errors.write, sizeof(evidence.error));
	return evidence;
}

static void recall_neighbors(struct port *port, const struct evidence *evidence)
{
	struct peer *peer = &port->peer;

	port->neighbors = evidence->neighbors;
	neighbors_unshare(&port->neighbors);
	peer->ieee_until = evidence->peer.ieee_until;
	peer->plain_until = evidence->peer.plain_until;
	peer->link_lost = evidence->peer.link_lost;
	peer->bystanders = evidence->peer.bystanders;
	values_copy(&peer->last_offer, &evidence->peer.last_offer);
	for_each_feature(f)
		port->negotiation.feature[f].kept = evidence->kept[f];
}

/* The link stayed up, so the port goes on as if it had only missed some repeated frames. */
static void resume(struct port *port, const struct evidence *evidence, msec_t now)
{
	port->up_since = earlier(evidence->up_since, now);
	port->peer.restarted = evidence->peer.restarted;
	port->peer.present = neighbors_find(&port->neighbors, port->peer.id);
	port->cee = evidence->cee;
	cee_unshare(&port->cee);
	for_each_feature(f) {
		msec_t *until = &port->negotiation.feature[f].wait_until;

		if (evidence->speaking)
			*until = earlier(*until, evidence->wait_until[f]);
	}
}

static void recall_hearing(struct port *port, const struct evidence *evidence, bool link_stayed,
			   msec_t now)
{
	const struct neighbor *known;

	recall_neighbors(port, evidence);
	if (!link_stayed) {
		port_lose_neighbors(port);
		if (port->link.up)
			neighbors_remove_stale(&port->neighbors, now);
		return;
	}
	port->symptoms = evidence->symptoms;
	known = neighbors_best_known(&port->neighbors, port->peer.id);
	/* No daemon was listening, so the neighbour gets another interval in which to speak. */
	if (port->neighbors.count > 0 && now >= known->expires_at)
		neighbors_await(&port->neighbors, known->id, now);
	else
		resume(port, evidence, now);
	port_age(port, now);
}

static void recall_nic(struct port *port, const struct evidence *evidence, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;
	struct link_info before = port->link;

	if (reconcile->work && port->speaking)
		memcpy(reconcile->work->errors.write, evidence->error,
		       sizeof(reconcile->work->errors.write));
	if (reconcile->work && !values_any(&reconcile->nic->values))
		reconcile->work->errors.read = evidence->read_error;
	reconcile->drifted = evidence->drifted;
	reconcile->drifted_at = evidence->drifted_at;
	if (reconcile->work)
		reconcile->work->stats.drifts = evidence->drifts;
	port->symptoms.flaps = evidence->symptoms.flaps;
	memcpy(port->faults.burst, evidence->faults.burst, sizeof(port->faults.burst));
	port->faults.lossless = evidence->faults.lossless;
	/* A link loss while dcbxd was stopped excuses errors, and counts as no flap. */
	before.up = evidence->link_up;
	before.carrier_downs = evidence->carrier_downs;
	faults_note_link(&port->faults, &before, &port->link, 0, now);
	if (!evidence->counters || evidence->counters->latest_at > now)
		return;
	port->counters = copy_block(evidence->counters, sizeof(*port->counters));
	port->counters->glance = NULL;
	/* Wait a whole interval, or a driver that counts once a second would show no rate. */
	port->count_at = port->counters->latest_at + COUNTER_INTERVAL;
}

/* 0.1.0 did not note a neighbour without DCBX, and 0.2.0 only its frame size. */
static bool may_have_had_neighbor(const struct saved_state *saved)
{
	return saved->peer.id || saved->peer.pfc_offered_by || saved->reconcile.frame_size ||
	       (saved->reconcile.index && !saved->reconcile.saved_at);
}

void port_recall_evidence(struct port *port, const struct saved_state *saved, msec_t now)
{
	const struct evidence *evidence = &saved->evidence;
	bool same_link = saved->reconcile.index == port->link.index &&
			 saved->reconcile.saved_at <= later(now, 1);

	if (!evidence->given) {
		port->neighbors.awaited = may_have_had_neighbor(saved);
		if (!same_link)
			values_clear(&port->peer.last_offer);
		return;
	}
	recall_hearing(port, evidence,
		       same_link && evidence->link_up && port->link.up &&
			       evidence->carrier_downs == port->link.carrier_downs,
		       now);
	if (same_link)
		recall_nic(port, evidence, now);
}

static uint64_t mix_sample(uint64_t hash, const struct counter_sample *sample)
{
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		if (sample->has[counter] && counter != COUNTER_BYTES_RECEIVED &&
		    counter != COUNTER_BYTES_SENT)
			hash = fingerprint_numbers(hash, sample->value[counter], COUNTER_SLOTS);
	}
	return hash;
}

static uint64_t mix_counts(uint64_t hash, const struct evidence *evidence)
{
	const struct counters *counters = evidence->counters;

	for (enum fault fault = 0; fault < FAULT_COUNT; fault++) {
		const struct burst *burst = &evidence->faults.burst[fault];

		hash = fingerprint_numbers(hash, (uint64_t[]){ burst->count, burst->doubtful }, 2);
	}
	if (!counters)
		return hash;
	for (enum counted_trouble trouble = 0; trouble < TROUBLE_COUNT; trouble++)
		hash = hash * 31 + counters->trouble[trouble].slots;
	hash = fingerprint_numbers(
		hash,
		(uint64_t[]){ counters->strayed,
			      fingerprint((struct bytes){ (const uint8_t *)&counters->optics,
							  sizeof(counters->optics) }) },
		2);
	return mix_sample(mix_sample(hash, &counters->latest), &counters->previous);
}

uint64_t evidence_fingerprint(const struct evidence *evidence)
{
	const struct symptoms *symptoms = &evidence->symptoms;
	const uint64_t numbers[] = {
		evidence->link_up,	     evidence->carrier_downs,
		evidence->up_since,	     evidence->neighbors.changes,
		evidence->peer.ieee_until,   evidence->cee.seq_no,
		symptoms->last_discard,	     symptoms->pfc_differs_since,
		symptoms->other_agent_until, symptoms->unstable_until,
		evidence->speaking,	     evidence->read_error,
		evidence->drifted,	     evidence->drifted_at,
		evidence->faults.lossless,   symptoms->pfc_missing_since,
	};
	uint64_t hash = fingerprint_numbers(0, numbers, COUNT_OF(numbers));

	for_each_feature(f)
		hash = hash * 31 + evidence->kept[f];
	for_each_item(item)
		hash = hash * 31 + evidence->error[item];
	return mix_counts(hash, evidence);
}

void evidence_clear(struct evidence *evidence)
{
	neighbors_clear(&evidence->neighbors);
	peer_clear(&evidence->peer);
	cee_reset(&evidence->cee);
	free(evidence->counters);
	*evidence = (struct evidence){ 0 };
}
