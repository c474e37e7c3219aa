#include "dcbxd/engine/surveys.h"

#include "dcbxd/engine/engine_port.h"
#include "dcbxd/engine/http.h"
#include "dcbxd/engine/poll.h"

#define PATIENCE 500
/* Any local user may ask for the verdict, so a NIC rests this long between such readings. */
#define REFRESH_REST SECONDS(1)

static void answer_all(struct engine *engine)
{
	engine->surveys.answering = true;
	control_answer_postponed(engine->control);
	if (engine->http)
		http_answer_postponed(engine->http);
	engine->surveys.answering = false;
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

static bool should_wait(const struct engine *engine)
{
	const struct surveys *surveys = &engine->surveys;

	return !surveys->overdue && ((surveys->syncs > 0 && !engine->writing.busy) ||
				     reload_is_comparing(&engine->reload));
}

static bool begin_to_wait(struct engine *engine, bool asked)
{
	struct surveys *surveys = &engine->surveys;
	struct timeval patience = timeval_of(PATIENCE);

	if (asked) {
		surveys->syncs++;
		outbox_send(&engine->outbox,
			    (struct message){ .type = MESSAGE_SYNC, .serial = SYNC_SURVEYS });
	}
	if ((asked || should_wait(engine)) && !evtimer_pending(surveys->timeout, NULL))
		evtimer_add(surveys->timeout, &patience);
	return should_wait(engine);
}

bool surveys_refresh(struct engine *engine, struct engine_port *const *ports, size_t count)
{
	bool asked = false;

	for (size_t i = 0; !engine->surveys.overdue && i < (ports ? count : engine->links.count);
	     i++) {
		struct engine_port *managed = ports ? ports[i] : engine_port_at(engine, i);

		if (managed && port_want_survey(managed->port, clock_now())) {
			engine_port_touch(managed);
			asked = true;
		}
	}
	poll_ports(engine);
	return begin_to_wait(engine, asked);
}

bool surveys_refresh_counters(struct engine *engine, struct engine_port *const *ports, size_t count)
{
	bool asked = false;

	/* With hundreds of ports a round of readings is long, and a second must not queue behind
	 * it. */
	for (size_t i = 0; !engine->surveys.answering && !engine->surveys.syncs && i < count; i++) {
		if (port_want_glance(ports[i]->port, clock_now())) {
			engine_port_ask(ports[i], MESSAGE_GLANCE);
			asked = true;
		}
	}
	return begin_to_wait(engine, asked);
}

/* A port that is being written to is read back anyway. */
bool surveys_refresh_nics(struct engine *engine, struct engine_port *const *ports, size_t count)
{
	bool asked = false;

	for (size_t i = 0; !engine->surveys.answering && i < count; i++) {
		const struct port_view view = port_view(ports[i]->port);

		if (link_has_nic(view.self.link) && view.self.link->up && !view.upkeep.in_round &&
		    clock_now() >= ports[i]->refresh_at) {
			ports[i]->refresh_at = NEVER;
			engine_port_ask(ports[i], MESSAGE_REFRESH);
			asked = true;
		}
	}
	return begin_to_wait(engine, asked);
}

/* Only news is passed on, so that asking does not change when the port does what. */
void surveys_take_reading(struct engine_port *managed, const struct message *message)
{
	managed->refresh_at = clock_now() + REFRESH_REST;
	if (message->error || message->announced ||
	    !nic_identical(port_view(managed->port).self.nic, &message->state))
		engine_port_take_readback(managed, message);
}

bool surveys_refresh_lent(struct engine *engine)
{
	return begin_to_wait(engine, roster_seek_lent(engine));
}

void surveys_take_news(struct engine *engine)
{
	struct surveys *surveys = &engine->surveys;

	if (surveys->syncs == 0 && !reload_is_comparing(&engine->reload)) {
		surveys->overdue = false;
		evtimer_del(surveys->timeout);
	}
	if (!should_wait(engine))
		answer_all(engine);
}

void surveys_take_sync(struct engine *engine)
{
	engine->surveys.syncs -= engine->surveys.syncs > 0;
	surveys_take_news(engine);
}

void surveys_clear(struct surveys *surveys)
{
	event_free(surveys->timeout);
}
