/* All that a neighbour's frame says, TLV by TLV, valid or not. */
#include "core/model/describe.h"
#include "core/protocol/lldp_text.h"
#include "report/json.h"

static json_t *label(struct label printable)
{
	return json_string_nocheck(printable.s);
}

static json_t *capability_names(unsigned mask)
{
	static const char *const names[] = { "other",  "repeater",  "bridge", "wlan-ap",
					     "router", "telephone", "docsis", "station",
					     "c-vlan", "s-vlan",    "tpmr" };
	json_t *list = json_array();

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (mask & BIT(i))
			json_array_append_new(list, json_string(names[i]));
	}
	return list;
}

static json_t *port_description(const struct lldpdu *pdu)
{
	return label(label_text(pdu->port_description));
}

static json_t *system_name(const struct lldpdu *pdu)
{
	return label(label_text(pdu->system_name));
}

static json_t *system_description(const struct lldpdu *pdu)
{
	return label(label_text(pdu->system_description));
}

static json_t *capabilities(const struct lldpdu *pdu)
{
	return json_pack("{so so}", "supported", capability_names(pdu->capabilities_supported),
			 "enabled", capability_names(pdu->capabilities_enabled));
}

static json_t *management_addresses(const struct lldpdu *pdu)
{
	json_t *list = json_array();

	for (size_t i = 0; i < pdu->management_count; i++) {
		const struct management_address *m = &pdu->management[i];

		json_array_append_new(list, label(label_address(m->family, m->address)));
	}
	return list;
}

static json_t *port_vlan(const struct lldpdu *pdu)
{
	return json_integer(pdu->port_vlan);
}

static json_t *vlans(const struct lldpdu *pdu)
{
	json_t *list = json_array();

	for (size_t i = 0; i < pdu->vlan_name_count; i++)
		json_array_append_new(list, json_pack("{si so}", "id", pdu->vlan_name[i].id, "name",
						      label(label_text(pdu->vlan_name[i].name))));
	return list;
}

static json_t *aggregation(const struct lldpdu *pdu)
{
	struct aggregation a =
		lldpdu_has(pdu, TLV_AGGREGATION) ? pdu->aggregation : pdu->aggregation_dot3;

	return json_pack("{sb sb sI}", "capable", a.status & AGGREGATION_CAPABLE, "active",
			 a.status & AGGREGATION_ACTIVE, "port_id", (json_int_t)a.port_id);
}

static json_t *mac_phy(const struct lldpdu *pdu)
{
	const struct mac_phy *phy = &pdu->mac_phy;

	return json_pack("{sb sb si si}", "autoneg_supported", phy->autoneg & 1, "autoneg_enabled",
			 phy->autoneg & 2, "advertised", phy->advertised, "mau_type",
			 phy->mau_type);
}

static json_t *frame_size(const struct lldpdu *pdu)
{
	return json_integer(pdu->frame_size);
}

static json_t *pfc(const struct lldpdu *pdu)
{
	json_t *json = report_pfc(pdu->pfc.enable, pdu->pfc.willing);

	put(json, "mbc", json_boolean(pdu->pfc.mbc));
	put(json, "cap", json_integer(pdu->pfc.cap));
	return json;
}

static json_t *ets(const struct lldpdu *pdu)
{
	json_t *json = report_ets(&pdu->ets_config.tables);

	put(json, "willing", json_boolean(pdu->ets_config.willing));
	put(json, "cbs", json_boolean(pdu->ets_config.cbs));
	put(json, "max_tcs", json_integer(pdu->ets_config.max_tcs));
	return json;
}

static json_t *ets_recommendation(const struct lldpdu *pdu)
{
	return report_ets(&pdu->ets_recommendation);
}

static json_t *app(const struct lldpdu *pdu)
{
	return report_apps(pdu->app, pdu->app_count);
}

static json_t *app_vlans(const struct lldpdu *pdu)
{
	json_t *list = json_array();

	for (const struct app_vlan *e = pdu->app_vlan; e < pdu->app_vlan + pdu->app_vlan_count; e++)
		json_array_append_new(list, json_pack("{ss si si}", "selector",
						      selector_name(e->selector, e->protocol),
						      "protocol", e->protocol, "vlan", e->vlan_id));
	return list;
}

static json_t *congestion(const struct lldpdu *pdu)
{
	return json_pack("{so so}", "priorities", report_priorities(pdu->congestion.enabled),
			 "ready", report_priorities(pdu->congestion.ready));
}

/* Takes over `value`. */
static json_t *cee_feature(struct cee_flags flags, json_t *value)
{
	if (!flags.present) {
		json_decref(value);
		return json_null();
	}
	put(value, "enabled", json_boolean(flags.enable));
	put(value, "willing", json_boolean(flags.willing));
	put(value, "error", json_boolean(flags.error));
	return value;
}

static json_t *eight_numbers(const uint8_t *n)
{
	return json_pack("[iiiiiiii]", n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7]);
}

static json_t *cee(const struct lldpdu *pdu)
{
	const struct cee *c = &pdu->cee;
	json_t *json = json_pack("{sI sI}", "seq", (json_int_t)c->control.seq_no, "ack",
				 (json_int_t)c->control.ack_no);
	json_t *entries = json_array();

	for (const struct cee_app *e = c->app; e < c->app + c->app_count; e++) {
		static const char *const selectors[] = { "ethertype", "port", "reserved",
							 "reserved" };

		json_array_append_new(entries,
				      json_pack("{ss si so}", "selector", selectors[e->selector],
						"protocol", e->protocol, "priorities",
						report_priorities(e->priorities)));
	}
	put(json, "groups",
	    cee_feature(c->groups.flags, json_pack("{so so}", "pgid", eight_numbers(c->groups.pgid),
						   "percent", eight_numbers(c->groups.percent))));
	put(json, "pfc", cee_feature(c->pfc.flags, report_pfc(c->pfc.enable, false)));
	put(json, "app", cee_feature(c->app_flags, json_pack("{so}", "entries", entries)));
	return json;
}

static json_t *unknown_tlvs(const struct lldpdu *pdu)
{
	json_t *list = json_array();

	for (size_t i = 0; i < pdu->unknown_count; i++)
		json_array_append_new(list,
				      json_pack("{si so}", "type", pdu->unknown[i].type, "value",
						label(label_octets(pdu->unknown[i].value))));
	return list;
}

static json_t *dialects(const struct lldpdu *pdu)
{
	json_t *list = json_array();

	if (pdu->present & TLVS_IEEE_DCBX)
		json_array_append_new(list, json_string("ieee"));
	if (lldpdu_has(pdu, TLV_CEE))
		json_array_append_new(list, json_string("cee"));
	if (lldpdu_has(pdu, TLV_CIN))
		json_array_append_new(list, json_string("cin"));
	return list;
}

#define ALWAYS 0 /* for a list, which is empty rather than null */

static const struct field {
	const char *key;
	uint32_t tlvs; /* null unless the frame has one of these */
	bool identifies;
	json_t *(*report)(const struct lldpdu *pdu);
} fields[] = {
	{ "system_name", BIT(TLV_SYSTEM_NAME), true, system_name },
	{ "port_description", BIT(TLV_PORT_DESCRIPTION), true, port_description },
	{ "dialects", ALWAYS, true, dialects },
	{ "system_description", BIT(TLV_SYSTEM_DESCRIPTION), false, system_description },
	{ "capabilities", BIT(TLV_CAPABILITIES), false, capabilities },
	{ "management_addresses", ALWAYS, false, management_addresses },
	{ "port_vlan", BIT(TLV_PORT_VLAN), false, port_vlan },
	{ "vlans", ALWAYS, false, vlans },
	{ "aggregation", BIT(TLV_AGGREGATION) | BIT(TLV_AGGREGATION_DOT3), false, aggregation },
	{ "mac_phy", BIT(TLV_MAC_PHY), false, mac_phy },
	{ "max_frame_size", BIT(TLV_FRAME_SIZE), true, frame_size },
	{ "pfc", BIT(TLV_PFC), false, pfc },
	{ "ets", BIT(TLV_ETS_CONFIG), false, ets },
	{ "ets_recommendation", BIT(TLV_ETS_RECOMMENDATION), false, ets_recommendation },
	{ "app", ALWAYS, false, app },
	{ "app_vlans", ALWAYS, false, app_vlans },
	{ "congestion_notification", BIT(TLV_CONGESTION), false, congestion },
	{ "cee", BIT(TLV_CEE), false, cee },
	{ "unknown_tlvs", ALWAYS, false, unknown_tlvs },
};

static json_t *tag(const struct ether_header *ether)
{
	if (!ether->tagged)
		return json_null();
	return json_pack("{si si}", "id", ether->vlan_id, "priority", ether->vlan_priority);
}

json_t *report_neighbor(const struct neighbor *neighbor, enum detail detail, msec_t now)
{
	bool full = detail == DETAIL_TLVS;
	msec_t left = neighbor->expires_at > now ? neighbor->expires_at - now : 0;
	json_t *json = json_object();
	struct lldpdu pdu;

	neighbor_decode(neighbor, &pdu);
	put(json, "label", json_string_nocheck(describe_sender(&pdu).s));
	if (detail == DETAIL_LABEL)
		return json;
	put(json, "chassis_id", label(label_chassis_id(pdu.chassis_id)));
	put(json, "port_id", label(label_port_id(pdu.port_id)));
	put(json, "ttl", json_integer(pdu.ttl));
	put(json, "source", json_string_nocheck(describe_mac(pdu.ether.source).s));
	put(json, "vlan_tag", tag(&pdu.ether));
	if (full) {
		put(json, "chassis_id_subtype", json_integer(pdu.chassis_id.subtype));
		put(json, "port_id_subtype", json_integer(pdu.port_id.subtype));
		put(json, "expires_in", json_integer((json_int_t)(left / 1000)));
	}
	for (const struct field *f = fields; f < fields + COUNT_OF(fields); f++) {
		if (full || f->identifies)
			put(json, f->key,
			    !f->tlvs || pdu.present & f->tlvs ? f->report(&pdu) : json_null());
	}
	return json;
}
