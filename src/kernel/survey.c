#include "kernel/survey.h"

#include <glob.h>
#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>
#include <linux/if.h>
#include <linux/if_bonding.h>
#include <linux/rtnetlink.h>

#include "kernel/ethtool.h"
#include "kernel/files.h"
#include "kernel/links.h"
#include "kernel/users.h"

/* Files below the interface's folder. RDMA bypasses the interface's own statistics. */
static const struct {
	const char *pattern;
	unsigned octets; /* in each unit that it counts */
} meters[] = {
	{ "statistics/{rx,tx}_bytes", 1 },
	{ "device/infiniband/*/ports/1/counters/port_{rcv,xmit}_data", 4 },
	{ "device/infiniband/*/ports/1/hw_counters/{rx,tx}_bytes", 1 },
	{ "device/infiniband/*/{,ports/1/}hw_counters/ip{4,6}{In,Out}Octets", 1 },
};

static uint64_t sum_of_files(const char *pattern)
{
	uint64_t sum = 0;
	uint64_t value;
	glob_t files = { 0 };

	glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++)
		sum += file_number(files.gl_pathv[i], &value) ? value : 0;
	globfree(&files);
	return sum;
}

static struct nlattr *find(struct nlmsghdr *message, int type)
{
	return nlmsg_find_attr(message, sizeof(struct ifinfomsg), type);
}

static uint64_t attr_u64(const struct nlattr *attr)
{
	uint64_t value = 0;

	attr_copy(attr, &value, sizeof(value));
	return value;
}

/* Each statistic has a nest of its own. */
static void on_mac_statistics(void *context, struct nlmsghdr *reply)
{
	struct nlattr *group = nlmsg_find_attr(reply, GENL_HDRLEN, ETHTOOL_A_STATS_GRP);
	struct nlattr *nest;
	int left;

	if (!group)
		return;
	nla_for_each_nested(nest, group, left) {
		if (nla_type(nest) == ETHTOOL_A_STATS_GRP_STAT)
			*(uint64_t *)context +=
				attr_u64(attr_within(nest, ETHTOOL_A_STATS_ETH_MAC_8_TX_BYTES)) +
				attr_u64(attr_within(nest, ETHTOOL_A_STATS_ETH_MAC_14_RX_BYTES));
	}
}

/* What the physical port has carried, for whichever function. 0 if the driver does not tell. */
static uint64_t mac_octets(const struct device *device)
{
	const struct genlmsghdr header = { ETHTOOL_MSG_STATS_GET, ETHTOOL_GENL_VERSION };
	struct ethtool_requests ethtool = ethtool_open_requests();
	struct nl_msg *request;
	struct nlattr *nest;
	uint64_t octets = 0;

	if (!ethtool.sock)
		return 0;
	request = netlink_message(ethtool.family, 0, &header, sizeof(header));
	nest = nla_nest_start(request, ETHTOOL_A_STATS_HEADER | NLA_F_NESTED);
	nla_put_u32(request, ETHTOOL_A_HEADER_DEV_INDEX, device->index);
	nla_nest_end(request, nest);
	nest = nla_nest_start(request, ETHTOOL_A_STATS_GROUPS | NLA_F_NESTED);
	nla_put_flag(request, ETHTOOL_A_BITSET_NOMASK);
	nla_put_u32(request, ETHTOOL_A_BITSET_SIZE, ETHTOOL_STATS_ETH_MAC + 1);
	nla_put_u32(request, ETHTOOL_A_BITSET_VALUE, BIT(ETHTOOL_STATS_ETH_MAC));
	nla_nest_end(request, nest);
	netlink_request(ethtool.sock, request, on_mac_statistics, &octets);
	nl_socket_free(ethtool.sock);
	return octets;
}

static void on_functions(void *context, struct nlmsghdr *reply)
{
	struct nlattr *list = find(reply, IFLA_VFINFO_LIST);
	struct nlattr *function;
	int left;

	if (!list)
		return;
	nla_for_each_nested(function, list, left) {
		struct nlattr *statistics = attr_within(function, IFLA_VF_STATS);

		*(uint64_t *)context += attr_u64(attr_within(statistics, IFLA_VF_STATS_RX_BYTES)) +
					attr_u64(attr_within(statistics, IFLA_VF_STATS_TX_BYTES));
	}
}

/* On mlx5 each function's own statistics cost a firmware command, so they are the second choice. */
static uint64_t function_octets(const struct device *device)
{
	const struct ifinfomsg header = { .ifi_index = (int)device->index };
	uint64_t octets = mac_octets(device);
	struct nl_msg *request;

	if (octets)
		return octets;
	request = netlink_message(RTM_GETLINK, 0, &header, sizeof(header));
	nla_put_u32(request, IFLA_EXT_MASK, RTEXT_FILTER_VF);
	netlink_request(device->sock, request, on_functions, &octets);
	return octets;
}

static uint64_t octets_of(struct device *device)
{
	struct text folder;
	uint64_t octets = 0;

	if (device_look_up(device))
		return 0;
	folder = text_of("/sys/class/net/%s", device->name);
	for (size_t i = 0; i < COUNT_OF(meters); i++)
		octets += meters[i].octets *
			  sum_of_files(text_of("%s/%s", folder.s, meters[i].pattern).s);
	if (file_exists(text_of("%s/device/virtfn0", folder.s).s))
		octets += function_octets(device);
	return octets;
}

uint64_t survey_octets(struct device *device)
{
	uint64_t octets = octets_of(device);

	for (size_t i = 0; i < device->mate_count; i++)
		octets += octets_of(&(struct device){ device->sock, .index = device->mate[i] });
	return octets;
}

struct member {
	uint32_t index, bond;
	uint16_t aggregator;
	bool sends;   /* the bond uses it now, or would as soon as it had no other */
	bool proven;  /* and under LACP the switch has agreed to that */
	bool standby; /* its link is up, and it has an LACP partner */
};

static struct member member_of(struct nlmsghdr *reply)
{
	struct nlattr *data = attr_within(find(reply, IFLA_LINKINFO), IFLA_INFO_SLAVE_DATA);
	struct link_info link;
	struct member member = { 0 };
	uint8_t lacp = LACP_STATE_DEFAULTED;
	uint8_t mii = BOND_LINK_UP;
	uint8_t role = BOND_STATE_BACKUP;

	if (!link_parse(reply, &link) || !link.bonded)
		return member;
	attr_copy(attr_within(data, IFLA_BOND_SLAVE_AD_AGGREGATOR_ID), &member.aggregator, 2);
	attr_copy(attr_within(data, IFLA_BOND_SLAVE_AD_ACTOR_OPER_PORT_STATE), &lacp, 1);
	attr_copy(attr_within(data, IFLA_BOND_SLAVE_MII_STATUS), &mii, 1);
	attr_copy(attr_within(data, IFLA_BOND_SLAVE_STATE), &role, 1);
	member.index = link.index;
	member.bond = link.master;
	member.proven = link.carrying;
	/* A bond that hears no LACP at all still sends through one member. */
	member.sends = link.carrying || (link.up && role == BOND_STATE_ACTIVE);
	member.standby = link.up && mii == BOND_LINK_UP &&
			 !(lacp & (LACP_STATE_DEFAULTED | LACP_STATE_EXPIRED));
	return member;
}

struct relief {
	struct member own;
	bool found;
};

static void on_own_link(void *context, struct nlmsghdr *reply)
{
	((struct relief *)context)->own = member_of(reply);
}

/* A member of another aggregator is idle only because the bond has chosen ours. */
static void on_other_link(void *context, struct nlmsghdr *reply)
{
	struct relief *relief = context;
	struct member other = member_of(reply);

	if (other.bond == relief->own.bond && other.index != relief->own.index)
		relief->found |= other.proven ||
				 (other.standby && other.aggregator != relief->own.aggregator);
}

static bool is_last_member(const struct device *device)
{
	const struct ifinfomsg header = { .ifi_family = AF_UNSPEC };
	struct relief relief = { 0 };
	struct nl_msg *request;

	if (links_request(device->sock, device->index, on_own_link, &relief))
		return device->bond;
	if (!relief.own.sends)
		return false;
	request = netlink_message(RTM_GETLINK, NLM_F_DUMP, &header, sizeof(header));
	nla_put_u32(request, IFLA_MASTER, relief.own.bond);
	nla_put_u32(request, IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS);
	netlink_request(device->sock, request, on_other_link, &relief);
	return !relief.found;
}

/* The calls that may wait for the kernel's lock come first, so that the users are the freshest. */
void survey_take(struct device *device, struct survey *survey)
{
	*survey = (struct survey){ .last_member = is_last_member(device) };
	for (size_t i = 0; i < device->mate_count; i++)
		survey->last_member |=
			is_last_member(&(struct device){ device->sock, .index = device->mate[i] });
	survey->octets = survey_octets(device);
	users_find(device, &survey->users);
}
