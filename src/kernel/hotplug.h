/*
 * Detects a new RDMA device, rdma_cm module or configfs mount, which rtnetlink does not announce.
 */
#ifndef KERNEL_HOTPLUG_H
#define KERNEL_HOTPLUG_H

#include <stdbool.h>

/* Both return a descriptor or -1. Poll the uevents for POLLIN, and the mounts for POLLPRI. */
int hotplug_open_uevents(void);
int hotplug_open_mounts(void);
/* Drains the uevent socket. True if an event was about RDMA, or if events were lost. */
bool hotplug_concerns_rdma(int uevents);

#endif
