#include "core/saved_state.h"

#include "core/port.h"
#include "core/reconcile/want.h"
#include "util/hash.h"
#include "util/token_bucket.h"

/* Only a driver that can fail unseen needs the entry, at the cost of a save for each. */
static struct nic_write write_to_remember(const struct port *port)
{
	const struct nic_write *write = &port->reconcile.round.write;
	struct nic_write kept = { .item = write->item, .bounce = write->bounce, .raw = { 0 } };

	if (write->item == ITEM_APP && port->driver->note_attempt) {
		kept.app = write->app;
		kept.remove = write->remove;
		kept.repair = write->repair;
	}
	return kept;
}

struct saved_state port_saved_state(const struct port *port, msec_t now)
{
	const struct negotiation *n = &port->negotiation;
	const struct reconcile *reconcile = &port->reconcile;
	struct saved_state saved = {
		.chassis = port->chassis,
		.peer_id = port->peer.id,
		.dialect = port->peer.dialect,
		.index = port->link.index,
		.contested = port->peer.contested,
		.frame_size = reconcile->frame_size,
		.roce = reconcile->roce,
		.learned = n->learned,
		.local = n->oper,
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
		saved.write = write_to_remember(port);
		saved.carrier_downs =
			port->link.carrier_downs -
			reconcile->round.link_losses * (reconcile->round.phase == ROUND_WRITING);
	}
	for_each_feature(f)
		saved.local.has[f] = n->feature[f].source == SOURCE_LOCAL;
	return saved;
}

static uint64_t mix(uint64_t hash, const void *data, size_t len)
{
	return hash * 31 + fingerprint((struct bytes){ data, len });
}

static uint64_t mix_apps(uint64_t hash, const struct app_set *set)
{
	return mix(hash, set->entry, set->count * sizeof(*set->entry));
}

static uint64_t mix_values(uint64_t hash, const struct dcb_values *values)
{
	hash = mix(hash, values->has, sizeof(values->has));
	hash = mix(hash, &values->pfc, sizeof(values->pfc));
	return mix_apps(mix(hash, &values->ets, sizeof(values->ets)), &values->app);
}

static uint64_t mix_numbers(uint64_t hash, const uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		hash = (hash ^ numbers[i]) * 0x100000001b3U + (hash >> 32);
	return hash;
}

static uint64_t mix_ledger(uint64_t hash, const struct ledger *ledger)
{
	const uint64_t numbers[] = { ledger->strayed, ledger->stale, ledger->ecn_owned,
				     ledger->trust };

	hash = mix_apps(mix_apps(hash, &ledger->owned), &ledger->rejected);
	hash = mix_apps(mix_apps(hash, &ledger->doubtful), &ledger->displaced);
	return mix_numbers(hash, numbers, COUNT_OF(numbers));
}

static uint64_t mix_gate(uint64_t hash, const struct saved_state *saved)
{
	const struct bounces *bounces = &saved->bounces;
	const struct move *move = &saved->move;
	const uint64_t numbers[] = {
		saved->gate.state,
		saved->gate.until,
		saved->bucket.full_at,
		bounces->recovering_until,
		bounces->link_down,
		bounces->setup_changes,
		bounces->stopped_until,
		bounces->counted_until[BOUNCE_LIMIT - 1],
		bounces->may_restore,
		bounces->expected_until > 0,
		move->items,
		move->applied,
		move->begun,
		move->settings,
		move->target.roce.priority,
		move->target.roce.dscp,
		saved->writing,
		saved->write.item,
		saved->write.remove,
		saved->carrier_downs,
		saved->was_carrying,
	};

	if (move->items)
		hash = mix_values(mix(hash, &saved->write.app, sizeof(saved->write.app)),
				  &move->target.values);
	return mix_numbers(hash, numbers, COUNT_OF(numbers));
}

uint64_t saved_state_fingerprint(const struct saved_state *saved)
{
	const uint64_t numbers[] = { saved->dialect, saved->contested, saved->frame_size,
				     saved->roce.priority, saved->roce.dscp };
	uint64_t hash = mix(mix_numbers(saved->peer_id, numbers, COUNT_OF(numbers)),
			    &saved->chassis, MAC_LEN);

	hash = mix_values(mix_values(hash, &saved->learned), &saved->local);
	return mix_gate(mix_ledger(hash, &saved->ledger), saved);
}

/* No deadline of ours lies further ahead than the window of the limit. */
static void move_deadlines(struct saved_state *saved, msec_t from, msec_t to)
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

void saved_state_move_clock(struct saved_state *saved, msec_t now)
{
	if (!saved->saved_at)
		return;
	move_deadlines(saved, saved->saved_at, now);
	saved->saved_at = later(now, 1);
}

void saved_state_clear(struct saved_state *saved)
{
	values_clear(&saved->learned);
	values_clear(&saved->local);
	values_clear(&saved->move.target.values);
	ledger_clear(&saved->ledger);
}

/* With values from a peer, the policy's may have moved with RoCE, and cannot be compared. */
static bool wait_was_sat_out(const struct saved_state *saved, const struct dcb_values *local,
			     enum feature f)
{
	if (values_any(&saved->learned))
		return saved->local.has[f] || !local->has[f];
	return values_any(&saved->local) && values_agree(&saved->local, local, f);
}

static void recall_feature(struct port *port, const struct saved_state *saved, enum feature f)
{
	struct negotiation *n = &port->negotiation;
	struct dcb_values learned = saved->learned; /* borrows the application entries */

	/* PFC's limit depends on the ETS table, which is not in force yet; guards come later. */
	if (learned.has[f] && (f == FEATURE_PFC || !objects(judge_value(port, &learned, f))))
		values_take(&n->learned, &learned, f);
	if (wait_was_sat_out(saved, &n->local, f))
		n->feature[f].wait_until = 0;
}

/*
 * A file from before the gate has no times, and only says whether writes had stopped. A file that
 * was saved later than now comes from before a reboot, so its deadlines are void.
 */
static struct saved_state on_present_clock(const struct saved_state *saved, msec_t now)
{
	struct saved_state moved = *saved;

	if (!saved->saved_at)
		move_deadlines(&moved, 0, now);
	else
		move_deadlines(&moved, saved->saved_at > later(now, 1) ? NEVER : now, now);
	return moved;
}

static void recall_write(struct port *port, const struct saved_state *saved, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;
	bool recent = now < saved->saved_at + BOUNCE_TIME_MAX;

	reconcile_recall_write(port, saved->write);
	if (recent && port->link.carrier_downs > saved->carrier_downs) {
		bounces_add(&reconcile->bounces, !reconcile->move.setup, now);
		reconcile->bounces.link_down = !port->link.up;
	} else if (recent && port->link.up && saved->write.bounce != BOUNCE_NONE) {
		reconcile->bounces.expected_until = now + BOUNCE_DELAY_MAX;
	}
}

/* Of a link that came up while no daemon ran, nobody knows when it did, so it counts as live. */
static void recall_gate(struct port *port, const struct saved_state *saved, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;
	bool setting_up = saved->gate.state == GATE_LOSSY && saved->writing;

	if (saved->gate.state == GATE_FIRST_OFFER || setting_up)
		reconcile->gate = saved->gate;
	reconcile->bounces.link_down =
		!port->link.up && (saved->bounces.link_down || saved->bounces.expected_until);
	if (reconcile->bounces.link_down && saved->bounces.expected_until)
		bounces_add(&reconcile->bounces, !saved->move.setup, now);
	reconcile->was_carrying = saved->was_carrying;
	reconcile->move = saved->move;
	app_set_unshare(&reconcile->move.target.values.app);
	if (saved->writing)
		recall_write(port, saved, now);
}

static void recall_reconcile(struct port *port, const struct saved_state *saved, msec_t now)
{
	struct reconcile *reconcile = &port->reconcile;
	bool sized_buffers = port->driver->headroom && settings_buffer_mode(port) != BUFFERS_KEEP;

	reconcile->roce = saved->roce;
	reconcile->frame_size = saved->frame_size;
	reconcile->bounces = saved->bounces;
	reconcile->pace.bucket = saved->bucket;
	if (saved->bucket.full_at) {
		pace_idle(&reconcile->pace);
		pace_change(&reconcile->pace, now);
	}
	ledger_copy(&reconcile->ledger, &saved->ledger);
	if (saved->index == port->link.index) {
		recall_gate(port, saved, now);
		/* The release before the ledger left the headroom as it was worked out at
		 * link-down. */
		if (!saved->saved_at && sized_buffers && !port->policy.observe)
			reconcile->ledger.stale |= BIT(ITEM_HEADROOM);
		return;
	}
	ledger_forget_hardware(&reconcile->ledger);
	reconcile->bounces.link_down = false;
	reconcile->bounces.may_restore = true;
	pace_idle(&reconcile->pace);
}

void port_recall(struct port *port, const struct saved_state *file, msec_t now)
{
	const struct saved_state moved = on_present_clock(file, now);
	const struct saved_state *saved = &moved;

	port->chassis = saved->chassis;
	port->peer.id = saved->peer_id;
	port->peer.restarted = true;
	port->peer.dialect = saved->dialect;
	port->peer.cee = saved->dialect == DIALECT_CEE;
	port->peer.ieee_until = saved->dialect == DIALECT_IEEE ? NEVER : 0;
	port->negotiation.patient = true;
	port->peer.contested = saved->contested;
	recall_reconcile(port, saved, now);
	for_each_feature(f)
		recall_feature(port, saved, f);
}
