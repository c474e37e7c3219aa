/* What the reconciler must remember across a restart. */
#ifndef CORE_RECONCILE_SAVED_H
#define CORE_RECONCILE_SAVED_H

#include "core/reconcile/bounces.h"
#include "core/reconcile/commitment.h"
#include "core/reconcile/way_back.h"
#include "util/token_bucket.h"

struct saved_reconcile {
	/* Of the interface. Another one means that the driver was loaded again, and 0 a reboot. */
	uint32_t index;
	struct roce roce;    /* where the NIC had it */
	uint16_t frame_size; /* the last that the peer advertised */
	struct ledger ledger;
	bool headroom_unknown; /* the port has only been observed */
	struct commitment commitment;
	struct way_back way_back;
	uint8_t hands;	    /* enum hands */
	item_set to_derive; /* 0.2.0 saved a change's tables, and only the names of its settings */

	/* The write that was under way, if any, and how often the link had been lost by then. */
	bool writing;
	struct nic_write write;
	uint32_t carrier_downs;

	msec_t saved_at; /* on the clock of the times below; 0 if it comes without any */
	msec_t window_until, held_since;
	msec_t idle_at; /* only while a change is held; NEVER while the port shows a sign of use */
	struct bounces bounces;
	struct bucket bucket; /* the rate limit, only while a round waits for it */
};

/* Moves the deadlines to a clock on which the state was saved at `now`, as in a replay. */
void saved_reconcile_move_clock(struct saved_reconcile *saved, msec_t now);

#endif
