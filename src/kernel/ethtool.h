/* The settings that go through ioctls: global pause, the storm guard, the speed, and reading MTUs.
 */
#ifndef KERNEL_ETHTOOL_H
#define KERNEL_ETHTOOL_H

#include "core/nic/nic_state.h"
#include "kernel/device.h"

/* Adds those that the driver has. */
void ethtool_read(struct device *device, struct nic_state *state);
unsigned ethtool_write_pause(struct device *device, unsigned directions);
unsigned ethtool_write_storm_guard(struct device *device, uint16_t milliseconds);

/* A socket that hears of ethtool's changes, or NULL on a kernel that does not tell. */
struct nl_sock *ethtool_open_events(void);
/* The interface whose pause settings an event is about, or 0. */
uint32_t ethtool_pause_event(struct nlmsghdr *event);

#endif
