/* Findings about the RDMA device: the marks that it gives RoCE, and its congestion control. */
#include "core/dcb/describe.h"
#include "core/findings/judging.h"
#include "core/status/qos_path.h"
#include "core/status/status.h"

static bool iwarp_device(const struct port_view *port, msec_t now, struct finding *f)
{
	const char *roce_on = port->self.driver->roce_on;

	if (!port->self.nic->iwarp || !findings_meant_for_roce(port))
		return false;
	text_add(&f->evidence, "The port is to carry RoCE, but the RDMA device %s speaks iWARP.",
		 text_escaped(port->self.nic->rdma.device).s);
	if (!roce_on)
		return finding_fix(f, "This NIC cannot do RoCE. Take the port out of the sections "
				      "that have a profile or a 'roce' section.");
	finding_fix(f, "With Intel's own irdma, load it with roce_ena=1. With the kernel's, this "
		       "restarts the RDMA device:");
	return finding_command(f, "%s", describe_command(roce_on, port->self.link).s);
}

static bool tos_overridden(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;
	uint32_t forced = nic_number(nic, ITEM_FORCED_CLASS);
	struct roce roce = port_roce(port);
	uint8_t dscp = (uint8_t)(forced >> 2);

	if (forced > UINT8_MAX || dscp == roce.dscp || !findings_at_rest(port))
		return false;
	if (port_dscp_lossless(port, dscp) || policy_is_lossy(port->self.policy))
		f->severity = LEVEL_WARNING;
	text_add(&f->evidence,
		 "The traffic_class file of %s gives every queue pair ToS %u, which is DSCP %u%s, "
		 "whatever the application asks for. RoCE's ToS is %u.",
		 text_escaped(nic->rdma.device).s, forced, dscp,
		 f->severity == LEVEL_ERROR && port_shows_pfc(port) ? " and lossy" : "",
		 roce_tos(roce.dscp));
	return finding_fix_by_setting(f, port);
}

static bool vlan_map_lossy(const struct port_view *port, msec_t now, struct finding *f)
{
	struct roce roce = port_roce(port);

	if (!findings_judge_roce(port) || port->self.nic->iwarp || !port_roce_mismapped(port))
		return false;
	roce.priority = port_roce_priority(port);
	text_add(&f->evidence,
		 "On a VLAN this NIC takes RoCE's priority from the egress map, and a VLAN of the "
		 "port lacks the entry %u:%u.",
		 roce_vlan_map_key(roce, port_trusts_dscp(port)), roce.priority);
	return finding_fix_by_setting(f, port);
}

static bool describe_ecn_off(const struct port_view *port, struct text *evidence)
{
	const struct nic_state *nic = port->self.nic;
	const uint32_t *number = nic->settings.number;
	uint8_t priority = port_roce_priority(port);

	if (nic->settings.has & ITEM_BIT(ITEM_ECN_NP) &&
	    !(number[ITEM_ECN_NP] & number[ITEM_ECN_RP] & BIT(priority)))
		text_add(evidence,
			 "RoCE is on priority %u; ECN notification is on for %s, and reaction for "
			 "%s.",
			 priority, describe_priorities(number[ITEM_ECN_NP] & UINT8_MAX).s,
			 describe_priorities(number[ITEM_ECN_RP] & UINT8_MAX).s);
	else if (nic_number(nic, ITEM_CC) == 0)
		text_add(evidence, "The RDMA device has congestion control off.");
	else if (nic_number(nic, ITEM_ECN_MARKING) == 0)
		text_add(evidence, "RoCE's packets are not ECN-capable, so no switch marks them.");
	return evidence->len > 0;
}

static bool ecn_off(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!findings_judge_roce(port) || !describe_ecn_off(port, &f->evidence))
		return false;
	if (port->self.policy->roce.ecn || port->self.policy->observe)
		return finding_fix_by_setting(f, port);
	finding_fix(f, "Turn it on:");
	return finding_policy(f, port, "roce { ecn = true }");
}

static bool ecn_unavailable(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;

	if (!port->self.driver->without_cc || !nic_has_roce_device(nic) || port->self.parent ||
	    !port->self.policy->roce.ecn || nic_number(nic, ITEM_CC) != UNSET)
		return false;
	text_add(&f->evidence,
		 "The driver of %s has no file with which to turn congestion control on, so "
		 "senders do not slow down for a congested switch.",
		 text_escaped(nic->rdma.device).s);
	finding_fix(f, "%s, or accept this:", port->self.driver->without_cc);
	return finding_accept(f, port);
}

static bool tos_lossy(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;
	uint32_t tos = nic_number(nic, ITEM_TOS);
	struct path path = path_of_dscp(port, (uint8_t)(tos >> 2 & (DSCP_COUNT - 1)));

	if (!findings_at_rest(port) || tos == UNSET || path.basis == PATH_PCP || path.lossless ||
	    !nic->values.pfc || policy_is_lossy(port->self.policy) ||
	    nic_number(nic, ITEM_FORCED_CLASS) != UNSET)
		return false;
	text_add(&f->evidence,
		 "rdma_cm's default ToS is %u, which puts its connections on the lossy priority "
		 "%u; RoCE's is %u.",
		 tos, path.priority, roce_tos(port_roce(port).dscp));
	return finding_fix_by_setting(f, port);
}

enum proof prove_marks(const struct port_view *port, msec_t now, struct text *evidence)
{
	if (policy_is_lossy(port->self.policy))
		return proof_says(PROOF_SEEN, evidence, "The policy has RoCE run without PFC.");
	if (!port_shows_pfc(port))
		return proof_says(PROOF_OUT_OF_SIGHT, evidence,
				  "The NIC does not show its lossless priorities here.");
	if (!port_roce_lossless(port))
		return proof_says(PROOF_LACKING, evidence, "RoCE is not lossless yet.");
	return proof_says(PROOF_SEEN, evidence, "RoCE runs on the lossless priority %u.",
			  port_roce_priority(port));
}

static const struct finding_rule rules[] = {
	{ FINDING_IWARP_DEVICE, LEVEL_ERROR, CHAIN_RDMA, iwarp_device },
	{ FINDING_TOS_OVERRIDDEN, LEVEL_ERROR, CHAIN_MARKS, tos_overridden },
	{ FINDING_VLAN_MAP_LOSSY, LEVEL_ERROR, CHAIN_MARKS, vlan_map_lossy },
	{ FINDING_ECN_OFF, LEVEL_WARNING, CHAIN_RDMA, ecn_off },
	{ FINDING_ECN_UNAVAILABLE, LEVEL_WARNING, CHAIN_RDMA, ecn_unavailable },
	{ FINDING_TOS_LOSSY, LEVEL_WARNING, CHAIN_MARKS, tos_lossy },
};

const struct finding_topic findings_of_marks = { rules, COUNT_OF(rules) };
