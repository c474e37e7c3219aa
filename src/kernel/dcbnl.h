/* The kernel's DCB interface, IEEE attributes only: one read of everything, one write of one thing.
 */
#ifndef KERNEL_DCBNL_H
#define KERNEL_DCBNL_H

#include "core/nic/nic_state.h"
#include "kernel/device.h"

/* Replaces `state` if it succeeds. EOPNOTSUPP means that the device has no DCB. */
unsigned dcbnl_read(struct device *device, struct nic_state *state);
/* The name must be fresh. Returns the driver's verdict, not the ACK's. Even 0 only means "read back
 * to find out". */
unsigned dcbnl_write(struct device *device, const struct nic_write *write,
		     const struct nic_state *have);
/* Which device a notification is about. */
void dcbnl_event_name(struct nlmsghdr *event, char name[LINK_NAME_SIZE]);

#endif
