#include "core/drivers/ledger.h"

#include "core/drivers/driver.h"

/* One call of the driver sends the firmware several commands for these. */
#define ITEMS_IN_SEVERAL_STEPS (ITEM_BIT(ITEM_ETS) | ITEM_BIT(ITEM_PFC) | ITEM_BIT(ITEM_BUFFERS))

static uint64_t dscp_bit(struct app_entry entry)
{
	return entry.selector == SELECTOR_DSCP && entry.protocol < DSCP_COUNT
		       ? (uint64_t)1 << entry.protocol
		       : 0;
}

void ledger_claim(struct ledger *ledger, const struct nic_write *write,
		  const struct nic_state *have)
{
	if (write->item == ITEM_APP && !write->remove && !write->repair)
		app_set_add(&ledger->owned, write->app);
	if (write->item == ITEM_ECN_NP || write->item == ITEM_ECN_RP)
		ledger->ecn_owned |= (uint8_t)(write->number & ~have->settings.number[write->item]);
}

static void note_removal(struct ledger *ledger, const struct driver *driver,
			 const struct attempt *attempt)
{
	struct app_entry entry = attempt->write->app;
	uint8_t dscp = (uint8_t)entry.protocol;

	if (ledger->trust == TRUST_NEEDS_FIRST_ENTRY && attempt->write->repair &&
	    !app_set_has(&ledger->owned, entry))
		app_set_add(&ledger->displaced, entry);
	if (driver->removed_priority &&
	    driver->removed_priority(dscp) !=
		    driver_default_priority(driver, attempt->before, dscp))
		ledger->strayed |= dscp_bit(entry);
}

static void note_entry(struct ledger *ledger, const struct driver *driver,
		       const struct attempt *attempt)
{
	const struct nic_write *write = attempt->write;

	if (write_was_declined(write))
		app_set_add(&ledger->rejected, write->app);
	if (!write->error || (write_was_declined(write) && !attempt->taken))
		app_set_remove(&ledger->doubtful, write->app);
	else if (attempt->taken && write->error != ERROR_OUTCOME_UNKNOWN)
		app_set_add(&ledger->doubtful, write->app);
	if (!attempt->taken)
		return;
	if (write->remove)
		note_removal(ledger, driver, attempt);
	else if (!app_set_has(&ledger->displaced, write->app))
		app_set_add(&ledger->owned, write->app);
}

static void note_item(struct ledger *ledger, const struct driver *driver,
		      const struct attempt *attempt)
{
	const struct nic_write *write = attempt->write;
	item_set item = ITEM_BIT(write->item);

	if (write_was_declined(write))
		ledger->unavailable |= item;
	if (!write->error || write_was_declined(write))
		ledger->stale &= ~item;
	else if ((has_quirk(driver, QUIRK_FAILS_HALFWAY) && item & ITEMS_IN_SEVERAL_STEPS) ||
		 (attempt->taken && write->error != ERROR_OUTCOME_UNKNOWN))
		ledger->stale |= item;
}

static void follow_entries(struct ledger *ledger, const struct app_set *listed)
{
	for_each_app(e, listed) {
		const struct app_entry *displaced =
			app_set_find(&ledger->displaced, e->selector, e->protocol);

		ledger->strayed &= ~dscp_bit(*e);
		if (displaced)
			app_set_remove(&ledger->displaced, *displaced);
	}
	if (!app_set_has_dscp(listed) && ledger->trust != TRUST_UNKNOWN)
		ledger->trust = TRUST_AS_LISTED;
}

void ledger_note(struct ledger *ledger, const struct driver *driver, const struct attempt *attempt)
{
	(attempt->write->item == ITEM_APP ? note_entry : note_item)(ledger, driver, attempt);
	if (driver->note_attempt)
		driver->note_attempt(ledger, attempt);
	if (attempt->write->item == ITEM_APP)
		follow_entries(ledger, &attempt->after->values.app);
}

void ledger_follow(struct ledger *ledger, const struct nic_state *nic)
{
	const uint32_t *number = nic->settings.number;

	if (nic->values.has[FEATURE_APP]) {
		app_set_intersect(&ledger->owned, &nic->values.app);
		follow_entries(ledger, &nic->values.app);
	}
	if (nic->settings.has & ITEM_BIT(ITEM_ECN_NP))
		ledger->ecn_owned &= (uint8_t)(number[ITEM_ECN_NP] | number[ITEM_ECN_RP]);
}

/* `strayed` stays, since some firmware keeps its DSCP map. */
void ledger_forget_hardware(struct ledger *ledger)
{
	app_set_clear(&ledger->rejected);
	app_set_clear(&ledger->doubtful);
	app_set_clear(&ledger->displaced);
	ledger->stale = ledger->unavailable = 0;
	ledger->trust = TRUST_AS_LISTED;
}

bool ledger_needs_repair(const struct ledger *ledger)
{
	return ledger->doubtful.count > 0 || ledger->stale & ITEM_BIT(ITEM_COMMIT) ||
	       ledger->trust == TRUST_NEEDS_FIRST_ENTRY ||
	       ledger->trust == TRUST_NEEDS_ANOTHER_ENTRY;
}

bool ledger_trusts_dscp(const struct ledger *ledger, const struct nic_state *nic)
{
	return app_set_has_dscp(&nic->values.app) && ledger->trust != TRUST_NEEDS_FIRST_ENTRY &&
	       ledger->trust != TRUST_NEEDS_ANOTHER_ENTRY;
}

uint8_t ledger_priority_of_dscp(const struct ledger *ledger, const struct driver *driver,
				const struct nic_state *nic, uint8_t dscp)
{
	if (ledger->strayed >> dscp & 1 && driver->removed_priority)
		return driver->removed_priority(dscp);
	return nic_priority_of_dscp(nic, driver, dscp);
}

void ledger_copy(struct ledger *to, const struct ledger *from)
{
	*to = *from;
	app_set_unshare(&to->owned);
	app_set_unshare(&to->rejected);
	app_set_unshare(&to->doubtful);
	app_set_unshare(&to->displaced);
}

void ledger_clear(struct ledger *ledger)
{
	ledger_forget_hardware(ledger);
	app_set_clear(&ledger->owned);
}
