/* The settings that a driver keeps in files of its own. Its table says which and where. */
#ifndef KERNEL_KNOBS_H
#define KERNEL_KNOBS_H

#include "kernel/device.h"

/* Adds those whose files exist. */
void knobs_read(struct device *device, struct nic_state *state);
unsigned knobs_write(struct device *device, const struct nic_write *write,
		     const struct nic_state *have);

#endif
