/*
 * Speaking CEE 1.01. Unlike IEEE DCBX it numbers and acknowledges what each end advertises, has an
 * Error bit per feature, and advertises the desired values and not those in force. Its offers are
 * converted on arrival, so negotiation and the NIC only ever see IEEE's terms.
 */
#ifndef CORE_DCBX_CEE_H
#define CORE_DCBX_CEE_H

#include "core/dcbx/offer.h"

struct port;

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

void offer_from_cee(struct offer *offer, const struct cee *cee);
/* Groups numbered from 0, with group 15 as a strict class after them. An invalid table stays so. */
struct ets_tables ets_from_groups(const struct cee_groups *groups);
void groups_from_ets(struct cee_groups *groups, const struct ets_tables *ets);

void cee_reset(struct cee_machine *machine);
void cee_take_control(struct cee_machine *machine, const struct cee_control *control);
/* Until this is true the peer has not seen what we want, and its offer is not acted on. */
bool cee_acknowledged(const struct port *port);
/* Moves to a new sequence number if our content has changed and the last one is acknowledged. */
void cee_update(struct port *port);
void cee_advertise(const struct port *port, struct cee *cee);

#endif
