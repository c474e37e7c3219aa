#include "dcbxd/engine/heartbeat.h"

#include <stdlib.h>

#include "core/findings/host.h"
#include "dcbxd/common/notify.h"
#include "dcbxd/engine/ports.h"

#define HEARTBEAT_INTERVAL SECONDS(10)

msec_t heartbeat_stall(const struct heartbeat *heartbeat, msec_t now)
{
	return heartbeat->asked_at && now >= heartbeat->fresh_at + STALL_TIME
		       ? now - heartbeat->fresh_at
		       : 0;
}

static void on_beat(evutil_socket_t fd, short what, void *context)
{
	struct engine *engine = context;
	struct heartbeat *heartbeat = &engine->heartbeat;
	msec_t stall = heartbeat_stall(heartbeat, clock_now());

	notify(engine->notify_fd, "WATCHDOG=1");
	if (stall && !heartbeat->stall_logged)
		log_line(engine->log, LEVEL_ERROR, "agent-stalled: %s",
			 finding_agent_stalled(stall).evidence.s);
	heartbeat->stall_logged |= stall > 0;
	if (heartbeat->asked_at)
		return;
	ports_retry(engine);
	roster_tend(engine);
	heartbeat->asked_at = clock_now();
	outbox_send(&engine->outbox, (struct message){ .type = MESSAGE_SYNC, .serial = SYNC_PING });
}

void heartbeat_take_answer(struct engine *engine)
{
	struct heartbeat *heartbeat = &engine->heartbeat;

	if (heartbeat->stall_logged)
		log_line(engine->log, LEVEL_INFO, "agent-stalled: cleared");
	*heartbeat = (struct heartbeat){ heartbeat->timer, .fresh_at = clock_now() };
}

/* systemd asks for a sign of life twice within its limit. */
static msec_t interval(void)
{
	const char *limit = getenv("WATCHDOG_USEC");
	msec_t half = limit ? strtoull(limit, NULL, 10) / 2000 : 0;

	return half ? earlier(half, HEARTBEAT_INTERVAL) : HEARTBEAT_INTERVAL;
}

void heartbeat_start(struct engine *engine)
{
	struct timeval period = timeval_of(interval());

	engine->heartbeat.fresh_at = clock_now();
	engine->heartbeat.timer = event_new(engine->base, -1, EV_PERSIST, on_beat, engine);
	event_add(engine->heartbeat.timer, &period);
}

void heartbeat_clear(struct heartbeat *heartbeat)
{
	event_free(heartbeat->timer);
}
