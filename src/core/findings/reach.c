/* Findings about a port's addresses and its bond. */
#include "core/findings/judging.h"
#include "core/findings/qos_path.h"
#include "core/findings/status.h"

/* A bond needs a few seconds to take a link back, and LACP to agree on it. */
#define BOND_JOIN_TIME SECONDS(10)

/* A port with functions may leave all addresses to them, and a function gets its own in a pod. */
static bool needs_address(const struct port_view *port)
{
	const struct nic_state *nic = port->self.nic;

	return (policy_manages_roce(port->self.policy) || nic_has_roce_device(nic)) &&
	       port->self.link->up && !nic->has_gid &&
	       (nic_main_way(nic)->outcome || (!port->self.parent && nic->function_count == 0));
}

static bool has_address(const struct nic_state *nic)
{
	return nic->direct_mtu || nic->vlan_mtu || nic_main_way(nic)->outcome;
}

/* An address on an interface that is down keeps its GID, so the GID proves nothing. */
static bool address_is_down(const struct port_view *port, struct finding *f)
{
	const char *vlan = port->self.nic->vlan_name.s;

	text_add(&f->evidence, "The port's only address is on %s, which has been set down.",
		 text_escaped(vlan).s);
	finding_fix(f, "Set it up:");
	return finding_command(f, "ip link set dev %s up", finding_word(vlan).s);
}

static bool address_is_taken(const struct lookup *fault, struct finding *f)
{
	text_add(&f->evidence, "Another host has %s too, so the kernel does not use it on %s.",
		 describe_host(&fault->source).s, text_escaped(fault->interface).s);
	return finding_fix(f, "Give one of the two another address, and add this one again.");
}

static bool no_address(const struct port_view *port, msec_t now, struct finding *f)
{
	if (port->self.nic->route_fault.outcome == LOOKUP_DUPLICATE &&
	    findings_meant_for_roce(port))
		return address_is_taken(&port->self.nic->route_fault, f);
	if (port->self.nic->vlan_down && !port->self.nic->direct_mtu && port->self.link->up &&
	    port_carries_roce(port))
		return address_is_down(port, f);
	if (!needs_address(port) || has_address(port->self.nic))
		return false;
	text_add(&f->evidence, "Neither the port nor a bond or VLAN on it has an IP address, so "
			       "RoCEv2 has no GID to use. A link-local address does not count, "
			       "such as the one in 169.254.0.0/16 that a failed DHCP leaves.");
	finding_fix(f, "Give it its address. If only pods have addresses on it, or the fabric is "
		       "meant to use link-local ones, accept this:");
	return finding_accept(f, port);
}

static bool no_gid(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;

	if (!needs_address(port) || !has_address(nic) || !nic_has_roce_device(nic) ||
	    nic->standby || !findings_at_rest(port))
		return false;
	text_add(&f->evidence,
		 "The port has an address, but the RDMA device %s has no RoCEv2 GID for it.",
		 text_escaped(nic->rdma.device).s);
	return finding_fix(f,
			   "The device's table of GIDs may be full: remove addresses that are not "
			   "needed, and add this one again.");
}

static bool upper_mtu_small(const struct port_view *port, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;
	bool tagged = nic->vlan_mtu > nic->direct_mtu ||
		      (nic->vlan_mtu && policy_trusts_pcp(port->self.policy));
	const char *name = tagged ? nic->vlan_name.s : nic->bond_name.s;
	uint32_t mtu = tagged ? nic->vlan_mtu : nic->direct_mtu;

	if (!mtu || !*name || rdma_mtu_for(mtu) >= rdma_mtu_for(port->self.link->mtu))
		return false;
	text_add(&f->evidence,
		 "RoCE's address is on %s, whose MTU of %u limits its packets to %u octets, "
		 "although the port's MTU is %u.",
		 text_escaped(name).s, mtu, rdma_mtu_for(mtu), port->self.link->mtu);
	finding_fix(f, "Raise it, and also wherever that interface is configured:");
	return finding_command(f, "ip link set dev %s mtu %u", finding_word(name).s,
			       port->self.link->mtu);
}

/* An MTU of 4000 or 4096 is meant to give RDMA's largest, and misses it. */
static bool mtu_small(const struct port_view *port, msec_t now, struct finding *f)
{
	uint32_t mtu = port->self.link->mtu;
	uint32_t due = mtu >= RDMA_MTU_MAX - ROCE_HEADERS ? RDMA_MTU_MAX + ROCE_HEADERS + 8 : 0;

	if (!findings_judge_roce(port))
		return false;
	due = (uint32_t)larger(due, port->sibling->best_mtu);
	if (rdma_mtu_for(mtu) >= rdma_mtu_for(due))
		return upper_mtu_small(port, f);
	text_add(&f->evidence, "The MTU of %u limits RoCE's packets to %u octets, where %s %u.",
		 mtu, rdma_mtu_for(mtu),
		 port->sibling->best_mtu == due ? "another port with its role, profile or bond has"
						: "a slightly larger MTU would allow",
		 rdma_mtu_for(due));
	finding_fix(f, "Raise it here and at the switch, which may bounce the link:");
	if (port->self.policy->observe)
		return finding_command(f, "ip link set dev %s mtu %u",
				       finding_word(port->self.link->name).s, due);
	if (port->self.policy->setting[ITEM_MTU] != UNSET &&
	    port->self.policy->setting[ITEM_MTU] >= due)
		return finding_dcbctl(f, port, LINE_COMMAND, "apply");
	return finding_policy(f, port, "mtu = %u", due);
}

static const struct standing {
	const char *evidence, *fix;
} standings[MEMBERSHIP_COUNT] = {
	[MEMBER_UNKNOWN] = { "The kernel does not tell whether the bond or team uses the port." },
	[MEMBER_ACTIVE] = { "The bond sends through the port." },
	[MEMBER_STANDBY] = { "The port stands by in its bond, with its link up." },
	[MEMBER_AGGREGATED] = { "The port is in its bond's active aggregator, and its LACP partner "
				"is "
				"in step." },
	[MEMBER_BOND_DOWN] = { "The port's bond has been set down.", "Set the bond up." },
	[MEMBER_TOO_FEW] = { "The bond has no carrier, as fewer members work than its min_links "
			     "asks for.",
			     "Repair its other members." },
	[MEMBER_FAILED] = { "The port has a link, but its bond's monitor reports it as down.",
			    "Check the bond's updelay and ARP targets, and the switch port's "
			    "VLANs." },
	[MEMBER_NO_PARTNER] = { "The port is in an 802.3ad bond, but hears no LACP from the "
				"switch.",
				"Put the switch port into the port channel, with LACP on." },
	[MEMBER_OUTSIDE] = { "The port is outside its bond's active aggregator, so it carries "
			     "nothing.",
			     "Put the members' switch ports into one port channel, at one speed. "
			     "On two "
			     "switches that takes MLAG or EVPN multihoming." },
	[MEMBER_NOT_IN_STEP] = { "The port's LACP partner does not take its traffic yet.",
				 "See why the switch keeps this member of the port channel "
				 "suspended." },
};

static const struct standing *standing_of(const struct port_view *port)
{
	uint8_t membership = port->self.nic->membership;

	return &standings[membership < MEMBERSHIP_COUNT ? membership : MEMBER_UNKNOWN];
}

/* A member gets time to join its bond, unless the policy makes this finding harmless anyway. */
static bool bond_inactive(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct port_policy *policy = port->self.policy;
	bool blocks = !policy_treats(policy, f->id, TREAT_IGNORE) &&
		      !policy_treats(policy, f->id, TREAT_WARN);

	if (!port->self.link->bonded || !port->self.link->up || !standing_of(port)->fix ||
	    !findings_meant_for_roce(port) ||
	    (blocks && finding_before(f, now, port->self.up_since + BOND_JOIN_TIME)))
		return false;
	text_add(&f->evidence, "%s", standing_of(port)->evidence);
	return finding_fix(f, "%s", standing_of(port)->fix);
}

static bool path_is_known(const struct port_view *port)
{
	return port->self.nic->path_known;
}

static enum proof prove_own_address(const struct nic_state *nic, struct text *evidence)
{
	const struct lookup *way = nic_main_way(nic);

	text_add(evidence, "%s is on %s", describe_prefix(&way->source).s,
		 text_escaped(way->interface).s);
	if (nic->has_gid)
		return proof_says(PROOF_SEEN, evidence, ", and is GID %u of %s.", nic->gid_index,
				  text_escaped(nic->rdma.device).s);
	if (nic->standby)
		return proof_says(PROOF_SEEN, evidence,
				  ", and gets its GID when the port takes over.");
	if (!*nic->rdma.device)
		return proof_says(PROOF_OUT_OF_SIGHT, evidence,
				  ", and has no GID, as there is no RDMA device.");
	return proof_says(PROOF_LACKING, evidence, ", but has no RoCEv2 GID.");
}

enum proof prove_address(const struct port_view *port, msec_t now, struct text *evidence)
{
	const struct nic_state *nic = port->self.nic;

	if (nic_main_way(nic)->outcome)
		return prove_own_address(nic, evidence);
	if (nic->has_gid && nic->reach_known)
		return proof_says(
			PROOF_SEEN, evidence,
			"GID %u of %s has an address that is not the host's own, such as a pod's.",
			nic->gid_index, text_escaped(nic->rdma.device).s);
	if (nic->has_gid || (has_address(nic) && nic->standby))
		return proof_says(PROOF_SEEN, evidence, "The port has an address for RoCEv2.");
	if (!needs_address(port))
		return proof_says(PROOF_OUT_OF_SIGHT, evidence,
				  "The port leaves its addresses to pods or guests.");
	return proof_says(PROOF_LACKING, evidence, "The port has no RoCEv2 GID yet.");
}

enum proof prove_bond(const struct port_view *port, msec_t now, struct text *evidence)
{
	const struct standing *standing = standing_of(port);

	if (!port->self.link->bonded)
		return proof_says(PROOF_SEEN, evidence, "The port is in no bond.");
	text_add(evidence, "%s", standing->evidence);
	if (standing == &standings[MEMBER_UNKNOWN])
		return PROOF_OUT_OF_SIGHT;
	return standing->fix ? PROOF_LACKING : PROOF_SEEN;
}

static const struct finding_rule rules[] = {
	{ FINDING_NO_ADDRESS, LEVEL_ERROR, CHAIN_ADDRESS, no_address },
	{ FINDING_NO_GID, LEVEL_ERROR, CHAIN_ADDRESS, no_gid },
	{ FINDING_MTU_SMALL, LEVEL_WARNING, CHAIN_ADDRESS, mtu_small },
	{ FINDING_BOND_INACTIVE, LEVEL_ERROR, CHAIN_BOND, bond_inactive },
};

const struct finding_topic findings_of_reach = { rules, COUNT_OF(rules), path_is_known };
