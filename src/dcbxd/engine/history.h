/* A port's events go to its history and to monitors, and to the log and the kept file at a rate no
 * peer can raise. */
#ifndef DCBXD_ENGINE_HISTORY_H
#define DCBXD_ENGINE_HISTORY_H

#include <jansson.h>

#include "core/model/event.h"
#include "util/time.h"
#include "util/token_bucket.h"

#define HISTORY_MAX 100

struct engine;
struct engine_port;

/* Separate allowances, so that a flood of neighbours cannot hide a failed write. */
enum history_lane { LANE_FRAMES, LANE_CHANGES, LANE_WRITES, LANE_FINDINGS, LANE_COUNT };

struct past_event {
	struct past_event *newer;
	uint64_t serial; /* orders the events of all ports */
	msec_t wall_time;
	uint32_t frame; /* how many the port had received */
	uint8_t kind, level, cause;
	char texts[]; /* the port, subject, from, to and message, each terminated; empty for none */
};

/* Zeroed, it is empty. */
struct history {
	struct bucket bucket[LANE_COUNT];
	uint32_t dropped[LANE_COUNT];
	struct past_event *oldest, *newest;
	uint32_t count;
};

void history_event(struct engine_port *managed, const struct port_event *event);
/* For a port that may not run. The event keeps the name, and goes to the monitors of all ports. */
void history_add(struct engine *engine, struct history *history, const char *port,
		 const struct port_event *event);
/* Notes in the file alone that dcbxd starts or stops. A start without a stop before it tells of a
 * crash. */
void history_mark(struct engine *engine, bool starts);
/* `port` is used unless the event has kept a name. */
json_t *past_event_json(const struct past_event *past, const char *port);
void history_clear(struct history *history);

#endif
