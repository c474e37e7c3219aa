/* rdma_cm's defaults for new connections. They need configfs and the module; we provide neither. */
#ifndef KERNEL_RDMA_CM_H
#define KERNEL_RDMA_CM_H

#include "core/model/nic_state.h"

bool rdma_cm_available(void);
/* Adds the mode and the ToS, if the state has a RoCE device. */
void rdma_cm_read(struct nic_state *state);
unsigned rdma_cm_write(const struct nic_write *write, const struct nic_state *have);

#endif
