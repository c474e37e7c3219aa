/* Findings about what the RDMA device speaks, and about its congestion control. */
#include "core/findings/judging.h"
#include "core/findings/qos_path.h"
#include "core/findings/status.h"
#include "core/model/describe.h"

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

static bool describe_ecn_off(const struct port_view *port, struct text *evidence)
{
	const struct nic_state *nic = port->self.nic;
	const uint32_t *number = nic->settings.number;
	uint8_t priority = port_roce_priority(port);

	if (nic->settings.has & ITEM_BIT(ITEM_ECN_NP) &&
	    !(number[ITEM_ECN_NP] & number[ITEM_ECN_RP] & BIT(priority)))
		text_add(evidence,
			 "RoCE belongs on priority %u, but ECN notification is on for %s, and ECN "
			 "reaction for %s.",
			 priority, name_priorities(number[ITEM_ECN_NP] & UINT8_MAX).s,
			 name_priorities(number[ITEM_ECN_RP] & UINT8_MAX).s);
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

/* mlx5 counts a CNP as handled only where DCQCN has reacted to it. */
static bool has_reacted(const struct port_view *port)
{
	return port->self.driver->cc_query && port->counters &&
	       port->counters->latest.value[COUNTER_CNP_RECEIVED][WHOLE_PORT] > 0;
}

bool findings_ecn_unverified(const struct port_view *port)
{
	const struct nic_state *nic = port->self.nic;

	return nic_has_roce_device(nic) && !port->self.parent && port->self.policy->roce.ecn &&
	       !(nic->settings.has & (ITEM_BIT(ITEM_ECN_NP) | ITEM_BIT(ITEM_CC))) &&
	       !port->self.driver->without_cc && !has_reacted(port);
}

/* On a NIC without DCB, pfc-unverified says this too. */
static bool ecn_unverified(const struct port_view *port, msec_t now, struct finding *f)
{
	const char *query = port->self.driver->cc_query;

	if (!findings_ecn_unverified(port) || !link_has_nic(port->self.link) ||
	    !(port_shows_pfc(port) || policy_is_lossy(port->self.policy)))
		return false;
	text_add(&f->evidence,
		 "The driver of %s does not show whether congestion control is on for RoCE's "
		 "priority %u.",
		 text_escaped(port->self.nic->rdma.device).s, port_roce_priority(port));
	if (query)
		finding_fix(f, "The firmware decides. See that bit %u is set in what '%s' prints",
			    port_roce_priority(port), describe_command(query, port->self.link).s);
	else
		finding_fix(f, "See with the vendor's tool that it is on");
	finding_fix(f, ", and then accept this:");
	return finding_accept(f, port);
}

static const struct finding_rule rules[] = {
	{ FINDING_IWARP_DEVICE, LEVEL_ERROR, CHAIN_RDMA, iwarp_device },
	{ FINDING_ECN_OFF, LEVEL_WARNING, CHAIN_RDMA, ecn_off },
	{ FINDING_ECN_UNAVAILABLE, LEVEL_WARNING, CHAIN_RDMA, ecn_unavailable },
	{ FINDING_ECN_UNVERIFIED, LEVEL_WARNING, CHAIN_RDMA, ecn_unverified },
};

const struct finding_topic findings_of_rdma = { rules, COUNT_OF(rules) };
