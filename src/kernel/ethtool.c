#include "kernel/ethtool.h"

#include <linux/ethtool.h>
#include <linux/ethtool_netlink.h>
#include <linux/if.h>
#include <linux/sockios.h>
#include <netlink/genl/ctrl.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "util/alloc.h"

/* The kernel's struct ends in a flexible array, which cannot be given room on the stack. */
struct storm_tunable {
	uint32_t cmd, id, type_id, len;
	uint16_t milliseconds;
};

static struct storm_tunable storm_tunable(uint32_t command, uint16_t milliseconds)
{
	return (struct storm_tunable){ command, ETHTOOL_PFC_PREVENTION_TOUT, ETHTOOL_TUNABLE_U16,
				       sizeof(milliseconds), milliseconds };
}

static void read_mtu(const struct device *device, enum nic_item item, struct nic_state *state)
{
	struct ifreq ifr = { 0 };

	set_string(ifr.ifr_name, IFNAMSIZ, device->name);
	if (ioctl(nl_socket_get_fd(device->sock), SIOCGIFMTU, &ifr) == 0)
		setting_store_number(&state->settings, item, (uint32_t)ifr.ifr_mtu);
}

/* The first call only learns the length of the kernel's masks of link modes. */
uint32_t ethtool_read_speed(struct device *device)
{
	struct ethtool_link_settings *link =
		allocate(sizeof(*link) + sizeof(uint32_t) * 3 * INT8_MAX);
	uint32_t speed = 0;

	link->cmd = ETHTOOL_GLINKSETTINGS;
	if (!device_ethtool(device, link)) {
		link->link_mode_masks_nwords = (int8_t)-link->link_mode_masks_nwords;
		if (!device_ethtool(device, link) && link->speed != (uint32_t)SPEED_UNKNOWN)
			speed = link->speed;
	}
	free(link);
	return speed;
}

void ethtool_read(struct device *device, struct nic_state *state)
{
	struct ethtool_pauseparam pause = { .cmd = ETHTOOL_GPAUSEPARAM };
	struct storm_tunable guard = storm_tunable(ETHTOOL_GTUNABLE, 0);
	struct device bond = { .sock = device->sock, .index = device->bond };

	/* A write of pause could replace the PFC of the vendor's tool, so pause is hidden. */
	if (device->can_dcb && !has_quirk(device->driver, QUIRK_PAUSE_ENDS_PFC) &&
	    !device_ethtool(device, &pause))
		setting_store_number(&state->settings, ITEM_PAUSE,
				     (pause.rx_pause ? PAUSE_RX : 0) |
					     (pause.tx_pause ? PAUSE_TX : 0));
	if (!device_ethtool(device, &guard))
		setting_store_number(&state->settings, ITEM_STORM_GUARD, guard.milliseconds);
	read_mtu(device, ITEM_MTU, state);
	if (device->bond && !device_look_up(&bond))
		read_mtu(&bond, ITEM_BOND_MTU, state);
}

/* Most drivers refuse any change to `autoneg`; ixgbe ignores the rest while that is on. */
unsigned ethtool_write_pause(struct device *device, unsigned directions)
{
	struct ethtool_pauseparam now = { .cmd = ETHTOOL_GPAUSEPARAM };
	struct ethtool_pauseparam wanted = { .cmd = ETHTOOL_SPAUSEPARAM,
					     .rx_pause = !!(directions & PAUSE_RX),
					     .tx_pause = !!(directions & PAUSE_TX) };
	unsigned error = device_ethtool(device, &now);

	wanted.autoneg = now.autoneg;
	if (!error)
		error = device_ethtool(device, &wanted);
	if (error || !wanted.autoneg || device_ethtool(device, &now) ||
	    (now.rx_pause == wanted.rx_pause && now.tx_pause == wanted.tx_pause))
		return error;
	wanted.autoneg = 0;
	return device_ethtool(device, &wanted);
}

unsigned ethtool_write_storm_guard(struct device *device, uint16_t milliseconds)
{
	struct storm_tunable guard = storm_tunable(ETHTOOL_STUNABLE, milliseconds);

	return device_ethtool(device, &guard);
}

static void on_fec(void *context, struct nlmsghdr *reply)
{
	struct nlattr *stats = nlmsg_find_attr(reply, GENL_HDRLEN, ETHTOOL_A_FEC_STATS);

	/* The total comes first, and then each lane's. */
	attr_copy(attr_within(stats, ETHTOOL_A_FEC_STAT_UNCORR), context, sizeof(uint64_t));
}

struct nl_msg *ethtool_request(const struct ethtool_requests *requests, uint8_t command,
			       uint32_t index, uint32_t flags)
{
	const struct genlmsghdr header = { command, ETHTOOL_GENL_VERSION };
	struct nl_msg *request = netlink_message(requests->family, 0, &header, sizeof(header));
	/* The header has this number in all the requests that we make through here. */
	struct nlattr *nest = nla_nest_start(request, ETHTOOL_A_FEC_HEADER | NLA_F_NESTED);

	nla_put_u32(request, ETHTOOL_A_HEADER_DEV_INDEX, index);
	nla_put_u32(request, ETHTOOL_A_HEADER_FLAGS, flags | ETHTOOL_FLAG_COMPACT_BITSETS);
	nla_nest_end(request, nest);
	return request;
}

bool ethtool_read_fec(const struct ethtool_requests *requests, uint32_t index, uint64_t *blocks)
{
	*blocks = UINT64_MAX;
	if (requests->sock)
		netlink_request(
			requests->sock,
			ethtool_request(requests, ETHTOOL_MSG_FEC_GET, index, ETHTOOL_FLAG_STATS),
			on_fec, blocks);
	return *blocks != UINT64_MAX;
}

static void on_link_state(void *context, struct nlmsghdr *reply)
{
	uint8_t state;
	uint8_t substate = 0;

	attr_copy(nlmsg_find_attr(reply, GENL_HDRLEN, ETHTOOL_A_LINKSTATE_EXT_SUBSTATE), &substate,
		  1);
	if (attr_copy(nlmsg_find_attr(reply, GENL_HDRLEN, ETHTOOL_A_LINKSTATE_EXT_STATE), &state,
		      1))
		*(uint16_t *)context = (uint16_t)((state + 1) << 8 | substate);
}

uint16_t ethtool_read_link_fault(const struct ethtool_requests *requests, uint32_t index)
{
	uint16_t fault = 0;

	if (requests->sock)
		netlink_request(requests->sock,
				ethtool_request(requests, ETHTOOL_MSG_LINKSTATE_GET, index, 0),
				on_link_state, &fault);
	return fault;
}

struct ethtool_requests ethtool_open_requests(void)
{
	struct nl_sock *sock = netlink_open(NETLINK_GENERIC);
	int family = sock ? genl_ctrl_resolve(sock, ETHTOOL_GENL_NAME) : -1;

	if (family > 0)
		return (struct ethtool_requests){ sock, family };
	nl_socket_free(sock);
	return (struct ethtool_requests){ 0 };
}

struct nl_sock *ethtool_open_events(void)
{
	struct nl_sock *sock = netlink_open(NETLINK_GENERIC);
	int group =
		sock ? genl_ctrl_resolve_grp(sock, ETHTOOL_GENL_NAME, ETHTOOL_MCGRP_MONITOR_NAME)
		     : -1;

	if (group > 0 && nl_socket_add_membership(sock, group) == 0 &&
	    nl_socket_set_nonblocking(sock) == 0)
		return sock;
	nl_socket_free(sock);
	return NULL;
}

uint32_t ethtool_pause_event(struct nlmsghdr *event)
{
	const struct genlmsghdr *header = nlmsg_data(event);

	if (!nlmsg_valid_hdr(event, GENL_HDRLEN) || header->cmd != ETHTOOL_MSG_PAUSE_NTF)
		return 0;
	return attr_u32(attr_within(nlmsg_find_attr(event, GENL_HDRLEN, ETHTOOL_A_PAUSE_HEADER),
				    ETHTOOL_A_HEADER_DEV_INDEX));
}
