/* Findings about what the peer offers. */
#include "core/findings/judging.h"
#include "core/findings/qos_path.h"
#include "core/findings/status.h"
#include "core/model/describe.h"

/* A willing peer gets this long to follow us before a difference counts. */
#define PFC_CONVERGE_TIME SECONDS(5)
/* Some switches change their dialect one TLV at a time, in a burst of frames. */
#define PFC_GAP_MAX SECONDS(5)

static bool offer_breaks_roce(const struct port_view *port)
{
	for_each_feature(feature) {
		uint8_t kind = port->negotiation->feature[feature].refusal.kind;

		if (kind >= OBJECTION_ROCE_LOSSY && kind <= OBJECTION_ROCE_OUT_OF_REACH)
			return true;
	}
	return false;
}

/* RoCE's priority, and those that the policy or an application entry wants to be lossless. */
static uint8_t needed_priorities(const struct port_view *port)
{
	const struct port_policy *policy = port->self.policy;
	unsigned needed = policy->pfc_require | BIT(port_roce_priority(port));

	for_each_app(e, &port->self.nic->values.app) {
		if (e->selector != SELECTOR_DSCP && e->protocol != 0)
			needed |= BIT(e->priority) & port->self.nic->values.pfc;
	}
	if (policy->local.has[FEATURE_PFC])
		needed |= policy->local.pfc & port->self.nic->values.pfc;
	return (uint8_t)needed;
}

/* A careful move of RoCE begins by adding a lossless priority, and ends by removing one. */
static bool spare_priorities_differ(const struct port_view *port)
{
	const struct dcb_values *theirs = peer_known_values(port->peer);

	return port_carries_roce(port) && theirs->has[FEATURE_PFC] &&
	       !(needed_priorities(port) & ~(theirs->pfc & port->self.nic->values.pfc));
}

static bool refuses_only_spare_priorities(const struct port_view *port)
{
	for_each_feature(feature) {
		if (feature != FEATURE_PFC &&
		    port->negotiation->feature[feature].reason == REASON_REFUSED)
			return false;
	}
	return port->negotiation->feature[FEATURE_PFC].refusal.kind == OBJECTION_ALLOW &&
	       spare_priorities_differ(port);
}

static bool offer_refused(const struct port_view *port, msec_t now, struct finding *f)
{
	struct text along;

	along.len = 0;
	for_each_feature(feature) {
		const struct feature_state *state = &port->negotiation->feature[feature];

		if (state->reason != REASON_REFUSED)
			continue;
		if (state->refusal.kind == OBJECTION_SAME_MOVE) {
			text_add(&along, "%s%s", along.len ? " and " : "", feature_title(feature));
			continue;
		}
		text_separate(&f->evidence, " ");
		text_add(&f->evidence, "The peer's %s is refused because %s. %s: %s.",
			 feature_title(feature), describe_objection(state->refusal).s,
			 port->upkeep.decision->differences & ITEM_BIT(item_of_feature(feature))
				 ? "The port is to have this instead"
				 : "This stays in force",
			 describe_feature(port_operational(port, feature), feature).s);
	}
	if (along.len)
		text_add(&f->evidence,
			 " Its %s is refused too, since half of that offer would break RoCE.",
			 along.s);
	if (f->evidence.len && refuses_only_spare_priorities(port))
		f->severity = LEVEL_WARNING;
	if (f->evidence.len && offer_breaks_roce(port))
		return finding_fix(f, "The switch is the cause: correct what its port offers.");
	return f->evidence.len && finding_fix(f, "Correct the offer at the switch port, or change "
						 "the policy's 'require' or 'allow'.");
}

static bool fix_unwritten_pfc(const struct port_view *port, struct finding *f)
{
	if (port->self.policy->observe)
		return finding_fix_by_writing(f, port, "");
	if (findings_roce_held(port))
		return finding_fix_by_releasing(f, port);
	if (decision_held_for(port->upkeep.decision, WAITS_FOR_BOND))
		return finding_fix(f, "None is needed: the write waits for another "
				      "member of the bond.");
	finding_fix(f, "The peer's value is adopted but not yet in the NIC. See why:");
	return finding_dcbctl(f, port, LINE_LOOK, "show");
}

static bool would_break_roce(const struct port_view *port, const struct dcb_values *theirs)
{
	const struct port_policy *policy = port->self.policy;

	return offer_breaks_roce(port) ||
	       (policy_wants_lossless(policy) &&
		roce_locate(policy, &theirs->app, theirs->pfc).basis == BASIS_NONE_LOSSLESS);
}

static bool fix_pfc(const struct port_view *port, const struct dcb_values *theirs,
		    struct finding *f)
{
	const struct port_policy *policy = port->self.policy;
	const struct dcb_values *wanted = &port->negotiation->oper;

	if (wanted->has[FEATURE_PFC] && wanted->pfc == theirs->pfc)
		return fix_unwritten_pfc(port, f);
	if (objects(check_guards(policy, theirs->pfc)))
		return finding_fix(f, "Change the switch port: the policy's 'require' or 'allow' "
				      "rules its value out.");
	if (would_break_roce(port, theirs))
		return finding_fix(f, "Change the switch port: its offer would break RoCE.");
	if (!port->peer->present || endpoint_firmware_owned(&port->self))
		return finding_fix(f, "Give the switch port this port's lossless priorities, and "
				      "turn on its LLDP.");
	if (policy->willing[FEATURE_PFC] || port->peer->offer.pfc_willing) {
		finding_fix(f, "Change the switch port, or take its value:");
		return finding_policy(f, port, "pfc { priorities = {%s} }",
				      describe_priority_list(theirs->pfc).s);
	}
	finding_fix(f, "Change the switch port, or follow it:");
	return finding_policy(f, port, "pfc { willing = true }%s",
			      theirs->has[FEATURE_APP] && !policy->willing[FEATURE_APP]
				      ? "  app { willing = true }"
				      : "");
}

static bool pfc_mismatch(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct dcb_values *theirs = peer_known_values(port->peer);
	bool converging;

	if (port->symptoms->pfc_differs_since == NEVER)
		return false;
	converging =
		(port->peer->offer.pfc_willing && port->self.speaking) || !findings_at_rest(port);
	if (converging &&
	    finding_before(f, now, port->symptoms->pfc_differs_since + PFC_CONVERGE_TIME))
		return false;
	text_add(&f->evidence, "Lossless priorities differ: %s here, %s at the peer%s.",
		 describe_priorities(port->self.nic->values.pfc).s,
		 describe_priorities(theirs->pfc).s,
		 port->peer->present ? "" : " when it was last heard");
	if (spare_priorities_differ(port)) {
		f->severity = LEVEL_WARNING;
		text_add(&f->evidence, " RoCE's priority %u is lossless at both ends.",
			 port_roce_priority(port));
	}
	return fix_pfc(port, theirs, f);
}

/* The switch port has dropped a PFC on which this port relies. */
static bool misses_pfc(const struct port_view *port)
{
	return port->peer->pfc_dropped && port->symptoms->pfc_missing_since != NEVER &&
	       !policy_is_lossy(port->self.policy) &&
	       (port->self.nic->values.pfc || port_carries_roce(port));
}

static bool pfc_withdrawn(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct neighbor *former =
		neighbors_best_known(port->neighbors, port->peer->pfc_offered_by);

	if (!misses_pfc(port) ||
	    finding_before(f, now, port->symptoms->pfc_missing_since + PFC_GAP_MAX))
		return false;
	text_add(&f->evidence,
		 "%s used to offer PFC and no longer does, so the switch port has probably lost "
		 "its QoS settings.",
		 former ? describe_neighbor(former).s : "The neighbour");
	finding_fix(f, "Restore PFC and its DCBX TLV at the switch port. If only the TLV was "
		       "turned off, and on purpose, say so:");
	return finding_dcbctl(f, port, LINE_COMMAND, "clear");
}

/* If the peer's changes cause writes, writes-limited reports them in place of this. */
static bool peer_unstable(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!finding_before(f, now, port->symptoms->unstable_until) || port->upkeep.rate_limited)
		return false;
	text_add(&f->evidence,
		 "The peer has changed its offer more than %u times, on average less than 30 s "
		 "apart.",
		 OFFER_CHANGES_MAX);
	finding_fix(f, "Find the cause at the switch. This lists its offers:");
	return finding_dcbctl(f, port, LINE_LOOK, "history");
}

static bool both_willing(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!port->peer->offer.pfc_willing || !port->self.policy->willing[FEATURE_PFC] ||
	    !port->self.speaking)
		return false;
	if (port->peer->cee)
		text_add(&f->evidence,
			 "Both ends are willing for PFC, and in CEE neither then adopts.");
	else
		text_add(&f->evidence,
			 "Both ends are willing for PFC, so the lower address decides: ours is %s, "
			 "the "
			 "peer's %s. lldpad decides the other way.",
			 describe_mac(port->self.link->mac).s, describe_mac(port->peer->mac).s);
	finding_fix(f, "Make the switch unwilling, or this port:");
	return finding_policy(f, port, "pfc { willing = false }");
}

enum proof prove_switch(const struct port_view *port, msec_t now, struct text *evidence)
{
	const struct dcb_values *theirs = peer_known_values(port->peer);

	if (port->self.parent)
		return proof_says(PROOF_OUT_OF_SIGHT, evidence,
				  "The switch is checked on the port that shares its cable with "
				  "this function.");
	if (negotiation_awaits_priorities(port->negotiation))
		return proof_says(PROOF_LACKING, evidence,
				  "The switch has not sent its first offer yet.");
	if (port->symptoms->pfc_differs_since != NEVER && !spare_priorities_differ(port))
		return proof_says(PROOF_LACKING, evidence,
				  "The two ends have not agreed on the lossless priorities yet.");
	if (misses_pfc(port) &&
	    port->symptoms->pfc_missing_since < port->self.up_since + START_WAIT_LONG)
		return proof_says(PROOF_LACKING, evidence,
				  "The switch used to offer PFC, and has not done so again yet.");
	if (!theirs->has[FEATURE_PFC])
		return proof_says(PROOF_OUT_OF_SIGHT, evidence,
				  "No switch has said which priorities are lossless.");
	if (!port->peer->present)
		return proof_says(PROOF_OUT_OF_SIGHT, evidence,
				  "The switch has fallen silent. Its lossless priorities were: %s.",
				  describe_priorities(theirs->pfc).s);
	return proof_says(PROOF_SEEN, evidence, "The switch's lossless priorities are: %s.",
			  describe_priorities(theirs->pfc).s);
}

static const struct finding_rule rules[] = {
	{ FINDING_PFC_WITHDRAWN, LEVEL_ERROR, CHAIN_SWITCH, pfc_withdrawn },
	{ FINDING_PFC_MISMATCH, LEVEL_ERROR, CHAIN_SWITCH, pfc_mismatch },
	{ FINDING_OFFER_REFUSED, LEVEL_ERROR, CHAIN_SWITCH, offer_refused },
	{ FINDING_PEER_UNSTABLE, LEVEL_WARNING, CHAIN_SWITCH, peer_unstable },
	{ FINDING_BOTH_WILLING, LEVEL_WARNING, CHAIN_SWITCH, both_willing },
};

const struct finding_topic findings_of_offer = { rules, COUNT_OF(rules) };
