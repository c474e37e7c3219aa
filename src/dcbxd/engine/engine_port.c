#include "dcbxd/engine/engine_port.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "dcbxd/engine/memory.h"
#include "dcbxd/engine/poll.h"
#include "dcbxd/engine/recording.h"
#include "dcbxd/engine/rx.h"
#include "record/notes.h"
#include "util/alloc.h"

static void on_timer(evutil_socket_t fd, short what, void *context)
{
	struct engine_port *managed = context;

	managed->deadline = NEVER;
	engine_read_host(managed->engine);
	engine_port_touch(managed);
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

static void ask_to_attach(const struct engine_port *managed)
{
	const struct link *link = u64map_find(&managed->engine->links, managed->index);

	outbox_send(&managed->engine->outbox,
		    (struct message){ MESSAGE_ATTACH, managed->index, managed->serial,
				      .follows = link->info.leader });
}

struct engine_port *engine_port_new(struct engine *engine, uint32_t index)
{
	struct engine_port *managed = allocate(sizeof(*managed));

	managed->engine = engine;
	managed->index = index;
	managed->serial = ++engine->last_serial;
	managed->deadline = NEVER;
	ask_to_attach(managed);
	return managed;
}

/* The NIC process may hold a socket that we had no room to receive. */
void engine_port_retry(struct engine_port *managed)
{
	engine_port_ask(managed, MESSAGE_DETACH);
	managed->serial = ++managed->engine->last_serial;
	ask_to_attach(managed);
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
			.pool = &engine->pool,
			.observer = { on_event, link->managed },
		},
		clock_now());
	recording_begin(link->managed, saved, clock_now());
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
	engine_port_touch(managed);
}

void engine_port_take_readback(struct engine_port *managed, const struct message *message)
{
	struct port *port = managed->port;

	if (message->error) {
		port_read_failed(port, message->error, clock_now());
	} else {
		const struct port_view view = port_view(port);

		if (!nic_identical(view.self.nic, &message->state))
			recording_note(managed,
				       note_nic(&view, &message->state, message->announced));
		port_set_nic(port, &message->state, message->announced, clock_now());
	}
	engine_port_touch(managed);
}

void engine_port_take_counters(struct engine_port *managed, struct bytes data, bool glance)
{
	struct cursor c = cursor_over(data);
	struct counter_reading reading;

	take_into(&c, &reading, sizeof(reading));
	if (glance) {
		port_set_glance(managed->port, &reading);
		return;
	}
	port_set_counters(managed->port, &reading, clock_now());
	recording_use(managed, false);
	engine_port_touch(managed);
}

void engine_port_take_survey(struct engine_port *managed, const struct survey *survey)
{
	port_set_survey(managed->port, survey, clock_now());
	recording_use(managed, true);
	engine_port_touch(managed);
}

void engine_port_take_lost_routes(struct engine_port *managed, struct bytes line)
{
	const char *taken;

	port_set_lost_routes(
		managed->port,
		text_of("%.*s", (int)line.len, line.len ? (const char *)line.data : "").s);
	taken = port_view(managed->port).restore_routes;
	recording_note(managed, note_lost_routes(taken ? taken : ""));
	engine_port_touch(managed);
}

void engine_port_free(struct engine_port *managed, bool say_goodbye)
{
	struct link *link = u64map_find(&managed->engine->links, managed->index);

	if (managed->running && link && !managed->engine->finishing)
		link->left_written = port_view(managed->port).upkeep.has_written;
	if (managed->running) {
		poll_last(managed, say_goodbye);
		port_free(managed->port);
		recorder_clear(&managed->recorder);
		history_clear(&managed->history);
		rx_stop(managed);
		event_free(managed->timer);
		close(managed->packet_fd);
	}
	/* At the end the NIC process closes all the sockets at once, which is much quicker. */
	if (!managed->engine->finishing)
		engine_port_ask(managed, MESSAGE_DETACH);
	free(managed);
}
