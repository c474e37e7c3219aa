/*
 * What a round would do to a NIC that behaves as its driver's file says. The gate, dry runs and
 * replays go by this. It never stands in for a NIC in a test: those have cards of their own.
 */
#ifndef CORE_RECONCILE_FORECAST_H
#define CORE_RECONCILE_FORECAST_H

#include "core/reconcile/plan.h"

struct forecast {
	struct nic_state state; /* at the end */
	struct nic_write *writes;
	size_t write_count;
	/* written at all, with an interruption, and with routes deleted. */
	item_set items, interrupting, unrouting;
};

/* The plan's round is ignored. Call forecast_clear() afterwards. */
void forecast_make(struct forecast *forecast, const struct plan *plan);
void forecast_clear(struct forecast *forecast);

/* What one write does to such a NIC, side effects included. */
void forecast_write(struct nic_state *nic, const struct nic_write *write,
		    const struct driver *driver);

#endif
