#include "kernel/rdma.h"

#include <rdma/rdma_netlink.h>
#include <stdlib.h>

#include "kernel/files.h"
#include "kernel/gids.h"
#include "util/alloc.h"

/* The kernel's RDMA_NODE_RNIC, which no header of its interface has. */
#define NODE_RNIC 4

struct rdma_device {
	uint32_t index, port_count;
	bool iwarp;
	char name[sizeof(((struct rdma_port *)0)->device)];
};

struct search {
	struct rdma_device *devices;
	size_t count;
	uint32_t netdev; /* of the port that was last asked for; 0 if it has none */
};

static struct nlattr *find(struct nlmsghdr *message, int type)
{
	return nlmsg_find_attr(message, 0, type);
}

static struct nl_msg *request_for(unsigned command, int flags)
{
	return netlink_message((int)RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), flags, "", 0);
}

/* In a device's message, the port index is the number of its ports. */
static void on_device(void *context, struct nlmsghdr *reply)
{
	struct search *search = context;
	struct rdma_device device = { attr_u32(find(reply, RDMA_NLDEV_ATTR_DEV_INDEX)),
				      attr_u32(find(reply, RDMA_NLDEV_ATTR_PORT_INDEX)) };
	uint8_t node_type = 0;

	attr_copy(find(reply, RDMA_NLDEV_ATTR_DEV_NODE_TYPE), &node_type, 1);
	device.iwarp = node_type == NODE_RNIC;
	attr_string(find(reply, RDMA_NLDEV_ATTR_DEV_NAME), device.name, sizeof(device.name));
	search->devices = resize(search->devices, search->count + 1, sizeof(device));
	search->devices[search->count++] = device;
}

static void on_port(void *context, struct nlmsghdr *reply)
{
	((struct search *)context)->netdev = attr_u32(find(reply, RDMA_NLDEV_ATTR_NDEV_INDEX));
}

static uint32_t netdev_of(struct nl_sock *sock, struct search *search, uint32_t device,
			  uint32_t port)
{
	struct nl_msg *request = request_for(RDMA_NLDEV_CMD_PORT_GET, 0);

	nla_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, device);
	nla_put_u32(request, RDMA_NLDEV_ATTR_PORT_INDEX, port);
	search->netdev = 0;
	netlink_request(sock, request, on_port, search);
	return search->netdev;
}

static bool find_by_netdev(struct nl_sock *sock, struct search *search, uint32_t netdev,
			   struct nic_state *state)
{
	for (size_t i = 0; i < search->count; i++) {
		const struct rdma_device *device = &search->devices[i];

		for (uint32_t port = 1; port <= device->port_count; port++) {
			if (netdev_of(sock, search, device->index, port) != netdev)
				continue;
			set_string(state->rdma.device, sizeof(state->rdma.device), device->name);
			state->rdma.port = port;
			state->iwarp = device->iwarp;
			return true;
		}
	}
	return false;
}

/*
 * Under hardware LAG one device serves all members but names only one of them, or none. Its GIDs
 * name the bond. Opening the socket would load ib_core, so a host without RDMA is not asked.
 */
void rdma_find(struct device *device, struct nic_state *state)
{
	struct nl_sock *sock = file_exists(RDMA_CLASS) ? netlink_open(NETLINK_RDMA) : NULL;
	struct device bond = { .sock = device->sock, .index = device->bond };
	struct search search = { 0 };

	if (!sock)
		return;
	netlink_request(sock, request_for(RDMA_NLDEV_CMD_GET, NLM_F_DUMP), on_device, &search);
	if (!find_by_netdev(sock, &search, device->index, state) && device->bond &&
	    !find_by_netdev(sock, &search, device->bond, state) && !device_look_up(&bond))
		gids_find_device(bond.name, &state->rdma);
	free(search.devices);
	nl_socket_free(sock);
}
