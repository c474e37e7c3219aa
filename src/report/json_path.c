/* The rest of the host's path, as far as it has figures. What is not known is null. */
#include "report/json.h"

static json_t *number_or_null(uint32_t number)
{
	return number ? json_integer(number) : json_null();
}

static json_t *text_or_null(const char *text)
{
	return report_string(*text ? text : NULL);
}

static json_t *pcie_link(unsigned width, unsigned speed)
{
	return width ? json_pack("{si sf}", "width", width, "gt_per_second", speed / 10.0)
		     : json_null();
}

static json_t *report_way(const struct lookup *way)
{
	bool routed = lookup_leads_out(way);

	return json_pack("{ss so so so}", "address", describe_prefix(&way->source).s, "interface",
			 report_string(way->interface), "route",
			 text_or_null(routed ? describe_network(&way->destination).s : ""),
			 "gateway", text_or_null(routed ? describe_host(&way->gateway).s : ""));
}

static json_t *report_addresses(const struct nic_state *nic)
{
	json_t *list = json_array();

	if (nic->way_ipv4.outcome)
		json_array_append_new(list, report_way(&nic->way_ipv4));
	if (nic->way_ipv6.outcome)
		json_array_append_new(list, report_way(&nic->way_ipv6));
	return list;
}

static json_t *report_optics(const struct optics *optics)
{
	json_t *json;

	if (!optics || optics->state != OPTICS_READ)
		return json_null();
	json = json_object();
	for (enum gauge_kind kind = 0; kind < GAUGE_COUNT; kind++) {
		const struct gauge *gauge = &optics->gauge[kind];

		put(json, gauge_name(kind),
		    json_pack("{sf sf sf sf}", "lowest", gauge_value(kind, gauge->lowest),
			      "highest", gauge_value(kind, gauge->highest), "low_alarm",
			      gauge_value(kind, gauge->limit[LOW_ALARM]), "high_alarm",
			      gauge_value(kind, gauge->limit[HIGH_ALARM])));
	}
	return json;
}

json_t *report_path(const struct port_view *port)
{
	const struct nic_state *nic = port->self.nic;
	bool has_rdma = nic_has_roce_device(nic);
	json_t *json;

	if (!nic->path_known)
		return json_null();
	json = json_object();
	put(json, "speed_mbit", number_or_null(nic->speed));
	put(json, "flaps", json_integer(port->symptoms->flaps));
	put(json, "firmware_version", text_or_null(nic->firmware_version.s));
	put(json, "driver_version", text_or_null(nic->driver_version.s));
	put(json, "pcie", pcie_link(nic->pcie_width, nic->pcie_speed));
	put(json, "pcie_capable", pcie_link(nic->pcie_width_max, nic->pcie_speed_max));
	put(json, "pcie_narrowest", pcie_link(nic->neck_width, nic->neck_speed));
	put(json, "iommu", text_or_null(nic->iommu.s));
	put(json, "optics", report_optics(port->counters ? &port->counters->optics : NULL));
	put(json, "has_address",
	    json_boolean(nic->direct_mtu || nic->vlan_mtu || nic_main_way(nic)->outcome));
	put(json, "addresses", report_addresses(nic));
	put(json, "bond_state",
	    report_string(port->self.link->bonded ? membership_name(nic->membership) : NULL));
	put(json, "vlan_mtu", number_or_null(nic->vlan_mtu));
	put(json, "rdma_active", json_boolean(nic->rdma_active));
	put(json, "has_gid", json_boolean(nic->has_gid));
	put(json, "gid_index",
	    nic->has_gid && nic->reach_known ? json_integer(nic->gid_index) : json_null());
	put(json, "rdma_mtu", number_or_null(has_rdma ? rdma_mtu_for(port->self.link->mtu) : 0));
	return json;
}
