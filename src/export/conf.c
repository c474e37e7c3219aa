/* A policy that describes the NICs as they are, so that loading it writes nothing. */
#include "config/print.h"
#include "core/dcb/describe.h"
#include "core/nic/ranges.h"
#include "core/reconcile/settings.h"
#include "export/export.h"
#include "report/in_force.h"

static const json_t *running(const json_t *port, const char *feature)
{
	return member(member(port, feature), member(port, "nic") ? "nic" : "operational");
}

static void take_ets(FILE *out, const json_t *port, struct dcb_values *local)
{
	local->has[FEATURE_ETS] = read_ets(running(port, "ets"), &local->ets);
	if (!local->has[FEATURE_ETS] || ets_is_plain(local->ets))
		return;
	fprintf(out, "# Left as it is, since a policy cannot express it: ETS %s\n",
		describe_ets(&local->ets).s);
	local->has[FEATURE_ETS] = false;
}

static void take_apps(FILE *out, const json_t *port, struct dcb_values *local)
{
	struct app_set listed = { 0 };

	local->has[FEATURE_APP] = read_apps(running(port, "app"), &listed);
	for_each_app(e, &listed) {
		bool twice = false;

		for_each_app(other, &listed)
			twice |= other != e && other->selector == e->selector &&
				 other->protocol == e->protocol;
		if (twice || !app_entry_valid(*e) || local->app.count == APP_TLV_MAX)
			fprintf(out, "# Left as it is, since a policy cannot express it: %s\n",
				describe_app(*e).s);
		else
			app_set_add(&local->app, *e);
	}
	app_set_clear(&listed);
}

static uint32_t number_if(const struct nic_settings *settings, enum nic_item item)
{
	bool expressible =
		settings->has & BIT(item) && number_in_range(item, settings->number[item]);

	return expressible ? settings->number[item] : UNSET;
}

static void take_settings(const struct nic_settings *settings, struct port_policy *policy)
{
	policy->mtu = number_if(settings, ITEM_MTU);
	policy->cable_length = number_if(settings, ITEM_CABLE);
	policy->storm_guard = number_if(settings, ITEM_STORM_GUARD);
	policy->global_pause = settings->number[ITEM_PAUSE] ? PAUSE_KEEP : PAUSE_OFF;
	policy->buffers = settings->buffers;
	policy->buffer_mode_given = policy->cable_length != UNSET;
	policy->has_rates = settings->has & BIT(ITEM_RATES) && policy->local.has[FEATURE_ETS];
	for_each_priority(p) {
		uint32_t mbit = settings->rates.mbit[policy->local.ets.prio_tc[p] % CLASS_COUNT];

		policy->rates.mbit[p] = mbit;
		if (settings->buffers.size[p])
			policy->buffer_mode = BUFFERS_BY_HAND;
	}
}

/* A `roce` section would manage all of these at once, and so could not leave each as it is. */
static void note_roce_settings(FILE *out, const struct nic_settings *settings)
{
	for (enum nic_item item = ITEM_ECN_NP; item < ITEM_COUNT; item++) {
		struct nic_write value = setting_of(settings, item);

		if (settings->has & BIT(item))
			fprintf(out, "# Left as it is, without a 'roce' section: %s\n",
				describe_write(&value).s);
	}
}

/* Whatever would mean something in a title becomes '?', which matches it. */
static struct text title_of(const char *name)
{
	struct text title = text_of("%s", name);

	for (char *c = title.s; (c = strpbrk(c, "\"$*[,")); c++)
		*c = '?';
	return title;
}

static void export_port(FILE *out, const json_t *port)
{
	struct port_policy policy = policy_default();
	struct dcb_values *local = &policy.local;
	struct nic_settings settings = { 0 };

	fputc('\n', out);
	read_nic_settings(member(member(port, "nic"), "settings"), &settings);
	local->has[FEATURE_PFC] =
		read_priorities(member(running(port, "pfc"), "priorities"), &local->pfc);
	take_ets(out, port, local);
	take_apps(out, port, local);
	take_settings(&settings, &policy);
	note_roce_settings(out, &settings);
	if (policy.global_pause == PAUSE_KEEP)
		fprintf(out,
			"# Global pause is on (%s). A policy cannot turn it on again; ethtool -A "
			"can.\n",
			describe_write_value(
				&(struct nic_write){ ITEM_PAUSE,
						     .number = settings.number[ITEM_PAUSE] })
				.s);
	for_each_feature(f)
		policy.willing[f] = false;
	policy_print(out, title_of(string_of(port, "name")).s, NULL, &policy);
	policy_clear(&policy);
}

enum status export_conf(FILE *out, const json_t *ports)
{
	const json_t *port;
	size_t i;

	json_array_foreach(ports, i, port) {
		if (strchr(string_of(port, "name"), '\\'))
			return cli_fail(STATUS_FAILED,
					"a policy cannot name the port '%s'; rename it",
					string_of(port, "name"));
	}
	fputs("# The ports as they are now. Loaded on this host, it writes nothing.\n"
	      "# Keys outside any section, such as metrics-listen, are not repeated here.\n",
	      out);
	json_array_foreach(ports, i, port)
		export_port(out, port);
	return STATUS_DONE;
}
