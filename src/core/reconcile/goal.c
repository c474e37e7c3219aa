#include "core/reconcile/goal.h"

enum group item_group(enum nic_item item)
{
	if (item_at(item)->roce != ROCE_APART)
		return GROUP_ROCE;
	if (item == ITEM_MTU || item == ITEM_BOND_MTU || item == ITEM_IDLE_FUNCTION_MTU ||
	    item == ITEM_FORMER_MTUS)
		return GROUP_MTU;
	return item == ITEM_FUNCTION_MTU ? GROUP_FUNCTION_MTU : GROUP_OTHER;
}

item_set group_items(enum group group)
{
	item_set items = 0;

	for_each_item(item)
		items |= item_group(item) == group ? ITEM_BIT(item) : 0;
	return items;
}

item_set goal_items(const struct goal *goal)
{
	return goal->want.settings.has | items_of_values(&goal->want.values) |
	       (goal->want.sets_mode ? ITEM_BIT(ITEM_MODE) : 0);
}

static bool same_value(const struct nic_want *a, const struct nic_want *b, enum nic_item item)
{
	switch (item) {
	case ITEM_MODE:
		return a->take_over == b->take_over;
	case ITEM_APP:
		return values_agree(&a->values, &b->values, FEATURE_APP) &&
		       a->pcp_trust == b->pcp_trust && a->exclusive == b->exclusive;
	case ITEM_ETS:
		return values_agree(&a->values, &b->values, FEATURE_ETS);
	case ITEM_PFC:
		return a->values.pfc == b->values.pfc;
	default:
		return a->care[item] == b->care[item] &&
		       memcmp(setting_of(&a->settings, item).raw,
			      setting_of(&b->settings, item).raw, sizeof(struct buffers)) == 0;
	}
}

item_set goal_disagreement(const struct goal *a, const struct goal *b)
{
	item_set both = goal_items(a) & goal_items(b);
	item_set items = goal_items(a) ^ goal_items(b);

	for_each_item(item) {
		if (both & ITEM_BIT(item) && !same_value(&a->want, &b->want, item))
			items |= ITEM_BIT(item);
	}
	return items;
}

static void borrow_item(struct nic_want *to, const struct nic_want *from, enum nic_item item)
{
	if (item == ITEM_MODE) {
		to->sets_mode = from->sets_mode;
		to->take_over = from->take_over;
	} else if (item == ITEM_APP) {
		to->values.has[FEATURE_APP] = from->values.has[FEATURE_APP];
		to->values.app = from->values.app;
		to->pcp_trust = from->pcp_trust;
		to->exclusive = from->exclusive;
	} else if (item == ITEM_ETS || item == ITEM_PFC) {
		values_take(&to->values, &from->values,
			    item == ITEM_ETS ? FEATURE_ETS : FEATURE_PFC);
	} else if (item_is_setting(item)) {
		struct nic_write setting = setting_of(&from->settings, item);

		setting_store(&to->settings, &setting);
		to->settings.has &= from->settings.has | ~ITEM_BIT(item);
		to->care[item] = from->care[item];
	}
}

void goal_borrow(struct goal *to, const struct goal *from, item_set items)
{
	for_each_item(item) {
		if (items & ITEM_BIT(item))
			borrow_item(&to->want, &from->want, item);
	}
	if (items & ITEM_BIT(ITEM_APP))
		to->roce = from->roce;
}

void goal_take(struct goal *to, const struct goal *from, item_set items)
{
	struct app_set former = to->want.values.app;

	goal_borrow(to, from, items);
	if (!(items & ITEM_BIT(ITEM_APP)))
		return;
	app_set_unshare(&to->want.values.app);
	app_set_clear(&former);
}

/* A number on which the port's functions differ cannot be written back. */
struct goal goal_of_reading(const struct nic_state *nic, struct roce roce)
{
	struct goal goal = { { nic->values, nic->settings }, roce };

	goal.want.settings.has &= ~ITEM_BIT(ITEM_RATES);
	for_each_item(item) {
		goal.want.care[item] = UINT32_MAX;
		if (item_is_number(item) && nic->settings.number[item] >= MIXED)
			goal.want.settings.has &= ~ITEM_BIT(item);
	}
	return goal;
}
