/* A port's four views of each value, and its counters. */
#include "core/drivers/fit.h"
#include "core/findings/qos_path.h"
#include "core/findings/status.h"
#include "core/model/describe.h"
#include "report/json.h"

static json_t *pfc_or_null(const struct dcb_values *values, bool willing)
{
	return values->has[FEATURE_PFC] ? report_pfc(values->pfc, willing) : json_null();
}

static json_t *ets_or_null(const struct dcb_values *values)
{
	return values->has[FEATURE_ETS] ? report_ets(&values->ets) : json_null();
}

static json_t *apps_of(const struct app_set *set)
{
	return report_apps(set->entry, set->count);
}

/* A stand-in is not a NIC, and must not be shown as one. */
static const struct dcb_values *nic_values(const struct port_view *port)
{
	static const struct dcb_values none;

	return port->self.link->can_dcb ? &port->self.nic->values : &none;
}

static json_t *with_reason(json_t *json, const struct port_view *port, enum feature f,
			   enum nic_item item)
{
	put(json, "willing", json_boolean(port->self.policy->willing[f]));
	put(json, "source", report_string(port_source(port, f)));
	put(json, "reason", json_string(describe_reason(port->negotiation, &port->self, f).s));
	put(json, "nic_differs", json_boolean(port->upkeep.decision->differences & ITEM_BIT(item)));
	put(json, "error",
	    report_string(port->upkeep.errors->write[item] ? port_write_error(port, item).s
							   : NULL));
	return json;
}

static json_t *port_pfc(const struct port_view *port)
{
	const struct offer *offer = &port->peer->offer;
	bool willing = port->self.policy->willing[FEATURE_PFC];
	json_t *json = json_object();

	put(json, "local", pfc_or_null(&port->negotiation->local, willing));
	put(json, "peer", pfc_or_null(&offer->values, offer->pfc_willing));
	put(json, "operational", pfc_or_null(port_operational(port, FEATURE_PFC), willing));
	put(json, "nic", pfc_or_null(nic_values(port), willing));
	return with_reason(json, port, FEATURE_PFC, ITEM_PFC);
}

static json_t *port_ets(const struct port_view *port)
{
	const struct offer *offer = &port->peer->offer;
	json_t *json = json_object();

	put(json, "local", ets_or_null(&port->negotiation->local));
	put(json, "peer",
	    offer->has_ets_config ? report_ets(&offer->ets_config.tables) : json_null());
	put(json, "recommended", ets_or_null(&offer->values));
	put(json, "operational", ets_or_null(port_operational(port, FEATURE_ETS)));
	put(json, "nic", ets_or_null(nic_values(port)));
	return with_reason(json, port, FEATURE_ETS, ITEM_ETS);
}

/* In force, but of a kind that this driver does not take. */
static json_t *unsupported_apps(const struct port_view *port)
{
	struct nic_want want = port_want(port);
	struct app_set fitted = { 0 };
	struct app_set left = { 0 };
	json_t *json;

	fit_apps(&fitted, &want, &port->upkeep.ledger->rejected, port->self.nic, port->self.driver);
	for_each_app(e, &want.values.app) {
		if (port->self.link->can_dcb && !app_set_has(&fitted, *e))
			app_set_add(&left, *e);
	}
	json = apps_of(&left);
	app_set_clear(&fitted);
	app_set_clear(&left);
	return json;
}

static json_t *port_app(const struct port_view *port)
{
	json_t *json = json_object();

	put(json, "local", apps_of(&port->negotiation->local.app));
	put(json, "peer", apps_of(&port->peer->offer.values.app));
	put(json, "operational", apps_of(&port_operational(port, FEATURE_APP)->app));
	put(json, "nic", apps_of(&nic_values(port)->app));
	put(json, "unsupported", unsupported_apps(port));
	return with_reason(json, port, FEATURE_APP, ITEM_APP);
}

struct count {
	const char *key;
	uint32_t value;
};

static json_t *with_counters(json_t *json, const struct count *counters, size_t count)
{
	for (size_t i = 0; i < count; i++)
		put(json, counters[i].key, json_integer(counters[i].value));
	return json;
}

static json_t *port_lldp(const struct port_view *port, msec_t now)
{
	const struct lldp_stats *stats = &port->neighbors->stats;
	const struct count counters[] = {
		{ "frames_out", stats->frames_out },
		{ "frames_in", stats->frames_in },
		{ "frames_discarded", stats->frames_discarded },
		{ "frames_in_errors", stats->frames_in_errors },
		{ "tlvs_discarded", stats->tlvs_discarded },
		{ "tlvs_unrecognized", stats->tlvs_unrecognized },
		{ "ageouts", stats->ageouts },
		{ "length_errors", stats->length_errors },
		{ "neighbor_inserts", stats->inserts },
		{ "neighbor_deletes", stats->deletes },
		{ "neighbor_drops", stats->drops },
	};
	json_t *json = json_object();

	put(json, "transmitting", json_boolean(port->transmitting));
	put(json, "receiving", json_boolean(port->self.link->up));
	put(json, "too_many_neighbors", json_boolean(now < port->neighbors->too_many_until));
	put(json, "last_change_seconds_ago",
	    stats->inserts ? json_integer((json_int_t)((now - port->neighbors->changed_at) / 1000))
			   : json_null());
	return with_counters(json, counters, COUNT_OF(counters));
}

static json_t *port_nic(const struct port_view *port)
{
	const struct nic_stats *stats = port->upkeep.stats;
	const struct count counters[] = {
		{ "ets_cap", port->self.nic->ets_cap },
		{ "pfc_cap", port->self.nic->pfc_cap },
		{ "rounds", stats->rounds },
		{ "writes", stats->writes },
		{ "failures", stats->failures },
		{ "bounces", stats->bounces },
		{ "drifts", stats->drifts },
		{ "resets", stats->resets },
	};
	const char *owner = endpoint_firmware_owned(&port->self) ? "firmware" : "host";
	json_t *json;

	if (!link_has_nic(port->self.link))
		return json_null();
	json = json_pack("{sb ss sb so}", "dcb", port->self.link->can_dcb, "owner",
			 port->self.nic->has_mode ? owner : "unknown", "software_readback",
			 has_quirk(port->self.driver, QUIRK_SOFTWARE_READBACK), "settings",
			 report_nic_settings(&port->self.nic->settings));
	return with_counters(json, counters, COUNT_OF(counters));
}

/* The peer in use comes first. */
static json_t *port_neighbors(const struct port_view *port, enum detail detail, msec_t now)
{
	json_t *list = json_array();

	for_each_neighbor(n, port->neighbors)
		json_array_insert_new(list, n->id == port->peer->id ? 0 : json_array_size(list),
				      report_neighbor(n, detail, now));
	return list;
}

static json_t *port_head(const struct port_view *port, enum detail neighbors, msec_t now)
{
	json_t *json = json_object();

	put(json, "name", report_string(port->self.link->name));
	put(json, "state", report_string(port_state(port)));
	put(json, "writing", json_string(hands_name(port->upkeep.hands)));
	put(json, "link", report_string(port->self.link->up ? "up" : "down"));
	put(json, "dialect", report_string(port_dialect(port)));
	put(json, "neighbors", port_neighbors(port, neighbors, now));
	if (port->neighbors->last)
		put(json, "last_neighbor", report_neighbor(port->neighbors->last, neighbors, now));
	return json;
}

json_t *report_peers(const struct port_view *port, msec_t now)
{
	return port_head(port, DETAIL_TLVS, now);
}

/* A rollback cannot run this itself, since an entry makes the NIC trust DSCP. */
static json_t *dscp_repair(const struct port_view *port)
{
	struct text line = describe_command("dcb app add dev {port} dscp-prio", port->self.link);

	for (uint8_t dscp = 0; dscp < DSCP_COUNT; dscp++) {
		if (port->upkeep.ledger->strayed >> dscp & 1)
			text_add(&line, " %u:%u", dscp,
				 driver_default_priority(port->self.driver, port->self.nic, dscp));
	}
	return json_string(line.s);
}

static json_t *port_outline(const struct port_view *port, enum detail neighbors, msec_t now)
{
	json_t *json = port_head(port, neighbors, now);
	bool willing = port->self.policy->willing[FEATURE_PFC];
	json_t *pfc = json_object();

	put(pfc, "operational", pfc_or_null(port_operational(port, FEATURE_PFC), willing));
	put(pfc, "nic", pfc_or_null(nic_values(port), willing));
	if (link_lacks_dcb(port->self.link))
		put(pfc, "unverified", json_true());
	put(json, "pfc", pfc);
	if (port->upkeep.hands == HANDS_ROLLED_BACK && port->upkeep.ledger->strayed)
		put(json, "dscp_repair", dscp_repair(port));
	return json;
}

json_t *report_port_brief(const struct port_view *port, msec_t now)
{
	json_t *json = port_outline(port, DETAIL_LABEL, now);

	if (port->errors)
		put(json, "errors", json_integer(port->errors));
	return json;
}

json_t *report_port_counters(const struct port_view *port, msec_t now)
{
	json_t *json = port_outline(port, DETAIL_IDENTITY, now);

	put(json, "nic", port_nic(port));
	put(json, "counters", report_counters(port));
	put(json, "lldp", port_lldp(port, now));
	return json;
}

json_t *report_port(const struct port_view *port, msec_t now)
{
	json_t *json = port_head(port, DETAIL_IDENTITY, now);
	msec_t held_since = port->upkeep.held_since;

	put(json, "observe", json_boolean(port->self.policy->observe));
	put(json, "dcbx", json_boolean(port->self.policy->dcbx));
	put(json, "transmit",
	    json_boolean(policy_transmits(port->self.policy) && !port->self.parent));
	put(json, "lldp_policy",
	    json_pack("{sb ss so}", "transmit", port->self.policy->transmit, "port_id",
		      port->self.policy->port_id == PORT_ID_BY_NAME ? "name" : "mac", "chassis_id",
		      report_string(*port->self.policy->chassis_id ? port->self.policy->chassis_id
								   : NULL)));
	put(json, "own_default_route",
	    json_boolean(routes_have_own_default(&port->self.nic->routes)));
	put(json, "default_route", json_boolean(routes_have_default(&port->self.nic->routes)));
	put(json, "expected", json_boolean(port->self.policy->expect.given));
	put(json, "mac", json_string(describe_mac(port->self.link->mac).s));
	put(json, "driver",
	    report_string(port->self.link->driver[0] ? port->self.link->driver : NULL));
	put(json, "bus", report_string(port->self.link->bus[0] ? port->self.link->bus : NULL));
	if (port->self.parent)
		put(json, "function_of",
		    report_string(port->self.parent->name[0] ? port->self.parent->name : NULL));
	put(json, "mtu", json_integer(port->self.link->mtu));
	put(json, "pfc", port_pfc(port));
	put(json, "ets", port_ets(port));
	put(json, "app", port_app(port));
	put(json, "roce", report_roce(port));
	put(json, "settings", report_settings(port));
	put(json, "nic", port_nic(port));
	put(json, "counters", report_counters(port));
	put(json, "lldp", port_lldp(port, now));
	put(json, "path", report_path(port));
	put(json, "use", report_use(port, now));
	put(json, "pending_s",
	    json_integer(held_since ? (json_int_t)((now - earlier(held_since, now)) / 1000) : 0));
	report_add_verdict(json, port, false, now);
	return json;
}

json_t *report_function(const struct link_info *link)
{
	return json_pack("{so ss si}", "name", report_string(link->name), "link",
			 link->up ? "up" : "down", "mtu", link->mtu);
}

void report_add_functions(json_t *json, const struct port_view *port, json_t *here)
{
	size_t count = larger(port->self.nic->function_count, json_array_size(here));

	put(json, "functions",
	    json_pack("{sb si so}", "managed", port->self.policy->functions, "count", (int)count,
		      "here", here));
}

static json_t *string_or_null(const char *string)
{
	return string ? json_string(string) : json_null();
}

json_t *report_event(const struct port_event *event)
{
	return json_pack("{ss ss ss so so so ss}", "kind", event_kind_name(event->kind), "level",
			 level_name(event->level), "cause", cause_name(event->cause), "subject",
			 string_or_null(event->subject), "from", string_or_null(event->from), "to",
			 string_or_null(event->to), "message", event->message);
}
