#include "kernel/routes.h"

#include <errno.h>
#include <linux/rtnetlink.h>

#include "kernel/files.h"
#include "kernel/vlans.h"
#include "wire/lldpdu.h"

#define INTERFACES_MAX 4096

struct inventory {
	uint32_t index[INTERFACES_MAX];
	size_t count;
	bool keeps_addresses;
	struct routes *routes;
};

static bool is_ours(const struct inventory *inventory, uint32_t index)
{
	for (size_t i = 0; i < inventory->count; i++) {
		if (inventory->index[i] == index)
			return true;
	}
	return false;
}

static void add(struct routes *routes, enum loss loss, uint8_t family, const struct nlattr *address,
		uint8_t prefix_length)
{
	struct route_sample *sample = &routes->of[loss];

	if (family == AF_INET6 && routes->ipv6_count < UINT16_MAX)
		routes->ipv6_count++;
	if (sample->count == UINT16_MAX || sample->count++ > 0)
		return;
	sample->prefix_length = prefix_length;
	if (attr_copy(address, sample->octet, family == AF_INET ? 4 : 16))
		sample->family = family == AF_INET ? IANA_FAMILY_IPV4 : IANA_FAMILY_IPV6;
}

static struct nlattr *find(struct nlmsghdr *route, int type)
{
	return nlmsg_find_attr(route, sizeof(struct rtmsg), type);
}

static bool has_our_hop(const struct inventory *inventory, struct nlattr *multipath)
{
	struct cursor hops = cursor_over(
		multipath ? (struct bytes){ nla_data(multipath), (size_t)nla_len(multipath) }
			  : (struct bytes){ 0 });
	struct rtnexthop hop;

	while (hops.left >= sizeof(hop)) {
		take_into(&hops, &hop, sizeof(hop));
		if (is_ours(inventory, (uint32_t)hop.rtnh_ifindex))
			return true;
		take_bytes(&hops, RTNH_ALIGN(hop.rtnh_len) - sizeof(hop));
	}
	return false;
}

/* The kernel puts its own routes back when the port opens. */
static bool can_be_lost(struct nlmsghdr *route)
{
	const struct rtmsg *header = nlmsg_data(route);

	return nlmsg_valid_hdr(route, sizeof(*header)) &&
	       (header->rtm_family == AF_INET || header->rtm_family == AF_INET6) &&
	       header->rtm_type == RTN_UNICAST && header->rtm_protocol != RTPROT_KERNEL &&
	       !(header->rtm_flags & RTM_F_CLONED);
}

static void on_route(void *context, struct nlmsghdr *route)
{
	const struct rtmsg *header = nlmsg_data(route);
	struct inventory *inventory = context;

	if (!can_be_lost(route) || !(is_ours(inventory, attr_u32(find(route, RTA_OIF))) ||
				     has_our_hop(inventory, find(route, RTA_MULTIPATH))))
		return;
	if (header->rtm_dst_len == 0)
		add(inventory->routes, LOSS_DEFAULT_ROUTE, header->rtm_family,
		    find(route, RTA_GATEWAY), 0);
	else
		add(inventory->routes, LOSS_ROUTE, header->rtm_family, find(route, RTA_DST),
		    header->rtm_dst_len);
}

static void on_address(void *context, struct nlmsghdr *message)
{
	const struct ifaddrmsg *header = nlmsg_data(message);
	struct inventory *inventory = context;

	if (nlmsg_valid_hdr(message, sizeof(*header)) && header->ifa_family == AF_INET6 &&
	    header->ifa_scope == RT_SCOPE_UNIVERSE && is_ours(inventory, header->ifa_index) &&
	    !(inventory->keeps_addresses && header->ifa_flags & IFA_F_PERMANENT))
		add(inventory->routes, LOSS_IPV6_ADDRESS, AF_INET6,
		    nlmsg_find_attr(message, sizeof(*header), IFA_ADDRESS), header->ifa_prefixlen);
}

static bool keeps_addresses(const char *name)
{
	uint64_t keep;

	return file_number(text_of("/proc/sys/net/ipv6/conf/%s/keep_addr_on_down", name).s,
			   &keep) &&
	       (int64_t)keep > 0;
}

/* A dump that a change interrupted is still the best that is known, and an event follows it. */
unsigned routes_read(struct device *device, struct routes *routes)
{
	struct rtmsg any_route = { .rtm_family = AF_UNSPEC };
	struct ifaddrmsg any_address = { .ifa_family = AF_INET6 };
	struct inventory inventory;
	unsigned error;

	*routes = (struct routes){ 0 };
	inventory.routes = routes;
	inventory.index[0] = device->index;
	inventory.count = 1 + vlans_list(device, inventory.index + 1, INTERFACES_MAX - 1);
	inventory.keeps_addresses = keeps_addresses("all") || keeps_addresses(device->name);
	error = netlink_request(
		device->sock,
		netlink_message(RTM_GETROUTE, NLM_F_DUMP, &any_route, sizeof(any_route)), on_route,
		&inventory);
	netlink_request(device->sock,
			netlink_message(RTM_GETADDR, NLM_F_DUMP, &any_address, sizeof(any_address)),
			on_address, &inventory);
	return error == EAGAIN ? 0 : error;
}

struct nl_sock *routes_open_events(void)
{
	struct nl_sock *sock = netlink_open(NETLINK_ROUTE);

	if (sock &&
	    nl_socket_add_memberships(sock, RTNLGRP_IPV4_ROUTE, RTNLGRP_IPV6_ROUTE, 0) == 0 &&
	    nl_socket_set_nonblocking(sock) == 0)
		return sock;
	nl_socket_free(sock);
	return NULL;
}

bool route_event_is_default(struct nlmsghdr *event, uint32_t *index)
{
	const struct rtmsg *header = nlmsg_data(event);
	bool valid = nlmsg_valid_hdr(event, sizeof(*header));

	*index = valid ? attr_u32(find(event, RTA_OIF)) : 0;
	return valid && header->rtm_dst_len == 0;
}
