/* Which ports ought to be alike: a bond's members, a role's ports, and rails with one profile. */
#ifndef CORE_HOST_RAILS_H
#define CORE_HOST_RAILS_H

#include "core/port.h"

/* Without names, `dcbctl export nccl` takes only the host's ports of the highest rank. */
enum rail_rank { RANK_NONE, RANK_DEVICE, RANK_ROLE, RANK_MANAGED, RANK_MANAGED_ROLE };

/* What is compared of a port. Zeroed, it has nothing to compare. */
struct rail {
	uint32_t group;
	uint32_t values; /* PFC, and RoCE's priority, DSCP and share */
	uint32_t speed, mtu;
	uint32_t rank; /* enum rail_rank */
	uint32_t jobs; /* the ports that one job would use together have the same; 0 for none */
	uint16_t priority, dscp;
	uint32_t levels; /* the service levels that serve as well as its priority */
	uint64_t dscps;	 /* the DSCPs that serve as well as its own */
	uint32_t fabric; /* rails that have the same ought to have routes alike; 0 for none */
	uint32_t ways;	 /* a fingerprint of this port's routes */
};

/* Whether a job would use the two together, on a host whose highest rank is `top`. */
bool rails_share_jobs(struct rail a, struct rail b, enum rail_rank top);
struct rail rail_of(const struct port *port);

#endif
