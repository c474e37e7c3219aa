#include "core/reconcile/saved.h"

#include "core/roce/buffers.h"

/* Only a driver that can fail unseen needs the entry, at the cost of a save for each. */
static struct nic_write write_to_remember(const struct reconcile *reconcile,
					  const struct endpoint *self)
{
	const struct nic_write *write = &reconcile->round.write;
	struct nic_write kept = { .item = write->item, .bounce = write->bounce, .raw = { 0 } };

	if (write->item == ITEM_APP && self->driver->note_attempt) {
		kept.app = write->app;
		kept.remove = write->remove;
		kept.repair = write->repair;
	}
	return kept;
}

struct saved_reconcile reconcile_save(const struct reconcile *reconcile,
				      const struct endpoint *self, msec_t now)
{
	struct saved_reconcile saved = {
		.index = self->link->index,
		.frame_size = reconcile->frame_size,
		.roce = reconcile->roce,
		.ledger = reconcile->ledger,
		.move = reconcile->move,
		.writing =
			reconcile->round.phase == ROUND_WRITING || reconcile->round.write_count > 0,
		.saved_at = later(now, 1),
		.gate = reconcile->gate,
		.bounces = reconcile->bounces,
		.bucket = reconcile->pace.starved ? reconcile->pace.bucket : (struct bucket){ 0 },
		.was_carrying = reconcile->was_carrying,
	};

	if (saved.writing) {
		saved.write = write_to_remember(reconcile, self);
		saved.carrier_downs =
			self->link->carrier_downs -
			reconcile->round.link_losses * (reconcile->round.phase == ROUND_WRITING);
	}
	return saved;
}

/* No deadline of ours lies further ahead than the window of the limit. */
static void move_deadlines(struct saved_reconcile *saved, msec_t from, msec_t to)
{
	struct bounces *bounces = &saved->bounces;
	msec_t *deadlines[BOUNCE_LIMIT + 5] = { &saved->gate.until, &saved->bucket.full_at,
						&bounces->recovering_until, &bounces->stopped_until,
						&bounces->expected_until };

	for (size_t i = 0; i < BOUNCE_LIMIT; i++)
		deadlines[5 + i] = &bounces->counted_until[i];
	for (size_t i = 0; i < COUNT_OF(deadlines); i++)
		*deadlines[i] = *deadlines[i] > from
					? to + earlier(*deadlines[i] - from, BOUNCE_WINDOW)
					: 0;
}

void saved_reconcile_move_clock(struct saved_reconcile *saved, msec_t now)
{
	if (!saved->saved_at)
		return;
	move_deadlines(saved, saved->saved_at, now);
	saved->saved_at = later(now, 1);
}

/*
 * A file from before the gate has no times, and only says whether writes had stopped. A file that
 * was saved later than now comes from before a reboot, so its deadlines are void.
 */
static struct saved_reconcile on_present_clock(const struct saved_reconcile *saved, msec_t now)
{
	struct saved_reconcile moved = *saved;

	if (!saved->saved_at)
		move_deadlines(&moved, 0, now);
	else
		move_deadlines(&moved, saved->saved_at > later(now, 1) ? NEVER : now, now);
	return moved;
}

static void recall_write(struct reconcile *reconcile, const struct reconcile_inputs *in,
			 const struct saved_reconcile *saved, msec_t now)
{
	bool recent = now < saved->saved_at + BOUNCE_TIME_MAX;

	reconcile_recall_write(reconcile, in, saved->write);
	if (recent && in->self.link->carrier_downs > saved->carrier_downs) {
		bounces_add(&reconcile->bounces, !reconcile->move.setup, now);
		reconcile->bounces.link_down = !in->self.link->up;
	} else if (recent && in->self.link->up && saved->write.bounce != BOUNCE_NONE) {
		reconcile->bounces.expected_until = now + BOUNCE_DELAY_MAX;
	}
}

/* Of a link that came up while no daemon ran, nobody knows when it did, so it counts as live. */
static void recall_gate(struct reconcile *reconcile, const struct reconcile_inputs *in,
			const struct saved_reconcile *saved, msec_t now)
{
	bool setting_up = saved->gate.state == GATE_LOSSY && saved->writing;

	if (saved->gate.state == GATE_FIRST_OFFER || setting_up)
		reconcile->gate = saved->gate;
	reconcile->bounces.link_down =
		!in->self.link->up && (saved->bounces.link_down || saved->bounces.expected_until);
	if (reconcile->bounces.link_down && saved->bounces.expected_until)
		bounces_add(&reconcile->bounces, !saved->move.setup, now);
	reconcile->was_carrying = saved->was_carrying;
	reconcile->move = saved->move;
	app_set_unshare(&reconcile->move.target.values.app);
	if (saved->writing)
		recall_write(reconcile, in, saved, now);
}

void reconcile_recall(struct reconcile *reconcile, const struct reconcile_inputs *in,
		      const struct saved_reconcile *file, msec_t now)
{
	const struct saved_reconcile moved = on_present_clock(file, now);
	const struct saved_reconcile *saved = &moved;
	bool sized_buffers = in->self.driver->headroom && buffer_mode_of(&in->self) != BUFFERS_KEEP;

	reconcile->roce.priority = saved->roce.priority;
	reconcile->roce.dscp = saved->roce.dscp;
	reconcile->roce.basis = saved->roce.basis;
	reconcile->frame_size = saved->frame_size;
	reconcile->bounces = saved->bounces;
	reconcile->pace.bucket = saved->bucket;
	if (saved->bucket.full_at) {
		pace_idle(&reconcile->pace);
		pace_change(&reconcile->pace, now);
	}
	ledger_copy(&reconcile->ledger, &saved->ledger);
	if (saved->index == in->self.link->index) {
		recall_gate(reconcile, in, saved, now);
		/* The first release left the headroom as the driver worked it out at link-down. */
		if (!saved->saved_at && sized_buffers && !policy_read_only(in->self.policy))
			reconcile->ledger.stale |= ITEM_BIT(ITEM_HEADROOM);
		return;
	}
	ledger_forget_hardware(&reconcile->ledger);
	reconcile->bounces.link_down = false;
	reconcile->bounces.may_restore = true;
	pace_idle(&reconcile->pace);
}
