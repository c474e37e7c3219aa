#include "tools/export/in_force.h"

#include "core/model/ets.h"
#include "core/model/objection.h"

bool ets_is_plain(struct ets_tables ets)
{
	unsigned used = ets_used_classes(&ets);

	for_each_class(tc) {
		if (used & BIT(tc) && ets.tc_tsa[tc] != TSA_STRICT && ets.tc_tsa[tc] != TSA_ETS)
			return false;
	}
	return !ets_priorities_in(&ets, CLASS_UNLIMITED) && !objects(ets_validate(&ets));
}

/* A driver may have its classes under other numbers, and the rates go by those. */
static void renumber_rates(const struct reported_port *port, struct in_force *result)
{
	if (!result->values.has[FEATURE_ETS] || !port->nic.has[FEATURE_ETS])
		return;
	result->settings.rates = (struct rates){ 0 };
	for_each_priority(p)
		result->settings.rates.mbit[result->values.ets.prio_tc[p]] =
			port->managed.rates.mbit[port->nic.ets.prio_tc[p] % CLASS_COUNT];
}

/* While a move is held, the values in force are the new ones, but RoCE is still at its old place.
 */
static void follow_held_move(const struct reported_port *port, struct in_force *result)
{
	struct port_policy policy = policy_default();
	uint8_t pfc = port->operational.pfc;

	if (pfc && !(pfc & BIT(result->roce.priority)) &&
	    port->nic.pfc & BIT(result->roce.priority))
		result->roce = roce_locate(&policy, &port->operational.app, pfc);
}

struct in_force in_force_of(const struct reported_port *port)
{
	const struct nic_settings *managed = &port->managed;
	struct in_force result = { port->name, port->driver, .settings = *managed,
				   .roce = port->roce.place, .manages_roce = port->roce.managed };
	struct dcb_values *values = &result.values;

	values_copy(values, &port->operational);
	values->has[FEATURE_ETS] = values->has[FEATURE_ETS] &&
				   ets_resolve_unlimited(&values->ets) && ets_is_plain(values->ets);
	app_set_fill(&values->app, &port->nic.app);
	renumber_rates(port, &result);
	follow_held_move(port, &result);
	/* PCP trust keeps a peer's DSCP entries off the NIC. */
	result.trusts_dscp = !port->roce.policy_trusts_pcp && app_set_has_dscp(&values->app);
	result.mtu = managed->has & ITEM_BIT(ITEM_MTU) ? managed->number[ITEM_MTU] : port->mtu;
	result.ecn = managed->has & ITEM_BIT(ITEM_ECN_NP)
			     ? managed->number[ITEM_ECN_NP] &
				       (BIT(port->roce.place.priority) | BIT(result.roce.priority))
			     : port->operational.pfc & BIT(result.roce.priority);
	result.pause = values->pfc && port->on_nic.number[ITEM_PAUSE]
			       ? port->on_nic.number[ITEM_PAUSE]
			       : UNSET;
	if (managed->has & ITEM_BIT(ITEM_PAUSE))
		result.pause = managed->number[ITEM_PAUSE];
	return result;
}

uint8_t in_force_priority(const struct in_force *port, uint8_t dscp)
{
	const struct app_entry *entry = app_set_find(&port->values.app, SELECTOR_DSCP, dscp);

	return entry ? entry->priority % PRIORITY_COUNT : dscp / 8;
}

void print_caution(FILE *out, char comment, const char *equipment)
{
	fprintf(out, "%c From dcbctl. Review before use: this was not tried on %s.\n", comment,
		equipment);
}
