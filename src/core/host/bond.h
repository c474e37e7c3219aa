/* What a bond's members must know of each other: they share an MTU, and one must stay up. */
#ifndef CORE_HOST_BOND_H
#define CORE_HOST_BOND_H

#include "core/port.h"

/* Adds one other member to what `member` sees. */
void bond_view_add(struct bond_view *view, const struct port *member, const struct port *other,
		   msec_t now);
/* Changes whenever what the other members see of this port does. It is 0 outside a bond. */
uint64_t bond_signature(const struct port *port, msec_t now);

/*
 * A bond has one MTU, and members that each wrote their own would never stop, so all take the
 * largest that any asks for. This adds one member's policy to `largest`, which starts as 0.
 */
uint32_t bond_mtu_add(uint32_t largest, const struct port_policy *member);
/* Gives a member's policy the MTU of its bond, where `others` is the largest of the rest. */
void bond_share_mtu(struct port_policy *member, uint32_t others);

#endif
