#include "core/reconcile/want.h"

#include "core/roce/buffers.h"

static void want_bits(struct nic_want *want, enum nic_item item, unsigned value, unsigned care)
{
	want->settings.has |= BIT(item);
	want->settings.number[item] = (uint16_t)value;
	want->care[item] = (uint16_t)care;
}

static void want_number(struct nic_want *want, enum nic_item item, uint32_t value)
{
	if (value != UNSET)
		want_bits(want, item, value, UINT16_MAX);
}

/* ECN is often on for every priority already; only where we turned it on do we turn it off. */
static void want_roce(const struct reconcile *reconcile, const struct endpoint *self,
		      struct roce roce, struct nic_want *want)
{
	const struct roce_policy *policy = &self->policy->roce;
	unsigned ecn = policy->ecn ? BIT(roce.priority) : 0;
	unsigned nibble = 2U * roce_socket_priority(roce_tos(roce.dscp));

	want_bits(want, ITEM_ECN_NP, ecn, BIT(roce.priority) | reconcile->ledger.ecn_owned);
	want_bits(want, ITEM_ECN_RP, ecn, BIT(roce.priority) | reconcile->ledger.ecn_owned);
	want_number(want, ITEM_CNP_DSCP, policy->cnp_dscp);
	want_number(want, ITEM_CNP_PRIORITY, roce.cnp_priority);
	want_number(want, ITEM_ROCE_MODE, 2);
	want_number(want, ITEM_TOS, roce_tos(roce.dscp));
	if (want->pcp_trust)
		want_bits(want, ITEM_VLAN_MAP, (unsigned)roce.priority << nibble, 0xfU << nibble);
}

static void want_buffers(const struct reconcile *reconcile, const struct endpoint *self,
			 struct nic_want *want)
{
	enum buffer_mode mode = buffer_mode_of(self);
	uint8_t pfc = want->values.has[FEATURE_PFC] ? want->values.pfc : reconcile->nic.values.pfc;

	if (mode == BUFFERS_BY_HAND)
		want->settings.buffers = self->policy->buffers;
	else if (mode != BUFFERS_AUTO || !buffers_for(self, pfc, &want->settings.buffers))
		return;
	want->settings.has |= BIT(ITEM_BUFFERS);
}

/* A bond hands a new MTU to all its members at once, so it gets it only when they all have it. */
static void want_mtu(const struct reconcile *reconcile, const struct endpoint *self,
		     struct nic_want *want)
{
	uint32_t mtu = self->policy->mtu;

	want_number(want, ITEM_MTU, mtu);
	if (self->link->bonded && reconcile->nic.settings.number[ITEM_MTU] == mtu &&
	    !reconcile->bond.mtu_differs)
		want_number(want, ITEM_BOND_MTU, mtu);
}

struct nic_want settings_want(const struct reconcile *reconcile, const struct reconcile_inputs *in,
			      const struct target *target)
{
	const struct port_policy *policy = in->self.policy;
	const struct feature_state *features = in->negotiation->feature;
	const bool *given = target->values.has;
	bool pfc_known = given[FEATURE_PFC] || features[FEATURE_PFC].reason != REASON_WAITING;
	struct nic_want want = { .values = target->values,
				 .take_over = policy->take_over,
				 .pcp_trust = target->pcp_trust,
				 .link_steady =
					 in->self.link->up && !reconcile->bounces.expected_until };

	want_mtu(reconcile, &in->self, &want);
	want_number(&want, ITEM_CABLE, policy->cable_length);
	want_number(&want, ITEM_STORM_GUARD, policy->storm_guard);
	if (given[FEATURE_PFC] && want.values.pfc && policy->global_pause == PAUSE_OFF)
		want_number(&want, ITEM_PAUSE, 0);
	if (policy->has_rates &&
	    (given[FEATURE_ETS] || features[FEATURE_ETS].reason != REASON_WAITING)) {
		want.settings.has |= BIT(ITEM_RATES);
		want.settings.rates = policy->rates;
	}
	if (pfc_known)
		want_buffers(reconcile, &in->self, &want);
	if (policy_manages_roce(policy) && pfc_known &&
	    (given[FEATURE_APP] || features[FEATURE_APP].reason != REASON_WAITING))
		want_roce(reconcile, &in->self, target->roce, &want);
	return want;
}

struct text settings_reason(const struct endpoint *self, enum nic_item item)
{
	static const char *const reasons[ITEM_COUNT] = {
		[ITEM_BOND_MTU] = "Set by the policy, now that all members have it.",
		[ITEM_PAUSE] = "PFC is on, and a link-wide pause would stop every priority.",
		[ITEM_RATES] = "The policy's 'max-rate', on the classes that hold its priorities.",
		[ITEM_ECN_NP] = "Notifies senders of congestion on RoCE's priority.",
		[ITEM_ECN_RP] = "Slows down when notified on RoCE's priority.",
		[ITEM_CNP_DSCP] = "The DSCP that congestion notifications carry.",
		[ITEM_CNP_PRIORITY] = "The priority of congestion notifications.",
		[ITEM_ROCE_MODE] = "RoCEv2 is routable, and carries a DSCP.",
		[ITEM_TOS] = ("RoCE's DSCP x 4, plus 2 for ECN. NCCL ignores it: see "
			      "'dcbctl export nccl'."),
		[ITEM_VLAN_MAP] = "Under PCP trust, rdma_cm's socket priority must map to RoCE's.",
	};

	if (item == ITEM_BUFFERS && buffer_mode_of(self) == BUFFERS_AUTO)
		return describe_buffer_arithmetic(self);
	if (item == ITEM_MTU && self->link->bonded)
		return text_of("Set by the policy. The bond gets it once all its members have it.");
	return text_of("%s", reasons[item] ? reasons[item] : "Set by the policy.");
}
