/*
 * The planner: the writes that would take a NIC to a goal if it behaves as its driver's file says,
 * and the harm of each. It is pure. The gate, dry runs and replays go by it. It never stands in for
 * a NIC in a test: those have cards of their own.
 */
#ifndef CORE_RECONCILE_PLAN_H
#define CORE_RECONCILE_PLAN_H

#include "core/reconcile/goal.h"
#include "core/reconcile/harm.h"
#include "core/reconcile/plan_next.h"

struct step {
	struct nic_write write;
	struct harm harm;
};

struct plan {
	struct step *steps;
	size_t count;
	item_set items;		       /* that are written at all */
	struct harm harm[GROUP_COUNT]; /* of each group's steps together */
	struct nic_state outcome;
};

/* The planning's `want` and `round` are ignored. Call plan_clear() afterwards. */
struct plan plan_make(struct planning from, const struct goal *goal);
void plan_clear(struct plan *plan);

/* What one write does to such a NIC, side effects included. */
void forecast_write(struct nic_state *nic, const struct nic_write *write,
		    const struct driver *driver);

#endif
