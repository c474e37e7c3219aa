#include "core/reconcile/plan.h"

#include <stdlib.h>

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
	if (item_at(write->item)->via == VIA_FORMER)
		return;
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

static void add_step(struct plan *plan, const struct attempt *attempt, bool harmless)
{
	struct step step = { *attempt->write, harm_of_write(attempt->write, attempt->before) };
	enum group group = item_group(step.write.item);

	step.harm.disturbs = !harmless;
	plan->steps = resize(plan->steps, plan->count + 1, sizeof(step));
	plan->steps[plan->count++] = step;
	plan->items |= ITEM_BIT(step.write.item);
	plan->harm[group] = harm_sum(plan->harm[group], step.harm);
}

struct plan plan_make(struct planning from, const struct goal *goal)
{
	struct nic_state before = { 0 };
	struct round round = { 0 };
	struct plan plan = { 0 };
	struct ledger ledger;
	struct nic_write write;
	struct attempt attempt = { &write, &before, &plan.outcome, true, from.link_steady };

	nic_copy(&plan.outcome, from.have);
	ledger_copy(&ledger, from.ledger);
	from.want = &goal->want;
	from.have = &plan.outcome;
	from.ledger = &ledger;
	from.round = &round;
	while (plan_next(&from, &write)) {
		nic_copy(&before, &plan.outcome);
		forecast_write(&plan.outcome, &write, from.driver);
		add_step(&plan, &attempt,
			 write_is_harmless(&attempt, &ledger, from.driver, goal->roce));
		attempt.link_steady &= write.bounce != BOUNCE_SURE;
		ledger_note(&ledger, from.driver, &attempt);
		round_note(&round, &attempt, &ledger);
	}
	nic_clear(&before);
	ledger_clear(&ledger);
	round_clear(&round);
	return plan;
}

void plan_clear(struct plan *plan)
{
	nic_clear(&plan->outcome);
	free(plan->steps);
}
