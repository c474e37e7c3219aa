/*
 * The order of additions and removals in the application table. A write adds or removes one
 * entry, the table has no owner, and DSCP entries double as the NIC's trust setting: the first
 * switches it to DSCP and removing the last switches it back.
 */
#include "core/drivers/fit.h"
#include "core/protocol/roce.h"
#include "core/reconcile/plan_next.h"

struct app_plan {
	const struct planning *plan;
	const struct driver *driver;
	const struct ledger *ledger;
	const struct app_set *have;
	struct app_set fitted;
	struct nic_write *write;
};

static bool is_skipped(const struct app_plan *a, struct app_entry entry)
{
	return a->plan->round && app_set_has(&a->plan->round->skipped_apps, entry);
}

static bool propose(const struct app_plan *a, struct app_entry entry, bool remove)
{
	a->write->app = entry;
	a->write->remove = remove;
	return !is_skipped(a, entry);
}

static bool propose_repair(const struct app_plan *a, struct app_entry entry, bool remove)
{
	propose(a, entry, remove);
	a->write->repair = true;
	return true;
}

static struct app_entry default_entry(const struct app_plan *a, uint16_t dscp)
{
	return (struct app_entry){ SELECTOR_DSCP,
				   driver_default_priority(a->driver, a->plan->have, (uint8_t)dscp),
				   dscp };
}

static bool removal_restores_default(const struct app_plan *a, uint16_t dscp)
{
	return !a->driver->removed_priority ||
	       a->driver->removed_priority((uint8_t)dscp) == default_entry(a, dscp).priority;
}

static bool is_unused(const struct app_plan *a, uint16_t dscp)
{
	return !app_set_find(a->have, SELECTOR_DSCP, dscp) &&
	       !app_set_find(&a->fitted, SELECTOR_DSCP, dscp);
}

/* An entry that changes nothing, neither when it comes nor when it goes. */
static bool add_placeholder(const struct app_plan *a)
{
	for (uint16_t dscp = 0; dscp < DSCP_COUNT; dscp++) {
		if (is_unused(a, dscp) && removal_restores_default(a, dscp))
			return propose(a, default_entry(a, dscp), false);
	}
	return false;
}

static bool is_stale(const struct app_plan *a, struct app_entry entry)
{
	/* An entry that puts RoCE on another priority must go, even if another tool added it. */
	bool misplaces_roce =
		entry_names_roce(entry) && app_set_find(&a->fitted, entry.selector, entry.protocol);

	if (entry.selector == SELECTOR_DSCP && a->plan->want->pcp_trust)
		return true;
	return (a->plan->want->exclusive || misplaces_roce ||
		app_set_has(&a->ledger->owned, entry)) &&
	       !app_set_has(&a->fitted, entry);
}

/* Whether a listed entry maps a DSCP that we manage to another priority. */
static bool contradicts(const struct app_plan *a, struct app_entry listed)
{
	return listed.selector == SELECTOR_DSCP && !app_set_has(&a->fitted, listed) &&
	       app_set_find(&a->fitted, listed.selector, listed.protocol);
}

static bool dscp_trust_stays(const struct app_plan *a)
{
	for_each_app(e, a->have) {
		if (e->selector == SELECTOR_DSCP && !is_stale(a, *e))
			return true;
	}
	return app_set_has_dscp(&a->fitted) ||
	       (a->ledger->displaced.count > 0 && !a->plan->want->pcp_trust);
}

/* Repairs come first, since the other steps trust the kernel's list of entries. */
static bool repair(const struct app_plan *a)
{
	for_each_app(e, &a->ledger->doubtful)
		return propose_repair(a, *e, app_set_has(a->have, *e));
	for_each_app(e, a->have) {
		if (e->selector == SELECTOR_DSCP && a->ledger->trust == TRUST_NEEDS_FIRST_ENTRY)
			return propose_repair(a, *e, true);
	}
	return false;
}

/* Our entries for protocols that are no longer wanted go early, to make room. */
static bool remove_obsolete(const struct app_plan *a)
{
	for_each_app(e, a->have) {
		if (e->selector != SELECTOR_DSCP && is_stale(a, *e) &&
		    !app_set_find(&a->fitted, e->selector, e->protocol) && propose(a, *e, true))
			return true;
	}
	return false;
}

/* If ice fails the first DSCP entry, it can never be added again, so a harmless one goes first. */
static bool add_safest_first(const struct app_plan *a)
{
	if (!has_quirk(a->driver, QUIRK_DSCP_OWNS_ETS) || app_set_has_dscp(a->have))
		return false;
	for_each_app(e, &a->fitted) {
		if (app_entry_equal(*e, default_entry(a, e->protocol)) && propose(a, *e, false))
			return true;
	}
	return false;
}

static bool add_missing(const struct app_plan *a)
{
	bool replaces = has_quirk(a->driver, QUIRK_DSCP_ADD_REPLACES);

	for_each_app(e, &a->fitted) {
		bool taken = e->selector == SELECTOR_DSCP && !replaces &&
			     app_set_find(a->have, e->selector, e->protocol);

		if (!taken && !app_set_has(a->have, *e) && propose(a, *e, false))
			return true;
	}
	return a->ledger->trust == TRUST_NEEDS_ANOTHER_ENTRY && add_placeholder(a);
}

/* A DSCP must be freed before it is remapped, and the last one would take ETS and PFC along. */
static bool free_for_remap(const struct app_plan *a)
{
	if (has_quirk(a->driver, QUIRK_DSCP_ADD_REPLACES))
		return false;
	for_each_app(e, a->have) {
		if (!contradicts(a, *e) || is_skipped(a, *e))
			continue;
		if (has_quirk(a->driver, QUIRK_DSCP_OWNS_ETS) && app_set_count_dscp(a->have) == 1)
			return add_placeholder(a);
		return propose(a, *e, true);
	}
	return false;
}

/* Where a removal would leave a DSCP off its default, an entry for the default stays listed. */
static bool retire_dscp(const struct app_plan *a, struct app_entry entry)
{
	struct app_entry initial = default_entry(a, entry.protocol);
	bool replaces = has_quirk(a->driver, QUIRK_DSCP_ADD_REPLACES);

	if (!a->driver->removed_priority || !dscp_trust_stays(a))
		return propose(a, entry, true);
	if (entry.priority == initial.priority)
		return !replaces && removal_restores_default(a, entry.protocol) &&
		       app_set_count_dscp(a->have) > 1 && propose(a, entry, true);
	return replaces ? propose(a, initial, false) : propose(a, entry, true);
}

static bool remove_stale(const struct app_plan *a)
{
	for_each_app(e, a->have) {
		if (!is_stale(a, *e) || contradicts(a, *e))
			continue;
		if (e->selector == SELECTOR_DSCP ? retire_dscp(a, *e) : propose(a, *e, true))
			return true;
	}
	return false;
}

/* Gives back their priority to the DSCPs that one of our removals has left on another. */
static bool put_back(const struct app_plan *a)
{
	if ((!a->ledger->strayed && a->ledger->displaced.count == 0) || !dscp_trust_stays(a))
		return false;
	for_each_app(e, &a->ledger->displaced) {
		if (is_unused(a, e->protocol))
			return propose_repair(a, *e, false);
	}
	for (uint16_t dscp = 0; dscp < DSCP_COUNT; dscp++) {
		if (a->ledger->strayed >> dscp & 1 && is_unused(a, dscp) &&
		    propose(a, default_entry(a, dscp), false))
			return true;
	}
	return false;
}

bool plan_next_app(const struct planning *plan, struct nic_write *write)
{
	struct app_plan a = { plan, plan->driver, plan->ledger, &plan->have->values.app,
			      .write = write };
	bool found;

	if (!plan->want->values.has[FEATURE_APP] || !plan->have->values.has[FEATURE_APP])
		return false;
	fit_apps(&a.fitted, plan->want, &plan->ledger->rejected, plan->have, plan->driver);
	found = repair(&a) || remove_obsolete(&a) || add_safest_first(&a) || add_missing(&a) ||
		free_for_remap(&a) || put_back(&a) || remove_stale(&a);
	app_set_clear(&a.fitted);
	return found;
}
