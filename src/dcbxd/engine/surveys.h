/*
 * What is looked up only for somebody who wants to know: who uses the ports, their counters and
 * NICs, whether the policy's files have changed, and whether the NICs that are lent still exist.
 * The answer to such a request waits for that, but only for a moment, as the NIC process may be
 * waiting for a driver.
 */
#ifndef DCBXD_ENGINE_SURVEYS_H
#define DCBXD_ENGINE_SURVEYS_H

#include <event2/event.h>
#include <stdbool.h>

struct engine;
struct engine_port;
struct message;

struct surveys {
	struct event *timeout;
	unsigned syncs; /* that are not answered yet */
	bool overdue;
	bool answering; /* the requests that have waited */
};

void surveys_init(struct engine *engine);
/* Surveys those of the ports that need it; NULL stands for all. True if an answer should wait. */
bool surveys_refresh(struct engine *engine, struct engine_port *const *ports, size_t count);
/* The same for their counters. */
bool surveys_refresh_counters(struct engine *engine, struct engine_port *const *ports,
			      size_t count);
/* The same for their NICs, since the kernel does not announce every change. */
bool surveys_refresh_nics(struct engine *engine, struct engine_port *const *ports, size_t count);
void surveys_take_reading(struct engine_port *managed, const struct message *message);
/* The same for the NICs that are lent. */
bool surveys_refresh_lent(struct engine *engine);
void surveys_take_sync(struct engine *engine);
/* Answers those who need wait no longer. */
void surveys_take_news(struct engine *engine);
void surveys_clear(struct surveys *surveys);

#endif
