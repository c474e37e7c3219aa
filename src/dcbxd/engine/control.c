#include "dcbxd/engine/control.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/socket.h>

#include "dcbxd/engine/acceptor.h"
#include "report/json.h"
#include "util/alloc.h"
#include "util/u64map.h"

#define GROUPS_MAX 1024
#define STRING(number) #number
#define REPLY_START(version) "{\"version\":" STRING(version)

struct client {
	LIST_ENTRY(client) next;
	struct control *control;
	struct bufferevent *stream;
	uid_t uid;
	pid_t pid;
	bool privileged;
	bool input_ended, closing;
	size_t listed;
	uint64_t awaits; /* the token of an answer that comes later, or 0 */
	bool postponed, was_postponed;
	bool monitoring;
	struct u64map watched; /* the links that it monitors; empty for all */
};

struct control {
	struct control_setup setup;
	struct acceptor acceptor;
	size_t monitors;
	LIST_HEAD(, client) clients;
};

bool client_may_change(const struct client *client)
{
	return client->privileged;
}

uint32_t client_pid(const struct client *client)
{
	return (uint32_t)client->pid;
}

static struct evbuffer *output_of(const struct client *client)
{
	return bufferevent_get_output(client->stream);
}

static int append(const char *text, size_t len, void *context)
{
	struct client *client = context;

	client->closing |= evbuffer_get_length(output_of(client)) > CLIENT_OUTPUT_MAX;
	return client->closing ? -1 : evbuffer_add(output_of(client), text, len);
}

static void append_text(struct client *client, const char *text)
{
	append(text, strlen(text), client);
}

static void append_json(struct client *client, json_t *json, size_t flags)
{
	json_dump_callback(json, append, client, JSON_COMPACT | JSON_ENCODE_ANY | flags);
	json_decref(json);
}

void client_reply(struct client *client, json_t *fields)
{
	append_text(client, REPLY_START(PROTOCOL_VERSION) ",");
	append_json(client, fields, JSON_EMBED);
	append_text(client, "}\n");
}

void client_fail(struct client *client, const char *code, const char *format, ...)
{
	va_list args;
	json_t *message;

	va_start(args, format);
	message = json_vsprintf(format, args);
	va_end(args);
	client_reply(client, json_pack("{s{ss so}}", "error", "code", code, "message", message));
}

void client_begin_list(struct client *client, const char *key)
{
	append_text(client, text_of(REPLY_START(PROTOCOL_VERSION) ",\"%s\":[", key).s);
	client->listed = 0;
}

void client_add(struct client *client, json_t *element)
{
	if (client->listed++ > 0)
		append_text(client, ",");
	append_json(client, element, 0);
}

void client_end_list(struct client *client, json_t *fields)
{
	append_text(client, fields ? "]," : "]");
	if (fields)
		append_json(client, fields, JSON_EMBED);
	append_text(client, "}\n");
}

static void client_free(struct client *client)
{
	LIST_REMOVE(client, next);
	client->control->monitors -= client->monitoring;
	u64map_clear(&client->watched);
	bufferevent_free(client->stream);
	free(client);
}

void client_wait_for(struct client *client, uint64_t token)
{
	client->awaits = token;
}

struct client *control_resume(struct control *control, uint64_t token)
{
	struct client *client;

	LIST_FOREACH(client, &control->clients, next) {
		if (client->awaits == token) {
			client->awaits = 0;
			return client;
		}
	}
	return NULL;
}

void client_monitor(struct client *client, const uint32_t *indices, size_t count)
{
	for (size_t i = 0; i < count; i++)
		u64map_insert(&client->watched, indices[i], client);
	client->monitoring = true;
	client->control->monitors++;
	client_reply(client, json_pack("{sb}", "monitoring", true));
	bufferevent_set_timeouts(client->stream, NULL, &(struct timeval){ CLIENT_IDLE_SECONDS, 0 });
}

bool control_has_monitors(const struct control *control)
{
	return control->monitors > 0;
}

void control_broadcast(struct control *control, uint32_t index, json_t *event)
{
	struct client *client;

	LIST_FOREACH(client, &control->clients, next) {
		if (!client->monitoring || client->closing ||
		    (client->watched.count && !u64map_find(&client->watched, index)))
			continue;
		if (evbuffer_get_length(output_of(client)) < MONITOR_BACKLOG_MAX) {
			client_reply(client, json_pack("{sO}", "event", event));
		} else {
			client_fail(client, "busy", "this monitor has fallen too far behind");
			client->closing = true;
		}
	}
	json_decref(event);
}

/* Answers the next line. False if there is no whole one yet. */
static bool answer_line(struct client *client)
{
	struct evbuffer *input = bufferevent_get_input(client->stream);
	struct evbuffer_ptr end = evbuffer_search(input, "\n", 1, NULL);
	size_t len = end.pos >= 0 ? (size_t)end.pos + 1 : evbuffer_get_length(input);

	if (len > REQUEST_MAX) {
		client_fail(client, "too-large", "a request is one line of at most %d bytes",
			    REQUEST_MAX);
		client->closing = true;
		return true;
	}
	if (end.pos < 0 && !(client->input_ended && len > 0))
		return false;
	client->control->setup.answer(
		client->control->setup.context, client,
		(struct bytes){ evbuffer_pullup(input, (ev_ssize_t)len), len });
	if (!client->postponed)
		evbuffer_drain(input, len);
	client->was_postponed = client->postponed;
	return true;
}

/*
 * One request at a time: the next is read only when the last answer has been taken. That bounds
 * the output, and gives everything else a turn in between.
 */
static void advance(struct bufferevent *stream, void *context)
{
	struct client *client = context;

	if (evbuffer_get_length(output_of(client)) > 0 || client->awaits || client->postponed ||
	    (client->monitoring && !client->closing))
		return;
	if (!client->closing && answer_line(client))
		bufferevent_disable(stream, EV_READ);
	else if (client->closing || client->input_ended)
		client_free(client);
	else
		bufferevent_enable(stream, EV_READ);
}

bool client_postpone(struct client *client)
{
	client->postponed = !client->was_postponed;
	return client->postponed;
}

void control_answer_postponed(struct control *control)
{
	struct client *following;

	for (struct client *client = LIST_FIRST(&control->clients); client; client = following) {
		following = LIST_NEXT(client, next);
		if (client->postponed) {
			client->postponed = false;
			advance(client->stream, client);
		}
	}
}

static void on_stream_event(struct bufferevent *stream, short what, void *context)
{
	struct client *client = context;

	if (what != (BEV_EVENT_EOF | BEV_EVENT_READING)) {
		client_free(client);
		return;
	}
	client->input_ended = true;
	advance(stream, client);
}

static bool in_group(int fd, const struct ucred *peer, gid_t group)
{
	gid_t groups[GROUPS_MAX];
	socklen_t len = sizeof(groups);

	if (getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, groups, &len) < 0)
		len = 0;
	for (size_t i = 0; i < len / sizeof(*groups); i++) {
		if (groups[i] == group)
			return true;
	}
	return peer->gid == group;
}

static void identify(struct client *client, int fd, const struct accounts *accounts)
{
	struct ucred peer = { .uid = (uid_t)-1, .gid = (gid_t)-1 };
	socklen_t len = sizeof(peer);

	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &len);
	client->uid = peer.uid;
	client->pid = peer.pid;
	client->privileged =
		peer.uid == 0 || peer.uid == accounts->owner ||
		(accounts->has_control_group && in_group(fd, &peer, accounts->control_group));
}

/* A monitor may shut down its sending side, so EOF proves nothing. An empty send() tests it. */
static bool has_gone(const struct client *client)
{
	return client->monitoring &&
	       send(bufferevent_getfd(client->stream), "", 0, MSG_NOSIGNAL) < 0 && errno == EPIPE;
}

static void push_out(struct client *client)
{
	static const char notice[] =
		REPLY_START(PROTOCOL_VERSION) ",\"error\":{\"code\":\"busy\","
					      "\"message\":\"too many clients; the oldest "
					      "is dropped\"}}\n";

	if (evbuffer_get_length(output_of(client)) == 0)
		send(bufferevent_getfd(client->stream), notice, strlen(notice), MSG_NOSIGNAL);
	client_free(client);
}

/*
 * At a limit, drops the oldest client that counts towards that limit, so that idle clients cannot
 * lock anyone out.
 */
static void make_room(struct control *control, const struct client *newcomer)
{
	struct client *oldest_peer = NULL;
	struct client *oldest_own = NULL;
	struct client *following;
	size_t peers = 0;
	size_t own = 0;

	for (struct client *client = LIST_FIRST(&control->clients); client; client = following) {
		following = LIST_NEXT(client, next);
		if (has_gone(client)) {
			client_free(client);
		} else if ((client->uid == 0) == (newcomer->uid == 0)) {
			oldest_peer = client;
			peers++;
			if (client->uid == newcomer->uid) {
				oldest_own = client;
				own++;
			}
		}
	}
	if (newcomer->uid != 0 && own >= CLIENTS_PER_USER_MAX)
		push_out(oldest_own);
	else if (peers >= CLIENTS_MAX)
		push_out(oldest_peer);
}

void control_adopt(struct control *control, int fd)
{
	const struct timeval idle = { CLIENT_IDLE_SECONDS, 0 };
	struct client *client = allocate(sizeof(*client));

	client->control = control;
	identify(client, fd, control->setup.accounts);
	make_room(control, client);
	client->stream = bufferevent_socket_new(control->setup.base, fd, BEV_OPT_CLOSE_ON_FREE);
	if (!client->stream)
		abort();
	bufferevent_setcb(client->stream, advance, advance, on_stream_event, client);
	bufferevent_set_timeouts(client->stream, &idle, &idle);
	bufferevent_enable(client->stream, EV_READ);
	LIST_INSERT_HEAD(&control->clients, client, next);
}

static void on_client(void *control, int fd)
{
	control_adopt(control, fd);
}

struct control *control_new(struct control_setup setup, int listen_fd)
{
	struct control *control = allocate(sizeof(*control));

	control->setup = setup;
	acceptor_init(&control->acceptor, setup.base, listen_fd, on_client, control);
	return control;
}

void control_open(struct control *control)
{
	acceptor_open(&control->acceptor);
}

void control_free(struct control *control)
{
	for (struct client *client = LIST_FIRST(&control->clients), *next; client; client = next) {
		next = LIST_NEXT(client, next);
		client_free(client);
	}
	acceptor_clear(&control->acceptor);
	free(control);
}
