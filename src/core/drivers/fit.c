#include "core/drivers/fit.h"

#include "core/model/ets.h"

/* With some 370 entries the kernel can no longer list the table, for anyone. */
#define APP_PROGRAMMED_MAX 256

static bool takes_tsa(const struct driver *driver, uint8_t tsa)
{
	return tsa == TSA_STRICT || tsa == TSA_ETS || has_quirk(driver, QUIRK_ANY_TSA) ||
	       (tsa == TSA_VENDOR && has_quirk(driver, QUIRK_VENDOR_TSA));
}

/* The third class is commonly that of the congestion notifications, which have a queue anyway. */
static bool folds_third_class(const struct ets_tables *ets, const struct nic_state *nic,
			      const struct driver *driver)
{
	return has_quirk(driver, QUIRK_HIDES_CNP_QUEUE) && nic_class_limit(nic) == 2 &&
	       count_bits(ets_used_classes(ets)) == 3;
}

struct objection check_ets_fits(const struct ets_tables *ets, const struct nic_state *nic,
				const struct driver *driver)
{
	unsigned used = ets_used_classes(ets);

	if (!nic->values.has[FEATURE_ETS])
		return objection(OBJECTION_UNSUPPORTED, 0, 0);
	for_each_class(tc) {
		if (used & BIT(tc) && !takes_tsa(driver, ets->tc_tsa[tc]))
			return objection(OBJECTION_TSA, ets->tc_tsa[tc], 0);
	}
	if (count_bits(used) > nic_class_limit(nic) && !folds_third_class(ets, nic, driver))
		return objection(OBJECTION_CLASS_LIMIT, count_bits(used), nic_class_limit(nic));
	return objection(OBJECTION_NONE, 0, 0);
}

struct objection check_pfc_fits(uint8_t pfc, const struct ets_tables *ets,
				const struct nic_state *nic)
{
	unsigned needed = count_bits(ets ? ets_classes_of(ets, pfc) : pfc);

	if (!nic->values.has[FEATURE_PFC])
		return objection(OBJECTION_UNSUPPORTED, 0, 0);
	if (nic->pfc_cap > 0 && needed > nic->pfc_cap)
		return objection(OBJECTION_PFC_LIMIT, needed, nic->pfc_cap);
	return objection(OBJECTION_NONE, 0, 0);
}

/* Switches give shares to classes that no priority uses; most drivers let them. */
static bool takes_unused_classes(const struct ets_tables *ets, unsigned limit,
				 const struct driver *driver)
{
	unsigned used = ets_used_classes(ets);
	bool picky = has_quirk(driver, QUIRK_NO_CLASS_GAPS | QUIRK_NO_ZERO_SHARE);

	for_each_class(tc) {
		bool shares = ets->tc_tsa[tc] == TSA_ETS;

		if (used & BIT(tc))
			continue;
		if (!takes_tsa(driver, ets->tc_tsa[tc]) || (shares && tc >= limit) ||
		    (shares && picky && (BIT(tc) > used || ets->tc_bw[tc] == 0)))
			return false;
	}
	return true;
}

struct ets_tables fit_ets(const struct ets_tables *ets, uint8_t pfc, const struct nic_state *nic,
			  const struct driver *driver)
{
	unsigned limit = nic_class_limit(nic);
	struct ets_tables fitted = *ets;
	unsigned used;

	if (folds_third_class(ets, nic, driver))
		ets_merge_two(&fitted, pfc);
	if (driver->shape_table)
		driver->shape_table(&fitted, pfc, nic);
	used = ets_used_classes(&fitted);
	if (used >> limit || (used & (used + 1) && has_quirk(driver, QUIRK_NO_CLASS_GAPS)))
		ets_compact(&fitted);
	else if (!takes_unused_classes(&fitted, limit, driver))
		ets_drop_unused(&fitted);
	for_each_class(tc) {
		if (fitted.tc_tsa[tc] != TSA_ETS && !has_quirk(driver, QUIRK_UNKNOWN_DRIVER))
			fitted.tc_bw[tc] = 0;
	}
	if (has_quirk(driver, QUIRK_NO_ZERO_SHARE))
		ets_feed_starved(&fitted);
	return fitted;
}

struct ets_tables ets_for_pfc(uint8_t pfc)
{
	struct ets_tables ets = { .tc_tsa = { TSA_ETS } };
	uint8_t classes = pfc == UINT8_MAX ? 0 : 1;

	for_each_priority(p) {
		if (pfc & BIT(p)) {
			ets.prio_tc[p] = classes;
			ets.tc_tsa[classes++] = TSA_ETS;
		}
	}
	ets_rescale(&ets);
	return ets;
}

bool takes_entry(struct app_entry entry, const struct nic_state *nic, const struct driver *driver)
{
	if (!app_entry_valid(entry) || !(driver->selectors & BIT(entry.selector)))
		return false;
	/* There an entry's priority doubles as its class. */
	return !has_quirk(driver, QUIRK_DSCP_OWNS_ETS) || entry.priority < nic_class_limit(nic);
}

void fit_apps(struct app_set *fitted, const struct nic_want *want, const struct app_set *rejected,
	      const struct nic_state *nic, const struct driver *driver)
{
	size_t limit = driver->app_limit ? driver->app_limit : APP_PROGRAMMED_MAX;

	for_each_app(e, &want->values.app) {
		if (e->selector == SELECTOR_DSCP && want->pcp_trust)
			continue;
		/* Hardware has one priority for a DSCP; two would replace each other for ever. */
		if (e->selector == SELECTOR_DSCP && app_set_find(fitted, e->selector, e->protocol))
			continue;
		if (fitted->count < limit && takes_entry(*e, nic, driver) &&
		    !app_set_has(rejected, *e))
			app_set_add(fitted, *e);
	}
}
