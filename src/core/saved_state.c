#include "core/saved_state.h"

#include "util/hash.h"

static uint64_t mix(uint64_t hash, const void *data, size_t len)
{
	return hash * 31 + fingerprint((struct bytes){ data, len });
}

static uint64_t mix_apps(uint64_t hash, const struct app_set *set)
{
	return mix(hash, set->entry, set->count * sizeof(*set->entry));
}

static uint64_t mix_values(uint64_t hash, const struct dcb_values *values)
{
	hash = mix(hash, values->has, sizeof(values->has));
	hash = mix(hash, &values->pfc, sizeof(values->pfc));
	return mix_apps(mix(hash, &values->ets, sizeof(values->ets)), &values->app);
}

static uint64_t mix_ledger(uint64_t hash, const struct ledger *ledger)
{
	const uint64_t numbers[] = { ledger->strayed,	   ledger->stale,     ledger->unavailable,
				     ledger->interrupting, ledger->ecn_owned, ledger->trust };

	hash = mix_apps(mix_apps(hash, &ledger->owned), &ledger->rejected);
	hash = mix_apps(mix_apps(hash, &ledger->doubtful), &ledger->displaced);
	return fingerprint_numbers(hash, numbers, COUNT_OF(numbers));
}

static uint64_t mix_commitment(uint64_t hash, const struct commitment *commitment)
{
	const struct nic_want *want = &commitment->goal.want;
	const uint64_t numbers[] = { want->sets_mode, want->take_over, want->pcp_trust,
				     want->exclusive, commitment->applied_until };

	if (!goal_items(&commitment->goal))
		return hash;
	for_each_group(group)
		hash = hash * 31 + commitment->change[group].waived * 4U +
		       commitment->change[group].stage;
	hash = mix(mix_values(hash, &want->values), &want->settings, sizeof(want->settings));
	return fingerprint_numbers(mix(hash, want->care, sizeof(want->care)), numbers,
				   COUNT_OF(numbers));
}

static uint64_t mix_gate(uint64_t hash, const struct saved_reconcile *saved)
{
	const struct bounces *bounces = &saved->bounces;
	const uint64_t numbers[] = {
		saved->window_until,
		saved->held_since,
		saved->idle_at,
		saved->bucket.full_at,
		bounces->recovering_until,
		bounces->link_down,
		bounces->lost_by_us,
		bounces->was_carrying,
		bounces->in_setup,
		bounces->setup_changes,
		bounces->stopped_until,
		bounces->counted_until[BOUNCE_LIMIT - 1],
		bounces->may_restore,
		bounces->expected_until > 0,
		saved->writing,
		saved->write.item,
		saved->write.remove,
		saved->carrier_downs,
		saved->hands,
		saved->way_back.written,
		goal_items(&saved->way_back.had),
	};

	if (saved->writing)
		hash = mix(hash, &saved->write.app, sizeof(saved->write.app));
	return fingerprint_numbers(mix_commitment(hash, &saved->commitment), numbers,
				   COUNT_OF(numbers));
}

uint64_t saved_state_fingerprint(const struct saved_state *saved)
{
	const struct saved_reconcile *reconcile = &saved->reconcile;
	const uint64_t numbers[] = {
		saved->peer.dialect,	     saved->peer.contested,
		saved->peer.has_pfc,	     saved->peer.pfc,
		reconcile->frame_size,	     reconcile->roce.priority,
		reconcile->roce.dscp,	     saved->peer.pfc_offered_by,
		reconcile->headroom_unknown, evidence_fingerprint(&saved->evidence),
		saved->peer.pfc_dropped
	};
	uint64_t hash = mix(fingerprint_numbers(saved->peer.id, numbers, COUNT_OF(numbers)),
			    &saved->chassis, MAC_LEN);

	hash = mix_values(mix_values(hash, &saved->negotiation.learned), &saved->negotiation.local);
	return mix_gate(mix_ledger(hash, &reconcile->ledger), reconcile);
}

void saved_state_clear(struct saved_state *saved)
{
	values_clear(&saved->negotiation.learned);
	values_clear(&saved->negotiation.local);
	commitment_clear(&saved->reconcile.commitment);
	way_back_clear(&saved->reconcile.way_back);
	ledger_clear(&saved->reconcile.ledger);
	evidence_clear(&saved->evidence);
}
