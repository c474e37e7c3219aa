#include "core/reconcile/plan_next.h"

#include "core/model/ets.h"
#include "core/protocol/buffers.h"
#include "core/reconcile/settings.h"

#define ETHER_TYPE_FCOE 0x8906

static bool is_stale(const struct planning *plan, enum nic_item item)
{
	return plan->ledger->stale & ITEM_BIT(item);
}

/* Some drivers wipe ETS and PFC on any change of mode, so a usable mode is left as it is. */
static bool next_mode(const struct planning *plan, struct nic_write *write)
{
	const struct nic_state *have = plan->have;

	write->mode = MODE_HOST | MODE_IEEE;
	if (nic_firmware_owned(have, plan->driver))
		return plan->want->take_over && has_quirk(plan->driver, QUIRK_CAN_TAKE_OVER);
	return plan->want->sets_mode && have->has_mode && !(have->mode & MODE_IEEE);
}

static bool next_pfc(const struct planning *plan, struct nic_write *write)
{
	const struct dcb_values *have = &plan->have->values;

	write->pfc = plan_final_pfc(plan);
	return have->has[FEATURE_PFC] && (write->pfc != have->pfc || is_stale(plan, ITEM_PFC));
}

static bool next_commit(const struct planning *plan, struct nic_write *write)
{
	write->pfc = plan->have->values.pfc;
	return is_stale(plan, write->item) && plan->have->values.has[FEATURE_PFC];
}

static bool next_headroom(const struct planning *plan, struct nic_write *write)
{
	return plan->link_steady && next_commit(plan, write);
}

/* PFC on classes 0 and 1 makes bnxt_en put those classes back on their own queues. */
static bool next_queue_order(const struct planning *plan, struct nic_write *write)
{
	const struct ets_tables *ets = &plan->have->values.ets;

	if (!is_stale(plan, write->item) || plan->have->pfc_cap < 2)
		return false;
	write->pfc = plan_final_pfc(plan);
	for (uint8_t tc = 0; tc < 2; tc++) {
		unsigned members = ets_priorities_in(ets, tc);

		if (!members)
			return false;
		if (!(members & write->pfc))
			write->pfc |= (uint8_t)BIT(highest_bit(members));
	}
	return true;
}

static bool next_setting(const struct planning *plan, struct nic_write *write)
{
	enum nic_item item = write->item;
	const struct nic_want *want = plan->want;

	if (!(want->settings.has & ~plan->ledger->unavailable & ~plan->have->locked &
	      ITEM_BIT(item)) ||
	    !setting_available(plan->have, plan->driver, item))
		return false;
	/* This shortcut matters, since the function runs for every item at every input. */
	if (item_is_number(item) && !is_stale(plan, item) &&
	    !((want->settings.number[item] ^ plan->have->settings.number[item]) & want->care[item]))
		return false;
	*write = setting_write(want, plan->have, plan->driver, item);
	return is_stale(plan, item) ||
	       memcmp(write->raw, setting_of(&plan->have->settings, item).raw,
		      sizeof(write->raw)) != 0;
}

static bool next_pause(const struct planning *plan, struct nic_write *write)
{
	return !(has_quirk(plan->driver, QUIRK_PFC_LOCKS_PAUSE) && plan->have->values.pfc) &&
	       next_setting(plan, write);
}

/* A bond hands a new MTU to all its members at once, so it gets it only when they all have it. */
static bool next_bond_mtu(const struct planning *plan, struct nic_write *write)
{
	return next_setting(plan, write) && !plan->bond_mtu_differs &&
	       write->number == plan->have->settings.number[ITEM_MTU];
}

/* The VLANs of a bond can have their MTUs again only when the bond has. */
static bool next_former(const struct planning *plan, struct nic_write *write)
{
	item_set due = plan->want->settings.has & ~(plan->round ? plan->round->written : 0);

	return due & ITEM_BIT(write->item) &&
	       !(write->item == ITEM_FORMER_MTUS && plan->bond_mtu_differs);
}

static bool next_buffers(const struct planning *plan, struct nic_write *write)
{
	if (!next_setting(plan, write))
		return false;
	if (plan->driver->headroom)
		buffers_grow_first(&write->buffers, plan->have);
	return true;
}

static unsigned changes_app(const struct nic_write *write, const struct nic_state *have)
{
	bool fcoe =
		write->app.selector == SELECTOR_ETHERTYPE && write->app.protocol == ETHER_TYPE_FCOE;

	return CHANGES_APP | (fcoe ? CHANGES_FCOE : 0) |
	       (write_changes_trust(write, have) ? CHANGES_TRUST : 0);
}

/* A table that was never written has no classes at all. */
static unsigned class_count(const struct ets_tables *ets)
{
	return ets_is_blank(ets) || !ets_used_classes(ets)
		       ? 0
		       : highest_bit(ets_used_classes(ets)) + 1U;
}

static unsigned changes_ets(const struct nic_write *write, const struct nic_state *have)
{
	const struct ets_tables *from = &have->values.ets;
	const struct ets_tables *to = &write->ets;
	unsigned changes =
		(memcmp(from->prio_tc, to->prio_tc, PRIORITY_COUNT) != 0 ? CHANGES_CLASS_MAP : 0) |
		(memcmp(from->tc_tsa, to->tc_tsa, CLASS_COUNT) != 0 ? CHANGES_TSA : 0) |
		(memcmp(from->tc_bw, to->tc_bw, CLASS_COUNT) != 0 ? CHANGES_SHARES : 0) |
		(class_count(from) != class_count(to) ? CHANGES_CLASS_COUNT : 0);

	return changes ? changes : CHANGES_HIDDEN;
}

static unsigned changes_pfc(const struct nic_write *write, const struct nic_state *have)
{
	return write->pfc != have->values.pfc ? CHANGES_PFC : CHANGES_HIDDEN;
}

/* An item without a row here is a plain setting, and a write of it changes all that it may. */
static const struct rule {
	bool (*next)(const struct planning *plan, struct nic_write *write);
	unsigned (*changes)(const struct nic_write *write, const struct nic_state *have);
} rules[ITEM_COUNT] = {
	[ITEM_MODE] = { next_mode },
	[ITEM_BOND_MTU] = { next_bond_mtu },
	[ITEM_PAUSE] = { next_pause },
	[ITEM_COMMIT] = { next_commit },
	[ITEM_APP] = { plan_next_app, changes_app },
	[ITEM_ETS] = { plan_next_ets, changes_ets },
	[ITEM_QUEUES] = { next_queue_order },
	[ITEM_PFC] = { next_pfc, changes_pfc },
	[ITEM_BUFFERS] = { next_buffers },
	[ITEM_HEADROOM] = { next_headroom },
	[ITEM_FORMER_MTUS] = { next_former },
	[ITEM_FORMER_MARKS] = { next_former },
	[ITEM_FORMER_MODE] = { next_former },
};

static void foretell(const struct planning *plan, struct nic_write *write)
{
	const struct rule *rule = &rules[write->item];
	const struct driver *driver = plan->driver;
	enum via via = item_at(write->item)->via;
	unsigned changes =
		rule->changes ? rule->changes(write, plan->have) : item_at(write->item)->changes;

	/* After a failure, the readback does not tell how much the write will change. */
	if (is_stale(plan, write->item) && write->item == ITEM_ETS)
		changes |= CHANGES_HIDDEN;
	if (changes & driver->bounces)
		write->bounce = BOUNCE_SURE;
	else if (changes & (driver->may_bounce | CHANGES_FUNCTION) ||
		 plan->ledger->interrupting & ITEM_BIT(write->item))
		write->bounce = BOUNCE_POSSIBLE;
	/* The kernel keeps rdma_cm's values and the VLANs' maps without the port's driver. */
	write->closes_port =
		changes & driver->closes_port && via != VIA_RDMA_CM && via != VIA_VLANS;
}

static bool next_for(const struct planning *plan, enum nic_item item, struct nic_write *write)
{
	if (((plan->round ? plan->round->skipped : 0) | plan->withheld) & ITEM_BIT(item))
		return false;
	if (item != ITEM_MODE && nic_firmware_owned(plan->have, plan->driver))
		return false;
	*write = (struct nic_write){ .item = (uint8_t)item, .raw = { 0 } };
	return (rules[item].next ? rules[item].next : next_setting)(plan, write);
}

/* The items that must not be written because one that they depend on has failed in this round. */
static item_set blocked_items(const struct planning *plan)
{
	item_set skipped = plan->round ? plan->round->skipped : 0;
	item_set blocked = 0;

	if (skipped & ITEM_BIT(ITEM_COMMIT))
		blocked |= ITEM_BIT(ITEM_APP) | ITEM_BIT(ITEM_ETS) | ITEM_BIT(ITEM_PFC);
	if (skipped & ITEM_BIT(ITEM_ETS) && has_quirk(plan->driver, QUIRK_PFC_NEEDS_ETS))
		blocked |= ITEM_BIT(ITEM_QUEUES) | ITEM_BIT(ITEM_PFC);
	if ((skipped | blocked) & ITEM_BIT(ITEM_PFC) && plan->have->values.pfc)
		blocked |= ITEM_BIT(ITEM_BUFFERS) | items_tied(ROCE_MARK);
	return blocked;
}

/* A longer cable needs more headroom than the present buffers may have, so they grow first. */
static bool awaits_buffers(const struct planning *plan, const struct nic_write *write)
{
	struct nic_write buffers;

	return write->item == ITEM_CABLE &&
	       write->number > plan->have->settings.number[ITEM_CABLE] &&
	       next_for(plan, ITEM_BUFFERS, &buffers);
}

bool plan_next(const struct planning *plan, struct nic_write *write)
{
	item_set blocked = blocked_items(plan);

	for_each_item(item) {
		if (!(blocked & ITEM_BIT(item)) && next_for(plan, item, write) &&
		    !awaits_buffers(plan, write)) {
			foretell(plan, write);
			return true;
		}
	}
	return false;
}

item_set plan_differences(struct planning plan, const struct nic_want *want)
{
	struct nic_write write;
	item_set items = 0;

	plan.want = want;
	for_each_item(item) {
		if (next_for(&plan, item, &write))
			items |= ITEM_BIT(item);
	}
	return items;
}
