#include "dcbxd/engine/history.h"

#include <stdlib.h>

#include "dcbxd/engine/links.h"
#include "report/json.h"
#include "util/alloc.h"
#include <errno.h>

#define LANE_BURST 30
#define LANE_REFILL SECONDS(10)

static const enum history_lane lanes[] = {
	[EVENT_LINK] = LANE_CHANGES,	 [EVENT_NEIGHBOR] = LANE_FRAMES,
	[EVENT_DISCARD] = LANE_FRAMES,	 [EVENT_OFFER] = LANE_FRAMES,
	[EVENT_CHANGE] = LANE_CHANGES,	 [EVENT_WRITE] = LANE_WRITES,
	[EVENT_DRIFT] = LANE_CHANGES,	 [EVENT_FINDING] = LANE_FINDINGS,
	[EVENT_CLEARED] = LANE_FINDINGS,
};

static bool admit(const struct engine *engine, struct history *history, enum history_lane lane,
		  const char *name)
{
	msec_t now = clock_now();

	if (now < bucket_ready_at(history->bucket[lane], LANE_BURST, LANE_REFILL)) {
		if (history->dropped[lane]++ == 0)
			log_line(engine->log, LEVEL_WARNING,
				 "%s: too many messages; leaving some out", text_escaped(name).s);
		return false;
	}
	bucket_take(&history->bucket[lane], LANE_REFILL, now);
	return true;
}

static void forget_oldest(struct history *history)
{
	struct past_event *oldest = history->oldest;

	history->oldest = oldest->newer;
	history->count--;
	free(oldest);
}

void history_clear(struct history *history)
{
	while (history->oldest)
		forget_oldest(history);
}

static struct past_event *remember(struct history *history, const char *port,
				   const struct port_event *event)
{
	const char *const texts[] = { port, event->subject, event->from, event->to,
				      event->message };
	struct past_event *past;
	size_t size = sizeof(*past);
	char *at;

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		size += (texts[i] ? strlen(texts[i]) : 0) + 1;
	past = allocate(size);
	past->kind = (uint8_t)event->kind;
	past->level = (uint8_t)event->level;
	past->cause = (uint8_t)event->cause;
	at = past->texts;
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		at = stpcpy(at, texts[i] ? texts[i] : "") + 1;
	*(history->oldest ? &history->newest->newer : &history->oldest) = past;
	history->newest = past;
	if (++history->count > HISTORY_MAX)
		forget_oldest(history);
	return past;
}

static const char *next_text(const char **at)
{
	const char *text = *at;

	*at += strlen(text) + 1;
	return *text ? text : NULL;
}

json_t *past_event_json(const struct past_event *past, const char *port)
{
	struct port_event event = { past->kind, past->level, past->cause };
	const char *at = past->texts;
	const char *kept = next_text(&at);
	json_t *json =
		json_pack("{sI so so}", "time_ms", (json_int_t)past->wall_time, "port",
			  report_string(kept ? kept : port), "frame",
			  past->cause == CAUSE_FRAME ? json_integer(past->frame) : json_null());

	event.subject = next_text(&at);
	event.from = next_text(&at);
	event.to = next_text(&at);
	event.message = at;
	json_object_update_new(json, report_event(&event));
	return json;
}

/* Takes the event over. */
static void keep(struct engine *engine, json_t *event, bool durably)
{
	char *line = json_dumps(event, JSON_COMPACT);

	outbox_send(&engine->outbox, (struct message){ .type = MESSAGE_EVENT,
						       .error = durably ? 0 : EAGAIN,
						       .data = bytes_of_string(line) });
	free(line);
	json_decref(event);
}

void history_mark(struct engine *engine, bool starts)
{
	struct text message = text_of(PACKAGE_STRING " stopped");
	msec_t minutes = clock_now() / SECONDS(60);

	if (starts)
		message = text_of(PACKAGE_STRING
				  " started with the policy %s, %ju minute%s after the boot",
				  config_hash(&engine->config).s, (uintmax_t)minutes,
				  minutes == 1 ? "" : "s");
	keep(engine,
	     json_pack("{sI sn ss ss ss sn sn sn sn ss}", "time_ms", (json_int_t)clock_wall(),
		       "port", "kind", "daemon", "level", "info", "cause",
		       starts ? "start" : "stop", "frame", "subject", "from", "to", "message",
		       message.s),
	     false);
}

/* `managed` is NULL for an event that is to keep its name. */
static void add(struct engine *engine, struct history *history, const struct engine_port *managed,
		const char *name, const struct port_event *event)
{
	enum history_lane lane = event->level == LEVEL_ERROR ? LANE_FINDINGS : lanes[event->kind];
	uint32_t dropped = history->dropped[lane];
	bool logged = (event->level != LEVEL_DEBUG || engine->log->verbose) &&
		      admit(engine, history, lane, name);
	struct past_event *past;

	if (logged) {
		history->dropped[lane] = 0;
		log_line(engine->log, event->level, "%s: %s%s", text_escaped(name).s,
			 event->message,
			 dropped ? text_of(" (after %u messages left out)", dropped).s : "");
	}
	/* Every change is kept, but a flood of neighbours must not push those out. */
	if (event->level == LEVEL_DEBUG || (lane == LANE_FRAMES && !logged))
		return;
	past = remember(history, managed ? NULL : name, event);
	past->serial = ++engine->last_event;
	past->wall_time = clock_wall();
	past->frame =
		managed && managed->port ? port_view(managed->port).neighbors->stats.frames_in : 0;
	/* The log's limits keep a peer from wearing the disk out. A host may die soon after its
	 * link. */
	if (logged)
		keep(engine, past_event_json(past, name),
		     event->kind == EVENT_LINK && event->level == LEVEL_WARNING);
	if (control_has_monitors(engine->control))
		control_broadcast(engine->control, managed ? managed->index : 0,
				  past_event_json(past, name));
}

void history_event(struct engine_port *managed, const struct port_event *event)
{
	add(managed->engine, &managed->history, managed, engine_port_name(managed), event);
}

void history_add(struct engine *engine, struct history *history, const char *port,
		 const struct port_event *event)
{
	add(engine, history, NULL, port, event);
}
