/*
 * The next write that brings a NIC closer to what is wanted. It is a function of the present
 * state alone, so the caller reads back after each write and asks again: whatever the driver did
 * on the side is then part of the plan.
 */
#ifndef CORE_RECONCILE_PLAN_H
#define CORE_RECONCILE_PLAN_H

#include "core/drivers/driver.h"
#include "core/reconcile/round.h"

struct plan {
	const struct nic_want *want;
	const struct driver *driver;
	const struct nic_state *have;
	const struct ledger *ledger;
	const struct round *round; /* what it has skipped is left out; may be NULL */
};

/* False when there is nothing left to do. */
bool plan_next(const struct plan *plan, struct nic_write *write);
item_set plan_differences(const struct plan *plan);

/* Inside core/: the steps for application entries and for ETS. */
bool plan_next_app(const struct plan *plan, struct nic_write *write);
bool plan_next_ets(const struct plan *plan, struct nic_write *write);
/* The lossless priorities that the NIC will have in the end. */
uint8_t plan_final_pfc(const struct plan *plan);

#endif
