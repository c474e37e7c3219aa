#include "core/findings/symptoms.h"

#include "core/reconcile/pace.h"

void symptoms_note_frame(struct symptoms *symptoms, enum lldp_verdict verdict)
{
	symptoms->last_discard = (uint8_t)verdict;
}

/* By default only lldpd sends the MAC/PHY TLV, and it never sends DCBX. */
void symptoms_note_other_agent(struct symptoms *symptoms, const struct lldpdu *pdu, msec_t now)
{
	symptoms->other_agent_until = now + SECONDS(pdu->ttl);
	symptoms->other_agent_is_lldpd = lldpdu_has(pdu, TLV_MAC_PHY) &&
					 !lldpdu_has(pdu, TLV_PFC) && !lldpdu_has(pdu, TLV_CEE);
}

void symptoms_note_offer_change(struct symptoms *symptoms, msec_t now)
{
	if (now < bucket_ready_at(symptoms->offer_changes, OFFER_CHANGES_MAX, ROUND_BUCKET_REFILL))
		symptoms->unstable_until = now + 2 * ROUND_BUCKET_REFILL;
	else
		bucket_take(&symptoms->offer_changes, ROUND_BUCKET_REFILL, now);
}

void symptoms_miss_pfc(struct symptoms *symptoms, bool missing, msec_t now)
{
	symptoms->pfc_missing_since = missing ? earlier(symptoms->pfc_missing_since, now) : NEVER;
}

void symptoms_compare_pfc(struct symptoms *symptoms, const struct endpoint *self,
			  const struct peer *peer, msec_t now)
{
	const struct dcb_values *theirs = peer_known_values(peer);
	const struct dcb_values *ours = &self->nic->values;
	bool known = ours->has[FEATURE_PFC] || !link_has_nic(self->link);
	/* A willing CEE peer goes on advertising its own wish after it has adopted ours. */
	bool follows = peer->cee && peer->offer.pfc_willing &&
		       !self->policy->willing[FEATURE_PFC] && !peer->offer.cee[FEATURE_PFC].error;

	if (!known || follows || !theirs->has[FEATURE_PFC] || theirs->pfc == ours->pfc)
		symptoms->pfc_differs_since = NEVER;
	else if (symptoms->pfc_differs_since == NEVER)
		symptoms->pfc_differs_since = now;
}
