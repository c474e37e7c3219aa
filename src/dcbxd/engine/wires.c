#include "dcbxd/engine/wires.h"
#include "dcbxd/engine/links.h"
#include "kernel/clock.h"

static bool may_lead(const struct engine *engine, const struct config *config,
		     const struct link *link)
{
	struct port_policy policy;
	bool writes;

	if (!link->can_dcb || link->own_wire || !link_own_policy(engine, config, link, &policy))
		return false;
	writes = !policy_read_only(&policy);
	policy_clear(&policy);
	return writes;
}

/* The lowest PCI address leads, so that it is the same function after a reboot. */
uint32_t wire_leader(const struct engine *engine, const struct config *config,
		     const struct link *link)
{
	const struct link *leader = NULL;

	for (size_t i = 0; link->info.wire && !link->own_wire && i < engine->links.count; i++) {
		const struct link *other = link_at(engine, i);

		if (other->info.wire == link->info.wire && may_lead(engine, config, other) &&
		    (!leader || strcmp(other->info.bus, leader->info.bus) < 0))
			leader = other;
	}
	return leader && leader != link ? leader->info.index : 0;
}

/* A glob takes a NIC without DCB only if it has RoCE. */
void wire_follow(struct link *link, uint32_t leader)
{
	link->info.leader = leader;
	link->info.can_dcb = link->can_dcb && !leader;
	link->info.has_roce |= link->can_dcb && leader;
}

bool wire_is_shared(const struct engine *engine, const struct link_info *info)
{
	for (size_t i = 0; info->wire && i < engine->links.count; i++) {
		if (link_shares_wire(info, &link_at(engine, i)->info))
			return true;
	}
	return false;
}

static const struct neighbors *neighbors_of(const struct link *link)
{
	return link && link->managed && link->managed->running
		       ? port_view(link->managed->port).neighbors
		       : NULL;
}

static bool hear_different_neighbors(const struct neighbors *a, const struct neighbors *b)
{
	if (!a || !b || !a->count || !b->count)
		return false;
	for_each_neighbor(n, a) {
		if (n->stale || neighbors_find(b, n->id))
			return false;
	}
	/* A switch that is replaced is heard by one function a moment before the other. */
	return clock_now() > later(a->changed_at, b->changed_at) + SECONDS(1);
}

bool wires_review(struct engine *engine)
{
	bool any = false;

	for (size_t i = 0; i < engine->links.count; i++) {
		struct link *link = link_at(engine, i);

		if (link->info.leader &&
		    hear_different_neighbors(
			    neighbors_of(link),
			    neighbors_of(u64map_find(&engine->links, link->info.leader))))
			any = link->own_wire = true;
	}
	return any;
}
