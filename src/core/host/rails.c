#include "core/host/rails.h"

#include "core/status/qos_path.h"
#include "core/status/status.h"

#define NO_GROUP 0
#define RAILS UINT32_MAX

/*
 * A port that is down or still at work has nothing to compare yet. Ports with another profile, or
 * that only observe, are meant to differ.
 */
static uint32_t group_of(const struct port_view *port)
{
	if (!port->self.link->up || port->self.parent || port_in_transition(port) ||
	    negotiation_has_reason(port->negotiation, REASON_WAITING))
		return NO_GROUP;
	if (port->self.link->bonded)
		return port->self.link->master;
	return port_carries_roce(port) ? RAILS - 4U * port->self.policy->profile -
						 2U * policy_is_lossy(port->self.policy) -
						 port->self.policy->observe
				       : NO_GROUP;
}

uint64_t rail_signature(const struct port *port)
{
	const struct port_view view = port_view(port);
	struct sibling values = port_as_sibling(&view);
	uint32_t group = group_of(&view);

	if (group == NO_GROUP)
		return 0;
	return (uint64_t)group << 32 | (unsigned)values.share << 24 | (unsigned)values.pfc << 16 |
	       (unsigned)values.priority << 8 | values.dscp;
}

bool rails_differ(uint64_t a, uint64_t b)
{
	return a && a >> 32 == b >> 32 && a != b;
}
