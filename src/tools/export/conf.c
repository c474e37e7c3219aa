/*
 * A record of the NICs as they are, in the form of a policy. Loading it writes nothing now, and
 * later brings all of it back.
 */
#include "config/print.h"
#include "core/model/describe.h"
#include "core/model/objection.h"
#include "core/model/ranges.h"
#include "tools/export/export.h"

static bool is_expressible(struct ets_tables ets)
{
	for_each_class(tc)
		ets.tc_tsa[tc] = ets.tc_tsa[tc] == TSA_VENDOR ? TSA_STRICT : ets.tc_tsa[tc];
	return ets_is_plain(ets);
}

static void take_ets(FILE *out, const struct dcb_values *running, struct dcb_values *local)
{
	values_take(local, running, FEATURE_ETS);
	if (!local->has[FEATURE_ETS] || is_expressible(local->ets))
		return;
	fprintf(out, "# Left as it is, since a policy cannot express it: ETS %s\n",
		describe_ets(&local->ets).s);
	local->has[FEATURE_ETS] = false;
}

static void take_apps(FILE *out, const struct dcb_values *running, struct dcb_values *local)
{
	local->has[FEATURE_APP] = running->has[FEATURE_APP];
	for_each_app(e, &running->app) {
		bool twice = false;

		for_each_app(other, &running->app)
			twice |= other != e && other->selector == e->selector &&
				 other->protocol == e->protocol;
		if (twice || !app_entry_valid(*e) || local->app.count == APP_TLV_MAX)
			fprintf(out, "# Left as it is, since a policy cannot express it: %s\n",
				describe_app(*e).s);
		else
			app_set_add(&local->app, *e);
	}
}

static uint32_t number_if(const struct nic_settings *settings, enum nic_item item)
{
	bool expressible =
		settings->has & ITEM_BIT(item) && number_in_range(item, settings->number[item]);

	if (!expressible)
		return UNSET;
	return settings->number[item] == UNSET ? CLEARED : settings->number[item];
}

static void take_settings(const struct nic_settings *settings, struct port_policy *policy)
{
	for_each_item(item) {
		if (item_section(item) && item_section(item) != SECTION_ROCE)
			policy->setting[item] = number_if(settings, item);
	}
	if (settings->has & ITEM_BIT(ITEM_PAUSE))
		policy->global_pause = (uint8_t)(PAUSE_OFF + (settings->number[ITEM_PAUSE] &
							      (PAUSE_RX | PAUSE_TX)));
	policy->buffers = settings->buffers;
	policy->buffer_mode_given = policy->setting[ITEM_CABLE] != UNSET;
	policy->has_rates = settings->has & ITEM_BIT(ITEM_RATES) && policy->local.has[FEATURE_ETS];
	for_each_priority(p) {
		uint32_t mbit = settings->rates.mbit[policy->local.ets.prio_tc[p] % CLASS_COUNT];

		policy->rates.mbit[p] = mbit;
		if (settings->buffers.size[p])
			policy->buffer_mode = BUFFERS_BY_HAND;
	}
}

/* A VLAN's map belongs to the VLAN's own configuration, and a function's settings to its user. */
static void note_others(FILE *out, const struct nic_settings *settings)
{
	for_each_item(item) {
		struct nic_write value = setting_of(settings, item);

		if (settings->has & ITEM_BIT(item) &&
		    (item_at(item)->roce == ROCE_MARK ? !item_section(item)
						      : item_section(item) == SECTION_ROCE))
			fprintf(out, "# Not part of this record: %s\n", describe_write(&value).s);
	}
}

static void take_nic(FILE *out, const struct reported_port *port, struct port_policy *policy)
{
	const struct dcb_values *running = reported_running(port);

	values_take(&policy->local, running, FEATURE_PFC);
	take_ets(out, running, &policy->local);
	take_apps(out, running, &policy->local);
	take_settings(&port->on_nic, policy);
	note_others(out, &port->on_nic);
	policy->app_exclusive =
		policy->local.has[FEATURE_APP] && policy->local.app.count == running->app.count;
	for_each_feature(f)
		policy->willing[f] = false;
}

static void export_port(FILE *out, const struct reported_port *port)
{
	struct port_policy policy = policy_default();

	fputc('\n', out);
	policy.dcbx = !port->plain;
	policy.transmit = !port->muted;
	policy.port_id = port->named_by_name ? PORT_ID_BY_NAME : PORT_ID_BY_MAC;
	set_string(policy.chassis_id, sizeof(policy.chassis_id), port->chassis_id);
	if (policy.dcbx)
		take_nic(out, port, &policy);
	policy_print(out, policy_title(port->name).s, NULL, &policy);
	policy_clear(&policy);
}

enum status export_conf(FILE *out, const struct export_request *request)
{
	for_each_port(port, request->ports) {
		if (strchr(port->name, '\\'))
			return cli_fail(STATUS_FAILED,
					"a policy cannot name the port '%s'; rename it",
					port->name);
	}
	fputs("# The ports as they are now. Loaded on this host, it writes nothing.\n"
	      "# Keys outside any section, such as metrics-listen, are not repeated here.\n",
	      out);
	for_each_port(port, request->ports)
		export_port(out, port);
	return STATUS_DONE;
}
