/* Turns one port's wishes into a policy, with a note wherever the policy differs from them. */
#include "core/model/describe.h"
#include "core/protocol/roce.h"
#include "tools/import/draft.h"

static uint8_t mask_of(const struct draft_port *port, enum wish wish, uint32_t value)
{
	unsigned mask = 0;

	for_each_priority(p)
		mask |= port->line[wish] && port->value[wish].at[p] == value ? BIT(p) : 0;
	return (uint8_t)mask;
}

static uint32_t number_or(const struct draft_port *port, enum wish wish, uint32_t otherwise)
{
	return port->line[wish] ? port->value[wish].at[0] : otherwise;
}

static int first_line(const struct draft_port *port, enum wish from, enum wish to)
{
	int first = 0;

	for (enum wish wish = from; wish <= to; wish++) {
		if (port->line[wish] && (!first || port->line[wish] < first))
			first = port->line[wish];
	}
	return first;
}

/* ethtool leaves a direction that it is not given, which a policy cannot do. */
static void derive_pause(struct draft *draft, struct draft_port *port)
{
	unsigned on = mask_of(port, WISH_PAUSE, true);
	unsigned given = on | mask_of(port, WISH_PAUSE, false);

	if (given == (PAUSE_RX | PAUSE_TX) && (on || !port->policy.local.pfc)) {
		port->policy.global_pause = (uint8_t)(PAUSE_OFF + on);
	} else if (given && (on || !port->policy.local.pfc)) {
		port->policy.global_pause = PAUSE_KEEP;
		draft_note(draft, port->line[WISH_PAUSE],
			   "not carried over: global pause in one direction, with the other left "
			   "open; it is left as the NIC has it");
	}
}

/* The forced class overrides rdma_cm's ToS, so it is the one that RoCE carries. */
static enum wish marking_wish(const struct draft_port *port)
{
	return port->line[WISH_FORCED_CLASS] ? WISH_FORCED_CLASS : WISH_TOS;
}

/* The one that the ToS maps to, else the only one with ECN, else the default. */
static uint32_t roce_priority(const struct draft_port *port)
{
	uint8_t ecn = mask_of(port, WISH_ECN_NP, true) | mask_of(port, WISH_ECN_RP, true);
	uint16_t dscp = (uint16_t)(number_or(port, marking_wish(port), 0) >> 2);
	const struct app_entry *entry = app_set_find(&port->apps, SELECTOR_DSCP, dscp);

	if (port->line[marking_wish(port)] && port->policy.roce.trust == TRUST_DSCP)
		return entry ? entry->priority : dscp / 8U;
	return count_bits(ecn) == 1 ? lowest_bit(ecn) : port->policy.roce.priority;
}

static void note_roce(struct draft *draft, const struct draft_port *port, struct roce roce,
		      int line)
{
	struct text unasked = { 0 };

	for (enum wish wish = WISH_ECN_NP; wish <= WISH_TOS; wish++) {
		if (!port->line[wish]) {
			text_separate(&unasked, ", ");
			text_add(&unasked, "%s", wish_name(wish));
		}
	}
	if (unasked.len)
		draft_note(draft, line, "this needs a 'roce' section, which also sets %s",
			   unasked.s);
	for (enum wish wish = WISH_ECN_NP; wish <= WISH_ECN_RP; wish++) {
		unsigned others = (mask_of(port, wish, true) | mask_of(port, wish, false)) &
				  ~BIT(roce.priority);

		others |= mask_of(port, wish, !port->policy.roce.ecn);
		if (others)
			draft_note(
				draft, port->line[wish],
				"not carried over: %s on priority %s; a policy turns both sides of "
				"ECN on or off, for RoCE's priority %u only",
				wish_name(wish), describe_priorities(others).s, roce.priority);
	}
	for (enum wish wish = WISH_TOS; wish <= WISH_FORCED_CLASS; wish++) {
		uint32_t tos = number_or(port, wish, roce_tos(roce.dscp));

		if (tos != roce_tos(roce.dscp))
			draft_note(
				draft, port->line[wish], "the ToS becomes %u, %s",
				roce_tos(roce.dscp),
				tos >> 2 == roce.dscp
					? "the same DSCP with the bit that allows ECN"
					: "that of the forced traffic class, which overrides it");
	}
}

static struct roce locate(const struct port_policy *policy)
{
	return roce_locate(policy, &(struct app_set){ 0 }, policy->local.pfc);
}

/* A 'roce' section puts RoCE on a lossless priority, wherever the file leaves it. */
static void check_place(struct draft *draft, const struct draft_port *port, struct roce roce)
{
	int mark_line = port->line[marking_wish(port)];
	bool by_vlan = port->policy.roce.trust == TRUST_PCP;

	if (by_vlan ? draft->vlan_map_at && !(draft->vlan_priorities & BIT(roce.priority))
		    : mark_line && roce.priority != port->policy.roce.priority)
		draft_fail(draft, by_vlan ? draft->vlan_map_at : mark_line,
			   "this does not send RoCE to priority %u, as a policy with this PFC "
			   "would. Mend the file, or use " EXPORT_CONF,
			   roce.priority);
}

static void derive_roce(struct draft *draft, struct draft_port *port, int line, uint32_t trust)
{
	struct roce_policy *policy = &port->policy.roce;
	struct roce roce;

	policy->given = true;
	policy->trust = trust == TRUST_PCP ? TRUST_PCP : TRUST_DSCP;
	policy->cnp_dscp = number_or(port, WISH_CNP_DSCP, policy->cnp_dscp);
	policy->cnp_priority = number_or(port, WISH_CNP_PRIORITY, policy->cnp_priority);
	policy->dscp = port->line[marking_wish(port)] ? number_or(port, marking_wish(port), 0) >> 2
						      : DSCP_AUTO;
	policy->force_tos = port->line[WISH_FORCED_CLASS];
	policy->lossless_given = port->line[WISH_PFC] && !port->policy.local.pfc;
	policy->lossless = !policy->lossless_given;
	policy->priority = roce_priority(port);
	roce = locate(&port->policy);
	check_place(draft, port, roce);
	policy->priority = roce.priority;
	policy->ecn = !((mask_of(port, WISH_ECN_NP, false) | mask_of(port, WISH_ECN_RP, false)) &
			BIT(roce.priority));
	note_roce(draft, port, roce, line);
	if (trust == UNSET)
		draft_note(draft, line, "the file sets no trust, and a 'roce' section trusts DSCP");
}

/* A NIC trusts DSCP while it has a DSCP entry. Without one, a VLAN's egress map counts. */
static uint32_t trust_of(const struct draft *draft, const struct draft_port *port)
{
	if (app_set_has_dscp(&port->apps))
		return TRUST_DSCP;
	return number_or(port, WISH_TRUST, draft->vlan_map_at ? TRUST_PCP : UNSET);
}

/* One DSCP entry makes a NIC trust DSCP, so `--trust dscp` needs no `roce` section. */
static void derive_classification(struct draft *draft, struct draft_port *port)
{
	struct dcb_values *local = &port->policy.local;
	uint32_t trust = trust_of(draft, port);
	int roce_line =
		first_line(port, WISH_ECN_NP, trust == TRUST_PCP ? WISH_TRUST : WISH_FORCED_CLASS);
	struct roce roce;

	app_set_copy(&local->app, &port->apps);
	roce = locate(&port->policy);
	if (roce_line)
		derive_roce(draft, port, roce_line, trust);
	else if (trust == TRUST_DSCP && !app_set_has_dscp(&local->app))
		app_set_add(&local->app,
			    (struct app_entry){ SELECTOR_DSCP, roce.priority, roce.dscp });
	else if (trust == UNSET && local->pfc && local->app.count == 0)
		draft_note(
			draft, port->line[WISH_PFC],
			"nothing here sends RoCE to a lossless priority. Add 'roce {}' to the "
			"section to do so by DSCP, or 'roce { trust = pcp }' to do so by VLAN tag");
	local->has[FEATURE_APP] = local->app.count > 0;
}

bool draft_has_dcb(const struct draft_port *port)
{
	return port->kind < PORT_OF_DEVICE &&
	       (port->apps.count || first_line(port, WISH_PFC, WISH_MTU - 1));
}

static void leave_port(struct draft *draft, const struct draft_port *port)
{
	for (enum wish wish = WISH_MTU; wish < WISH_COUNT; wish++) {
		if (port->line[wish])
			draft_note(draft, port->line[wish],
				   "not carried over: %s of %s, which has no DCB settings",
				   wish_name(wish), port->title);
	}
}

void draft_derive(struct draft *draft, struct draft_port *port)
{
	struct port_policy *policy = &port->policy;

	port->has_policy = draft_has_dcb(port);
	if (!port->has_policy) {
		leave_port(draft, port);
		return;
	}
	*policy = policy_default();
	for_each_feature(f)
		policy->willing[f] = mask_of(port, WISH_WILLING, true) & BIT(f);
	policy->local.has[FEATURE_PFC] = port->line[WISH_PFC];
	policy->local.pfc = mask_of(port, WISH_PFC, true);
	policy->setting[ITEM_MTU] = number_or(port, WISH_MTU, UNSET);
	policy->setting[ITEM_CABLE] = number_or(port, WISH_CABLE, UNSET);
	/* mlnx_qos leaves the buffers alone, so `cable-length` must not imply `buffers = auto`. */
	policy->buffer_mode_given = policy->setting[ITEM_CABLE] != UNSET;
	policy->setting[ITEM_STORM_GUARD] = number_or(port, WISH_STORM_GUARD, UNSET);
	policy->take_over = number_or(port, WISH_TAKE_OVER, false);
	derive_pause(draft, port);
	derive_ets(draft, port);
	derive_buffers(draft, port);
	derive_classification(draft, port);
}
