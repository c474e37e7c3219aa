#include "core/reconcile/move.h"

#include "util/hash.h"

/* It goes by the items' names, so that a release with more items finds the same in a state file. */
static uint64_t fingerprint_settings(const struct nic_want *want)
{
	item_set apart = want->settings.has & items_tied(ROCE_APART) & ~ITEM_BIT(ITEM_BOND_MTU);
	uint64_t hash = 0;

	for_each_item(item) {
		if (apart & ITEM_BIT(item))
			hash += fingerprint(bytes_of_string(
				text_of("%s %u", nic_item_name(item), want->settings.number[item])
					.s));
	}
	return hash;
}

bool move_overtaken(const struct move *move, const struct target *target)
{
	for_each_feature(f) {
		if (target->values.has[f] &&
		    !values_agree(&target->values, &move->target.values, f))
			return true;
	}
	return target->pcp_trust != move->target.pcp_trust ||
	       !roce_same_place(target->roce, move->target.roce);
}

void move_admit(struct move *move, const struct target *target, const struct nic_want *want,
		item_set items)
{
	struct target copy = *target;

	/* `target` may borrow its entries from this move. */
	app_set_unshare(&copy.values.app);
	if (move_overtaken(move, target)) {
		move->items &= ~items_of_roce();
		move->applied &= ~items_of_roce();
	}
	values_clear(&move->target.values);
	move->target = copy;
	move->settings = fingerprint_settings(want);
	move->items |= items;
	move_keep(move, move->items);
}

void move_keep(struct move *move, item_set items)
{
	move->items &= items;
	move->applied &= move->items;
	if (!(move->items & items_of_roce()))
		move->begun = false;
	if (!move->items) {
		values_clear(&move->target.values);
		*move = (struct move){ 0 };
	}
}

void move_drop_changed_settings(struct move *move, const struct nic_want *want)
{
	if (move->settings != fingerprint_settings(want))
		move_keep(move, items_of_roce());
}
