/*
 * Detects a new RDMA device, rdma_cm module or configfs mount, which rtnetlink does not announce.
 */
#ifndef KERNEL_HOTPLUG_H
#define KERNEL_HOTPLUG_H

#include <stdbool.h>
#include <stdint.h>

/* Both return a descriptor or -1. Poll the uevents for POLLIN, and the mounts for POLLPRI. */
int hotplug_open_uevents(void);
int hotplug_open_mounts(void);
/*
 * Takes uevents until one is about RDMA, or some were lost. False once there are no more. `parent`
 * gets the file_identity() of the device that the RDMA device belongs to, or 0.
 */
bool hotplug_next_rdma(int uevents, uint32_t *parent);

#endif
