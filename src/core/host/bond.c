#include "core/host/bond.h"

#include "util/hash.h"

/* The bond may take this long to notice that the link had gone, and so that it is not back. */
#define BOND_MONITOR_TIME SECONDS(1)

/* Until when this member keeps the others from being interrupted; 0 if it does not. */
static msec_t busy_until(const struct port *member, msec_t now)
{
	const struct port_view view = port_view(member);
	const struct reconcile *reconcile = view.reconcile;
	msec_t until = reconcile->bounces.recovering_until;

	if (reconcile->round.claims_bond)
		return NEVER;
	if (view.self.link->up && (view.self.link->carrying || !reconcile->bounces.was_carrying))
		until = earlier(until, view.self.up_since + BOND_MONITOR_TIME);
	until = later(until, reconcile->bounces.expected_until);
	return until > now ? until : 0;
}

void bond_view_add(struct bond_view *view, const struct port *member, const struct port *other,
		   msec_t now)
{
	view->busy_until = later(view->busy_until, busy_until(other, now));
	view->mtu_differs |= port_link(other)->mtu != port_link(member)->mtu;
}

uint64_t bond_signature(const struct port *port, msec_t now)
{
	const struct link_info *link = port_link(port);
	const uint64_t seen[] = { busy_until(port, now), link->master, link->mtu };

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
