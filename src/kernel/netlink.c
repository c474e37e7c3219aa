#include "kernel/netlink.h"

#include <errno.h>
#include <linux/rtnetlink.h>
#include <stdlib.h>

#define EVENT_BUFFER (1024 * 1024)
/* The most that the kernel puts in one datagram of a dump. */
#define DATAGRAM_SIZE 32768
/* So that a storm of events cannot starve the engine's requests. */
#define DRAIN_MAX 256
#define EXTENDED_ACK (NLM_F_CAPPED | NLM_F_ACK_TLVS)

struct nl_sock *netlink_open(int protocol)
{
	struct nl_sock *sock = nl_socket_alloc();
	const int on = 1;

	if (!sock)
		abort();
	if (nl_connect(sock, protocol) < 0) {
		nl_socket_free(sock);
		return NULL;
	}
	nl_socket_set_msg_buf_size(sock, DATAGRAM_SIZE);
	nl_socket_enable_msg_peek(sock);
	/* An error then carries the kernel's reason, in place of a copy of the request. */
	setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on));
	setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on));
	return sock;
}

struct nl_sock *netlink_subscribe(const int *groups)
{
	struct nl_sock *sock = netlink_open(NETLINK_ROUTE);
	int size = EVENT_BUFFER;

	if (!sock)
		return NULL;
	while (*groups && nl_socket_add_membership(sock, *groups) == 0)
		groups++;
	if (*groups || nl_socket_set_nonblocking(sock) < 0) {
		nl_socket_free(sock);
		return NULL;
	}
	if (setsockopt(nl_socket_get_fd(sock), SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size)) < 0)
		nl_socket_set_buffer_size(sock, size, 0);
	return sock;
}

struct nl_sock *netlink_open_events(void)
{
	return netlink_subscribe((const int[]){ RTNLGRP_LINK, RTNLGRP_DCB, RTNLGRP_IPV4_IFADDR,
						RTNLGRP_IPV6_IFADDR, 0 });
}

struct nl_msg *netlink_message(int type, int flags, const void *header, size_t len)
{
	struct nl_msg *message = nlmsg_alloc_simple(type, NLM_F_REQUEST | NLM_F_ACK | flags);
	void *room = message ? nlmsg_reserve(message, len, NLMSG_ALIGNTO) : NULL;

	if (!room)
		abort();
	memcpy(room, header, len);
	return message;
}

struct progress {
	struct netlink_exchange exchange;
	uint32_t sequence;
	bool done, interrupted;
	unsigned error;
};

static void take_reply(void *context, struct nlmsghdr *message)
{
	struct progress *x = context;
	int status = 0;

	if (message->nlmsg_seq != x->sequence)
		return;
	x->interrupted |= (message->nlmsg_flags & NLM_F_DUMP_INTR) != 0;
	if (message->nlmsg_type != NLMSG_ERROR && message->nlmsg_type != NLMSG_DONE) {
		if (x->exchange.handle)
			x->exchange.handle(x->exchange.context, message);
		return;
	}
	if (nlmsg_datalen(message) >= (int)sizeof(status))
		memcpy(&status, nlmsg_data(message), sizeof(status));
	x->error = status < 0 ? (unsigned)-status : 0;
	x->done = true;
	if (x->error && x->exchange.reason && message->nlmsg_type == NLMSG_ERROR &&
	    (message->nlmsg_flags & EXTENDED_ACK) == EXTENDED_ACK)
		attr_string(nlmsg_find_attr(message, sizeof(struct nlmsgerr), NLMSGERR_ATTR_MSG),
			    x->exchange.reason, x->exchange.reason_size);
}

/* One datagram. Only the kernel is listened to. */
static unsigned receive(struct nl_sock *sock, netlink_handler *handle, void *context)
{
	struct sockaddr_nl sender;
	unsigned char *buffer = NULL;
	int left;

	errno = 0;
	left = nl_recv(sock, &sender, &buffer, NULL);
	if (left <= 0)
		return errno ? (unsigned)errno : EIO;
	for (struct nlmsghdr *message = (void *)buffer;
	     sender.nl_pid == 0 && nlmsg_ok(message, left); message = nlmsg_next(message, &left))
		handle(context, message);
	free(buffer);
	return 0;
}

unsigned netlink_request(struct nl_sock *sock, struct nl_msg *request, netlink_handler *handle,
			 void *context)
{
	return netlink_exchange(sock, request, (struct netlink_exchange){ handle, context });
}

unsigned netlink_exchange(struct nl_sock *sock, struct nl_msg *request,
			  struct netlink_exchange exchange)
{
	struct progress x = { exchange };
	unsigned error = nl_send_auto(sock, request) < 0 ? (unsigned)errno : 0;

	x.sequence = nlmsg_hdr(request)->nlmsg_seq;
	nlmsg_free(request);
	/* The ACK is a datagram of its own, and if left unread would answer the next request. */
	while (!error && !x.done)
		error = receive(sock, take_reply, &x);
	if (error || x.error)
		return error ? error : x.error;
	return x.interrupted ? EAGAIN : 0;
}

static void ignore(void *context, struct nlmsghdr *message)
{
}

bool netlink_drain(struct nl_sock *events, netlink_handler *handle, void *context)
{
	unsigned error = 0;

	for (int i = 0; !error && i < DRAIN_MAX; i++)
		error = receive(events, handle, context);
	if (!error || error == EAGAIN)
		return true;
	/* What is still queued is older than the loss, and hides any further loss. */
	do
		error = receive(events, ignore, NULL);
	while (!error || error == ENOBUFS);
	return false;
}

struct nlattr *attr_within(struct nlattr *nest, int type)
{
	return nest ? nla_find(nla_data(nest), nla_len(nest), type) : NULL;
}

bool attr_copy(const struct nlattr *attr, void *out, size_t len)
{
	if (!attr || (size_t)nla_len(attr) < len)
		return false;
	memcpy(out, nla_data(attr), len);
	return true;
}

struct bytes attr_bytes(const struct nlattr *attr)
{
	return attr ? (struct bytes){ nla_data(attr), (size_t)nla_len(attr) } : (struct bytes){ 0 };
}

uint32_t attr_u32(const struct nlattr *attr)
{
	uint32_t value = 0;

	attr_copy(attr, &value, sizeof(value));
	return value;
}

void attr_string(const struct nlattr *attr, char *out, size_t size)
{
	memset(out, 0, size);
	if (attr)
		nla_strlcpy(out, attr, size);
}
