#include "core/reconcile/reconcile.h"

#include <stdlib.h>

#include "core/protocol/buffers.h"
#include "util/alloc.h"

/* How long the switch gets to speak after one of our own bounces. */
#define LISTEN_AFTER_BOUNCE SECONDS(1)
/* How long a replay waits for the survey that the daemon has recorded at the start of a round. */
#define RECORDED_SURVEY_WAIT SECONDS(1)
#define ROLLBACK_SETTLING SECONDS(1)
#define SURVEY_REUSE SECONDS(1)

void reconcile_init(struct reconcile *r, const struct nic_state *nic, struct pool *pool)
{
	*r = (struct reconcile){ .pool = pool, .headroom_unknown = true };
	if (!nic) {
		r->nic = nic_hold(pool, &(struct nic_state){ 0 });
		return;
	}
	r->work = allocate(sizeof(*r->work));
	r->nic = &r->work->reading;
	nic_copy(&r->work->reading, nic);
}

static void forget_way_back(struct reconcile *r)
{
	if (r->way_back)
		way_back_clear(r->way_back);
	free(r->way_back);
	r->way_back = NULL;
}

void reconcile_keep_way_back(struct reconcile *r)
{
	if (!r->way_back)
		r->way_back = allocate(sizeof(*r->way_back));
	way_back_note_reading(r->way_back, r->nic, r->roce);
}

static void free_work(struct nic_work *work)
{
	nic_clear(&work->reading);
	ledger_clear(&work->ledger);
	commitment_clear(&work->commitment);
	round_clear(&work->round);
	free(work->errors.reason);
	free(work);
}

void reconcile_clear(struct reconcile *r)
{
	if (r->work)
		free_work(r->work);
	else
		pool_release(r->nic);
	forget_way_back(r);
	use_clear(&r->use);
}

/* A port with PFC or a default route waits long enough for a switch that speaks every 30 s. */
static void listen_for_neighbor(struct reconcile *r, msec_t now)
{
	bool valuable = r->nic->values.pfc || routes_have_default(&r->nic->routes);

	r->listen_until = now + (valuable ? START_WAIT_LONG : START_WAIT);
}

void reconcile_start(struct reconcile *r, const struct endpoint *self, msec_t now)
{
	r->roce = roce_locate(self->policy, &r->nic->values.app, r->nic->values.pfc);
	r->cause = CAUSE_START;
	if (!r->work)
		return;
	r->read_at = now + (values_any(&r->nic->values) ? READ_INTERVAL : SECONDS(1));
	if (endpoint_firmware_owned(self))
		r->read_at = now + READ_INTERVAL_FIRMWARE;
	r->reported =
		endpoint_firmware_owned(self) ? 0 : nic_items_shown(r->nic) & items_that_stay();
	listen_for_neighbor(r, now);
	pace_free_round(&r->work->pace, now);
}

bool reconcile_frame_size_is_news(const struct reconcile *r, const struct endpoint *self,
				  struct frame_size size)
{
	return link_has_nic(self->link) && size.heard &&
	       (size.smallest != r->frame_size || r->listen_until);
}

/* The frame size outlives the neighbour: a switch whose LLDP has died still drops large frames. */
static void follow_neighbors(struct reconcile *r, const struct reconcile_inputs *in, msec_t now)
{
	bool heard = in->frame_size.heard;

	if (heard)
		r->frame_size = in->frame_size.smallest;
	if (heard || in->self.parent || (now >= r->listen_until && in->self.link->up))
		r->listen_until = 0;
}

/*
 * `disruptive = hold` lets changes through in a window: while the link is down or the NIC is lossy,
 * and then until the switch has had time to speak. A NIC that is without PFC only for a moment, in
 * the middle of a move, does not open it.
 */
static void follow_window(struct reconcile *r, const struct endpoint *self, msec_t now)
{
	bool lossy =
		!r->nic->values.pfc && values_any(&r->nic->values) && endpoint_goes_by_pfc(self);
	bool moving = r->work->commitment.change[GROUP_ROCE].stage == STAGE_BEGUN;

	if ((!self->link->up && !r->work->bounces.lost_by_us) || (lossy && !moving))
		r->window_until = NEVER;
	else if (r->window_until == NEVER && !lossy)
		r->window_until = now + FIRST_OFFER_TIME;
}

static void doubt_headroom(struct reconcile *r, const struct endpoint *self)
{
	if (!r->headroom_unknown || policy_read_only(self->policy) || !values_any(&r->nic->values))
		return;
	r->headroom_unknown = false;
	if (self->driver->headroom && buffer_mode_of(self) != BUFFERS_KEEP && r->nic->values.pfc)
		r->work->ledger.stale |= ITEM_BIT(ITEM_HEADROOM);
}

/* A port without a NIC has a stand-in for one, which takes the values in force at once. */
static void mirror(struct reconcile *r, const struct reconcile_inputs *in)
{
	const struct dcb_values *oper = &in->negotiation->oper;
	const struct nic_state *former = r->nic;
	struct nic_state taken = { 0 };

	r->roce = in->negotiation->roce;
	for_each_feature(f)
		values_take(&taken.values, oper->has[f] ? oper : &former->values, f);
	if (!values_equal(&taken.values, &former->values)) {
		r->nic = nic_hold(r->pool, &taken);
		pool_release(former);
	}
	nic_clear(&taken);
}

/* An item that the driver has undone again and again is retried like one that has failed. */
void reconcile_end_round(struct reconcile *r, msec_t now)
{
	struct round *round = &r->work->round;
	bool complete = round->admitted && !round->overtaken;
	bool unfinished =
		round->failed || r->work->errors.read ||
		(complete && (round->skipped & r->work->decision.differences ||
			      (!round->write_count && r->work->decision.ready & ~round->withheld)));

	for_each_item(item) {
		if (complete && round->written & ~round->failed & ~round->skipped & ITEM_BIT(item))
			r->work->errors.write[item] = 0;
	}
	if (unfinished || (round->write_count && complete))
		pace_end_round(&r->work->pace, unfinished, now);
	round_clear(round);
	r->save_urgent = true;
}

void reconcile_drop_round(struct reconcile *r, msec_t now)
{
	r->work->round.overtaken = r->work->round.phase != ROUND_NONE;
	if (r->work->round.overtaken && r->work->round.phase != ROUND_WRITING)
		reconcile_end_round(r, now);
}

void reconcile_overtake(struct reconcile *r, const struct reconcile_inputs *in, msec_t now)
{
	bool interrupted = r->work->round.phase != ROUND_NONE;

	if (!pace_is_due(&r->work->pace) && !interrupted)
		r->cause = (uint8_t)in->events.cause;
	reconcile_drop_round(r, now);
	pace_change(&r->work->pace, now);
	bounces_prolong_stop(&r->work->bounces, now);
	/* The rate limit must not leave a change half made. */
	if (interrupted && commitment_items_at(&r->work->commitment, STAGE_BEGUN))
		pace_free_round(&r->work->pace, now + DEBOUNCE_TIME);
}

/* Ends a round that may write no more, and withdraws a write that may no longer go. */
static void check_round(struct reconcile *r, const struct reconcile_inputs *in, msec_t now)
{
	struct round *round = &r->work->round;
	struct nic_write next;

	if (round->phase == ROUND_WRITING)
		round->overtaken |= !reconcile_may_write(r, in, &round->write, now);
	if (round->phase != ROUND_READY ||
	    (!round->overtaken &&
	     (round->admitted ? reconcile_next_write(r, in, &next, now) : r->work->decision.ready)))
		return;
	reconcile_end_round(r, now);
	reconcile_review(r, in, now);
}

/*
 * The back-off and the rate limit outlast a short wait. Otherwise two failing members of a bond
 * would take turns for ever.
 */
static bool only_waits(const struct decision *decision)
{
	return !decision->ready &&
	       (decision->held[WAITS_FOR_BOND] | decision->held[WAITS_FOR_TRAFFIC]) &
		       decision->differences;
}

static msec_t round_due(const struct reconcile *r)
{
	return only_waits(&r->work->decision) ? NEVER : pace_round_due(&r->work->pace);
}

static void schedule(struct reconcile *r, const struct reconcile_inputs *in, msec_t now)
{
	bool at_rest = !negotiation_has_reason(in->negotiation, REASON_WAITING) &&
		       !r->work->decision.differences;

	if (decision_held(&r->work->decision) & r->work->decision.differences)
		r->held_since = r->held_since ? r->held_since : later(now, 1);
	else if (at_rest || policy_read_only(in->self.policy))
		r->held_since = 0;
	if (r->work->round.phase != ROUND_NONE)
		return;
	ledger_follow(&r->work->ledger, r->nic);
	if (at_rest && now >= r->window_until && in->self.speaking)
		bounces_end_setup(&r->work->bounces, true);
	if (only_waits(&r->work->decision))
		return;
	if (!r->work->decision.ready) {
		pace_idle(&r->work->pace);
	} else if (!pace_is_due(&r->work->pace)) {
		r->cause = (uint8_t)in->events.cause;
		pace_free_round(&r->work->pace, now);
	}
}

/* A bounce, or the bond's other member, may still give a rollback more to do. */
static void follow_rollback(struct reconcile *r, const struct reconcile_inputs *in, msec_t now)
{
	bool at_rest = r->hands == HANDS_ROLLING_BACK && r->work->round.phase == ROUND_NONE &&
		       !r->work->decision.differences && !r->work->bounces.link_down &&
		       !r->work->bounces.expected_until && !r->work->errors.read;

	if (!at_rest || !r->rolled_back_at)
		r->rolled_back_at = at_rest ? now + ROLLBACK_SETTLING : 0;
	if (!at_rest || now < r->rolled_back_at)
		return;
	r->hands = HANDS_ROLLED_BACK;
	forget_way_back(r);
	r->save_urgent = true;
	event_tell(in->events,
		   (struct port_event){ EVENT_CHANGE, LEVEL_INFO, .subject = "writing",
					.to = hands_name(r->hands) },
		   "the port is rolled back, and writing is paused");
	reconcile_review(r, in, now);
}

void reconcile_update(struct reconcile *r, const struct reconcile_inputs *in, bool changed,
		      msec_t now)
{
	bool by_operator = in->events.cause == CAUSE_START || in->events.cause == CAUSE_RELOAD;

	if (!r->work) {
		mirror(r, in);
		return;
	}
	if (changed && by_operator)
		reconcile_drop_round(r, now);
	else if (changed)
		reconcile_overtake(r, in, now);
	bounces_pass_time(&r->work->bounces, r->work->round.phase == ROUND_WRITING, now);
	follow_neighbors(r, in, now);
	follow_window(r, &in->self, now);
	doubt_headroom(r, &in->self);
	reconcile_review(r, in, now);
	check_round(r, in, now);
	follow_rollback(r, in, now);
	for_each_item(item) {
		if (!((r->work->decision.differences | r->work->decision.ready) & ITEM_BIT(item)))
			r->work->errors.write[item] = 0;
	}
	schedule(r, in, now);
}

/* A round begins with a reading of the NIC, and with a survey unless all of it is harmless. */
void reconcile_poll(struct reconcile *r, const struct endpoint *self, msec_t now)
{
	struct round *round;

	if (!r->work)
		return;
	round = &r->work->round;
	if (round->phase == ROUND_NONE && now >= round_due(r)) {
		pace_start_round(&r->work->pace, now);
		round->phase = ROUND_READING;
		r->read_at = now;
		r->survey_due = decision_needs_survey(&r->work->decision);
		if (r->survey_due && self->recorded_use && r->use.surveyed_at < now)
			round->ready_at = now + RECORDED_SURVEY_WAIT;
	}
	if (self->simulated && round->phase == ROUND_READING && now >= round->ready_at)
		round->phase = ROUND_READY;
}

/* After a new policy or `dcbctl apply`, the limits are lifted and a round goes at once. */
static void start_afresh(struct reconcile *r, const struct reconcile_inputs *in, msec_t now)
{
	if (!r->work)
		return;
	reconcile_drop_round(r, now);
	pace_reset(&r->work->pace);
	pace_free_round(&r->work->pace, now);
	bounces_lift_limit(&r->work->bounces);
	r->cause = (uint8_t)in->events.cause;
	r->reported = 0;
}

void reconcile_reload(struct reconcile *r, const struct reconcile_inputs *in, bool policy_changed,
		      msec_t now)
{
	if (!r->work)
		return;
	r->read_at = now;
	/* A reload of the same policy lifts no limit. It only retries failed writes. */
	if (!policy_changed) {
		if (r->work->pace.failures)
			pace_free_round(&r->work->pace, now);
		return;
	}
	start_afresh(r, in, now);
	r->drifted = 0;
	app_set_clear(&r->work->ledger.rejected);
	bounces_end_setup(&r->work->bounces, false);
	/* A record of the port's own buffers, as `export conf` prints it, must cause no write. */
	r->headroom_unknown &= in->self.policy->buffer_mode != BUFFERS_BY_HAND;
	/* The window is meant for the switch's first offer, so a new policy closes it. */
	if (r->window_until != NEVER)
		r->window_until = 0;
}

void reconcile_apply(struct reconcile *r, const struct reconcile_inputs *in, msec_t now)
{
	const struct planning nic = reconcile_planning(r, &in->self);
	struct conditions conditions;
	struct goal wanted;
	struct plan plan;

	if (!r->work)
		return;
	app_set_clear(&r->work->ledger.rejected);
	start_afresh(r, in, now);
	if (policy_read_only(in->self.policy) || hands_are_off(r->hands))
		return;
	conditions = reconcile_conditions(r, in, now);
	wanted = reconcile_wanted(r, in);
	plan = plan_make(nic, &wanted);
	commitment_redirect(&r->work->commitment,
			    plan.items & goal_disagreement(&r->work->commitment.goal, &wanted));
	commitment_admit(&r->work->commitment, &wanted, nic, ALL_ITEMS, plan.items);
	for_each_group(group) {
		if (plan.items & group_items(group))
			commitment_force(&r->work->commitment, group,
					 gate_judge(&conditions,
						    (struct proposal){ plan.harm[group], true }),
					 now);
	}
	plan_clear(&plan);
	r->save_urgent = true;
}

/*
 * Values that were set by hand during a pause are not drift. Overwriting them is a new change,
 * which must pass the gate.
 */
void reconcile_set_hands(struct reconcile *r, const struct reconcile_inputs *in, enum hands hands,
			 msec_t now)
{
	static const char *const deeds[HANDS_COUNT] = {
		[HANDS_ON] = "writing is resumed",
		[HANDS_ROLLING_BACK] = "a rollback was requested",
		[HANDS_OFF] = "writing is paused",
		[HANDS_TESTING] = "writing is paused for a selftest",
	};

	if (hands == HANDS_ROLLING_BACK && !(r->way_back && r->way_back->written))
		hands = HANDS_OFF;
	if (hands == r->hands || (hands == HANDS_OFF && r->hands == HANDS_ROLLED_BACK))
		return;
	event_tell(in->events,
		   (struct port_event){ EVENT_CHANGE, LEVEL_INFO, .subject = "writing",
					.from = hands_name(r->hands), .to = hands_name(hands) },
		   "%s", deeds[hands]);
	if (!hands_are_off(hands))
		start_afresh(r, in, now);
	if (r->work && hands_are_off(r->hands) && !r->work->round.admitted)
		commitment_clear(&r->work->commitment);
	r->hands = (uint8_t)hands;
	r->drifted = 0;
	r->read_at = now;
	r->save_urgent = true;
}

void reconcile_hurry(struct reconcile *r, msec_t now)
{
	if (!r->work)
		return;
	pace_hurry(&r->work->pace, now);
	r->work->round.ready_at = 0;
}

bool reconcile_take_save_request(struct reconcile *r)
{
	bool urgent = r->save_urgent;

	r->save_urgent = false;
	return urgent;
}

static msec_t survey_due(const struct reconcile *r, const struct endpoint *self)
{
	if (self->simulated || r->survey_asked)
		return NEVER;
	if (r->survey_due)
		return 0;
	return decision_held(&reconcile_work(r)->decision) &
				       reconcile_work(r)->decision.differences &&
			       !hands_are_off(r->hands)
		       ? r->use.surveyed_at + SURVEY_INTERVAL
		       : NEVER;
}

bool reconcile_take_survey_request(struct reconcile *r, const struct endpoint *self, msec_t now)
{
	bool due = now >= survey_due(r, self);

	r->survey_asked |= due;
	r->survey_due = false;
	return due;
}

/* Any local user may ask who uses the port, so a recent survey is used again. */
bool reconcile_want_survey(struct reconcile *r, msec_t now)
{
	r->survey_due |= r->work && !r->survey_asked && now >= r->use.surveyed_at + SURVEY_REUSE;
	return r->survey_due;
}

void reconcile_take_survey(struct reconcile *r, const struct survey *survey, msec_t now)
{
	r->survey_asked = false;
	use_note_survey(&r->use, survey, now);
}

void reconcile_recall_use(struct reconcile *r, const struct use *use)
{
	use_copy(&r->use, use);
	if (r->work)
		r->work->round.ready_at = 0;
}

/* A VF's link follows its port's bounces, so only a write that was foreseen to drop it is blamed.
 */
bool reconcile_expects_bounce(const struct reconcile *r, const struct link_info *link, msec_t now)
{
	if (!r->work || (link->kind == LINK_FUNCTION && !r->work->round.link_at_risk &&
			 !r->work->bounces.expected_until))
		return false;
	return r->work->round.phase == ROUND_WRITING || bounces_expect_loss(&r->work->bounces, now);
}

void reconcile_link_down(struct reconcile *r, const struct endpoint *self, uint32_t losses,
			 msec_t now)
{
	r->reset_suspected = true;
	if (!r->work)
		return;
	bounces_link_lost(&r->work->bounces, reconcile_expects_bounce(r, self->link, now),
			  self->link->carrying);
	if (!r->work->bounces.lost_by_us) {
		r->window_until = NEVER;
		/* Read now: while the link is down, putting values back hurts nobody. */
		if (has_quirk(self->driver, QUIRK_LINK_LOSS_RESETS))
			r->read_at = now;
	} else if (r->work->round.phase == ROUND_WRITING) {
		r->work->round.link_losses = (uint8_t)smaller(
			r->work->round.link_losses + (uint64_t)losses, BOUNCE_LIMIT);
	} else {
		r->work->ledger.interrupting |= bounces_suspects(&r->work->bounces, now);
		r->work->stats.bounces++;
		bounces_add(&r->work->bounces, false, now);
	}
}

void reconcile_link_up(struct reconcile *r, msec_t now)
{
	if (!r->work)
		return;
	if (!r->work->bounces.link_down)
		listen_for_neighbor(r, now);
	else if (r->listen_until)
		r->listen_until = later(r->listen_until, now + LISTEN_AFTER_BOUNCE);
	bounces_link_back(&r->work->bounces);
	r->read_at = now;
}

msec_t reconcile_deadline(const struct reconcile *r, const struct endpoint *self)
{
	msec_t due = survey_due(r, self);

	if (!r->work || r->work->round.phase == ROUND_WRITING)
		return NEVER;
	if (!self->simulated)
		due = earlier(due, r->read_at);
	else if (r->work->round.phase == ROUND_READING)
		due = r->work->round.ready_at;
	return r->work->round.phase == ROUND_NONE ? earlier(due, round_due(r)) : due;
}

msec_t reconcile_update_at(const struct reconcile *r, const struct endpoint *self, msec_t now)
{
	const struct bounces *bounces = &reconcile_work(r)->bounces;
	bool differs = reconcile_work(r)->decision.differences;
	const msec_t moments[] = {
		r->window_until,
		bounces->expected_until,
		bounces->link_down ? bounces->recovering_until : 0,
		bounces->stopped_until,
		bounces_stopped(bounces, now) ? r->drifted_at + FIRST_OFFER_TIME : 0,
		differs ? r->listen_until : 0,
		differs ? r->use.idle_at : 0,
		differs ? r->use.unsure_until : 0,
		differs ? r->work->commitment.applied_until : 0,
		r->bond.busy_until,
		r->rolled_back_at,
	};

	return r->work ? first_after(moments, COUNT_OF(moments), now) : NEVER;
}
