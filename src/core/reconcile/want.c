#include "core/reconcile/want.h"

#include "core/roce/buffers.h"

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
static void want_roce(const struct reconcile *reconcile, const struct endpoint *self,
		      struct roce roce, struct nic_want *want)
{
	unsigned shift = vlan_map_shift(roce_vlan_map_key(roce, !want->pcp_trust));

	for_each_item(item) {
		if (self->policy->setting[item] != UNSET)
			continue;
		want_number(want, item, value_for_roce(item_at(item), &self->policy->roce, roce));
		if (item_at(item)->origin == FROM_ECN_PRIORITY)
			want->care[item] = BIT(roce.priority) | reconcile->ledger.ecn_owned;
	}
	if (want->pcp_trust ||
	    (has_quirk(self->driver, QUIRK_ROCE_BY_VLAN_MAP) && reconcile->nic.vlan_count > 0))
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
		bool shown = forces && !policy->force_tos ? nic_number(nic, item) != UNSET
							  : nic->settings.has & ITEM_BIT(item);

		if (item_at(item)->optional && !shown && whole->setting[item] == UNSET &&
		    !(item == ITEM_FORCED_CLASS && policy->force_tos))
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

static void want_buffers(const struct reconcile *reconcile, const struct endpoint *self,
			 struct nic_want *want)
{
	enum buffer_mode mode = buffer_mode_of(self);
	uint8_t pfc = want->values.has[FEATURE_PFC] ? want->values.pfc : reconcile->nic.values.pfc;

	if (mode == BUFFERS_BY_HAND)
		want->settings.buffers = self->policy->buffers;
	else if (mode != BUFFERS_AUTO || !buffers_for(self, pfc, &want->settings.buffers))
		return;
	want->settings.has |= ITEM_BIT(ITEM_BUFFERS);
}

/* A bond hands a new MTU to all its members at once, so it gets it only when they all have it. */
static void want_bond_mtu(const struct reconcile *reconcile, const struct endpoint *self,
			  struct nic_want *want)
{
	uint32_t mtu = self->policy->setting[ITEM_MTU];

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
				 .exclusive = policy->app_exclusive,
				 .link_steady =
					 in->self.link->up && !reconcile->bounces.expected_until };

	for_each_item(item)
		want_number(&want, item, policy->setting[item]);
	want_bond_mtu(reconcile, &in->self, &want);
	want_pause(policy, &want);
	if (policy->has_rates &&
	    (given[FEATURE_ETS] || features[FEATURE_ETS].reason != REASON_WAITING)) {
		want.settings.has |= ITEM_BIT(ITEM_RATES);
		want.settings.rates = policy->rates;
	}
	if (pfc_known)
		want_buffers(reconcile, &in->self, &want);
	if (policy_manages_roce(policy) && pfc_known &&
	    (!in->self.parent || in->self.parent->told) &&
	    (given[FEATURE_APP] || features[FEATURE_APP].reason != REASON_WAITING))
		want_roce(reconcile, &in->self, target->roce, &want);
	if (policy->functions)
		want_functions(&want);
	want.settings.has &= ~unwanted_items(&reconcile->nic, policy);
	return want;
}

struct text settings_reason(const struct endpoint *self, enum nic_item item)
{
	const char *reason = item_at(item)->reason;

	if (item == ITEM_BUFFERS && buffer_mode_of(self) == BUFFERS_AUTO)
		return describe_buffer_arithmetic(self);
	if (item == ITEM_PAUSE && self->policy->global_pause != PAUSE_AUTO)
		reason = NULL;
	if (item == ITEM_MTU && self->link->bonded)
		return text_of("Set by the policy. The bond gets it once all its members have it.");
	return text_of("%s", reason ? reason : "Set by the policy.");
}
