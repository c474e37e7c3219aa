/*
 * The next write that brings a NIC closer to what is wanted. It is a function of the present
 * state alone, so the caller reads back after each write and asks again: whatever the driver did
 * on the side is then part of the plan.
 */
#ifndef CORE_RECONCILE_PLAN_NEXT_H
#define CORE_RECONCILE_PLAN_NEXT_H

#include "core/drivers/driver.h"
#include "core/reconcile/round.h"

struct planning {
	const struct nic_want *want;
	const struct driver *driver;
	const struct nic_state *have;
	const struct ledger *ledger;
	bool link_steady;      /* the link is up, and no write of ours is about to take it down */
	bool bond_mtu_differs; /* another member of the bond has another MTU */
	item_set withheld;     /* these items are left out */
	const struct round *round; /* and so is what this round has skipped; may be NULL */
};

/* False when there is nothing left to do. */
bool plan_next(const struct planning *plan, struct nic_write *write);
/* The items in which the NIC differs from `want`, which stands in for the planning's own. */
item_set plan_differences(struct planning plan, const struct nic_want *want);

/* For plan_next(): the steps for application entries and for ETS. */
bool plan_next_app(const struct planning *plan, struct nic_write *write);
bool plan_next_ets(const struct planning *plan, struct nic_write *write);

/* The lossless priorities that the NIC will have in the end. */
static inline uint8_t plan_final_pfc(const struct planning *plan)
{
	return (plan->want->values.has[FEATURE_PFC] ? &plan->want->values : &plan->have->values)
		->pfc;
}

#endif
