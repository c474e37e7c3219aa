#include "kernel/addresses.h"

#include <linux/rtnetlink.h>
#include <stdlib.h>

#include "util/alloc.h"
#include "wire/lldpdu.h"

bool address_event_matters(struct nlmsghdr *event)
{
	const struct ifaddrmsg *header = nlmsg_data(event);

	return nlmsg_valid_hdr(event, sizeof(*header)) && header->ifa_scope == RT_SCOPE_UNIVERSE;
}

const struct ip_address *address_of(const struct address_list *list, uint32_t index)
{
	for (size_t i = 0; i < list->count; i++) {
		if (list->address[i].index == index && !list->address[i].duplicate)
			return &list->address[i];
	}
	return NULL;
}

struct prefix address_prefix(const struct ip_address *address)
{
	struct prefix prefix = { address->family, address->prefix_length };

	memcpy(prefix.octet, address->octet, sizeof(prefix.octet));
	return prefix;
}

static bool has_enough(const struct address_list *list, const struct ip_address *address)
{
	const struct ip_address *earlier;

	if (list->count < ADDRESSES_EACH)
		return false;
	earlier = &list->address[list->count - ADDRESSES_EACH];
	return earlier->index == address->index && earlier->family == address->family;
}

static void leave_out(struct address_list *list, uint32_t index)
{
	if (list->abridged_count && list->abridged[list->abridged_count - 1] == index)
		return;
	list->abridged = grow(list->abridged, list->abridged_count, sizeof(index));
	list->abridged[list->abridged_count++] = index;
}

/* The kernel dumps one family after the other, IPv4 first, and one interface after the other. */
static void on_address(void *context, struct nlmsghdr *message)
{
	const struct ifaddrmsg *header = nlmsg_data(message);
	struct address_list *list = context;
	struct ip_address address = { 0 };
	struct prefix prefix;
	struct nlattr *local;
	bool v4;

	if (!address_event_matters(message))
		return;
	v4 = header->ifa_family == AF_INET;
	address.family = v4 ? IANA_FAMILY_IPV4 : IANA_FAMILY_IPV6;
	address.prefix_length = header->ifa_prefixlen;
	address.duplicate = (header->ifa_flags & IFA_F_DADFAILED) != 0;
	address.index = header->ifa_index;
	local = nlmsg_find_attr(message, sizeof(*header), IFA_LOCAL);
	if (!attr_copy(local ? local : nlmsg_find_attr(message, sizeof(*header), IFA_ADDRESS),
		       address.octet, v4 ? 4 : 16))
		return;
	/* Such an address has global scope if it was added by hand, but is no more use for that. */
	prefix = address_prefix(&address);
	if (prefix_is_self_assigned(&prefix))
		return;
	if (list->count == ADDRESSES_MAX || has_enough(list, &address) ||
	    header->ifa_flags & (IFA_F_SECONDARY | IFA_F_DEPRECATED)) {
		leave_out(list, address.index);
		return;
	}
	list->address = resize(list->address, list->count + 1, sizeof(address));
	list->address[list->count++] = address;
}

unsigned addresses_read(struct nl_sock *sock, struct address_list *list)
{
	struct ifaddrmsg header = { .ifa_family = AF_UNSPEC };

	return netlink_request(sock,
			       netlink_message(RTM_GETADDR, NLM_F_DUMP, &header, sizeof(header)),
			       on_address, list);
}

void addresses_clear(struct address_list *list)
{
	free(list->address);
	free(list->abridged);
}

struct ip_address address_for(const struct address_list *list, const struct link_info *link)
{
	const struct ip_address *found = address_of(list, link->index);

	if (!found)
		found = address_of(list, link->master);
	for (size_t i = 0; !found && i < list->count; i++)
		found = list->address[i].duplicate ? NULL : &list->address[i];
	return found ? *found : (struct ip_address){ 0 };
}
