/*
 * The change that the gate has let through, for as long as any of it is still to be written. It
 * lets a move of RoCE that has begun be finished after a failure, a restart or a new offer, and
 * keeps `dcbctl apply` to exactly what it listed.
 */
#ifndef CORE_RECONCILE_MOVE_H
#define CORE_RECONCILE_MOVE_H

#include "core/roce/roce.h"

/* What the NIC is to come to. Every setting that follows RoCE is derived from this. */
struct target {
	struct dcb_values values;
	struct roce roce;
	bool pcp_trust;
};

/* Zeroed, there is none. */
struct move {
	struct target target;
	uint64_t settings; /* a fingerprint of the wanted settings that do not follow RoCE */
	item_set items;	   /* still to be written */
	item_set applied;  /* those of them that `dcbctl apply` listed */
	bool begun;	   /* one of RoCE's items has reached the NIC */
	bool setup;	   /* it belongs to the port's first set-up */
};

/* Whether RoCE is now wanted otherwise. A feature that `target` leaves alone does not count. */
bool move_overtaken(const struct move *move, const struct target *target);
/* Starts a move, or widens this one if it has the same target. The target is copied. */
void move_admit(struct move *move, const struct target *target, const struct nic_want *want,
		item_set items);
/* Keeps only these items, and ends the move if that leaves none. */
void move_keep(struct move *move, item_set items);
/* Drops the settings that are now wanted with other values. */
void move_drop_changed_settings(struct move *move, const struct nic_want *want);

#endif
