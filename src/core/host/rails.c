#include "core/host/rails.h"

#include "core/status/qos_path.h"
#include "core/status/status.h"
#include "util/hash.h"

#define NO_GROUP 0
/* No interface index has this bit. */
#define NOT_A_BOND BIT(31)

/*
 * A port that is down or still at work has nothing to compare yet. Without roles, ports with
 * another profile, or that only observe, are meant to differ. The PFC of a NIC without DCB is not
 * known.
 */
static uint32_t group_of(const struct port_view *port)
{
	const struct port_policy *policy = port->self.policy;
	const uint8_t kind[] = { policy->profile, policy_is_lossy(policy), policy->observe };
	uint64_t group = fingerprint(policy->role[0] ? bytes_of_string(policy->role)
						     : (struct bytes){ kind, sizeof(kind) });

	if (!policy->dcbx || !port->self.link->up || port->self.parent ||
	    port_in_transition(port) || negotiation_has_reason(port->negotiation, REASON_WAITING))
		return NO_GROUP;
	if (port->self.link->bonded)
		return port->self.link->master;
	if (!policy->role[0] && !port_carries_roce(port))
		return NO_GROUP;
	return NOT_A_BOND | ((uint32_t)group + link_lacks_dcb(port->self.link));
}

struct rail rail_of(const struct port *port)
{
	const struct port_view view = port_view(port);
	struct rail rail = { group_of(&view) };
	struct sibling values;

	if (rail.group == NO_GROUP)
		return rail;
	values = port_as_sibling(&view);
	rail.values = (unsigned)values.share << 24 | (unsigned)values.pfc << 16 |
		      (unsigned)values.priority << 8 | values.dscp;
	rail.speed = view.self.nic->speed;
	rail.mtu = link_has_nic(view.self.link) ? view.self.link->mtu : 0;
	return rail;
}
