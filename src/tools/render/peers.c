/* `dcbctl peer`: a line or more for each TLV of each neighbour. */
#include "core/model/describe.h"
#include "tools/render/render.h"

#define VALUE_COLUMN 22

static void line(struct page *page, const char *text)
{
	page_paragraph(page, VALUE_COLUMN, STYLE_PLAIN, text);
}

static const char *willingness(const json_t *json)
{
	return flag_of(json, "willing") ? "willing" : "not willing";
}

static struct text joined(const json_t *strings)
{
	struct text text = { 0 };

	for (size_t i = 0; i < json_array_size(strings); i++) {
		const char *string = json_string_value(json_array_get(strings, i));

		text_separate(&text, ", ");
		text_add(&text, "%s", string ? string : "");
	}
	return text.len ? text : text_of("none");
}

static struct text render_priorities(const json_t *list)
{
	uint8_t mask;

	return read_priorities(list, &mask) ? describe_priorities(mask) : text_of("-");
}

static void plain(struct page *page, const json_t *json)
{
	line(page, json_is_string(json) ? json_string_value(json)
					: text_of("%lld", json_integer_value(json)).s);
}

static void seconds(struct page *page, const json_t *json)
{
	line(page, text_of("%lld s", json_integer_value(json)).s);
}

static void tag(struct page *page, const json_t *json)
{
	line(page,
	     text_of("VLAN %lld, priority %lld", number_of(json, "id"), number_of(json, "priority"))
		     .s);
}

static void capabilities(struct page *page, const json_t *json)
{
	line(page, text_of("%s (supported: %s)", joined(member(json, "enabled")).s,
			   joined(member(json, "supported")).s)
			   .s);
}

static void vlan(struct page *page, const json_t *json)
{
	line(page, text_of("%lld %s", number_of(json, "id"), string_of(json, "name")).s);
}

static void aggregation(struct page *page, const json_t *json)
{
	if (flag_of(json, "active"))
		line(page, text_of("aggregated, ID %lld", number_of(json, "port_id")).s);
	else
		line(page, flag_of(json, "capable") ? "capable, not aggregated" : "not capable");
}

static void mac_phy(struct page *page, const json_t *json)
{
	line(page,
	     text_of("autonegotiation %s, MAU type %lld",
		     flag_of(json, "autoneg_enabled") ? "on" : "off", number_of(json, "mau_type"))
		     .s);
}

static void pfc(struct page *page, const json_t *json)
{
	line(page, text_of("priorities %s; %s; up to %lld classes",
			   render_priorities(member(json, "priorities")).s, willingness(json),
			   number_of(json, "cap"))
			   .s);
}

static void ets(struct page *page, const json_t *json)
{
	struct ets_tables tables;

	if (member(json, "max_tcs"))
		line(page, text_of("%s; up to %lld classes", willingness(json),
				   number_of(json, "max_tcs"))
				   .s);
	if (read_ets(json, &tables))
		line(page, describe_ets(&tables).s);
}

static void app(struct page *page, const json_t *json)
{
	struct app_entry entry;

	if (read_app(json, &entry))
		line(page, describe_app(entry).s);
}

static struct text protocol_of(const json_t *entry)
{
	return describe_protocol((uint8_t)selector_by_name(string_of(entry, "selector")),
				 (uint16_t)number_of(entry, "protocol"));
}

static void app_vlan(struct page *page, const json_t *json)
{
	line(page, text_of("%s -> VLAN %lld", protocol_of(json).s, number_of(json, "vlan")).s);
}

static void congestion(struct page *page, const json_t *json)
{
	line(page, text_of("congestion notification on priorities %s; ready on %s",
			   render_priorities(member(json, "priorities")).s,
			   render_priorities(member(json, "ready")).s)
			   .s);
}

static void cee_feature(struct page *page, const char *name, const json_t *feature)
{
	line(page,
	     text_of("%s: %s, %s%s", name, flag_of(feature, "enabled") ? "enabled" : "disabled",
		     willingness(feature), flag_of(feature, "error") ? ", Error bit set" : "")
		     .s);
}

static void cee_detail(struct page *page, struct text text)
{
	page_paragraph(page, VALUE_COLUMN + 2, STYLE_PLAIN, text.s);
}

static void cee_groups(struct page *page, const json_t *groups)
{
	for (json_int_t group = 0; group <= CLASS_UNLIMITED; group++) {
		json_int_t percent = json_integer_value(
			json_array_get(member(groups, "percent"), (size_t)group));
		unsigned members = 0;

		for_each_priority(p) {
			if (json_integer_value(json_array_get(member(groups, "pgid"), p)) == group)
				members |= BIT(p);
		}
		if (members || percent)
			cee_detail(page,
				   text_of("group %lld: %s, priorities %s", group,
					   group == CLASS_UNLIMITED ? "strict"
								    : text_of("%lld%%", percent).s,
					   describe_priorities(members).s));
	}
}

static void cee(struct page *page, const json_t *json)
{
	const json_t *entry;
	size_t i;

	line(page, text_of("sequence number %lld, acknowledges %lld", number_of(json, "seq"),
			   number_of(json, "ack"))
			   .s);
	if (member(json, "pfc")) {
		cee_feature(page, "PFC", member(json, "pfc"));
		cee_detail(page,
			   text_of("priorities %s",
				   render_priorities(member(member(json, "pfc"), "priorities")).s));
	}
	if (member(json, "groups")) {
		cee_feature(page, "Priority groups", member(json, "groups"));
		cee_groups(page, member(json, "groups"));
	}
	if (member(json, "app"))
		cee_feature(page, "Application", member(json, "app"));
	json_array_foreach(member(member(json, "app"), "entries"), i, entry)
		cee_detail(page, text_of("%s -> %s", protocol_of(entry).s,
					 render_priorities(member(entry, "priorities")).s));
}

static void unknown(struct page *page, const json_t *json)
{
	line(page, text_of("type %lld: %s", number_of(json, "type"), string_of(json, "value")).s);
}

/* A list is rendered element by element. */
static const struct field {
	const char *key, *label;
	void (*render)(struct page *page, const json_t *json);
} fields[] = {
	{ "chassis_id", "Chassis ID", plain },
	{ "port_id", "Port ID", plain },
	{ "source", "Source address", plain },
	{ "vlan_tag", "Tagged with", tag },
	{ "ttl", "Time to live", seconds },
	{ "expires_in", "Expires in", seconds },
	{ "system_name", "System name", plain },
	{ "system_description", "System description", plain },
	{ "port_description", "Port description", plain },
	{ "capabilities", "Capabilities", capabilities },
	{ "management_addresses", "Management address", plain },
	{ "port_vlan", "Port VLAN", plain },
	{ "vlans", "VLANs", vlan },
	{ "aggregation", "Aggregation", aggregation },
	{ "mac_phy", "MAC/PHY", mac_phy },
	{ "max_frame_size", "Maximum frame size", plain },
	{ "dialects", "DCBX dialects", plain },
	{ "pfc", "PFC", pfc },
	{ "ets", "ETS Configuration", ets },
	{ "ets_recommendation", "ETS Recommendation", ets },
	{ "app", "Application", app },
	{ "app_vlans", "Application VLAN", app_vlan },
	{ "congestion_notification", "802.1Qau", congestion },
	{ "cee", "CEE", cee },
	{ "unknown_tlvs", "Unknown TLVs", unknown },
};

static void render_neighbor(struct page *page, const json_t *neighbor)
{
	for (const struct field *f = fields; f < fields + COUNT_OF(fields); f++) {
		const json_t *value = member(neighbor, f->key);
		size_t count = json_is_array(value) ? json_array_size(value) : value != NULL;

		if (count > 0)
			page_cell(page, 2, VALUE_COLUMN - 3, STYLE_PLAIN, f->label);
		for (size_t i = 0; i < count; i++)
			f->render(page, json_is_array(value) ? json_array_get(value, i) : value);
	}
}

static void render_port(struct page *page, const struct reported_port *port)
{
	const json_t *neighbors = member(port->json, "neighbors");
	const json_t *neighbor;
	size_t i;

	if (json_array_size(neighbors) == 0)
		page_paragraph(page, 0, STYLE_HEADING, text_of("%s: no neighbour", port->name).s);
	json_array_foreach(neighbors, i, neighbor) {
		if (i > 0)
			page_newline(page);
		page_paragraph(page, 0, STYLE_HEADING,
			       text_of("%s: %s", port->name, string_of(neighbor, "label")).s);
		render_neighbor(page, neighbor);
	}
}

void render_peers(struct page *page, const json_t *ports)
{
	render_each(page, ports, render_port);
}
