/*
 * rtnetlink through libnl. Everything in kernel/ returns 0 or a positive errno, the kernel's own:
 * libnl's error codes lose too much. Any request may wait seconds for the RTNL lock.
 */
#ifndef KERNEL_NETLINK_H
#define KERNEL_NETLINK_H

#include <netlink/attr.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>

#include "util/cursor.h"

typedef void netlink_handler(void *context, struct nlmsghdr *message);

struct netlink_exchange {
	netlink_handler *handle; /* may be NULL */
	void *context;
	char *reason; /* gets the text of an extended ACK that comes with an error; may be NULL */
	size_t reason_size;
};

/* For requests. NULL on failure, with errno set. */
struct nl_sock *netlink_open(int protocol);
/* For the events of these groups, whose list ends with 0. It never blocks. */
struct nl_sock *netlink_subscribe(const int *groups);
/* The same for links, addresses and DCB writes. */
struct nl_sock *netlink_open_events(void);

/* A request that begins with the family's own header. */
struct nl_msg *netlink_message(int type, int flags, const void *header, size_t len);
/* Sends and frees `request`, and hands over each reply until the ACK or the end of a dump. */
unsigned netlink_request(struct nl_sock *sock, struct nl_msg *request, netlink_handler *handle,
			 void *context);
unsigned netlink_exchange(struct nl_sock *sock, struct nl_msg *request,
			  struct netlink_exchange exchange);
/* Hands over queued events. False if some were lost, in which case the rest are dropped too. */
bool netlink_drain(struct nl_sock *events, netlink_handler *handle, void *context);

/* These take NULL for an attribute that is not there. */
struct nlattr *attr_within(struct nlattr *nest, int type);
/* Copies a struct out, since attributes are aligned to four octets only. False if too short. */
bool attr_copy(const struct nlattr *attr, void *out, size_t len);
struct bytes attr_bytes(const struct nlattr *attr);
uint32_t attr_u32(const struct nlattr *attr);
void attr_string(const struct nlattr *attr, char *out, size_t size);

#endif
