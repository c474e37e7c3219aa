/* The settings that a driver keeps in files of its own. Its table says which and where. */
#ifndef KERNEL_KNOBS_H
#define KERNEL_KNOBS_H

#include "kernel/device.h"

/* Adds those among `items` whose files exist. The state's RDMA device must have been found. */
void knobs_read(const struct device *device, item_set items, struct nic_state *state);
unsigned knobs_write(const struct device *device, const struct nic_write *write,
		     const struct nic_state *have);

#endif
