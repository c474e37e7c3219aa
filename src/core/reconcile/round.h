/*
 * One round of writes: the NIC is read, and then written one item at a time, each read back, until
 * nothing is left that has not failed. This module keeps track of what the round has tried.
 */
#ifndef CORE_RECONCILE_ROUND_H
#define CORE_RECONCILE_ROUND_H

#include "core/drivers/ledger.h"
#include "util/time.h"

enum round_phase {
	ROUND_NONE,
	ROUND_READING,
	ROUND_READY, /* it waits for its turn at the NIC */
	ROUND_WRITING,
};

/* Zeroed, there is none. */
struct round {
	uint8_t phase;
	bool admitted;	     /* its changes have been committed */
	bool moves_roce;     /* they take lossless traffic off its place */
	bool claims_bond;    /* they interrupt, so the bond's other members wait */
	bool starts_change;  /* they do either, and none of their writes has reached the NIC yet */
	bool offer_is_whole; /* as it was before the first write, whose bounce loses the peer */
	bool overtaken; /* something else is to be done now, so it ends after the present write */
	item_set withheld;
	msec_t ready_at; /* in a replay, where no reading ends ROUND_READING */

	struct nic_write write; /* the last one that was handed out */
	bool link_was_up;	/* at that moment */
	bool link_at_risk;	/* by that write or an earlier one, as was foreseen */
	uint8_t link_losses;	/* seen while that was under way */
	uint16_t write_count;
	uint8_t attempts[ITEM_COUNT];
	item_set written;
	item_set failed;  /* a write of these has failed */
	item_set skipped; /* those that are not tried again in this round */
	struct app_set skipped_apps;
};

/* Whether the readback shows what was written. */
bool write_was_taken(const struct nic_write *write, const struct nic_state *after);
/* Notes an attempt, after the ledger has. */
void round_note(struct round *round, const struct attempt *attempt, const struct ledger *ledger);
void round_clear(struct round *round);

#endif
