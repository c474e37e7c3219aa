/* What all cards share, and the simple ones. */
#include "support/card.h"

#include <errno.h>

unsigned card_command(struct card *card)
{
	if (card->failures == 0)
		return 0;
	if (card->spared > 0) {
		card->spared--;
		return 0;
	}
	card->failures--;
	card->firmware_failed = true;
	return EIO;
}

void card_harm(struct card *card, enum outage harm)
{
	card->harm_meant |= harm != HARM_NONE && !card->firmware_failed;
	card->harm = harm > card->harm ? harm : card->harm;
}

unsigned card_list(struct card *card, struct app_entry entry)
{
	if (app_set_has(&card->shown->values.app, entry))
		return EEXIST;
	app_set_add(&card->shown->values.app, entry);
	return 0;
}

unsigned card_unlist(struct card *card, struct app_entry entry)
{
	if (!app_set_has(&card->shown->values.app, entry))
		return ENOENT;
	app_set_remove(&card->shown->values.app, entry);
	return 0;
}

/* These are writes of PFC that are made only for their effect on the driver. */
#define ITEMS_OF_REPAIR (ITEM_BIT(ITEM_COMMIT) | ITEM_BIT(ITEM_QUEUES) | ITEM_BIT(ITEM_HEADROOM))

static unsigned i40e_set_ets(struct card *card, const struct ets_tables *ets)
{
	struct ets_tables *shown = &card->shown->values.ets;

	if (card_command(card))
		return EINVAL;
	if (memcmp(shown->prio_tc, ets->prio_tc, PRIORITY_COUNT) != 0)
		card_harm(card, HARM_STALL);
	*shown = *ets;
	return 0;
}

static unsigned i40e_set_pfc(struct card *card, uint8_t pfc, uint16_t delay)
{
	if (card_command(card))
		return EINVAL;
	if (pfc != card->shown->values.pfc)
		card_harm(card, HARM_STALL);
	card->shown->values.pfc = pfc;
	return 0;
}

static unsigned i40e_add_entry(struct card *card, struct app_entry entry)
{
	card_harm(card, HARM_STALL);
	return card_command(card) ? EINVAL : card_list(card, entry);
}

static unsigned i40e_remove_entry(struct card *card, struct app_entry entry)
{
	card_harm(card, HARM_STALL);
	return card_command(card) ? EINVAL : card_unlist(card, entry);
}

static void i40e_link_changed(struct card *card)
{
	if (card->link_up)
		return;
	card->shown->values.pfc = 0;
	card->shown->values.ets = (struct ets_tables){ .tc_bw = { 100 }, .tc_tsa = { TSA_ETS } };
}

static const struct card_kind i40e = {
	.driver = "i40e",
	.set_ets = i40e_set_ets,
	.set_pfc = i40e_set_pfc,
	.add_entry = i40e_add_entry,
	.remove_entry = i40e_remove_entry,
	.link_changed = i40e_link_changed,
	.mtu_harm = HARM_STALL,
};
static const struct card_kind bouncy = { .driver = "bouncy", .any_harm = HARM_DROP };
static const struct card_kind plain = { .driver = "" };

void card_init(struct card *card, const char *driver, struct nic_state *shown)
{
	static const struct card_kind *const kinds[] = { &card_mlx5, &card_ice, &card_bnxt, &i40e,
							 &bouncy };

	*card = (struct card){ &plain, shown, true, shown->ets_cap };
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		if (strcmp(kinds[i]->driver, driver) == 0)
			card->kind = kinds[i];
	}
	if (card->kind->power_on)
		card->kind->power_on(card);
}

void card_equip(struct card *card)
{
	struct nic_state *nic = card->shown;

	nic->settings.has |= ITEM_BIT(ITEM_MTU) | ITEM_BIT(ITEM_ECN_NP) | ITEM_BIT(ITEM_ECN_RP) |
			     ITEM_BIT(ITEM_TOS);
	nic->settings.number[ITEM_MTU] = 1500;
	nic->speed = card->link_up ? 100000 : 0;
	if (!card->kind->set_buffers)
		return;
	nic->settings.has |= ITEM_BIT(ITEM_BUFFERS) | ITEM_BIT(ITEM_CABLE);
	nic->settings.number[ITEM_CABLE] = 7;
	nic->settings.buffers.size[0] = 262016;
	nic->buffer_total = 2027520;
}

static unsigned set_pfc(struct card *card, uint8_t pfc, uint16_t delay)
{
	if (card->kind->set_pfc)
		return card->kind->set_pfc(card, pfc, delay);
	if (card_command(card))
		return EIO;
	card->shown->values.pfc = pfc;
	card->shown->settings.number[ITEM_CABLE] = delay;
	return 0;
}

static unsigned set_entry(struct card *card, const struct nic_write *write)
{
	const struct card_kind *kind = card->kind;

	if (kind->add_entry)
		return (write->remove ? kind->remove_entry : kind->add_entry)(card, write->app);
	return card_command(card) ? EIO
				  : (write->remove ? card_unlist : card_list)(card, write->app);
}

static unsigned store(struct card *card, const struct nic_write *write)
{
	struct nic_state *nic = card->shown;

	if (write->item == ITEM_MTU && write->number > CARD_MTU_MAX)
		return EINVAL;
	if (card_command(card))
		return EIO;
	if (write->item == ITEM_MTU)
		card_harm(card, card->kind->mtu_harm);
	if (write->item == ITEM_MODE)
		nic->mode = write->mode;
	else if (write->item == ITEM_ETS)
		nic->values.ets = write->ets;
	else if (write->item == ITEM_RATES)
		nic->settings.rates = write->rates;
	else if (write->item == ITEM_BUFFERS)
		nic->settings.buffers = write->buffers;
	else
		nic->settings.number[write->item] = write->number;
	return 0;
}

static unsigned call_driver(struct card *card, const struct nic_write *write)
{
	uint16_t delay = (uint16_t)card->shown->settings.number[ITEM_CABLE];

	if (write->item == ITEM_APP)
		return set_entry(card, write);
	if (write->item == ITEM_CABLE)
		return set_pfc(card, card->shown->values.pfc, (uint16_t)write->number);
	if (write->item == ITEM_PFC || ITEM_BIT(write->item) & ITEMS_OF_REPAIR)
		return set_pfc(card, write->pfc, delay);
	if (write->item == ITEM_ETS && card->kind->set_ets)
		return card->kind->set_ets(card, &write->ets);
	if (write->item == ITEM_BUFFERS && card->kind->set_buffers)
		return card->kind->set_buffers(card, &write->buffers);
	return store(card, write);
}

unsigned card_write(struct card *card, const struct nic_write *write)
{
	unsigned error;

	card->harm = HARM_NONE;
	card->closed = card->firmware_failed = card->harm_meant = false;
	error = call_driver(card, write);
	if (!error && write->item != ITEM_BOND_MTU)
		card_harm(card, card->kind->any_harm);
	card->closed |= !error && write->item == ITEM_ETS && card->kind == &bouncy;
	if (!error && write->item == ITEM_ETS && card->fragile)
		card_harm(card, HARM_DROP);
	return error;
}

void card_set_link(struct card *card, bool up)
{
	bool changed = card->link_up != up;

	card->link_up = up;
	if (card->shown->settings.has & ITEM_BIT(ITEM_MTU))
		card->shown->speed = up ? 100000 : 0;
	if (changed && card->kind->link_changed)
		card->kind->link_changed(card);
}

struct hardware card_hardware(const struct card *card)
{
	const struct dcb_values *shown = &card->shown->values;
	struct hardware hw = { shown->pfc, shown->ets };

	for (uint8_t dscp = 0; dscp < DSCP_COUNT; dscp++)
		hw.dscp[dscp] = dscp / 8;
	for_each_app(e, &shown->app) {
		hw.trusts_dscp |= e->selector == SELECTOR_DSCP;
		if (e->selector == SELECTOR_DSCP && e->protocol < DSCP_COUNT)
			hw.dscp[e->protocol] = e->priority;
	}
	if (card->kind->inspect)
		card->kind->inspect(card, &hw);
	return hw;
}
