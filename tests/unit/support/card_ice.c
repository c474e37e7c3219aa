/* An E810, after ice's ice_dcb_nl.c and ice_dcb_lib.c. */
#include <errno.h>

#include "support/card.h"

static const struct ets_tables one_class = { .tc_bw = { 100 }, .tc_tsa = { TSA_ETS } };

/* 1 for a table with a gap, too. */
static unsigned class_count(const struct ets_tables *ets)
{
	unsigned used = 0;

	for_each_priority(p)
		used |= BIT(ets->prio_tc[p]);
	return used & (used + 1) ? 1 : count_bits(used);
}

static bool shares_add_up(const struct ets_tables *ets)
{
	unsigned total = 0;

	for (unsigned tc = 0; tc < class_count(ets); tc++)
		total += ets->tc_bw[tc];
	return class_count(ets) == 1 || total == 0 || total == 100;
}

static void show(struct card *card)
{
	const struct ice_config *current = &card->ice.current;

	card->shown->values.pfc = current->pfc;
	card->shown->values.ets = current->ets;
	card->shown->ets_cap = current->ets_cap;
	card->shown->pfc_cap = current->pfc_cap;
}

static void load_hardware(struct card *card)
{
	const struct ice_config *current = &card->ice.current;

	card->hw.lossless = current->pfc;
	card->hw.ets = current->ets;
	for (unsigned p = card->classes; current->dscp_mode && p < PRIORITY_COUNT; p++)
		card->hw.ets.prio_tc[p] = 0;
	memcpy(card->hw.dscp, current->dscp, DSCP_COUNT);
}

static bool same_config(const struct ice_config *a, const struct ice_config *b)
{
	return a->pfc == b->pfc && a->dscp_mode == b->dscp_mode && a->listed == b->listed &&
	       a->pfc_cap == b->pfc_cap && a->ets_cap == b->ets_cap && a->mapped == b->mapped &&
	       memcmp(&a->ets, &b->ets, sizeof(a->ets)) == 0;
}

/* The queues stop before the firmware is asked, and the port is closed once it has agreed. */
static unsigned commit(struct card *card, const struct ice_config *config)
{
	if (same_config(config, &card->ice.current))
		return 0;
	if (!shares_add_up(&config->ets))
		return EINVAL;
	card_harm(card, HARM_STALL);
	if (card_command(card))
		return EIO;
	card->ice.current = *config;
	card->closed = true;
	load_hardware(card);
	show(card);
	return 0;
}

static struct ice_config defaults(const struct card *card)
{
	return (struct ice_config){ .ets = one_class,
				    .ets_cap = (uint8_t)card->classes,
				    .pfc_cap = (uint8_t)card->classes };
}

/* What is staged starts out as zeros, and not as a copy of what runs. */
static void power_on(struct card *card)
{
	card->ice.current = defaults(card);
	load_hardware(card);
	show(card);
}

static unsigned set_ets(struct card *card, const struct ets_tables *ets)
{
	struct ice_config *staged = &card->ice.staged;
	struct ets_tables before = staged->ets;

	staged->ets = *ets;
	if (staged->dscp_mode)
		memcpy(staged->ets.prio_tc, before.prio_tc, PRIORITY_COUNT);
	if (!shares_add_up(&staged->ets))
		return EINVAL;
	staged->ets_cap = (uint8_t)card->classes;
	return commit(card, staged);
}

static unsigned set_pfc(struct card *card, uint8_t pfc, uint16_t delay)
{
	card->ice.staged.pfc = pfc;
	card->ice.staged.pfc_cap = (uint8_t)card->classes;
	return commit(card, &card->ice.staged);
}

static unsigned enter_dscp_mode(struct card *card)
{
	struct ice_config *staged = &card->ice.staged;

	if (card_command(card))
		return EIO;
	card->hw.trusts_dscp = staged->dscp_mode = true;
	staged->pfc_cap = (uint8_t)card->classes;
	for (uint8_t tc = 0; tc < (uint8_t)card->classes; tc++) {
		memset(staged->dscp + (size_t)tc * card->classes, tc, 8);
		if (card->classes < CLASS_COUNT)
			memset(staged->dscp + (size_t)(tc + 8) * card->classes, tc, 8);
		staged->ets.prio_tc[tc] = tc;
		staged->ets.tc_tsa[tc] = TSA_ETS;
		staged->ets.tc_bw[tc] = tc == 0 ? 100 : 0;
	}
	return 0;
}

static unsigned add_entry(struct card *card, struct app_entry entry)
{
	struct ice_config *staged = &card->ice.staged;
	uint64_t bit = (uint64_t)1 << entry.protocol % DSCP_COUNT;

	if (entry.selector != SELECTOR_DSCP || entry.priority >= card->classes)
		return EINVAL;
	if (app_set_has(&card->shown->values.app, entry))
		return EEXIST;
	if (staged->mapped & bit)
		return EINVAL;
	card_list(card, entry);
	staged->mapped |= bit;
	if (!card->ice.current.dscp_mode && enter_dscp_mode(card))
		return EIO;
	staged->listed |= bit;
	staged->dscp[entry.protocol] = entry.priority;
	return commit(card, staged) ? ERROR_NOT_COMMITTED : 0;
}

static unsigned remove_entry(struct card *card, struct app_entry entry)
{
	struct ice_config *staged = &card->ice.staged;
	struct ice_config initial = defaults(card);
	uint64_t bit = (uint64_t)1 << entry.protocol % DSCP_COUNT;

	if (card_unlist(card, entry))
		return ENOENT;
	if (!(staged->listed & bit))
		return EINVAL;
	staged->listed &= ~bit;
	staged->mapped &= ~bit;
	staged->dscp[entry.protocol] = entry.protocol % 8;
	card->removed |= card->classes < CLASS_COUNT || entry.protocol % 9 ? bit : 0;
	if (staged->mapped || !staged->dscp_mode)
		return commit(card, staged);
	if (card_command(card))
		return EIO;
	card->hw.trusts_dscp = staged->dscp_mode = false;
	card->ice.current = (struct ice_config){ 0 };
	show(card);
	return commit(card, &initial);
}

static void link_changed(struct card *card)
{
	if (!card->link_up || class_count(&card->ice.current.ets) > 1)
		return;
	card->hw.lossless = 0;
	card->hw.ets = one_class;
}

static void inspect(const struct card *card, struct hardware *hw)
{
	*hw = card->hw;
}

const struct card_kind card_ice = {
	.driver = "ice",
	.power_on = power_on,
	.set_ets = set_ets,
	.set_pfc = set_pfc,
	.add_entry = add_entry,
	.remove_entry = remove_entry,
	.link_changed = link_changed,
	.inspect = inspect,
	.mtu_harm = HARM_STALL,
};
