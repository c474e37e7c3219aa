/* What a port has seen over time that no present value shows, kept for the findings. */
#ifndef CORE_FINDINGS_SYMPTOMS_H
#define CORE_FINDINGS_SYMPTOMS_H

#include "core/protocol/peer.h"
#include "util/token_bucket.h"

/* A peer is unstable beyond this many changes that come faster than the rounds of writes may. */
#define OFFER_CHANGES_MAX 10

struct symptoms {
	uint8_t last_discard;	  /* enum lldp_verdict of the last frame */
	msec_t pfc_differs_since; /* between the NIC and the peer; NEVER if it does not */
	msec_t pfc_missing_since; /* from the frames of a peer that used to offer it; or NEVER */
	msec_t other_agent_until, unstable_until;
	bool other_agent_is_lldpd;
	struct bucket offer_changes;
	uint8_t lossy_pauses; /* in a replay, the lossy priorities for which a pause was seen */
	bool lldp_left_out;   /* of a replay's capture, so silence says nothing about the switch */
	uint32_t flaps;	      /* losses of the link that no write of ours has caused */
};

static inline struct symptoms symptoms_none(void)
{
	return (struct symptoms){ .pfc_differs_since = NEVER, .pfc_missing_since = NEVER };
}

void symptoms_note_frame(struct symptoms *symptoms, enum lldp_verdict verdict);
/* Another program on this host has sent LLDP through the port. */
void symptoms_note_other_agent(struct symptoms *symptoms, const struct lldpdu *pdu, msec_t now);
void symptoms_note_offer_change(struct symptoms *symptoms, msec_t now);
void symptoms_miss_pfc(struct symptoms *symptoms, bool missing, msec_t now);
void symptoms_compare_pfc(struct symptoms *symptoms, const struct endpoint *self,
			  const struct peer *peer, msec_t now);

#endif
