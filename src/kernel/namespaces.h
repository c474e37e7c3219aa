/*
 * The links in other network namespaces that rest on one in ours. Links are all that can be read
 * there without CAP_SYS_ADMIN, and only if the namespace has an id here. The kernel gives it one
 * when a device moves there or a veth leads there, and we do so for those in /run/netns.
 */
#ifndef KERNEL_NAMESPACES_H
#define KERNEL_NAMESPACES_H

#include "kernel/netlink.h"

struct namespace_ids {
	uint32_t *id;
	size_t count;
};

/* All that have an id here but our own. free() the list. */
struct namespace_ids namespaces_others(struct nl_sock *sock);
/* Hands over the message of each. `handle` must not use `sock`. */
void namespaces_visit_links(struct nl_sock *sock, netlink_handler *handle, void *context);

#endif
