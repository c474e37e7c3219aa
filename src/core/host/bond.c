#include "core/host/bond.h"

#include "util/hash.h"

/* Until when this member keeps the others from being interrupted; 0 if it does not. */
static msec_t busy_until(const struct port *member, msec_t now)
{
	msec_t until = port_view(member).upkeep.bond_waits_until;

	return until > now ? until : 0;
}

/* RoCE's place on a member whose link is up, or is down only for our own bounce. */
static struct places places_of(const struct port *member)
{
	const struct upkeep upkeep = port_view(member).upkeep;

	if (!port_link(member)->up && !upkeep.bouncing)
		return (struct places){ 0 };
	return (struct places){ 1ULL << upkeep.roce.dscp, (uint8_t)BIT(upkeep.roce.priority) };
}

static const char *rdma_device_of(const struct port *member)
{
	return port_view(member).self.nic->rdma.device;
}

void bond_view_add(struct bond_view *view, const struct port *member, const struct port *other,
		   msec_t now)
{
	view->busy_until = later(view->busy_until, busy_until(other, now));
	view->mtu_differs |= port_link(other)->mtu != port_link(member)->mtu;
	if (*rdma_device_of(member) && strcmp(rdma_device_of(member), rdma_device_of(other)) == 0) {
		view->places.dscps |= places_of(other).dscps;
		view->places.priorities |= places_of(other).priorities;
	}
}

uint64_t bond_signature(const struct port *port, msec_t now)
{
	const struct link_info *link = port_link(port);
	const struct places places = places_of(port);
	const uint64_t seen[] = { busy_until(port, now),
				  link->master,
				  link->mtu,
				  places.dscps,
				  places.priorities,
				  fingerprint(bytes_of_string(rdma_device_of(port))) };

	return link->bonded ? fingerprint((struct bytes){ (const uint8_t *)seen, sizeof(seen) })
			    : 0;
}

uint32_t bond_mtu_add(uint32_t largest, const struct port_policy *member)
{
	return policy_read_only(member) || member->setting[ITEM_MTU] == UNSET
		       ? largest
		       : (uint32_t)larger(largest, member->setting[ITEM_MTU]);
}

void bond_share_mtu(struct port_policy *member, uint32_t others)
{
	if (others && !policy_read_only(member))
		member->setting[ITEM_MTU] = bond_mtu_add(others, member);
}
