#include "core/reconcile/reconcile.h"

#include "core/reconcile/want.h"
#include "core/status/status.h"

/* How long the switch gets to speak after one of our own bounces. */
#define LISTEN_AFTER_BOUNCE SECONDS(1)

void reconcile_clear(struct reconcile *reconcile)
{
	ledger_clear(&reconcile->ledger);
	move_keep(&reconcile->move, 0);
	round_clear(&reconcile->round);
}

/* A port with something to lose waits long enough for a switch that speaks every 30 s. */
static void listen_for_neighbor(struct port *port, msec_t now)
{
	bool valuable = port->nic.values.pfc || routes_have_default(&port->nic.routes);

	port->reconcile.listen_until = now + (valuable ? START_WAIT_LONG : START_WAIT);
}

void reconcile_start(struct port *port, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;

	reconcile->roce = roce_locate(&port->policy, &port->nic.values.app, port->nic.values.pfc);
	reconcile->read_at = now + (values_any(&port->nic.values) ? READ_INTERVAL : SECONDS(1));
	if (port_firmware_owned(port))
		reconcile->read_at = now + READ_INTERVAL_FIRMWARE;
	reconcile->cause = CAUSE_START;
	reconcile_check_readback(port, &port->nic);
	listen_for_neighbor(port, now);
	pace_free_round(&reconcile->pace, now);
}

/* False if no neighbour is heard. `smallest` is 0 if none of them advertises a size. */
static bool advertised_frame_size(const struct port *port, uint16_t *smallest)
{
	bool heard = false;

	*smallest = 0;
	for_each_neighbor(n, &port->neighbors) {
		if (n->stale || (port->peer.present && n->id != port->peer.id))
			continue;
		heard = true;
		if (n->frame_size && (!*smallest || n->frame_size < *smallest))
			*smallest = n->frame_size;
	}
	return heard;
}

bool reconcile_frame_size_is_news(const struct port *port)
{
	uint16_t size;

	return port->link.can_dcb && advertised_frame_size(port, &size) &&
	       (size != port->reconcile.frame_size || port->reconcile.listen_until);
}

/* The frame size outlives the neighbour: a switch whose LLDP has died still drops large frames. */
static void follow_neighbors(struct port *port, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;
	uint16_t size;
	bool heard = advertised_frame_size(port, &size);

	if (heard)
		reconcile->frame_size = size;
	if (heard || (now >= reconcile->listen_until && port->link.up))
		reconcile->listen_until = 0;
}

static void follow_gate(struct port *port, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;
	struct bounces *bounces = &reconcile->bounces;
	struct gate *gate = &reconcile->gate;

	if (now >= bounces->expected_until)
		bounces->expected_until = 0;
	if (now >= bounces->recovering_until && reconcile->round.phase != ROUND_WRITING)
		bounces->link_down = false;
	if (now >= gate_deadline(gate))
		gate_step(gate, GATE_TIME_UP, now);
	if (!port->link.up && !bounces->link_down)
		gate_step(gate, GATE_LINK_LOST, now);
	/* In the middle of a move, a driver may have no PFC for a moment. */
	if (port->nic.values.pfc)
		gate_step(gate, GATE_NIC_LOSSLESS, now);
	else if (values_any(&port->nic.values) && !reconcile->move.begun)
		gate_step(gate, GATE_NIC_LOSSY, now);
}

/* A port without a NIC has nothing to wait for or to limit: its stand-in follows at once. */
static void mirror(struct port *port)
{
	const struct dcb_values *oper = &port->negotiation.oper;

	port->reconcile.roce = port->negotiation.roce;
	for_each_feature(f) {
		if (oper->has[f])
			values_take(&port->nic.values, oper, f);
	}
	pace_idle(&port->reconcile.pace);
}

void reconcile_drop_round(struct port *port, msec_t now)
{
	struct round *round = &port->reconcile.round;

	round->overtaken = round->phase != ROUND_NONE;
	if (round->overtaken && round->phase != ROUND_WRITING)
		reconcile_end_round(port, now);
}

void reconcile_overtake(struct port *port, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;

	if (!pace_is_due(&reconcile->pace) && reconcile->round.phase == ROUND_NONE)
		reconcile->cause = (uint8_t)port->cause;
	reconcile_drop_round(port, now);
	pace_change(&reconcile->pace, now);
	bounces_prolong_stop(&reconcile->bounces, now);
	/* The bucket must not keep half a move waiting. */
	if (reconcile->move.begun)
		pace_free_round(&reconcile->pace, now + DEBOUNCE_TIME);
}

static void forget_cleared_errors(struct reconcile *reconcile)
{
	for (enum nic_item item = 0; item < ITEM_COUNT; item++) {
		if (!((reconcile->verdict.differences | reconcile->verdict.ready) & BIT(item)))
			reconcile->error[item] = 0;
	}
}

static bool is_at_rest(const struct port *port)
{
	return !port_has_reason(port, REASON_WAITING) && !port->reconcile.verdict.differences &&
	       !port->policy.observe && !port_firmware_owned(port);
}

/* The back-off and the bucket outlast such a wait, or two failing members would take turns for
 * ever. */
static bool only_waits_for_bond(const struct port *port)
{
	return !port->reconcile.verdict.ready && reconcile_held(port, WAITS_FOR_BOND);
}

static msec_t round_due(const struct port *port)
{
	return only_waits_for_bond(port) ? NEVER : pace_round_due(&port->reconcile.pace);
}

static void schedule(struct port *port, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;
	struct pace *pace = &reconcile->pace;

	if (reconcile->round.phase != ROUND_NONE)
		return;
	ledger_follow(&reconcile->ledger, &port->nic);
	if (reconcile->gate.state == GATE_LIVE && is_at_rest(port))
		reconcile->bounces.setup_changes = SETUP_CHANGES;
	if (only_waits_for_bond(port))
		return;
	if (!reconcile->verdict.ready) {
		pace_idle(pace);
	} else if (!pace_is_due(pace)) {
		reconcile->cause = (uint8_t)port->cause;
		pace_free_round(pace, now);
	}
}

void reconcile_update(struct port *port, bool changed, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;
	bool by_operator = port->cause == CAUSE_START || port->cause == CAUSE_RELOAD;

	if (!port->link.can_dcb) {
		mirror(port);
		return;
	}
	if (changed && by_operator)
		reconcile_drop_round(port, now);
	else if (changed)
		reconcile_overtake(port, now);
	follow_neighbors(port, now);
	follow_gate(port, now);
	permit_review(port, now);
	reconcile_check_round(port, now);
	forget_cleared_errors(reconcile);
	schedule(port, now);
}

void reconcile_poll(struct port *port, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;

	if (reconcile->round.phase != ROUND_NONE || now < round_due(port))
		return;
	pace_start_round(&reconcile->pace, now);
	reconcile->round.phase = port->simulated ? ROUND_READY : ROUND_READING;
	reconcile_read_soon(port, now);
}

void reconcile_restart(struct port *port, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;

	reconcile_drop_round(port, now);
	pace_reset(&reconcile->pace);
	pace_free_round(&reconcile->pace, now);
	bounces_lift_limit(&reconcile->bounces);
	reconcile->cause = (uint8_t)port->cause;
	reconcile->reported = 0;
}

void reconcile_reload(struct port *port, bool policy_changed, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;

	reconcile_restart(port, now);
	if (!policy_changed)
		return;
	app_set_clear(&reconcile->ledger.rejected);
	gate_step(&reconcile->gate, GATE_POLICY_CHANGED, now);
	bounces_end_setup(&reconcile->bounces);
}

void reconcile_apply(struct port *port, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;
	struct forecast forecast;
	struct target target;
	struct nic_want want;
	struct plan plan;

	app_set_clear(&reconcile->ledger.rejected);
	reconcile_restart(port, now);
	if (!port->link.can_dcb || port->policy.observe)
		return;
	target = reconcile_target(port);
	want = settings_want(port, &target);
	plan = reconcile_plan(port, &want);
	forecast_make(&forecast, &plan);
	move_admit(&reconcile->move, &target, &want, forecast.items);
	reconcile->move.applied = reconcile->move.items;
	port->save_urgent = true;
	forecast_clear(&forecast);
}

bool reconcile_contested(const struct port *port, msec_t now)
{
	return port->reconcile.stats.drifts && now < port->reconcile.drifted_at + FIRST_OFFER_TIME;
}

bool reconcile_expects_bounce(const struct port *port, msec_t now)
{
	return port->reconcile.round.phase == ROUND_WRITING ||
	       now < port->reconcile.bounces.expected_until;
}

void reconcile_count_bounce(struct port *port, bool counted, msec_t now)
{
	port->reconcile.stats.bounces++;
	bounces_add(&port->reconcile.bounces, counted, now);
}

void reconcile_link_down(struct port *port, uint32_t losses, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;
	struct bounces *bounces = &reconcile->bounces;

	reconcile->reset_suspected = true;
	bounces->link_down = reconcile_expects_bounce(port, now);
	reconcile->lost_by_us = bounces->link_down;
	port->negotiation.patient |= bounces->link_down;
	reconcile->was_carrying |= bounces->link_down && port->link.carrying;
	if (!bounces->link_down) {
		bounces->may_restore = true;
		/* It had recovered from our last write, so its bond need not wait for it now. */
		if (port->link.carrying)
			bounces->recovering_until = 0;
		gate_step(&reconcile->gate, GATE_LINK_LOST, now);
	} else if (reconcile->round.phase == ROUND_WRITING) {
		reconcile->round.link_losses = (uint8_t)earlier(
			reconcile->round.link_losses + (msec_t)losses, BOUNCE_LIMIT);
	} else {
		reconcile_count_bounce(port, !bounces->uncounted, now);
	}
}

void reconcile_link_up(struct port *port, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;

	if (!reconcile->bounces.link_down) {
		gate_step(&reconcile->gate, GATE_LINK_BACK, now);
		listen_for_neighbor(port, now);
	} else if (reconcile->listen_until) {
		reconcile->listen_until = later(reconcile->listen_until, now + LISTEN_AFTER_BOUNCE);
	}
	reconcile->bounces.link_down = false;
	reconcile_read_soon(port, now);
}

msec_t reconcile_deadline(const struct port *port)
{
	const struct reconcile *reconcile = &port->reconcile;
	msec_t read_at = port->simulated ? NEVER : reconcile->read_at;

	if (!port->link.can_dcb || reconcile->round.phase == ROUND_WRITING)
		return NEVER;
	return reconcile->round.phase == ROUND_NONE ? earlier(read_at, round_due(port)) : read_at;
}

msec_t reconcile_update_at(const struct port *port, msec_t now)
{
	const struct reconcile *reconcile = &port->reconcile;
	const struct bounces *bounces = &reconcile->bounces;
	const msec_t moments[] = {
		gate_deadline(&reconcile->gate),
		bounces->expected_until,
		bounces->link_down ? bounces->recovering_until : 0,
		bounces->stopped_until,
		bounces_stopped(bounces, now) ? reconcile->drifted_at + FIRST_OFFER_TIME : 0,
		reconcile->verdict.differences ? reconcile->listen_until : 0,
		reconcile->bond.busy_until,
	};

	return port->link.can_dcb ? first_after(moments, COUNT_OF(moments), now) : NEVER;
}
