#include "dcbxd/engine/poll.h"

#include <errno.h>

#include "dcbxd/engine/memory.h"
#include "dcbxd/engine/recording.h"
#include "kernel/packet.h"
#include "record/notes.h"

#define CLOCK_TICK 4

static void send_frame(struct engine_port *managed, struct bytes frame)
{
	unsigned error = packet_send(managed->packet_fd, frame);

	/* These only say that the link went down or away, which we are about to hear. */
	if (error && error != managed->send_error && error != ENETDOWN && error != ENXIO &&
	    error != ENOBUFS)
		log_line(managed->engine->log, LEVEL_WARNING, "%s: cannot send: %s",
			 text_escaped(port_link(managed->port)->name).s, strerror((int)error));
	managed->send_error = error;
	if (!error)
		recording_frame(managed, RECORD_OUT, frame, false, clock_now());
}

static void perform(struct engine_port *managed, const struct port_actions *actions)
{
	if (actions->frame_len)
		send_frame(managed, (struct bytes){ actions->frame, actions->frame_len });
	if (actions->remember)
		memory_save(managed);
	if (actions->faults_changed) {
		recording_note(managed, note_faults(port_view(managed->port).faults, clock_now()));
		roster_note_faults(managed->engine,
				   u64map_find(&managed->engine->links, managed->index));
	}
	if (actions->survey)
		engine_port_ask(managed, MESSAGE_TAKE_SURVEY);
	if (actions->read)
		engine_port_ask(managed, MESSAGE_READ);
	if (actions->count)
		engine_port_ask(managed, MESSAGE_READ_COUNTERS);
}

/* libevent's clock lags by up to a tick. A timer that still fires early is just armed again. */
static void arm_timer(struct engine_port *managed, msec_t deadline, msec_t now)
{
	msec_t wait = deadline > now ? deadline - now + CLOCK_TICK : 0;
	struct timeval timeout = timeval_of(wait);

	if (deadline == managed->deadline)
		return;
	managed->deadline = deadline;
	if (deadline == NEVER)
		event_del(managed->timer);
	else
		event_add(managed->timer, &timeout);
}

static void mark_clean(struct engine_port *managed)
{
	if (managed->dirty)
		TAILQ_REMOVE(&managed->engine->dirty, managed, next_dirty);
	managed->dirty = false;
}

static void poll_port(struct engine_port *managed)
{
	struct engine *engine = managed->engine;
	struct port_actions actions;
	msec_t now = clock_now();

	mark_clean(managed);
	port_poll(managed->port, now, &actions);
	perform(managed, &actions);
	arm_timer(managed, actions.deadline, now);
	host_note(&engine->host, &managed->in_host, actions.write, now);
	if (engine->writing.port == managed && port_write_withdrawn(managed->port))
		*engine->writing.wanted = 0;
}

void poll_ports(struct engine *engine)
{
	while (!TAILQ_EMPTY(&engine->dirty))
		poll_port(TAILQ_FIRST(&engine->dirty));
}

/* The port is polled first, because its state file must list the write before that is made. */
static void offer_turn(struct engine *engine, struct engine_port *managed)
{
	struct message request = { MESSAGE_WRITE, managed->index, managed->serial };
	struct writing *writing = &engine->writing;

	if (port_take_turn(managed->port, &request.write, clock_now())) {
		/* 0 stands for no write. */
		request.ticket = writing->last_ticket = writing->last_ticket % UINT32_MAX + 1;
		*writing->wanted = request.ticket;
		writing->busy = true;
		writing->port = managed;
	}
	poll_port(managed);
	if (request.ticket)
		outbox_send(&engine->outbox, request);
}

void poll_take_write_done(struct engine *engine, const struct write_result *result)
{
	struct engine_port *writer = engine->writing.port;

	engine->writing.busy = false;
	engine->writing.port = NULL;
	event_active(engine->after_input, EV_TIMEOUT, 0);
	if (!writer)
		return;
	port_write_done(writer->port, result, clock_now());
	engine_port_touch(writer);
}

static void tell_bond(void *owner, struct bond_view view)
{
	struct engine_port *managed = owner;

	recording_note(managed, note_bond(view, clock_now()));
	port_set_bond(managed->port, view, clock_now());
	engine_port_touch(managed);
}

static void tell_sibling(void *owner, struct sibling sibling)
{
	struct engine_port *managed = owner;

	recording_note(managed, note_sibling(&sibling));
	port_set_sibling(managed->port, sibling);
	engine_port_touch(managed);
}

static void tell_parent(void *owner, const struct parent_port *parent)
{
	struct engine_port *managed = owner;

	recording_note(managed, note_parent(parent));
	port_set_parent(managed->port, parent, clock_now());
	engine_port_touch(managed);
}

void poll_compare(struct engine *engine)
{
	if (!engine->host.compare_at)
		return;
	host_share_parents(&engine->host, tell_parent);
	poll_ports(engine);
	host_compare(&engine->host, tell_sibling);
	poll_ports(engine);
}

static void on_compare_timer(evutil_socket_t fd, short what, void *engine)
{
	poll_compare(engine);
}

static void on_after_input(evutil_socket_t fd, short what, void *context)
{
	struct engine *engine = context;
	struct host *host = &engine->host;

	poll_ports(engine);
	while (host->bonds_changed || (!engine->writing.busy && host->in_line > 0)) {
		if (host->bonds_changed)
			host_share_bonds(host, tell_bond, clock_now());
		else
			offer_turn(engine, host_next_turn(host));
		poll_ports(engine);
	}
	if (host->compare_at && !evtimer_pending(engine->compare_timer, NULL)) {
		struct timeval wait =
			timeval_of(host->compare_at - earlier(host->compare_at, clock_now()));

		evtimer_add(engine->compare_timer, &wait);
	}
}

void poll_last(struct engine_port *managed, bool say_goodbye)
{
	struct engine *engine = managed->engine;
	struct port_actions actions;

	mark_clean(managed);
	port_finish(managed->port, say_goodbye, &actions, clock_now());
	perform(managed, &actions);
	host_remove(&engine->host, &managed->in_host, clock_now());
	if (engine->writing.port == managed) {
		*engine->writing.wanted = 0;
		engine->writing.port = NULL;
	}
	event_active(engine->after_input, EV_TIMEOUT, 0);
}

void poll_init(struct engine *engine)
{
	TAILQ_INIT(&engine->dirty);
	engine->after_input = evtimer_new(engine->base, on_after_input, engine);
	engine->compare_timer = evtimer_new(engine->base, on_compare_timer, engine);
}

void poll_clear(struct engine *engine)
{
	event_free(engine->after_input);
	event_free(engine->compare_timer);
}
