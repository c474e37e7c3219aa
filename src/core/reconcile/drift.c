/* Reading the NIC again, and telling another tool's write from a silent reset. */
#include "core/dcb/describe.h"
#include "core/dcb/ets.h"
#include "core/reconcile/plan.h"
#include "core/reconcile/want.h"
#include "core/roce/buffers.h"

/* Not every kernel announces that a bond's member carries traffic again. */
static msec_t read_interval(const struct reconcile *reconcile, const struct endpoint *self,
			    msec_t now)
{
	if (self->link->bonded && now < reconcile->bounces.recovering_until &&
	    reconcile->was_carrying && !self->link->carrying)
		return SECONDS(1);
	return endpoint_firmware_owned(self) ? READ_INTERVAL_FIRMWARE : READ_INTERVAL;
}

bool reconcile_read_due(struct reconcile *reconcile, const struct endpoint *self, msec_t now)
{
	if (!link_has_nic(self->link) || self->simulated ||
	    reconcile->round.phase == ROUND_WRITING || now < reconcile->read_at)
		return false;
	reconcile->read_at = now + read_interval(reconcile, self, now);
	return true;
}

void reconcile_read_soon(struct reconcile *reconcile, msec_t now)
{
	reconcile->read_at = now;
}

static item_set items_shown(const struct nic_state *state)
{
	const bool *has = state->values.has;

	return state->settings.has | (has[FEATURE_PFC] ? ITEM_BIT(ITEM_PFC) : 0) |
	       (has[FEATURE_ETS] ? ITEM_BIT(ITEM_ETS) : 0) |
	       (has[FEATURE_APP] ? ITEM_BIT(ITEM_APP) : 0);
}

/* dcbnl leaves out a value whose getter fails, and reports no error. */
unsigned reconcile_check_readback(struct reconcile *reconcile, const struct endpoint *self,
				  const struct nic_state *state)
{
	item_set shown = items_shown(state);

	if (reconcile->reported & ~shown && !nic_firmware_owned(state, self->driver))
		return ERROR_INCOMPLETE_READ;
	reconcile->reported = shown & items_that_stay();
	return 0;
}

/* Drivers refuse reads during a reset, which is just when one matters. */
void reconcile_read_failed(struct reconcile *reconcile, unsigned error, msec_t now)
{
	reconcile->read_at = now + (reconcile->read_error ? READ_INTERVAL_FIRMWARE : SECONDS(1));
	reconcile->read_error = (uint16_t)error;
	if (reconcile->round.phase != ROUND_NONE && reconcile->round.phase != ROUND_WRITING)
		reconcile_end_round(reconcile, now);
}

static void tell_drift(const struct reconcile_inputs *in, const char *name, const char *title,
		       struct text from, struct text to, bool managed)
{
	struct port_event event = { EVENT_DRIFT, managed ? LEVEL_WARNING : LEVEL_INFO,
				    .subject = name, .from = from.s, .to = to.s };

	if (strcmp(from.s, to.s) != 0)
		event_tell(in->events, event, "%s changed the NIC's %s to %s, from %s",
			   in->events->cause == CAUSE_RESET ? "a reset" : "something else", title,
			   to.s, from.s);
}

static void tell_drifts(const struct reconcile *reconcile, const struct reconcile_inputs *in,
			const struct nic_state *state, item_set arrived)
{
	struct nic_want want = reconcile_want(reconcile, in);

	for_each_feature(f)
		tell_drift(in, feature_key(f), feature_title(f),
			   describe_value(&reconcile->nic.values, f),
			   describe_value(&state->values, f),
			   in->negotiation->feature[f].source != SOURCE_NONE);
	for_each_item(item) {
		struct nic_write from = setting_of(&reconcile->nic.settings, item);
		struct nic_write to = setting_of(&state->settings, item);

		if (want.settings.has & state->settings.has & ~arrived & ~ITEM_BIT(ITEM_BOND_MTU) &
		    ITEM_BIT(item))
			tell_drift(in, nic_item_name(item), nic_item_title(item),
				   describe_write_value(&from), describe_write_value(&to), true);
	}
}

/* Settings that have appeared with a new VLAN, RDMA device or function are not drift. */
static item_set arrivals(const struct nic_state *before, const struct nic_state *after)
{
	return (after->settings.has & ~before->settings.has) |
	       (after->vlan_count > before->vlan_count ? ITEM_BIT(ITEM_VLAN_MAP) : 0) |
	       (after->function_set != before->function_set ? items_via(VIA_FUNCTIONS) : 0);
}

static item_set changed_marks(const struct nic_state *before, const struct nic_state *after)
{
	item_set changed = arrivals(before, after);

	for_each_item(item)
		changed |= nic_number(before, item) != nic_number(after, item) ? ITEM_BIT(item) : 0;
	return changed & after->settings.has & items_tied(ROCE_MARK);
}

/*
 * While RoCE's move is held, a new or reloaded RDMA device must get the marks of the place where
 * RoCE still is. That is the rest of the earlier move, which the held one has overtaken. On a
 * driver where any write may interrupt, they wait.
 */
static void mark_present_place(struct reconcile *reconcile, const struct reconcile_inputs *in,
			       item_set marks, msec_t now)
{
	struct target present = { reconcile->nic.values, reconcile->roce,
				  policy_trusts_pcp(in->self.policy) };
	struct nic_want want;

	if (!marks || in->self.driver->may_bounce & CHANGES_OTHER ||
	    reconcile->move.items & items_of_roce() ||
	    !(reconcile_held_for_long(reconcile) & marks) ||
	    roce_same_place(reconcile->roce, in->negotiation->roce))
		return;
	reconcile_drop_round(reconcile, now);
	want = settings_want(reconcile, in, &present);
	move_admit(&reconcile->move, &present, &want, marks);
	reconcile->move.begun = true;
}

/* The restore waits for no bucket, unless it was our own bounce that made the NIC forget. */
static void restore_after_reset(struct reconcile *reconcile, const struct reconcile_inputs *in,
				msec_t now)
{
	struct ledger *ledger = &reconcile->ledger;

	reconcile->stats.resets++;
	ledger_forget_hardware(ledger);
	if (has_quirk(in->self.driver, QUIRK_RESET_KEEPS_APP_LIST)) {
		app_set_copy(&ledger->doubtful, &in->negotiation->oper.app);
		app_set_intersect(&ledger->doubtful, &reconcile->nic.values.app);
	}
	bounces_end_setup(&reconcile->bounces);
	if (reconcile->lost_by_us) {
		reconcile_overtake(reconcile, in, now);
	} else {
		reconcile_drop_round(reconcile, now);
		pace_idle(&reconcile->pace);
		pace_free_round(&reconcile->pace, now);
	}
	reconcile->cause = CAUSE_RESET;
}

static void note_drift(struct reconcile *reconcile, const struct reconcile_inputs *in,
		       item_set arrived, msec_t now)
{
	struct nic_want want = reconcile_want(reconcile, in);
	struct plan plan = reconcile_plan(reconcile, &in->self, &want);
	item_set fresh = plan_differences(&plan) & ~reconcile->verdict.differences;

	if (!(fresh & ~arrived & ~ITEM_BIT(ITEM_BOND_MTU)))
		return;
	reconcile->stats.drifts++;
	reconcile->drifted_at = now;
	reconcile->drifted = fresh;
	bounces_end_setup(&reconcile->bounces);
	reconcile_overtake(reconcile, in, now);
	reconcile->cause = (uint8_t)in->events->cause;
}

/* The driver works out the headroom of buffers that we have sized only when it is written to. */
static void note_speed(struct reconcile *reconcile, const struct endpoint *self, uint32_t speed)
{
	if (speed && self->speed && speed != self->speed && self->driver->headroom &&
	    buffer_mode_of(self) != BUFFERS_KEEP && !policy_read_only(self->policy))
		reconcile->ledger.stale |= ITEM_BIT(ITEM_HEADROOM);
}

/* A NIC that had the defaults anyway shows nothing of a reset, but has lost its entries. */
static bool reset_unseen(const struct reconcile *reconcile, const struct endpoint *self,
			 const struct nic_state *state)
{
	return has_quirk(self->driver, QUIRK_LINK_LOSS_RESETS) && !reconcile->lost_by_us &&
	       self->link->up && state->values.pfc == 0 &&
	       ets_used_classes(&state->values.ets) == BIT(0);
}

enum cause reconcile_cause_of_readback(const struct reconcile *reconcile,
				       const struct endpoint *self, const struct nic_state *state,
				       bool announced)
{
	/* Another tool's MTU may drop the link too, but only a reset takes the DCB values along. */
	bool wiped = !values_equal(&reconcile->nic.values, &state->values) ||
		     reconcile->nic.mode != state->mode;

	if (announced)
		return CAUSE_TOOL;
	return reconcile->reset_suspected && (wiped || reset_unseen(reconcile, self, state))
		       ? CAUSE_RESET
		       : CAUSE_READBACK;
}

void reconcile_readback(struct reconcile *reconcile, const struct reconcile_inputs *in,
			const struct nic_state *state, msec_t now)
{
	item_set arrived = arrivals(&reconcile->nic, state);
	item_set marks = changed_marks(&reconcile->nic, state);
	bool changed = !nic_equal(&reconcile->nic, state);

	if (changed)
		tell_drifts(reconcile, in, state, arrived);
	note_speed(reconcile, &in->self, state->speed);
	nic_copy(&reconcile->nic, state);
	if (reconcile->round.phase == ROUND_READING)
		reconcile->round.phase = ROUND_READY;
	reconcile->read_error = 0;
	reconcile->read_at =
		earlier(reconcile->read_at, now + read_interval(reconcile, &in->self, now));
	if (in->events->cause != CAUSE_TOOL && in->self.link->up)
		reconcile->reset_suspected = false;
	/* This reading may have taken the place of the one that a link-up calls for. */
	if (reconcile->reset_suspected && in->self.link->up)
		reconcile_read_soon(reconcile, now);
	if (in->events->cause == CAUSE_RESET)
		restore_after_reset(reconcile, in, now);
	else if (changed)
		note_drift(reconcile, in, arrived, now);
	if (in->events->cause != CAUSE_RESET)
		mark_present_place(reconcile, in, marks, now);
}
