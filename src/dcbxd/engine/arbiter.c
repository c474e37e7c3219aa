/* Handing the ports' writes to the NIC process, one at a time and in turns. */
#include "dcbxd/engine/engine.h"
#include "record/notes.h"
#include "util/hash.h"

static struct engine_port *engine_port_of(struct port *port)
{
	return (struct engine_port *)((char *)port - offsetof(struct engine_port, port));
}

static struct bond_view view_from(const struct engine *engine, const struct port *member,
				  msec_t now)
{
	struct bond_view view = { 0 };

	for (size_t i = 0; member->link.bonded && i < engine->links.count; i++) {
		const struct engine_port *other = engine_port_at(engine, i);

		if (other && &other->port != member && other->port.link.bonded &&
		    other->port.link.master == member->link.master)
			bond_view_add(&view, member, &other->port, now);
	}
	return view;
}

static void update_bonds(struct engine *engine)
{
	engine->arbiter.bonds_changed = false;
	for (size_t i = 0; i < engine->links.count; i++) {
		struct engine_port *managed = engine_port_at(engine, i);
		msec_t now = engine_now();
		struct bond_view view;

		if (!managed)
			continue;
		view = view_from(engine, &managed->port, now);
		if (view.busy_until == managed->port.reconcile.bond.busy_until &&
		    view.mtu_differs == managed->port.reconcile.bond.mtu_differs)
			continue;
		recording_note(managed, note_bond(view, now));
		port_set_bond(&managed->port, view, now);
		engine_port_poll(managed);
	}
}

static void offer_turn(struct arbiter *arbiter, struct engine_port *managed)
{
	struct message request = { MESSAGE_WRITE, managed->index, managed->serial };

	if (port_take_turn(&managed->port, &request.write, engine_now())) {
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

	while (arbiter->bonds_changed || (!arbiter->busy && arbiter->turns.count > 0)) {
		if (arbiter->bonds_changed)
			update_bonds(engine);
		else
			offer_turn(arbiter, engine_port_of(turns_next(&arbiter->turns)));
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
	turns_clear(&arbiter->turns);
}

/* All that the other members of its bond see of a port. */
static uint64_t bond_signature(const struct port *port, msec_t now)
{
	const uint64_t seen[] = { bond_busy_until(port, now), port->link.master, port->link.mtu };

	return port->link.bonded
		       ? fingerprint((struct bytes){ (const uint8_t *)seen, sizeof(seen) })
		       : 0;
}

void arbiter_note(struct engine_port *managed, bool has_write, msec_t now)
{
	struct arbiter *arbiter = &managed->engine->arbiter;
	uint64_t signature = bond_signature(&managed->port, now);

	if (arbiter->writer == managed && port_write_withdrawn(&managed->port))
		*arbiter->wanted_write = 0;
	if (has_write)
		turns_join(&arbiter->turns, &managed->port);
	arbiter->bonds_changed |= signature != managed->bond_signature;
	managed->bond_signature = signature;
	if (has_write || arbiter->bonds_changed)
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
	port_write_done(&writer->port, result, engine_now());
	engine_port_poll(writer);
}

void arbiter_forget(struct engine_port *managed)
{
	struct arbiter *arbiter = &managed->engine->arbiter;

	turns_leave(&arbiter->turns, &managed->port);
	if (arbiter->writer == managed) {
		*arbiter->wanted_write = 0;
		arbiter->writer = NULL;
	}
	arbiter->bonds_changed |= managed->bond_signature != 0;
	wake(arbiter);
}
