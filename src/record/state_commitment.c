/* The part of the state file that keeps the committed goal, and the changes that are under way, and
 * the way back. */
#include "record/nic_json.h"
#include "record/state_file.h"
#include "report/json.h"

static const char *const group_names[GROUP_COUNT] = {
	[GROUP_MTU] = "mtu",
	[GROUP_FUNCTION_MTU] = "function-mtu",
	[GROUP_ROCE] = "roce",
	[GROUP_OTHER] = "other",
};

static json_t *goal_json(const struct goal *goal)
{
	const struct nic_want *want = &goal->want;
	json_t *care = json_object();

	for_each_item(item) {
		if (want->settings.has & ITEM_BIT(item) && item_is_number(item) &&
		    want->care[item] != UINT32_MAX)
			put(care, nic_item_name(item), json_integer(want->care[item]));
	}
	return json_pack("{so so so si si si sb sb sb sb}", "values", report_values(&want->values),
			 "settings", report_nic_settings(&want->settings), "bits", care,
			 "roce_priority", goal->roce.priority, "roce_dscp", goal->roce.dscp,
			 "cnp_priority", goal->roce.cnp_priority, "pcp_trust", want->pcp_trust,
			 "exclusive", want->exclusive, "sets_mode", want->sets_mode, "take_over",
			 want->take_over);
}

/* A table that another tool wrote may be invalid. The planner is not given one. */
static bool read_goal(const json_t *json, struct goal *goal)
{
	struct nic_want *want = &goal->want;
	bool valid = !json || (read_values(member(json, "values"), &want->values) &&
			       app_set_valid(&want->values.app));
	struct ets_tables ets = want->values.ets;

	want->values.has[FEATURE_ETS] &= !objects(ets_validate(&ets));
	read_nic_settings(member(json, "settings"), &want->settings);
	for_each_item(item) {
		const json_t *care = member(member(json, "bits"), nic_item_name(item));

		if (item_is_number(item))
			want->care[item] = care ? (uint32_t)json_integer_value(care) : UINT32_MAX;
	}
	goal->roce.priority = (uint8_t)number_of(json, "roce_priority") % PRIORITY_COUNT;
	goal->roce.dscp = (uint8_t)number_of(json, "roce_dscp") % DSCP_COUNT;
	goal->roce.cnp_priority = (uint8_t)number_of(json, "cnp_priority") % PRIORITY_COUNT;
	want->pcp_trust = flag_of(json, "pcp_trust");
	want->exclusive = flag_of(json, "exclusive");
	want->sets_mode = flag_of(json, "sets_mode");
	want->take_over = flag_of(json, "take_over");
	return valid;
}

static json_t *change_json(struct progress change)
{
	json_t *waived = json_object();

	for (enum hindrance h = 0; h < HINDRANCE_COUNT; h++) {
		if (change.waived & BIT(h))
			put(waived, hindrance_name(h), json_true());
	}
	return json_pack("{sb sb so}", "begun", change.stage == STAGE_BEGUN, "redirected",
			 change.redirected, "waived", waived);
}

static struct progress read_change(const json_t *json)
{
	struct progress change = { flag_of(json, "begun") ? STAGE_BEGUN : STAGE_ADMITTED,
				   flag_of(json, "redirected") };

	for (enum hindrance h = 0; h < HINDRANCE_COUNT; h++)
		change.waived |=
			(uint16_t)(flag_of(member(json, "waived"), hindrance_name(h)) << h);
	return json ? change : (struct progress){ 0 };
}

json_t *commitment_to_json(const struct commitment *commitment)
{
	json_t *changes;

	if (!goal_items(&commitment->goal))
		return json_null();
	changes = json_object();
	for_each_group(group) {
		if (commitment->change[group].stage != STAGE_NONE)
			put(changes, group_names[group], change_json(commitment->change[group]));
	}
	return json_pack("{so so so}", "goal", goal_json(&commitment->goal), "before",
			 json_object_size(changes) ? goal_json(&commitment->before) : json_null(),
			 "changes", changes);
}

bool commitment_from_json(const json_t *json, struct commitment *commitment)
{
	for_each_group(group)
		commitment->change[group] =
			read_change(member(member(json, "changes"), group_names[group]));
	return read_goal(member(json, "goal"), &commitment->goal) &&
	       read_goal(member(json, "before"), &commitment->before);
}

/* That release did not ask who uses the port, so its move is finished only as far as none does. */
bool commitment_from_move(const json_t *move, struct saved_reconcile *saved)
{
	item_set items = items_from_json(member(move, "items")) & group_items(GROUP_ROCE);
	struct progress *change = &saved->commitment.change[GROUP_ROCE];

	if (!items)
		return true;
	saved->to_derive = group_items(GROUP_ROCE) & (items | ~items_tied(ROCE_MARK));
	saved->bounces.in_setup = flag_of(move, "setup");
	change->stage = flag_of(move, "begun") ? STAGE_BEGUN : STAGE_ADMITTED;
	if (change->stage == STAGE_BEGUN)
		change->waived = WAIVED_ONCE_BEGUN;
	return read_goal(move, &saved->commitment.goal);
}

void put_way_back(json_t *json, const struct saved_reconcile *saved)
{
	if (saved->hands != HANDS_ON)
		put(json, "writing", json_string(hands_name(saved->hands)));
	if (goal_items(&saved->way_back.had))
		put(json, "way_back",
		    json_pack("{so so}", "had", goal_json(&saved->way_back.had), "written",
			      items_to_json(saved->way_back.written)));
}

/* Entries of another tool that are invalid cannot be written back, so the table is left as it is.
 */
void read_way_back(const json_t *json, struct saved_reconcile *saved)
{
	const json_t *way_back = member(json, "way_back");

	saved->hands = (uint8_t)hands_named(string_of(json, "writing"));
	saved->way_back.written = items_from_json(member(way_back, "written"));
	if (!read_goal(member(way_back, "had"), &saved->way_back.had))
		goal_take(&saved->way_back.had, &(struct goal){ 0 }, ITEM_BIT(ITEM_APP));
}
