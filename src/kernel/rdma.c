#include "kernel/rdma.h"

#include <errno.h>
#include <rdma/rdma_netlink.h>
#include <stdlib.h>

#include "kernel/files.h"
#include "kernel/gids.h"
#include "util/alloc.h"

static struct nlattr *find(struct nlmsghdr *message, int type)
{
	return nlmsg_find_attr(message, 0, type);
}

struct nl_msg *rdma_request(unsigned command, int flags, const struct rdma_device *device)
{
	struct nl_msg *request =
		netlink_message((int)RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), flags, "", 0);

	if (device)
		nla_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, device->index);
	return request;
}

/* In a device's message, the port index is the number of its ports. */
static void on_device(void *context, struct nlmsghdr *reply)
{
	struct rdma_list *list = context;
	struct rdma_device device = { attr_u32(find(reply, RDMA_NLDEV_ATTR_DEV_INDEX)),
				      attr_u32(find(reply, RDMA_NLDEV_ATTR_PORT_INDEX)) };

	attr_string(find(reply, RDMA_NLDEV_ATTR_DEV_PROTOCOL), device.protocol,
		    sizeof(device.protocol));
	attr_string(find(reply, RDMA_NLDEV_ATTR_DEV_NAME), device.name, sizeof(device.name));
	list->devices = grow(list->devices, list->count, sizeof(device));
	list->devices[list->count++] = device;
}

/* Opening the socket would load ib_core, so a host without RDMA is not asked. */
unsigned rdma_list_open(struct rdma_list *list)
{
	*list = (struct rdma_list){ 0 };
	if (!file_exists(RDMA_CLASS))
		return 0;
	list->sock = netlink_open(NETLINK_RDMA);
	if (!list->sock)
		return (unsigned)errno;
	return netlink_request(list->sock, rdma_request(RDMA_NLDEV_CMD_GET, NLM_F_DUMP, NULL),
			       on_device, list);
}

void rdma_list_close(struct rdma_list *list)
{
	free(list->devices);
	nl_socket_free(list->sock);
}

static void on_port(void *context, struct nlmsghdr *reply)
{
	*(uint32_t *)context = attr_u32(find(reply, RDMA_NLDEV_ATTR_NDEV_INDEX));
}

unsigned rdma_netdev(const struct rdma_list *list, const struct rdma_device *device, uint32_t port,
		     uint32_t *netdev)
{
	struct nl_msg *request = rdma_request(RDMA_NLDEV_CMD_PORT_GET, 0, device);

	nla_put_u32(request, RDMA_NLDEV_ATTR_PORT_INDEX, port);
	*netdev = 0;
	return netlink_request(list->sock, request, on_port, netdev);
}

static bool find_by_netdev(const struct rdma_list *list, uint32_t wanted, struct nic_state *state)
{
	for (size_t i = 0; i < list->count; i++) {
		const struct rdma_device *device = &list->devices[i];
		uint32_t netdev;

		for (uint32_t port = 1; port <= device->port_count; port++) {
			if (rdma_netdev(list, device, port, &netdev) || netdev != wanted)
				continue;
			state->iwarp = strcmp(device->protocol, "iw") == 0;
			state->roce_off = !state->iwarp && strcmp(device->protocol, "roce") != 0;
			if (state->roce_off)
				continue;
			set_string(state->rdma.device, sizeof(state->rdma.device), device->name);
			state->rdma.port = port;
			return true;
		}
	}
	return false;
}

/*
 * Under hardware LAG one device serves all members but names only one of them, or none. Its GIDs
 * name the bond.
 */
void rdma_find(struct device *device, struct nic_state *state)
{
	struct device bond = { .sock = device->sock, .index = device->bond };
	struct rdma_list list;

	rdma_list_open(&list);
	if (list.count && !find_by_netdev(&list, device->index, state) && device->bond &&
	    !find_by_netdev(&list, device->bond, state) && !device_look_up(&bond))
		gids_find_device(bond.name, &state->rdma);
	rdma_list_close(&list);
}
