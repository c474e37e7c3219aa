/* rdma_cm's defaults for new connections. They need configfs and the module; we provide neither. */
#ifndef KERNEL_RDMA_CM_H
#define KERNEL_RDMA_CM_H

#include "core/nic/nic_state.h"
#include "kernel/device.h"

bool rdma_cm_available(void);
/* Also finds the port's RDMA device. */
void rdma_cm_read(struct device *device, struct nic_state *state);
unsigned rdma_cm_write(struct device *device, const struct nic_write *write,
		       const struct nic_state *have);

#endif
