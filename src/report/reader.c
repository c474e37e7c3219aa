#include "report/reader.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "core/model/ets.h"
#include "core/model/objection.h"
#include "util/alloc.h"

/* `column` is one of the views of a value: "operational", "nic", "peer" or "recommended". */
static struct dcb_values read_column(const json_t *port, const char *column)
{
	struct dcb_values values = { 0 };

	values.has[FEATURE_PFC] = read_priorities(
		member(member(member(port, "pfc"), column), "priorities"), &values.pfc);
	values.has[FEATURE_ETS] = read_ets(member(member(port, "ets"), column), &values.ets);
	values.has[FEATURE_APP] = read_apps(member(member(port, "app"), column), &values.app);
	return values;
}

static struct reported_feature read_feature(const json_t *json)
{
	return (struct reported_feature){ string_of(json, "reason"), string_of(json, "error"),
					  flag_of(json, "willing"), flag_of(json, "nic_differs") };
}

static void read_managed(const json_t *rows, struct nic_settings *settings)
{
	json_t *values = json_object();
	const json_t *row;
	size_t i;

	json_array_foreach(rows, i, row)
		json_object_set(values, string_of(row, "name"), member(row, "value"));
	read_nic_settings(values, settings);
	json_decref(values);
}

static uint64_t read_dscps(const json_t *json)
{
	uint64_t dscps = (uint64_t)1 << (uint8_t)number_of(json, "dscp") % DSCP_COUNT;
	const json_t *dscp;
	size_t i;

	json_array_foreach(member(json, "dscps"), i, dscp)
		dscps |= (uint64_t)1 << (uint8_t)json_integer_value(dscp) % DSCP_COUNT;
	return dscps;
}

static uint8_t read_levels(const json_t *json)
{
	uint8_t levels = 0;

	read_priorities(member(json, "levels"), &levels);
	return (uint8_t)(levels | BIT((uint8_t)number_of(json, "priority") % PRIORITY_COUNT));
}

static struct roce read_place(const json_t *json)
{
	return (struct roce){ (uint8_t)number_of(json, "priority") % PRIORITY_COUNT,
			      (uint8_t)number_of(json, "dscp") % DSCP_COUNT };
}

static struct reported_roce read_roce(const json_t *json)
{
	return (struct reported_roce){
		.place = read_place(json),
		.meant = flag_of(json, "meant"),
		.dscps = read_dscps(json),
		.levels = read_levels(json),
		.managed = flag_of(json, "managed"),
		.lossless = flag_of(json, "lossless"),
		.lossy_on_purpose = flag_of(json, "lossy_on_purpose"),
		.pfc_unverified = flag_of(json, "pfc_unverified"),
		.nic_trusts_dscp = strcmp(string_of(json, "trust"), "dscp") == 0,
		.reason = string_of(json, "reason"),
		.rdma_device = string_of(json, "rdma_device"),
		.rdma_port = (uint32_t)number_of(json, "rdma_port"),
	};
}

/* A driver may have its classes under other numbers, and the rates go by those. */
static struct rates rates_by_class(const struct reported_port *port, const struct dcb_values *goal)
{
	struct rates rates = { 0 };

	if (!goal->has[FEATURE_ETS] || !port->nic.has[FEATURE_ETS])
		return port->managed.rates;
	for_each_priority(p)
		rates.mbit[goal->ets.prio_tc[p]] =
			port->managed.rates.mbit[port->nic.ets.prio_tc[p] % CLASS_COUNT];
	return rates;
}

static struct reported_goal read_goal(const struct reported_port *port, const json_t *roce)
{
	const struct nic_settings *managed = &port->managed;
	struct reported_goal goal = {
		.roce = read_place(member(roce, "wanted") ? member(roce, "wanted") : roce)
	};
	struct dcb_values *values = &goal.values;

	values_copy(values, &port->operational);
	values->has[FEATURE_ETS] = values->has[FEATURE_ETS] &&
				   ets_resolve_unlimited(&values->ets) && ets_is_plain(values->ets);
	app_set_fill(&values->app, &port->nic.app);
	goal.rates = rates_by_class(port, values);
	/* PCP trust keeps a peer's DSCP entries off the NIC. */
	goal.trusts_dscp = strcmp(string_of(roce, "policy_trust"), "pcp") != 0 &&
			   app_set_has_dscp(&values->app);
	goal.mtu = managed->has & ITEM_BIT(ITEM_MTU) ? managed->number[ITEM_MTU] : port->mtu;
	goal.ecn = (managed->has & ITEM_BIT(ITEM_ECN_NP) ? managed->number[ITEM_ECN_NP]
							 : values->pfc) &
		   BIT(goal.roce.priority);
	goal.pause = values->pfc && port->on_nic.number[ITEM_PAUSE]
			     ? port->on_nic.number[ITEM_PAUSE]
			     : UNSET;
	if (managed->has & ITEM_BIT(ITEM_PAUSE))
		goal.pause = managed->number[ITEM_PAUSE];
	return goal;
}

static struct reported_neighbor read_neighbor(const json_t *json)
{
	return (struct reported_neighbor){ json != NULL,
					   string_of(json, "label"),
					   string_of(json, "chassis_id"),
					   string_of(json, "system_name"),
					   string_of(json, "port_id"),
					   string_of(json, "port_description"),
					   (uint32_t)number_of(json, "max_frame_size") };
}

static struct reported_pcie read_pcie(const json_t *json)
{
	return (struct reported_pcie){ (uint32_t)number_of(json, "width"),
				       json_number_value(member(json, "gt_per_second")) };
}

static struct reported_path read_path(const json_t *json)
{
	const json_t *settings = member(json, "pcie_settings");

	return (struct reported_path){
		.speed = (uint32_t)number_of(json, "speed_mbit"),
		.vlan_mtu = (uint32_t)number_of(json, "vlan_mtu"),
		.pcie = read_pcie(member(json, "pcie")),
		.narrowest = read_pcie(member(json, "pcie_narrowest")),
		.max_read_request = (uint32_t)number_of(settings, "max_read_request"),
		.acs = flag_of(settings, "acs"),
		.relaxed_ordering = flag_of(settings, "relaxed_ordering"),
		.iommu = string_of(json, "iommu"),
		.address = string_of(json_array_get(member(json, "addresses"), 0), "address"),
		.gid_index = member(json, "gid_index") ? (int)number_of(json, "gid_index") : -1,
		.firmware_version = string_of(json, "firmware_version"),
		.driver_version = string_of(json, "driver_version"),
		.has_address = flag_of(json, "has_address"),
	};
}

struct reported_port reported_port_read(const json_t *json)
{
	struct reported_port port = {
		.name = string_of(json, "name"),
		.role = string_of(json, "role"),
		.waits_for = string_of(json, "waits_for"),
		.json = json,
		.mac = string_of(json, "mac"),
		.unproven = flag_of(json, "unproven"),
		.unheard = flag_of(json, "unheard"),
		.findings = member(json, "findings"),
		.chain = member(json, "chain"),
		.bond = string_of(json, "bond"),
		.plain = json_is_false(json_object_get(json, "dcbx")),
		.transmits = flag_of(json, "transmit"),
		.muted = json_is_false(json_object_get(member(json, "lldp_policy"), "transmit")),
		.named_by_name =
			strcmp(string_of(member(json, "lldp_policy"), "port_id"), "name") == 0,
		.chassis_id = string_of(member(json, "lldp_policy"), "chassis_id"),
		.default_route = flag_of(json, "default_route"),
		.shares_default = flag_of(json, "default_route") &&
				  json_is_false(json_object_get(json, "own_default_route")),
		.is_function = json_object_get(json, "function_of"),
		.driver = string_of(json, "driver"),
		.bus = string_of(json, "bus"),
		.state = string_of(json, "state"),
		.dialect = string_of(json, "dialect"),
		.link_up = strcmp(string_of(json, "link"), "up") == 0,
		.settled = flag_of(json, "settled"),
		.has_nic = member(json, "nic"),
		.mtu = (uint32_t)number_of(json, "mtu"),
		.local = read_column(json, "local"),
		.peer_willing = flag_of(member(member(json, "pfc"), "peer"), "willing"),
		.operational = read_column(json, "operational"),
		.nic = read_column(json, "nic"),
		.peer = read_column(json, "peer"),
		.recommended = read_column(json, "recommended"),
		.neighbor = read_neighbor(json_array_get(member(json, "neighbors"), 0)),
		.last_neighbor = read_neighbor(member(json, "last_neighbor")),
		.path = read_path(member(json, "path")),
		.errors = count_findings(member(json, "findings"), LEVEL_ERROR),
		.warnings = count_findings(member(json, "findings"), LEVEL_WARNING),
	};

	/* A saved report of an earlier release has no chain. `check --dscp` adds an error to one.
	 */
	port.ready = !json_is_false(member(json, "ready")) && port.errors == 0;
	port.leaf =
		port.neighbor.present ? port.neighbor.chassis_id : port.last_neighbor.chassis_id;
	port.leaf = *port.leaf ? port.leaf : string_of(member(json, "roce"), "chassis_id");
	read_managed(member(json, "settings"), &port.managed);
	read_nic_settings(member(member(json, "nic"), "settings"), &port.on_nic);
	port.roce = read_roce(member(json, "roce"));
	port.goal = read_goal(&port, member(json, "roce"));
	for_each_feature(f)
		port.feature[f] = read_feature(member(json, feature_key(f)));
	return port;
}

struct counter_sample reported_counters(const json_t *port)
{
	static const char global[] = "global_";
	struct counter_sample sample = { 0 };
	const json_t *row;
	size_t i;

	json_array_foreach(member(port, "counters"), i, row) {
		const char *name = string_of(row, "name");
		unsigned slot = member(row, "priority")
					? (unsigned)number_of(row, "priority") % PRIORITY_COUNT
					: WHOLE_PORT;

		if (strncmp(name, global, strlen(global)) == 0) {
			name += strlen(global);
			slot = GLOBAL_PAUSE;
		}
		for (enum counter c = 0; c < COUNTER_COUNT; c++) {
			if (strcmp(name, counter_name(c)) == 0)
				counter_sample_set(&sample, c, slot,
						   (uint64_t)number_of(row, "total"));
		}
	}
	return sample;
}

struct reported_ports reported_ports_read(const json_t *reply)
{
	const json_t *list = member(reply, "ports");
	struct reported_ports ports = { allocate(json_array_size(list) * sizeof(*ports.list)),
					json_array_size(list), member(reply, "findings"),
					count_findings(member(reply, "findings"), LEVEL_ERROR),
					count_findings(member(reply, "findings"), LEVEL_WARNING) };

	for (size_t i = 0; i < ports.count; i++)
		ports.list[i] = reported_port_read(json_array_get(list, i));
	return ports;
}

static enum level severity_of(const json_t *finding)
{
	return strcmp(string_of(finding, "severity"), level_name(LEVEL_ERROR)) == 0 ? LEVEL_ERROR
										    : LEVEL_WARNING;
}

struct reported_finding reported_finding_at(const json_t *list, size_t index)
{
	static const char *const line_keys[] = { "policy", "command", "look" };
	const json_t *json = json_array_get(list, index);
	struct reported_finding f = { json ? string_of(json, "id") : NULL,
				      string_of(json, "evidence"),
				      string_of(json, "fix"),
				      "",
				      string_of(json, "port"),
				      string_of(json, "role"),
				      string_of(json, "bond"),
				      member(json, "lent"),
				      severity_of(json),
				      severity_of(json),
				      flag_of(json, "accepted"),
				      member(json, "caused_by"),
				      member(json, "mac"),
				      index };

	for (size_t i = 0; !*f.line && i < COUNT_OF(line_keys); i++)
		f.line = string_of(json, line_keys[i]);
	while (!f.follows && member(json = json_array_get(list, ++index), "caused_by"))
		f.worst = severity_of(json) == LEVEL_ERROR ? LEVEL_ERROR : f.worst;
	return f;
}

struct reported_link reported_link_at(const struct reported_port *port, size_t index)
{
	const json_t *json = json_array_get(port->chain, index);

	return (struct reported_link){ json ? string_of(json, "link") : NULL,
				       string_of(json, "state"), string_of(json, "evidence"),
				       flag_of(json, "blocks"), index };
}

size_t count_findings(const json_t *findings, enum level severity)
{
	size_t count = 0;

	for_each_finding(f, findings)
		count += f.severity == severity && !f.accepted;
	return count;
}

bool reported_as_stalled(const json_t *findings)
{
	return finding_named(string_of(json_array_get(findings, 0), "id")) == FINDING_AGENT_STALLED;
}

static bool has_error_about(const json_t *findings, const char *port)
{
	for_each_finding(f, findings) {
		if (f.severity == LEVEL_ERROR && !f.accepted && f.of_known_port &&
		    strcmp(f.port, port) == 0)
			return true;
	}
	return false;
}

size_t reported_lent_count(const json_t *findings)
{
	size_t count = 0;

	for (size_t i = 0; i < json_array_size(findings); i++)
		count += member(json_array_get(findings, i), "lent") != NULL;
	return count;
}

struct reported_ports reported_ports_with_lent(const struct reported_ports *ports)
{
	struct reported_ports all = *ports;

	all.list = allocate((all.count + reported_lent_count(all.findings)) * sizeof(*all.list));
	memcpy(all.list, ports->list, all.count * sizeof(*all.list));
	for_each_finding(f, all.findings) {
		struct reported_port *port = &all.list[all.count];

		if (!f.lent)
			continue;
		*port = reported_port_read(f.lent);
		reported_port_clear(port);
		port->lent = true;
		port->ready = !has_error_about(all.findings, port->name);
		all.count++;
	}
	return all;
}

bool host_is_ready(size_t ports, size_t ready_ports, const json_t *findings)
{
	return ports + reported_lent_count(findings) > 0 && ready_ports == ports &&
	       count_findings(findings, LEVEL_ERROR) == 0;
}

bool reported_ports_ready(const struct reported_ports *ports)
{
	size_t ready = 0;

	for_each_port(port, ports)
		ready += port->ready;
	return host_is_ready(ports->count, ready, ports->findings);
}

bool reported_finding_covers(struct reported_finding finding, const char *port)
{
	for (const char *title = finding.port; *title; title += strspn(title, " ")) {
		size_t len = strcspn(title, " ");

		if (fnmatch(text_of("%.*s", (int)len, title).s, port, 0) == 0)
			return true;
		title += len;
	}
	return false;
}

void reported_port_clear(struct reported_port *port)
{
	values_clear(&port->local);
	values_clear(&port->goal.values);
	values_clear(&port->operational);
	values_clear(&port->nic);
	values_clear(&port->peer);
	values_clear(&port->recommended);
}

void reported_ports_clear(struct reported_ports *ports)
{
	for (size_t i = 0; i < ports->count; i++)
		reported_port_clear(&ports->list[i]);
	free(ports->list);
	*ports = (struct reported_ports){ 0 };
}

/* A request may give a name in the escaped form in which we print it. */
static bool name_fits(const char *word, const char *name)
{
	return name && *name &&
	       (strcmp(name, word) == 0 || fnmatch(word, name, FNM_NOESCAPE) == 0 ||
		(strchr(word, '\\') && strcmp(text_escaped(name).s, word) == 0));
}

bool port_word_fits(const char *word, const char *name, const char *bond, const char *role)
{
	return name_fits(word, name) || name_fits(word, bond) ||
	       (*word == '@' && *role && strcmp(word + 1, role) == 0);
}
