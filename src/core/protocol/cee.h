/*
 * Speaking CEE 1.01. Unlike IEEE DCBX it numbers and acknowledges what each end advertises, has an
 * Error bit per feature, and advertises the desired values and not those in force. Its offers are
 * converted on arrival, so negotiation and the NIC only ever see IEEE's terms.
 */
#ifndef CORE_PROTOCOL_CEE_H
#define CORE_PROTOCOL_CEE_H

#include "core/protocol/negotiate.h"

/* What one sequence number stands for. */
struct cee_content {
	struct dcb_values desired;
	bool willing[FEATURE_COUNT], error[FEATURE_COUNT];
};

struct cee_machine {
	uint32_t seq_no;    /* 0 until something has been advertised */
	uint32_t ack_no;    /* the peer's latest */
	uint32_t my_ack_no; /* the latest of ours that it has acknowledged */
	bool peer_agrees;   /* on the version */
	bool seq_recorded;  /* in a replay: `seq_no` comes from our own recorded frames */
	struct cee_content sent;
};

struct cee_inputs {
	struct endpoint self;
	const struct peer *peer;
	const struct negotiation *negotiation;
	bool write_failed[FEATURE_COUNT];
};

void offer_from_cee(struct offer *offer, const struct cee *cee);
/* Groups numbered from 0, with group 15 as a strict class after them. An invalid table stays so. */
struct ets_tables ets_from_groups(const struct cee_groups *groups);
void groups_from_ets(struct cee_groups *groups, const struct ets_tables *ets);

void cee_reset(struct cee_machine *machine);
/* Gives a machine that was copied by assignment entries of its own. */
void cee_unshare(struct cee_machine *machine);
/* After each peer_update(). */
void cee_follow_peer(struct cee_machine *machine, const struct peer *peer,
		     const struct peer_news *news);
/* In a replay of our own recording: the daemon sent this sequence number. */
void cee_recall_sent(struct cee_machine *machine, uint32_t seq_no);
/* Until this is true the peer has not seen what we want, and its offer is not acted on. */
bool cee_acknowledged(const struct cee_machine *machine, const struct endpoint *self);
/* Moves to a new sequence number if our content has changed and the last one is acknowledged. */
void cee_update(struct cee_machine *machine, const struct cee_inputs *in);
void cee_advertise(const struct cee_machine *machine, const struct endpoint *self, struct cee *cee);

#endif
