/* The routes and IPv6 addresses that the kernel deletes when a port is closed. */
#ifndef KERNEL_ROUTES_H
#define KERNEL_ROUTES_H

#include "kernel/device.h"

/* Those of the port and of its VLAN devices, which close with it. */
unsigned routes_read(struct device *device, struct routes *routes);

/* A socket that hears of every route that comes or goes, or NULL. */
struct nl_sock *routes_open_events(void);
/* Whether an event is about a default route. `index` gets its interface, or 0. */
bool route_event_is_default(struct nlmsghdr *event, uint32_t *index);

#endif
