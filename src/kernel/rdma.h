/* RDMA devices, from RDMA netlink. Devices appear late and are renamed: nothing is cached. */
#ifndef KERNEL_RDMA_H
#define KERNEL_RDMA_H

#include "kernel/device.h"

struct rdma_device {
	uint32_t index, port_count;
	char protocol[8]; /* "roce", "iw" or "ib"; empty for raw Ethernet */
	char name[sizeof(((struct rdma_port *)0)->device)];
};

/* The devices of this network namespace, and a socket on which to ask about them. */
struct rdma_list {
	struct nl_sock *sock;
	struct rdma_device *devices;
	size_t count;
};

/* A host without RDMA has an empty list. Call rdma_list_close() also after a failure. */
unsigned rdma_list_open(struct rdma_list *list);
void rdma_list_close(struct rdma_list *list);
/* A request about one device. */
struct nl_msg *rdma_request(unsigned command, int flags, const struct rdma_device *device);
/* Sets the index of the port's interface, or 0 if it has none here. */
unsigned rdma_netdev(const struct rdma_list *list, const struct rdma_device *device, uint32_t port,
		     uint32_t *netdev);

/* Sets the state's `rdma`, `iwarp` and `roce_off`: the port's own device, or else the one of its
 * bond. */
void rdma_find(struct device *device, struct nic_state *state);

#endif
