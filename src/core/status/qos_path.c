#include "core/status/qos_path.h"

#include "core/dcb/describe.h"
#include "core/status/status.h"

uint8_t priority_of_dscp(const struct port_view *port, uint8_t dscp)
{
	return ledger_priority_of_dscp(&port->reconcile->ledger, port->self.driver, port->self.nic,
				       dscp);
}

struct path path_of_dscp(const struct port_view *port, uint8_t dscp)
{
	const struct dcb_values *peer = &port->peer->offer.values;
	const struct app_entry *ours =
		app_set_find(&port->self.nic->values.app, SELECTOR_DSCP, dscp);
	const struct app_entry *theirs = app_set_find(&peer->app, SELECTOR_DSCP, dscp);
	struct path path = { .dscp = dscp, .basis = PATH_PCP };

	if (port_trusts_dscp(port)) {
		path.basis = ours ? PATH_ENTRY : PATH_DEFAULT;
		path.priority = priority_of_dscp(port, dscp);
		path.lossless = port->self.nic->values.pfc & BIT(path.priority);
	}
	path.peer_known = peer->has[FEATURE_PFC] && !port->peer->offer.pfc_willing;
	path.peer_lossless = peer->pfc & BIT(theirs ? theirs->priority : path.priority);
	return path;
}

bool path_is_lossless(struct path path)
{
	return path.lossless && (!path.peer_known || path.peer_lossless);
}

struct text describe_path(const struct port_view *port, struct path path)
{
	const struct dcb_values *nic = &port->self.nic->values;
	uint8_t tc = nic->ets.prio_tc[path.priority];
	struct text text = text_of("DSCP %u ", path.dscp);

	if (path.basis == PATH_PCP) {
		text_add(&text, "is ignored: with no DSCP entry the NIC trusts PCP, and untagged "
				"traffic is on priority 0.");
		return text;
	}
	text_add(&text, "goes to priority %u%s", path.priority,
		 path.basis == PATH_DEFAULT ? " by default" : "");
	if (nic->has[FEATURE_ETS])
		text_add(&text, ", class %u (%s)", tc, describe_service(&nic->ets, tc).s);
	text_add(&text, ", which is %s here", path.lossless ? "lossless" : "lossy");
	if (path.peer_known)
		text_add(&text, " and %s at the switch", path.peer_lossless ? "lossless" : "lossy");
	text_add(&text, ". Its ToS is %u.", roce_tos(path.dscp));
	return text;
}

bool port_carries_roce(const struct port_view *port)
{
	return port->self.policy->dcbx && roce_is_carried(&port->self, &port->negotiation->oper.app,
							  &port->peer->offer.values.app);
}

/* Without DSCP trust, the NIC's own entry for the port number decides, and failing that PCP. */
static uint8_t priority_of_udp_port(const struct app_set *entries, uint8_t located)
{
	const struct app_entry *udp = app_set_find(entries, SELECTOR_UDP, ROCE_V2_PORT);
	const struct app_entry *entry =
		udp ? udp : app_set_find(entries, SELECTOR_PORT, ROCE_V2_PORT);

	if (!entry ||
	    app_set_has(entries, (struct app_entry){ entry->selector, located, ROCE_V2_PORT }))
		return located;
	return entry->priority % PRIORITY_COUNT;
}

uint8_t port_roce_priority(const struct port_view *port)
{
	struct roce roce = port_roce(port);

	return port_trusts_dscp(port)
		       ? priority_of_dscp(port, roce.dscp)
		       : priority_of_udp_port(&port->self.nic->values.app, roce.priority);
}

bool port_roce_untagged(const struct port_view *port)
{
	bool only_dscp = port->self.driver->selectors == BIT(SELECTOR_DSCP);

	return port->self.link->can_dcb && !port_trusts_dscp(port) &&
	       port->self.nic->vlan_count == 0 &&
	       (policy_trusts_pcp(port->self.policy) || only_dscp);
}

bool port_roce_mismapped(const struct port_view *port)
{
	const struct nic_state *nic = port->self.nic;
	struct roce roce = port_roce(port);

	roce.priority = port_roce_priority(port);
	return has_quirk(port->self.driver, QUIRK_ROCE_BY_VLAN_MAP) && nic->vlan_count > 0 &&
	       vlan_map_at(nic->settings.number[ITEM_VLAN_MAP],
			   roce_vlan_map_key(roce, port_trusts_dscp(port))) != roce.priority;
}

bool port_shows_pfc(const struct port_view *port)
{
	return port->self.parent ? port->self.parent->shows_pfc : !link_lacks_dcb(port->self.link);
}

bool port_dscp_lossless(const struct port_view *port, uint8_t dscp)
{
	uint8_t pfc = port->self.nic->values.pfc;

	if (port->self.parent)
		return port->self.parent->lossless_dscps >> dscp & 1;
	if (port_trusts_dscp(port))
		return pfc & BIT(priority_of_dscp(port, dscp));
	return pfc & BIT(port_roce_untagged(port) ? 0 : port_roce_priority(port));
}

bool port_roce_lossless(const struct port_view *port)
{
	uint32_t forced = nic_number(port->self.nic, ITEM_FORCED_CLASS);

	return !port_roce_mismapped(port) && !port->self.nic->iwarp &&
	       port_dscp_lossless(port, forced <= UINT8_MAX ? (uint8_t)(forced >> 2)
							    : port_roce(port).dscp);
}
