/* The executor. Each write is chosen only when its turn comes, from what was last read back. */
#include <errno.h>
#include <stdlib.h>

#include "core/reconcile/reconcile.h"
#include "util/alloc.h"

/* So many failures in a row take about a minute of retries. */
#define DECLINE_AFTER_FAILURES 6

/* Works out what is left to do. Returns whether that takes lossless traffic off its place. */
static bool plan_round(struct reconcile *r, const struct endpoint *self)
{
	struct planning nic = reconcile_planning(r, self);
	struct plan plan;
	bool moves;

	nic.withheld = r->work->round.withheld;
	plan = plan_make(nic, &r->work->commitment.goal);
	memcpy(r->work->decision.harm, plan.harm, sizeof(plan.harm));
	for (size_t i = 0; i < plan.count; i++) {
		ledger_claim(&r->work->ledger, &plan.steps[i].write, r->nic);
		r->work->round.claims_bond |= plan.steps[i].harm.interrupts;
	}
	moves = r->nic->values.pfc & ~plan.outcome.values.pfc ||
		(!roce_same_place(r->roce, r->work->commitment.goal.roce) &&
		 (r->nic->values.pfc || nic_marks_roce(r->nic)));
	plan_clear(&plan);
	return moves;
}

/* Commits what the gate admits. Under the rate limit, a round only finishes begun changes. */
static void commit(struct reconcile *r, const struct reconcile_inputs *in)
{
	struct planning nic = reconcile_planning(r, &in->self);
	item_set begun = commitment_items_at(&r->work->commitment, STAGE_BEGUN);
	struct goal wanted = reconcile_wanted(r, in);
	struct round *round = &r->work->round;

	round->admitted = true;
	round->withheld = r->work->decision.withheld |
			  (r->work->pace.starved ? ~(begun | ITEM_BIT(ITEM_HEADROOM)) : 0);
	commitment_admit(&r->work->commitment, &wanted, nic,
			 r->work->pace.starved ? 0 : r->work->decision.fresh,
			 r->work->decision.ready & ~round->withheld);
	round->moves_roce = plan_round(r, &in->self);
	round->starts_change = (round->claims_bond || round->moves_roce) &&
			       (r->work->decision.ready & ~begun || r->work->decision.judged_new);
	round->offer_is_whole = in->negotiation->learned.has[FEATURE_PFC] &&
				!negotiation_has_reason(in->negotiation, REASON_WAITING);
	if (round->starts_change)
		bounces_admit_change(&r->work->bounces);
}

/* A change is committed in the call that hands out its first write, so no input comes between. */
bool reconcile_take_turn(struct reconcile *r, const struct reconcile_inputs *in,
			 struct nic_write *write, msec_t now)
{
	struct round *round = r->work ? &r->work->round : NULL;

	if (!round || round->phase != ROUND_READY)
		return false;
	if (!round->admitted) {
		reconcile_review(r, in, now);
		commit(r, in);
	}
	if (!reconcile_next_write(r, in, write, now)) {
		reconcile_end_round(r, now);
		return false;
	}
	ledger_claim(&r->work->ledger, write, r->nic);
	if (r->hands != HANDS_ROLLING_BACK) {
		reconcile_keep_way_back(r);
		way_back_note_write(r->way_back, write, r->nic);
	}
	bounces_before_write(&r->work->bounces, in->self.link->carrying, now);
	round->phase = ROUND_WRITING;
	round->write = *write;
	round->link_was_up = in->self.link->up;
	round->link_at_risk |= write->bounce != BOUNCE_NONE || r->work->bounces.expected_until;
	round->link_losses = 0;
	r->save_urgent = true;
	return true;
}

static void keep_reason(struct reconcile *r, enum nic_item item, const char *reason)
{
	if (!*reason && item != r->work->errors.reason_item)
		return;
	free(r->work->errors.reason);
	r->work->errors.reason = *reason ? copy_string(text_escaped(reason).s) : NULL;
	r->work->errors.reason_item = (uint8_t)item;
}

struct text describe_write_error(const struct nic_errors *errors, enum nic_item item,
				 unsigned error)
{
	struct text text = text_of("%s", nic_error_text(error));

	if (errors->reason && errors->reason_item == item)
		text_add(&text, " (the kernel says: %s)", errors->reason);
	return text;
}

static void tell_write(const struct reconcile *r, const struct reconcile_inputs *in,
		       const struct nic_write *write)
{
	struct port_event event = { EVENT_WRITE, LEVEL_INFO,
				    .subject = nic_item_name(write->item) };
	struct text what = describe_write(write);
	const char *effect = "";

	if (write->bounce == BOUNCE_SURE)
		effect = write->closes_port ? "; this closes the port, which deletes its static "
					      "routes and IPv6 addresses"
					    : "; this bounces the link";
	event.to = what.s;
	if (!write->error) {
		event_tell(in->events, event, "%s %s%s",
			   in->self.simulated ? "would write" : "wrote", what.s, effect);
	} else if (write_was_declined(write)) {
		event_tell(in->events, event, "the driver does not take %s: %s", what.s,
			   describe_write_error(&r->work->errors, write->item, write->error).s);
	} else {
		event.level = LEVEL_ERROR;
		event_tell(in->events, event, "could not write %s: %s", what.s,
			   describe_write_error(&r->work->errors, write->item, write->error).s);
	}
}

static bool lists_selector(const struct app_set *listed, uint8_t selector)
{
	for_each_app(e, listed) {
		if (e->selector == selector)
			return true;
	}
	return false;
}

/*
 * Some drivers answer a kind of entry that they lack with a vague error. That is believed only of a
 * driver that we have no table for, or of old firmware, and only once it has lasted a minute.
 */
static bool lacks_selector(const struct reconcile *r, const struct endpoint *self,
			   const struct nic_write *write)
{
	bool vague = write->error == ERROR_NO_MEMORY_OR_SUPPORT ||
		     (write->error == EINVAL && write->app.selector != SELECTOR_DSCP &&
		      has_quirk(self->driver, QUIRK_UNKNOWN_DRIVER));

	return vague && write->item == ITEM_APP && !write->remove &&
	       r->work->pace.failures >= DECLINE_AFTER_FAILURES &&
	       !lists_selector(&r->nic->values.app, write->app.selector);
}

static uint16_t judge_error(const struct reconcile *r, const struct endpoint *self,
			    struct nic_write write, bool taken)
{
	/* These two mean "already so". */
	if (write.item == ITEM_APP && write.error == (write.remove ? ENOENT : EEXIST))
		write.error = 0;
	if (!write.error && !taken)
		return ERROR_NOT_TAKEN;
	return lacks_selector(r, self, &write) ? EOPNOTSUPP : write.error;
}

/* A write while our last bounce still has the link down counts too, though no event shows it. */
static void count_interruptions(struct reconcile *r, const struct endpoint *self,
				const struct nic_write *write, msec_t now)
{
	bool doubted = has_quirk(self->driver, QUIRK_UNKNOWN_DRIVER) ||
		       r->work->ledger.interrupting & ITEM_BIT(write->item);
	bool likely = write->bounce == BOUNCE_SURE ? !write->error
						   : write->bounce == BOUNCE_POSSIBLE && doubted;
	bool prolongs =
		!self->link->up && (r->work->bounces.lost_by_us || reconcile_contested(r, now));

	/* ice takes the carrier away twice for one write, which is still one interruption. */
	if (r->work->round.link_losses || (likely && !write->error && prolongs)) {
		r->work->stats.bounces++;
		bounces_add(&r->work->bounces, write->error, now);
	} else if (likely && self->link->up) {
		bounces_expect(&r->work->bounces, now + BOUNCE_DELAY_MAX);
	}
}

/*
 * Records that a write which was thought harmless has dropped the link. A later loss is blamed only
 * on a write that went without a survey, and only if the link had settled: a bad cable also drops
 * it.
 */
static void learn(struct reconcile *r, const struct endpoint *self, const struct nic_write *write,
		  msec_t now)
{
	if (r->work->round.link_at_risk || !r->work->round.link_was_up || write->error ||
	    item_at(write->item)->changes == CHANGES_NOTHING)
		return;
	if (r->work->round.link_losses)
		r->work->ledger.interrupting |= ITEM_BIT(write->item);
	else if (!decision_needs_survey(&r->work->decision) && now >= self->up_since + START_WAIT)
		bounces_suspect(&r->work->bounces, write->item, now);
}

/* Returns whether the attempt has changed the NIC, which begins the change that it belongs to. */
static bool note_attempt(struct reconcile *r, const struct endpoint *self,
			 const struct attempt *attempt)
{
	const struct nic_write *write = attempt->write;
	struct goal reading = goal_of_reading(attempt->before, r->roce);
	bool reached;

	ledger_note(&r->work->ledger, self->driver, attempt);
	reached = (attempt->taken && write->error != ERROR_NOT_TAKEN) ||
		  (item_group(write->item) == GROUP_ROCE && ledger_needs_repair(&r->work->ledger));
	if (reached)
		commitment_begin(&r->work->commitment, write->item, &reading);
	return reached;
}

static void begin_change(struct reconcile *r)
{
	if (r->work->round.starts_change)
		bounces_begin_change(&r->work->bounces, r->work->round.offer_is_whole);
	r->work->round.starts_change = false;
}

static void note_outcome(struct reconcile *r, const struct attempt *attempt)
{
	struct round *round = &r->work->round;
	const struct nic_write *write = attempt->write;

	r->work->stats.rounds += round->write_count == 0;
	r->work->stats.writes++;
	round_note(round, attempt, &r->work->ledger);
	if (r->way_back && !write->error)
		r->way_back->written &= ~(ITEM_BIT(write->item) & items_via(VIA_FORMER));
	if (write->item == ITEM_PFC && attempt->taken && round->link_was_up)
		bounces_pfc_restored(&r->work->bounces);
	if (!write->error || write_was_declined(write))
		return;
	r->work->errors.write[write->item] = write->error;
	r->work->stats.failures++;
	/* If a move's first write fails, the round skips the rest, so that RoCE stays whole. */
	if (round->moves_roce && item_group(write->item) == GROUP_ROCE &&
	    r->work->commitment.change[GROUP_ROCE].stage != STAGE_BEGUN)
		round->skipped |= group_items(GROUP_ROCE);
}

/* Without a readback, the write is taken to have done what its status says. */
static void read_back(struct reconcile *r, const struct endpoint *self,
		      const struct write_result *result, struct nic_state *after)
{
	const struct nic_write *write = &r->work->round.write;

	r->work->errors.read =
		result->read_error ? result->read_error
				   : (uint16_t)reconcile_check_readback(r, self, &result->state);
	nic_copy(after, r->work->errors.read ? r->nic : &result->state);
	if (r->work->errors.read && !result->error && write->item == ITEM_APP)
		forecast_write(after, write, self->driver);
}

/* A function that came during the write lacks the value through no fault of the driver. */
static bool functions_changed(const struct attempt *attempt)
{
	return item_at(attempt->write->item)->via == VIA_FUNCTIONS &&
	       attempt->after->function_set != attempt->before->function_set;
}

void reconcile_write_done(struct reconcile *r, const struct reconcile_inputs *in,
			  const struct write_result *result, msec_t now)
{
	struct nic_write write = r->work->round.write;
	struct nic_state after = { 0 };
	struct attempt attempt = { &write, r->nic, &after };

	r->work->round.phase = ROUND_READY;
	if (result->error == ERROR_WITHDRAWN) {
		r->work->round.overtaken = true;
		return;
	}
	read_back(r, &in->self, result, &after);
	attempt.taken =
		result->read_error ? !result->error : write_was_taken(&write, &result->state);
	write.error = result->error;
	write.error =
		judge_error(r, &in->self, write, attempt.taken || functions_changed(&attempt));
	keep_reason(r, write.item, result->reason);
	tell_write(r, in, &write);
	count_interruptions(r, &in->self, &write, now);
	learn(r, &in->self, &write, now);
	attempt.link_steady = r->work->round.link_was_up && !r->work->round.link_losses &&
			      !r->work->bounces.expected_until;
	if (note_attempt(r, &in->self, &attempt))
		begin_change(r);
	note_outcome(r, &attempt);
	nic_copy(&r->work->reading, &after);
	nic_clear(&after);
	/* A failure may need harmful repairs, and after a bounce less harm may be left. */
	if (write.error || write.bounce != BOUNCE_NONE)
		plan_round(r, &in->self);
	if (r->work->errors.read)
		reconcile_read_failed(r, r->work->errors.read, now);
}

void reconcile_write_as_forecast(struct reconcile *r, const struct reconcile_inputs *in,
				 bool bounces, msec_t now)
{
	const struct nic_write *write = &r->work->round.write;
	struct write_result result = { 0 };

	nic_copy(&result.state, r->nic);
	forecast_write(&result.state, write, in->self.driver);
	r->work->round.link_losses = bounces && write->bounce == BOUNCE_SURE && in->self.link->up;
	reconcile_write_done(r, in, &result, now);
	nic_clear(&result.state);
}

bool reconcile_take_over_as_forecast(struct reconcile *r, const struct reconcile_inputs *in)
{
	struct goal wanted = reconcile_wanted(r, in);
	struct plan plan;
	bool taken;

	if (!r->work || !endpoint_firmware_owned(&in->self) || policy_read_only(in->self.policy))
		return false;
	plan = plan_make(reconcile_planning(r, &in->self), &wanted);
	taken = !nic_firmware_owned(&plan.outcome, in->self.driver);
	if (taken)
		nic_copy(&r->work->reading, &plan.outcome);
	plan_clear(&plan);
	return taken;
}

/* The state file has only the write's item and entry, so the readback stands in for its value. */
void reconcile_recall_write(struct reconcile *r, const struct endpoint *self,
			    struct nic_write write)
{
	struct attempt attempt = { &write, r->nic, r->nic };
	item_set left =
		plan_differences(reconcile_planning(r, self), &r->work->commitment.goal.want);

	write.error = ERROR_OUTCOME_UNKNOWN;
	if (write.item == ITEM_APP && !app_entry_valid(write.app))
		return;
	attempt.taken = write.item == ITEM_APP ? write_was_taken(&write, r->nic)
					       : !(left & ITEM_BIT(write.item));
	note_attempt(r, self, &attempt);
}
