/* Which ports ought to be alike: a bond's members, a role's ports, and rails with one profile. */
#ifndef CORE_HOST_RAILS_H
#define CORE_HOST_RAILS_H

#include "core/port.h"

/* What is compared of a port. Zeroed, it has nothing to compare. */
struct rail {
	uint32_t group;
	uint32_t values; /* PFC, and RoCE's priority, DSCP and share */
	uint32_t speed, mtu;
};

struct rail rail_of(const struct port *port);

#endif
