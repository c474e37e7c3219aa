/* Reading the NIC again, and telling another tool's write from a silent reset. */
#include "core/dcb/describe.h"
#include "core/dcb/ets.h"
#include "core/port.h"
#include "core/reconcile/plan.h"
#include "core/reconcile/want.h"

/* What a driver that has reported it once cannot cease to have. */
#define ITEMS_THAT_STAY (~(ITEMS_OF_MARKS | BIT(ITEM_BOND_MTU)))

/* Not every kernel announces that a bond's member carries traffic again. */
static msec_t read_interval(const struct port *port, msec_t now)
{
	if (port->link.bonded && now < port->reconcile.bounces.recovering_until &&
	    port->reconcile.was_carrying && !port->link.carrying)
		return SECONDS(1);
	return port_firmware_owned(port) ? READ_INTERVAL_FIRMWARE : READ_INTERVAL;
}

bool reconcile_read_due(struct port *port, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;

	if (!port->link.can_dcb || port->simulated || reconcile->round.phase == ROUND_WRITING ||
	    now < reconcile->read_at)
		return false;
	reconcile->read_at = now + read_interval(port, now);
	return true;
}

void reconcile_read_soon(struct port *port, msec_t now)
{
	port->reconcile.read_at = now;
}

static uint32_t items_shown(const struct nic_state *state)
{
	const bool *has = state->values.has;

	return state->settings.has | (has[FEATURE_PFC] ? BIT(ITEM_PFC) : 0) |
	       (has[FEATURE_ETS] ? BIT(ITEM_ETS) : 0) | (has[FEATURE_APP] ? BIT(ITEM_APP) : 0);
}

/* dcbnl leaves out a value whose getter fails, and reports no error. */
unsigned reconcile_check_readback(struct port *port, const struct nic_state *state)
{
	struct reconcile *reconcile = &port->reconcile;
	uint32_t shown = items_shown(state);

	if (reconcile->reported & ~shown && !nic_firmware_owned(state, port->driver))
		return ERROR_INCOMPLETE_READ;
	reconcile->reported = shown & ITEMS_THAT_STAY;
	return 0;
}

/* Drivers refuse reads during a reset, which is just when one matters. */
void reconcile_read_failed(struct port *port, unsigned error, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;

	reconcile->read_at = now + (reconcile->read_error ? READ_INTERVAL_FIRMWARE : SECONDS(1));
	reconcile->read_error = (uint16_t)error;
	if (reconcile->round.phase != ROUND_NONE && reconcile->round.phase != ROUND_WRITING)
		reconcile_end_round(port, now);
}

static void tell_drift(const struct port *port, const char *name, const char *title,
		       struct text from, struct text to, bool managed)
{
	struct port_event event = { EVENT_DRIFT, managed ? LEVEL_WARNING : LEVEL_INFO,
				    .subject = name, .from = from.s, .to = to.s };

	if (strcmp(from.s, to.s) != 0)
		port_tell(port, event, "%s changed the NIC's %s to %s, from %s",
			  port->cause == CAUSE_RESET ? "a reset" : "something else", title, to.s,
			  from.s);
}

static void tell_drifts(const struct port *port, const struct nic_state *state, uint32_t arrived)
{
	struct nic_want want = reconcile_want(port);

	for_each_feature(f)
		tell_drift(port, feature_key(f), feature_title(f),
			   describe_value(&port->nic.values, f), describe_value(&state->values, f),
			   port->negotiation.feature[f].source != SOURCE_NONE);
	for (enum nic_item item = 0; item < ITEM_COUNT; item++) {
		struct nic_write from = setting_of(&port->nic.settings, item);
		struct nic_write to = setting_of(&state->settings, item);

		if (want.settings.has & state->settings.has & ~arrived & ~BIT(ITEM_BOND_MTU) &
		    BIT(item))
			tell_drift(port, nic_item_name(item), nic_item_title(item),
				   describe_write_value(&from), describe_write_value(&to), true);
	}
}

/* Settings that have appeared with a new VLAN or RDMA device are not drift. */
static uint32_t arrivals(const struct nic_state *before, const struct nic_state *after)
{
	return (after->settings.has & ~before->settings.has) |
	       (after->vlan_count > before->vlan_count ? BIT(ITEM_VLAN_MAP) : 0);
}

/* The restore waits for no bucket, unless it was our own bounce that made the NIC forget. */
static void restore_after_reset(struct port *port, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;
	struct ledger *ledger = &reconcile->ledger;

	reconcile->stats.resets++;
	ledger_forget_hardware(ledger);
	if (has_quirk(port->driver, QUIRK_RESET_KEEPS_APP_LIST)) {
		app_set_copy(&ledger->doubtful, &port->negotiation.oper.app);
		app_set_intersect(&ledger->doubtful, &port->nic.values.app);
	}
	bounces_end_setup(&reconcile->bounces);
	if (reconcile->lost_by_us) {
		reconcile_overtake(port, now);
	} else {
		reconcile_drop_round(port, now);
		pace_idle(&reconcile->pace);
		pace_free_round(&reconcile->pace, now);
	}
	reconcile->cause = CAUSE_RESET;
}

static void note_drift(struct port *port, uint32_t arrived, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;
	struct nic_want want = reconcile_want(port);
	struct plan plan = reconcile_plan(port, &want);
	uint32_t fresh = plan_differences(&plan) & ~reconcile->verdict.differences;

	if (!(fresh & ~arrived & ~BIT(ITEM_BOND_MTU)))
		return;
	reconcile->stats.drifts++;
	reconcile->drifted_at = now;
	bounces_end_setup(&reconcile->bounces);
	reconcile_overtake(port, now);
	reconcile->cause = (uint8_t)port->cause;
}

/* The driver works out the headroom of buffers that we have sized only when it is written to. */
static void note_speed(struct port *port, uint32_t speed)
{
	if (speed && port->speed && speed != port->speed && port->driver->headroom &&
	    settings_buffer_mode(port) != BUFFERS_KEEP && !port->policy.observe)
		port->reconcile.ledger.stale |= BIT(ITEM_HEADROOM);
}

/* A NIC that had the defaults anyway shows nothing of a reset, but has lost its entries. */
static bool reset_unseen(const struct port *port, const struct nic_state *state)
{
	return has_quirk(port->driver, QUIRK_LINK_LOSS_RESETS) && !port->reconcile.lost_by_us &&
	       port->link.up && state->values.pfc == 0 &&
	       ets_used_classes(&state->values.ets) == BIT(0);
}

void reconcile_readback(struct port *port, const struct nic_state *state, bool announced,
			msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;
	bool after_loss = reconcile->reset_suspected && !announced;
	uint32_t arrived = arrivals(&port->nic, state);
	bool changed = !nic_equal(&port->nic, state);
	/* Another tool's MTU may drop the link too, but only a reset takes the DCB values along. */
	bool wiped =
		!values_equal(&port->nic.values, &state->values) || port->nic.mode != state->mode;
	bool reset = after_loss && (wiped || reset_unseen(port, state));

	port->cause = reset ? CAUSE_RESET : announced ? CAUSE_TOOL : CAUSE_READBACK;
	if (changed)
		tell_drifts(port, state, arrived);
	note_speed(port, state->speed);
	nic_copy(&port->nic, state);
	if (reconcile->round.phase == ROUND_READING)
		reconcile->round.phase = ROUND_READY;
	reconcile->read_error = 0;
	reconcile->read_at = earlier(reconcile->read_at, now + read_interval(port, now));
	if (!announced && port->link.up)
		reconcile->reset_suspected = false;
	/* This reading may have taken the place of the one that a link-up calls for. */
	if (reconcile->reset_suspected && port->link.up)
		reconcile_read_soon(port, now);
	if (reset)
		restore_after_reset(port, now);
	else if (changed)
		note_drift(port, arrived, now);
}
