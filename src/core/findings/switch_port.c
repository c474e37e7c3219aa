/* Findings about what the neighbour says of its port beside DCBX: frame size, VLANs and bond. */
#include "core/findings/judging.h"

#define ETHER_MTU 1500
/* The header and the checksum, which some switches count in their frame size. */
#define FRAME_OVERHEAD 18

static bool fix_mtu(const struct port_view *port, struct finding *f, uint32_t mtu,
		    uint32_t frame_size)
{
	/* A bond has the largest MTU of its members, so one member's section cannot lower it. */
	bool ours = link_has_nic(port->self.link) && !port->self.policy->observe &&
		    !port->self.link->bonded && frame_size >= ETHER_MTU + FRAME_OVERHEAD;

	finding_fix(f, "Raise the switch port's MTU to at least %u, or lower this port's%s", mtu,
		    ours ? ":" : ".");
	return !ours || finding_policy(f, port, "mtu = %u", frame_size - FRAME_OVERHEAD);
}

static bool is_too_small(const struct port_view *port, const struct neighbor *n, uint32_t mtu,
			 struct finding *f)
{
	if (n->stale || !n->frame_size || n->frame_size >= mtu ||
	    (port->peer->present && n->id != port->peer->id))
		return false;
	text_add(&f->evidence, "Our MTU is %u, but the peer %s frames of at most %u octets.", mtu,
		 n == port->neighbors->last ? "was last known to take" : "takes", n->frame_size);
	return fix_mtu(port, f, mtu, n->frame_size);
}

/* Switches disagree on whether the figure counts the header, so only one below the MTU is sure. */
static bool mtu_mismatch(const struct port_view *port, msec_t now, struct finding *f)
{
	uint32_t wanted = port->self.policy->setting[ITEM_MTU];
	bool unwritten =
		(!link_has_nic(port->self.link) || port->self.simulated) && wanted != UNSET;
	uint32_t mtu = (uint32_t)larger(port->self.link->mtu, unwritten ? wanted : 0);

	if (decision_held_for(port->upkeep.decision, HELD_FOR_FRAME_SIZE) &&
	    !port->self.policy->observe && neighbors_best_known(port->neighbors, 0)) {
		text_add(&f->evidence,
			 "The policy's MTU is %u, but the peer takes frames of at most %u octets.",
			 port->self.policy->setting[ITEM_MTU], port->upkeep.frame_size);
		return fix_mtu(port, f, wanted, port->upkeep.frame_size);
	}
	for_each_neighbor(n, port->neighbors) {
		if (is_too_small(port, n, mtu, f))
			return true;
	}
	return port->neighbors->last && is_too_small(port, port->neighbors->last, mtu, f);
}

static bool has_own_wire_for_roce(const struct port_view *port)
{
	return port->self.nic->path_known && !port->self.parent && findings_meant_for_roce(port);
}

/* False if the answer does not matter, or there is no one neighbour to ask. */
static bool decode_neighbor(const struct port_view *port, struct lldpdu *pdu)
{
	if (!has_own_wire_for_roce(port) || port->neighbors->count != 1 ||
	    port->neighbors->list->stale)
		return false;
	neighbor_decode(port->neighbors->list, pdu);
	return true;
}

static bool lists_vlan(const struct lldpdu *pdu, uint32_t id)
{
	for (size_t i = 0; i < pdu->vlan_name_count; i++) {
		if (pdu->vlan_name[i].id == id)
			return true;
	}
	return lldpdu_has(pdu, TLV_PORT_VLAN) && pdu->port_vlan == id;
}

/* A switch that names only its untagged VLAN, or more than we keep, has given no whole list. */
static bool lists_all_vlans(const struct lldpdu *pdu)
{
	return pdu->vlan_name_count > 0 && pdu->vlan_name_count < LLDP_VLAN_NAME_MAX &&
	       !(pdu->vlan_name_count == 1 && lldpdu_has(pdu, TLV_PORT_VLAN) &&
		 pdu->port_vlan == pdu->vlan_name[0].id);
}

static bool vlan_unlisted(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct addressed_vlans *vlans = &port->self.nic->addressed_vlans;
	struct lldpdu pdu;

	if (!vlans->count || !decode_neighbor(port, &pdu) || !lists_all_vlans(&pdu))
		return false;
	for (const struct vlan_egress *v = vlans->vlan;
	     v < vlans->vlan + smaller(vlans->count, LISTED_VLANS); v++) {
		if (!v->id || lists_vlan(&pdu, v->id))
			continue;
		text_add(&f->evidence,
			 "%s has an address on VLAN %u, which is not among the %zu that the switch "
			 "port lists.",
			 text_escaped(v->name.s).s, v->id, pdu.vlan_name_count);
		finding_fix(f, "Allow that VLAN on the switch port. If the switch lists only some "
			       "of its VLANs, accept this:");
		return finding_accept(f, port);
	}
	return false;
}

static bool is_aggregated(const struct lldpdu *pdu)
{
	return (lldpdu_has(pdu, TLV_AGGREGATION) && pdu->aggregation.status & AGGREGATION_ACTIVE) ||
	       (lldpdu_has(pdu, TLV_AGGREGATION_DOT3) &&
		pdu->aggregation_dot3.status & AGGREGATION_ACTIVE);
}

/* A port with a master may be in a bond of Open vSwitch. */
static bool peer_aggregated(const struct port_view *port, msec_t now, struct finding *f)
{
	struct lldpdu pdu;

	if (port->self.link->master || port->self.link->bonded || !decode_neighbor(port, &pdu) ||
	    !is_aggregated(&pdu))
		return false;
	text_add(&f->evidence, "The switch port is in a port channel, but this port is in no bond, "
			       "so its traffic may be sent to another link.");
	finding_fix(f, "Take the switch port out of the port channel, or put this port in a bond. "
		       "If the channel has only this link, accept this:");
	return finding_accept(f, port);
}

static const struct finding_rule rules[] = {
	{ FINDING_MTU_MISMATCH, LEVEL_ERROR, CHAIN_SWITCH, mtu_mismatch },
	{ FINDING_VLAN_UNLISTED, LEVEL_WARNING, CHAIN_SWITCH, vlan_unlisted },
	{ FINDING_PEER_AGGREGATED, LEVEL_WARNING, CHAIN_BOND, peer_aggregated },
};

const struct finding_topic findings_of_switch_port = { rules, COUNT_OF(rules),
						       .reads_neighbors = true };
