/* Comparing a bond's members, and RoCE rails, which no port can do alone. */
#include "core/status/qos_path.h"
#include "core/status/status.h"
#include "dcbxd/engine/engine.h"

#define NO_GROUP 0
#define RAILS UINT32_MAX

/*
 * A port that is down or still at work has nothing to compare yet. Ports with another profile, or
 * that only observe, are meant to differ.
 */
static uint32_t group_of(const struct port *port)
{
	if (!port->link.up || port_in_transition(port) || port_has_reason(port, REASON_WAITING))
		return NO_GROUP;
	if (port->link.bonded)
		return port->link.master;
	return port_carries_roce(port) ? RAILS - 2U * port->policy.profile - port->policy.observe
				       : NO_GROUP;
}

static uint64_t signature_of(const struct port *port)
{
	struct sibling values = port_as_sibling(port);
	uint32_t group = group_of(port);

	return group == NO_GROUP ? 0
				 : (uint64_t)group << 32 | (unsigned)values.share << 24 |
					   (unsigned)values.pfc << 16 |
					   (unsigned)values.priority << 8 | values.dscp;
}

/* After a pause, since a switch's ports are not all changed in the same instant. */
void siblings_note(struct engine_port *managed)
{
	uint64_t signature = signature_of(&managed->port);

	if (signature != managed->signature)
		siblings_compare_soon(managed->engine);
	managed->signature = signature;
}

void siblings_compare_soon(struct engine *engine)
{
	if (!evtimer_pending(engine->compare_siblings, NULL))
		evtimer_add(engine->compare_siblings, &((struct timeval){ 1, 0 }));
}

static const struct engine_port *first_that_differs(const struct engine *engine, uint64_t signature)
{
	for (size_t i = 0; signature && i < engine->links.count; i++) {
		const struct engine_port *other = engine_port_at(engine, i);

		if (other && other->signature >> 32 == signature >> 32 &&
		    other->signature != signature)
			return other;
	}
	return NULL;
}

void siblings_compare(evutil_socket_t fd, short what, void *context)
{
	struct engine *engine = context;

	for (size_t i = 0; i < engine->links.count; i++) {
		struct engine_port *managed = engine_port_at(engine, i);
		const struct engine_port *other =
			managed ? first_that_differs(engine, managed->signature) : NULL;

		if (!managed || (!other && !managed->port.sibling.name[0]))
			continue;
		port_set_sibling(&managed->port,
				 other ? port_as_sibling(&other->port) : (struct sibling){ 0 });
		engine_port_poll(managed);
	}
}
