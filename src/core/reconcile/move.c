#include "core/reconcile/move.h"

#include "core/reconcile/settings.h"
#include "util/hash.h"

static uint64_t fingerprint_settings(const struct nic_want *want)
{
	uint16_t number[ITEM_COUNT] = { 0 };

	for (enum nic_item item = 0; item < ITEM_COUNT; item++) {
		if (want->settings.has & BIT(item) & ~ITEMS_OF_ROCE & ~BIT(ITEM_BOND_MTU))
			number[item] = want->settings.number[item];
	}
	return fingerprint((struct bytes){ (const uint8_t *)number, sizeof(number) });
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
		uint32_t items)
{
	struct target copy = *target;

	/* `target` may borrow its entries from this move. */
	app_set_unshare(&copy.values.app);
	if (move_overtaken(move, target)) {
		move->items &= ~ITEMS_OF_ROCE;
		move->applied &= ~ITEMS_OF_ROCE;
	}
	values_clear(&move->target.values);
	move->target = copy;
	move->settings = fingerprint_settings(want);
	move->items |= items;
	move_keep(move, move->items);
}

void move_keep(struct move *move, uint32_t items)
{
	move->items &= items;
	move->applied &= move->items;
	if (!(move->items & ITEMS_OF_ROCE))
		move->begun = false;
	if (!move->items) {
		values_clear(&move->target.values);
		*move = (struct move){ 0 };
	}
}

void move_drop_changed_settings(struct move *move, const struct nic_want *want)
{
	if (move->settings != fingerprint_settings(want))
		move_keep(move, ITEMS_OF_ROCE);
}
