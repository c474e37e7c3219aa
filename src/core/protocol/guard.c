#include "core/protocol/guard.h"

#include "core/model/ets.h"

/* What would be in force with some learned values. */
struct outcome {
	struct dcb_values values; /* PFC and ETS only */
	struct roce roce;
	uint8_t priority; /* where RoCE's packets end up, which an entry may put elsewhere */
	bool served;	  /* that priority is lossless, or the policy does not need it to be */
};

/* The policy's own entries come before the peer's. */
static const struct app_entry *entry_for(const struct guard_inputs *in,
					 const struct dcb_values *learned, uint8_t selector,
					 uint16_t protocol)
{
	const struct app_entry *own = app_set_find(&in->policy->local.app, selector, protocol);

	return own ? own : app_set_find(&learned->app, selector, protocol);
}

static bool goes_by_dscp(const struct guard_inputs *in)
{
	return !policy_trusts_pcp(in->policy) &&
	       (!in->driver || in->driver->selectors & BIT(SELECTOR_DSCP));
}

static uint8_t packet_priority(const struct guard_inputs *in, const struct dcb_values *learned,
			       struct roce roce)
{
	const struct app_entry *entry =
		goes_by_dscp(in) ? entry_for(in, learned, SELECTOR_DSCP, roce.dscp) : NULL;
	bool derived = goes_by_dscp(in) && policy_manages_roce(in->policy);

	if (!entry && !derived && (!in->driver || in->driver->selectors & BIT(SELECTOR_UDP)))
		entry = entry_for(in, learned, SELECTOR_UDP, ROCE_V2_PORT);
	return entry ? entry->priority % PRIORITY_COUNT : roce.priority;
}

static struct outcome outcome_of(const struct guard_inputs *in, const struct dcb_values *learned)
{
	struct outcome outcome = { 0 };
	struct dcb_values *values = &outcome.values;

	values->has[FEATURE_PFC] = roce_local_pfc(in->policy, &values->pfc);
	if (learned->has[FEATURE_PFC])
		values_take(values, learned, FEATURE_PFC);
	else if (!values->has[FEATURE_PFC])
		values->pfc = in->nic->values.pfc;
	outcome.roce = roce_locate(in->policy, &learned->app, values->pfc);
	values->has[FEATURE_ETS] = roce_local_ets(in->policy, outcome.roce, &values->ets);
	if (learned->has[FEATURE_ETS])
		values_take(values, learned, FEATURE_ETS);
	outcome.priority = packet_priority(in, learned, outcome.roce);
	outcome.served = values->pfc & BIT(outcome.priority) || policy_is_lossy(in->policy);
	return outcome;
}

/* Unmarked traffic in a strict class can take all that RoCE's share promises. */
static bool is_starved(const struct outcome *outcome)
{
	const struct ets_tables *ets = &outcome->values.ets;
	uint8_t ours = ets->prio_tc[outcome->priority] % CLASS_COUNT;
	uint8_t unmarked = ets->prio_tc[0] % CLASS_COUNT;
	bool served_after = ets->tc_tsa[unmarked] == TSA_STRICT &&
			    (ets->tc_tsa[ours] == TSA_ETS || ours < unmarked);

	return outcome->values.has[FEATURE_ETS] &&
	       (served_after || ets_starves(ets, outcome->priority));
}

struct comparison {
	const struct guard_inputs *in;
	const struct dcb_values *before, *after;
	struct outcome was, will;
};

static bool is_new(const struct comparison *c, enum feature f)
{
	return c->after->has[f] && !values_agree(c->before, c->after, f);
}

static struct refusal refusal(enum objection_kind kind, const struct comparison *c,
			      enum feature culprit)
{
	return (struct refusal){ { (uint8_t)kind, c->will.priority, 0 }, culprit };
}

/* If RoCE was lossy already, the offer is refused only if its PFC lacks RoCE's priority. */
static struct refusal check_lossless(const struct comparison *c)
{
	bool pfc_lacks_it = !(c->will.values.pfc & BIT(c->will.roce.priority));

	if (c->will.served || !(c->was.served || (is_new(c, FEATURE_PFC) && pfc_lacks_it)))
		return (struct refusal){ 0 };
	return refusal(OBJECTION_ROCE_LOSSY, c, is_new(c, FEATURE_PFC) ? FEATURE_PFC : FEATURE_APP);
}

static struct refusal check_bandwidth(const struct comparison *c)
{
	if (!is_starved(&c->will) || (is_starved(&c->was) && !is_new(c, FEATURE_ETS)))
		return (struct refusal){ 0 };
	return refusal(OBJECTION_ROCE_STARVED, c, FEATURE_ETS);
}

static struct refusal check_unmarked_traffic(const struct comparison *c)
{
	const struct app_entry *to = entry_for(c->in, c->after, SELECTOR_DSCP, 0);
	const struct app_entry *from = entry_for(c->in, c->before, SELECTOR_DSCP, 0);

	if (!from)
		from = app_set_find(&c->in->nic->values.app, SELECTOR_DSCP, 0);
	if (policy_is_lossy(c->in->policy) || !goes_by_dscp(c->in) || !to ||
	    to->priority != c->will.priority || to->priority == (from ? from->priority : 0))
		return (struct refusal){ 0 };
	return refusal(OBJECTION_ROCE_CROWDED, c, FEATURE_APP);
}

static bool policy_puts_roce_on(const struct guard_inputs *in, uint8_t priority)
{
	static const struct dcb_values nothing;

	return in->policy->roce.priority == priority ||
	       outcome_of(in, &nothing).priority == priority;
}

/* Refuses an offer that puts RoCE on the priority that unmarked traffic already has. */
static struct refusal check_roce_apart(const struct comparison *c)
{
	const struct app_entry *unmarked =
		goes_by_dscp(c->in) ? entry_for(c->in, c->after, SELECTOR_DSCP, 0) : NULL;

	if (policy_is_lossy(c->in->policy) ||
	    c->will.priority != (unmarked ? unmarked->priority : 0) ||
	    policy_puts_roce_on(c->in, c->will.priority))
		return (struct refusal){ 0 };
	return refusal(OBJECTION_ROCE_AMONG_UNMARKED, c,
		       is_new(c, FEATURE_APP) ? FEATURE_APP : FEATURE_PFC);
}

static struct refusal check_reach(const struct comparison *c)
{
	const struct guard_inputs *in = c->in;
	struct app_entry entry = { SELECTOR_DSCP, c->will.priority, c->will.roce.dscp };
	struct refusal out_of_reach = refusal(OBJECTION_ROCE_OUT_OF_REACH, c, FEATURE_PFC);

	if (!in->driver || !goes_by_dscp(in) || c->will.priority == c->was.priority ||
	    takes_entry(entry, in->nic, in->driver))
		return (struct refusal){ 0 };
	out_of_reach.objection.limit = (uint16_t)nic_class_limit(in->nic);
	return out_of_reach;
}

/* A new table may spread the lossless priorities over more classes than can be lossless. */
static struct refusal check_lossless_classes(const struct comparison *c)
{
	const struct dcb_values *will = &c->will.values;
	struct refusal spread = { .culprit = FEATURE_ETS };

	if (c->in->driver && will->has[FEATURE_ETS] && c->in->nic->values.has[FEATURE_PFC] &&
	    is_new(c, FEATURE_ETS))
		spread.objection = check_pfc_fits(will->pfc, &will->ets, c->in->nic);
	return spread;
}

struct refusal guard_change(const struct guard_inputs *in, const struct dcb_values *before,
			    const struct dcb_values *after)
{
	static struct refusal (*const roce_checks[])(const struct comparison *) = {
		check_lossless,	  check_bandwidth, check_unmarked_traffic,
		check_roce_apart, check_reach,
	};
	struct comparison c = { in, before, after, outcome_of(in, before), outcome_of(in, after) };
	struct refusal found = check_lossless_classes(&c);

	for (size_t i = 0; i < COUNT_OF(roce_checks); i++) {
		if (policy_manages_roce(in->policy) && !objects(found.objection))
			found = roce_checks[i](&c);
	}
	return found;
}

/* A profile's own table follows RoCE wherever it goes, so a move needs no ETS from the peer. */
bool guard_binds_move(const struct guard_inputs *in, const struct dcb_values *before,
		      const struct dcb_values *whole, enum feature refused)
{
	struct outcome was = outcome_of(in, before);
	struct outcome would = outcome_of(in, whole);
	bool fixed_table = before->has[FEATURE_ETS] || in->policy->local.has[FEATURE_ETS];

	if (roce_same_place(was.roce, would.roce) && was.priority == would.priority)
		return refused == FEATURE_PFC && was.served && !would.served;
	return refused == FEATURE_PFC || (was.served && (refused != FEATURE_ETS || fixed_table));
}
