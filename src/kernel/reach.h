/*
 * Whether each address on a port, or on what rests on it, gets its packets out of its own interface
 * and takes in the answers. The kernel is asked, so rules, VRFs and metrics count as they do for
 * it.
 */
#ifndef KERNEL_REACH_H
#define KERNEL_REACH_H

#include "kernel/gateways.h"
#include "kernel/inventory.h"

/*
 * Replaces NIC_REACH_FIELDS but for `gateway_fault`, and lists the gateways on which the answers
 * rest. The inventory must be current, and is left stale if it must be read again before the answer
 * can be trusted.
 */
void reach_read(const struct device *port, struct inventory *inventory,
		const struct far_addresses *expected, struct gateways *gateways,
		struct nic_state *state);
/* Whether the last reading stays true until an event about a link, address, route or rule. */
bool reach_is_steady(const struct nic_state *state);

#endif
