/* The RDMA device on a port, as sysfs shows it. Devices come late and GIDs move, so nothing is
 * kept. */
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

/* The RoCEv2 GID to use: IPv4 before IPv6, and on a VLAN or not as `tagged` says, if there is one.
 */
bool rdma_find_gid(const struct rdma_port *rdma, bool tagged, struct gid *gid);

#endif
