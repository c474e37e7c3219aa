/*
 * The committed goal: what the NIC is kept at, whatever else is wanted by now. It takes the wanted
 * goal's values in two ways only: where that needs no write, and when the gate admits the change.
 * It is saved, so a change that has begun is finished after a failure or a restart too.
 */
#ifndef CORE_RECONCILE_COMMITMENT_H
#define CORE_RECONCILE_COMMITMENT_H

#include "core/reconcile/gate.h"
#include "core/reconcile/plan.h"

/* Neither the end of the window under `hold` nor the limit leaves a change half made. */
#define WAIVED_ONCE_BEGUN (BIT(HELD_BY_POLICY) | BIT(HELD_BY_LIMIT))

enum stage {
	STAGE_NONE,
	STAGE_ADMITTED, /* the group is to be written, and can still fall back to where it was */
	STAGE_BEGUN,	/* a write of it has reached the NIC */
};

/* Zeroed, it leaves the NIC as it is. */
struct commitment {
	struct goal goal;
	struct goal before; /* of the groups that are being changed */
	struct progress {
		uint8_t stage;
		bool redirected; /* `dcbctl apply` gave it a new goal, and nothing is written since
				  */
		uint16_t waived; /* the hindrances that do not apply to this change */
	} change[GROUP_COUNT];
	msec_t applied_until; /* when what `dcbctl apply` has waived applies again */
};

/* The groups of these items have changes that are at least at this stage. */
item_set commitment_items_at(const struct commitment *c, enum stage stage);

/* Between rounds: ends the changes that are over, and takes from `wanted` what needs no write. */
void commitment_follow(struct commitment *c, const struct goal *wanted, struct planning nic);
/* Notes that `dcbctl apply` is about to give these items new values. */
void commitment_redirect(struct commitment *c, item_set news);
/* Ends what `dcbctl apply` has waived once its time is up, in the middle of a round too. */
void commitment_pass_time(struct commitment *c, msec_t now);
/* Takes `fresh` from the wanted goal, and starts a change for each group that has items `due`. */
void commitment_admit(struct commitment *c, const struct goal *wanted, struct planning nic,
		      item_set fresh, item_set due);
/* Lets an admitted change pass these hindrances, and also its users and the limit on bounces. */
void commitment_force(struct commitment *c, enum group group, unsigned hindrances, msec_t now);
/* A write of this item has reached the NIC, which was as `reading` says until then. */
void commitment_begin(struct commitment *c, enum nic_item item, const struct goal *reading);
/* Whether RoCE is halfway through a move that nobody forced, and new jobs get the old mark. */
bool commitment_strands_jobs(const struct commitment *c, struct planning nic);
/* Whether RoCE's change has begun, and undoing it would interrupt nothing. */
bool commitment_can_retreat(const struct commitment *c, struct planning nic);
void commitment_retreat(struct commitment *c);
/* Commits to the values of `reading` for those of these items that have no value yet. */
void commitment_inherit(struct commitment *c, const struct goal *reading, item_set items);
/* Leaves this group as the NIC has it. */
void commitment_give_up(struct commitment *c, enum group group);

/* Gives a copy that was made by assignment entries of its own. */
void commitment_unshare(struct commitment *c);
void commitment_clear(struct commitment *c);

#endif
