/* Hearing that an RDMA device, the rdma_cm module or configfs has come. rtnetlink says none of it.
 */
#ifndef KERNEL_HOTPLUG_H
#define KERNEL_HOTPLUG_H

#include <stdbool.h>

/* Both return -1 where there is no such thing. The first becomes readable, the second POLLPRI. */
int hotplug_open_uevents(void);
int hotplug_open_mounts(void);
/* Empties the first. True if an event was about RDMA, or some were lost. */
bool hotplug_concerns_rdma(int uevents);

#endif
