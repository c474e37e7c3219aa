/* The egress priority maps of the VLAN devices on a port or its bond, read and written as one. */
#ifndef KERNEL_VLANS_H
#define KERNEL_VLANS_H

#include "core/model/nic_state.h"
#include "kernel/device.h"
#include "kernel/former.h"

void vlans_read(struct device *device, struct nic_state *state);
unsigned vlans_write(struct device *device, const struct nic_write *write,
		     const struct nic_state *have, struct former *former);
unsigned vlans_put_back(struct device *device, const struct former_value *value);

struct addressed_vlan {
	uint32_t index, mtu;
	struct interface_name name;
	bool down;
};

/*
 * Lists the VLAN devices that have an address, and returns the one with the largest MTU; one that
 * is set down only if all are. That is zeroed if there is none.
 */
struct addressed_vlan vlans_addressed(struct device *device, struct addressed_vlans *list);
/* The interface under the VLAN device that a link event is about, or 0 for any other event. */
uint32_t vlan_parent(struct nlmsghdr *event);

#endif
