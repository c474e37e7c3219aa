/* Passing on to each port what core/host finds between them, and recording it. */
#include "dcbxd/engine/engine.h"
#include "record/notes.h"

static void tell_bond(void *owner, struct bond_view view)
{
	struct engine_port *managed = owner;

	recording_note(managed, note_bond(view, engine_now()));
	port_set_bond(managed->port, view, engine_now());
	engine_port_poll(managed);
}

static void tell_sibling(void *owner, struct sibling sibling)
{
	struct engine_port *managed = owner;

	recording_note(managed, note_sibling(&sibling));
	port_set_sibling(managed->port, sibling);
	engine_port_poll(managed);
}

static void tell_parent(void *owner, const struct parent_port *parent)
{
	struct engine_port *managed = owner;

	recording_note(managed, note_parent(parent));
	port_set_parent(managed->port, parent, engine_now());
	engine_port_poll(managed);
}

void host_news_share_bonds(struct engine *engine)
{
	host_share_bonds(&engine->host, tell_bond, engine_now());
}

void host_news_compare(struct engine *engine)
{
	if (!engine->host.compare_at)
		return;
	host_share_parents(&engine->host, tell_parent);
	host_compare(&engine->host, tell_sibling);
}

static void on_timer(evutil_socket_t fd, short what, void *engine)
{
	host_news_compare(engine);
}

void host_news_init(struct engine *engine)
{
	engine->compare_timer = evtimer_new(engine->base, on_timer, engine);
}

void host_news_arm(struct engine *engine, msec_t now)
{
	msec_t due = engine->host.compare_at;
	struct timeval timeout = engine_timeout(due > now ? due - now : 0);

	if (due && !evtimer_pending(engine->compare_timer, NULL))
		evtimer_add(engine->compare_timer, &timeout);
}
