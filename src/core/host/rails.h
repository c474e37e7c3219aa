/* Which ports ought to be set alike: the members of a bond, and the RoCE rails of one profile. */
#ifndef CORE_HOST_RAILS_H
#define CORE_HOST_RAILS_H

#include "core/port.h"

/* The port's group and the values that are compared within it; 0 if it has none to compare. */
uint64_t rail_signature(const struct port *port);
/* Whether the ports of these two signatures are in one group, and differ. */
bool rails_differ(uint64_t a, uint64_t b);

#endif
