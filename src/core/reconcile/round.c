#include "core/reconcile/round.h"

#include "core/model/ets.h"
#include "core/protocol/buffers.h"

/* These bound a round against a driver that keeps undoing it. */
#define ROUND_WRITES_MAX 1024
#define ATTEMPTS_MAX 4

static bool setting_was_taken(const struct nic_write *write, const struct nic_settings *after)
{
	struct nic_write present = setting_of(after, write->item);
	struct nic_write written = *write;

	/*
	 * Two kinds of item may rightly be absent from the readback: one whose SR-IOV functions
	 * have gone or now count under another item, and one that restores former values.
	 */
	if (!(after->has & ITEM_BIT(write->item)))
		return item_at(write->item)->via >= VIA_FUNCTIONS;
	if (write->item == ITEM_BUFFERS)
		buffers_accept_rounding(&written.buffers, &after->buffers);
	return memcmp(written.raw, present.raw, sizeof(present.raw)) == 0;
}

bool write_was_taken(const struct nic_write *write, const struct nic_state *after)
{
	const struct dcb_values *values = &after->values;

	switch (write->item) {
	case ITEM_MODE:
		return after->has_mode && (after->mode & write->mode) == write->mode &&
		       !(after->mode & MODE_FIRMWARE);
	case ITEM_APP:
		return values->has[FEATURE_APP] &&
		       app_set_has(&values->app, write->app) != write->remove;
	case ITEM_ETS:
		return values->has[FEATURE_ETS] && ets_equivalent(&values->ets, &write->ets);
	default:
		if (item_is_setting(write->item))
			return setting_was_taken(write, &after->settings);
		return values->has[FEATURE_PFC] && values->pfc == write->pfc;
	}
}

/* One entry that fails leaves the others to go on, but not while a repair fails. */
static void note_entry(struct round *round, const struct nic_write *write,
		       const struct ledger *ledger)
{
	if (write->error)
		app_set_add(&round->skipped_apps, write->app);
	else if (ledger->trust == TRUST_NEEDS_FIRST_ENTRY)
		app_set_remove(&round->skipped_apps, write->app);
	if (write->error && write->repair)
		round->skipped |= ITEM_BIT(ITEM_APP);
}

void round_note(struct round *round, const struct attempt *attempt, const struct ledger *ledger)
{
	const struct nic_write *write = attempt->write;

	round->written |= ITEM_BIT(write->item);
	if (write->error && !write_was_declined(write))
		round->failed |= ITEM_BIT(write->item);
	if (write->item == ITEM_APP)
		note_entry(round, write, ledger);
	else if (++round->attempts[write->item] == ATTEMPTS_MAX || write->error)
		round->skipped |= ITEM_BIT(write->item);
	if (++round->write_count == ROUND_WRITES_MAX)
		round->skipped = ALL_ITEMS;
}

void round_clear(struct round *round)
{
	app_set_clear(&round->skipped_apps);
	*round = (struct round){ 0 };
}
