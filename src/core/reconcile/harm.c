#include "core/reconcile/harm.h"

#include "core/model/ets.h"

struct harm harm_of_write(const struct nic_write *write, const struct nic_state *have)
{
	bool grows = write->item == ITEM_MTU && write->number > have->settings.number[ITEM_MTU];

	return (struct harm){ .interrupts = write->bounce != BOUNCE_NONE,
			      .bond_wide = write->item == ITEM_BOND_MTU,
			      .effects = (uint8_t)write_effects(write),
			      .larger_mtu = grows ? write->number : 0 };
}

/* Every priority keeps its class and its algorithm, and no lossless one is left without a share. */
static bool changes_only_shares(const struct dcb_values *from, const struct ets_tables *to)
{
	for_each_priority(p) {
		uint8_t tc = to->prio_tc[p] % CLASS_COUNT;

		if (to->prio_tc[p] != from->ets.prio_tc[p] ||
		    to->tc_tsa[tc] != from->ets.tc_tsa[tc] ||
		    (from->pfc & BIT(p) && ets_starves(to, p)))
			return false;
	}
	return true;
}

/* The DSCPs of RoCE and of its congestion notifications matter also where nothing is lossless. */
static bool is_roce_dscp(const struct nic_state *nic, struct roce roce, uint16_t dscp)
{
	uint32_t cnp = nic_number(nic, ITEM_CNP_DSCP);

	return dscp == roce.dscp || dscp == (cnp == UNSET ? ROCE_USUAL_CNP_DSCP : cnp) ||
	       dscp == nic_number(nic, ITEM_TOS) >> 2 ||
	       dscp == nic_number(nic, ITEM_FORCED_CLASS) >> 2;
}

static bool dscp_stays_lossy(const struct attempt *attempt, const struct ledger *ledger,
			     const struct driver *driver)
{
	const struct nic_write *write = attempt->write;
	uint8_t dscp = (uint8_t)write->app.protocol;
	uint8_t from = ledger_priority_of_dscp(ledger, driver, attempt->before, dscp);
	uint8_t to = write->remove && driver->removed_priority
			     ? driver->removed_priority(dscp)
			     : nic_priority_of_dscp(attempt->after, driver, dscp);

	return !(attempt->before->values.pfc & (BIT(from) | BIT(to)));
}

/* EtherType 0 is the default priority, which any traffic may have. */
static bool protocol_stays_lossy(const struct dcb_values *before, struct app_entry entry)
{
	if (entry_names_roce(entry) || entry.protocol == 0)
		return false;
	for_each_app(e, &before->app) {
		if (e->selector != SELECTOR_DSCP && e->protocol == entry.protocol &&
		    before->pfc & BIT(e->priority % PRIORITY_COUNT))
			return false;
	}
	return true;
}

static bool entry_is_harmless(const struct attempt *attempt, const struct ledger *ledger,
			      const struct driver *driver, struct roce roce)
{
	const struct nic_state *nic = attempt->before;
	struct app_entry entry = attempt->write->app;

	if (!app_entry_valid(entry) || nic->values.pfc & BIT(entry.priority) ||
	    write_changes_trust(attempt->write, nic))
		return false;
	if (entry.selector != SELECTOR_DSCP)
		return protocol_stays_lossy(&nic->values, entry);
	return !is_roce_dscp(nic, roce, entry.protocol) &&
	       dscp_stays_lossy(attempt, ledger, driver);
}

bool write_is_harmless(const struct attempt *attempt, const struct ledger *ledger,
		       const struct driver *driver, struct roce roce)
{
	const struct nic_write *write = attempt->write;

	if (write->bounce != BOUNCE_NONE)
		return false;
	if (write->item == ITEM_ETS)
		return changes_only_shares(&attempt->before->values, &write->ets);
	if (write->item == ITEM_APP)
		return entry_is_harmless(attempt, ledger, driver, roce);
	return write->item == ITEM_RATES;
}
