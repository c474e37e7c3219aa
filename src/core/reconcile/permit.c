/*
 * What differs on the NIC, and which of it may be written now. The gate judges single items. A
 * change often spans several, and half of it is worse than none: with PFC held on priority 3,
 * RoCE's DSCP must not move on to priority 4. So what belongs together is held together.
 */
#include "core/dcb/ets.h"
#include "core/findings/findings.h"
#include "core/reconcile/want.h"
#include "core/status/qos_path.h"
#include "core/status/status.h"

static const uint32_t item_of[FEATURE_COUNT] = {
	[FEATURE_PFC] = BIT(ITEM_PFC),
	[FEATURE_ETS] = BIT(ITEM_ETS),
	[FEATURE_APP] = BIT(ITEM_APP),
};

struct plan reconcile_plan(const struct port *port, const struct nic_want *want)
{
	return (struct plan){ want, port->driver, &port->nic, &port->reconcile.ledger, NULL };
}

static uint32_t differences_from(const struct port *port, const struct nic_want *want)
{
	struct plan plan = reconcile_plan(port, want);

	return plan_differences(&plan);
}

static struct target target_in_force(const struct port *port)
{
	return (struct target){ port->negotiation.oper, port->negotiation.roce,
				policy_trusts_pcp(&port->policy) };
}

/* Copies by assignment, so the entries are only borrowed. */
static void borrow(struct dcb_values *to, const struct dcb_values *from, enum feature f)
{
	if (f != FEATURE_APP) {
		values_take(to, from, f);
		return;
	}
	to->has[f] = from->has[f];
	to->app = from->app;
}

static void protect_unmanaged(const struct port *port, struct target *target)
{
	const struct dcb_values *have = &port->nic.values;
	struct nic_want entries = { .values = target->values,
				    .pcp_trust = target->pcp_trust,
				    .withheld = ~BIT(ITEM_APP) };

	if (!has_quirk(port->driver, QUIRK_DSCP_OWNS_ETS) || !differences_from(port, &entries))
		return;
	if (!target->values.has[FEATURE_PFC])
		borrow(&target->values, have, FEATURE_PFC);
	if (!target->values.has[FEATURE_ETS] && count_bits(ets_used_classes(&have->ets)) > 1 &&
	    have->ets.tc_bw[0] != ETS_TOTAL)
		borrow(&target->values, have, FEATURE_ETS);
}

/* A move that is under way supplies the features that are not in force, or not yet again. */
struct target reconcile_target(const struct port *port)
{
	const struct move *move = &port->reconcile.move;
	struct target target = target_in_force(port);

	for_each_feature(f) {
		bool awaited = port->negotiation.feature[f].reason == REASON_WAITING;

		if (!target.values.has[f] && move->items & item_of[f] && (move->begun || awaited))
			borrow(&target.values, &move->target.values, f);
	}
	protect_unmanaged(port, &target);
	return target;
}

struct nic_want reconcile_want(const struct port *port)
{
	struct target target = reconcile_target(port);

	return settings_want(port, &target);
}

struct target permitted_target(const struct port *port)
{
	return port->reconcile.verdict.finishing ? port->reconcile.move.target
						 : reconcile_target(port);
}

static uint32_t forbidden_items(const struct port *port)
{
	const struct reconcile *reconcile = &port->reconcile;
	const struct verdict *verdict = &reconcile->verdict;

	if (port->policy.observe)
		return UINT32_MAX;
	if (!verdict->finishing)
		return verdict->withheld;
	return (verdict->withheld & ~ITEMS_OF_ROCE) |
	       (ITEMS_OF_ROCE & (verdict->finish_waits ? UINT32_MAX : ~reconcile->move.items));
}

struct nic_want permitted_want(const struct port *port)
{
	const struct reconcile *reconcile = &port->reconcile;
	struct target target = permitted_target(port);
	struct nic_want want = settings_want(port, &target);

	want.withheld = forbidden_items(port);
	if (reconcile->pace.starved)
		want.withheld |=
			~(BIT(ITEM_HEADROOM) | (reconcile->move.begun ? ITEMS_OF_ROCE : 0));
	if (reconcile->round.admitted)
		want.withheld |= ~reconcile->move.items;
	return want;
}

static bool dscp_leaves_lossless(const struct port *port, const struct nic_state *after)
{
	const struct nic_state *nic = &port->nic;
	bool trust_ends = !app_set_has_dscp(&after->values.app);

	for (uint8_t dscp = 0; app_set_has_dscp(&nic->values.app) && dscp < DSCP_COUNT; dscp++) {
		uint8_t from = nic_priority_of_dscp(nic, port->driver, dscp);

		if (nic->values.pfc & BIT(from) &&
		    (trust_ends || nic_priority_of_dscp(after, port->driver, dscp) != from))
			return true;
	}
	return false;
}

/* This tells a move even where the state file, and with it RoCE's last place, has been lost. */
static bool tos_leaves_lossless(const struct port *port, const struct nic_state *after)
{
	uint8_t from = port->nic.settings.number[ITEM_TOS] >> 2 & (DSCP_COUNT - 1);

	return after->settings.number[ITEM_TOS] >> 2 != from && port_trusts_dscp(port) &&
	       port->nic.values.pfc & BIT(priority_of_dscp(port, from));
}

static bool roce_leaves_its_place(const struct port *port)
{
	struct roce from = port->reconcile.roce;

	return policy_manages_roce(&port->policy) && port->nic.values.pfc & BIT(from.priority) &&
	       !roce_same_place(from, port->negotiation.roce);
}

bool moves_lossless_traffic(const struct port *port, const struct forecast *forecast)
{
	const struct nic_state *after = &forecast->state;

	return port->nic.values.pfc & ~after->values.pfc || roce_leaves_its_place(port) ||
	       dscp_leaves_lossless(port, after) || tos_leaves_lossless(port, after);
}

static bool mixes_lossless_with_lossy(const struct ets_tables *ets, uint8_t lossless)
{
	return ets_classes_of(ets, lossless) & ets_classes_of(ets, (uint8_t)~lossless);
}

/* The items that wait with any held one. `moves`: the change takes lossless traffic elsewhere. */
static uint32_t companions(const struct port *port, const struct forecast *forecast, bool moves)
{
	const struct dcb_values *after = &forecast->state.values;
	uint8_t lossless = port->nic.values.pfc;
	bool roce = port_carries_roce(port) || dscp_leaves_lossless(port, &forecast->state);

	if (roce && (moves || !(lossless & BIT(port->negotiation.roce.priority))))
		return ITEMS_OF_ROCE;
	return (ITEMS_OF_TABLES & ~(BIT(ITEM_APP) | BIT(ITEM_ETS) | BIT(ITEM_RATES))) |
	       (mixes_lossless_with_lossy(&after->ets, lossless) ? BIT(ITEM_ETS) : 0);
}

static uint32_t with_companions(uint32_t held, uint32_t together)
{
	if (held & ITEMS_OF_TABLES || (held & ITEMS_OF_ROCE && together == ITEMS_OF_ROCE))
		held |= together;
	return held & BIT(ITEM_ETS) ? held | BIT(ITEM_RATES) : held;
}

/* A link that is down for another reason has no traffic to interrupt, unless a tool keeps it so. */
static bool is_limited(const struct port *port, const struct nic_want *want, msec_t now)
{
	const struct reconcile *reconcile = &port->reconcile;
	bool restores = reconcile->bounces.may_restore && !port->nic.values.pfc &&
			want->values.has[FEATURE_PFC] && want->values.pfc;

	return bounces_stopped(&reconcile->bounces, now) &&
	       (reconcile_contested(port, now) ||
		(reconcile->gate.state != GATE_DOWN && !restores));
}

/* What the gate has already let through, as far as that is still what is wanted. */
static void add_grants(const struct port *port, struct gate_request *request, bool overtaken)
{
	const struct move *move = &port->reconcile.move;
	uint32_t valid = overtaken ? ~ITEMS_OF_ROCE : UINT32_MAX;

	request->applied = move->applied & valid;
	request->begun = move->begun ? move->items & ITEMS_OF_ROCE & valid : 0;
}

static struct gate_request outline_request(const struct port *port, const struct nic_want *want,
					   msec_t now)
{
	const struct reconcile *reconcile = &port->reconcile;
	uint16_t mtu = want->settings.number[ITEM_MTU];
	bool grows = reconcile->verdict.differences & BIT(ITEM_MTU) &&
		     mtu > port->nic.settings.number[ITEM_MTU] &&
		     !finding_ignored(&port->policy, "mtu-mismatch");

	return (struct gate_request){
		.oversize = grows && reconcile->frame_size && mtu > reconcile->frame_size
				    ? BIT(ITEM_MTU)
				    : 0,
		.unverified = grows && reconcile->listen_until ? BIT(ITEM_MTU) : 0,
		.bond_wide = BIT(ITEM_BOND_MTU),
		.hold = port->policy.disruptive == DISRUPTIVE_HOLD,
		.limited = is_limited(port, want, now),
		.bond_busy = now < reconcile->bond.busy_until,
	};
}

/* A forecast of a large table is costly, and most of the time nothing could come of it. */
static bool needs_forecast(const struct port *port, const struct gate_request *request)
{
	const struct reconcile *reconcile = &port->reconcile;
	uint32_t unjudged = reconcile->verdict.differences & ~request->begun;

	return request->bond_busy || routes_have_default(&port->nic.routes) ||
	       (unjudged && (request->hold || request->limited || reconcile->pace.starved));
}

static void add_harm(const struct port *port, struct gate_request *request,
		     const struct forecast *forecast)
{
	request->interrupting = forecast->interrupting;
	request->unrouting = routes_have_default(&port->nic.routes) ? forecast->unrouting : 0;
}

/* Returns the items that would interrupt or move traffic, whether or not they are held. */
static uint32_t judge(struct port *port, const struct nic_want *want, struct gate_request request)
{
	struct verdict *verdict = &port->reconcile.verdict;
	struct plan plan = reconcile_plan(port, want);
	struct forecast forecast;
	uint32_t together = 0;

	if (needs_forecast(port, &request)) {
		bool moves;

		forecast_make(&forecast, &plan);
		moves = moves_lossless_traffic(port, &forecast);
		together = companions(port, &forecast, moves);
		add_harm(port, &request, &forecast);
		request.moving = moves ? forecast.items & together & ~ITEMS_OF_REPAIR : 0;
		if (together != ITEMS_OF_ROCE)
			request.moving &= BIT(ITEM_PFC);
		forecast_clear(&forecast);
	}
	gate_judge(&port->reconcile.gate, &request, verdict->held);
	for (enum hindrance h = 0; h < HINDRANCE_COUNT; h++) {
		verdict->held[h] = with_companions(verdict->held[h], together);
		verdict->withheld |= verdict->held[h];
	}
	return request.interrupting | request.moving;
}

static bool guards_forbid(const struct port *port, const struct move *move)
{
	const struct dcb_values *values = &move->target.values;

	return move->items & BIT(ITEM_PFC) && values->has[FEATURE_PFC] &&
	       objects(check_guards(&port->policy, values->pfc));
}

/* Between rounds, the move gives up what has been written or is no longer wanted. */
static void trim_move(struct port *port, const struct nic_want *want, bool overtaken)
{
	struct move *move = &port->reconcile.move;
	bool pointless = !move->begun || !(port->reconcile.verdict.differences & ITEMS_OF_ROCE);
	struct nic_want own = overtaken ? settings_want(port, &move->target) : *want;
	struct plan plan = reconcile_plan(port, &own);
	struct forecast forecast;

	forecast_make(&forecast, &plan);
	if (overtaken && !(forecast.items & (BIT(ITEM_PFC) | BIT(ITEM_APP))))
		port->reconcile.roce = move->target.roce;
	move_keep(move, port->policy.observe ? 0 : forecast.items);
	forecast_clear(&forecast);
	if ((overtaken && pointless) || guards_forbid(port, move))
		move_keep(move, ~ITEMS_OF_ROCE);
	move_drop_changed_settings(move, want);
}

/* An overtaken move is finished only if what has overtaken it may not take its place. */
static bool must_finish(const struct port *port, uint32_t risky)
{
	const struct reconcile *reconcile = &port->reconcile;
	const uint32_t *held = reconcile->verdict.held;
	uint32_t blocked = held[HELD_BY_POLICY] | held[HELD_BY_LIMIT] | held[HELD_FOR_ROUTES];

	return reconcile->move.begun &&
	       (blocked | (reconcile->pace.starved ? risky : 0)) & ITEMS_OF_ROCE;
}

/* The rest of an overtaken move has writes of its own, which routes and the bond still hinder. */
static void judge_finish(struct port *port, struct gate_request request)
{
	struct reconcile *reconcile = &port->reconcile;
	struct verdict *verdict = &reconcile->verdict;
	struct nic_want want = settings_want(port, &reconcile->move.target);
	struct plan plan = reconcile_plan(port, &want);
	uint32_t held[HINDRANCE_COUNT];
	struct forecast forecast;

	want.withheld = ~(reconcile->move.items & ITEMS_OF_ROCE);
	forecast_make(&forecast, &plan);
	add_grants(port, &request, false);
	add_harm(port, &request, &forecast);
	forecast_clear(&forecast);
	gate_judge(&reconcile->gate, &request, held);
	verdict->finish_waits = (held[HELD_FOR_ROUTES] | held[WAITS_FOR_BOND]) & ITEMS_OF_ROCE;
	want.withheld = forbidden_items(port);
	verdict->ready = differences_from(port, &want);
}

static void judge_differences(struct port *port, const struct nic_want *want, bool overtaken,
			      msec_t now)
{
	struct verdict *verdict = &port->reconcile.verdict;
	struct gate_request request = outline_request(port, want, now);
	uint32_t risky;

	add_grants(port, &request, overtaken);
	risky = judge(port, want, request);
	verdict->ready = verdict->differences & ~forbidden_items(port);
	verdict->finishing = overtaken && must_finish(port, risky);
	if (verdict->finishing)
		judge_finish(port, request);
}

void permit_review(struct port *port, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;
	struct target in_force = target_in_force(port);
	struct nic_want want = reconcile_want(port);
	bool overtaken = reconcile->move.items && move_overtaken(&reconcile->move, &in_force);

	reconcile->verdict = (struct verdict){ .differences = differences_from(port, &want) };
	if (reconcile->move.items && reconcile->round.phase == ROUND_NONE) {
		trim_move(port, &want, overtaken);
		want = reconcile_want(port);
		reconcile->verdict.differences = differences_from(port, &want);
	}
	if (!(reconcile->verdict.differences & (BIT(ITEM_PFC) | BIT(ITEM_APP))) &&
	    in_force.values.has[FEATURE_APP])
		reconcile->roce = in_force.roce;
	if (reconcile->verdict.differences)
		judge_differences(port, &want, overtaken, now);
}

uint32_t reconcile_held(const struct port *port, enum hindrance hindrance)
{
	return port->reconcile.verdict.held[hindrance] & port->reconcile.verdict.differences;
}

uint32_t reconcile_held_for_long(const struct port *port)
{
	const uint32_t *held = port->reconcile.verdict.held;

	return held[HELD_BY_POLICY] | held[HELD_FOR_ROUTES] | held[HELD_FOR_FRAME_SIZE] |
	       held[HELD_BY_LIMIT];
}
