/* A whole NIC, read and written through whichever of the kernel's interfaces each item needs. */
#ifndef KERNEL_NIC_IO_H
#define KERNEL_NIC_IO_H

#include "core/nic/nic_state.h"
#include "kernel/device.h"

/* `state` must be zeroed. Whatever the driver lacks is left absent. */
unsigned nic_read(struct device *device, struct nic_state *state);
unsigned nic_write(struct device *device, const struct nic_write *write,
		   const struct nic_state *have);

#endif
