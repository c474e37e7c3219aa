/* What a bond's members must know of each other, so that only one is interrupted at a time. */
#ifndef CORE_HOST_BOND_H
#define CORE_HOST_BOND_H

#include "util/cursor.h"
#include "util/time.h"

struct port;

/* The rest of the bond, as one member sees it. Zeroed, it is no hindrance. */
struct bond_view {
	msec_t busy_until; /* one is being interrupted, or does not carry traffic again yet */
	bool mtu_differs;  /* another one has an MTU that is not this member's */
};

/* Until when this member keeps the others from being interrupted; 0 if it does not. */
msec_t bond_busy_until(const struct port *member, msec_t now);
/* Adds one other member to what `member` sees. */
void bond_view_add(struct bond_view *view, const struct port *member, const struct port *other,
		   msec_t now);

#endif
