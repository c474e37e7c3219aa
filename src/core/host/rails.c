#include "core/host/rails.h"

#include "core/findings/qos_path.h"
#include "core/findings/status.h"
#include "util/hash.h"

#define NO_GROUP 0
/* No interface index has this bit. */
#define NOT_A_BOND BIT(31)

/* A port that is down, or is still being set up, has nothing to compare yet. */
static bool is_comparable(const struct port_view *port)
{
	return port_needs_dcb(port) && port->self.link->up && !port->self.parent &&
	       !port_in_transition(port) && !negotiation_awaits_priorities(port->negotiation);
}

static uint32_t role_or(const struct port_policy *policy, struct bytes kind)
{
	return (uint32_t)fingerprint(policy->role[0] ? bytes_of_string(policy->role) : kind);
}

/*
 * Ports are compared within a group: a bond, a role, or else the ports with one profile and the
 * same `observe`. NICs without DCB form groups of their own, as their PFC is not known.
 */
static uint32_t group_of(const struct port_view *port)
{
	const struct port_policy *policy = port->self.policy;
	const uint8_t kind[] = { policy->profile, policy_is_lossy(policy), policy->observe };

	if (port->self.link->bonded)
		return port->self.link->master;
	if (!policy->role[0] && !port_carries_roce(port))
		return NO_GROUP;
	return NOT_A_BOND | (role_or(policy, (struct bytes){ kind, sizeof(kind) }) +
			     link_lacks_dcb(port->self.link));
}

static enum rail_rank rank_of(const struct port_view *port)
{
	const struct port_policy *policy = port->self.policy;

	if (policy_manages_roce(policy))
		return policy->role[0] ? RANK_MANAGED_ROLE : RANK_MANAGED;
	if (!port_needs_dcb(port) || !nic_has_roce_device(port->self.nic))
		return RANK_NONE;
	return policy->role[0] ? RANK_ROLE : RANK_DEVICE;
}

/* Ports without a role serve the same jobs, unless the policy itself puts their RoCE apart. */
static uint32_t jobs_of(const struct port_policy *policy)
{
	uint8_t pfc;
	bool own_pfc = roce_local_pfc(policy, &pfc);
	struct roce roce = roce_locate(policy, &(struct app_set){ 0 }, own_pfc ? pfc : 0);
	const uint8_t place[] = { roce.priority, roce.dscp };

	return NOT_A_BOND | role_or(policy, (struct bytes){ place, sizeof(place) });
}

bool rails_share_jobs(struct rail a, struct rail b, enum rail_rank top)
{
	bool has_role = a.rank == RANK_ROLE || a.rank == RANK_MANAGED_ROLE;

	return a.jobs && a.jobs == b.jobs && a.rank == b.rank && (has_role || a.rank == top);
}

/*
 * Rails of one fabric ought to have routes alike. Without a role, the speed tells a management port
 * with an RDMA device from the rails, and without a profile so does its lack of PFC.
 */
static uint32_t fabric_of(const struct port_view *port)
{
	const struct port_policy *policy = port->self.policy;
	const uint32_t kind[] = { policy->profile, port->self.speed,
				  policy_manages_roce(policy) || port->self.nic->values.pfc };

	if (!port->self.link->up || port->self.nic->reach_unlinked ||
	    !nic_has_roce_device(port->self.nic) || !port_carries_roce(port))
		return NO_GROUP;
	return NOT_A_BOND | role_or(policy, (struct bytes){ (const uint8_t *)kind, sizeof(kind) });
}

static uint32_t fingerprint_of(const struct lookup *way)
{
	return (uint32_t)fingerprint((struct bytes){ (const uint8_t *)way, sizeof(*way) });
}

struct rail rail_of(const struct port *port)
{
	const struct port_view view = port_view(port);
	struct rail rail = { .rank = rank_of(&view), .fabric = fabric_of(&view) };
	struct sibling values;

	rail.group = is_comparable(&view) ? group_of(&view) : NO_GROUP;
	if (rail.fabric)
		rail.ways = fingerprint_of(&view.self.nic->way_ipv4) ^
			    fingerprint_of(&view.self.nic->way_ipv6);
	if (rail.group == NO_GROUP)
		return rail;
	values = port_as_sibling(&view);
	rail.jobs = rail.rank ? jobs_of(view.self.policy) : 0;
	rail.priority = values.priority;
	rail.dscp = values.dscp;
	rail.levels = port_roce_levels(&view);
	rail.dscps = rail.jobs ? port_roce_dscps(&view) : 0;
	rail.values = (unsigned)values.share << 24 | (unsigned)values.pfc << 16 |
		      (unsigned)values.priority << 8 | values.dscp;
	rail.speed = view.self.nic->speed;
	rail.mtu = link_has_nic(view.self.link) ? view.self.link->mtu : 0;
	return rail;
}
