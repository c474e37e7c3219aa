#include "core/reconcile/forecast.h"

#include <stdlib.h>

#include "core/reconcile/settings.h"
#include "util/alloc.h"

static void write_entry(struct app_set *listed, const struct nic_write *write,
			const struct driver *driver)
{
	const struct app_entry *old =
		app_set_find(listed, write->app.selector, write->app.protocol);

	if (write->remove) {
		app_set_remove(listed, write->app);
		return;
	}
	if (old && old->selector == SELECTOR_DSCP && has_quirk(driver, QUIRK_DSCP_ADD_REPLACES))
		app_set_remove(listed, *old);
	app_set_add(listed, write->app);
}

static void write_mode(struct nic_state *nic, uint8_t mode, const struct driver *driver)
{
	nic->mode = mode;
	if (has_quirk(driver, QUIRK_MODE_CHANGE_CLEARS)) {
		nic->values.ets = (struct ets_tables){ 0 };
		nic->values.pfc = 0;
	}
}

void forecast_write(struct nic_state *nic, const struct nic_write *write,
		    const struct driver *driver)
{
	if (driver->side_effects)
		driver->side_effects(nic, write);
	if (write->item == ITEM_MODE)
		write_mode(nic, write->mode, driver);
	else if (write->item == ITEM_APP)
		write_entry(&nic->values.app, write, driver);
	else if (write->item == ITEM_ETS)
		nic->values.ets = write->ets;
	else if (item_is_setting(write->item))
		setting_store(&nic->settings, write);
	else
		nic->values.pfc = write->pfc;
}

static void add_write(struct forecast *forecast, const struct nic_write *write)
{
	item_set item = ITEM_BIT(write->item);

	forecast->writes = resize(forecast->writes, forecast->write_count + 1, sizeof(*write));
	forecast->writes[forecast->write_count++] = *write;
	forecast->items |= item;
	forecast->interrupting |= write->bounce != BOUNCE_NONE ? item : 0;
	forecast->unrouting |=
		routes_cost(&forecast->state.routes, write_effects(write)) ? item : 0;
}

void forecast_make(struct forecast *forecast, const struct plan *plan)
{
	struct nic_state before = { 0 };
	struct round round = { 0 };
	struct ledger ledger;
	struct nic_write write;
	struct plan own = { plan->want, plan->driver, &forecast->state, &ledger, &round };
	struct attempt attempt = { &write, &before, &forecast->state, true,
				   plan->want->link_steady };

	*forecast = (struct forecast){ 0 };
	nic_copy(&forecast->state, plan->have);
	ledger_copy(&ledger, plan->ledger);
	while (plan_next(&own, &write)) {
		add_write(forecast, &write);
		nic_copy(&before, &forecast->state);
		forecast_write(&forecast->state, &write, plan->driver);
		attempt.link_steady &= write.bounce != BOUNCE_SURE;
		ledger_note(&ledger, plan->driver, &attempt);
		round_note(&round, &attempt, &ledger);
	}
	nic_clear(&before);
	ledger_clear(&ledger);
	round_clear(&round);
}

void forecast_clear(struct forecast *forecast)
{
	nic_clear(&forecast->state);
	free(forecast->writes);
}
