/*
 * The metrics listener: GET /metrics, one request to a connection. It is not libevent's evhttp,
 * which can neither cap its connections nor time out a client that sends a byte a second.
 */
#ifndef DCBXD_ENGINE_HTTP_H
#define DCBXD_ENGINE_HTTP_H

#include <stdbool.h>

#define HTTP_CLIENTS_MAX 16
#define HTTP_HEADERS_MAX 8192
#define HTTP_SECONDS 10

struct http;

struct http_setup {
	struct event_base *base;
	bool (*must_wait)(void *context); /* for http_answer_postponed() */
	char *(*metrics)(void *context);  /* the text is freed after use */
	void *context;
};

struct http *http_new(struct http_setup setup, int listen_fd);
/* Answers the scrapes that wait for surveys. */
void http_answer_postponed(struct http *http);
void http_free(struct http *http);

#endif
