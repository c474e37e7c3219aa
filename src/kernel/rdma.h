/* A port's RDMA device, from sysfs. Devices appear late and GIDs move, so nothing is cached. */
#ifndef KERNEL_RDMA_H
#define KERNEL_RDMA_H

#include "core/nic/link.h"
#include "core/nic/nic_state.h"

#define RDMA_CLASS "/sys/class/infiniband"

/* The device whose GIDs belong to one of these interfaces. `bond` may be empty. */
bool rdma_find(const char *port, const char *bond, struct rdma_port *rdma);

struct gid {
	unsigned index;
	char netdev[LINK_NAME_SIZE];
};

/*
 * Finds the RoCEv2 GID to use. It prefers one that is on a VLAN or not, as `tagged` says, and among
 * those IPv4 to IPv6. False if there is none.
 */
bool rdma_find_gid(const struct rdma_port *rdma, bool tagged, struct gid *gid);

#endif
