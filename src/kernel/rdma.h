/* A port's RDMA device, from RDMA netlink. Devices appear late and are renamed: nothing is cached.
 */
#ifndef KERNEL_RDMA_H
#define KERNEL_RDMA_H

#include "kernel/device.h"

/* Sets the state's `rdma` and `iwarp`: the port's own device, or else the one of its bond. */
void rdma_find(struct device *device, struct nic_state *state);

#endif
