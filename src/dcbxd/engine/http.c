#include "dcbxd/engine/http.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <stdlib.h>
#include <string.h>

#include "dcbxd/engine/acceptor.h"
#include "util/alloc.h"

struct http_client {
	struct http *http;
	struct bufferevent *stream; /* NULL in a free slot */
	struct event *deadline;
	bool postponed;
};

struct http {
	struct http_setup setup;
	struct acceptor acceptor;
	struct http_client visitors[HTTP_CLIENTS_MAX];
	size_t next; /* the slot to take if none is free */
};

static void dismiss(struct http_client *http_client)
{
	if (!http_client->stream)
		return;
	bufferevent_free(http_client->stream);
	event_free(http_client->deadline);
	http_client->stream = NULL;
	http_client->postponed = false;
}

static void on_deadline(evutil_socket_t fd, short what, void *http_client)
{
	dismiss(http_client);
}

static void on_answered(struct bufferevent *stream, void *http_client)
{
	dismiss(http_client);
}

static void on_trouble(struct bufferevent *stream, short what, void *http_client)
{
	dismiss(http_client);
}

static void answer(struct http_client *http_client, const char *status, const char *body)
{
	evbuffer_add_printf(
		bufferevent_get_output(http_client->stream),
		"HTTP/1.1 %s\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\n"
		"Content-Length: %zu\r\nAllow: GET\r\nConnection: close\r\n\r\n%s",
		status, strlen(body), body);
	bufferevent_disable(http_client->stream, EV_READ);
	bufferevent_setcb(http_client->stream, NULL, on_answered, on_trouble, http_client);
}

static void answer_metrics(struct http_client *http_client)
{
	char *metrics = http_client->http->setup.metrics(http_client->http->setup.context);

	http_client->postponed = false;
	answer(http_client, "200 OK", metrics);
	free(metrics);
}

void http_answer_postponed(struct http *http)
{
	for (size_t i = 0; i < HTTP_CLIENTS_MAX; i++) {
		if (http->visitors[i].postponed)
			answer_metrics(&http->visitors[i]);
	}
}

static bool contains(struct evbuffer *input, const char *text)
{
	return evbuffer_search(input, text, strlen(text), NULL).pos >= 0;
}

static void on_request(struct bufferevent *stream, void *context)
{
	struct evbuffer *input = bufferevent_get_input(stream);
	struct http_client *http_client = context;
	char start[sizeof("GET /metrics ")] = "";

	evbuffer_copyout(input, start, sizeof(start) - 1);
	if (evbuffer_get_length(input) > HTTP_HEADERS_MAX) {
		answer(http_client, "431 Request Header Fields Too Large",
		       "Headers are at most 8192 bytes.\n");
	} else if (!contains(input, "\n\r\n") && !contains(input, "\n\n")) {
		return;
	} else if (strncmp(start, "GET ", 4) != 0) {
		answer(http_client, "405 Method Not Allowed", "Only GET is served.\n");
	} else if (strcmp(start, "GET /metrics ") != 0 && strcmp(start, "GET /metrics?") != 0) {
		answer(http_client, "404 Not Found", "The metrics are at /metrics.\n");
	} else if (http_client->http->setup.must_wait(http_client->http->setup.context)) {
		http_client->postponed = true;
		bufferevent_disable(stream, EV_READ);
	} else {
		answer_metrics(http_client);
	}
}

/* When all slots are taken they are reused in turn, so idle clients cannot keep a scraper out. */
static void on_visitor(void *context, int fd)
{
	struct http *http = context;
	struct http_client *http_client = http->visitors;

	while (http_client < http->visitors + HTTP_CLIENTS_MAX && http_client->stream)
		http_client++;
	if (http_client == http->visitors + HTTP_CLIENTS_MAX)
		http_client = &http->visitors[http->next++ % HTTP_CLIENTS_MAX];
	dismiss(http_client);
	http_client->http = http;
	http_client->stream = bufferevent_socket_new(http->setup.base, fd, BEV_OPT_CLOSE_ON_FREE);
	http_client->deadline = evtimer_new(http->setup.base, on_deadline, http_client);
	if (!http_client->stream || !http_client->deadline)
		abort();
	bufferevent_setcb(http_client->stream, on_request, NULL, on_trouble, http_client);
	bufferevent_enable(http_client->stream, EV_READ);
	evtimer_add(http_client->deadline, &((struct timeval){ HTTP_SECONDS, 0 }));
}

struct http *http_new(struct http_setup setup, int listen_fd)
{
	struct http *http = allocate(sizeof(*http));

	http->setup = setup;
	acceptor_init(&http->acceptor, http->setup.base, listen_fd, on_visitor, http);
	acceptor_open(&http->acceptor);
	return http;
}

void http_free(struct http *http)
{
	for (size_t i = 0; i < HTTP_CLIENTS_MAX; i++)
		dismiss(&http->visitors[i]);
	acceptor_clear(&http->acceptor);
	free(http);
}
