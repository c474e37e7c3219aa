/* The host's addresses, for the Management Address TLV and to judge a port's path. */
#ifndef KERNEL_ADDRESSES_H
#define KERNEL_ADDRESSES_H

#include "core/model/link.h"
#include "core/model/prefix.h"
#include "kernel/netlink.h"

#define ADDRESSES_MAX 1024
/* Of one family on one interface. A load balancer's may have thousands. */
#define ADDRESSES_EACH 4

/* The first addresses of each interface that are not link-local, all IPv4 before any IPv6. */
struct address_list {
	struct ip_address *address;
	size_t count;
	uint32_t *abridged; /* the interfaces that have further addresses, which are left out */
	size_t abridged_count;
};

/* Whether an RTM_NEWADDR or RTM_DELADDR can change the list. */
bool address_event_matters(struct nlmsghdr *event);
/* `list` must be zeroed; call addresses_clear() afterwards. */
unsigned addresses_read(struct nl_sock *sock, struct address_list *list);
void addresses_clear(struct address_list *list);
struct prefix address_prefix(const struct ip_address *address);
/* NULL if the interface has none that it can use. */
const struct ip_address *address_of(const struct address_list *list, uint32_t index);
/* Returns the link's own address, else its master's, else the host's first. */
struct ip_address address_for(const struct address_list *list, const struct link_info *link);

#endif
