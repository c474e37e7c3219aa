#include "core/host/bond.h"

#include "core/port.h"

/* The bond may take this long to notice that the link had gone, and so that it is not back. */
#define BOND_MONITOR_TIME SECONDS(1)

msec_t bond_busy_until(const struct port *member, msec_t now)
{
	const struct reconcile *reconcile = &member->reconcile;
	msec_t until = reconcile->bounces.recovering_until;

	if (reconcile->round.claims_bond)
		return NEVER;
	if (member->link.up && (member->link.carrying || !reconcile->was_carrying))
		until = earlier(until, member->up_since + BOND_MONITOR_TIME);
	until = later(until, reconcile->bounces.expected_until);
	return until > now ? until : 0;
}

void bond_view_add(struct bond_view *view, const struct port *member, const struct port *other,
		   msec_t now)
{
	view->busy_until = later(view->busy_until, bond_busy_until(other, now));
	view->mtu_differs |= other->link.mtu != member->link.mtu;
}
