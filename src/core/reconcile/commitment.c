#include "core/reconcile/commitment.h"

/* `dcbctl apply` lists whom a change hurts. A much later retry could hurt somebody else. */
#define APPLY_TIME SECONDS(600)

static const struct goal nothing;

item_set commitment_items_at(const struct commitment *c, enum stage stage)
{
	item_set items = 0;

	for_each_group(group)
		items |= c->change[group].stage >= stage ? group_items(group) : 0;
	return items;
}

/* The items that the NIC may be running although the last reading does not show them. */
static item_set unseen_items(struct planning nic)
{
	const struct nic_state *have = nic.have;

	if (!values_any(&have->values) && !have->settings.has && !have->has_mode)
		return ALL_ITEMS;
	if (nic_firmware_owned(have, nic.driver))
		return ~ITEM_BIT(ITEM_MODE);
	return have->rdma.device[0] ? items_via(VIA_KNOB) & ~have->settings.has : 0;
}

/* Commits to the wanted values, except new ones for unseen items, which the gate never judged. */
static void take(struct commitment *c, const struct goal *wanted, struct planning nic,
		 item_set items)
{
	item_set unseen = items & unseen_items(nic) & goal_disagreement(&c->goal, wanted);

	goal_take(&c->goal, wanted, items & ~unseen);
	goal_take(&c->goal, &nothing, unseen);
}

static void end_change(struct commitment *c, enum group group)
{
	c->change[group] = (struct progress){ 0 };
	goal_take(&c->before, &nothing, group_items(group));
}

void commitment_pass_time(struct commitment *c, msec_t now)
{
	if (now < c->applied_until)
		return;
	for_each_group(group)
		c->change[group].waived &=
			c->change[group].stage == STAGE_BEGUN ? WAIVED_ONCE_BEGUN : 0;
}

/* Turns a half-made change round, so that its next writes undo the earlier ones. */
static void turn_back(struct commitment *c, enum group group)
{
	goal_take(&c->goal, &c->before, group_items(group));
	c->change[group].waived &= WAIVED_ONCE_BEGUN;
	c->change[group].redirected = false;
}

/* Takes back a change that has not begun, to be judged anew, unless `dcbctl apply` forced it. */
static void fall_back(struct commitment *c, enum group group, item_set overtaken)
{
	const struct progress *change = &c->change[group];

	if (change->redirected && overtaken & group_items(group))
		turn_back(c, group);
	if (change->stage != STAGE_ADMITTED ||
	    (change->waived && !(overtaken & group_items(group))))
		return;
	goal_take(&c->goal, &c->before, group_items(group));
	end_change(c, group);
}

/* Commits to the wanted values that need no write, even if the rest of their group is held. */
static void take_what_is_free(struct commitment *c, const struct goal *wanted, struct planning nic,
			      item_set differences)
{
	item_set open = goal_disagreement(&c->goal, wanted);
	item_set free = 0;

	for_each_group(group) {
		item_set items = open & group_items(group);

		if (!(items & differences))
			free |= items;
		else if (c->change[group].stage == STAGE_NONE)
			free |= items & ~differences & plan_differences(nic, &c->goal.want);
	}
	if (free)
		take(c, wanted, nic, free);
}

/* Ends a finished change. If only a failing setting is left, the change may interrupt no more. */
static void follow_progress(struct commitment *c, enum group group, struct planning nic)
{
	const item_set tables = ITEM_BIT(ITEM_APP) | ITEM_BIT(ITEM_ETS) | ITEM_BIT(ITEM_PFC);
	item_set left = plan_differences(nic, &c->goal.want) & group_items(group);
	struct plan plan;

	if (!left)
		end_change(c, group);
	if (!left || left & tables || c->change[group].stage != STAGE_BEGUN)
		return;
	plan = plan_make(nic, &c->goal);
	if (!plan.harm[group].interrupts)
		c->change[group].waived = 0;
	plan_clear(&plan);
}

void commitment_follow(struct commitment *c, const struct goal *wanted, struct planning nic)
{
	item_set differences = plan_differences(nic, &wanted->want);

	for_each_group(group) {
		if (c->change[group].stage != STAGE_NONE)
			fall_back(c, group, differences & goal_disagreement(&c->goal, wanted));
	}
	take_what_is_free(c, wanted, nic, differences);
	for_each_group(group) {
		if (c->change[group].stage != STAGE_NONE)
			follow_progress(c, group, nic);
	}
}

void commitment_admit(struct commitment *c, const struct goal *wanted, struct planning nic,
		      item_set fresh, item_set due)
{
	for_each_group(group) {
		struct progress *change = &c->change[group];

		if (due & group_items(group) && change->stage == STAGE_NONE) {
			goal_take(&c->before, &c->goal, group_items(group));
			change->stage = STAGE_ADMITTED;
		}
		if (fresh & group_items(group))
			change->waived = change->stage == STAGE_BEGUN ? WAIVED_ONCE_BEGUN : 0;
	}
	take(c, wanted, nic, fresh);
}

/* A first set-up is never undone halfway, since that would leave the NIC lossy. */
void commitment_redirect(struct commitment *c, item_set news)
{
	for_each_group(group) {
		if (c->change[group].stage == STAGE_BEGUN && news & group_items(group))
			c->change[group].redirected =
				group != GROUP_ROCE || c->before.want.values.pfc;
	}
}

void commitment_force(struct commitment *c, enum group group, unsigned hindrances, msec_t now)
{
	c->change[group].waived =
		(uint16_t)((hindrances & ~BIT(WAITS_FOR_BOND)) | WAIVED_ONCE_BEGUN |
			   BIT(HELD_FOR_USE) | BIT(WAITS_FOR_TRAFFIC));
	c->applied_until = now + APPLY_TIME;
}

void commitment_begin(struct commitment *c, enum nic_item item, const struct goal *reading)
{
	struct progress *change = &c->change[item_group(item)];
	item_set unknown = goal_items(&c->goal) & ~goal_items(&c->before);

	change->redirected = false;
	if (change->stage != STAGE_ADMITTED)
		return;
	change->stage = STAGE_BEGUN;
	change->waived |= WAIVED_ONCE_BEGUN;
	goal_take(&c->before, reading, unknown & group_items(item_group(item)));
}

bool commitment_strands_jobs(const struct commitment *c, struct planning nic)
{
	const struct progress *change = &c->change[GROUP_ROCE];
	const item_set place = ITEM_BIT(ITEM_APP) | ITEM_BIT(ITEM_PFC) | ITEM_BIT(ITEM_TOS);

	return change->stage == STAGE_BEGUN && !(change->waived & BIT(HELD_FOR_USE)) &&
	       c->before.want.values.pfc && c->before.want.values.has[FEATURE_APP] &&
	       !roce_same_place(c->before.roce, c->goal.roce) &&
	       plan_differences(nic, &c->goal.want) & place &&
	       !(plan_differences(nic, &c->before.want) & ITEM_BIT(ITEM_TOS));
}

bool commitment_can_retreat(const struct commitment *c, struct planning nic)
{
	struct plan back;
	bool free;

	if (c->change[GROUP_ROCE].stage != STAGE_BEGUN)
		return false;
	back = plan_make(nic, &c->before);
	free = !back.harm[GROUP_ROCE].interrupts;
	plan_clear(&back);
	return free;
}

void commitment_retreat(struct commitment *c)
{
	turn_back(c, GROUP_ROCE);
}

void commitment_inherit(struct commitment *c, const struct goal *reading, item_set items)
{
	goal_take(&c->goal, reading, items & ~goal_items(&c->goal));
}

void commitment_give_up(struct commitment *c, enum group group)
{
	goal_take(&c->goal, &nothing, group_items(group));
	end_change(c, group);
}

void commitment_unshare(struct commitment *c)
{
	app_set_unshare(&c->goal.want.values.app);
	app_set_unshare(&c->before.want.values.app);
}

void commitment_clear(struct commitment *c)
{
	values_clear(&c->goal.want.values);
	values_clear(&c->before.want.values);
	*c = (struct commitment){ 0 };
}
