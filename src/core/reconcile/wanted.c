#include "core/reconcile/wanted.h"

#include "core/model/ets.h"
#include "core/protocol/buffers.h"

static void want_bits(struct nic_want *want, enum nic_item item, uint32_t value, uint32_t care)
{
	want->settings.has |= ITEM_BIT(item);
	want->settings.number[item] = value;
	want->care[item] = care;
}

static void want_number(struct nic_want *want, enum nic_item item, uint32_t value)
{
	if (value != UNSET)
		want_bits(want, item, value == CLEARED ? UNSET : value, UINT32_MAX);
}

/* UNSET for an item whose value does not come from RoCE's place. */
static uint32_t value_for_roce(const struct item *item, const struct roce_policy *policy,
			       struct roce roce)
{
	switch (item->origin) {
	case FROM_CONSTANT:
		return item->constant;
	case FROM_ECN_PRIORITY:
		return policy->ecn ? BIT(roce.priority) : 0;
	case FROM_ECN:
		return policy->ecn;
	case FROM_DSCP_TRUST:
		return policy->trust == TRUST_DSCP;
	case FROM_PRIORITY:
		return roce.priority;
	case FROM_DSCP:
		return roce.dscp;
	case FROM_TOS:
		return roce_tos(roce.dscp);
	case FROM_CNP_DSCP:
		return policy->cnp_dscp;
	case FROM_CNP_PRIORITY:
		return roce.cnp_priority;
	case FROM_RULE:
	case FROM_KEY:
	case FROM_PORT:
		break;
	}
	return UNSET;
}

/* ECN is often on for every priority already; only where we turned it on do we turn it off. */
static void want_roce(const struct goal_inputs *in, struct roce roce, struct nic_want *want)
{
	const struct endpoint *self = &in->self;
	unsigned shift = vlan_map_shift(roce_vlan_map_key(roce, !want->pcp_trust));

	for_each_item(item) {
		if (self->policy->setting[item] != UNSET)
			continue;
		want_number(want, item, value_for_roce(item_at(item), &self->policy->roce, roce));
		if (item_at(item)->origin == FROM_ECN_PRIORITY)
			want->care[item] = BIT(roce.priority) | in->nic.ledger->ecn_owned;
	}
	if (want->pcp_trust || has_quirk(self->driver, QUIRK_ROCE_BY_VLAN_MAP))
		want_bits(want, ITEM_VLAN_MAP, (unsigned)roce.priority << shift, 0xfU << shift);
}

static void want_functions(struct nic_want *want)
{
	for_each_item(item) {
		enum nic_item own = item_at(item)->of_port;

		if (item_at(item)->origin == FROM_PORT && want->settings.has & ITEM_BIT(own))
			want_number(want, item, want->settings.number[own]);
	}
}

/* What is left alone on this NIC, although the policy has a value for it. */
static item_set unwanted_items(const struct nic_state *nic, const struct port_policy *whole)
{
	const struct roce_policy *policy = &whole->roce;
	item_set unwanted = 0;

	for_each_item(item) {
		bool forces =
			item == ITEM_FORCED_CLASS || item_at(item)->of_port == ITEM_FORCED_CLASS;

		if (forces && !policy->force_tos && whole->setting[item] == UNSET &&
		    nic_number(nic, item) == UNSET)
			unwanted |= ITEM_BIT(item);
	}
	if (!policy->ecn && nic->settings.has & ITEM_BIT(ITEM_CC))
		unwanted |= ITEM_BIT(ITEM_CNP_DSCP) | ITEM_BIT(ITEM_CNP_PRIORITY);
	return unwanted;
}

static void want_pause(const struct port_policy *policy, struct nic_want *want)
{
	if (policy->global_pause >= PAUSE_OFF)
		want_number(want, ITEM_PAUSE, policy->global_pause - PAUSE_OFF);
	else if (policy->global_pause == PAUSE_AUTO && want->values.has[FEATURE_PFC] &&
		 want->values.pfc)
		want_number(want, ITEM_PAUSE, 0);
}

static void want_buffers(const struct endpoint *self, struct nic_want *want)
{
	enum buffer_mode mode = buffer_mode_of(self);
	uint8_t pfc = want->values.has[FEATURE_PFC] ? want->values.pfc : self->nic->values.pfc;

	if (mode == BUFFERS_BY_HAND)
		want->settings.buffers = self->policy->buffers;
	else if (mode != BUFFERS_AUTO || !buffers_for(self, pfc, &want->settings.buffers))
		return;
	want->settings.has |= ITEM_BIT(ITEM_BUFFERS);
}

static bool is_awaited(const struct goal_inputs *in, const struct nic_want *want, enum feature f)
{
	return !want->values.has[f] && in->negotiation->feature[f].reason == REASON_WAITING;
}

void goal_add_settings(struct goal *goal, const struct goal_inputs *in)
{
	const struct endpoint *self = &in->self;
	const struct port_policy *policy = self->policy;
	struct nic_want *want = &goal->want;

	want->sets_mode = true;
	want->take_over = policy->take_over;
	want->exclusive = policy->app_exclusive;
	for_each_item(item)
		want_number(want, item, policy->setting[item]);
	if (self->link->bonded)
		want_number(want, ITEM_BOND_MTU, policy->setting[ITEM_MTU]);
	want_pause(policy, want);
	if (policy->has_rates && !is_awaited(in, want, FEATURE_ETS)) {
		want->settings.has |= ITEM_BIT(ITEM_RATES);
		want->settings.rates = policy->rates;
	}
	if (!is_awaited(in, want, FEATURE_PFC))
		want_buffers(self, want);
	if (policy_manages_roce(policy) && !is_awaited(in, want, FEATURE_PFC) &&
	    !is_awaited(in, want, FEATURE_APP) && (!self->parent || self->parent->told))
		want_roce(in, goal->roce, want);
	if (policy->functions)
		want_functions(want);
	want->settings.has &= ~unwanted_items(self->nic, policy);
	/* The shared marks move with the bond's last member, or the others would go lossy. */
	if (in->others.dscps & ~(1ULL << goal->roce.dscp) ||
	    in->others.priorities & ~BIT(goal->roce.priority))
		want->settings.has &= ~SHARED_MARKS;
}

/* Where our entries would wipe the ETS and PFC that the policy leaves alone, they are put back. */
static void protect_unmanaged(struct goal *goal, struct planning nic)
{
	const struct dcb_values *have = &nic.have->values;
	struct dcb_values *values = &goal->want.values;

	nic.withheld = ~ITEM_BIT(ITEM_APP);
	if (!has_quirk(nic.driver, QUIRK_DSCP_OWNS_ETS) || !plan_differences(nic, &goal->want))
		return;
	if (!values->has[FEATURE_PFC] && have->pfc)
		values_take(values, have, FEATURE_PFC);
	if (!values->has[FEATURE_ETS] && count_bits(ets_used_classes(&have->ets)) > 1 &&
	    have->ets.tc_bw[0] != ETS_TOTAL)
		values_take(values, have, FEATURE_ETS);
}

/*
 * The committed goal supplies the tables that are not in force while a change of them is under way,
 * and all that is not known again yet after a restart.
 */
struct goal goal_wanted(const struct goal_inputs *in)
{
	const struct negotiation *negotiation = in->negotiation;
	const struct goal *committed = in->committed;
	struct goal goal = { { negotiation->oper, .pcp_trust = policy_trusts_pcp(in->self.policy) },
			     negotiation->roce };
	bool unknown = negotiation_has_reason(negotiation, REASON_WAITING) ||
		       (in->self.parent && !in->self.parent->told);

	if (in->way_back)
		return way_back_goal(in->way_back);
	if (in->moving)
		goal_borrow(&goal, committed,
			    items_of_values(&committed->want.values) & ~goal_items(&goal));
	protect_unmanaged(&goal, in->nic);
	goal_add_settings(&goal, in);
	if (unknown)
		goal_borrow(&goal, committed,
			    goal_items(committed) & ~goal_items(&goal) & group_items(GROUP_ROCE));
	return goal;
}
