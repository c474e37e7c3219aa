/* What ethtool has for us: global pause, the storm guard, the speed and FEC; and reading MTUs. */
#ifndef KERNEL_ETHTOOL_H
#define KERNEL_ETHTOOL_H

#include "core/model/nic_state.h"
#include "kernel/device.h"

/* Adds those that the driver has. */
void ethtool_read(struct device *device, struct nic_state *state);
/* In Mbit/s, or 0. */
uint32_t ethtool_read_speed(struct device *device);
unsigned ethtool_write_pause(struct device *device, unsigned directions);
unsigned ethtool_write_storm_guard(struct device *device, uint16_t milliseconds);

/* For what only ethtool's netlink interface has. The socket is NULL on a kernel without it. */
struct ethtool_requests {
	struct nl_sock *sock;
	int family;
};

struct ethtool_requests ethtool_open_requests(void);
/* Begins a request about FEC, the link's state or the module. There must be a socket. */
struct nl_msg *ethtool_request(const struct ethtool_requests *requests, uint8_t command,
			       uint32_t index, uint32_t flags);
/* Why the link is down, as a NIC's `link_fault` has it; 0 if the driver does not say. */
uint16_t ethtool_read_link_fault(const struct ethtool_requests *requests, uint32_t index);
/* The blocks that FEC could not correct. False if the driver does not count them. */
bool ethtool_read_fec(const struct ethtool_requests *requests, uint32_t index, uint64_t *blocks);

/* A socket that hears of ethtool's changes, or NULL on a kernel that does not tell. */
struct nl_sock *ethtool_open_events(void);
/* The interface whose pause settings an event is about, or 0. */
uint32_t ethtool_pause_event(struct nlmsghdr *event);

#endif
