/* Putting a port's present state to the planner and the gate. */
#include "core/reconcile/reconcile.h"

/* The bond may take this long to notice that the link had gone, and so that it is not back. */
#define BOND_MONITOR_TIME SECONDS(1)

const struct nic_work *reconcile_work(const struct reconcile *r)
{
	static const struct nic_work none;

	return r->work ? r->work : &none;
}

struct planning reconcile_planning(const struct reconcile *r, const struct endpoint *self)
{
	const struct nic_work *work = reconcile_work(r);

	return (struct planning){ .driver = self->driver,
				  .have = r->nic,
				  .ledger = &work->ledger,
				  .link_steady = self->link->up && !work->bounces.expected_until,
				  .bond_mtu_differs = r->bond.mtu_differs };
}

static const struct way_back *rolling_back(const struct reconcile *r)
{
	return r->hands == HANDS_ROLLING_BACK ? r->way_back : NULL;
}

struct goal reconcile_wanted(const struct reconcile *r, const struct reconcile_inputs *in)
{
	const struct commitment *commitment = &reconcile_work(r)->commitment;

	return goal_wanted(&(struct goal_inputs){
		in->self, in->negotiation, &commitment->goal,
		commitment->change[GROUP_ROCE].stage == STAGE_BEGUN,
		reconcile_planning(r, &in->self), r->bond.places, rolling_back(r) });
}

static msec_t bond_waits_until(const struct nic_work *work, const struct endpoint *self)
{
	msec_t until = work->bounces.recovering_until;

	if (work->round.claims_bond)
		return NEVER;
	if (self->link->up && (self->link->carrying || !work->bounces.was_carrying))
		until = earlier(until, self->up_since + BOND_MONITOR_TIME);
	return later(until, work->bounces.expected_until);
}

struct upkeep reconcile_upkeep(const struct reconcile *r, const struct endpoint *self)
{
	const struct nic_work *work = reconcile_work(r);
	const struct commitment *commitment = &work->commitment;

	return (struct upkeep){ &work->ledger,
				&r->use,
				&work->decision,
				&commitment->goal,
				&work->stats,
				&r->bond,
				&work->errors,
				r->roce,
				r->frame_size,
				.way_back = rolling_back(r),
				.hands = r->hands,
				.has_written = r->way_back && r->way_back->written,
				.in_round = work->round.phase != ROUND_NONE,
				.reading = work->round.phase == ROUND_READING,
				.admitted = commitment->change[GROUP_ROCE].stage != STAGE_NONE,
				.moving = commitment->change[GROUP_ROCE].stage == STAGE_BEGUN,
				.rate_limited = work->pace.starved,
				.bounce_expected = work->bounces.expected_until,
				.bouncing = work->bounces.link_down,
				.reset_suspected = r->reset_suspected,
				.held_since = r->held_since,
				.stopped_until = work->bounces.stopped_until,
				.bond_waits_until = bond_waits_until(work, self),
				.drifted_at = r->drifted_at,
				.drifted = r->drifted };
}

/*
 * Whether the limit on bounces applies. It does not while the link is down, unless another tool
 * keeps undoing our writes.
 */
static bool is_limited(const struct reconcile *r, const struct reconcile_inputs *in, bool link_live,
		       msec_t now)
{
	const struct dcb_values *oper = &in->negotiation->oper;
	bool restores = r->work->bounces.may_restore && !r->nic->values.pfc &&
			oper->has[FEATURE_PFC] && oper->pfc;

	return bounces_stopped(&r->work->bounces, now) &&
	       (reconcile_contested(r, now) || (link_live && !restores));
}

struct conditions reconcile_conditions(const struct reconcile *r, const struct reconcile_inputs *in,
				       msec_t now)
{
	bool link_live = in->self.link->up || r->work->bounces.lost_by_us;
	bool checks_mtu = link_live && !in->accepts_oversize && r->hands != HANDS_ROLLING_BACK;

	return (struct conditions){ .disruptive = in->self.policy->disruptive,
				    .use = use_state(&r->use, in->self.link->up, now),
				    .link_up = in->self.link->up,
				    .window_open = now < r->window_until,
				    .routes = &r->nic->routes,
				    .mtu_max = checks_mtu ? r->frame_size : 0,
				    .awaits_neighbor = checks_mtu && r->listen_until,
				    .last_member = r->use.last_member && in->self.link->up,
				    .bond_busy = now < r->bond.busy_until,
				    .paused = hands_are_off(r->hands) && !r->work->round.admitted,
				    .limited = is_limited(r, in, link_live, now) };
}

/* A guard that has come with a reload also binds what was committed before it. */
static void vet_commitment(struct reconcile *r, const struct port_policy *policy)
{
	const struct dcb_values *values = &r->work->commitment.goal.want.values;

	if (values->has[FEATURE_PFC] && values->pfc != r->nic->values.pfc &&
	    objects(check_guards(policy, values->pfc)))
		commitment_give_up(&r->work->commitment, GROUP_ROCE);
}

/* A switch that is being changed may name RoCE's new priority before it makes that lossless. */
static bool moves_roce(const struct reconcile *r, const struct goal *wanted)
{
	const struct app_set *entries = &wanted->want.values.app;

	return !roce_same_place(r->roce, wanted->roce) ||
	       (app_set_find(entries, SELECTOR_UDP, ROCE_V2_PORT) &&
		!app_set_has(entries,
			     (struct app_entry){ SELECTOR_UDP, r->roce.priority, ROCE_V2_PORT }));
}

/* Whether the port's use is `use` while RoCE is half moved, so that a new job would be lossy. */
static bool move_meets(const struct reconcile *r, const struct endpoint *self, enum use_state use,
		       msec_t now)
{
	return self->policy->disruptive != DISRUPTIVE_ALLOW &&
	       use_state(&r->use, self->link->up, now) == use &&
	       commitment_strands_jobs(&r->work->commitment, reconcile_planning(r, self));
}

/* A change that is stopped halfway, as by a job that has just started, goes back if it can. */
static void judge(struct reconcile *r, const struct reconcile_inputs *in, const struct goal *wanted,
		  msec_t now)
{
	struct commitment *commitment = &r->work->commitment;
	bool moves = in->carries_roce && moves_roce(r, wanted);
	struct decision_inputs question = { commitment,
					    wanted,
					    reconcile_planning(r, &in->self),
					    reconcile_conditions(r, in, now),
					    .moves_roce = moves,
					    .follows_port =
						    moves && wanted->roce.basis == BASIS_PARENT };

	commitment_follow(commitment, wanted, question.nic);
	if (!rolling_back(r))
		vet_commitment(r, in->self.policy);
	question.frozen = r->work->pace.starved ? commitment_items_at(commitment, STAGE_BEGUN) : 0;
	r->work->decision = decision_make(&question);
	if ((r->work->decision.stuck & group_items(GROUP_ROCE) ||
	     move_meets(r, &in->self, USE_BUSY, now)) &&
	    commitment_can_retreat(commitment, question.nic)) {
		commitment_retreat(commitment);
		r->work->decision = decision_make(&question);
	}
}

/* RoCE's place follows a goal once the items that define that place are written. */
static void locate_roce(struct reconcile *r, const struct reconcile_inputs *in)
{
	const struct goal *committed = &r->work->commitment.goal;
	item_set place = link_lacks_dcb(in->self.link)
				 ? ITEM_BIT(ITEM_TOS) | ITEM_BIT(ITEM_FUNCTION_TOS)
				 : ITEM_BIT(ITEM_PFC) | ITEM_BIT(ITEM_APP);

	if (r->work->commitment.change[GROUP_ROCE].stage == STAGE_BEGUN &&
	    committed->want.values.has[FEATURE_APP] &&
	    !(plan_differences(reconcile_planning(r, &in->self), &committed->want) & place))
		r->roce = committed->roce;
	if (r->hands != HANDS_ON && !link_lacks_dcb(in->self.link) &&
	    (rolling_back(r) || r->work->decision.differences & place))
		r->roce = roce_locate(in->self.policy, &r->nic->values.app, r->nic->values.pfc);
	else if (!(r->work->decision.differences & place) &&
		 (in->negotiation->oper.has[FEATURE_APP] || in->self.parent))
		r->roce = in->negotiation->roce;
}

void reconcile_review(struct reconcile *r, const struct reconcile_inputs *in, msec_t now)
{
	struct goal wanted = reconcile_wanted(r, in);

	app_set_unshare(&wanted.want.values.app);
	commitment_pass_time(&r->work->commitment, now);
	if (hands_are_off(r->hands) && !r->work->round.admitted)
		commitment_clear(&r->work->commitment);
	if (policy_read_only(in->self.policy)) {
		commitment_clear(&r->work->commitment);
		r->work->decision = (struct decision){ .withheld = ALL_ITEMS };
	}
	if (policy_read_only(in->self.policy) || r->work->round.admitted)
		r->work->decision.differences =
			plan_differences(reconcile_planning(r, &in->self), &wanted.want);
	else
		judge(r, in, &wanted, now);
	locate_roce(r, in);
	values_clear(&wanted.want.values);
}

/* A write is judged by all the harm that is left in its group's plan, and not by its own. */
static struct proposal proposal_for(const struct reconcile *r, const struct nic_write *write)
{
	enum group group = item_group(write->item);
	const struct progress *change = &r->work->commitment.change[group];

	return (struct proposal){ harm_sum(harm_of_write(write, r->nic),
					   r->work->decision.harm[group]),
				  change->stage == STAGE_ADMITTED &&
					  r->work->decision.judged_new & group_items(group),
				  change->waived };
}

bool reconcile_may_write(const struct reconcile *r, const struct reconcile_inputs *in,
			 const struct nic_write *write, msec_t now)
{
	const struct conditions conditions = reconcile_conditions(r, in, now);

	return !gate_judge(&conditions, proposal_for(r, write));
}

bool reconcile_next_write(const struct reconcile *r, const struct reconcile_inputs *in,
			  struct nic_write *write, msec_t now)
{
	struct planning nic = reconcile_planning(r, &in->self);
	struct proposal proposal;

	if (move_meets(r, &in->self, USE_BUSY, now) &&
	    commitment_can_retreat(&r->work->commitment, nic))
		return false;
	nic.want = &r->work->commitment.goal.want;
	nic.withheld = r->work->round.withheld;
	nic.round = &r->work->round;
	if (!plan_next(&nic, write) || !reconcile_may_write(r, in, write, now))
		return false;
	proposal = proposal_for(r, write);
	/* After a change's first write, only an interruption or a move needs another survey. */
	if (r->work->round.written & group_items(item_group(write->item)) && !r->work->round.failed)
		proposal.harm = harm_of_write(write, r->nic);
	write->proviso = gate_proviso(reconcile_conditions(r, in, now), proposal);
	write->proviso.unused |= move_meets(r, &in->self, USE_IDLE, now);
	write->proviso.octets_max = use_octets_max(&r->use, now);
	return true;
}
