/* A ConnectX, after mlx5's en_dcbnl.c and port_buffer.c. Its trust changes stop the queues. */
#include <errno.h>

#include "support/card.h"

#define CELL 128

static void power_on(struct card *card)
{
	for (uint8_t dscp = 0; dscp < DSCP_COUNT; dscp++)
		card->hw.dscp[dscp] = dscp / 8;
}

static unsigned set_trust(struct card *card, bool dscp)
{
	if (dscp != card->hw.trusts_dscp && card->classes < CLASS_COUNT)
		card_harm(card, HARM_STALL);
	if (card_command(card))
		return EIO;
	card->hw.trusts_dscp = dscp;
	return 0;
}

static unsigned set_mapping(struct card *card, uint16_t dscp, uint8_t priority)
{
	if (card_command(card)) {
		set_trust(card, false);
		return EIO;
	}
	card->hw.dscp[dscp] = priority;
	return 0;
}

static unsigned add_entry(struct card *card, struct app_entry entry)
{
	struct app_entry old = entry;

	if (entry.selector != SELECTOR_DSCP || entry.protocol >= DSCP_COUNT)
		return EINVAL;
	old.priority = card->hw.dscp[entry.protocol];
	if (card->mlx5.entry_count == 0 && set_trust(card, true))
		return EIO;
	if (old.priority != entry.priority && set_mapping(card, entry.protocol, entry.priority))
		return EIO;
	card->mlx5.entry_count += card_unlist(card, old) != 0;
	return card_list(card, entry);
}

static unsigned remove_entry(struct card *card, struct app_entry entry)
{
	if (entry.selector != SELECTOR_DSCP || entry.protocol >= DSCP_COUNT)
		return EINVAL;
	if (card->mlx5.entry_count == 0 || card->hw.dscp[entry.protocol] != entry.priority ||
	    card_unlist(card, entry))
		return ENOENT;
	if (set_mapping(card, entry.protocol, 0))
		return EIO;
	card->removed |= (uint64_t)(entry.protocol >= 8) << entry.protocol;
	return --card->mlx5.entry_count == 0 ? set_trust(card, false) : 0;
}

/* The map goes to the firmware first, and the shares in a command of their own. */
static unsigned set_ets(struct card *card, const struct ets_tables *ets)
{
	unsigned total = 0;
	bool shares = false;

	for_each_class(tc) {
		shares |= ets->tc_tsa[tc] == TSA_ETS;
		total += ets->tc_tsa[tc] == TSA_ETS ? ets->tc_bw[tc] : 0;
	}
	if (shares && total != 100)
		return EINVAL;
	if (card_command(card))
		return EIO;
	memcpy(card->shown->values.ets.prio_tc, ets->prio_tc, PRIORITY_COUNT);
	if (card_command(card))
		return EIO;
	card->shown->values.ets = *ets;
	return 0;
}

static uint32_t headroom_at(const struct card *card, unsigned gbit)
{
	const uint32_t *number = card->shown->settings.number;

	return (301 + 216U * number[ITEM_CABLE] / 100) * gbit + 272U * number[ITEM_MTU] / 100;
}

static uint8_t buffers_with_pfc(const uint8_t *of_priority, uint8_t pfc)
{
	uint8_t buffers = 0;

	for_each_priority(p)
		buffers |= (uint8_t)((pfc >> p & 1U) << of_priority[p]);
	return buffers;
}

static bool holds_headroom(const struct card *card, const uint32_t *size, uint8_t lossless,
			   uint32_t headroom)
{
	for_each_class(i) {
		if (lossless & BIT(i) && size[i] < headroom + CARD_MTU_MAX + CELL)
			return false;
	}
	return true;
}

static unsigned speed_now(const struct card *card)
{
	return card->link_up && card->harm != HARM_DROP ? 100 : 40;
}

static void let_firmware_arrange(struct card *card)
{
	struct buffers *buffers = &card->shown->settings.buffers;
	uint8_t pfc = card->shown->values.pfc;

	for_each_priority(p)
		buffers->of_priority[p] = pfc >> p & 1;
	buffers->size[1] = pfc ? 130944 : 0;
	buffers->size[0] = pfc ? 130944 : 262016;
}

static unsigned set_pfc(struct card *card, uint8_t pfc, uint16_t delay)
{
	struct nic_settings *settings = &card->shown->settings;
	uint8_t lossless = buffers_with_pfc(settings->buffers.of_priority, pfc);
	uint32_t old_delay = settings->number[ITEM_CABLE];

	if (pfc == card->shown->values.pfc) {
		lossless = card->mlx5.lossless_buffers;
	} else {
		if (card_command(card))
			return EIO;
		card->shown->values.pfc = pfc;
		card_harm(card, HARM_DROP);
	}
	settings->number[ITEM_CABLE] = delay ? delay : old_delay;
	if (!card->mlx5.host_sized) {
		if (card->shown->buffer_total)
			let_firmware_arrange(card);
		return 0;
	}
	if (!holds_headroom(card, settings->buffers.size, lossless,
			    headroom_at(card, speed_now(card)))) {
		settings->number[ITEM_CABLE] = old_delay;
		return ENOMEM;
	}
	card->mlx5.lossless_buffers = lossless;
	card->mlx5.headroom = headroom_at(card, speed_now(card));
	return 0;
}

/* A new map is checked against the old sizes, and only then are the new sizes looked at. */
static unsigned set_buffers(struct card *card, const struct buffers *buffers)
{
	struct buffers *present = &card->shown->settings.buffers;
	uint32_t headroom = headroom_at(card, speed_now(card));
	uint8_t pfc = card->shown->values.pfc;
	uint8_t lossless = card->mlx5.host_sized ? card->mlx5.lossless_buffers
						 : buffers_with_pfc(present->of_priority, pfc);
	uint64_t total = 0;

	if (memcmp(present->of_priority, buffers->of_priority, PRIORITY_COUNT) != 0) {
		lossless = buffers_with_pfc(buffers->of_priority, pfc);
		if (!holds_headroom(card, present->size, lossless, headroom))
			return ENOMEM;
	}
	for_each_class(i)
		total += buffers->size[i];
	if (card->shown->buffer_total && total > card->shown->buffer_total)
		return EINVAL;
	if (!holds_headroom(card, buffers->size, lossless, headroom))
		return ENOMEM;
	if (card_command(card))
		return EIO;
	*present = *buffers;
	for_each_class(i)
		present->size[i] -= present->size[i] % CELL;
	card->mlx5.host_sized = true;
	card->mlx5.lossless_buffers = lossless;
	card->mlx5.headroom = headroom;
	return 0;
}

static void inspect(const struct card *card, struct hardware *hw)
{
	hw->trusts_dscp = card->hw.trusts_dscp;
	memcpy(hw->dscp, card->hw.dscp, DSCP_COUNT);
	if (!card->mlx5.host_sized)
		return;
	hw->headroom_short = hw->lossless && card->mlx5.headroom < headroom_at(card, 100);
	for_each_priority(p) {
		if (!(card->mlx5.lossless_buffers &
		      BIT(card->shown->settings.buffers.of_priority[p])))
			hw->lossless &= (uint8_t)~BIT(p);
	}
}

const struct card_kind card_mlx5 = {
	.driver = "mlx5_core",
	.power_on = power_on,
	.set_ets = set_ets,
	.set_pfc = set_pfc,
	.add_entry = add_entry,
	.remove_entry = remove_entry,
	.set_buffers = set_buffers,
	.inspect = inspect,
	.mtu_harm = HARM_STALL,
};
