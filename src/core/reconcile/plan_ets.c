/* The ETS table to write: the wanted one, or one that the driver needs for the sake of PFC. */
#include "core/drivers/fit.h"
#include "core/model/ets.h"
#include "core/reconcile/plan_next.h"

/* True if the NIC has no table, or only one that we made up for its PFC. */
static bool lacks_own_table(const struct dcb_values *have)
{
	struct ets_tables made_up = ets_for_pfc(have->pfc);

	return count_bits(ets_used_classes(&have->ets)) <= 1 ||
	       ets_equivalent(&have->ets, &made_up);
}

static bool fits(const struct planning *plan, const struct ets_tables *ets)
{
	return !objects(check_ets_fits(ets, plan->have, plan->driver));
}

static struct ets_tables present_table(const struct planning *plan)
{
	struct ets_tables ets = plan->have->values.ets;

	return objects(ets_validate(&ets)) ? ets_single_class() : ets;
}

/* False if dcbxd is to leave the NIC's ETS table alone. */
static bool choose_table(const struct planning *plan, bool runs, struct ets_tables *ets)
{
	const struct dcb_values *want = &plan->want->values;
	const struct dcb_values *have = &plan->have->values;
	bool for_pfc = has_quirk(plan->driver, QUIRK_PFC_NEEDS_ETS) && want->has[FEATURE_PFC] &&
		       want->pfc && (want->pfc != have->pfc || !runs);

	*ets = want->has[FEATURE_ETS] ? want->ets : ets_for_pfc(want->pfc);
	if (want->has[FEATURE_ETS] || (for_pfc && lacks_own_table(have) && fits(plan, ets)))
		return true;
	*ets = present_table(plan);
	return (for_pfc && !runs) || plan->ledger->stale & ITEM_BIT(ITEM_ETS);
}

/* A repair must not renumber the classes, since that moves a job's packets to other queues. */
static void keep_numbering(const struct planning *plan, struct ets_tables *wanted)
{
	struct ets_tables present = present_table(plan);

	if (ets_equivalent(wanted, &present) && fits(plan, &present))
		*wanted = present;
}

bool plan_next_ets(const struct planning *plan, struct nic_write *write)
{
	const struct ets_tables *present = &plan->have->values.ets;
	uint8_t pfc = plan_final_pfc(plan);
	bool runs = driver_runs_table(plan->driver, plan->have, pfc);
	bool stale = plan->ledger->stale & ITEM_BIT(ITEM_ETS);
	struct ets_tables ets;

	if (!plan->have->values.has[FEATURE_ETS] || !choose_table(plan, runs, &ets) ||
	    !fits(plan, &ets))
		return false;
	if (runs && stale)
		keep_numbering(plan, &ets);
	write->ets = fit_ets(&ets, pfc, plan->have, plan->driver);
	if (stale)
		return true;
	if (!runs)
		return memcmp(&write->ets, present, sizeof(*present)) != 0;
	return !ets_equivalent(&write->ets, present) && !ets_equivalent(&ets, present);
}
