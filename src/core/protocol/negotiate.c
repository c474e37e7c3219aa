#include "core/protocol/negotiate.h"

#include "core/model/describe.h"
#include "core/protocol/guard.h"

/* Several of lldpad's one-second ticks. */
#define ECHO_WAIT SECONDS(5)

void negotiation_clear(struct negotiation *n)
{
	values_clear(&n->local);
	values_clear(&n->learned);
	values_clear(&n->oper);
}

bool negotiation_has_reason(const struct negotiation *n, enum reason reason)
{
	for_each_feature(f) {
		if (n->feature[f].reason == reason)
			return true;
	}
	return false;
}

bool negotiation_awaits_priorities(const struct negotiation *n)
{
	return n->feature[FEATURE_PFC].reason == REASON_WAITING ||
	       n->feature[FEATURE_APP].reason == REASON_WAITING;
}

void negotiation_stop_waiting(struct negotiation *n)
{
	for_each_feature(f)
		n->feature[f].wait_until = 0;
}

void negotiation_excuse_silence(struct negotiation *n)
{
	n->patient = true;
}

void negotiation_begin(struct negotiation *n, const struct endpoint *self, msec_t now)
{
	bool in_use =
		self->nic->values.pfc || (!endpoint_goes_by_pfc(self) && nic_marks_roce(self->nic));
	bool waits = link_has_nic(self->link) && endpoint_negotiates(self) && self->link->up;

	for_each_feature(f)
		n->feature[f].wait_until =
			waits ? now + (in_use ? START_WAIT_LONG : START_WAIT) : 0;
}

struct objection check_guards(const struct port_policy *policy, uint8_t pfc)
{
	uint16_t lossy = policy->pfc_require & (uint8_t)~pfc;
	uint16_t paused = pfc & (uint8_t)~policy->pfc_allow;

	if (lossy)
		return (struct objection){ OBJECTION_REQUIRE, lossy, 0 };
	return (struct objection){ paused ? OBJECTION_ALLOW : OBJECTION_NONE, paused, 0 };
}

static struct objection check_fit(const struct negotiation *n, const struct endpoint *self,
				  const struct dcb_values *values, enum feature f)
{
	const struct dcb_values *learned = &n->learned;
	const struct dcb_values *ets = learned->has[FEATURE_ETS] ? learned : &self->policy->local;

	/* Until a first read succeeds, nothing is known against any value. */
	if (!self->link->can_dcb || f == FEATURE_APP || !values_any(&self->nic->values))
		return (struct objection){ 0 };
	if (f == FEATURE_ETS)
		return check_ets_fits(&values->ets, self->nic, self->driver);
	return check_pfc_fits(values->pfc, ets->has[FEATURE_ETS] ? &ets->ets : NULL, self->nic);
}

struct objection judge_value(const struct negotiation *n, const struct endpoint *self,
			     struct dcb_values *values, enum feature f)
{
	struct objection objection = { 0 };

	if (f == FEATURE_PFC)
		objection = check_guards(self->policy, values->pfc);
	else if (f == FEATURE_ETS)
		objection = ets_validate(&values->ets);
	return objects(objection) ? objection : check_fit(n, self, values, f);
}

static enum reason explain_absence(const struct negotiation *n, const struct negotiation_inputs *in,
				   enum feature f, msec_t now)
{
	const struct peer *peer = in->peer;

	if (now < n->feature[f].wait_until && !n->learned.has[f] &&
	    (n->local.has[f] || !peer->present))
		return REASON_WAITING;
	if (f == FEATURE_ETS && peer->offer.has_ets_config)
		return REASON_CONFIG_ONLY;
	return peer->speaks_dcbx ? REASON_NOT_OFFERED : REASON_NO_PEER;
}

void negotiation_let_go(struct negotiation *n, enum feature f)
{
	if (n->local.has[f])
		values_forget(&n->learned, f);
	n->feature[f].kept = n->learned.has[f];
}

static enum reason consider_absence(struct negotiation *n, const struct negotiation_inputs *in,
				    enum feature f, msec_t now)
{
	struct grace *grace = &n->feature[f].grace;
	enum grace_kind kind = in->peer->present ? GRACE_WITHDRAWN : GRACE_SILENT;

	if (n->learned.has[f] && !n->feature[f].kept) {
		grace_advance(grace, kind, in->self.link->up, now);
		if (grace->elapsed < grace_limit(n, &in->self, kind))
			return kind == GRACE_SILENT ? REASON_SILENT : REASON_WITHDRAWN;
	}
	negotiation_let_go(n, f);
	return explain_absence(n, in, f, now);
}

/*
 * lldpad breaks the tie the other way, so each end may copy the other at the same moment. When
 * our own former value comes back, we give the peer time to copy the new one instead.
 */
static bool is_echo(struct negotiation *n, uint8_t offered, msec_t now)
{
	if (!n->learned.has[FEATURE_PFC] || offered == n->learned.pfc || offered != n->pfc_before)
		return false;
	if (!n->echo_until)
		n->echo_until = now + ECHO_WAIT;
	return now < n->echo_until;
}

static enum reason consider_offer(struct negotiation *n, const struct negotiation_inputs *in,
				  struct dcb_values *offered, enum feature f, msec_t now)
{
	bool tie = f == FEATURE_PFC && in->peer->offer.pfc_willing;

	n->feature[f].wait_until = 0;
	if (tie && mac_compare(in->self.link->mac, in->peer->mac) <= 0) {
		values_forget(&n->learned, f);
		return REASON_TIE_WON;
	}
	n->feature[f].refusal = judge_value(n, &in->self, offered, f);
	if (objects(n->feature[f].refusal))
		return REASON_REFUSED;
	if (tie && is_echo(n, offered->pfc, now))
		return REASON_ECHO;
	if (f == FEATURE_PFC && !values_agree(&n->learned, offered, f))
		n->pfc_before = in->self.nic->values.pfc;
	values_take(&n->learned, offered, f);
	n->feature[f].kept = false;
	return tie ? REASON_TIE_LOST : REASON_ADOPTED;
}

static enum reason consider_cee_offer(struct negotiation *n, const struct negotiation_inputs *in,
				      struct dcb_values *offered, enum feature f, msec_t now)
{
	struct cee_flags flags = in->peer->offer.cee[f];

	if (!in->acknowledged)
		return !n->learned.has[f] && now < n->feature[f].wait_until ? REASON_WAITING
									    : REASON_UNACKNOWLEDGED;
	n->feature[f].wait_until = 0;
	if (flags.willing && !flags.repeated) {
		values_forget(&n->learned, f);
		return REASON_BOTH_WILLING;
	}
	if (!flags.error && !flags.repeated)
		return consider_offer(n, in, offered, f, now);
	n->feature[f].refusal.kind = flags.repeated ? OBJECTION_REPEATED : OBJECTION_PEER_ERROR;
	return REASON_REFUSED;
}

static enum reason consider(struct negotiation *n, const struct negotiation_inputs *in,
			    enum feature f, msec_t now)
{
	const struct offer *offer = &in->peer->offer;
	struct dcb_values *learned = &n->learned;
	struct dcb_values offered = offer->values; /* borrows the application entries */

	if (!in->self.policy->willing[f]) {
		values_forget(learned, f);
		return REASON_UNWILLING;
	}
	/* A guard that came with a reload also binds what was learned before it. */
	if (f == FEATURE_PFC && objects(check_guards(in->self.policy, learned->pfc)))
		values_forget(learned, f);
	if (in->peer->several)
		return REASON_SEVERAL_PEERS;
	if (!offered.has[FEATURE_ETS] && offer->has_ets_config &&
	    in->self.policy->ets_follow_config && !offer->ets_config.willing) {
		offered.has[FEATURE_ETS] = true;
		offered.ets = offer->ets_config.tables;
	}
	if (!offered.has[f])
		return consider_absence(n, in, f, now);
	return in->peer->cee ? consider_cee_offer(n, in, &offered, f, now)
			     : consider_offer(n, in, &offered, f, now);
}

static void learn(struct negotiation *n, const struct negotiation_inputs *in, enum feature f,
		  msec_t now)
{
	struct feature_state *state = &n->feature[f];

	state->refusal = (struct objection){ 0 };
	if (endpoint_firmware_owned(&in->self))
		state->reason = REASON_FIRMWARE;
	else if (!endpoint_negotiates(&in->self))
		state->reason = REASON_NO_DCB;
	else
		state->reason = (uint8_t)consider(n, in, f, now);
	if (state->reason != REASON_SILENT && state->reason != REASON_WITHDRAWN)
		state->grace.kind = GRACE_NONE;
	if (f == FEATURE_PFC && state->reason != REASON_ECHO)
		n->echo_until = 0;
}

static bool is_adopted(const struct feature_state *state)
{
	return state->reason == REASON_ADOPTED || state->reason == REASON_TIE_LOST;
}

/* Takes back what was adopted since `fallback`, and gives one reason for all of it. */
static void refuse_since(struct negotiation *n, const struct dcb_values *fallback,
			 struct refusal refusal)
{
	bool culprit_changed = !values_agree(&n->learned, fallback, refusal.culprit) ||
			       n->feature[refusal.culprit].reason == REASON_REFUSED;

	for_each_feature(f) {
		struct feature_state *state = &n->feature[f];

		if (!is_adopted(state) || values_agree(&n->learned, fallback, f))
			continue;
		values_take(&n->learned, fallback, f);
		state->reason = REASON_REFUSED;
		state->refusal = f == refusal.culprit || !culprit_changed
					 ? refusal.objection
					 : (struct objection){ OBJECTION_SAME_MOVE,
							       (uint16_t)refusal.culprit, 0 };
	}
}

/* Finds a refused feature without which the rest of the offer would move RoCE only halfway. */
static struct refusal find_broken_move(const struct negotiation *n,
				       const struct negotiation_inputs *in,
				       const struct guard_inputs *guarded,
				       const struct dcb_values *before)
{
	const struct dcb_values *offer = &in->peer->offer.values;
	struct dcb_values whole = n->learned; /* borrows the application entries */

	if (n->feature[FEATURE_PFC].reason == REASON_REFUSED)
		values_take(&whole, offer, FEATURE_PFC);
	if (n->feature[FEATURE_APP].reason == REASON_REFUSED)
		whole.app = offer->app;
	for_each_feature(f) {
		if (n->feature[f].reason == REASON_REFUSED &&
		    guard_binds_move(guarded, before, &whole, f))
			return (struct refusal){ { OBJECTION_SAME_MOVE, (uint16_t)f, 0 }, f };
	}
	return (struct refusal){ 0 };
}

/* Checks the learned values as a whole, since a reload may add a guard or a part may lapse. */
static void vet(struct negotiation *n, const struct negotiation_inputs *in,
		const struct dcb_values *before)
{
	static const struct dcb_values nothing;
	bool has_nic = in->self.link->can_dcb && values_any(&in->self.nic->values);
	struct guard_inputs guarded = { in->self.policy, in->self.nic,
					has_nic ? in->self.driver : NULL };
	struct refusal refusal = find_broken_move(n, in, &guarded, before);

	if (!objects(refusal.objection))
		refusal = guard_change(&guarded, before, &n->learned);
	if (objects(refusal.objection))
		refuse_since(n, before, refusal);
	n->vetted = true;
	if (!policy_manages_roce(in->self.policy) || !values_any(&n->learned))
		return;
	refusal = guard_change(&guarded, &nothing, &n->learned);
	/*
	 * Only when entries first arrive can we tell whether they move DSCP 0 onto RoCE's priority.
	 */
	if (!objects(refusal.objection) || (refusal.objection.kind == OBJECTION_ROCE_CROWDED &&
					    values_agree(before, &n->learned, FEATURE_APP)))
		return;
	refuse_since(n, &nothing, refusal);
	values_clear(&n->learned);
}

/* PFC's limit depends on ETS. */
static void learn_all(struct negotiation *n, const struct negotiation_inputs *in, msec_t now)
{
	const struct app_set *offered = &in->peer->offer.values.app;
	struct dcb_values before = n->learned;
	/* Entries that are offered again stay where they are, and need no copy. */
	bool borrowed = offered->count > 0 && app_set_equal(offered, &before.app);

	if (borrowed)
		before.app = *offered;
	else
		app_set_unshare(&before.app);
	learn(n, in, FEATURE_ETS, now);
	learn(n, in, FEATURE_PFC, now);
	learn(n, in, FEATURE_APP, now);
	if (!n->vetted || !values_equal(&before, &n->learned))
		vet(n, in, &before);
	if (!borrowed)
		app_set_clear(&before.app);
}

/* For the same protocol, entries written in the policy beat the peer's, and those beat derived
 * ones. */
static enum source resolve_apps(const struct negotiation *n, const struct endpoint *self,
				struct dcb_values *next)
{
	const struct dcb_values *learned = &n->learned;

	next->has[FEATURE_APP] = true;
	app_set_copy(&next->app, &self->policy->local.app);
	app_set_fill(&next->app, &learned->app);
	app_set_fill(&next->app, &n->local.app);
	if (learned->has[FEATURE_APP])
		return SOURCE_PEER;
	return next->app.count ? SOURCE_LOCAL : SOURCE_NONE;
}

static enum source resolve(struct negotiation *n, const struct endpoint *self,
			   struct dcb_values *next, enum feature f)
{
	struct feature_state *state = &n->feature[f];
	struct dcb_values local = n->local; /* borrows the application entries */

	state->unfit = (struct objection){ 0 };
	if (state->reason == REASON_WAITING || state->reason == REASON_FIRMWARE ||
	    state->reason == REASON_NO_DCB)
		return SOURCE_NONE;
	if (f == FEATURE_APP)
		return resolve_apps(n, self, next);
	if (n->learned.has[f]) {
		values_take(next, &n->learned, f);
		return SOURCE_PEER;
	}
	if (!local.has[f])
		return SOURCE_NONE;
	state->unfit = judge_value(n, self, &local, f);
	if (objects(state->unfit))
		return SOURCE_NONE;
	values_take(next, &local, f);
	return SOURCE_LOCAL;
}

/* Whether the gate may hold a new value, which the log then calls "wanted" and not "in force". */
static bool may_be_held(const struct endpoint *self)
{
	return link_has_nic(self->link) &&
	       (!self->simulated || self->recorded_use || policy_read_only(self->policy) ||
		self->policy->disruptive == DISRUPTIVE_HOLD);
}

static void tell_change(const struct negotiation *n, const struct negotiation_inputs *in,
			const struct dcb_values *next, enum feature f)
{
	const struct dcb_values *oper = &n->oper;
	struct text from = describe_value(oper, f);
	struct text to = describe_value(next, f);
	struct port_event event = { EVENT_CHANGE, LEVEL_INFO, .subject = feature_key(f),
				    .from = from.s, .to = to.s };

	if (f == FEATURE_APP && oper->app.count == 0 && next->app.count == 0)
		return;
	event_tell(in->events, event, "%s %s: %s%s. %s", feature_title(f),
		   in->limited || may_be_held(&in->self) ? "wanted" : "in force",
		   describe_feature(next, f).s,
		   oper->has[f] ? text_of("; was %s", describe_feature(oper, f).s).s : "",
		   describe_reason(n, &in->self, f).s);
}

static bool put_in_force(struct negotiation *n, const struct negotiation_inputs *in, enum feature f)
{
	struct dcb_values next = { 0 };
	bool changed;

	n->feature[f].source = (uint8_t)resolve(n, &in->self, &next, f);
	changed = !values_agree(&n->oper, &next, f);
	if (changed) {
		tell_change(n, in, &next, f);
		values_take(&n->oper, &next, f);
	}
	values_clear(&next);
	return changed;
}

bool negotiation_derive(struct negotiation *n, const struct endpoint *self)
{
	const struct dcb_values *pfc = n->oper.has[FEATURE_PFC] ? &n->oper : &self->nic->values;
	struct roce before = n->roce;

	n->roce = roce_locate_on(self, &n->learned.app, pfc->pfc);
	roce_derive(&n->local, self->policy, n->roce);
	return !roce_same_place(before, n->roce);
}

void negotiation_reload(struct negotiation *n, const struct endpoint *self)
{
	negotiation_derive(n, self);
	n->vetted = false;
}

/* RoCE's place depends on PFC and the entries, and the rest on RoCE's place. */
bool negotiate(struct negotiation *n, const struct negotiation_inputs *in, msec_t now)
{
	bool changed;

	if (in->peer->present)
		n->patient = false;
	learn_all(n, in, now);
	changed = put_in_force(n, in, FEATURE_PFC);
	changed |= negotiation_derive(n, &in->self);
	changed |= put_in_force(n, in, FEATURE_ETS);
	return put_in_force(n, in, FEATURE_APP) || changed;
}

msec_t negotiation_deadline(const struct negotiation *n, const struct endpoint *self, msec_t now)
{
	msec_t deadline = n->echo_until ? n->echo_until : NEVER;

	for_each_feature(f) {
		const struct feature_state *state = &n->feature[f];

		if (state->reason == REASON_WAITING)
			deadline = earlier(deadline, state->wait_until);
		deadline =
			earlier(deadline, grace_deadline(&state->grace,
							 grace_limit(n, self, state->grace.kind)));
	}
	return deadline;
}
