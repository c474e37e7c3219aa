#include "dcbxd/engine/surveys.h"

#include "dcbxd/engine/engine.h"
#include "dcbxd/engine/http.h"

#define PATIENCE 500

static void answer_all(struct engine *engine)
{
	control_answer_postponed(engine->control);
	if (engine->http)
		http_answer_postponed(engine->http);
}

static void on_timeout(evutil_socket_t fd, short what, void *context)
{
	struct engine *engine = context;

	engine->surveys.overdue = true;
	answer_all(engine);
}

void surveys_init(struct engine *engine)
{
	engine->surveys.timeout = evtimer_new(engine->base, on_timeout, engine);
}

bool surveys_refresh(struct engine *engine, struct engine_port *const *ports, size_t count)
{
	struct surveys *surveys = &engine->surveys;
	struct timeval patience = engine_timeout(PATIENCE);
	bool asked = false;

	for (size_t i = 0; !surveys->overdue && i < (ports ? count : engine->links.count); i++) {
		struct engine_port *managed = ports ? ports[i] : engine_port_at(engine, i);

		if (managed && port_want_survey(managed->port, engine_now())) {
			engine_port_poll(managed);
			asked = true;
		}
	}
	if (asked) {
		if (surveys->syncs++ == 0)
			evtimer_add(surveys->timeout, &patience);
		outbox_send(&engine->outbox,
			    (struct message){ .type = MESSAGE_SYNC, .serial = SYNC_SURVEYS });
	}
	return surveys->syncs > 0 && !surveys->overdue && !engine->arbiter.busy;
}

void surveys_take_sync(struct engine *engine)
{
	struct surveys *surveys = &engine->surveys;

	if (surveys->syncs == 0 || --surveys->syncs > 0)
		return;
	surveys->overdue = false;
	evtimer_del(surveys->timeout);
	answer_all(engine);
}

void surveys_clear(struct surveys *surveys)
{
	event_free(surveys->timeout);
}
