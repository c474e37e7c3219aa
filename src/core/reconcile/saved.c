#include "core/reconcile/reconcile.h"
#include "util/alloc.h"

/* Naming the entry costs a save for each, so it is named only where a restart needs it. */
static struct nic_write write_to_remember(const struct reconcile *r, const struct endpoint *self)
{
	const struct nic_write *write = &r->work->round.write;
	struct nic_write kept = { .item = write->item, .bounce = write->bounce, .raw = { 0 } };

	if (write->item == ITEM_APP &&
	    (self->driver->note_attempt ||
	     r->work->commitment.change[GROUP_ROCE].stage != STAGE_BEGUN)) {
		kept.app = write->app;
		kept.remove = write->remove;
		kept.repair = write->repair;
	}
	return kept;
}

struct saved_reconcile reconcile_save(const struct reconcile *r, const struct endpoint *self,
				      msec_t now)
{
	const struct nic_work *work = reconcile_work(r);
	struct saved_reconcile saved = {
		.index = self->link->index,
		.frame_size = r->frame_size,
		.roce = r->roce,
		.way_back = r->way_back ? *r->way_back : (struct way_back){ 0 },
		.hands = r->hands,
		.ledger = work->ledger,
		.commitment = work->commitment,
		.headroom_unknown = r->headroom_unknown && !self->speaking,
		.writing = work->round.phase == ROUND_WRITING || work->round.write_count > 0,
		.saved_at = later(now, 1),
		.window_until = r->window_until,
		.held_since = r->held_since,
		.bounces = work->bounces,
		.bucket = work->pace.starved ? work->pace.bucket : (struct bucket){ 0 },
	};

	saved.bounces.lost_by_us &= !self->link->up;
	if (r->held_since)
		saved.idle_at = use_has_sign(&r->use) ? NEVER : r->use.idle_at;
	if (saved.writing) {
		saved.write = write_to_remember(r, self);
		saved.carrier_downs =
			self->link->carrier_downs -
			work->round.link_losses * (work->round.phase == ROUND_WRITING);
	}
	return saved;
}

/* No deadline of ours is further ahead than BOUNCE_WINDOW, whatever a file says. */
static void move_deadline(msec_t *deadline, msec_t from, msec_t to)
{
	if (*deadline != NEVER || from == NEVER)
		*deadline = *deadline > from ? to + earlier(*deadline - from, BOUNCE_WINDOW) : 0;
}

static void move_deadlines(struct saved_reconcile *saved, msec_t from, msec_t to)
{
	struct bounces *bounces = &saved->bounces;
	msec_t *deadlines[] = { &saved->window_until,	    &saved->idle_at,
				&saved->bucket.full_at,	    &saved->commitment.applied_until,
				&bounces->recovering_until, &bounces->stopped_until,
				&bounces->expected_until };

	for (size_t i = 0; i < COUNT_OF(deadlines); i++)
		move_deadline(deadlines[i], from, to);
	for (size_t i = 0; i < BOUNCE_LIMIT; i++)
		move_deadline(&bounces->counted_until[i], from, to);
	saved->held_since = earlier(saved->held_since, to);
}

void saved_reconcile_move_clock(struct saved_reconcile *saved, msec_t now)
{
	if (!saved->saved_at)
		return;
	move_deadlines(saved, saved->saved_at, now);
	saved->saved_at = later(now, 1);
}

/*
 * A file of 0.1.0 has no times, and only says whether writes had stopped. A file that was saved
 * later than now comes from before a reboot, so its deadlines are void.
 */
static struct saved_reconcile on_present_clock(const struct saved_reconcile *saved, msec_t now)
{
	struct saved_reconcile moved = *saved;

	/* The link may have come up, or the NIC become lossless, at any time since. */
	if (moved.window_until == NEVER)
		moved.window_until = saved->saved_at + FIRST_OFFER_TIME;
	if (moved.idle_at == NEVER)
		moved.idle_at = now + IDLE_TIME;
	if (!saved->saved_at)
		move_deadlines(&moved, 0, now);
	else
		move_deadlines(&moved, saved->saved_at > later(now, 1) ? NEVER : now, now);
	return moved;
}

static void recall_commitment(struct reconcile *r, const struct reconcile_inputs *in,
			      const struct saved_reconcile *saved)
{
	struct goal derived = saved->commitment.goal;

	r->work->commitment = saved->commitment;
	commitment_unshare(&r->work->commitment);
	goal_add_settings(&derived, &(struct goal_inputs){ in->self, in->negotiation,
							   &r->work->commitment.goal, false,
							   reconcile_planning(r, &in->self) });
	goal_take(&r->work->commitment.goal, &derived, saved->to_derive);
}

static void recall_bounce(struct reconcile *r, const struct link_info *link,
			  const struct saved_reconcile *saved, msec_t now)
{
	bool recent = saved->writing && now < saved->saved_at + BOUNCE_TIME_MAX;

	if ((recent && link->carrier_downs > saved->carrier_downs) ||
	    (!link->up && saved->bounces.expected_until)) {
		bounces_add(&r->work->bounces, false, now);
		bounces_link_lost(&r->work->bounces, true, false);
	} else if (recent && link->up && saved->write.bounce != BOUNCE_NONE) {
		bounces_expect(&r->work->bounces, now + BOUNCE_DELAY_MAX);
	}
	if (link->up)
		bounces_link_back(&r->work->bounces);
}

static void recall_hands(struct reconcile *r, const struct saved_reconcile *saved)
{
	r->hands = saved->hands;
	if (!goal_items(&saved->way_back.had) && saved->hands != HANDS_ROLLING_BACK)
		return;
	r->way_back = allocate(sizeof(*r->way_back));
	way_back_copy(r->way_back, &saved->way_back);
}

void reconcile_recall(struct reconcile *r, const struct reconcile_inputs *in,
		      const struct saved_reconcile *file, msec_t now)
{
	const struct saved_reconcile saved = on_present_clock(file, now);

	if (saved.index)
		r->roce = (struct roce){ saved.roce.priority, saved.roce.dscp, r->roce.cnp_priority,
					 saved.roce.basis };
	if (file->saved_at <= later(now, 1))
		recall_hands(r, &saved);
	else if (saved.hands != HANDS_ON && saved.hands != HANDS_TESTING)
		r->hands = HANDS_OFF;
	if (!r->work)
		return;
	r->frame_size = saved.frame_size;
	r->held_since = saved.held_since;
	r->work->bounces = saved.bounces;
	r->work->pace.bucket = saved.bucket;
	ledger_copy(&r->work->ledger, &saved.ledger);
	recall_commitment(r, in, &saved);
	if (saved.index != in->self.link->index) {
		ledger_forget_hardware(&r->work->ledger);
		bounces_link_lost(&r->work->bounces, false, false);
		return;
	}
	/* 0.1.0 left the headroom as the driver worked it out while the link was down. */
	r->headroom_unknown = saved.headroom_unknown || !saved.saved_at;
	r->window_until = saved.window_until;
	r->use.idle_at = saved.idle_at;
	if (saved.writing)
		reconcile_recall_write(r, &in->self, saved.write);
	recall_bounce(r, in->self.link, &saved, now);
	if (saved.bucket.full_at && !commitment_items_at(&r->work->commitment, STAGE_BEGUN))
		pace_idle(&r->work->pace);
	if (saved.bucket.full_at)
		pace_change(&r->work->pace, now);
}
