/*
 * Surveying ports for somebody who wants to know who uses them. The answer to such a request waits
 * for the surveys, but only for a moment, as the NIC process may be waiting for a driver.
 */
#ifndef DCBXD_ENGINE_SURVEYS_H
#define DCBXD_ENGINE_SURVEYS_H

#include <event2/event.h>
#include <stdbool.h>

struct engine;
struct engine_port;

struct surveys {
	struct event *timeout;
	unsigned syncs; /* that are not answered yet */
	bool overdue;
};

void surveys_init(struct engine *engine);
/* Surveys those of the ports that need it; NULL stands for all. True if an answer should wait. */
bool surveys_refresh(struct engine *engine, struct engine_port *const *ports, size_t count);
void surveys_take_sync(struct engine *engine);
void surveys_clear(struct surveys *surveys);

#endif
