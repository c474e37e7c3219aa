/* Findings about the hardware on the host's path: the card, the link's speed and the RDMA port. */
#include "core/findings/judging.h"
#include "core/findings/status.h"

static bool link_slow(const struct port_view *port, msec_t now, struct finding *f)
{
	uint32_t speed = port->self.nic->speed;
	uint32_t expected = port->self.policy->expect.speed;
	uint32_t due = expected ? expected : port->sibling->best_speed;

	if (!port->self.nic->path_known || !port->self.link->up || !speed || speed >= due)
		return false;
	/* Nothing says that ports which merely share a section are meant to be alike. */
	if (!expected && !port->self.policy->role[0] && !policy_manages_roce(port->self.policy))
		f->severity = LEVEL_WARNING;
	text_add(&f->evidence, "The link runs at %s, but %s %s.", describe_rate(speed).s,
		 expected ? "the policy expects"
			  : "another port with its role, profile or bond runs at",
		 describe_rate(due).s);
	return finding_fix(f,
			   "Check the cable, the transceivers, and the speed that the switch port "
			   "is set to.%s",
			   expected ? ""
				    : " If the ports are meant to differ, give each a 'role'.");
}

static bool rdma_missing(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;

	if (!nic->path_known || nic->rdma.device[0] || !findings_meant_for_roce(port))
		return false;
	text_add(&f->evidence, "The %s RoCE, but the port has no %s device.",
		 policy_manages_roce(port->self.policy) ? "policy asks for" : "link is set up for",
		 nic->roce_off ? "RoCE" : "RDMA");
	if (port->self.link->bonded && has_quirk(port->self.driver, QUIRK_NO_RDMA_IN_BOND))
		return finding_fix(
			f, "The kernel's ice takes RDMA from every member of a bond, and Intel's "
			   "own keeps it only for "
			   "active-backup on one card. Run RoCE on ports that are in no bond.");
	if (nic->roce_off) {
		text_add(&f->evidence, " The device that it has does only raw Ethernet.");
		return finding_fix(f,
				   "Turn RoCE on with 'devlink dev param set pci/%s name "
				   "enable_roce value true cmode driverinit' "
				   "and 'devlink dev reload'. In switchdev mode, run RoCE on a "
				   "function of the port.",
				   text_escaped(port->self.link->bus).s);
	}
	return finding_fix(f, "Load the NIC's RDMA driver, such as mlx5_ib, bnxt_re or irdma, and "
			      "check that its firmware has RoCE on.");
}

static bool rdma_inactive(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;

	if (!nic->path_known || !nic_has_roce_device(nic) || nic->rdma_active ||
	    !port->self.link->up || !findings_at_rest(port))
		return false;
	text_add(&f->evidence, "The link is up, but port %u of the RDMA device %s is not active.",
		 nic->rdma.port, text_escaped(nic->rdma.device).s);
	return finding_fix(f, "Look in the kernel's log for the RDMA driver's reason. Reloading "
			      "that driver ends every RoCE connection.");
}

static bool runs_other(const char *what, const char *globs, const char *version, struct finding *f)
{
	/* Drivers add a board's name or a date after a space, which no glob can hold. */
	struct text number = text_of("%.*s", (int)strcspn(version, " "), version);

	if (!*globs || finding_matches(globs, version) || finding_matches(globs, number.s))
		return false;
	text_add(&f->evidence, "The policy expects %s '%s', but the NIC reports %s.", what,
		 text_escaped(globs).s,
		 *version ? text_of("'%s'", text_escaped(version).s).s : "none");
	return finding_fix(f, "Install that version, or correct 'expect' in the policy.");
}

static bool wrong_firmware(const struct port_view *port, msec_t now, struct finding *f)
{
	return port->self.nic->path_known &&
	       runs_other("firmware", port->self.policy->expect.firmware,
			  port->self.nic->firmware_version.s, f);
}

static bool wrong_driver(const struct port_view *port, msec_t now, struct finding *f)
{
	return port->self.nic->path_known &&
	       runs_other("driver version", port->self.policy->expect.driver_version,
			  port->self.nic->driver_version.s, f);
}

enum proof prove_port(const struct port_view *port, msec_t now, struct text *evidence)
{
	const struct nic_state *nic = port->self.nic;

	text_add(evidence, "The port is present");
	if (port->self.link->driver[0])
		text_add(evidence, ", with driver %s", text_escaped(port->self.link->driver).s);
	if (nic->firmware_version.s[0])
		text_add(evidence, " and firmware %s", text_escaped(nic->firmware_version.s).s);
	return proof_says(PROOF_SEEN, evidence, ".");
}

enum proof prove_link(const struct port_view *port, msec_t now, struct text *evidence)
{
	uint32_t speed = port->self.nic->speed;

	if (!port->self.link->up)
		return proof_says(PROOF_LACKING, evidence,
				  "The link has not come back after a write yet.");
	return proof_says(PROOF_SEEN, evidence, "The link is up%s%s.", speed ? " at " : "",
			  speed ? describe_rate(speed).s : "");
}

enum proof prove_rdma(const struct port_view *port, msec_t now, struct text *evidence)
{
	const struct nic_state *nic = port->self.nic;

	if (!nic_has_roce_device(nic) || !nic->rdma_active)
		return proof_says(PROOF_LACKING, evidence,
				  "The port has no active RoCE device yet.");
	text_add(evidence, "Port %u of the RoCE device %s is active", nic->rdma.port,
		 text_escaped(nic->rdma.device).s);
	if (findings_ecn_unverified(port))
		return proof_says(
			PROOF_OUT_OF_SIGHT, evidence,
			", but its driver does not show whether congestion control runs.");
	return proof_says(PROOF_SEEN, evidence, ".");
}

static const struct finding_rule rules[] = {
	{ FINDING_LINK_SLOW, LEVEL_ERROR, CHAIN_LINK, link_slow, true },
	{ FINDING_WRONG_FIRMWARE, LEVEL_ERROR, CHAIN_PORT, wrong_firmware, true },
	{ FINDING_WRONG_DRIVER, LEVEL_ERROR, CHAIN_PORT, wrong_driver, true },
	{ FINDING_RDMA_MISSING, LEVEL_ERROR, CHAIN_RDMA, rdma_missing },
	{ FINDING_RDMA_INACTIVE, LEVEL_ERROR, CHAIN_RDMA, rdma_inactive },
};

const struct finding_topic findings_of_path = { rules, COUNT_OF(rules) };
