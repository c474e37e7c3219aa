/* Between CEE's groups and bitmaps and IEEE's classes and entries. */
#include "core/drivers/fit.h"
#include "core/model/ets.h"
#include "core/protocol/cee.h"

struct ets_tables ets_from_groups(const struct cee_groups *groups)
{
	struct ets_tables as_sent = { 0 };
	struct ets_tables ets = { 0 };
	unsigned used;

	memcpy(as_sent.prio_tc, groups->pgid, PRIORITY_COUNT);
	memcpy(as_sent.tc_bw, groups->percent, CLASS_COUNT);
	memset(as_sent.tc_tsa, TSA_ETS, CLASS_COUNT);
	used = ets_used_classes(&as_sent);
	for_each_priority(p) {
		if (groups->pgid[p] >= CLASS_COUNT && groups->pgid[p] != CLASS_UNLIMITED)
			return as_sent;
	}
	if (used && ets_total(&as_sent) != ETS_TOTAL)
		return as_sent;
	/* A group is a label: Junos puts everything in group 7 on a port with three classes. */
	ets_drop_unused(&as_sent);
	for_each_priority(p) {
		uint8_t group = groups->pgid[p];
		uint8_t tc = (uint8_t)count_bits(used & (BIT(group) - 1));

		ets.prio_tc[p] = tc;
		if (group != CLASS_UNLIMITED) {
			ets.tc_tsa[tc] = TSA_ETS;
			ets.tc_bw[tc] = as_sent.tc_bw[group];
		}
	}
	return ets;
}

void groups_from_ets(struct cee_groups *groups, const struct ets_tables *ets)
{
	for_each_class(i) {
		uint8_t tc = ets->prio_tc[i];

		groups->pgid[i] =
			tc < CLASS_COUNT && ets->tc_tsa[tc] == TSA_ETS ? tc : CLASS_UNLIMITED;
		groups->percent[i] = ets->tc_tsa[i] == TSA_ETS ? ets->tc_bw[i] : 0;
	}
	/* The percentages total 100 even if no priority has one. */
	if (!ets_sharing_classes(ets))
		groups->percent[0] = ETS_TOTAL;
}

/* Intel's drivers read a port as TCP, which would miss RoCEv2. Of a bitmap the lowest bit counts.
 */
static void add_apps(struct app_set *set, const struct cee *cee)
{
	for (const struct cee_app *app = cee->app; app < cee->app + cee->app_count; app++) {
		struct app_entry entry = { .protocol = app->protocol };

		if (!app->priorities || app->selector > CEE_SELECTOR_PORT)
			continue;
		entry.selector =
			app->selector == CEE_SELECTOR_PORT ? SELECTOR_PORT : SELECTOR_ETHERTYPE;
		entry.priority = lowest_bit(app->priorities);
		if (app_entry_valid(entry))
			app_set_add(set, entry);
	}
}

void offer_from_cee(struct offer *offer, const struct cee *cee)
{
	struct dcb_values *values = &offer->values;

	offer_clear(offer);
	offer->cee[FEATURE_PFC] = cee->pfc.flags;
	offer->cee[FEATURE_ETS] = cee->groups.flags;
	offer->cee[FEATURE_APP] = cee->app_flags;
	for_each_feature(f) {
		offer->cee[f].repeated |= cee->control.repeated;
		values->has[f] = offer->cee[f].present && offer->cee[f].enable;
	}
	if (values->has[FEATURE_PFC]) {
		values->pfc = cee->pfc.enable;
		offer->pfc_willing = cee->pfc.flags.willing;
	}
	if (values->has[FEATURE_ETS]) {
		values->ets = offer->ets_config.tables = ets_from_groups(&cee->groups);
		offer->has_ets_config = true;
	}
	if (values->has[FEATURE_APP])
		add_apps(&values->app, cee);
	values->has[FEATURE_APP] = values->app.count > 0;
}
