/* Handing the ports' writes to the NIC process, one at a time and in turns. */
#include "dcbxd/engine/engine.h"

static void offer_turn(struct arbiter *arbiter, struct engine_port *managed)
{
	struct message request = { MESSAGE_WRITE, managed->index, managed->serial };

	if (port_take_turn(managed->port, &request.write, engine_now())) {
		/* 0 stands for no write. */
		request.ticket = arbiter->last_ticket = arbiter->last_ticket % UINT32_MAX + 1;
		*arbiter->wanted_write = request.ticket;
		arbiter->busy = true;
		arbiter->writer = managed;
	}
	engine_port_poll(managed);
	if (request.ticket)
		outbox_send(&managed->engine->outbox, request);
}

static void on_wake(evutil_socket_t fd, short what, void *context)
{
	struct engine *engine = context;
	struct arbiter *arbiter = &engine->arbiter;
	struct host *host = &engine->host;

	while (host->bonds_changed || (!arbiter->busy && host->turns.count > 0)) {
		if (host->bonds_changed)
			host_news_share_bonds(engine);
		else
			offer_turn(arbiter, host_next_turn(host));
	}
}

static void wake(struct arbiter *arbiter)
{
	event_active(arbiter->wake, EV_TIMEOUT, 0);
}

void arbiter_init(struct engine *engine, _Atomic uint32_t *wanted_write)
{
	engine->arbiter.wanted_write = wanted_write;
	engine->arbiter.wake = evtimer_new(engine->base, on_wake, engine);
}

void arbiter_clear(struct arbiter *arbiter)
{
	event_free(arbiter->wake);
}

void arbiter_note(struct engine_port *managed, bool has_write)
{
	struct arbiter *arbiter = &managed->engine->arbiter;

	if (arbiter->writer == managed && port_write_withdrawn(managed->port))
		*arbiter->wanted_write = 0;
	if (has_write || managed->engine->host.bonds_changed)
		wake(arbiter);
}

void arbiter_write_done(struct engine *engine, const struct write_result *result)
{
	struct arbiter *arbiter = &engine->arbiter;
	struct engine_port *writer = arbiter->writer;

	arbiter->busy = false;
	arbiter->writer = NULL;
	wake(arbiter);
	if (!writer)
		return;
	port_write_done(writer->port, result, engine_now());
	engine_port_poll(writer);
}

void arbiter_forget(struct engine_port *managed)
{
	struct arbiter *arbiter = &managed->engine->arbiter;

	if (arbiter->writer == managed) {
		*arbiter->wanted_write = 0;
		arbiter->writer = NULL;
	}
	wake(arbiter);
}
