#include "core/reconcile/decision.h"

static void hold(struct decision *decision, unsigned hindrances, const struct plan *plan,
		 enum group group)
{
	decision->costly |= hindrances & BIT(HELD_FOR_ROUTES) ? plan->harm[group].effects : 0;
	for (enum hindrance h = 0; h < HINDRANCE_COUNT; h++)
		decision->held[h] |= hindrances & BIT(h) ? group_items(group) : 0;
}

/* Judges the new changes: `news` are the items whose wanted value is not yet committed. */
static void judge_news(const struct decision_inputs *in, const struct plan *plan, item_set news,
		       struct decision *decision)
{
	unsigned hindrances[GROUP_COUNT] = { 0 };

	for_each_group(group) {
		struct proposal proposal = { plan->harm[group],
					     !(group == GROUP_ROCE && in->follows_port) };
		item_set items = group_items(group);

		if (!(news & items))
			continue;
		hindrances[group] = gate_judge(&in->conditions, proposal);
		if (group == GROUP_FUNCTION_MTU)
			hindrances[group] |= hindrances[GROUP_MTU];
		hold(decision, hindrances[group], plan, group);
		if (hindrances[group] || in->frozen & items)
			continue;
		decision->fresh |= items;
		decision->judged_new |= proposal.is_new ? items : 0;
	}
}

/* Unless RoCE is to move, harmless ETS shares and entries are written while their group is held. */
static void admit_harmless_parts(const struct decision_inputs *in, item_set news,
				 struct decision *decision)
{
	static const item_set parts[] = { ITEM_BIT(ITEM_ETS) | ITEM_BIT(ITEM_RATES),
					  ITEM_BIT(ITEM_APP) };

	if (in->moves_roce || in->commitment->change[GROUP_ROCE].stage != STAGE_NONE)
		return;
	for (const item_set *part = parts; part < parts + COUNT_OF(parts); part++) {
		struct goal goal = in->commitment->goal;
		struct planning nic = in->nic;
		struct plan plan;

		if (!(news & *part & ~decision->fresh))
			continue;
		goal_borrow(&goal, in->wanted, *part);
		nic.withheld = ~*part;
		plan = plan_make(nic, &goal);
		decision->fresh |= plan.harm[GROUP_ROCE].disturbs ? 0 : *part;
		plan_clear(&plan);
	}
	for (enum hindrance h = 0; h < HINDRANCE_COUNT; h++)
		decision->held[h] &= ~decision->fresh;
}

static void judge_committed(const struct decision_inputs *in, const struct plan *plan,
			    struct decision *decision)
{
	for_each_group(group) {
		struct proposal proposal = { plan->harm[group], false,
					     in->commitment->change[group].waived };
		unsigned hindrances = gate_judge(&in->conditions, proposal);

		hold(decision, hindrances, plan, group);
		decision->stuck |= hindrances & HELD_FOR_LONG ? group_items(group) : 0;
		if (hindrances)
			decision->withheld |= group_items(group);
		else
			decision->harm[group] = plan->harm[group];
	}
}

struct decision decision_make(const struct decision_inputs *in)
{
	struct goal goal = in->commitment->goal;
	struct decision decision = { plan_differences(in->nic, &in->wanted->want) };
	item_set news = decision.differences & goal_disagreement(&goal, in->wanted);
	struct plan plan;

	if (!decision.differences)
		return decision;
	plan = plan_make(in->nic, in->wanted);
	judge_news(in, &plan, news, &decision);
	admit_harmless_parts(in, news, &decision);
	goal_borrow(&goal, in->wanted, decision.fresh);
	if (news & ~decision.fresh) {
		plan_clear(&plan);
		plan = plan_make(in->nic, &goal);
	}
	judge_committed(in, &plan, &decision);
	plan_clear(&plan);
	decision.ready = plan_differences(in->nic, &goal.want) & ~decision.withheld;
	return decision;
}

bool decision_needs_survey(const struct decision *decision)
{
	for_each_group(group) {
		if (decision->harm[group].interrupts ||
		    (decision->harm[group].disturbs && decision->judged_new & group_items(group)))
			return true;
	}
	return false;
}
