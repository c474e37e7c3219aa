#include "dcbxd/engine/engine.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "dcbxd/common/notify.h"
#include "dcbxd/engine/commands.h"
#include "dcbxd/engine/dry_run.h"
#include "dcbxd/engine/engine_port.h"
#include "dcbxd/engine/http.h"
#include "dcbxd/engine/poll.h"
#include "dcbxd/engine/ports.h"
#include "dcbxd/engine/sandbox.h"
#include "kernel/packet.h"
#include "util/alloc.h"

/* So that a storm of link events cannot starve frames and clients. */
#define MESSAGES_PER_TURN 64

static void stop(struct engine *engine, int status, bool say_goodbye)
{
	engine->status = status;
	engine->say_goodbye = say_goodbye;
	event_base_loopbreak(engine->base);
}

static void on_signal(evutil_socket_t number, short what, void *context)
{
	struct engine *engine = context;

	if (number == SIGHUP) {
		reload_request(engine, READ_FOR_RELOAD, NULL);
		return;
	}
	log_line(engine->log, LEVEL_INFO, "%s; the NICs are left as they are",
		 number == SIGUSR2 ? "exiting without an LLDP shutdown frame (SIGUSR2)"
				   : "exiting");
	stop(engine, EXIT_SUCCESS, number != SIGUSR2);
}

static void become_ready(struct engine *engine)
{
	size_t ports = 0;

	for (size_t i = 0; i < engine->links.count; i++)
		ports += engine_port_at(engine, i) != NULL;
	if (ports == 0)
		log_line(engine->log, LEVEL_WARNING,
			 "no port matches the policy yet; a glob matches only physical ports that "
			 "can do DCB or RoCE");
	reload_log_warnings(engine);
	log_line(engine->log, LEVEL_INFO, PACKAGE_STRING " is ready, on %zu port%s", ports,
		 ports == 1 ? "" : "s");
	engine->ready = true;
	control_open(engine->control);
	notify(engine->notify_fd, "READY=1");
	reload_take_sync(engine);
}

static void take_sync(struct engine *engine, uint32_t serial)
{
	if (serial == SYNC_PING)
		heartbeat_take_answer(engine);
	else if (serial == SYNC_DRY_RUN)
		dry_run_take_sync(engine);
	else if (serial == SYNC_SURVEYS)
		surveys_take_sync(engine);
	else if (engine->ready)
		reload_take_sync(engine);
	else
		become_ready(engine);
}

static void take_port_message(struct engine *engine, struct delivery *delivery)
{
	const struct message *message = &delivery->message;
	struct link *link = u64map_find(&engine->links, message->index);
	struct engine_port *managed = link ? link->managed : NULL;

	if (message->type == MESSAGE_UNMANAGED_STATE)
		dry_run_take_reading(engine, link, message);
	if (!managed || managed->serial != message->serial)
		return;
	if (!managed->running) {
		if (message->type == MESSAGE_ATTACHED)
			engine_port_start(link, delivery);
	} else if (message->type == MESSAGE_STATE) {
		engine_port_take_readback(managed, message);
	} else if (message->type == MESSAGE_REFRESHED) {
		surveys_take_reading(managed, message);
	} else if (message->type == MESSAGE_COUNTERS || message->type == MESSAGE_GLANCED) {
		engine_port_take_counters(managed, message->data, message->type == MESSAGE_GLANCED);
	} else if (message->type == MESSAGE_SAVED) {
		managed->save_error = message->error;
	} else if (message->type == MESSAGE_KEPT) {
		managed->keep_error = message->error;
	} else if (message->type == MESSAGE_SURVEY) {
		engine_port_take_survey(managed, &message->survey);
	} else if (message->type == MESSAGE_LOST_ROUTES) {
		engine_port_take_lost_routes(managed, message->data);
	}
}

void engine_take_message(struct engine *engine, struct delivery *delivery)
{
	const struct message *message = &delivery->message;

	switch (message->type) {
	case MESSAGE_LINK:
		ports_take_link(engine, &message->link);
		break;
	case MESSAGE_LINK_GONE:
		ports_take_link_gone(engine, message->index, message->error == EXDEV);
		break;
	case MESSAGE_DUMP_BEGIN:
		ports_begin_dump(engine);
		break;
	case MESSAGE_DUMP_END:
		ports_end_dump(engine, !message->error);
		break;
	case MESSAGE_ADDRESSES:
		ports_take_addresses(engine, message->data);
		break;
	case MESSAGE_POLICY_CHANGED:
		reload_request(engine, READ_FOR_RELOAD, NULL);
		break;
	case MESSAGE_ROSTER_SAVED:
		engine->roster.save_error = message->error;
		if (message->error)
			engine->roster.saved = 0;
		break;
	case MESSAGE_WHEREABOUTS:
		roster_take_whereabouts(engine, message->data);
		break;
	case MESSAGE_WRITE_DONE:
		poll_take_write_done(engine, &message->result);
		break;
	case MESSAGE_SYNC:
		take_sync(engine, message->serial);
		break;
	default:
		take_port_message(engine, delivery);
		break;
	}
}

static void on_channel(evutil_socket_t fd, short what, void *context)
{
	struct engine *engine = context;
	struct delivery delivery;
	unsigned error = 0;

	for (int i = 0; i < MESSAGES_PER_TURN && !(error = channel_receive(fd, &delivery)); i++) {
		engine_take_message(engine, &delivery);
		delivery_clear(&delivery);
		poll_ports(engine);
	}
	if (!error || error == EAGAIN)
		return;
	log_line(engine->log, LEVEL_ERROR, "the NIC process %s; exiting",
		 error == EBADMSG ? "sent a bad message" : "has died");
	stop(engine, EXIT_FAILURE, false);
}

/*
 * A precise timer would cost a system call at every turn of the loop, so the coarse clock stays:
 * see arm_timer(). A cached one would fire timers late.
 */
static struct event_base *new_base(void)
{
	struct event_config *config = event_config_new();
	struct event_base *base;

	event_config_set_flag(config, EVENT_BASE_FLAG_NO_CACHE_TIME | EVENT_BASE_FLAG_NOLOCK |
					      EVENT_BASE_FLAG_IGNORE_ENV);
	base = event_base_new_with_config(config);
	event_config_free(config);
	return base;
}

/* valgrind makes system calls of its own, which the filter would stop too. */
static void confine(const struct engine *engine)
{
	const char *preloaded = getenv("LD_PRELOAD");
	unsigned error;

	json_object_seed(0);
	error = preloaded && strstr(preloaded, "vgpreload") ? ENOTSUP : sandbox_enter();
	if (error)
		log_line(engine->log, LEVEL_WARNING,
			 "the engine runs without its seccomp filter: %s", strerror((int)error));
}

static void run_loop(struct engine *engine, int channel)
{
	static const int numbers[] = { SIGTERM, SIGINT, SIGUSR2, SIGHUP };
	struct event *events[COUNT_OF(numbers) + 1];
	sigset_t signals;

	sigemptyset(&signals);
	events[0] = event_new(engine->base, channel, EV_READ | EV_PERSIST, on_channel, engine);
	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		events[i + 1] = evsignal_new(engine->base, numbers[i], on_signal, engine);
		sigaddset(&signals, numbers[i]);
	}
	for (size_t i = 0; i < COUNT_OF(events); i++)
		event_add(events[i], NULL);
	confine(engine);
	/* main() has kept them blocked until now, and from the end of the loop they are again. */
	sigprocmask(SIG_UNBLOCK, &signals, NULL);
	event_base_dispatch(engine->base);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	for (size_t i = 0; i < COUNT_OF(events); i++)
		event_free(events[i]);
}

void engine_finish(struct engine *engine)
{
	engine->finishing = true;
	notify(engine->notify_fd, "STOPPING=1");
	control_free(engine->control);
	if (engine->http)
		http_free(engine->http);
	ports_clear(engine);
	poll_clear(engine);
	heartbeat_clear(&engine->heartbeat);
	roster_finish(engine);
	intent_note_links(&engine->intent);
	host_clear(&engine->host);
	surveys_clear(&engine->surveys);
	reload_clear(&engine->reload);
	config_clear(&engine->dry_run);
	/* The NIC process must not wait for us to read while we wait for it to. */
	shutdown(engine->outbox.channel, SHUT_RD);
	outbox_send(&engine->outbox, (struct message){ .type = MESSAGE_QUIT });
	outbox_finish(&engine->outbox);
	event_base_free(engine->base);
	config_clear(&engine->config);
	free(engine->addresses.address);
	free(engine->batch);
}

bool engine_init(struct engine *engine, const struct engine_start *start)
{
	*engine = (struct engine){
		.options = start->options,
		.log = &start->options->log,
		.config = start->config,
		.accounts = start->accounts,
		.notify_fd = start->notify_fd,
		.base = new_base(),
		.writing.wanted = start->wanted_write,
		.status = EXIT_FAILURE,
	};
	if (!engine->base) {
		log_line(engine->log, LEVEL_ERROR, "cannot set up the event loop: %s",
			 strerror(errno));
		config_clear(&engine->config);
		free((void *)start->roster.data);
		return false;
	}
	/* Not zeroed, so that only the pages that frames reach are ever touched. */
	engine->batch = resize(NULL, 1, sizeof(*engine->batch));
	engine_read_host(engine);
	evutil_make_socket_nonblocking(start->channel);
	outbox_init(&engine->outbox, engine->base, start->channel);
	poll_init(engine);
	reload_init(engine, start->opener_channel);
	engine->control = control_new(
		(struct control_setup){ engine->base, &engine->accounts, command_run, engine },
		start->control_fd);
	if (start->metrics_fd >= 0)
		engine->http = http_new((struct http_setup){ engine->base, metrics_must_wait,
							     engine_metrics, engine },
					start->metrics_fd);
	roster_init(engine, start->roster, start->machine);
	free((void *)start->roster.data);
	surveys_init(engine);
	heartbeat_start(engine);
	return true;
}

int engine_run(struct engine_start *start)
{
	struct engine engine;

	if (!engine_init(&engine, start))
		return EXIT_FAILURE;
	history_mark(&engine, true);
	run_loop(&engine, start->channel);
	history_mark(&engine, false);
	engine_finish(&engine);
	return engine.status;
}
