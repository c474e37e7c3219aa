/*
 * What we know of a NIC that no readback tells: which entries are ours, and where the hardware may
 * differ from what the driver shows. The plan repairs whatever is noted here, and the state file
 * keeps it, so a restart cannot turn a failed write into a successful one.
 */
#ifndef CORE_DRIVERS_LEDGER_H
#define CORE_DRIVERS_LEDGER_H

#include "core/model/nic_state.h"

struct driver;

/* Whether the hardware classifies by DSCP just when the kernel lists a DSCP entry. */
enum trust_state {
	TRUST_AS_LISTED,
	TRUST_NEEDS_FIRST_ENTRY,   /* it trusts PCP until all entries are removed and added again */
	TRUST_NEEDS_ANOTHER_ENTRY, /* it trusts PCP until one more entry is added */
	TRUST_UNKNOWN,		   /* only loading the driver again makes it known */
	TRUST_STATE_COUNT
};

struct ledger {
	struct app_set owned;	 /* entries that we added, and so may remove */
	struct app_set rejected; /* entries that the driver cannot take; they are not tried again */
	/* The hardware may disagree with the kernel's list about these. A repair settles each. */
	struct app_set doubtful;
	struct app_set displaced; /* other tools' entries that a repair removed and will put back */
	uint64_t strayed;	  /* a bit for each DSCP that a removal left off its default */
	item_set stale;		  /* to be written whatever the readback says */
	item_set unavailable;	  /* settings that the driver lacks */
	item_set interrupting;	  /* a write of these has dropped the link unforeseen */
	uint8_t ecn_owned;	  /* the priorities for which we turned ECN on */
	uint8_t trust;		  /* enum trust_state */
};

/* A write that was tried. Its error is set. */
struct attempt {
	const struct nic_write *write;
	const struct nic_state *before, *after;
	bool taken;	  /* `after` shows the value, which it may do even after an error */
	bool link_steady; /* the link is up, and no write of ours is about to take it down */
};

/* Takes ownership of what a write will add, ahead of time, so that a crash cannot orphan it. */
void ledger_claim(struct ledger *ledger, const struct nic_write *write,
		  const struct nic_state *have);
void ledger_note(struct ledger *ledger, const struct driver *driver, const struct attempt *attempt);
/* Drops the claims and the repairs that this readback shows to be pointless. */
void ledger_follow(struct ledger *ledger, const struct nic_state *nic);
/* The NIC has been reset or its driver reloaded, so what was known of its hardware is void. */
void ledger_forget_hardware(struct ledger *ledger);
/* Whether a failed write has left entries in a state that must be repaired. */
bool ledger_needs_repair(const struct ledger *ledger);

/* Whether the hardware classifies by DSCP, which its first DSCP entry makes it do. */
bool ledger_trusts_dscp(const struct ledger *ledger, const struct nic_state *nic);
/* Where hardware that does so puts this DSCP. */
uint8_t ledger_priority_of_dscp(const struct ledger *ledger, const struct driver *driver,
				const struct nic_state *nic, uint8_t dscp);

/* `to` must be zeroed. */
void ledger_copy(struct ledger *to, const struct ledger *from);
void ledger_clear(struct ledger *ledger);

#endif
