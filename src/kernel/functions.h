/*
 * A port's SR-IOV functions, read and written as one: each setting is the value that they all
 * have, or MIXED. Nothing is kept for any of them. Of a function in another network namespace only
 * the RDMA device is within reach, and only while the host shares it.
 */
#ifndef KERNEL_FUNCTIONS_H
#define KERNEL_FUNCTIONS_H

#include "kernel/device.h"

void functions_read(struct device *port, struct nic_state *state);
/* Writes to each function that differs, and returns the first error. */
unsigned functions_write(struct device *port, const struct nic_write *write);

#endif
