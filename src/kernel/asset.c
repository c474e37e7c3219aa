#include "kernel/asset.h"

#include <linux/nexthop.h>
#include <linux/rtnetlink.h>
#include <netinet/in.h>
#include <stdlib.h>

#include "util/alloc.h"
#include "util/hash.h"

/* IFA_PROTO and IFAPROT_KERNEL_LL, which came with Linux 5.18. */
#define ADDRESS_PROTOCOL 11
#define KERNEL_LINK_LOCAL 3

#define MIX(hash, ...) \
	mix_numbers(hash, (const uint32_t[]){ __VA_ARGS__ }, \
		    sizeof((const uint32_t[]){ __VA_ARGS__ }))

static uint64_t mix(uint64_t hash, struct bytes more)
{
	const uint64_t both[] = { hash, fingerprint(more) };

	return fingerprint((struct bytes){ (const uint8_t *)both, sizeof(both) });
}

static uint64_t mix_numbers(uint64_t hash, const uint32_t *numbers, size_t size)
{
	return mix(hash, (struct bytes){ (const uint8_t *)numbers, size });
}

/* A device goes by its name, since it has a new index after its driver was loaded again. */
static uint64_t mix_device(uint64_t hash, const struct stack *stack, uint32_t index)
{
	const struct layer *layer = stack_layer(stack, index);

	return mix(hash, bytes_of_string(layer ? layer->name.s : ""));
}

uint64_t nexthop_slot(uint32_t id)
{
	return key_slot(MIX(0, id));
}

/* FRR has a number for each of its daemons. Those of `ip`, DHCP and network managers are absent. */
static bool protocol_returns(uint8_t protocol)
{
	static const struct range ranges[] = {
		{ RTPROT_REDIRECT, RTPROT_KERNEL },
		{ RTPROT_GATED, RTPROT_NTK },
		{ RTPROT_MROUTED, RTPROT_MROUTED },
		{ RTPROT_BABEL, RTPROT_BABEL },
		{ 99, 99 } /* Open/R */,
		{ RTPROT_BGP, 198 },
	};

	for (size_t i = 0; i < COUNT_OF(ranges); i++) {
		if (protocol >= ranges[i].min && protocol <= ranges[i].max)
			return true;
	}
	return false;
}

struct nlattr *asset_attr(const struct asset *asset, int type)
{
	static const int headers[ASSET_KIND_COUNT] = {
		[ASSET_ADDRESS] = sizeof(struct ifaddrmsg),
		[ASSET_DIRECT_ROUTE] = sizeof(struct rtmsg),
		[ASSET_NEXTHOP] = sizeof(struct nhmsg),
		[ASSET_GROUP] = sizeof(struct nhmsg),
		[ASSET_ROUTE] = sizeof(struct rtmsg),
		[ASSET_NEIGHBOR] = sizeof(struct ndmsg),
	};

	return nlmsg_find_attr(asset->message, headers[asset->kind], type);
}

static void add_hop(struct asset *asset, struct hop hop)
{
	asset->hop = grow(asset->hop, asset->hop_count, sizeof(hop));
	asset->hop[asset->hop_count++] = hop;
}

static struct hop route_hop(struct nlattr *attrs, int len, uint32_t index, unsigned flags)
{
	struct cursor via = cursor_over(attr_bytes(nla_find(attrs, len, RTA_VIA)));
	struct hop hop = { .index = index,
			   .gateway = attr_bytes(nla_find(attrs, len, RTA_GATEWAY)),
			   .realms = attr_u32(nla_find(attrs, len, RTA_FLOW)),
			   .onlink = flags & RTNH_F_ONLINK,
			   .dead = flags & RTNH_F_DEAD,
			   .encapsulates = nla_find(attrs, len, RTA_ENCAP) };

	if (via.left > sizeof(struct rtvia)) {
		take_bytes(&via, sizeof(struct rtvia));
		hop.gateway = take_bytes(&via, via.left);
	}
	return hop;
}

static void add_route_hops(struct asset *route, const struct rtmsg *header)
{
	struct nlattr *multipath = asset_attr(route, RTA_MULTIPATH);
	uint32_t id = attr_u32(asset_attr(route, RTA_NH_ID));
	int left = multipath && !id ? nla_len(multipath) : 0;

	for (struct rtnexthop *next = left ? nla_data(multipath) : NULL;
	     left >= (int)sizeof(*next) && RTNH_OK(next, left);
	     left -= (int)RTNH_ALIGN(next->rtnh_len), next = RTNH_NEXT(next)) {
		add_hop(route,
			route_hop((struct nlattr *)(next + 1), next->rtnh_len - (int)sizeof(*next),
				  (uint32_t)next->rtnh_ifindex, next->rtnh_flags));
		route->hop[route->hop_count - 1].weight = next->rtnh_hops + 1U;
	}
	if (id)
		add_hop(route, (struct hop){ .id = id });
	else if (!route->hop_count)
		add_hop(route, route_hop(nlmsg_attrdata(route->message, sizeof(*header)),
					 nlmsg_attrlen(route->message, sizeof(*header)),
					 attr_u32(asset_attr(route, RTA_OIF)), header->rtm_flags));
}

uint32_t route_table(const struct asset *route)
{
	const struct nlattr *table = asset_attr(route, RTA_TABLE);

	return table ? attr_u32(table)
		     : ((const struct rtmsg *)nlmsg_data(route->message))->rtm_table;
}

/* Each parser returns the slot, or 0 if the message is of no interest. */
static uint64_t parse_route(const struct stack *stack, struct asset *route)
{
	const struct rtmsg *header = nlmsg_data(route->message);
	uint64_t hash;

	if ((route->family != AF_INET && route->family != AF_INET6) ||
	    header->rtm_flags & RTM_F_CLONED)
		return 0;
	route->address = attr_bytes(asset_attr(route, RTA_DST));
	route->prefix_length = header->rtm_dst_len;
	route->is_default = header->rtm_dst_len == 0 && header->rtm_type == RTN_UNICAST;
	/* An IPv4 route to the host itself is not deleted in the first place. */
	route->returns = protocol_returns(header->rtm_protocol) ||
			 (route->family == AF_INET && header->rtm_scope == RT_SCOPE_HOST);
	add_route_hops(route, header);
	if (route->hop[0].index && !route->hop[0].gateway.len)
		route->kind = ASSET_DIRECT_ROUTE;
	hash = MIX(0, route->family, route_table(route), header->rtm_dst_len, header->rtm_src_len,
		   header->rtm_tos, attr_u32(asset_attr(route, RTA_PRIORITY)));
	return key_slot(mix(mix(hash, route->address), attr_bytes(asset_attr(route, RTA_SRC))));
}

static uint64_t parse_nexthop(const struct stack *stack, struct asset *nexthop)
{
	const struct nhmsg *header = nlmsg_data(nexthop->message);
	struct cursor members = cursor_over(attr_bytes(asset_attr(nexthop, NHA_GROUP)));
	struct nexthop_grp member;

	nexthop->frail = true;
	nexthop->returns = protocol_returns(header->nh_protocol);
	while (members.left >= sizeof(member)) {
		take_into(&members, &member, sizeof(member));
		add_hop(nexthop, (struct hop){ .id = member.id, .weight = member.weight + 1U });
		nexthop->kind = ASSET_GROUP;
	}
	if (nexthop->kind == ASSET_NEXTHOP)
		add_hop(nexthop,
			(struct hop){ .index = attr_u32(asset_attr(nexthop, NHA_OIF)),
				      .gateway = attr_bytes(asset_attr(nexthop, NHA_GATEWAY)),
				      .onlink = header->nh_flags & RTNH_F_ONLINK,
				      .encapsulates = asset_attr(nexthop, NHA_ENCAP) });
	return nexthop_slot(attr_u32(asset_attr(nexthop, NHA_ID)));
}

uint32_t address_flags(const struct asset *address)
{
	return attr_u32(asset_attr(address, IFA_FLAGS));
}

/* An older kernel does not say so, but makes it from the MAC address or marks it as private. */
static bool is_kernels_link_local(const struct asset *asset)
{
	uint8_t protocol = 0;

	attr_copy(asset_attr(asset, ADDRESS_PROTOCOL), &protocol, 1);
	return protocol == KERNEL_LINK_LOCAL || address_flags(asset) & IFA_F_STABLE_PRIVACY ||
	       memcmp(asset->address.data + 11, "\xff\xfe", 2) == 0;
}

static uint64_t parse_address(const struct stack *stack, struct asset *asset)
{
	const struct ifaddrmsg *header = nlmsg_data(asset->message);
	const struct nlattr *local = asset_attr(asset, IFA_LOCAL);
	bool link_local = header->ifa_scope == RT_SCOPE_LINK;
	uint32_t flags = address_flags(asset);

	asset->address = attr_bytes(local ? local : asset_attr(asset, IFA_ADDRESS));
	if (asset->family != AF_INET6 || asset->address.len != sizeof(struct in6_addr))
		return 0;
	asset->prefix_length = header->ifa_prefixlen;
	asset->keepable = flags & IFA_F_PERMANENT && !link_local;
	if (link_local)
		asset->returns = is_kernels_link_local(asset);
	else
		asset->returns =
			!asset->keepable && flags & (IFA_F_MANAGETEMPADDR | IFA_F_TEMPORARY);
	add_hop(asset, (struct hop){ .index = header->ifa_index });
	return key_slot(mix_device(mix(0, asset->address), stack, header->ifa_index));
}

/*
 * The kernel makes noarp entries too: for multicast and broadcast, and with the device's own
 * address where ARP is off. Those that are learned externally belong to a daemon.
 */
static bool is_noarp_by_hand(const struct stack *stack, const struct asset *asset)
{
	const struct ndmsg *header = nlmsg_data(asset->message);
	const struct layer *layer = stack_layer(stack, (uint32_t)header->ndm_ifindex);
	struct mac mac;

	return header->ndm_state & NUD_NOARP && header->ndm_type == RTN_UNICAST &&
	       !(header->ndm_flags & NTF_EXT_LEARNED) && layer &&
	       attr_copy(asset_attr(asset, NDA_LLADDR), &mac, sizeof(mac)) &&
	       memcmp(&mac, &layer->mac, sizeof(mac)) != 0;
}

/*
 * An entry that was learned is of interest too, since it may replace one that was not. Only newer
 * kernels keep a proxy entry without a carrier, and only if it was added as permanent, which no
 * dump tells.
 */
static uint64_t parse_neighbor(const struct stack *stack, struct asset *asset)
{
	const struct ndmsg *header = nlmsg_data(asset->message);
	uint32_t index = (uint32_t)header->ndm_ifindex;
	bool proxy = header->ndm_flags & NTF_PROXY;
	uint8_t protocol = 0;

	if (asset->family != AF_INET && asset->family != AF_INET6)
		return 0;
	attr_copy(asset_attr(asset, NDA_PROTOCOL), &protocol, 1);
	asset->address = attr_bytes(asset_attr(asset, NDA_DST));
	asset->frail = proxy || is_noarp_by_hand(stack, asset);
	asset->returns =
		!(asset->frail || header->ndm_state & NUD_PERMANENT) || protocol_returns(protocol);
	add_hop(asset, (struct hop){ .index = index });
	return key_slot(mix_device(mix(ASSET_NEIGHBOR + proxy, asset->address), stack, index));
}

static uint64_t key_of(const struct stack *stack, const struct asset *asset, uint64_t slot)
{
	uint64_t hops = 0;

	for_each_hop(hop, asset)
		hops += mix_device(mix(hop->id, hop->gateway), stack, hop->index);
	return slot << 24 | (hops >> 43) << 3 | asset->kind;
}

struct asset *asset_parse(const struct stack *stack, struct nlmsghdr *message)
{
	static const struct {
		int add, delete, header;
		uint8_t kind;
		uint64_t (*parse)(const struct stack *, struct asset *);
	} types[] = {
		{ RTM_NEWROUTE, RTM_DELROUTE, sizeof(struct rtmsg), ASSET_ROUTE, parse_route },
		{ RTM_NEWNEXTHOP, RTM_DELNEXTHOP, sizeof(struct nhmsg), ASSET_NEXTHOP,
		  parse_nexthop },
		{ RTM_NEWADDR, RTM_DELADDR, sizeof(struct ifaddrmsg), ASSET_ADDRESS,
		  parse_address },
		{ RTM_NEWNEIGH, RTM_DELNEIGH, sizeof(struct ndmsg), ASSET_NEIGHBOR,
		  parse_neighbor },
	};

	for (size_t i = 0; i < COUNT_OF(types); i++) {
		struct asset *asset;
		uint64_t slot;

		if ((message->nlmsg_type != types[i].add &&
		     message->nlmsg_type != types[i].delete) ||
		    !nlmsg_valid_hdr(message, types[i].header))
			continue;
		asset = allocate(sizeof(*asset));
		asset->message = copy_block(message, message->nlmsg_len);
		asset->kind = types[i].kind;
		asset->family = ((const struct rtgenmsg *)nlmsg_data(message))->rtgen_family;
		slot = types[i].parse(stack, asset);
		asset->key = key_of(stack, asset, slot);
		if (slot)
			return asset;
		asset_free(asset);
	}
	return NULL;
}

void asset_free(struct asset *asset)
{
	free(asset->hop);
	free(asset->message);
	free(asset);
}
