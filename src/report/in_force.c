#include "report/in_force.h"

#include "core/dcb/ets.h"
#include "core/drivers/fit.h"

bool ets_is_plain(struct ets_tables ets)
{
	unsigned used = ets_used_classes(&ets);

	for_each_class(tc) {
		if (used & BIT(tc) && ets.tc_tsa[tc] != TSA_STRICT && ets.tc_tsa[tc] != TSA_ETS)
			return false;
	}
	return !ets_priorities_in(&ets, CLASS_UNLIMITED) && !objects(ets_validate(&ets));
}

static void read_settings(const json_t *port, struct in_force *result)
{
	json_t *values = json_object();
	const json_t *row;
	size_t i;

	json_array_foreach(member(port, "settings"), i, row)
		json_object_set(values, string_of(row, "name"), member(row, "value"));
	read_nic_settings(values, &result->settings);
	json_decref(values);
}

/* A driver may have its classes under other numbers, and the rates go by those. */
static void renumber_rates(const json_t *port, struct in_force *result)
{
	struct rates by_nic_class = result->settings.rates;
	struct ets_tables nic;

	if (!result->values.has[FEATURE_ETS] || !read_ets(member(member(port, "ets"), "nic"), &nic))
		return;
	result->settings.rates = (struct rates){ 0 };
	for_each_priority(p)
		result->settings.rates.mbit[result->values.ets.prio_tc[p]] =
			by_nic_class.mbit[nic.prio_tc[p] % CLASS_COUNT];
}

static void read_features(const json_t *port, struct dcb_values *values)
{
	struct app_set on_nic = { 0 };

	values->has[FEATURE_PFC] = read_priorities(
		member(member(member(port, "pfc"), "operational"), "priorities"), &values->pfc);
	values->has[FEATURE_ETS] =
		read_ets(member(member(port, "ets"), "operational"), &values->ets) &&
		ets_resolve_unlimited(&values->ets) && ets_is_plain(values->ets);
	read_apps(member(member(port, "app"), "operational"), &values->app);
	read_apps(member(member(port, "app"), "nic"), &on_nic);
	app_set_fill(&values->app, &on_nic);
	app_set_clear(&on_nic);
}

struct in_force in_force_read(const json_t *port)
{
	const json_t *roce = member(port, "roce");
	const json_t *on_nic = member(member(port, "nic"), "settings");
	struct in_force result = {
		.name = string_of(port, "name"),
		.driver = string_of(port, "driver"),
		.roce = { (uint8_t)(number_of(roce, "priority") & (PRIORITY_COUNT - 1)),
			  (uint8_t)number_of(roce, "dscp") },
		.manages_roce = flag_of(roce, "managed"),
	};
	const struct nic_settings *settings = &result.settings;

	read_features(port, &result.values);
	read_settings(port, &result);
	renumber_rates(port, &result);
	/* The VLAN map is managed under PCP trust alone, which keeps a peer's DSCPs off the NIC. */
	result.trusts_dscp =
		!(settings->has & BIT(ITEM_VLAN_MAP)) && app_set_has_dscp(&result.values.app);
	result.mtu = settings->has & BIT(ITEM_MTU) ? settings->number[ITEM_MTU]
						   : (uint32_t)number_of(port, "mtu");
	result.ecn = settings->has & BIT(ITEM_ECN_NP)
			     ? settings->number[ITEM_ECN_NP] & BIT(result.roce.priority)
			     : result.values.pfc & BIT(result.roce.priority);
	result.keeps_pause = result.values.pfc && !(settings->has & BIT(ITEM_PAUSE)) &&
			     number_of(on_nic, nic_item_name(ITEM_PAUSE));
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
