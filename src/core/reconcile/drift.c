/* Reading the NIC again, and telling another tool's write from a silent reset. */
#include "core/dcbx/describe.h"
#include "core/dcbx/ets.h"
#include "core/port.h"
#include "core/reconcile/plan.h"
#include "core/reconcile/want.h"

/* What a driver that has reported it once cannot cease to have. */
#define ITEMS_THAT_STAY (~(ITEMS_OF_MARKS | BIT(ITEM_BOND_MTU)))

/* Not every kernel announces that a bond's member carries traffic again. */
static msec_t read_interval(const struct port *port, msec_t now)
{
	if (port->link.bonded && now < port->program.bounces.recovering_until &&
	    port->program.was_carrying && !port->link.carrying)
		return SECONDS(1);
	return port_firmware_owned(port) ? READ_INTERVAL_FIRMWARE : READ_INTERVAL;
}

bool program_read_due(struct port *port, msec_t now)
{
	struct program *program = &port->program;

	if (!port->link.can_dcb || port->recorded || program->round.phase == ROUND_WRITING ||
	    now < program->read_at)
		return false;
	program->read_at = now + read_interval(port, now);
	return true;
}

void program_read_soon(struct port *port, msec_t now)
{
	port->program.read_at = now;
}

static uint32_t items_shown(const struct nic_state *state)
{
	const bool *has = state->values.has;

	return state->settings.has | (has[FEATURE_PFC] ? BIT(ITEM_PFC) : 0) |
	       (has[FEATURE_ETS] ? BIT(ITEM_ETS) : 0) | (has[FEATURE_APP] ? BIT(ITEM_APP) : 0);
}

/* dcbnl leaves out a value whose getter fails, and reports no error. */
unsigned program_check_readback(struct port *port, const struct nic_state *state)
{
	struct program *program = &port->program;
	uint32_t shown = items_shown(state);

	if (program->reported & ~shown && !nic_firmware_owned(state, port->driver))
		return ERROR_INCOMPLETE_READ;
	program->reported = shown & ITEMS_THAT_STAY;
	return 0;
}

/* Drivers refuse reads during a reset, which is just when one matters. */
void program_read_failed(struct port *port, unsigned error, msec_t now)
{
	struct program *program = &port->program;

	program->read_at = now + (program->read_error ? READ_INTERVAL_FIRMWARE : SECONDS(1));
	program->read_error = (uint16_t)error;
	if (program->round.phase != ROUND_NONE && program->round.phase != ROUND_WRITING)
		program_end_round(port, now);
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
	struct nic_want want = program_want(port);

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

/* The settings that are new with a VLAN or an RDMA device. Nobody has undone those. */
static uint32_t arrivals(const struct nic_state *before, const struct nic_state *after)
{
	return (after->settings.has & ~before->settings.has) |
	       (after->vlan_count > before->vlan_count ? BIT(ITEM_VLAN_MAP) : 0);
}

/* The restore waits for no bucket, unless it was our own bounce that made the NIC forget. */
static void restore_after_reset(struct port *port, msec_t now)
{
	struct program *program = &port->program;
	struct ledger *ledger = &program->ledger;

	program->stats.resets++;
	ledger_forget_hardware(ledger);
	if (has_quirk(port->driver, QUIRK_RESET_KEEPS_APP_LIST)) {
		app_set_copy(&ledger->doubtful, &port->negotiation.oper.app);
		app_set_intersect(&ledger->doubtful, &port->nic.values.app);
	}
	bounces_end_setup(&program->bounces);
	if (program->lost_by_us) {
		program_overtake(port, now);
	} else {
		program_drop_round(port, now);
		pace_idle(&program->pace);
		pace_free_round(&program->pace, now);
	}
	program->cause = CAUSE_RESET;
}

static void note_drift(struct port *port, uint32_t arrived, msec_t now)
{
	struct program *program = &port->program;
	struct nic_want want = program_want(port);
	struct plan plan = program_plan(port, &want);
	uint32_t fresh = plan_differences(&plan) & ~program->verdict.differences;

	if (!(fresh & ~arrived & ~BIT(ITEM_BOND_MTU)))
		return;
	program->stats.drifts++;
	program->drifted_at = now;
	bounces_end_setup(&program->bounces);
	program_overtake(port, now);
	program->cause = (uint8_t)port->cause;
}

/* The driver works out the headroom of buffers that we have sized only when it is written to. */
static void note_speed(struct port *port, uint32_t speed)
{
	if (speed && port->speed && speed != port->speed && port->driver->headroom &&
	    settings_buffer_mode(port) != BUFFERS_KEEP && !port->policy.observe)
		port->program.ledger.stale |= BIT(ITEM_HEADROOM);
}

/* A NIC that had the defaults anyway shows nothing of a reset, but has lost its entries. */
static bool reset_unseen(const struct port *port, const struct nic_state *state)
{
	return has_quirk(port->driver, QUIRK_LINK_LOSS_RESETS) && !port->program.lost_by_us &&
	       port->link.up && state->values.pfc == 0 &&
	       ets_used_classes(&state->values.ets) == BIT(0);
}

void program_readback(struct port *port, const struct nic_state *state, bool announced, msec_t now)
{
	struct program *program = &port->program;
	bool after_loss = program->reset_suspected && !announced;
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
	if (program->round.phase == ROUND_READING)
		program->round.phase = ROUND_READY;
	program->read_error = 0;
	program->read_at = earlier(program->read_at, now + read_interval(port, now));
	if (!announced && port->link.up)
		program->reset_suspected = false;
	if (reset)
		restore_after_reset(port, now);
	else if (changed)
		note_drift(port, arrived, now);
}
