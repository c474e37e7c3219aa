/* What the care of a NIC must remember across a restart: the ledger, the gate and the move. */
#ifndef CORE_RECONCILE_SAVED_H
#define CORE_RECONCILE_SAVED_H

#include "core/reconcile/reconcile.h"

struct saved_reconcile {
	uint32_t index;	  /* of the interface; another one means that the driver was loaded again */
	struct roce roce; /* where the NIC had it */
	uint16_t frame_size; /* the last that the peer advertised */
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

/* The result borrows from `reconcile`. */
struct saved_reconcile reconcile_save(const struct reconcile *reconcile,
				      const struct endpoint *self, msec_t now);
void reconcile_recall(struct reconcile *reconcile, const struct reconcile_inputs *in,
		      const struct saved_reconcile *file, msec_t now);
/* Moves the deadlines to a clock on which the state was saved at `now`, as in a replay. */
void saved_reconcile_move_clock(struct saved_reconcile *saved, msec_t now);

#endif
