/* The kernel's DCB interface, IEEE only. A read gets everything, and a write sets one thing. */
#ifndef KERNEL_DCBNL_H
#define KERNEL_DCBNL_H

#include "core/model/nic_state.h"
#include "kernel/device.h"

/* Adds to a state that has no DCB values. EOPNOTSUPP means that the device has no DCB. */
unsigned dcbnl_read(struct device *device, struct nic_state *state);
/*
 * The device's name must be fresh. This returns the driver's result and not the ACK's, and even 0
 * says nothing until the value has been read back.
 */
unsigned dcbnl_write(struct device *device, const struct nic_write *write,
		     const struct nic_state *have);
/* Hands over the payload of the same reply, as the kernel sent it. */
void dcbnl_read_raw(struct device *device, void (*take)(void *context, struct bytes reply),
		    void *context);
/* Which device a notification is about. */
void dcbnl_event_name(struct nlmsghdr *event, char name[LINK_NAME_SIZE]);

#endif
