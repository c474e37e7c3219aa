/* Findings about the rest of the host's path: the link, PCIe, the RDMA port and the addresses. */
#include "core/findings/judging.h"
#include "core/status/qos_path.h"
#include "core/status/status.h"

/* Gives the evidence, and the severity that the port's expectations call for. */
PRINTF_LIKE(3, 4)
static void state_fault(struct finding *f, const struct port_view *port, const char *evidence, ...)
{
	va_list args;

	finding_weigh_by_expectation(f, port);
	va_start(args, evidence);
	text_addv(&f->evidence, evidence, args);
	va_end(args);
}

static bool link_flapping(const struct port_view *port, msec_t now, struct finding *f)
{
	if (now >= port->symptoms->flap_counts_until[0])
		return false;
	state_fault(f, port,
		    "The link has gone down at least %u times in five minutes, and not by our "
		    "writes; %u times since dcbxd started.",
		    FLAPS_MAX, port->symptoms->flaps);
	finding_fix(f, "Reseat or replace the cable and its transceivers. Then wait five minutes, "
		       "or clear this:");
	return finding_command(f, "dcbctl reload");
}

static bool link_slow(const struct port_view *port, msec_t now, struct finding *f)
{
	uint32_t speed = port->self.nic->speed;
	uint32_t expected = port->self.policy->expect.speed;
	uint32_t due = expected ? expected : port->sibling->best_speed;

	if (!port->self.link->up || !speed || speed >= due)
		return false;
	state_fault(f, port, "The link runs at %s, but %s %s.", describe_rate(speed).s,
		    expected ? "the policy expects" : "a port of its kind runs at",
		    describe_rate(due).s);
	return finding_fix(f,
			   "Check the cable, the transceivers, and the speed that the switch port "
			   "is set to.%s",
			   expected ? ""
				    : " If the ports are meant to differ, give each a 'role'.");
}

static bool pcie_degraded(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;
	bool narrow = nic->pcie_width && nic->pcie_width < nic->pcie_width_max;
	bool slow = nic->pcie_speed && nic->pcie_speed < nic->pcie_speed_max;

	if (!(narrow || slow) || port->self.parent)
		return false;
	state_fault(f, port,
		    "The NIC's PCIe link is x%u at %g GT/s, but the NIC can do x%u at %g GT/s.",
		    nic->pcie_width, nic->pcie_speed / 10.0, nic->pcie_width_max,
		    nic->pcie_speed_max / 10.0);
	finding_fix(f, "Reseat the card, or check the slot's settings. If the slot has no more, "
		       "accept this:");
	return finding_accept(f, port);
}

static bool rdma_missing(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct port_policy *policy = port->self.policy;

	if (port->self.nic->rdma.device[0] || !policy_manages_roce(policy))
		return false;
	state_fault(f, port, "The policy asks for RoCE, but the port has no RDMA device.");
	return finding_fix(f, "Load the NIC's RDMA driver, such as mlx5_ib, bnxt_re or irdma, and "
			      "check that its firmware has RoCE on.");
}

static bool rdma_inactive(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;

	if (!nic_has_roce_device(nic) || nic->rdma_active || !port->self.link->up ||
	    !findings_at_rest(port))
		return false;
	state_fault(f, port, "The link is up, but port %u of the RDMA device %s is not active.",
		    nic->rdma.port, text_escaped(nic->rdma.device).s);
	return finding_fix(f, "Look in the kernel's log for the RDMA driver's reason. Reloading "
			      "that driver ends every RoCE connection.");
}

/* A port with functions may leave all addresses to them, and a function gets its own in a pod. */
static bool needs_address(const struct port_view *port)
{
	const struct nic_state *nic = port->self.nic;

	return (policy_manages_roce(port->self.policy) || nic_has_roce_device(nic)) &&
	       port->self.link->up && !port->self.parent && nic->function_count == 0 &&
	       !nic->has_gid;
}

static bool has_address(const struct nic_state *nic)
{
	return nic->direct_mtu || nic->vlan_mtu;
}

/* The kernel keeps the GID of such an address. */
static bool address_is_down(const struct port_view *port, struct finding *f)
{
	const char *vlan = port->self.nic->vlan_name.s;

	state_fault(f, port, "The port's only address is on %s, which has been set down.",
		    text_escaped(vlan).s);
	finding_fix(f, "Set it up:");
	return finding_command(f, "ip link set dev %s up", finding_word(vlan).s);
}

static bool no_address(const struct port_view *port, msec_t now, struct finding *f)
{
	if (port->self.nic->vlan_down && !port->self.nic->direct_mtu && port->self.link->up &&
	    port_carries_roce(port))
		return address_is_down(port, f);
	if (!needs_address(port) || has_address(port->self.nic))
		return false;
	state_fault(f, port,
		    "Neither the port nor a bond or VLAN on it has an IP address, so RoCEv2 has no "
		    "GID to use.");
	finding_fix(f, "Give it its address. If only pods have addresses on it, accept this:");
	return finding_accept(f, port);
}

static bool no_gid(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;

	if (!needs_address(port) || !has_address(nic) || !nic_has_roce_device(nic) ||
	    nic->standby || !findings_at_rest(port))
		return false;
	state_fault(f, port,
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
	state_fault(f, port,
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
	state_fault(f, port, "The MTU of %u limits RoCE's packets to %u octets, where %s %u.", mtu,
		    rdma_mtu_for(mtu),
		    port->sibling->best_mtu == due ? "a port of its kind has"
						   : "a little more would give",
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

static bool arp_flux(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!port->self.nic->subnet_rival.s[0] || !port_carries_roce(port))
		return false;
	state_fault(f, port,
		    "Its address is in one subnet with that of %s, and each answers ARP for the "
		    "other, so RoCE may arrive at the wrong port.",
		    text_escaped(port->self.nic->subnet_rival.s).s);
	finding_fix(f, "Give each port a subnet of its own. Or give each a routing rule for its "
		       "address, and set these, also in /etc/sysctl.d:");
	return finding_command(
		f, "sysctl -w net.ipv4.conf.all.arp_ignore=1 net.ipv4.conf.all.arp_announce=2");
}

static bool path_is_known(const struct port_view *port)
{
	return port->self.nic->path_known;
}

static const struct finding_rule rules[] = {
	{ "link-flapping", LEVEL_WARNING, link_flapping, true },
	{ "link-slow", LEVEL_WARNING, link_slow, true },
	{ "pcie-degraded", LEVEL_WARNING, pcie_degraded, true },
	{ "rdma-missing", LEVEL_WARNING, rdma_missing },
	{ "rdma-inactive", LEVEL_WARNING, rdma_inactive },
	{ "no-address", LEVEL_WARNING, no_address },
	{ "no-gid", LEVEL_WARNING, no_gid },
	{ "mtu-small", LEVEL_WARNING, mtu_small },
	{ "arp-flux", LEVEL_WARNING, arp_flux },
};

const struct finding_topic findings_of_path = { rules, COUNT_OF(rules), path_is_known };
