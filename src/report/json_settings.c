/* RoCE's place, and the NIC's settings beyond DCBX. */
#include "core/findings/qos_path.h"
#include "core/findings/status.h"
#include "core/protocol/buffers.h"
#include "core/reconcile/settings.h"
#include "report/json.h"

static json_t *eight_numbers(const uint32_t *n)
{
	json_t *list = json_array();

	for_each_class(i)
		json_array_append_new(list, json_integer(n[i]));
	return list;
}

static json_t *setting_value(const struct nic_write *write)
{
	uint32_t of_priority[PRIORITY_COUNT];

	if (write->item == ITEM_RATES)
		return eight_numbers(write->rates.mbit);
	/* UNSET is -1, and MIXED -2. */
	if (item_at(write->item)->type == TYPE_NUMBER && write->number >= MIXED)
		return json_integer((int32_t)write->number);
	if (write->item != ITEM_BUFFERS)
		return json_integer(write->number);
	for_each_priority(p)
		of_priority[p] = write->buffers.of_priority[p];
	return json_pack("{so so}", "prio_buffer", eight_numbers(of_priority), "size",
			 eight_numbers(write->buffers.size));
}

json_t *report_nic_settings(const struct nic_settings *settings)
{
	json_t *json = json_object();

	for_each_item(item) {
		struct nic_write value = setting_of(settings, item);

		if (settings->has & ITEM_BIT(item))
			put(json, nic_item_name(item), setting_value(&value));
	}
	return json;
}

static uint32_t element(const json_t *list, size_t index)
{
	return (uint32_t)json_integer_value(json_array_get(list, index));
}

void read_nic_settings(const json_t *json, struct nic_settings *settings)
{
	for_each_item(item) {
		const json_t *value =
			item_is_setting(item) ? member(json, nic_item_name(item)) : NULL;
		struct nic_write write = { (uint8_t)item,
					   .number = (uint32_t)json_integer_value(value) };

		for (size_t i = 0; i < CLASS_COUNT && item == ITEM_RATES; i++)
			write.rates.mbit[i] = element(value, i);
		for (size_t i = 0; i < CLASS_COUNT && item == ITEM_BUFFERS; i++) {
			write.buffers.of_priority[i] =
				element(member(value, "prio_buffer"), i) % CLASS_COUNT;
			write.buffers.size[i] = element(member(value, "size"), i);
		}
		if (value)
			setting_store(settings, &write);
	}
}

static const char *why_unavailable(const struct port_view *port, enum nic_item item)
{
	if (!link_has_nic(port->self.link))
		return "Not available: there is no DCB NIC to program.";
	if (port->self.parent && item_at(item)->via != VIA_VLANS &&
	    item_at(item)->via != VIA_RDMA_CM)
		return "Not available: it belongs to the function's physical port.";
	if (port->self.nic->locked & ITEM_BIT(item))
		return "Not available: the kernel is locked down, which closes debugfs.";
	if (port->upkeep.ledger->unavailable & ITEM_BIT(item) && item_at(item)->via == VIA_KNOB)
		return "Not available: this firmware takes it from the DCB tables instead.";
	if (item_at(item)->via == VIA_VLANS)
		return "Not available: the port has no VLAN device yet.";
	if (item_at(item)->via != VIA_RDMA_CM)
		return "Not available with this driver.";
	if (port->self.nic->iwarp)
		return "Not available: the RDMA device speaks iWARP.";
	return port->self.nic->rdma.device[0]
		       ? "Not available until configfs is mounted and rdma_cm is loaded."
		       : "Not available: the port has no RDMA device yet.";
}

static struct text settings_reason(const struct endpoint *self, enum nic_item item)
{
	const char *reason = item_at(item)->reason;

	if (item == ITEM_BUFFERS && buffer_mode_of(self) == BUFFERS_AUTO)
		return describe_buffer_arithmetic(self);
	if (item == ITEM_PAUSE && self->policy->global_pause != PAUSE_AUTO)
		reason = NULL;
	if (item == ITEM_MTU && self->link->bonded)
		return text_of("Set by the policy. The bond gets it once all its members have it.");
	return text_of("%s", reason ? reason : "Set by the policy.");
}

static json_t *setting_row(const struct port_view *port, const struct nic_want *want,
			   enum nic_item item)
{
	struct nic_write wanted = setting_write(want, port->self.nic, port->self.driver, item);
	struct nic_write present = setting_of(&port->self.nic->settings, item);
	bool available = setting_available(port->self.nic, port->self.driver, item) &&
			 !(port->upkeep.ledger->unavailable & ITEM_BIT(item));
	bool barred = port->self.nic->locked & ITEM_BIT(item) && wanted.number != present.number;
	struct text reason = available && !barred ? settings_reason(&port->self, item)
						  : text_of("%s", why_unavailable(port, item));
	const char *state =
		port->upkeep.decision->differences & ITEM_BIT(item) ? "differs" : "applied";

	if (item == ITEM_BOND_MTU && wanted.number != present.number)
		state = "differs";
	if (available && item == ITEM_CABLE && port->self.driver->headroom &&
	    buffer_mode_of(&port->self) == BUFFERS_KEEP) {
		state = port->upkeep.decision->differences & ITEM_BIT(item) ? state : "unavailable";
		reason = text_of("It has no effect while the firmware sizes the buffers. Set "
				 "'buffers = auto'.");
	}
	if (port->upkeep.errors->write[item]) {
		state = "failed";
		text_add(&reason, " The write failed: %s.", port_write_error(port, item).s);
	}
	return json_pack("{ss ss ss so so ss ss}", "name", nic_item_name(item), "title",
			 nic_item_title(item), "operational", describe_write_value(&wanted).s,
			 "value", setting_value(&wanted), "nic",
			 available ? json_string(describe_write_value(&present).s) : json_null(),
			 "state", available && !barred ? state : "unavailable", "reason", reason.s);
}

/* What few NICs have is listed only for those that show it, unless the policy asks for it. */
static bool is_listed(const struct port_view *port, enum nic_item item)
{
	const struct port_policy *policy = port->self.policy;

	if (port->self.nic->settings.has & ITEM_BIT(item))
		return true;
	if (item == ITEM_VLAN_MAP)
		return policy_trusts_pcp(policy);
	return !item_at(item)->optional || policy->setting[item] != UNSET ||
	       (item == ITEM_FORCED_CLASS && policy->roce.force_tos);
}

json_t *report_settings(const struct port_view *port)
{
	struct nic_want want = port_want(port);
	json_t *rows = json_array();

	for_each_item(item) {
		if (want.settings.has & ITEM_BIT(item) && is_listed(port, item))
			json_array_append_new(rows, setting_row(port, &want, item));
	}
	return rows;
}

static struct text roce_reason(const struct port_view *port, struct roce roce)
{
	struct roce wanted = roce.basis == BASIS_HOST_MARK ? roce : port->negotiation->roce;
	struct text reason = describe_roce_basis(&port->self, wanted);

	if (!roce_same_place(roce, wanted))
		text_add(&reason, " The NIC has not been moved there yet.");
	if (policy_is_lossy(port->self.policy))
		text_add(&reason, " The policy says that it runs without PFC.");
	else if (!port_shows_pfc(port))
		text_add(&reason, " Whether that is lossless cannot be verified here.");
	return reason;
}

static json_t *dscp_list(uint64_t dscps)
{
	json_t *list = json_array();

	for (unsigned dscp = 0; dscp < DSCP_COUNT; dscp++) {
		if (dscps >> dscp & 1)
			json_array_append_new(list, json_integer(dscp));
	}
	return list;
}

json_t *report_roce(const struct port_view *port)
{
	const struct port_policy *policy = port->self.policy;
	const struct rdma_port *rdma =
		nic_has_roce_device(port->self.nic) ? &port->self.nic->rdma : NULL;
	const char *policy_trust = policy_trusts_pcp(policy) ? "pcp" : "dscp";
	const char *trust = port_trusts_dscp(port) ? "dscp" : "pcp";
	struct roce roce = port_roce(port);
	struct roce wanted = port_roce_wanted(port);
	json_t *json = json_object();

	put(json, "managed", json_boolean(policy_manages_roce(policy)));
	put(json, "meant", json_boolean(findings_meant_for_roce(port)));
	put(json, "priority", json_integer(roce.priority));
	put(json, "dscp", json_integer(roce.dscp));
	put(json, "wanted", json_pack("{si si}", "priority", wanted.priority, "dscp", wanted.dscp));
	put(json, "dscps", dscp_list(port_roce_dscps(port)));
	put(json, "levels", report_priorities(port_roce_levels(port)));
	put(json, "tos", json_integer(roce_tos(roce.dscp)));
	put(json, "trust", json_string(link_lacks_dcb(port->self.link) ? policy_trust : trust));
	put(json, "policy_trust", report_string(policy_manages_roce(policy) ? policy_trust : NULL));
	put(json, "lossless", json_boolean(port_roce_lossless(port)));
	put(json, "lossy_on_purpose", json_boolean(policy_is_lossy(policy)));
	put(json, "pfc_unverified", json_boolean(!port_shows_pfc(port)));
	put(json, "rdma_device", report_string(rdma ? rdma->device : NULL));
	put(json, "rdma_port", rdma ? json_integer(rdma->port) : json_null());
	put(json, "reason", json_string(roce_reason(port, roce).s));
	return json;
}
