/* Findings about the NIC and our writes to it. */
#include "core/findings/judging.h"
#include "core/findings/qos_path.h"
#include "core/findings/status.h"
#include "core/model/describe.h"

/* How long a repaired drift is still reported. */
#define DRIFT_MEMORY SECONDS(60)

static bool no_dcb(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!link_lacks_dcb(port->self.link) || port_carries_roce(port) || port->self.parent)
		return false;
	text_add(&f->evidence, "Driver %s offers no DCB here, so nothing on this port is lossless.",
		 text_escaped(port->self.link->driver).s);
	return finding_fix(f, "Use a physical port of a DCB NIC, and a driver built with DCB.");
}

static bool pfc_unverified(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct parent_port *parent = port->self.parent;
	const char *tool = port->self.driver->vendor_tool;

	if (port_shows_pfc(port) || !port_carries_roce(port) ||
	    policy_is_lossy(port->self.policy) || (parent && (!parent->told || parent->name[0])))
		return false;
	if (parent) {
		text_add(&f->evidence, "PFC belongs to this function's physical port, which dcbxd "
				       "does not manage, so it cannot be verified here.");
		return finding_fix(f, "Give the physical port a section too.");
	}
	text_add(&f->evidence,
		 "Driver %s has no DCB interface, so PFC and congestion control belong to the "
		 "vendor's tool and cannot be verified here. RoCE's priority is %u.",
		 text_escaped(port->self.link->driver).s, port_roce(port).priority);
	if (tool)
		finding_fix(f, "Run the lines that 'dcbctl export %s' prints", tool);
	else
		finding_fix(f, "Set them with that tool, or in the hypervisor");
	finding_fix(f, ", and then accept this:");
	return finding_accept(f, port);
}

static bool firmware_agent(const struct port_view *port, msec_t now, struct finding *f)
{
	/*
	 * On a port that is only observed and carries no RoCE, the firmware's agent does no harm.
	 */
	if (!endpoint_firmware_owned(&port->self) ||
	    (port->self.policy->observe && !findings_meant_for_roce(port)))
		return false;
	text_add(&f->evidence, "The NIC's firmware runs %s, so dcbxd sends and writes nothing.",
		 has_quirk(port->self.driver, QUIRK_CAN_TAKE_OVER | QUIRK_ALWAYS_FIRMWARE) ||
				 port->self.nic->mode & MODE_FIRMWARE
			 ? "DCBX"
			 : "LLDP and bars the host from DCB");
	if (has_quirk(port->self.driver, QUIRK_ALWAYS_FIRMWARE)) {
		f->severity = LEVEL_WARNING;
		return finding_fix(
			f,
			"This driver cannot hand DCBX to the host. Set the values at the switch.");
	}
	if (has_quirk(port->self.driver, QUIRK_CAN_TAKE_OVER) && !port->self.policy->take_over &&
	    !port->self.policy->observe) {
		if (port->self.driver->firmware_off)
			text_add(&f->evidence, " '%s' would turn its agent off for good, %s.",
				 describe_command(port->self.driver->firmware_off, port->self.link)
					 .s,
				 port->self.driver->firmware_off_effect);
		finding_fix(f, "Take DCBX from the firmware, which may bounce the link:");
		return finding_policy(f, port, "take-over = true");
	}
	return port->self.driver->firmware_off
		       ? finding_turn_firmware_off(f, port)
		       : finding_fix(f, "Turn its LLDP agent off with the vendor's tool.");
}

static bool policy_unfit(const struct port_view *port, msec_t now, struct finding *f)
{
	for_each_feature(feature) {
		struct objection unfit = port->negotiation->feature[feature].unfit;

		if (!objects(unfit))
			continue;
		text_separate(&f->evidence, " ");
		text_add(&f->evidence, "The policy's %s is not applied because %s.",
			 feature_title(feature), describe_objection(unfit).s);
	}
	return f->evidence.len && finding_fix(f, "Give this port values that its 'require' and "
						 "'allow' permit, and that its NIC can do.");
}

static bool write_failed(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!port_write_failed(port))
		return false;
	if (port->upkeep.errors->read)
		text_add(&f->evidence, "Reading the NIC failed: %s.",
			 nic_error_text(port->upkeep.errors->read));
	for_each_item(item) {
		if (!port->upkeep.errors->write[item])
			continue;
		text_separate(&f->evidence, " ");
		text_add(&f->evidence, "The NIC did not take %s: %s.", nic_item_name(item),
			 port_write_error(port, item).s);
	}
	finding_fix(f, "dcbxd will retry. The kernel's log, which dmesg prints, may have the "
		       "driver's reason.");
	if (port->self.link->bonded && has_quirk(port->self.driver, QUIRK_REFUSES_IN_BOND))
		finding_fix(f, " Newer ice refuses writes to a bond's member: let dcbxd set the "
			       "port up before it joins the bond.");
	return true;
}

/* The wanted values that lockdown keeps us from writing, and that the NIC is not seen to have. */
static item_set out_of_reach(const struct port_view *port)
{
	const struct nic_state *nic = port->self.nic;
	const struct nic_want want = port_want(port);
	item_set items = 0;

	for_each_item(item) {
		if (nic->locked & want.settings.has & ITEM_BIT(item) &&
		    nic_number(nic, item) != want.settings.number[item])
			items |= ITEM_BIT(item);
	}
	return items;
}

static bool kernel_lockdown(const struct port_view *port, msec_t now, struct finding *f)
{
	item_set items = port->self.nic->locked ? out_of_reach(port) : 0;

	if (!items)
		return false;
	text_add(&f->evidence,
		 "The kernel is locked down, as under Secure Boot, so the driver's files in "
		 "debugfs are out of reach. "
		 "These values of the policy %s: %s.",
		 items & port->self.nic->settings.has ? "are not in force"
						      : "can be neither set nor read",
		 describe_items(items).s);
	finding_fix(f, "Use the vendor's own driver, which has these files elsewhere, or boot "
		       "without lockdown. If the NIC's own values suit the fabric, accept this:");
	return finding_accept(f, port);
}

static bool fix_mtu_fight(const struct port_view *port, struct finding *f)
{
	static const char *const owners[] = {
		[MANAGER_NONE] = "Whatever sets the port's addresses up probably sets its MTU too",
		[MANAGER_NETWORKD] = "systemd-networkd manages this port, and probably has another "
				     "MTUBytes=, or netplan another mtu",
		[MANAGER_NETWORK_MANAGER] = "NetworkManager manages this port, and its connection "
					    "probably has another 802-3-ethernet.mtu",
	};

	return finding_fix(f, "%s. Give it the policy's MTU, %u, or take 'mtu' out of the policy.",
			   owners[port->self.nic->manager % COUNT_OF(owners)],
			   port->self.policy->setting[ITEM_MTU]);
}

static bool nic_drift(const struct port_view *port, msec_t now, struct finding *f)
{
	if (port->self.policy->observe && port->upkeep.decision->differences) {
		text_add(&f->evidence,
			 "The NIC differs from the values that dcbxd would write: %s.",
			 describe_items(port->upkeep.decision->differences).s);
		return finding_fix_by_writing(f, port, "");
	}
	if (port->self.policy->observe || !port->upkeep.drifted ||
	    !finding_before(f, now, port->upkeep.drifted_at + DRIFT_MEMORY))
		return false;
	text_add(&f->evidence,
		 "Something else has changed settings that dcbxd manages (%u times so far): %s.",
		 port->upkeep.stats->drifts, describe_items(port->upkeep.drifted).s);
	if (port->upkeep.drifted & ITEM_BIT(ITEM_MTU))
		return fix_mtu_fight(port, f);
	finding_fix(f, "Stop the boot script, mlnx_qos or lldpad that writes to this port. This "
		       "shows what it changed:");
	return finding_dcbctl(f, port, LINE_LOOK, "history");
}

static bool trust_unknown(const struct port_view *port, msec_t now, struct finding *f)
{
	if (port->upkeep.ledger->trust != TRUST_UNKNOWN)
		return false;
	if (!app_set_has_dscp(&port->self.nic->values.app))
		f->severity = LEVEL_WARNING;
	text_add(&f->evidence,
		 "The firmware failed a change of a DSCP entry in a way that the driver cannot "
		 "recover from. The NIC may not classify as its entries say.");
	return finding_fix(f,
			   "Reload the driver %s, which resets every NIC that it has, or reboot.",
			   text_escaped(port->self.link->driver).s);
}

/* The readback shows PFC that the hardware may not run, and we have not been able to mend that. */
static bool pfc_unreliable(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;

	if (!port->self.link->can_dcb || !nic->values.has[FEATURE_ETS] ||
	    driver_runs_table(port->self.driver, nic, nic->values.pfc) ||
	    endpoint_firmware_owned(&port->self) || port_in_transition(port) ||
	    negotiation_has_reason(port->negotiation, REASON_WAITING))
		return false;
	text_add(&f->evidence,
		 "The NIC shows PFC on priority %s, but driver %s does not keep that in the "
		 "hardware with this table: %s.",
		 describe_priorities(nic->values.pfc).s, text_escaped(port->self.link->driver).s,
		 describe_ets(&nic->values.ets).s);
	if (!port->negotiation->oper.has[FEATURE_PFC] || port->self.policy->observe)
		return finding_fix_by_writing(f, port,
					      text_of("pfc { priorities = {%s} }",
						      describe_priority_list(nic->values.pfc).s)
						      .s);
	return finding_fix_by_releasing(f, port);
}

/* A job must not start between the writes of a change that would hurt it. */
static bool is_about_to_change(const struct port_view *port)
{
	struct plan plan;
	bool harmful = false;

	if (!port_in_transition(port) || !port->upkeep.decision->differences)
		return false;
	plan = port_plan(port);
	for_each_group(group)
		harmful |= plan.harm[group].disturbs;
	plan_clear(&plan);
	return harmful;
}

enum proof prove_nic(const struct port_view *port, msec_t now, struct text *evidence)
{
	const struct parent_port *parent = port->self.parent;

	if (is_about_to_change(port))
		return proof_says(PROOF_LACKING, evidence, "The NIC is being given new values: %s.",
				  describe_items(port->upkeep.decision->differences).s);
	if (parent ? !parent->told : port->upkeep.reset_suspected && port_applying(port))
		return proof_says(PROOF_LACKING, evidence, "dcbxd has not read the NIC yet.");
	if (!port_shows_pfc(port))
		return proof_says(PROOF_OUT_OF_SIGHT, evidence,
				  "The NIC does not show its lossless priorities here.");
	if (parent)
		return proof_says(PROOF_SEEN, evidence, "The function has the settings of %s.",
				  text_escaped(parent->name).s);
	return proof_says(PROOF_SEEN, evidence, "The NIC reads back PFC on %s, and ETS: %s.",
			  name_priorities(port->self.nic->values.pfc).s,
			  describe_value(&port->self.nic->values, FEATURE_ETS).s);
}

static const struct finding_rule rules[] = {
	{ FINDING_NO_DCB, LEVEL_WARNING, CHAIN_NIC, no_dcb },
	{ FINDING_PFC_UNVERIFIED, LEVEL_WARNING, CHAIN_NIC, pfc_unverified },
	{ FINDING_FIRMWARE_AGENT, LEVEL_ERROR, CHAIN_NIC, firmware_agent },
	{ FINDING_POLICY_UNFIT, LEVEL_ERROR, CHAIN_NIC, policy_unfit },
	{ FINDING_WRITE_FAILED, LEVEL_ERROR, CHAIN_NIC, write_failed },
	{ FINDING_KERNEL_LOCKDOWN, LEVEL_WARNING, CHAIN_NIC, kernel_lockdown },
	{ FINDING_TRUST_UNKNOWN, LEVEL_ERROR, CHAIN_NIC, trust_unknown },
	{ FINDING_PFC_UNRELIABLE, LEVEL_ERROR, CHAIN_NIC, pfc_unreliable },
	{ FINDING_NIC_DRIFT, LEVEL_WARNING, CHAIN_NIC, nic_drift },
};

const struct finding_topic findings_of_nic = { rules, COUNT_OF(rules) };
