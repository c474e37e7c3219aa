/* Single route lookups in the kernel. Their cost does not grow with the number of routes. */
#ifndef KERNEL_FIB_H
#define KERNEL_FIB_H

#include "core/model/prefix.h"
#include "kernel/netlink.h"

struct fib_answer {
	uint32_t index; /* of the interface by which the packet leaves; 0 if there is no route */
	struct prefix gateway;
	bool multipath; /* a hash may have chosen among several next hops */
};

/*
 * Where a packet goes whose sender is bound to the interface `bound`, or to none with 0. RDMA's
 * address resolution asks with the address and the interface of its GID, which also selects a VRF.
 */
struct fib_answer fib_route(struct nl_sock *sock, const struct prefix *source,
			    const struct prefix *destination, uint32_t bound);
/* Whether this host takes in a packet that arrives there. ARP asks the same before it answers. */
bool fib_accepts(struct nl_sock *sock, const struct prefix *source,
		 const struct prefix *destination, uint32_t arrival);

#endif
