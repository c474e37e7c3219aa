#include "core/reconcile/verdict.h"

static void hold(struct verdict *verdict, unsigned hindrances, const struct plan *plan,
		 enum group group)
{
	verdict->costly |= hindrances & BIT(HELD_FOR_ROUTES) ? plan->harm[group].effects : 0;
	for (enum hindrance h = 0; h < HINDRANCE_COUNT; h++)
		verdict->held[h] |= hindrances & BIT(h) ? group_items(group) : 0;
}

/* `news`: the items that differ, and that are wanted otherwise than they are committed. */
static void judge_news(const struct hearing *hearing, const struct plan *plan, item_set news,
		       struct verdict *verdict)
{
	unsigned hindrances[GROUP_COUNT] = { 0 };

	for_each_group(group) {
		struct petition petition = { plan->harm[group],
					     !(group == GROUP_ROCE && hearing->follows_port) };
		item_set items = group_items(group);

		if (!(news & items))
			continue;
		hindrances[group] = gate_judge(&hearing->conditions, petition);
		if (group == GROUP_FUNCTION_MTU)
			hindrances[group] |= hindrances[GROUP_MTU];
		hold(verdict, hindrances[group], plan, group);
		if (hindrances[group] || hearing->frozen & items)
			continue;
		verdict->fresh |= items;
		verdict->judged_new |= petition.is_new ? items : 0;
	}
}

/* Unless RoCE is to move, shares and entries need not wait with the rest of their group. */
static void admit_harmless_parts(const struct hearing *hearing, item_set news,
				 struct verdict *verdict)
{
	static const item_set parts[] = { ITEM_BIT(ITEM_ETS) | ITEM_BIT(ITEM_RATES),
					  ITEM_BIT(ITEM_APP) };

	if (hearing->moves_roce || hearing->commitment->change[GROUP_ROCE].stage != STAGE_NONE)
		return;
	for (const item_set *part = parts; part < parts + COUNT_OF(parts); part++) {
		struct goal goal = hearing->commitment->goal;
		struct planning nic = hearing->nic;
		struct plan plan;

		if (!(news & *part & ~verdict->fresh))
			continue;
		goal_borrow(&goal, hearing->wanted, *part);
		nic.withheld = ~*part;
		plan = plan_make(nic, &goal);
		verdict->fresh |= plan.harm[GROUP_ROCE].disturbs ? 0 : *part;
		plan_clear(&plan);
	}
	for (enum hindrance h = 0; h < HINDRANCE_COUNT; h++)
		verdict->held[h] &= ~verdict->fresh;
}

static void judge_committed(const struct hearing *hearing, const struct plan *plan,
			    struct verdict *verdict)
{
	for_each_group(group) {
		struct petition petition = { plan->harm[group], false,
					     hearing->commitment->change[group].waived };
		unsigned hindrances = gate_judge(&hearing->conditions, petition);

		hold(verdict, hindrances, plan, group);
		verdict->stuck |= hindrances & HELD_FOR_LONG ? group_items(group) : 0;
		if (hindrances)
			verdict->withheld |= group_items(group);
		else
			verdict->harm[group] = plan->harm[group];
	}
}

struct verdict verdict_make(const struct hearing *hearing)
{
	struct goal goal = hearing->commitment->goal;
	struct verdict verdict = { plan_differences(hearing->nic, &hearing->wanted->want) };
	item_set news = verdict.differences & goal_disagreement(&goal, hearing->wanted);
	struct plan plan;

	if (!verdict.differences)
		return verdict;
	plan = plan_make(hearing->nic, hearing->wanted);
	judge_news(hearing, &plan, news, &verdict);
	admit_harmless_parts(hearing, news, &verdict);
	goal_borrow(&goal, hearing->wanted, verdict.fresh);
	if (news & ~verdict.fresh) {
		plan_clear(&plan);
		plan = plan_make(hearing->nic, &goal);
	}
	judge_committed(hearing, &plan, &verdict);
	plan_clear(&plan);
	verdict.ready = plan_differences(hearing->nic, &goal.want) & ~verdict.withheld;
	return verdict;
}

bool verdict_needs_survey(const struct verdict *verdict)
{
	for_each_group(group) {
		if (verdict->harm[group].interrupts ||
		    (verdict->harm[group].disturbs && verdict->judged_new & group_items(group)))
			return true;
	}
	return false;
}
