#include "core/host/host.h"

#include "core/host/bond.h"
#include "core/host/rails.h"
#include "core/status/status.h"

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
	member->rail_signature = member->bond_signature = 0;
	u64map_insert(&host->ports, port_link(member->port)->index, member);
}

void host_remove(struct host *host, struct host_port *member, msec_t now)
{
	u64map_remove(&host->ports, port_link(member->port)->index);
	turns_leave(&host->turns, member);
	host->bonds_changed |= member->bond_signature != 0;
	compare_soon(host, now);
}

static bool awaits_parent(const struct port *port)
{
	return link_is_vf(port_link(port)) && !port_view(port).self.parent->told;
}

void host_note(struct host *host, struct host_port *member, bool has_write, msec_t now)
{
	uint64_t rail = rail_signature(member->port);
	uint64_t bond = bond_signature(member->port, now);

	if (has_write)
		turns_join(&host->turns, member);
	if (rail != member->rail_signature || awaits_parent(member->port))
		compare_soon(host, now);
	host->bonds_changed |= bond != member->bond_signature;
	member->rail_signature = rail;
	member->bond_signature = bond;
}

void *host_next_turn(struct host *host)
{
	struct host_port *member = turns_next(&host->turns);

	return member ? member->owner : NULL;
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
		struct bond_view had = port_view(member->port).reconcile->bond;
		struct bond_view view = view_from(host, member->port, now);

		if (view.busy_until != had.busy_until || view.mtu_differs != had.mtu_differs)
			tell(member->owner, view);
	}
}

static struct sibling first_that_differs(const struct host *host, uint64_t signature)
{
	for (size_t i = 0; signature && i < host->ports.count; i++) {
		if (rails_differ(signature, member_at(host, i)->rail_signature)) {
			const struct port_view other = port_view(member_at(host, i)->port);

			return port_as_sibling(&other);
		}
	}
	return (struct sibling){ 0 };
}

void host_compare(struct host *host, sibling_news *tell)
{
	host->compare_at = 0;
	for (size_t i = 0; i < host->ports.count; i++) {
		const struct host_port *member = member_at(host, i);
		struct sibling sibling = first_that_differs(host, member->rail_signature);

		if (memcmp(&sibling, port_view(member->port).sibling, sizeof(sibling)) != 0)
			tell(member->owner, sibling);
	}
}

void host_clear(struct host *host)
{
	u64map_clear(&host->ports);
	turns_clear(&host->turns);
	*host = (struct host){ 0 };
}
