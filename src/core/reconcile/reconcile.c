#include "core/reconcile/reconcile.h"

#include "core/reconcile/want.h"
#include "core/status.h"

/* How long the switch gets to speak after one of our own bounces. */
#define LISTEN_AFTER_BOUNCE SECONDS(1)

void program_clear(struct program *program)
{
	ledger_clear(&program->ledger);
	move_keep(&program->move, 0);
	round_clear(&program->round);
}

/* A port with something to lose waits long enough for a switch that speaks every 30 s. */
static void listen_for_neighbor(struct port *port, msec_t now)
{
	bool valuable = port->nic.values.pfc || routes_have_default(&port->nic.routes);

	port->program.listen_until = now + (valuable ? START_WAIT_LONG : START_WAIT);
}

void program_start(struct port *port, msec_t now)
{
	struct program *program = &port->program;

	program->roce = roce_locate(&port->policy, &port->nic.values.app, port->nic.values.pfc);
	program->read_at = now + (values_any(&port->nic.values) ? READ_INTERVAL : SECONDS(1));
	if (port_firmware_owned(port))
		program->read_at = now + READ_INTERVAL_FIRMWARE;
	program->cause = CAUSE_START;
	program_check_readback(port, &port->nic);
	listen_for_neighbor(port, now);
	pace_free_round(&program->pace, now);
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

bool program_frame_size_is_news(const struct port *port)
{
	uint16_t size;

	return port->link.can_dcb && advertised_frame_size(port, &size) &&
	       (size != port->program.frame_size || port->program.listen_until);
}

/* The frame size outlives the neighbour: a switch whose LLDP has died still drops large frames. */
static void follow_neighbors(struct port *port, msec_t now)
{
	struct program *program = &port->program;
	uint16_t size;
	bool heard = advertised_frame_size(port, &size);

	if (heard)
		program->frame_size = size;
	if (heard || (now >= program->listen_until && port->link.up))
		program->listen_until = 0;
}

static void follow_gate(struct port *port, msec_t now)
{
	struct program *program = &port->program;
	struct bounces *bounces = &program->bounces;
	struct gate *gate = &program->gate;

	if (now >= bounces->expected_until)
		bounces->expected_until = 0;
	if (now >= bounces->recovering_until && program->round.phase != ROUND_WRITING)
		bounces->link_down = false;
	if (now >= gate_deadline(gate))
		gate_step(gate, GATE_TIME_UP, now);
	if (!port->link.up && !bounces->link_down)
		gate_step(gate, GATE_LINK_LOST, now);
	/* In the middle of a move, a driver may have no PFC for a moment. */
	if (port->nic.values.pfc)
		gate_step(gate, GATE_NIC_LOSSLESS, now);
	else if (values_any(&port->nic.values) && !program->move.begun)
		gate_step(gate, GATE_NIC_LOSSY, now);
}

/* A port without a NIC has nothing to wait for or to limit: its stand-in follows at once. */
static void mirror(struct port *port)
{
	const struct dcb_values *oper = &port->negotiation.oper;

	port->program.roce = port->negotiation.roce;
	for_each_feature(f) {
		if (oper->has[f])
			values_take(&port->nic.values, oper, f);
	}
	pace_idle(&port->program.pace);
}

void program_drop_round(struct port *port, msec_t now)
{
	struct round *round = &port->program.round;

	round->overtaken = round->phase != ROUND_NONE;
	if (round->overtaken && round->phase != ROUND_WRITING)
		program_end_round(port, now);
}

void program_overtake(struct port *port, msec_t now)
{
	struct program *program = &port->program;

	if (!pace_is_due(&program->pace) && program->round.phase == ROUND_NONE)
		program->cause = (uint8_t)port->cause;
	program_drop_round(port, now);
	pace_change(&program->pace, now);
	bounces_prolong_stop(&program->bounces, now);
	/* The bucket must not keep half a move waiting. */
	if (program->move.begun)
		pace_free_round(&program->pace, now + SETTLE_TIME);
}

static void forget_cleared_errors(struct program *program)
{
	for (enum nic_item item = 0; item < ITEM_COUNT; item++) {
		if (!((program->verdict.differences | program->verdict.ready) & BIT(item)))
			program->error[item] = 0;
	}
}

static bool is_at_rest(const struct port *port)
{
	return !port_has_reason(port, REASON_WAITING) && !port->program.verdict.differences &&
	       !port->policy.observe && !port_firmware_owned(port);
}

/* The back-off and the bucket outlast such a wait, or two failing members would take turns for
 * ever. */
static bool only_waits_for_bond(const struct port *port)
{
	return !port->program.verdict.ready && program_held(port, WAITS_FOR_BOND);
}

static msec_t round_due(const struct port *port)
{
	return only_waits_for_bond(port) ? NEVER : pace_round_due(&port->program.pace);
}

static void schedule(struct port *port, msec_t now)
{
	struct program *program = &port->program;
	struct pace *pace = &program->pace;

	if (program->round.phase != ROUND_NONE)
		return;
	ledger_follow(&program->ledger, &port->nic);
	if (program->gate.state == GATE_LIVE && is_at_rest(port))
		program->bounces.setup_changes = SETUP_CHANGES;
	if (only_waits_for_bond(port))
		return;
	if (!program->verdict.ready) {
		pace_idle(pace);
	} else if (!pace_is_due(pace)) {
		program->cause = (uint8_t)port->cause;
		pace_free_round(pace, now);
	}
}

void program_update(struct port *port, bool changed, msec_t now)
{
	struct program *program = &port->program;
	bool by_operator = port->cause == CAUSE_START || port->cause == CAUSE_RELOAD;

	if (!port->link.can_dcb) {
		mirror(port);
		return;
	}
	if (changed && by_operator)
		program_drop_round(port, now);
	else if (changed)
		program_overtake(port, now);
	follow_neighbors(port, now);
	follow_gate(port, now);
	permit_review(port, now);
	program_check_round(port, now);
	forget_cleared_errors(program);
	schedule(port, now);
}

void program_poll(struct port *port, msec_t now)
{
	struct program *program = &port->program;

	if (program->round.phase != ROUND_NONE || now < round_due(port))
		return;
	pace_start_round(&program->pace, now);
	program->round.phase = port->recorded ? ROUND_READY : ROUND_READING;
	program_read_soon(port, now);
}

void program_restart(struct port *port, msec_t now)
{
	struct program *program = &port->program;

	program_drop_round(port, now);
	pace_reset(&program->pace);
	pace_free_round(&program->pace, now);
	bounces_lift_limit(&program->bounces);
	program->cause = (uint8_t)port->cause;
	program->reported = 0;
}

void program_reload(struct port *port, bool policy_changed, msec_t now)
{
	struct program *program = &port->program;

	program_restart(port, now);
	if (!policy_changed)
		return;
	app_set_clear(&program->ledger.rejected);
	gate_step(&program->gate, GATE_POLICY_CHANGED, now);
	bounces_end_setup(&program->bounces);
}

void program_apply(struct port *port, msec_t now)
{
	struct program *program = &port->program;
	struct forecast forecast;
	struct target target;
	struct nic_want want;
	struct plan plan;

	app_set_clear(&program->ledger.rejected);
	program_restart(port, now);
	if (!port->link.can_dcb || port->policy.observe)
		return;
	target = program_target(port);
	want = settings_want(port, &target);
	plan = program_plan(port, &want);
	forecast_make(&forecast, &plan);
	move_admit(&program->move, &target, &want, forecast.items);
	program->move.applied = program->move.items;
	port->memory_urgent = true;
	forecast_clear(&forecast);
}

bool program_contested(const struct port *port, msec_t now)
{
	return port->program.stats.drifts && now < port->program.drifted_at + FIRST_OFFER_TIME;
}

bool program_expects_bounce(const struct port *port, msec_t now)
{
	return port->program.round.phase == ROUND_WRITING ||
	       now < port->program.bounces.expected_until;
}

void program_count_bounce(struct port *port, bool counted, msec_t now)
{
	port->program.stats.bounces++;
	bounces_add(&port->program.bounces, counted, now);
}

void program_link_down(struct port *port, uint32_t losses, msec_t now)
{
	struct program *program = &port->program;
	struct bounces *bounces = &program->bounces;

	program->reset_suspected = true;
	bounces->link_down = program_expects_bounce(port, now);
	program->lost_by_us = bounces->link_down;
	port->negotiation.patient |= bounces->link_down;
	program->was_carrying |= bounces->link_down && port->link.carrying;
	if (!bounces->link_down) {
		bounces->may_restore = true;
		/* It had recovered from our last write, so its bond need not wait for it now. */
		if (port->link.carrying)
			bounces->recovering_until = 0;
		gate_step(&program->gate, GATE_LINK_LOST, now);
	} else if (program->round.phase == ROUND_WRITING) {
		program->round.link_losses =
			(uint8_t)earlier(program->round.link_losses + (msec_t)losses, BOUNCE_LIMIT);
	} else {
		program_count_bounce(port, !bounces->uncounted, now);
	}
}

void program_link_up(struct port *port, msec_t now)
{
	struct program *program = &port->program;

	if (!program->bounces.link_down) {
		gate_step(&program->gate, GATE_LINK_BACK, now);
		listen_for_neighbor(port, now);
	} else if (program->listen_until) {
		program->listen_until = later(program->listen_until, now + LISTEN_AFTER_BOUNCE);
	}
	program->bounces.link_down = false;
	program_read_soon(port, now);
}

msec_t program_deadline(const struct port *port)
{
	const struct program *program = &port->program;
	msec_t read_at = port->recorded ? NEVER : program->read_at;

	if (!port->link.can_dcb || program->round.phase == ROUND_WRITING)
		return NEVER;
	return program->round.phase == ROUND_NONE ? earlier(read_at, round_due(port)) : read_at;
}

msec_t program_update_at(const struct port *port, msec_t now)
{
	const struct program *program = &port->program;
	const struct bounces *bounces = &program->bounces;
	const msec_t moments[] = {
		gate_deadline(&program->gate),
		bounces->expected_until,
		bounces->link_down ? bounces->recovering_until : 0,
		bounces->stopped_until,
		bounces_stopped(bounces, now) ? program->drifted_at + FIRST_OFFER_TIME : 0,
		program->verdict.differences ? program->listen_until : 0,
		program->bond.busy_until,
	};

	return port->link.can_dcb ? first_after(moments, COUNT_OF(moments), now) : NEVER;
}
