/* The kernel's interfaces as struct link_info. Only Ethernet ones are of interest. */
#ifndef KERNEL_LINKS_H
#define KERNEL_LINKS_H

#include "kernel/device.h"

/* An attribute of a link's message, or NULL. */
struct nlattr *link_attr(struct nlmsghdr *message, int type);
/* Reads an RTM_NEWLINK or RTM_DELLINK. False if it is not about an Ethernet device itself. */
bool link_parse(struct nlmsghdr *message, struct link_info *link);
/* Whether an RTM_DELLINK tells of a move to another network namespace. */
bool link_left_namespace(struct nlmsghdr *event);
/* Adds what takes a call to the driver: its name, whether this is a VF, and its DCB and RoCE. */
unsigned link_probe(struct nl_sock *sock, struct link_info *link);

/* Asks for one link, or for all with index 0. `handle` must not use `sock`. */
unsigned links_request(struct nl_sock *sock, uint32_t index, netlink_handler *handle,
		       void *context);
/* Asks for all that a numeric attribute selects, such as IFLA_MASTER. */
unsigned links_request_where(struct nl_sock *sock, int attribute, uint32_t value,
			     netlink_handler *handle, void *context);
/* `index` is the device's own, or its bond's. */
unsigned link_write_mtu(struct device *device, uint32_t index, uint32_t mtu);

#endif
