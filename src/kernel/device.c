#include "kernel/device.h"

#include <errno.h>
#include <linux/if.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>

#include "util/text.h"

unsigned device_look_up(struct device *device)
{
	struct ifreq ifr = { .ifr_ifindex = (int)device->index };

	if (ioctl(nl_socket_get_fd(device->sock), SIOCGIFNAME, &ifr) < 0)
		return (unsigned)errno;
	set_string(device->name, IFNAMSIZ, ifr.ifr_name);
	return 0;
}

unsigned device_request(struct device *device, struct nl_msg *request, netlink_handler *handle,
			void *context)
{
	struct netlink_exchange exchange = { handle, context, device->reason,
					     sizeof(device->reason) };

	return netlink_exchange(device->sock, request, exchange);
}

unsigned device_ethtool(struct device *device, void *request)
{
	struct ifreq ifr = { .ifr_data = request };
	unsigned error = device_look_up(device);

	if (error)
		return error;
	set_string(ifr.ifr_name, IFNAMSIZ, device->name);
	return ioctl(nl_socket_get_fd(device->sock), SIOCETHTOOL, &ifr) < 0 ? (unsigned)errno : 0;
}
