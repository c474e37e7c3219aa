/* Reading the NIC again, and telling another tool's write from a silent reset. */
#include "core/model/describe.h"
#include "core/model/ets.h"
#include "core/protocol/buffers.h"
#include "core/reconcile/reconcile.h"

/* Not every kernel announces that a bond's member carries traffic again. */
static msec_t read_interval(const struct reconcile *r, const struct endpoint *self, msec_t now)
{
	if (self->link->bonded && now < r->work->bounces.recovering_until &&
	    r->work->bounces.was_carrying && !self->link->carrying)
		return SECONDS(1);
	return endpoint_firmware_owned(self) ? READ_INTERVAL_FIRMWARE : READ_INTERVAL;
}

bool reconcile_read_due(struct reconcile *r, const struct endpoint *self, msec_t now)
{
	if (!r->work || !link_has_nic(self->link) || self->simulated ||
	    r->work->round.phase == ROUND_WRITING || now < r->read_at)
		return false;
	r->read_at = now + read_interval(r, self, now);
	return true;
}

/* dcbnl leaves out a value whose getter fails, and reports no error. */
unsigned reconcile_check_readback(struct reconcile *r, const struct endpoint *self,
				  const struct nic_state *state)
{
	item_set shown = nic_items_shown(state);

	if (r->reported & ~shown && !nic_firmware_owned(state, self->driver))
		return ERROR_INCOMPLETE_READ;
	r->reported = shown & items_that_stay();
	return 0;
}

/* Drivers refuse reads during a reset, which is just when one matters. */
void reconcile_read_failed(struct reconcile *r, unsigned error, msec_t now)
{
	r->read_at = now + (r->work->errors.read ? READ_INTERVAL_FIRMWARE : SECONDS(1));
	r->work->errors.read = (uint16_t)error;
	if (r->work->round.phase != ROUND_NONE && r->work->round.phase != ROUND_WRITING)
		reconcile_end_round(r, now);
}

static void tell_drift(const struct reconcile_inputs *in, const char *name, const char *title,
		       struct text from, struct text to, bool managed)
{
	struct port_event event = { EVENT_DRIFT, managed ? LEVEL_WARNING : LEVEL_INFO,
				    .subject = name, .from = from.s, .to = to.s };

	if (strcmp(from.s, to.s) != 0)
		event_tell(in->events, event, "%s changed the NIC's %s to %s, from %s",
			   in->events.cause == CAUSE_RESET ? "a reset" : "something else", title,
			   to.s, from.s);
}

static void tell_drifts(const struct reconcile *r, const struct reconcile_inputs *in,
			const struct nic_state *state, item_set arrived)
{
	struct nic_want want = reconcile_wanted(r, in).want;

	for_each_feature(f)
		tell_drift(in, feature_key(f), feature_title(f), describe_value(&r->nic->values, f),
			   describe_value(&state->values, f),
			   in->negotiation->feature[f].source != SOURCE_NONE);
	for_each_item(item) {
		struct nic_write from = setting_of(&r->nic->settings, item);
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

/* The member of a bond that moves last writes the marks for them all. */
static item_set moved_by_other_member(const struct reconcile *r, const struct nic_state *state)
{
	return r->bond.places.dscps >> (nic_number(state, ITEM_TOS) >> 2) % DSCP_COUNT & 1 &&
			       nic_number(state, ITEM_TOS) != nic_number(r->nic, ITEM_TOS)
		       ? SHARED_MARKS
		       : 0;
}

/* Even without a state file, an RDMA device that is loaded again gets the marks that it had. */
static void remember_vanished_marks(struct reconcile *r, const struct nic_state *state)
{
	struct goal reading = goal_of_reading(r->nic, r->roce);

	commitment_inherit(&r->work->commitment, &reading,
			   r->nic->settings.has & ~state->settings.has & items_tied(ROCE_MARK));
}

/* A reset is repaired at once. The rate limit applies only if our own bounce caused it. */
static void restore_after_reset(struct reconcile *r, const struct reconcile_inputs *in, msec_t now)
{
	struct ledger *ledger = &r->work->ledger;

	r->work->stats.resets++;
	ledger_forget_hardware(ledger);
	if (has_quirk(in->self.driver, QUIRK_RESET_KEEPS_APP_LIST)) {
		app_set_copy(&ledger->doubtful, &in->negotiation->oper.app);
		for_each_app(e, &r->work->commitment.goal.want.values.app)
			app_set_add(&ledger->doubtful, *e);
		app_set_intersect(&ledger->doubtful, &r->nic->values.app);
	}
	bounces_end_setup(&r->work->bounces, false);
	if (r->work->bounces.lost_by_us) {
		reconcile_overtake(r, in, now);
	} else {
		reconcile_drop_round(r, now);
		pace_idle(&r->work->pace);
		pace_free_round(&r->work->pace, now);
	}
	r->cause = CAUSE_RESET;
}

static void note_drift(struct reconcile *r, const struct reconcile_inputs *in, item_set arrived,
		       msec_t now)
{
	const struct decision *before = &r->work->decision;
	struct planning nic = reconcile_planning(r, &in->self);
	struct goal wanted = reconcile_wanted(r, in);
	item_set lost = plan_differences(nic, &r->work->commitment.goal.want) & ~before->ready &
			~before->withheld;
	item_set fresh = plan_differences(nic, &wanted.want) & (~before->differences | lost);

	if (!(fresh & ~arrived & ~ITEM_BIT(ITEM_BOND_MTU)) || hands_are_off(r->hands))
		return;
	r->work->stats.drifts++;
	r->drifted_at = now;
	r->drifted = fresh;
	bounces_end_setup(&r->work->bounces, false);
	reconcile_overtake(r, in, now);
	r->cause = (uint8_t)in->events.cause;
}

/* The driver works out the headroom of buffers that we have sized only when it is written to. */
static void note_speed(struct reconcile *r, const struct endpoint *self, uint32_t speed)
{
	if (speed && self->speed && speed != self->speed && self->driver->headroom &&
	    buffer_mode_of(self) != BUFFERS_KEEP && !policy_read_only(self->policy))
		r->work->ledger.stale |= ITEM_BIT(ITEM_HEADROOM);
}

/*
 * If the NIC already had the default values, no readback shows a reset, but the hardware has lost
 * its application entries all the same.
 */
static bool reset_unseen(const struct reconcile *r, const struct endpoint *self,
			 const struct nic_state *state)
{
	return has_quirk(self->driver, QUIRK_LINK_LOSS_RESETS) && !r->work->bounces.lost_by_us &&
	       self->link->up && state->values.pfc == 0 &&
	       ets_used_classes(&state->values.ets) == BIT(0);
}

enum cause reconcile_cause_of_readback(const struct reconcile *r, const struct endpoint *self,
				       const struct nic_state *state, bool announced)
{
	/* Another tool's MTU may drop the link too, but only a reset takes the DCB values along. */
	bool wiped = !values_equal(&r->nic->values, &state->values) || r->nic->mode != state->mode;

	if (announced)
		return CAUSE_TOOL;
	return r->reset_suspected && (wiped || reset_unseen(r, self, state)) ? CAUSE_RESET
									     : CAUSE_READBACK;
}

void reconcile_readback(struct reconcile *r, const struct reconcile_inputs *in,
			const struct nic_state *state, msec_t now)
{
	item_set arrived = arrivals(r->nic, state) | moved_by_other_member(r, state);
	bool changed = !nic_equal(r->nic, state);

	if (changed)
		tell_drifts(r, in, state, arrived);
	note_speed(r, &in->self, state->speed);
	remember_vanished_marks(r, state);
	nic_copy(&r->work->reading, state);
	if (r->work->round.phase == ROUND_READING)
		r->work->round.phase = ROUND_READY;
	r->work->errors.read = 0;
	r->read_at = earlier(r->read_at, now + read_interval(r, &in->self, now));
	if (in->events.cause != CAUSE_TOOL && in->self.link->up)
		r->reset_suspected = false;
	/*
	 * A reading after another tool's write cannot rule out a reset, so another follows at once.
	 */
	if (r->reset_suspected && in->self.link->up)
		r->read_at = now;
	if (in->events.cause == CAUSE_RESET)
		restore_after_reset(r, in, now);
	else if (changed)
		note_drift(r, in, arrived, now);
}
