#include "kernel/fib.h"

#include <linux/rtnetlink.h>

struct reply {
	uint8_t type; /* RTN_UNSPEC after an error */
	struct fib_answer answer;
};

/* RTA_VIA names a gateway of the other family. */
static struct prefix gateway_in(struct nlmsghdr *route)
{
	struct bytes via = attr_bytes(nlmsg_find_attr(route, sizeof(struct rtmsg), RTA_VIA));

	if (via.len > sizeof(struct rtvia))
		return prefix_of((struct bytes){ via.data + sizeof(struct rtvia),
						 via.len - sizeof(struct rtvia) });
	return prefix_of(attr_bytes(nlmsg_find_attr(route, sizeof(struct rtmsg), RTA_GATEWAY)));
}

static void on_route(void *context, struct nlmsghdr *message)
{
	const struct rtmsg *header = nlmsg_data(message);
	struct reply *reply = context;

	if (!nlmsg_valid_hdr(message, sizeof(*header)))
		return;
	reply->type = header->rtm_type;
	reply->answer = (struct fib_answer){
		attr_u32(nlmsg_find_attr(message, sizeof(*header), RTA_OIF)),
		gateway_in(message),
		nlmsg_find_attr(message, sizeof(*header), RTA_MULTIPATH) ||
			nlmsg_find_attr(message, sizeof(*header), RTA_NH_ID),
	};
}

struct question {
	const struct prefix *source, *destination;
	int side; /* RTA_OIF or RTA_IIF */
	uint32_t index;
};

static struct reply ask(struct nl_sock *sock, struct question question, unsigned flags)
{
	uint8_t bits = prefix_bits(question.source);
	struct rtmsg header = { .rtm_family = prefix_is_ipv4(question.source) ? AF_INET : AF_INET6,
				.rtm_dst_len = bits,
				.rtm_src_len = bits,
				.rtm_flags = flags };
	struct nl_msg *request = netlink_message(RTM_GETROUTE, 0, &header, sizeof(header));
	struct reply reply = { 0 };

	nla_put(request, RTA_SRC, bits / 8, question.source->octet);
	nla_put(request, RTA_DST, bits / 8, question.destination->octet);
	nla_put_u32(request, question.side, question.index);
	netlink_request(sock, request, on_route, &reply);
	return reply;
}

/*
 * Only a match in a table counts: without one, IPv4 takes any address to be on the bound
 * interface's link. The match lists all next hops, so a second question is needed for the one that
 * is taken.
 */
struct fib_answer fib_route(struct nl_sock *sock, const struct prefix *source,
			    const struct prefix *destination, uint32_t bound)
{
	struct question question = { source, destination, RTA_OIF, bound };
	struct reply reply = ask(sock, question, RTM_F_FIB_MATCH);

	if (reply.type == RTN_UNICAST && reply.answer.multipath) {
		reply = ask(sock, question, 0);
		reply.answer.multipath = true;
	}
	return reply.type == RTN_UNICAST ? reply.answer : (struct fib_answer){ 0 };
}

bool fib_accepts(struct nl_sock *sock, const struct prefix *source,
		 const struct prefix *destination, uint32_t arrival)
{
	return ask(sock, (struct question){ source, destination, RTA_IIF, arrival }, 0).type ==
	       RTN_LOCAL;
}
