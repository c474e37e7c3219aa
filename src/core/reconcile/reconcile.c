#include "core/reconcile/reconcile.h"

#include <stdlib.h>

#include "core/reconcile/want.h"

/* How long the switch gets to speak after one of our own bounces. */
#define LISTEN_AFTER_BOUNCE SECONDS(1)

void reconcile_clear(struct reconcile *reconcile)
{
	ledger_clear(&reconcile->ledger);
	move_keep(&reconcile->move, 0);
	round_clear(&reconcile->round);
	nic_clear(&reconcile->nic);
	free(reconcile->reason);
}

void reconcile_unshare(struct reconcile *reconcile)
{
	const struct ledger borrowed = reconcile->ledger;

	ledger_copy(&reconcile->ledger, &borrowed);
	app_set_unshare(&reconcile->nic.values.app);
	app_set_unshare(&reconcile->move.target.values.app);
	reconcile->round = (struct round){ 0 };
	reconcile->reason = NULL;
}

void reconcile_init(struct reconcile *reconcile, const struct nic_state *nic)
{
	*reconcile = (struct reconcile){ 0 };
	if (nic)
		nic_copy(&reconcile->nic, nic);
}

/* A port with something to lose waits long enough for a switch that speaks every 30 s. */
static void listen_for_neighbor(struct reconcile *reconcile, msec_t now)
{
	bool valuable = reconcile->nic.values.pfc || routes_have_default(&reconcile->nic.routes);

	reconcile->listen_until = now + (valuable ? START_WAIT_LONG : START_WAIT);
}

void reconcile_start(struct reconcile *reconcile, const struct endpoint *self, msec_t now)
{
	reconcile->roce =
		roce_locate(self->policy, &reconcile->nic.values.app, reconcile->nic.values.pfc);
	reconcile->read_at =
		now + (values_any(&reconcile->nic.values) ? READ_INTERVAL : SECONDS(1));
	if (endpoint_firmware_owned(self))
		reconcile->read_at = now + READ_INTERVAL_FIRMWARE;
	reconcile->cause = CAUSE_START;
	reconcile_check_readback(reconcile, self, &reconcile->nic);
	listen_for_neighbor(reconcile, now);
	pace_free_round(&reconcile->pace, now);
}

bool reconcile_frame_size_is_news(const struct reconcile *reconcile, const struct endpoint *self,
				  struct frame_size size)
{
	return link_has_nic(self->link) && size.heard &&
	       (size.smallest != reconcile->frame_size || reconcile->listen_until);
}

/* The frame size outlives the neighbour: a switch whose LLDP has died still drops large frames. */
static void follow_neighbors(struct reconcile *reconcile, const struct reconcile_inputs *in,
			     msec_t now)
{
	bool heard = in->frame_size.heard;

	if (heard)
		reconcile->frame_size = in->frame_size.smallest;
	if (heard || in->self.parent || (now >= reconcile->listen_until && in->self.link->up))
		reconcile->listen_until = 0;
}

static void follow_gate(struct reconcile *reconcile, const struct endpoint *self, msec_t now)
{
	struct bounces *bounces = &reconcile->bounces;
	struct gate *gate = &reconcile->gate;

	if (now >= bounces->expected_until)
		bounces->expected_until = 0;
	if (now >= bounces->recovering_until && reconcile->round.phase != ROUND_WRITING)
		bounces->link_down = false;
	if (now >= gate_deadline(gate))
		gate_step(gate, GATE_TIME_UP, now);
	if (!self->link->up && !bounces->link_down)
		gate_step(gate, GATE_LINK_LOST, now);
	/*
	 * Where RoCE runs without PFC that we can see, a job may always be running. In the middle
	 * of a move, a driver may have no PFC for a moment.
	 */
	if (reconcile->nic.values.pfc || !endpoint_goes_by_pfc(self))
		gate_step(gate, GATE_NIC_LOSSLESS, now);
	else if (values_any(&reconcile->nic.values) && !reconcile->move.begun)
		gate_step(gate, GATE_NIC_LOSSY, now);
}

/* A port without a NIC has nothing to wait for or to limit: its stand-in follows at once. */
static void mirror(struct reconcile *reconcile, const struct reconcile_inputs *in)
{
	const struct dcb_values *oper = &in->negotiation->oper;

	reconcile->roce = in->negotiation->roce;
	for_each_feature(f) {
		if (oper->has[f])
			values_take(&reconcile->nic.values, oper, f);
	}
	pace_idle(&reconcile->pace);
}

void reconcile_drop_round(struct reconcile *reconcile, msec_t now)
{
	struct round *round = &reconcile->round;

	round->overtaken = round->phase != ROUND_NONE;
	if (round->overtaken && round->phase != ROUND_WRITING)
		reconcile_end_round(reconcile, now);
}

void reconcile_overtake(struct reconcile *reconcile, const struct reconcile_inputs *in, msec_t now)
{
	if (!pace_is_due(&reconcile->pace) && reconcile->round.phase == ROUND_NONE)
		reconcile->cause = (uint8_t)in->events->cause;
	reconcile_drop_round(reconcile, now);
	pace_change(&reconcile->pace, now);
	bounces_prolong_stop(&reconcile->bounces, now);
	/* The bucket must not keep half a move waiting. */
	if (reconcile->move.begun)
		pace_free_round(&reconcile->pace, now + DEBOUNCE_TIME);
}

static void forget_cleared_errors(struct reconcile *reconcile)
{
	for_each_item(item) {
		if (!((reconcile->verdict.differences | reconcile->verdict.ready) & ITEM_BIT(item)))
			reconcile->error[item] = 0;
	}
}

static bool is_at_rest(const struct reconcile *reconcile, const struct reconcile_inputs *in)
{
	return !negotiation_has_reason(in->negotiation, REASON_WAITING) &&
	       !reconcile->verdict.differences && !policy_read_only(in->self.policy) &&
	       !endpoint_firmware_owned(&in->self);
}

/*
 * The back-off and the bucket outlast a wait for the bond. Otherwise two failing members would take
 * turns for ever.
 */
static bool only_waits_for_bond(const struct reconcile *reconcile)
{
	return !reconcile->verdict.ready && reconcile_held(reconcile, WAITS_FOR_BOND);
}

static msec_t round_due(const struct reconcile *reconcile)
{
	return only_waits_for_bond(reconcile) ? NEVER : pace_round_due(&reconcile->pace);
}

static void schedule(struct reconcile *reconcile, const struct reconcile_inputs *in, msec_t now)
{
	struct pace *pace = &reconcile->pace;

	if (reconcile->round.phase != ROUND_NONE)
		return;
	ledger_follow(&reconcile->ledger, &reconcile->nic);
	if (reconcile->gate.state == GATE_LIVE && is_at_rest(reconcile, in))
		reconcile->bounces.setup_changes = SETUP_CHANGES;
	if (only_waits_for_bond(reconcile))
		return;
	if (!reconcile->verdict.ready) {
		pace_idle(pace);
	} else if (!pace_is_due(pace)) {
		reconcile->cause = (uint8_t)in->events->cause;
		pace_free_round(pace, now);
	}
}

void reconcile_update(struct reconcile *reconcile, const struct reconcile_inputs *in, bool changed,
		      msec_t now)
{
	bool by_operator = in->events->cause == CAUSE_START || in->events->cause == CAUSE_RELOAD;

	if (!link_has_nic(in->self.link)) {
		mirror(reconcile, in);
		return;
	}
	if (changed && by_operator)
		reconcile_drop_round(reconcile, now);
	else if (changed)
		reconcile_overtake(reconcile, in, now);
	follow_neighbors(reconcile, in, now);
	follow_gate(reconcile, &in->self, now);
	permit_review(reconcile, in, now);
	reconcile_check_round(reconcile, in, now);
	forget_cleared_errors(reconcile);
	schedule(reconcile, in, now);
}

void reconcile_poll(struct reconcile *reconcile, const struct endpoint *self, msec_t now)
{
	if (reconcile->round.phase != ROUND_NONE || now < round_due(reconcile))
		return;
	pace_start_round(&reconcile->pace, now);
	reconcile->round.phase = self->simulated ? ROUND_READY : ROUND_READING;
	reconcile_read_soon(reconcile, now);
}

void reconcile_restart(struct reconcile *reconcile, const struct reconcile_inputs *in, msec_t now)
{
	reconcile_drop_round(reconcile, now);
	pace_reset(&reconcile->pace);
	pace_free_round(&reconcile->pace, now);
	bounces_lift_limit(&reconcile->bounces);
	reconcile->cause = (uint8_t)in->events->cause;
	reconcile->reported = 0;
}

void reconcile_reload(struct reconcile *reconcile, const struct reconcile_inputs *in,
		      bool policy_changed, msec_t now)
{
	reconcile_restart(reconcile, in, now);
	reconcile_read_soon(reconcile, now);
	reconcile->drifted = 0;
	if (!policy_changed)
		return;
	app_set_clear(&reconcile->ledger.rejected);
	gate_step(&reconcile->gate, GATE_POLICY_CHANGED, now);
	bounces_end_setup(&reconcile->bounces);
}

void reconcile_apply(struct reconcile *reconcile, const struct reconcile_inputs *in, msec_t now)
{
	struct forecast forecast;
	struct target target;
	struct nic_want want;
	struct plan plan;

	app_set_clear(&reconcile->ledger.rejected);
	reconcile_restart(reconcile, in, now);
	if (!link_has_nic(in->self.link) || policy_read_only(in->self.policy))
		return;
	target = reconcile_target(reconcile, in);
	want = settings_want(reconcile, in, &target);
	plan = reconcile_plan(reconcile, &in->self, &want);
	forecast_make(&forecast, &plan);
	move_admit(&reconcile->move, &target, &want, forecast.items);
	reconcile->move.applied = reconcile->move.items;
	reconcile->save_urgent = true;
	forecast_clear(&forecast);
}

void reconcile_set_bond(struct reconcile *reconcile, struct bond_view bond)
{
	reconcile->bond = bond;
}

void reconcile_stop_listening(struct reconcile *reconcile)
{
	reconcile->listen_until = 0;
}

void reconcile_hurry(struct reconcile *reconcile, msec_t now)
{
	pace_hurry(&reconcile->pace, now);
}

bool reconcile_take_save_request(struct reconcile *reconcile)
{
	bool urgent = reconcile->save_urgent;

	reconcile->save_urgent = false;
	return urgent;
}

void reconcile_expect_bounce(struct reconcile *reconcile, msec_t now)
{
	reconcile->bounces.expected_until = now + 1;
}

bool reconcile_may_hold(const struct reconcile *reconcile, const struct endpoint *self, msec_t now)
{
	return link_has_nic(self->link) &&
	       (self->policy->disruptive == DISRUPTIVE_HOLD || policy_read_only(self->policy) ||
		routes_have_default(&reconcile->nic.routes) || reconcile->pace.starved ||
		bounces_stopped(&reconcile->bounces, now));
}

bool reconcile_contested(const struct reconcile *reconcile, msec_t now)
{
	return reconcile->stats.drifts && now < reconcile->drifted_at + FIRST_OFFER_TIME;
}

bool reconcile_expects_bounce(const struct reconcile *reconcile, msec_t now)
{
	return reconcile->round.phase == ROUND_WRITING || now < reconcile->bounces.expected_until;
}

void reconcile_count_bounce(struct reconcile *reconcile, bool counted, msec_t now)
{
	reconcile->stats.bounces++;
	bounces_add(&reconcile->bounces, counted, now);
}

void reconcile_link_down(struct reconcile *reconcile, const struct endpoint *self, uint32_t losses,
			 msec_t now)
{
	struct bounces *bounces = &reconcile->bounces;

	reconcile->reset_suspected = true;
	bounces->link_down = reconcile_expects_bounce(reconcile, now);
	reconcile->lost_by_us = bounces->link_down;
	reconcile->was_carrying |= bounces->link_down && self->link->carrying;
	if (!bounces->link_down) {
		bounces->may_restore = true;
		/* It had recovered from our last write, so its bond need not wait for it now. */
		if (self->link->carrying)
			bounces->recovering_until = 0;
		gate_step(&reconcile->gate, GATE_LINK_LOST, now);
	} else if (reconcile->round.phase == ROUND_WRITING) {
		reconcile->round.link_losses = (uint8_t)smaller(
			reconcile->round.link_losses + (uint64_t)losses, BOUNCE_LIMIT);
	} else {
		reconcile_count_bounce(reconcile, !bounces->uncounted, now);
	}
}

void reconcile_link_up(struct reconcile *reconcile, msec_t now)
{
	if (!reconcile->bounces.link_down) {
		gate_step(&reconcile->gate, GATE_LINK_BACK, now);
		listen_for_neighbor(reconcile, now);
	} else if (reconcile->listen_until) {
		reconcile->listen_until = later(reconcile->listen_until, now + LISTEN_AFTER_BOUNCE);
	}
	reconcile->bounces.link_down = false;
	reconcile_read_soon(reconcile, now);
}

msec_t reconcile_deadline(const struct reconcile *reconcile, const struct endpoint *self)
{
	msec_t read_at = self->simulated ? NEVER : reconcile->read_at;

	if (!link_has_nic(self->link) || reconcile->round.phase == ROUND_WRITING)
		return NEVER;
	return reconcile->round.phase == ROUND_NONE ? earlier(read_at, round_due(reconcile))
						    : read_at;
}

msec_t reconcile_update_at(const struct reconcile *reconcile, const struct endpoint *self,
			   msec_t now)
{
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

	return link_has_nic(self->link) ? first_after(moments, COUNT_OF(moments), now) : NEVER;
}
