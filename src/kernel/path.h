/* The rest of the host's path under and above a port: the speed and NIC_PATH_FIELDS. */
#ifndef KERNEL_PATH_H
#define KERNEL_PATH_H

#include "kernel/device.h"
#include "kernel/gids.h"

/* Replaces what is known of the interfaces that have the port's addresses. Events tell of changes.
 */
void path_read_interfaces(struct device *device, struct nic_state *state);
/* Replaces the rest, of which none tells. The RDMA device and the ways must have been read. */
void path_read(struct device *device, struct gid_search *gids, struct nic_state *state);

#endif
