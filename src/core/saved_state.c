#include "core/saved_state.h"

#include "core/port.h"
#include "core/reconcile/want.h"
#include "util/hash.h"
#include "util/token_bucket.h"

/* Only a driver that can fail unseen needs the entry, at the cost of a save for each. */
static struct nic_write write_to_remember(const struct port *port)
{
	const struct nic_write *write = &port->program.round.write;
	struct nic_write kept = { .item = write->item, .bounce = write->bounce, .raw = { 0 } };

	if (write->item == ITEM_APP && port->driver->note_attempt) {
		kept.app = write->app;
		kept.remove = write->remove;
		kept.repair = write->repair;
	}
	return kept;
}

struct port_memory port_memory(const struct port *port, msec_t now)
{
	const struct negotiation *n = &port->negotiation;
	const struct program *program = &port->program;
	struct port_memory memory = {
		.chassis = port->chassis,
		.peer_id = port->peer.id,
		.dialect = port->peer.dialect,
		.index = port->link.index,
		.contested = port->peer.contested,
		.frame_size = program->frame_size,
		.roce = program->roce,
		.learned = n->learned,
		.local = n->oper,
		.ledger = program->ledger,
		.move = program->move,
		.writing = program->round.phase == ROUND_WRITING || program->round.write_count > 0,
		.saved_at = later(now, 1),
		.gate = program->gate,
		.bounces = program->bounces,
		.bucket = program->pace.starved ? program->pace.bucket : (struct bucket){ 0 },
		.was_carrying = program->was_carrying,
	};

	if (memory.writing) {
		memory.write = write_to_remember(port);
		memory.carrier_downs =
			port->link.carrier_downs -
			program->round.link_losses * (program->round.phase == ROUND_WRITING);
	}
	for_each_feature(f)
		memory.local.has[f] = n->feature[f].source == SOURCE_LOCAL;
	return memory;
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

static uint64_t mix_gate(uint64_t hash, const struct port_memory *memory)
{
	const struct bounces *bounces = &memory->bounces;
	const struct move *move = &memory->move;
	const uint64_t numbers[] = {
		memory->gate.state,
		memory->gate.until,
		memory->bucket.full_at,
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
		memory->writing,
		memory->write.item,
		memory->write.remove,
		memory->carrier_downs,
		memory->was_carrying,
	};

	if (move->items)
		hash = mix_values(mix(hash, &memory->write.app, sizeof(memory->write.app)),
				  &move->target.values);
	return mix_numbers(hash, numbers, COUNT_OF(numbers));
}

uint64_t memory_fingerprint(const struct port_memory *memory)
{
	const uint64_t numbers[] = { memory->dialect, memory->contested, memory->frame_size,
				     memory->roce.priority, memory->roce.dscp };
	uint64_t hash = mix(mix_numbers(memory->peer_id, numbers, COUNT_OF(numbers)),
			    &memory->chassis, MAC_LEN);

	hash = mix_values(mix_values(hash, &memory->learned), &memory->local);
	return mix_gate(mix_ledger(hash, &memory->ledger), memory);
}

/* No deadline of ours lies further ahead than the window of the limit. */
static void move_deadlines(struct port_memory *memory, msec_t from, msec_t to)
{
	struct bounces *bounces = &memory->bounces;
	msec_t *deadlines[BOUNCE_LIMIT + 5] = { &memory->gate.until, &memory->bucket.full_at,
						&bounces->recovering_until, &bounces->stopped_until,
						&bounces->expected_until };

	for (size_t i = 0; i < BOUNCE_LIMIT; i++)
		deadlines[5 + i] = &bounces->counted_until[i];
	for (size_t i = 0; i < COUNT_OF(deadlines); i++)
		*deadlines[i] = *deadlines[i] > from
					? to + earlier(*deadlines[i] - from, BOUNCE_WINDOW)
					: 0;
}

void memory_move_clock(struct port_memory *memory, msec_t now)
{
	if (!memory->saved_at)
		return;
	move_deadlines(memory, memory->saved_at, now);
	memory->saved_at = later(now, 1);
}

void memory_clear(struct port_memory *memory)
{
	values_clear(&memory->learned);
	values_clear(&memory->local);
	values_clear(&memory->move.target.values);
	ledger_clear(&memory->ledger);
}

/* With values from a peer, the policy's may have moved with RoCE, and cannot be compared. */
static bool wait_was_sat_out(const struct port_memory *memory, const struct dcb_values *local,
			     enum feature f)
{
	if (values_any(&memory->learned))
		return memory->local.has[f] || !local->has[f];
	return values_any(&memory->local) && values_agree(&memory->local, local, f);
}

static void recall_feature(struct port *port, const struct port_memory *memory, enum feature f)
{
	struct negotiation *n = &port->negotiation;
	struct dcb_values learned = memory->learned; /* borrows the application entries */

	/* PFC's limit depends on the ETS table, which is not in force yet; guards come later. */
	if (learned.has[f] && (f == FEATURE_PFC || !objects(judge_value(port, &learned, f))))
		values_take(&n->learned, &learned, f);
	if (wait_was_sat_out(memory, &n->local, f))
		n->feature[f].wait_until = 0;
}

/*
 * A file from before the gate has no times, and only says whether writes had stopped. A file that
 * was saved later than now comes from before a reboot, so its deadlines are void.
 */
static struct port_memory on_present_clock(const struct port_memory *memory, msec_t now)
{
	struct port_memory moved = *memory;

	if (!memory->saved_at)
		move_deadlines(&moved, 0, now);
	else
		move_deadlines(&moved, memory->saved_at > later(now, 1) ? NEVER : now, now);
	return moved;
}

static void recall_write(struct port *port, const struct port_memory *memory, msec_t now)
{
	struct program *program = &port->program;
	bool recent = now < memory->saved_at + BOUNCE_TIME_MAX;

	program_recall_write(port, memory->write);
	if (recent && port->link.carrier_downs > memory->carrier_downs) {
		bounces_add(&program->bounces, !program->move.setup, now);
		program->bounces.link_down = !port->link.up;
	} else if (recent && port->link.up && memory->write.bounce != BOUNCE_NONE) {
		program->bounces.expected_until = now + BOUNCE_DELAY_MAX;
	}
}

/* Of a link that came up while no daemon ran, nobody knows when it did, so it counts as live. */
static void recall_gate(struct port *port, const struct port_memory *memory, msec_t now)
{
	struct program *program = &port->program;
	bool setting_up = memory->gate.state == GATE_LOSSY && memory->writing;

	if (memory->gate.state == GATE_FIRST_OFFER || setting_up)
		program->gate = memory->gate;
	program->bounces.link_down =
		!port->link.up && (memory->bounces.link_down || memory->bounces.expected_until);
	if (program->bounces.link_down && memory->bounces.expected_until)
		bounces_add(&program->bounces, !memory->move.setup, now);
	program->was_carrying = memory->was_carrying;
	program->move = memory->move;
	app_set_unshare(&program->move.target.values.app);
	if (memory->writing)
		recall_write(port, memory, now);
}

static void recall_program(struct port *port, const struct port_memory *memory, msec_t now)
{
	struct program *program = &port->program;
	bool sized_buffers = port->driver->headroom && settings_buffer_mode(port) != BUFFERS_KEEP;

	program->roce = memory->roce;
	program->frame_size = memory->frame_size;
	program->bounces = memory->bounces;
	program->pace.bucket = memory->bucket;
	if (memory->bucket.full_at) {
		pace_idle(&program->pace);
		pace_change(&program->pace, now);
	}
	ledger_copy(&program->ledger, &memory->ledger);
	if (memory->index == port->link.index) {
		recall_gate(port, memory, now);
		/* The release before the ledger left the headroom as it was worked out at
		 * link-down. */
		if (!memory->saved_at && sized_buffers && !port->policy.observe)
			program->ledger.stale |= BIT(ITEM_HEADROOM);
		return;
	}
	ledger_forget_hardware(&program->ledger);
	program->bounces.link_down = false;
	program->bounces.may_restore = true;
	pace_idle(&program->pace);
}

void port_recall(struct port *port, const struct port_memory *saved, msec_t now)
{
	const struct port_memory moved = on_present_clock(saved, now);
	const struct port_memory *memory = &moved;

	port->chassis = memory->chassis;
	port->peer.id = memory->peer_id;
	port->peer.restarted = true;
	port->peer.dialect = memory->dialect;
	port->peer.cee = memory->dialect == DIALECT_CEE;
	port->peer.ieee_until = memory->dialect == DIALECT_IEEE ? NEVER : 0;
	port->negotiation.patient = true;
	port->peer.contested = memory->contested;
	recall_program(port, memory, now);
	for_each_feature(f)
		recall_feature(port, memory, f);
}
