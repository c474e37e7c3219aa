/* A round's writes. Each is chosen only when its turn comes, so it serves what is wanted then. */
#include <errno.h>

#include <stdlib.h>

#include "core/reconcile/want.h"
#include "util/alloc.h"

/* The retries of about a minute. */
#define DECLINE_AFTER_FAILURES 6

static bool next_write(const struct reconcile *reconcile, const struct reconcile_inputs *in,
		       struct nic_write *write)
{
	struct nic_want want = permitted_want(reconcile, in);
	struct plan plan = reconcile_plan(reconcile, &in->self, &want);

	plan.round = &reconcile->round;
	return plan_next(&plan, write);
}

static bool first_offer_is_whole(const struct reconcile_inputs *in)
{
	return in->negotiation->learned.has[FEATURE_PFC] &&
	       !negotiation_has_reason(in->negotiation, REASON_WAITING);
}

static void start_move(struct reconcile *reconcile, const struct reconcile_inputs *in,
		       const struct target *target, const struct nic_want *want,
		       const struct forecast *forecast)
{
	struct move *move = &reconcile->move;
	bool is_new = forecast->items & ~move->items || move_overtaken(move, target);
	bool risky = forecast->interrupting || reconcile->round.moves_roce;

	move_admit(move, target, want, forecast->items);
	if (is_new && risky)
		move->setup =
			bounces_take_setup_change(&reconcile->bounces, first_offer_is_whole(in));
}

static void admit(struct reconcile *reconcile, const struct reconcile_inputs *in, msec_t now)
{
	struct round *round = &reconcile->round;
	struct target target = permitted_target(reconcile, in);
	struct nic_want want = permitted_want(reconcile, in);
	struct plan plan = reconcile_plan(reconcile, &in->self, &want);
	struct forecast forecast;

	forecast_make(&forecast, &plan);
	round->admitted = true;
	round->moves_roce = forecast.items && moves_lossless_traffic(reconcile, in, &forecast);
	round->claims_bond = forecast.interrupting;
	for (size_t i = 0; i < forecast.write_count; i++)
		ledger_claim(&reconcile->ledger, &forecast.writes[i], &reconcile->nic);
	if (forecast.items)
		start_move(reconcile, in, &target, &want, &forecast);
	forecast_clear(&forecast);
}

/* The gate admits the change in the call that hands out its first write, with no review between. */
bool reconcile_take_turn(struct reconcile *reconcile, const struct reconcile_inputs *in,
			 struct nic_write *write, msec_t now)
{
	struct round *round = &reconcile->round;

	if (round->phase != ROUND_READY)
		return false;
	permit_review(reconcile, in, now);
	if (!round->admitted)
		admit(reconcile, in, now);
	if (!next_write(reconcile, in, write)) {
		reconcile_end_round(reconcile, now);
		return false;
	}
	ledger_claim(&reconcile->ledger, write, &reconcile->nic);
	reconcile->was_carrying =
		in->self.link->carrying ||
		(reconcile->was_carrying && now < reconcile->bounces.recovering_until);
	round->phase = ROUND_WRITING;
	round->write = *write;
	round->link_was_up = in->self.link->up;
	round->link_losses = 0;
	reconcile->save_urgent = true;
	return true;
}

static void keep_reason(struct reconcile *reconcile, enum nic_item item, const char *reason)
{
	if (!*reason && item != reconcile->reason_item)
		return;
	free(reconcile->reason);
	reconcile->reason = *reason ? copy_string(text_escaped(reason).s) : NULL;
	reconcile->reason_item = (uint8_t)item;
}

static struct text describe_error(const struct reconcile *reconcile, enum nic_item item,
				  unsigned error)
{
	struct text text = text_of("%s", nic_error_text(error));

	if (reconcile->reason && reconcile->reason_item == item)
		text_add(&text, " (the kernel says: %s)", reconcile->reason);
	return text;
}

struct text describe_write_error(const struct reconcile *reconcile, enum nic_item item)
{
	return describe_error(reconcile, item, reconcile->error[item]);
}

static void tell_write(const struct reconcile *reconcile, const struct reconcile_inputs *in,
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
			   describe_error(reconcile, write->item, write->error).s);
	} else {
		event.level = LEVEL_ERROR;
		event_tell(in->events, event, "could not write %s: %s", what.s,
			   describe_error(reconcile, write->item, write->error).s);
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
static bool lacks_selector(const struct reconcile *reconcile, const struct endpoint *self,
			   const struct nic_write *write)
{
	bool vague = write->error == ERROR_NO_MEMORY_OR_SUPPORT ||
		     (write->error == EINVAL && write->app.selector != SELECTOR_DSCP &&
		      has_quirk(self->driver, QUIRK_UNKNOWN_DRIVER));

	return vague && write->item == ITEM_APP && !write->remove &&
	       reconcile->pace.failures >= DECLINE_AFTER_FAILURES &&
	       !lists_selector(&reconcile->nic.values.app, write->app.selector);
}

static uint16_t judge_error(const struct reconcile *reconcile, const struct endpoint *self,
			    struct nic_write write, bool taken)
{
	/* These two mean "already so". */
	if (write.item == ITEM_APP && write.error == (write.remove ? ENOENT : EEXIST))
		write.error = 0;
	if (!write.error && !taken)
		return ERROR_NOT_TAKEN;
	return lacks_selector(reconcile, self, &write) ? EOPNOTSUPP : write.error;
}

/* A write that finds the link down by our last one interrupts too, but no carrier tells of it. */
static void count_interruptions(struct reconcile *reconcile, const struct endpoint *self,
				const struct nic_write *write, msec_t now)
{
	struct bounces *bounces = &reconcile->bounces;
	bool sure = write->bounce == BOUNCE_SURE && !write->error;
	bool unknown =
		has_quirk(self->driver, QUIRK_UNKNOWN_DRIVER) && write->bounce != BOUNCE_NONE;
	bool prolongs =
		!self->link->up && (bounces->link_down || reconcile_contested(reconcile, now));
	bool lost = reconcile->round.link_losses > 0;

	/* ice takes the carrier away twice for one write, which is still one interruption. */
	if (lost || ((sure || (unknown && !write->error)) && prolongs)) {
		reconcile_count_bounce(reconcile, !reconcile->move.setup || write->error, now);
	} else if ((sure || unknown) && self->link->up) {
		bounces->expected_until = now + BOUNCE_DELAY_MAX;
		bounces->uncounted = reconcile->move.setup;
	}
}

static item_set move_differences(const struct reconcile *reconcile,
				 const struct reconcile_inputs *in, const struct nic_state *nic)
{
	struct nic_want want = settings_want(reconcile, in, &reconcile->move.target);
	struct plan plan = reconcile_plan(reconcile, &in->self, &want);

	plan.have = nic;
	return plan_differences(&plan);
}

/* Whatever the driver has changed on the side becomes part of the move. */
static void note_attempt(struct reconcile *reconcile, const struct reconcile_inputs *in,
			 const struct attempt *attempt)
{
	struct move *move = &reconcile->move;
	item_set item = ITEM_BIT(attempt->write->item);
	item_set before = move_differences(reconcile, in, attempt->before);
	item_set side_effects;

	ledger_note(&reconcile->ledger, in->self.driver, attempt);
	if (!(move->items & item))
		return;
	side_effects = move_differences(reconcile, in, attempt->after) & ~before;
	move->items |= side_effects;
	move->applied |= move->applied & item ? side_effects : 0;
	if (item & items_of_roce())
		move->begun |= (attempt->taken && attempt->write->error != ERROR_NOT_TAKEN) ||
			       ledger_needs_repair(&reconcile->ledger);
}

static void note_outcome(struct reconcile *reconcile, const struct attempt *attempt)
{
	struct round *round = &reconcile->round;
	const struct nic_write *write = attempt->write;

	reconcile->stats.rounds += round->write_count == 0;
	reconcile->stats.writes++;
	round_note(round, attempt, &reconcile->ledger);
	if (write->item == ITEM_PFC && attempt->taken && round->link_was_up)
		reconcile->bounces.may_restore = false;
	if (!write->error || write_was_declined(write))
		return;
	reconcile->error[write->item] = write->error;
	reconcile->stats.failures++;
	/* While nothing of it has moved, RoCE is best left whole where it is. */
	if (round->moves_roce && !reconcile->move.begun && ITEM_BIT(write->item) & items_of_roce())
		round->skipped |= items_of_roce();
}

/* Without a readback, the write is taken to have done what its status says. */
static void read_back(struct reconcile *reconcile, const struct endpoint *self,
		      const struct write_result *result, struct nic_state *after)
{
	const struct nic_write *write = &reconcile->round.write;

	reconcile->read_error =
		result->read_error
			? result->read_error
			: (uint16_t)reconcile_check_readback(reconcile, self, &result->state);
	nic_copy(after, reconcile->read_error ? &reconcile->nic : &result->state);
	if (reconcile->read_error && !result->error && write->item == ITEM_APP)
		forecast_write(after, write, self->driver);
}

/* A function that came during the write lacks the value through no fault of the driver. */
static bool functions_changed(const struct attempt *attempt)
{
	return item_at(attempt->write->item)->via == VIA_FUNCTIONS &&
	       attempt->after->function_set != attempt->before->function_set;
}

void reconcile_write_done(struct reconcile *reconcile, const struct reconcile_inputs *in,
			  const struct write_result *result, msec_t now)
{
	struct nic_write write = reconcile->round.write;
	struct nic_state after = { 0 };
	struct attempt attempt = { &write, &reconcile->nic, &after };

	reconcile->round.phase = ROUND_READY;
	if (result->error == ERROR_WITHDRAWN) {
		reconcile->round.overtaken = true;
		return;
	}
	read_back(reconcile, &in->self, result, &after);
	attempt.taken =
		result->read_error ? !result->error : write_was_taken(&write, &result->state);
	write.error = result->error;
	write.error = judge_error(reconcile, &in->self, write,
				  attempt.taken || functions_changed(&attempt));
	keep_reason(reconcile, write.item, result->reason);
	tell_write(reconcile, in, &write);
	count_interruptions(reconcile, &in->self, &write, now);
	attempt.link_steady = reconcile->round.link_was_up && !reconcile->round.link_losses &&
			      !reconcile->bounces.expected_until;
	note_attempt(reconcile, in, &attempt);
	note_outcome(reconcile, &attempt);
	nic_copy(&reconcile->nic, &after);
	nic_clear(&after);
	if (reconcile->read_error)
		reconcile_read_failed(reconcile, reconcile->read_error, now);
}

void reconcile_write_as_forecast(struct reconcile *reconcile, const struct reconcile_inputs *in,
				 bool bounces, msec_t now)
{
	const struct nic_write *write = &reconcile->round.write;
	struct write_result result = { 0 };

	nic_copy(&result.state, &reconcile->nic);
	forecast_write(&result.state, write, in->self.driver);
	reconcile->round.link_losses = bounces && write->bounce == BOUNCE_SURE && in->self.link->up;
	reconcile_write_done(reconcile, in, &result, now);
	nic_clear(&result.state);
}

bool reconcile_take_over_as_forecast(struct reconcile *reconcile, const struct reconcile_inputs *in)
{
	struct nic_want want = reconcile_want(reconcile, in);
	struct plan plan = reconcile_plan(reconcile, &in->self, &want);
	struct forecast forecast;
	bool taken;

	if (!endpoint_firmware_owned(&in->self) || policy_read_only(in->self.policy))
		return false;
	forecast_make(&forecast, &plan);
	taken = !nic_firmware_owned(&forecast.state, in->self.driver);
	if (taken)
		nic_copy(&reconcile->nic, &forecast.state);
	forecast_clear(&forecast);
	return taken;
}

/* Of the write only its item and its entry are known, so the readback stands in for its value. */
void reconcile_recall_write(struct reconcile *reconcile, const struct reconcile_inputs *in,
			    struct nic_write write)
{
	struct attempt attempt = { &write, &reconcile->nic, &reconcile->nic, true };
	struct nic_want want = settings_want(reconcile, in, &reconcile->move.target);
	struct plan plan = reconcile_plan(reconcile, &in->self, &want);

	write.error = ERROR_OUTCOME_UNKNOWN;
	if (write.item == ITEM_APP && !app_entry_valid(write.app)) {
		reconcile->move.begun |= reconcile->move.items & ITEM_BIT(ITEM_APP);
		return;
	}
	attempt.taken = write.item == ITEM_APP ? write_was_taken(&write, &reconcile->nic)
					       : !(plan_differences(&plan) & ITEM_BIT(write.item));
	note_attempt(reconcile, in, &attempt);
	/* Its side effects can no longer be told from what differed before. */
	if (reconcile->move.begun &&
	    ITEM_BIT(write.item) & (ITEM_BIT(ITEM_APP) | ITEM_BIT(ITEM_ETS)))
		reconcile->move.items |= reconcile->ledger.stale & items_of_roce();
}

void reconcile_check_round(struct reconcile *reconcile, const struct reconcile_inputs *in,
			   msec_t now)
{
	struct round *round = &reconcile->round;
	struct nic_write next;

	if (round->phase == ROUND_WRITING)
		round->overtaken |=
			permitted_want(reconcile, in).withheld & ITEM_BIT(round->write.item);
	if (round->phase != ROUND_READY ||
	    (!round->overtaken &&
	     (round->admitted ? next_write(reconcile, in, &next) : reconcile->verdict.ready)))
		return;
	reconcile_end_round(reconcile, now);
	permit_review(reconcile, in, now);
}

/* What was not written although nothing failed has been undone by the driver, and waits too. */
void reconcile_end_round(struct reconcile *reconcile, msec_t now)
{
	struct round *round = &reconcile->round;
	bool unfinished = round->failed || reconcile->read_error ||
			  (round->skipped & reconcile->verdict.ready && !round->overtaken);

	for_each_item(item) {
		if (round->write_count && !round->overtaken &&
		    reconcile->move.items & ~round->failed & ~round->skipped & ITEM_BIT(item))
			reconcile->error[item] = 0;
	}
	if (unfinished || (round->write_count && !round->overtaken))
		pace_end_round(&reconcile->pace, unfinished, now);
	round_clear(round);
	reconcile->save_urgent = true;
}
