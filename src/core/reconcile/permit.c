/*
 * What differs on the NIC, and which of it may be written now. The gate judges single items. A
 * change often spans several, and half of it is worse than none: with PFC held on priority 3,
 * RoCE's DSCP must not move on to priority 4. So what belongs together is held together.
 */
#include "core/dcb/ets.h"
#include "core/reconcile/want.h"

struct plan reconcile_plan(const struct reconcile *reconcile, const struct endpoint *self,
			   const struct nic_want *want)
{
	return (struct plan){ want, self->driver, &reconcile->nic, &reconcile->ledger, NULL };
}

static item_set differences_from(const struct reconcile *reconcile, const struct endpoint *self,
				 const struct nic_want *want)
{
	struct plan plan = reconcile_plan(reconcile, self, want);

	return plan_differences(&plan);
}

static struct target target_in_force(const struct reconcile_inputs *in)
{
	return (struct target){ in->negotiation->oper, in->negotiation->roce,
				policy_trusts_pcp(in->self.policy) };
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

static void protect_unmanaged(const struct reconcile *reconcile, const struct endpoint *self,
			      struct target *target)
{
	const struct dcb_values *have = &reconcile->nic.values;
	struct nic_want entries = { .values = target->values,
				    .pcp_trust = target->pcp_trust,
				    .withheld = ~ITEM_BIT(ITEM_APP) };

	if (!has_quirk(self->driver, QUIRK_DSCP_OWNS_ETS) ||
	    !differences_from(reconcile, self, &entries))
		return;
	if (!target->values.has[FEATURE_PFC])
		borrow(&target->values, have, FEATURE_PFC);
	if (!target->values.has[FEATURE_ETS] && count_bits(ets_used_classes(&have->ets)) > 1 &&
	    have->ets.tc_bw[0] != ETS_TOTAL)
		borrow(&target->values, have, FEATURE_ETS);
}

/* A move that is under way supplies the features that are not in force, or not yet again. */
struct target reconcile_target(const struct reconcile *reconcile, const struct reconcile_inputs *in)
{
	const struct move *move = &reconcile->move;
	struct target target = target_in_force(in);

	for_each_feature(f) {
		bool awaited = in->negotiation->feature[f].reason == REASON_WAITING;

		if (!target.values.has[f] && move->items & ITEM_BIT(item_of_feature(f)) &&
		    (move->begun || awaited))
			borrow(&target.values, &move->target.values, f);
	}
	protect_unmanaged(reconcile, &in->self, &target);
	return target;
}

struct nic_want reconcile_want(const struct reconcile *reconcile, const struct reconcile_inputs *in)
{
	struct target target = reconcile_target(reconcile, in);

	return settings_want(reconcile, in, &target);
}

struct target permitted_target(const struct reconcile *reconcile, const struct reconcile_inputs *in)
{
	return reconcile->verdict.finishing ? reconcile->move.target
					    : reconcile_target(reconcile, in);
}

static item_set forbidden_items(const struct reconcile *reconcile, const struct endpoint *self)
{
	const struct verdict *verdict = &reconcile->verdict;

	if (policy_read_only(self->policy))
		return ALL_ITEMS;
	if (!verdict->finishing)
		return verdict->withheld;
	return (verdict->withheld & ~items_of_roce()) |
	       (items_of_roce() & (verdict->finish_waits ? ALL_ITEMS : ~reconcile->move.items));
}

struct nic_want permitted_want(const struct reconcile *reconcile, const struct reconcile_inputs *in)
{
	struct target target = permitted_target(reconcile, in);
	struct nic_want want = settings_want(reconcile, in, &target);

	want.withheld = forbidden_items(reconcile, &in->self);
	if (reconcile->pace.starved)
		want.withheld |=
			~(ITEM_BIT(ITEM_HEADROOM) | (reconcile->move.begun ? items_of_roce() : 0));
	if (reconcile->round.admitted)
		want.withheld |= ~reconcile->move.items;
	return want;
}

static bool dscp_leaves_lossless(const struct reconcile *reconcile, const struct endpoint *self,
				 const struct nic_state *after)
{
	const struct nic_state *nic = &reconcile->nic;
	bool trust_ends = !app_set_has_dscp(&after->values.app);

	for (uint8_t dscp = 0; app_set_has_dscp(&nic->values.app) && dscp < DSCP_COUNT; dscp++) {
		uint8_t from = nic_priority_of_dscp(nic, self->driver, dscp);

		if (nic->values.pfc & BIT(from) &&
		    (trust_ends || nic_priority_of_dscp(after, self->driver, dscp) != from))
			return true;
	}
	return false;
}

/*
 * This tells a move even where the state file, and with it RoCE's last place, has been lost. A VF
 * only follows a move that its port has made.
 */
static bool tos_leaves_lossless(const struct reconcile *reconcile, const struct endpoint *self,
				const struct nic_state *after)
{
	uint8_t from = reconcile->nic.settings.number[ITEM_TOS] >> 2 & (DSCP_COUNT - 1);

	if (after->settings.number[ITEM_TOS] >> 2 == from || self->parent)
		return false;
	if (!endpoint_goes_by_pfc(self))
		return from != 0;
	return ledger_trusts_dscp(&reconcile->ledger, &reconcile->nic) &&
	       reconcile->nic.values.pfc &
		       BIT(ledger_priority_of_dscp(&reconcile->ledger, self->driver,
						   &reconcile->nic, from));
}

static bool roce_leaves_its_place(const struct reconcile *reconcile,
				  const struct reconcile_inputs *in)
{
	struct roce from = reconcile->roce;
	bool in_use = endpoint_goes_by_pfc(&in->self)
			      ? reconcile->nic.values.pfc & BIT(from.priority)
			      : !in->self.parent && nic_marks_roce(&reconcile->nic);

	return policy_manages_roce(in->self.policy) && in_use &&
	       !roce_same_place(from, in->negotiation->roce);
}

static bool mixes_lossless_with_lossy(const struct ets_tables *ets, uint8_t lossless)
{
	return ets_classes_of(ets, lossless) & ets_classes_of(ets, (uint8_t)~lossless);
}

static bool lists_on(const struct app_set *entries, uint8_t selector, uint16_t protocol,
		     uint8_t priorities)
{
	for_each_app(e, entries) {
		if (e->selector == selector && e->protocol == protocol &&
		    priorities & BIT(e->priority % PRIORITY_COUNT))
			return true;
	}
	return false;
}

/*
 * A switch that is being changed may offer its new classes and entries before its new PFC. They are
 * the first half of a move if they name another priority for RoCE, which is not lossless yet.
 */
static bool move_is_announced(const struct reconcile *reconcile, const struct reconcile_inputs *in)
{
	const struct app_set *wanted = &in->negotiation->oper.app;
	uint8_t lossless = reconcile->nic.values.pfc;

	return lossless & BIT(reconcile->roce.priority) &&
	       !lists_on(wanted, SELECTOR_UDP, ROCE_V2_PORT, lossless) &&
	       lists_on(wanted, SELECTOR_UDP, ROCE_V2_PORT, (uint8_t)~lossless) &&
	       policy_manages_roce(in->self.policy);
}

static bool lossless_loses_its_class(const struct nic_state *nic, const struct nic_state *after)
{
	return !mixes_lossless_with_lossy(&nic->values.ets, nic->values.pfc) &&
	       mixes_lossless_with_lossy(&after->values.ets, nic->values.pfc) &&
	       nic->values.pfc == after->values.pfc;
}

bool moves_lossless_traffic(const struct reconcile *reconcile, const struct reconcile_inputs *in,
			    const struct forecast *forecast)
{
	const struct nic_state *after = &forecast->state;

	return reconcile->nic.values.pfc & ~after->values.pfc ||
	       roce_leaves_its_place(reconcile, in) || move_is_announced(reconcile, in) ||
	       lossless_loses_its_class(&reconcile->nic, after) ||
	       dscp_leaves_lossless(reconcile, &in->self, after) ||
	       tos_leaves_lossless(reconcile, &in->self, after);
}

/* The items that wait with any held one. `moves`: the change takes lossless traffic elsewhere. */
static item_set companions(const struct reconcile *reconcile, const struct reconcile_inputs *in,
			   const struct forecast *forecast, bool moves)
{
	const struct dcb_values *after = &forecast->state.values;
	uint8_t lossless = reconcile->nic.values.pfc;
	bool roce =
		in->carries_roce || dscp_leaves_lossless(reconcile, &in->self, &forecast->state);

	if (roce && (moves || (!(lossless & BIT(in->negotiation->roce.priority)) &&
			       !link_lacks_dcb(in->self.link))))
		return items_of_roce();
	return (items_tied(ROCE_TABLE) &
		~(ITEM_BIT(ITEM_APP) | ITEM_BIT(ITEM_ETS) | ITEM_BIT(ITEM_RATES))) |
	       (mixes_lossless_with_lossy(&after->ets, lossless) ? ITEM_BIT(ITEM_ETS) : 0);
}

static item_set with_companions(item_set held, item_set together)
{
	if (held & items_tied(ROCE_TABLE) ||
	    (held & items_of_roce() && together == items_of_roce()))
		held |= together;
	if (held & ITEM_BIT(ITEM_MTU))
		held |= ITEM_BIT(ITEM_IDLE_FUNCTION_MTU) | ITEM_BIT(ITEM_FUNCTION_MTU);
	return held & ITEM_BIT(ITEM_ETS) ? held | ITEM_BIT(ITEM_RATES) : held;
}

/* A link that is down for another reason has no traffic to interrupt, unless a tool keeps it so. */
static bool is_limited(const struct reconcile *reconcile, const struct nic_want *want, msec_t now)
{
	bool restores = reconcile->bounces.may_restore && !reconcile->nic.values.pfc &&
			want->values.has[FEATURE_PFC] && want->values.pfc;

	return bounces_stopped(&reconcile->bounces, now) &&
	       (reconcile_contested(reconcile, now) ||
		(reconcile->gate.state != GATE_DOWN && !restores));
}

/* What the gate has already let through, as far as that is still what is wanted. */
static void add_grants(const struct reconcile *reconcile, struct gate_request *request,
		       bool overtaken)
{
	const struct move *move = &reconcile->move;
	item_set valid = overtaken ? ~items_of_roce() : ALL_ITEMS;

	request->applied = move->applied & valid;
	request->begun = move->begun ? move->items & items_of_roce() & valid : 0;
}

static struct gate_request outline_request(const struct reconcile *reconcile,
					   const struct reconcile_inputs *in,
					   const struct nic_want *want, msec_t now)
{
	uint32_t mtu = want->settings.number[ITEM_MTU];
	bool grows = reconcile->verdict.differences & ITEM_BIT(ITEM_MTU) &&
		     mtu > reconcile->nic.settings.number[ITEM_MTU] && !in->accepts_oversize;

	return (struct gate_request){
		.oversize = grows && reconcile->frame_size && mtu > reconcile->frame_size
				    ? ITEM_BIT(ITEM_MTU)
				    : 0,
		.unverified = grows && reconcile->listen_until ? ITEM_BIT(ITEM_MTU) : 0,
		.bond_wide = ITEM_BIT(ITEM_BOND_MTU),
		.hold = in->self.policy->disruptive == DISRUPTIVE_HOLD,
		.limited = is_limited(reconcile, want, now),
		.bond_busy = now < reconcile->bond.busy_until,
	};
}

/* A forecast of a large table is costly, and most of the time nothing could come of it. */
static bool needs_forecast(const struct reconcile *reconcile, const struct gate_request *request)
{
	item_set unjudged = reconcile->verdict.differences & ~request->begun;

	return request->bond_busy || routes_have_default(&reconcile->nic.routes) ||
	       (unjudged && (request->hold || request->limited || reconcile->pace.starved));
}

static void add_harm(const struct reconcile *reconcile, struct gate_request *request,
		     const struct forecast *forecast)
{
	request->interrupting = forecast->interrupting;
	request->unrouting = routes_have_default(&reconcile->nic.routes) ? forecast->unrouting : 0;
}

/* Returns the items that would interrupt or move traffic, whether or not they are held. */
static item_set judge(struct reconcile *reconcile, const struct reconcile_inputs *in,
		      const struct nic_want *want, struct gate_request request)
{
	struct verdict *verdict = &reconcile->verdict;
	struct plan plan = reconcile_plan(reconcile, &in->self, want);
	struct forecast forecast;
	item_set together = 0;

	if (needs_forecast(reconcile, &request)) {
		bool moves;

		forecast_make(&forecast, &plan);
		moves = moves_lossless_traffic(reconcile, in, &forecast);
		together = companions(reconcile, in, &forecast, moves);
		add_harm(reconcile, &request, &forecast);
		request.moving = moves ? forecast.items & together & ~ITEMS_OF_REPAIR : 0;
		if (together != items_of_roce())
			request.moving &= ITEM_BIT(ITEM_PFC);
		forecast_clear(&forecast);
	}
	gate_judge(&reconcile->gate, &request, verdict->held);
	for (enum hindrance h = 0; h < HINDRANCE_COUNT; h++) {
		verdict->held[h] = with_companions(verdict->held[h], together);
		verdict->withheld |= verdict->held[h];
	}
	return request.interrupting | request.moving;
}

static bool guards_forbid(const struct endpoint *self, const struct move *move)
{
	const struct dcb_values *values = &move->target.values;

	return move->items & ITEM_BIT(ITEM_PFC) && values->has[FEATURE_PFC] &&
	       objects(check_guards(self->policy, values->pfc));
}

/* The items whose values say where the NIC has RoCE. */
static item_set items_of_place(const struct endpoint *self)
{
	return link_lacks_dcb(self->link) ? ITEM_BIT(ITEM_TOS) | ITEM_BIT(ITEM_FUNCTION_TOS)
					  : ITEM_BIT(ITEM_PFC) | ITEM_BIT(ITEM_APP);
}

/* Between rounds, the move gives up what has been written or is no longer wanted. */
static void trim_move(struct reconcile *reconcile, const struct reconcile_inputs *in,
		      const struct nic_want *want, bool overtaken)
{
	struct move *move = &reconcile->move;
	bool pointless = !move->begun || !(reconcile->verdict.differences & items_of_roce());
	struct nic_want own = overtaken ? settings_want(reconcile, in, &move->target) : *want;
	struct plan plan = reconcile_plan(reconcile, &in->self, &own);
	struct forecast forecast;

	forecast_make(&forecast, &plan);
	if (overtaken && !(forecast.items & items_of_place(&in->self)))
		reconcile->roce = move->target.roce;
	move_keep(move, policy_read_only(in->self.policy) ? 0 : forecast.items);
	forecast_clear(&forecast);
	if ((overtaken && pointless) || guards_forbid(&in->self, move))
		move_keep(move, ~items_of_roce());
	move_drop_changed_settings(move, want);
}

/* An overtaken move is finished only if what has overtaken it may not take its place. */
static bool must_finish(const struct reconcile *reconcile, item_set risky)
{
	const item_set *held = reconcile->verdict.held;
	item_set blocked = held[HELD_BY_POLICY] | held[HELD_BY_LIMIT] | held[HELD_FOR_ROUTES];

	return reconcile->move.begun &&
	       (blocked | (reconcile->pace.starved ? risky : 0)) & items_of_roce();
}

/* The rest of an overtaken move has writes of its own, which routes and the bond still hinder. */
static void judge_finish(struct reconcile *reconcile, const struct reconcile_inputs *in,
			 struct gate_request request)
{
	struct verdict *verdict = &reconcile->verdict;
	struct nic_want want = settings_want(reconcile, in, &reconcile->move.target);
	struct plan plan = reconcile_plan(reconcile, &in->self, &want);
	item_set held[HINDRANCE_COUNT];
	struct forecast forecast;

	want.withheld = ~(reconcile->move.items & items_of_roce());
	forecast_make(&forecast, &plan);
	add_grants(reconcile, &request, false);
	add_harm(reconcile, &request, &forecast);
	forecast_clear(&forecast);
	gate_judge(&reconcile->gate, &request, held);
	verdict->finish_waits = (held[HELD_FOR_ROUTES] | held[WAITS_FOR_BOND]) & items_of_roce();
	want.withheld = forbidden_items(reconcile, &in->self);
	verdict->ready = differences_from(reconcile, &in->self, &want);
}

static void judge_differences(struct reconcile *reconcile, const struct reconcile_inputs *in,
			      const struct nic_want *want, bool overtaken, msec_t now)
{
	struct verdict *verdict = &reconcile->verdict;
	struct gate_request request = outline_request(reconcile, in, want, now);
	item_set risky;

	add_grants(reconcile, &request, overtaken);
	risky = judge(reconcile, in, want, request);
	verdict->ready = verdict->differences & ~forbidden_items(reconcile, &in->self);
	verdict->finishing = overtaken && must_finish(reconcile, risky);
	if (verdict->finishing)
		judge_finish(reconcile, in, request);
}

void permit_review(struct reconcile *reconcile, const struct reconcile_inputs *in, msec_t now)
{
	struct target in_force = target_in_force(in);
	struct nic_want want = reconcile_want(reconcile, in);
	bool overtaken = reconcile->move.items && move_overtaken(&reconcile->move, &in_force);

	reconcile->verdict =
		(struct verdict){ .differences = differences_from(reconcile, &in->self, &want) };
	if (reconcile->move.items && reconcile->round.phase == ROUND_NONE) {
		trim_move(reconcile, in, &want, overtaken);
		want = reconcile_want(reconcile, in);
		reconcile->verdict.differences = differences_from(reconcile, &in->self, &want);
	}
	if (!(reconcile->verdict.differences & items_of_place(&in->self)) &&
	    (in_force.values.has[FEATURE_APP] || in->self.parent))
		reconcile->roce = in_force.roce;
	if (reconcile->verdict.differences)
		judge_differences(reconcile, in, &want, overtaken, now);
}

item_set reconcile_held(const struct reconcile *reconcile, enum hindrance hindrance)
{
	return reconcile->verdict.held[hindrance] & reconcile->verdict.differences;
}

item_set reconcile_held_for_long(const struct reconcile *reconcile)
{
	const item_set *held = reconcile->verdict.held;

	return held[HELD_BY_POLICY] | held[HELD_FOR_ROUTES] | held[HELD_FOR_FRAME_SIZE] |
	       held[HELD_BY_LIMIT];
}
