/* A NetXtreme-E whose queues 0 and 1 can be lossless, after bnxt's bnxt_dcb.c. */
#include <errno.h>

#include "support/card.h"

#define LOSSLESS_QUEUES 2

static void power_on(struct card *card)
{
	card->shown->pfc_cap = LOSSLESS_QUEUES;
	for_each_class(tc)
		card->bnxt.queue_of[tc] = tc;
}

/* The driver files a share under its class's number, so it is right only on that very queue. */
static unsigned load_table(struct card *card, const struct ets_tables *ets)
{
	if (card_command(card))
		return EIO;
	memcpy(card->hw.ets.tc_bw, ets->tc_bw, CLASS_COUNT);
	memcpy(card->hw.ets.tc_tsa, ets->tc_tsa, CLASS_COUNT);
	card->bnxt.shares_wrong = false;
	for (uint8_t tc = 0; tc < card->bnxt.class_count && card->bnxt.class_count > 1; tc++)
		card->bnxt.shares_wrong |= card->bnxt.queue_of[tc] != tc;
	if (card_command(card))
		return EIO;
	memcpy(card->hw.ets.prio_tc, ets->prio_tc, PRIORITY_COUNT);
	for_each_priority(p)
		card->bnxt.priority_queue[p] = card->bnxt.queue_of[ets->prio_tc[p] % CLASS_COUNT];
	return 0;
}

static unsigned set_ets(struct card *card, const struct ets_tables *ets)
{
	uint8_t top = 0;

	for_each_priority(p)
		top = ets->prio_tc[p] > top ? ets->prio_tc[p] : top;
	if (top > card->classes)
		return EINVAL;
	if (!card->bnxt.has_table)
		memset(card->shown->values.ets.prio_tc, CLASS_COUNT, PRIORITY_COUNT);
	card->bnxt.has_table = true;
	if (card->bnxt.class_count != top + 1)
		card_harm(card, HARM_STALL);
	card->bnxt.class_count = top + 1;
	if (load_table(card, ets))
		return EIO;
	card->shown->values.ets = *ets;
	return 0;
}

static void move_queues(struct card *card, unsigned lossless_classes)
{
	uint8_t next = 0;

	for (unsigned lossy = 0; lossy <= 1; lossy++) {
		for_each_class(tc) {
			if ((lossless_classes >> tc & 1) != lossy)
				card->bnxt.queue_of[tc] = next++;
		}
	}
	card_harm(card, HARM_STALL);
	load_table(card, &card->shown->values.ets);
}

static unsigned set_pfc(struct card *card, uint8_t pfc, uint16_t delay)
{
	const uint8_t *prio_tc = card->shown->values.ets.prio_tc;
	unsigned classes = 0;
	uint8_t enabled = 0;
	bool misplaced = false;

	for_each_priority(p) {
		if (!(pfc & BIT(p)) || prio_tc[p] >= card->classes)
			continue;
		enabled |= (uint8_t)BIT(p);
		classes |= BIT(prio_tc[p]);
		misplaced |= card->bnxt.queue_of[prio_tc[p]] >= LOSSLESS_QUEUES;
	}
	if (!card->bnxt.has_table || count_bits(classes) > LOSSLESS_QUEUES)
		return EINVAL;
	if (misplaced)
		move_queues(card, classes);
	if (card_command(card))
		return EIO;
	card->bnxt.pfc = enabled;
	card->shown->values.pfc = pfc;
	return 0;
}

static unsigned tell_firmware(struct card *card, struct app_entry entry, uint8_t priority)
{
	if (card_command(card))
		return EIO;
	if (entry.selector == SELECTOR_DSCP)
		card->hw.dscp[entry.protocol % DSCP_COUNT] = priority;
	return 0;
}

static unsigned add_entry(struct card *card, struct app_entry entry)
{
	return card_list(card, entry) ? EEXIST : tell_firmware(card, entry, entry.priority);
}

static unsigned remove_entry(struct card *card, struct app_entry entry)
{
	return card_unlist(card, entry) ? ENOENT : tell_firmware(card, entry, 0);
}

static void inspect(const struct card *card, struct hardware *hw)
{
	memcpy(hw->dscp, card->hw.dscp, DSCP_COUNT);
	hw->ets = card->hw.ets;
	if (card->bnxt.shares_wrong)
		memset(hw->ets.tc_bw, 0, CLASS_COUNT);
	hw->lossless = card->bnxt.pfc;
	for_each_priority(p) {
		if (card->bnxt.priority_queue[p] >= LOSSLESS_QUEUES)
			hw->lossless &= (uint8_t)~BIT(p);
	}
}

const struct card_kind card_bnxt = {
	.driver = "bnxt_en",
	.power_on = power_on,
	.set_ets = set_ets,
	.set_pfc = set_pfc,
	.add_entry = add_entry,
	.remove_entry = remove_entry,
	.inspect = inspect,
	.mtu_harm = HARM_STALL,
};
