/* One network device, for the calls that can only name it. */
#ifndef KERNEL_DEVICE_H
#define KERNEL_DEVICE_H

#include "core/drivers/driver.h"
#include "kernel/addresses.h"
#include "util/u64map.h"

#define WIRE_MATES_MAX 15

struct ethtool_requests;

struct device {
	struct nl_sock *sock;
	/* These are needed only to read and write a whole NIC. */
	const struct driver *driver;
	const struct u64map *ports; /* by index; a function among them is not its port's to set */
	const struct address_list *addresses;
	const struct ethtool_requests *ethtool;
	bool can_dcb, up;
	/* The other physical functions on its wire, and how many further PCIe slots they have. */
	uint8_t mate_count, other_slots;
	uint32_t mate[WIRE_MATES_MAX];
	uint32_t index;
	uint32_t bond;	 /* the index of the bond that it is a member of, or 0 */
	uint32_t master; /* of its bond, bridge or VRF, or 0 */
	char bus[LINK_BUS_SIZE];
	char name[LINK_NAME_SIZE];	 /* as of the last device_look_up() */
	char reason[KERNEL_REASON_SIZE]; /* the kernel's, for the last refusal */
};

/* A stale name can reach another NIC, so look it up just before each use. */
unsigned device_look_up(struct device *device);
/* As netlink_request(), and keeps the reason if the kernel gives one. */
unsigned device_request(struct device *device, struct nl_msg *request, netlink_handler *handle,
			void *context);
/* `request` is one of ethtool's structs, which begin with their command. */
unsigned device_ethtool(struct device *device, void *request);

#endif
