#include "kernel/ip_command.h"

#include <arpa/inet.h>
#include <linux/nexthop.h>
#include <linux/rtnetlink.h>
#include <stdio.h>
#include <stdlib.h>

/* The kernel gives times in these. */
#define TICKS_PER_SECOND 100

/* Headers before Linux 5.13 lack these, though the running kernel may have them. */
#ifndef NHA_RES_GROUP_MAX
enum { NHA_RES_GROUP = 12 };
enum { NHA_RES_GROUP_BUCKETS = 1, NHA_RES_GROUP_IDLE_TIMER, NHA_RES_GROUP_UNBALANCED_TIMER };
#endif

static struct text address_text(struct bytes address)
{
	char text[INET6_ADDRSTRLEN] = "";

	if (address.len == sizeof(struct in_addr) || address.len == sizeof(struct in6_addr))
		inet_ntop(address.len == sizeof(struct in_addr) ? AF_INET : AF_INET6, address.data,
			  text, sizeof(text));
	return text_of("%s", text);
}

/* These two print nothing for what is 0 or absent. */
static void print_number(FILE *out, const char *word, uint32_t number)
{
	if (number)
		fprintf(out, " %s %u", word, number);
}

static void print_address(FILE *out, const char *word, struct bytes address)
{
	if (address.len)
		fprintf(out, " %s %s", word, address_text(address).s);
}

static void print_hop(FILE *out, const struct stack *stack, const struct asset *asset,
		      const struct hop *hop)
{
	const struct layer *layer = stack_layer(stack, hop->index);
	bool crosses = asset->family == AF_INET && hop->gateway.len == sizeof(struct in6_addr);

	print_number(out, "nhid", hop->id);
	print_address(out, crosses ? "via inet6" : "via", hop->gateway);
	if (layer)
		fprintf(out, " dev %s", text_quoted(layer->name.s).s);
	print_number(out, "weight", hop->weight);
	if (hop->realms)
		fprintf(out, " realms %u/%u", hop->realms >> 16, hop->realms & UINT16_MAX);
	fputs(hop->onlink ? " onlink" : "", out);
}

static void print_ipv6_address(FILE *out, const struct stack *stack, const struct asset *asset)
{
	static const struct {
		uint32_t flag;
		const char *word;
	} flags[] = { { IFA_F_NODAD, " nodad" },
		      { IFA_F_HOMEADDRESS, " home" },
		      { IFA_F_MANAGETEMPADDR, " mngtmpaddr" },
		      { IFA_F_NOPREFIXROUTE, " noprefixroute" },
		      { IFA_F_MCAUTOJOIN, " autojoin" } };
	struct ifa_cacheinfo life = { UINT32_MAX, UINT32_MAX };

	print_address(out, "address add", asset->address);
	if (asset_attr(asset, IFA_LOCAL))
		print_address(out, "peer", attr_bytes(asset_attr(asset, IFA_ADDRESS)));
	fprintf(out, "/%u", asset->prefix_length);
	print_hop(out, stack, asset, asset->hop);
	print_number(out, "metric", attr_u32(asset_attr(asset, IFA_RT_PRIORITY)));
	attr_copy(asset_attr(asset, IFA_CACHEINFO), &life, sizeof(life));
	if (life.ifa_valid != UINT32_MAX)
		fprintf(out, " valid_lft %u", life.ifa_valid);
	if (life.ifa_prefered != UINT32_MAX)
		fprintf(out, " preferred_lft %u", life.ifa_prefered);
	for (size_t i = 0; i < COUNT_OF(flags); i++)
		fputs(address_flags(asset) & flags[i].flag ? flags[i].word : "", out);
}

static void print_neighbor(FILE *out, const struct stack *stack, const struct asset *asset)
{
	const struct ndmsg *header = nlmsg_data(asset->message);
	struct bytes mac = attr_bytes(asset_attr(asset, NDA_LLADDR));
	bool proxy = header->ndm_flags & NTF_PROXY;

	print_address(out, proxy ? "neighbour replace proxy" : "neighbour replace", asset->address);
	for (size_t i = 0; i < mac.len; i++)
		fprintf(out, "%s%02x", i ? ":" : " lladdr ", mac.data[i]);
	print_hop(out, stack, asset, asset->hop);
	fputs(header->ndm_flags & NTF_ROUTER ? " router" : "", out);
	fputs(header->ndm_state & NUD_NOARP ? " nud noarp" : " nud permanent", out);
}

static void print_group(FILE *out, const struct asset *group)
{
	struct nlattr *resilient = asset_attr(group, NHA_RES_GROUP);
	uint16_t buckets;

	for_each_hop(hop, group) {
		fprintf(out, "%s%u", hop == group->hop ? " group " : "/", hop->id);
		if (hop->weight > 1)
			fprintf(out, ",%u", hop->weight);
	}
	if (attr_copy(attr_within(resilient, NHA_RES_GROUP_BUCKETS), &buckets, sizeof(buckets)))
		fprintf(out, " type resilient buckets %u idle_timer %u unbalanced_timer %u",
			buckets,
			attr_u32(attr_within(resilient, NHA_RES_GROUP_IDLE_TIMER)) /
				TICKS_PER_SECOND,
			attr_u32(attr_within(resilient, NHA_RES_GROUP_UNBALANCED_TIMER)) /
				TICKS_PER_SECOND);
}

/* A group that has only lost some members is still there. */
static void print_nexthop(FILE *out, const struct stack *stack, const struct asset *asset)
{
	const struct nhmsg *header = nlmsg_data(asset->message);

	print_number(out, "nexthop replace id", attr_u32(asset_attr(asset, NHA_ID)));
	if (asset->kind == ASSET_GROUP)
		print_group(out, asset);
	else
		print_hop(out, stack, asset, asset->hop);
	print_number(out, "proto", header->nh_protocol);
}

static void print_metrics(FILE *out, struct nlattr *metrics)
{
	static const char *const words[] = {
		[RTAX_MTU] = "mtu",
		[RTAX_WINDOW] = "window",
		[RTAX_RTT] = "rtt",
		[RTAX_RTTVAR] = "rttvar",
		[RTAX_SSTHRESH] = "ssthresh",
		[RTAX_CWND] = "cwnd",
		[RTAX_ADVMSS] = "advmss",
		[RTAX_REORDERING] = "reordering",
		[RTAX_HOPLIMIT] = "hoplimit",
		[RTAX_INITCWND] = "initcwnd",
		[RTAX_RTO_MIN] = "rto_min",
		[RTAX_INITRWND] = "initrwnd",
		[RTAX_QUICKACK] = "quickack",
		[RTAX_CC_ALGO] = "congctl",
		[RTAX_FASTOPEN_NO_COOKIE] = "fastopen_no_cookie",
	};
	/* `ip` locks rto_min by itself, and does not take the word there. */
	uint32_t locks = attr_u32(attr_within(metrics, RTAX_LOCK)) & ~BIT(RTAX_RTO_MIN);

	for (int type = 0; type < (int)COUNT_OF(words); type++) {
		struct nlattr *metric = attr_within(metrics, type);
		struct text value = text_of("%u", attr_u32(metric));

		if (!words[type] || !(metric || locks & BIT(type)))
			continue;
		if (type == RTAX_CC_ALGO)
			attr_string(metric, value.s, sizeof(value.s));
		fprintf(out, " %s%s %s", words[type], locks & BIT(type) ? " lock" : "",
			text_quoted(value.s).s);
	}
	if (attr_u32(attr_within(metrics, RTAX_FEATURES)) & RTAX_FEATURE_ECN)
		fputs(" features ecn", out);
}

static void print_destination(FILE *out, const struct asset *route, const struct rtmsg *header)
{
	static const char *const types[UINT8_MAX + 1] = {
		[RTN_LOCAL] = "local",
		[RTN_BROADCAST] = "broadcast",
		[RTN_ANYCAST] = "anycast",
		[RTN_MULTICAST] = "multicast",
	};

	if (types[header->rtm_type])
		fprintf(out, " %s", types[header->rtm_type]);
	if (route->prefix_length)
		fprintf(out, " %s/%u", address_text(route->address).s, route->prefix_length);
	else
		fputs(" default", out);
	if (header->rtm_src_len)
		fprintf(out, " from %s/%u", address_text(attr_bytes(asset_attr(route, RTA_SRC))).s,
			header->rtm_src_len);
	if (header->rtm_tos)
		fprintf(out, " tos %#x", header->rtm_tos);
}

static void print_options(FILE *out, const struct asset *route, const struct rtmsg *header)
{
	unsigned usual_scope = route->kind == ASSET_DIRECT_ROUTE && route->hop_count == 1
				       ? RT_SCOPE_LINK
				       : RT_SCOPE_UNIVERSE;
	struct rta_cacheinfo cache = { 0 };
	uint8_t preference = 0;

	print_number(out, "table", route_table(route) == RT_TABLE_MAIN ? 0 : route_table(route));
	if (header->rtm_protocol != RTPROT_BOOT)
		fprintf(out, " proto %u", header->rtm_protocol);
	if (route->family == AF_INET && header->rtm_scope != usual_scope)
		fprintf(out, " scope %u", header->rtm_scope);
	print_address(out, "src", attr_bytes(asset_attr(route, RTA_PREFSRC)));
	print_number(out, "metric", attr_u32(asset_attr(route, RTA_PRIORITY)));
	print_metrics(out, asset_attr(route, RTA_METRICS));
	attr_copy(asset_attr(route, RTA_PREF), &preference, 1);
	print_number(out, "pref", preference);
	attr_copy(asset_attr(route, RTA_CACHEINFO), &cache, sizeof(cache));
	print_number(out, "expires",
		     cache.rta_expires > 0 ? (uint32_t)cache.rta_expires / TICKS_PER_SECOND : 0);
}

/*
 * `add` would fail beside another device's route to the same place. An IPv6 route with several hops
 * may have kept some of them.
 */
static void print_route(FILE *out, const struct stack *stack, const struct asset *route)
{
	const struct rtmsg *header = nlmsg_data(route->message);

	fputs(route->family == AF_INET6 && route->hop_count > 1 ? " route replace"
								: " route append",
	      out);
	print_destination(out, route, header);
	if (route->hop_count == 1)
		print_hop(out, stack, route, route->hop);
	print_options(out, route, header);
	for (size_t i = 0; route->hop_count > 1 && i < route->hop_count; i++) {
		fputs(" nexthop", out);
		print_hop(out, stack, route, &route->hop[i]);
	}
}

static bool encapsulates(const struct asset *asset)
{
	for_each_hop(hop, asset) {
		if (hop->encapsulates)
			return true;
	}
	return false;
}

/*
 * An IPv6 address cannot be a source until the kernel has seen that no neighbour has it. A route
 * that lacks its encapsulation would mislead traffic, so that one is only named.
 */
char *ip_command(const struct stack *stack, const struct asset *asset)
{
	static void (*const print[ASSET_KIND_COUNT])(FILE *, const struct stack *,
						     const struct asset *) = {
		[ASSET_ADDRESS] = print_ipv6_address, [ASSET_DIRECT_ROUTE] = print_route,
		[ASSET_NEXTHOP] = print_nexthop,      [ASSET_GROUP] = print_nexthop,
		[ASSET_ROUTE] = print_route,	      [ASSET_NEIGHBOR] = print_neighbor,
	};
	bool waits = asset->family == AF_INET6 && asset_is_route(asset) &&
		     asset_attr(asset, RTA_PREFSRC);
	char *command;
	size_t len;
	FILE *out = open_memstream(&command, &len);

	if (!out)
		abort();
	fputs(waits ? "for try in 1 2 3 4 5; do " : "", out);
	fputs(encapsulates(asset) ? "echo Add its encap, and run: " : "", out);
	fputs(asset->family == AF_INET6 ? "ip -6" : "ip", out);
	print[asset->kind](out, stack, asset);
	fputs(waits ? " && break; sleep 1; done" : "", out);
	if (fclose(out) != 0)
		abort();
	return command;
}
