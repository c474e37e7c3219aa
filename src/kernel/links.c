#include "kernel/links.h"

#include <errno.h>
#include <linux/ethtool.h>
#include <linux/if.h>
#include <linux/if_arp.h>
#include <linux/if_bonding.h>
#include <linux/rtnetlink.h>

#include "kernel/dcbnl.h"
#include "kernel/files.h"
#include "kernel/rdma.h"
#include "util/hash.h"
#include <stdlib.h>

struct nlattr *link_attr(struct nlmsghdr *message, int type)
{
	return nlmsg_find_attr(message, sizeof(struct ifinfomsg), type);
}

static enum link_kind kind_named(const char *name)
{
	static const struct {
		const char *name;
		enum link_kind kind;
	} kinds[] = {
		{ "", LINK_PHYSICAL }, { "dsa", LINK_PHYSICAL }, { "veth", LINK_VETH },
		{ "bond", LINK_BOND }, { "team", LINK_BOND },
	};

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		if (strcmp(kinds[i].name, name) == 0)
			return kinds[i].kind;
	}
	return LINK_VIRTUAL;
}

/* pf0vf1, pf0sf2, pf0, c1pf0. A switchdev uplink is p0, and is the port itself. */
static bool is_representor(struct nlmsghdr *message)
{
	char name[IFNAMSIZ];

	attr_string(link_attr(message, IFLA_PHYS_PORT_NAME), name, sizeof(name));
	return strstr(name, "pf");
}

/* Devlink gives a physical function its card's id, and a name such as p0 for the card's socket. */
static void parse_wire(struct nlmsghdr *message, struct link_info *link)
{
	struct bytes card = attr_bytes(link_attr(message, IFLA_PHYS_SWITCH_ID));
	char name[IFNAMSIZ];

	attr_string(link_attr(message, IFLA_PHYS_PORT_NAME), name, sizeof(name));
	if (link->kind != LINK_PHYSICAL || name[0] != 'p' || name[1] < '0' || name[1] > '9')
		return;
	link->number = (uint8_t)(strtoul(name + 1, NULL, 10) + 1);
	/* A card without a serial number has one octet throughout. */
	if (card.len > 1 && memcmp(card.data, card.data + 1, card.len - 1) != 0)
		link->wire =
			(uint32_t)(31 * fingerprint(card) + fingerprint(bytes_of_string(name)));
}

/* Under LACP a member with a link still carries nothing until it is distributing. */
static bool bond_uses(struct nlattr *member)
{
	uint8_t mii = BOND_LINK_UP;
	uint8_t lacp = LACP_STATE_DISTRIBUTING;

	attr_copy(attr_within(member, IFLA_BOND_SLAVE_MII_STATUS), &mii, 1);
	attr_copy(attr_within(member, IFLA_BOND_SLAVE_AD_ACTOR_OPER_PORT_STATE), &lacp, 1);
	return mii == BOND_LINK_UP && lacp & LACP_STATE_DISTRIBUTING;
}

static void parse_membership(struct nlmsghdr *message, struct link_info *link)
{
	struct nlattr *info = link_attr(message, IFLA_LINKINFO);
	char master_kind[IFNAMSIZ];

	attr_string(attr_within(info, IFLA_INFO_SLAVE_KIND), master_kind, sizeof(master_kind));
	link->master = attr_u32(link_attr(message, IFLA_MASTER));
	link->bonded = kind_named(master_kind) == LINK_BOND;
	link->carrying = link->bonded && link->up &&
			 (strcmp(master_kind, "bond") != 0 ||
			  bond_uses(attr_within(info, IFLA_INFO_SLAVE_DATA)));
	/* Each that is there beats the one before. */
	attr_copy(link_attr(message, IFLA_ADDRESS), &link->mac, MAC_LEN);
	if (strcmp(master_kind, "bond") == 0)
		attr_copy(attr_within(attr_within(info, IFLA_INFO_SLAVE_DATA),
				      IFLA_BOND_SLAVE_PERM_HWADDR),
			  &link->mac, MAC_LEN);
	attr_copy(link_attr(message, IFLA_PERM_ADDRESS), &link->mac, MAC_LEN);
}

bool link_parse(struct nlmsghdr *message, struct link_info *link)
{
	const struct ifinfomsg *header = nlmsg_data(message);

	/* A bridge reports changes to its ports with AF_BRIDGE, even as RTM_DELLINK. */
	if (!nlmsg_valid_hdr(message, sizeof(*header)) || header->ifi_family != AF_UNSPEC ||
	    header->ifi_type != ARPHRD_ETHER)
		return false;
	*link = (struct link_info){
		.index = (uint32_t)header->ifi_index,
		.up = header->ifi_flags & IFF_LOWER_UP,
		.disabled = !(header->ifi_flags & IFF_UP),
		.carrier_downs = attr_u32(link_attr(message, IFLA_CARRIER_DOWN_COUNT)),
		.mtu = attr_u32(link_attr(message, IFLA_MTU)),
	};
	attr_string(link_attr(message, IFLA_IFNAME), link->name, sizeof(link->name));
	attr_string(attr_within(link_attr(message, IFLA_LINKINFO), IFLA_INFO_KIND), link->driver,
		    sizeof(link->driver));
	link->kind = (uint8_t)kind_named(link->driver);
	if (link->kind == LINK_PHYSICAL && is_representor(message))
		link->kind = LINK_FUNCTION;
	parse_wire(message, link);
	parse_membership(message, link);
	/* Wireless events come as RTM_NEWLINK too, with little but a name. */
	return link->mtu > 0;
}

bool link_left_namespace(struct nlmsghdr *event)
{
	return link_attr(event, IFLA_NEW_NETNSID);
}

static void probe_function(const struct device *device, struct link_info *link)
{
	struct text folder = text_of("/sys/class/net/%s/device", device->name);
	uint32_t physfn = file_identity(text_of("%s/physfn", folder.s).s);

	if (physfn || strcmp(link->driver, "mlx5e_rep") == 0)
		link->kind = LINK_FUNCTION;
	link->physfn = link->kind == LINK_FUNCTION ? physfn : file_identity(folder.s);
}

/* In a guest, only its PCI id tells a VF from a physical port. */
static bool only_seems_to_do_dcb(const struct device *device, const struct driver *driver)
{
	uint64_t id = 0;

	if (driver->function_ids)
		file_number(text_of("/sys/class/net/%s/device/device", device->name).s, &id);
	for (const uint16_t *known = driver->function_ids; known && *known; known++) {
		if (*known == id)
			return true;
	}
	return false;
}

unsigned link_probe(struct nl_sock *sock, struct link_info *link)
{
	struct device device = { .sock = sock, .index = link->index };
	struct ethtool_drvinfo driver = { .cmd = ETHTOOL_GDRVINFO };
	struct nic_state state = { 0 };
	unsigned error;

	if (device_ethtool(&device, &driver) == ENODEV)
		return ENODEV;
	set_string(link->driver, sizeof(link->driver), driver.driver);
	set_string(link->bus, sizeof(link->bus), driver.bus_info);
	probe_function(&device, link);
	error = only_seems_to_do_dcb(&device, driver_for(link->driver))
			? EOPNOTSUPP
			: dcbnl_read(&device, &state);
	link->can_dcb = error ? error != EOPNOTSUPP
			      : state.has_mode || state.values.has[FEATURE_PFC] ||
					state.values.has[FEATURE_ETS];
	if (!link->can_dcb && link->kind == LINK_PHYSICAL) {
		device.bond = link->bonded ? link->master : 0;
		rdma_find(&device, &state);
		link->has_roce |= nic_has_roce_device(&state);
	}
	nic_clear(&state);
	return error == ENODEV ? ENODEV : 0;
}

static struct nl_msg *request_for(uint32_t index)
{
	struct ifinfomsg header = { .ifi_family = AF_UNSPEC, .ifi_index = (int)index };
	struct nl_msg *request =
		netlink_message(RTM_GETLINK, index ? 0 : NLM_F_DUMP, &header, sizeof(header));

	nla_put_u32(request, IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS);
	return request;
}

unsigned links_request(struct nl_sock *sock, uint32_t index, netlink_handler *handle, void *context)
{
	return netlink_request(sock, request_for(index), handle, context);
}

unsigned links_request_where(struct nl_sock *sock, int attribute, uint32_t value,
			     netlink_handler *handle, void *context)
{
	struct nl_msg *request = request_for(0);

	nla_put_u32(request, attribute, value);
	return netlink_request(sock, request, handle, context);
}

unsigned link_write_mtu(struct device *device, uint32_t index, uint32_t mtu)
{
	struct ifinfomsg header = { .ifi_family = AF_UNSPEC, .ifi_index = (int)index };
	struct nl_msg *request = netlink_message(RTM_SETLINK, 0, &header, sizeof(header));

	nla_put_u32(request, IFLA_MTU, mtu);
	return device_request(device, request, NULL, NULL);
}
