/*
 * The control socket's connections: one JSON object per line each way. Any local user may connect,
 * so every resource that a client can hold is bounded, and root has a separate quota.
 */
#ifndef DCBXD_ENGINE_CONTROL_H
#define DCBXD_ENGINE_CONTROL_H

#include <jansson.h>

#include "dcbxd/common/privileges.h"
#include "util/text.h"
#include "util/time.h"

#define REQUEST_MAX 65536
#define REQUEST_DEPTH_MAX 8
#define CLIENTS_MAX 128 /* for root, and as many again for all other users together */
#define CLIENTS_PER_USER_MAX 32
#define CLIENT_IDLE_SECONDS 30
#define CLIENT_OUTPUT_MAX ((size_t)16 * 1024 * 1024)
#define MONITOR_BACKLOG_MAX ((size_t)256 * 1024)

struct control;
struct client;

struct control_setup {
	struct event_base *base;
	const struct accounts *accounts;
	void (*answer)(void *context, struct client *client, struct bytes line);
	void *context;
};

struct control *control_new(struct control_setup setup, int listen_fd);
/* Starts accepting. Earlier clients wait in the backlog, so none sees a half-started daemon. */
void control_open(struct control *control);
/* Serves a connected socket that does not block. */
void control_adopt(struct control *control, int fd);
void control_free(struct control *control);

/* True for root, the user who started the daemon, and members of the control group. */
bool client_may_change(const struct client *client);
/* 0 if it is in another pid namespace. */
uint32_t client_pid(const struct client *client);

/* Each request gets exactly one of these answers. They take over the JSON. */
void client_reply(struct client *client, json_t *fields);
void client_fail(struct client *client, const char *code, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* A list is written element by element, so that it is never in memory as one JSON tree. */
void client_begin_list(struct client *client, const char *key);
void client_add(struct client *client, json_t *element);
/* `fields` go beside the list, and may be NULL. */
void client_end_list(struct client *client, json_t *fields);

/*
 * Defers the answer. Meanwhile the client is not read and may be dropped, so keep the token and not
 * the client. Several clients may wait for one token, which is never 0.
 */
void client_wait_for(struct client *client, uint64_t token);
/* Returns the next client that waits for this token, or NULL. The caller must answer it. */
struct client *control_resume(struct control *control, uint64_t token);

/* Leaves the request unanswered, to be run again. False if that has happened to it once already. */
bool client_postpone(struct client *client);
void control_answer_postponed(struct control *control);

/* Subscribes the client to these links' events (all if `count` is 0), and ends its requests. */
void client_monitor(struct client *client, const uint32_t *indices, size_t count);
bool control_has_monitors(const struct control *control);
/* Takes over `event`. A monitor that falls too far behind is dropped. */
void control_broadcast(struct control *control, uint32_t index, json_t *event);

#endif
