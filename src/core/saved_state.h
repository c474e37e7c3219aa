/* What a port must remember across a restart so that nothing is written and no peer notices. */
#ifndef CORE_SAVED_STATE_H
#define CORE_SAVED_STATE_H

#include "core/drivers/ledger.h"
#include "core/reconcile/bounces.h"
#include "core/reconcile/gate.h"
#include "core/reconcile/move.h"
#include "util/time.h"
#include "util/token_bucket.h"
#include "wire/ether.h"

struct port;

struct saved_state {
	struct mac chassis;
	uint64_t peer_id;
	uint32_t index; /* of the interface; another one means that the driver was loaded again */
	bool contested;
	struct roce roce;	   /* where the NIC had it */
	uint8_t dialect;	   /* the peer's */
	uint16_t frame_size;	   /* the last that it advertised */
	struct dcb_values learned; /* in force, from the peer */
	struct dcb_values local;   /* in force, from the policy */
	struct ledger ledger;
	struct move move;

	/* The write that was under way, if any, and how often the link had been lost by then. */
	bool writing;
	struct nic_write write;
	uint32_t carrier_downs;

	msec_t saved_at; /* on the clock of the deadlines below; 0 if it comes without any */
	struct gate gate;
	struct bounces bounces;
	struct bucket bucket; /* only while it keeps a round waiting */
	bool was_carrying;
};

/* The result borrows from the port: use it before the port's next call, and do not clear it. */
struct saved_state port_saved_state(const struct port *port, msec_t now);
/* Changes whenever the memory does, but not with time alone. */
uint64_t saved_state_fingerprint(const struct saved_state *saved);
/* Moves the deadlines to a clock on which the memory was saved at `now`, as in a replay. */
void saved_state_move_clock(struct saved_state *saved, msec_t now);
void saved_state_clear(struct saved_state *saved);

/* Inside core/: takes back what today's policy and this NIC still allow. */
void port_recall(struct port *port, const struct saved_state *saved, msec_t now);

#endif
