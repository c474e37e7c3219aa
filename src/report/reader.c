#include "report/reader.h"

#include <fnmatch.h>
#include <stdlib.h>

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

static struct reported_roce read_roce(const json_t *json, const struct nic_settings *managed)
{
	/* The first release does not give the policy's trust, but has this row just under PCP. */
	bool pcp = json_object_get(json, "policy_trust")
			   ? strcmp(string_of(json, "policy_trust"), "pcp") == 0
			   : managed->has & ITEM_BIT(ITEM_VLAN_MAP);

	return (struct reported_roce){
		.place = { (uint8_t)number_of(json, "priority") % PRIORITY_COUNT,
			   (uint8_t)number_of(json, "dscp") % DSCP_COUNT },
		.meant = flag_of(json, "meant"),
		.dscps = read_dscps(json),
		.levels = read_levels(json),
		.managed = flag_of(json, "managed"),
		.lossless = flag_of(json, "lossless"),
		.lossy_on_purpose = flag_of(json, "lossy_on_purpose"),
		.pfc_unverified = flag_of(json, "pfc_unverified"),
		.nic_trusts_dscp = strcmp(string_of(json, "trust"), "dscp") == 0,
		.policy_trusts_pcp = pcp,
		.rdma_device = string_of(json, "rdma_device"),
		.rdma_port = (uint32_t)number_of(json, "rdma_port"),
	};
}

static struct reported_neighbor read_neighbor(const json_t *json)
{
	return (struct reported_neighbor){ json != NULL,
					   string_of(json, "chassis_id"),
					   string_of(json, "system_name"),
					   string_of(json, "port_id"),
					   string_of(json, "port_description"),
					   (uint32_t)number_of(json, "max_frame_size") };
}

static struct reported_path read_path(const json_t *json)
{
	return (struct reported_path){
		.speed = (uint32_t)number_of(json, "speed_mbit"),
		.vlan_mtu = (uint32_t)number_of(json, "vlan_mtu"),
		.pcie_width = (uint32_t)number_of(member(json, "pcie"), "width"),
		.pcie_speed = json_number_value(member(member(json, "pcie"), "gt_per_second")),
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
		.expected = flag_of(json, "expected"),
		.chain = member(json, "chain"),
		.bond = string_of(json, "bond"),
		.plain = json_is_false(json_object_get(json, "dcbx")),
		.transmits = member(json, "transmit") ? flag_of(json, "transmit")
						      : !flag_of(json, "observe"),
		.muted = json_is_false(json_object_get(member(json, "lldp_policy"), "transmit")),
		.named_by_name =
			strcmp(string_of(member(json, "lldp_policy"), "port_id"), "name") == 0,
		.chassis_id = string_of(member(json, "lldp_policy"), "chassis_id"),
		.default_route = flag_of(json, "default_route"),
		.is_function = json_object_get(json, "function_of"),
		.driver = string_of(json, "driver"),
		.bus = string_of(json, "bus"),
		.state = string_of(json, "state"),
		.dialect = string_of(json, "dialect"),
		.link_up = strcmp(string_of(json, "link"), "up") == 0,
		.settled = flag_of(json, "settled"),
		.has_nic = member(json, "nic"),
		.mtu = (uint32_t)number_of(json, "mtu"),
		.operational = read_column(json, "operational"),
		.nic = read_column(json, "nic"),
		.peer = read_column(json, "peer"),
		.recommended = read_column(json, "recommended"),
		.neighbor = read_neighbor(json_array_get(member(json, "neighbors"), 0)),
		.path = read_path(member(json, "path")),
		.errors = count_findings(json, LEVEL_ERROR),
		.warnings = count_findings(json, LEVEL_WARNING),
	};

	/* A saved report of an earlier release has no chain. `check --dscp` adds an error to one.
	 */
	port.ready = !json_is_false(member(json, "ready")) && port.errors == 0;
	read_managed(member(json, "settings"), &port.managed);
	read_nic_settings(member(member(json, "nic"), "settings"), &port.on_nic);
	port.roce = read_roce(member(json, "roce"), &port.managed);
	return port;
}

struct reported_ports reported_ports_read(const json_t *reply)
{
	const json_t *list = member(reply, "ports");
	struct reported_ports ports = { allocate(json_array_size(list) * sizeof(*ports.list)),
					json_array_size(list), member(reply, "findings"),
					count_findings(reply, LEVEL_ERROR),
					count_findings(reply, LEVEL_WARNING) };

	for (size_t i = 0; i < ports.count; i++)
		ports.list[i] = reported_port_read(json_array_get(list, i));
	return ports;
}

bool reported_finding_fails(const json_t *finding)
{
	return !flag_of(finding, "accepted") &&
	       strcmp(string_of(finding, "severity"), level_name(LEVEL_ERROR)) == 0;
}

/* With `port` NULL, whatever they are about. */
static bool any_fails(const json_t *findings, const char *port)
{
	const json_t *finding;
	size_t i;

	json_array_foreach(findings, i, finding) {
		if (reported_finding_fails(finding) &&
		    (!port ||
		     (member(finding, "mac") && strcmp(string_of(finding, "port"), port) == 0)))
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
	const json_t *finding;
	size_t i;

	all.list = allocate((all.count + reported_lent_count(all.findings)) * sizeof(*all.list));
	memcpy(all.list, ports->list, all.count * sizeof(*all.list));
	json_array_foreach(all.findings, i, finding) {
		struct reported_port *port = &all.list[all.count];

		if (!member(finding, "lent"))
			continue;
		*port = reported_port_read(member(finding, "lent"));
		reported_port_clear(port);
		port->lent = true;
		port->ready = !any_fails(all.findings, port->name);
		all.count++;
	}
	return all;
}

bool host_is_ready(size_t ports, size_t ready_ports, const json_t *findings)
{
	return ports + reported_lent_count(findings) > 0 && ready_ports == ports &&
	       !any_fails(findings, NULL);
}

bool reported_ports_ready(const struct reported_ports *ports)
{
	size_t ready = 0;

	for_each_port(port, ports)
		ready += port->ready;
	return host_is_ready(ports->count, ready, ports->findings);
}

bool reported_finding_covers(const json_t *finding, const char *port)
{
	for (const char *title = string_of(finding, "port"); *title; title += strspn(title, " ")) {
		size_t len = strcspn(title, " ");

		if (fnmatch(text_of("%.*s", (int)len, title).s, port, 0) == 0)
			return true;
		title += len;
	}
	return false;
}

void reported_port_clear(struct reported_port *port)
{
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
