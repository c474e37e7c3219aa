/* A port as it would be under another policy, for a dry run. */
#include "core/port.h"
#include "util/alloc.h"

static void own_neighbors(struct neighbors *table)
{
	struct neighbor *list = allocate(table->count * sizeof(*list));

	for (size_t i = 0; i < table->count; i++) {
		list[i] = table->list[i];
		list[i].frame =
			memcpy(allocate(list[i].frame_len), list[i].frame, list[i].frame_len);
	}
	table->list = list;
}

void port_preview(struct port *copy, const struct port *port, const struct port_policy *policy,
		  msec_t now)
{
	struct app_set *const sets[] = {
		&copy->policy.local.app,	&copy->peer.offer.values.app,
		&copy->cee.sent.desired.app,	&copy->negotiation.local.app,
		&copy->negotiation.learned.app, &copy->negotiation.oper.app,
		&copy->nic.values.app,		&copy->reconcile.move.target.values.app,
	};

	*copy = *port;
	for (size_t i = 0; i < COUNT_OF(sets); i++)
		app_set_unshare(sets[i]);
	ledger_copy(&copy->reconcile.ledger, &port->reconcile.ledger);
	copy->reconcile.round = (struct round){ 0 };
	own_neighbors(&copy->neighbors);
	copy->counters = NULL;
	copy->observer = (struct observer){ 0 };
	copy->simulated = true;
	port_set_policy(copy, policy, now);
	port_conclude(copy, now);
}

bool port_preview_take_over(struct port *copy, msec_t now)
{
	struct nic_want want = reconcile_want(copy);
	struct plan plan = reconcile_plan(copy, &want);
	struct forecast forecast;
	bool taken;

	if (!port_firmware_owned(copy) || copy->policy.observe)
		return false;
	forecast_make(&forecast, &plan);
	taken = !nic_firmware_owned(&forecast.state, copy->driver);
	if (taken) {
		nic_copy(&copy->nic, &forecast.state);
		port_update(copy, now);
		port_conclude(copy, now);
	}
	forecast_clear(&forecast);
	return taken;
}
