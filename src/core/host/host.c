#include "core/host/host.h"

#include "core/findings/status.h"
#include "core/host/bond.h"

/* A switch's ports are not all changed in the same instant. */
#define COMPARE_DELAY SECONDS(1)

static struct host_port *member_at(const struct host *host, size_t position)
{
	return host->ports.slot[position].value;
}

static void compare_soon(struct host *host, msec_t now)
{
	if (!host->compare_at)
		host->compare_at = now + COMPARE_DELAY;
}

void host_add(struct host *host, struct host_port *member)
{
	member->rail = (struct rail){ 0 };
	member->bond_signature = member->in_line_since = 0;
	u64map_insert(&host->ports, port_link(member->port)->index, member);
}

void host_remove(struct host *host, struct host_port *member, msec_t now)
{
	u64map_remove(&host->ports, port_link(member->port)->index);
	host->in_line -= member->in_line_since != 0;
	host->bonds_changed |= member->bond_signature != 0;
	compare_soon(host, now);
}

static bool awaits_parent(const struct port *port)
{
	return link_has_parent(port_link(port)) && !port_view(port).self.parent->told;
}

void host_note(struct host *host, struct host_port *member, bool has_write, msec_t now)
{
	struct rail rail = rail_of(member->port);
	uint64_t bond = bond_signature(member->port, now);

	if (has_write && !member->in_line_since) {
		member->in_line_since = ++host->turns;
		host->in_line++;
	}
	if (memcmp(&rail, &member->rail, sizeof(rail)) != 0 || awaits_parent(member->port))
		compare_soon(host, now);
	host->bonds_changed |= bond != member->bond_signature;
	member->rail = rail;
	member->bond_signature = bond;
}

void *host_next_turn(struct host *host)
{
	struct host_port *first = NULL;

	for (size_t i = 0; host->in_line && i < host->ports.count; i++) {
		struct host_port *member = member_at(host, i);

		if (member->in_line_since &&
		    (!first || member->in_line_since < first->in_line_since))
			first = member;
	}
	if (!first)
		return NULL;
	first->in_line_since = 0;
	host->in_line--;
	return first->owner;
}

static struct bond_view view_from(const struct host *host, const struct port *port, msec_t now)
{
	const struct link_info *link = port_link(port);
	struct bond_view view = { 0 };

	for (size_t i = 0; link->bonded && i < host->ports.count; i++) {
		const struct port *other = member_at(host, i)->port;

		if (other != port && port_link(other)->bonded &&
		    port_link(other)->master == link->master)
			bond_view_add(&view, port, other, now);
	}
	return view;
}

void host_share_bonds(struct host *host, bond_news *tell, msec_t now)
{
	host->bonds_changed = false;
	for (size_t i = 0; i < host->ports.count; i++) {
		const struct host_port *member = member_at(host, i);
		struct bond_view had = *port_view(member->port).upkeep.bond;
		struct bond_view view = view_from(host, member->port, now);

		if (view.busy_until != had.busy_until || view.mtu_differs != had.mtu_differs ||
		    view.places.dscps != had.places.dscps ||
		    view.places.priorities != had.places.priorities)
			tell(member->owner, view);
	}
}

/* If most ports agree, only the others are told that they differ. */
struct vote {
	long lead;
	const struct port *different;
};

static void cast_vote(struct vote *vote, const struct host_port *voter, bool agrees)
{
	vote->lead += agrees ? 1 : -1;
	if (!agrees && !vote->different)
		vote->different = voter->port;
}

static bool is_outvoted(struct vote vote)
{
	return vote.different && vote.lead <= 0;
}

/* Whether the marks of one of the ports that share jobs with this one serve them all. */
static bool one_mark_serves(const struct host *host, struct rail own, enum rail_rank top)
{
	uint64_t in_use[PRIORITY_COUNT] = { 0 };
	struct rail all = own;

	for (size_t i = 0; own.jobs && i < host->ports.count; i++) {
		const struct rail *other = &member_at(host, i)->rail;

		if (rails_share_jobs(own, *other, top)) {
			all.dscps &= other->dscps;
			all.levels &= other->levels;
			in_use[other->priority % PRIORITY_COUNT] |= (uint64_t)1 << other->dscp;
		}
	}
	for_each_priority(p) {
		if (all.levels & BIT(p) && all.dscps & in_use[p])
			return true;
	}
	return false;
}

static struct sibling compare_with_others(const struct host *host, struct rail own,
					  enum rail_rank top)
{
	bool served = one_mark_serves(host, own, top);
	struct sibling sibling = { 0 };
	struct vote group = { 0 };
	struct vote jobs = { 0 };
	struct rail best = own;

	for (size_t i = 0; own.group && i < host->ports.count; i++) {
		const struct host_port *other = member_at(host, i);

		if (rails_share_jobs(own, other->rail, top))
			cast_vote(&jobs, other,
				  served || (other->rail.priority == own.priority &&
					     other->rail.dscp == own.dscp));
		if (other->rail.group != own.group)
			continue;
		cast_vote(&group, other, other->rail.values == own.values);
		best.speed = (uint32_t)larger(best.speed, other->rail.speed);
		best.mtu = (uint32_t)larger(best.mtu, other->rail.mtu);
	}
	if (is_outvoted(jobs) || is_outvoted(group)) {
		const struct port_view other =
			port_view((is_outvoted(jobs) ? jobs : group).different);

		sibling = port_as_sibling(&other);
		sibling.same_jobs = is_outvoted(jobs);
	}
	sibling.best_speed = own.speed && best.speed > own.speed ? best.speed : 0;
	sibling.best_mtu = own.mtu && best.mtu > own.mtu ? best.mtu : 0;
	return sibling;
}

static bool same_sibling(const struct sibling *a, const struct sibling *b)
{
	return strcmp(a->name, b->name) == 0 && a->pfc == b->pfc && a->priority == b->priority &&
	       a->dscp == b->dscp && a->same_jobs == b->same_jobs && a->share == b->share &&
	       a->best_speed == b->best_speed && a->best_mtu == b->best_mtu &&
	       memcmp(&a->way, &b->way, sizeof(a->way)) == 0;
}

static bool has_one_family(const struct nic_state *nic)
{
	return !nic->way_ipv4.outcome != !nic->way_ipv6.outcome;
}

/*
 * A job takes IPv4 on each rail that has it, and cannot talk from there to a rail with only IPv6.
 * Returns the address of a rail that differs. One with both versions lacks nothing, so it is never
 * the odd one out.
 */
static struct lookup missing_family(const struct host *host, const struct host_port *member)
{
	const struct nic_state *own = port_view(member->port).self.nic;
	struct vote vote = { 0 };

	for (size_t i = 0; member->rail.fabric && has_one_family(own) && i < host->ports.count;
	     i++) {
		const struct host_port *voter = member_at(host, i);
		const struct nic_state *other = port_view(voter->port).self.nic;
		bool agrees = !other->way_ipv4.outcome == !own->way_ipv4.outcome;

		if (voter->rail.fabric != member->rail.fabric || !nic_main_way(other)->outcome)
			continue;
		if (!agrees && !has_one_family(other))
			return other->way_ipv4;
		cast_vote(&vote, voter, agrees);
	}
	return is_outvoted(vote) ? *nic_main_way(port_view(vote.different).self.nic)
				 : (struct lookup){ 0 };
}

static struct lookup missing_way(const struct host *host, const struct host_port *member)
{
	const struct nic_state *own = port_view(member->port).self.nic;

	for (size_t i = 0; member->rail.fabric && i < host->ports.count; i++) {
		const struct nic_state *other = port_view(member_at(host, i)->port).self.nic;

		if (member_at(host, i)->rail.fabric != member->rail.fabric)
			continue;
		if (lookup_lacks(&own->way_ipv4, &other->way_ipv4))
			return other->way_ipv4;
		if (lookup_lacks(&own->way_ipv6, &other->way_ipv6))
			return other->way_ipv6;
	}
	return missing_family(host, member);
}

void host_compare(struct host *host, sibling_news *tell)
{
	enum rail_rank top = RANK_NONE;

	host->compare_at = 0;
	for (size_t i = 0; i < host->ports.count; i++)
		top = (enum rail_rank)larger(top, member_at(host, i)->rail.rank);
	for (size_t i = 0; i < host->ports.count; i++) {
		const struct host_port *member = member_at(host, i);
		struct sibling sibling = compare_with_others(host, member->rail, top);

		sibling.way = missing_way(host, member);
		if (!same_sibling(&sibling, port_view(member->port).sibling))
			tell(member->owner, sibling);
	}
}

void host_clear(struct host *host)
{
	u64map_clear(&host->ports);
	*host = (struct host){ 0 };
}
