#include "core/reconcile/way_back.h"

#include "core/model/ets.h"
#include "core/model/objection.h"
#include <string.h>

/* On some drivers a write of one of these changes the others. */
#define TABLES (ITEM_BIT(ITEM_APP) | ITEM_BIT(ITEM_ETS) | ITEM_BIT(ITEM_PFC))

const char *hands_name(enum hands hands)
{
	static const char *const names[HANDS_COUNT] = {
		[HANDS_ON] = "on",
		[HANDS_ROLLING_BACK] = "rolling-back",
		[HANDS_OFF] = "paused",
		[HANDS_ROLLED_BACK] = "rolled-back",
		[HANDS_TESTING] = "selftest",
	};

	return names[hands];
}

enum hands hands_named(const char *name)
{
	enum hands hands = HANDS_COUNT - 1;

	while (hands > HANDS_ON && strcmp(name, hands_name(hands)) != 0)
		hands--;
	return hands;
}

/* A NIC that was never given a table sends everything through one class. */
static struct ets_tables writable(struct ets_tables ets)
{
	struct ets_tables checked = ets;

	if (!ets_is_blank(&ets) && !objects(ets_validate(&checked)))
		return ets;
	return (struct ets_tables){ .tc_tsa = { TSA_ETS }, .tc_bw = { ETS_TOTAL } };
}

/* The VLANs and the functions have values of their own, which one number cannot hold. */
void way_back_note_reading(struct way_back *way_back, const struct nic_state *nic, struct roce roce)
{
	struct goal reading = goal_of_reading(nic, roce);
	struct nic_want *want = &reading.want;

	want->values.ets = writable(want->values.ets);
	want->exclusive = true;
	want->pcp_trust = !app_set_has_dscp(&nic->values.app);
	want->settings.has |=
		nic->settings.has & (ITEM_BIT(ITEM_RATES) | ITEM_BIT(ITEM_FORCED_CLASS));
	want->settings.has &= ~(items_via(VIA_VLANS) | items_via(VIA_FUNCTIONS));
	for_each_priority(p)
		want->settings.rates.mbit[p] =
			nic->settings.rates.mbit[nic->values.ets.prio_tc[p] % CLASS_COUNT];
	goal_take(&way_back->had, &reading, goal_items(&reading) & ~goal_items(&way_back->had));
}

void way_back_note_write(struct way_back *way_back, const struct nic_write *write,
			 const struct nic_state *nic)
{
	enum nic_item undo = item_undone_by(write->item);
	bool only_grows = item_at(write->item)->via != VIA_FUNCTIONS && undo == ITEM_FORMER_MTUS &&
			  write->number >= nic->settings.number[write->item];

	way_back->written |= ITEM_BIT(write->item) & TABLES ? TABLES : ITEM_BIT(write->item);
	if (write->item == ITEM_MTU)
		way_back->written |= ITEM_BIT(ITEM_BOND_MTU);
	if (undo != ITEM_COUNT && !only_grows)
		way_back->written |= ITEM_BIT(undo);
}

struct goal way_back_goal(const struct way_back *way_back)
{
	struct goal goal = { .roce = way_back->had.roce };

	goal_borrow(&goal, &way_back->had, way_back->written);
	goal.want.settings.has |= way_back->written & items_via(VIA_FORMER);
	return goal;
}

void way_back_copy(struct way_back *to, const struct way_back *from)
{
	*to = *from;
	app_set_unshare(&to->had.want.values.app);
}

void way_back_clear(struct way_back *way_back)
{
	values_clear(&way_back->had.want.values);
	*way_back = (struct way_back){ 0 };
}
