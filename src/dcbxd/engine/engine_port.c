/* One port of core/ joined to its socket, its timer and the NIC process. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "dcbxd/engine/engine.h"
#include "dcbxd/engine/rx.h"
#include "kernel/packet.h"
#include "record/notes.h"
#include "util/alloc.h"

#define CLOCK_TICK 4

static void ask(const struct engine_port *managed, struct message message)
{
	message.index = managed->index;
	message.serial = managed->serial;
	outbox_send(&managed->engine->outbox, message);
}

/* A port tells its first events while it is still being made. */
const char *engine_port_name(const struct engine_port *managed)
{
	const struct link *link = u64map_find(&managed->engine->links, managed->index);

	return link->info.name;
}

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
		recording_frame(managed, RECORD_OUT, frame, false, engine_now());
}

static void perform(struct engine_port *managed, const struct port_actions *actions)
{
	if (actions->frame_len)
		send_frame(managed, (struct bytes){ actions->frame, actions->frame_len });
	if (actions->remember)
		memory_save(managed);
	if (actions->faults_changed) {
		recording_note(managed, note_faults(port_view(managed->port).faults, engine_now()));
		roster_note_faults(managed->engine,
				   u64map_find(&managed->engine->links, managed->index));
	}
	if (actions->survey)
		ask(managed, (struct message){ .type = MESSAGE_TAKE_SURVEY });
	if (actions->read)
		engine_port_read(managed);
	if (actions->count)
		ask(managed, (struct message){ .type = MESSAGE_READ_COUNTERS });
}

/* libevent's clock lags by up to a tick. A timer that still fires early is just armed again. */
static void arm_timer(struct engine_port *managed, msec_t deadline, msec_t now)
{
	msec_t wait = deadline > now ? deadline - now + CLOCK_TICK : 0;
	struct timeval timeout = engine_timeout(wait);

	if (deadline == managed->deadline)
		return;
	managed->deadline = deadline;
	if (deadline == NEVER)
		event_del(managed->timer);
	else
		event_add(managed->timer, &timeout);
}

void engine_port_poll(struct engine_port *managed)
{
	struct port_actions actions;
	msec_t now = engine_now();

	port_poll(managed->port, now, &actions);
	perform(managed, &actions);
	arm_timer(managed, actions.deadline, now);
	host_note(&managed->engine->host, &managed->in_host, actions.write, now);
	host_news_arm(managed->engine, now);
	arbiter_note(managed, actions.write);
}

static void on_timer(evutil_socket_t fd, short what, void *context)
{
	struct engine_port *managed = context;

	managed->deadline = NEVER;
	engine_read_host(managed->engine);
	engine_port_poll(managed);
}

static void on_event(void *context, const struct port_event *event)
{
	struct engine_port *managed = context;

	if (event->kind == EVENT_WRITE && event->level == LEVEL_ERROR) {
		json_t *note = note_new("failure");

		put(note, "message", json_string(event->message));
		recording_note(managed, note);
	}
	history_event(managed, event);
}

struct engine_port *engine_port_new(struct engine *engine, uint32_t index)
{
	struct engine_port *managed = allocate(sizeof(*managed));

	managed->engine = engine;
	managed->index = index;
	managed->serial = ++engine->last_serial;
	managed->deadline = NEVER;
	ask(managed, (struct message){ .type = MESSAGE_ATTACH });
	return managed;
}

void engine_port_read(struct engine_port *managed)
{
	ask(managed, (struct message){ .type = MESSAGE_READ });
}

/* The NIC process may hold a socket that we had no room to receive. */
void engine_port_retry(struct engine_port *managed)
{
	ask(managed, (struct message){ .type = MESSAGE_DETACH });
	managed->serial = ++managed->engine->last_serial;
	ask(managed, (struct message){ .type = MESSAGE_ATTACH });
}

static void start_port(struct link *link, const struct port_policy *policy,
		       const struct message *attached)
{
	struct engine *engine = link->managed->engine;
	struct memory memory = memory_recall(link, attached);
	const struct saved_state *saved = memory.remembered ? &memory.saved : NULL;
	const struct faults faults = roster_faults(link);

	log_line(engine->log, LEVEL_INFO, "%s: %s, driver %s%s", text_escaped(link->info.name).s,
		 policy->observe ? "observing" : "managing", text_escaped(link->info.driver).s,
		 link_has_nic(&link->info) ? "" : ", no NIC to program");
	link->managed->port = port_new(
		&(struct port_setup){
			.link = &link->info,
			.policy = policy,
			.host = &engine->host_info,
			.address = address_for(&engine->addresses, &link->info),
			.chassis = engine->chassis,
			.nic = link_has_nic(&link->info) ? &attached->state : NULL,
			.saved = saved,
			.faults = &faults,
			.observer = { on_event, link->managed },
		},
		engine_now());
	recording_begin(link->managed, saved, engine_now());
	saved_state_clear(&memory.saved);
}

void engine_port_start(struct link *link, struct delivery *attached)
{
	struct engine_port *managed = link->managed;
	struct engine *engine = managed->engine;
	unsigned error = attached->message.error ? attached->message.error : EMFILE;
	struct port_policy policy;

	if (attached->fd == NO_FD && error != ENODEV && error != managed->attach_error)
		log_line(engine->log, LEVEL_ERROR, "port-unmanaged: %s",
			 finding_port_unmanaged(link->info.name, error).evidence.s);
	managed->attach_error = attached->fd == NO_FD ? (uint16_t)error : 0;
	if (attached->fd == NO_FD || !link_policy(engine, &engine->config, link, &policy))
		return;
	managed->packet_fd = attached->fd;
	attached->fd = NO_FD;
	managed->timer = evtimer_new(engine->base, on_timer, managed);
	rx_start(managed);
	start_port(link, &policy, &attached->message);
	policy_clear(&policy);
	managed->in_host = (struct host_port){ managed->port, managed };
	host_add(&engine->host, &managed->in_host);
	managed->running = true;
	engine_port_poll(managed);
}

void engine_port_take_readback(struct engine_port *managed, const struct message *message)
{
	struct port *port = managed->port;

	if (message->error) {
		port_read_failed(port, message->error, engine_now());
	} else {
		const struct port_view view = port_view(port);

		if (!nic_identical(view.self.nic, &message->state))
			recording_note(managed,
				       note_nic(&view, &message->state, message->announced));
		port_set_nic(port, &message->state, message->announced, engine_now());
	}
	engine_port_poll(managed);
}

void engine_port_take_counters(struct engine_port *managed, struct bytes data)
{
	struct cursor c = cursor_over(data);
	struct counter_sample sample;

	take_into(&c, &sample, sizeof(sample));
	port_set_counters(managed->port, &sample, engine_now());
	recording_use(managed, false);
	engine_port_poll(managed);
}

void engine_port_take_survey(struct engine_port *managed, const struct survey *survey)
{
	port_set_survey(managed->port, survey, engine_now());
	recording_use(managed, true);
	engine_port_poll(managed);
}

void engine_port_take_lost_routes(struct engine_port *managed, struct bytes line)
{
	const char *taken;

	port_set_lost_routes(
		managed->port,
		text_of("%.*s", (int)line.len, line.len ? (const char *)line.data : "").s);
	taken = port_view(managed->port).restore_routes;
	recording_note(managed, note_lost_routes(taken ? taken : ""));
	engine_port_poll(managed);
}

void engine_port_free(struct engine_port *managed, bool say_goodbye)
{
	struct port_actions actions;

	if (managed->running) {
		port_finish(managed->port, say_goodbye, &actions, engine_now());
		perform(managed, &actions);
		host_remove(&managed->engine->host, &managed->in_host, engine_now());
		arbiter_forget(managed);
		port_free(managed->port);
		recorder_clear(&managed->recorder);
		history_clear(&managed->history);
		host_news_arm(managed->engine, engine_now());
		rx_stop(managed);
		event_free(managed->timer);
		close(managed->packet_fd);
	}
	/* At the end the NIC process closes all the sockets at once, which is much quicker. */
	if (!managed->engine->finishing)
		ask(managed, (struct message){ .type = MESSAGE_DETACH });
	free(managed);
}
