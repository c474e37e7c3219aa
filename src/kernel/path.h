/* The rest of the host's path under and above a port, which changes without any announcement. */
#ifndef KERNEL_PATH_H
#define KERNEL_PATH_H

#include "kernel/device.h"
#include "kernel/gids.h"

/* Replaces the speed and every one of NIC_PATH_FIELDS. The RDMA device must have been found, and
 * the ways read. */
void path_read(struct device *device, struct gid_search *gids, struct nic_state *state);

#endif
