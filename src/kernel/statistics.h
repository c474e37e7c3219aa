/* A NIC's counters, looked up by name each time: mlx5's list shifts whenever PFC changes. */
#ifndef KERNEL_STATISTICS_H
#define KERNEL_STATISTICS_H

#include "core/nic/counters.h"
#include "core/nic/nic_state.h"
#include "kernel/device.h"

/* Adds those that the driver has, and the RDMA port's if there is one. */
void statistics_read(struct device *device, const struct rdma_port *rdma,
		     struct counter_sample *sample);

#endif
