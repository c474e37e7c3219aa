#include "kernel/gids.h"

#include <arpa/inet.h>
#include <glob.h>
#include <ifaddrs.h>
#include <stdlib.h>

#include "kernel/files.h"

#define IPV4_OFFSET 12
#define EMPTY_SLOT "0000:0000:0000:0000:0000:0000:0000:0000"
#define EMPTY_RUN_MAX 8

/* `path` has the form RDMA_CLASS/DEVICE/ports/PORT/... */
static bool parse_path(const char *path, struct rdma_port *rdma)
{
	const char *device = path + sizeof(RDMA_CLASS);
	size_t len = strcspn(device, "/");

	if (len >= sizeof(rdma->device))
		return false;
	*rdma = (struct rdma_port){ .port = (uint32_t)strtoul(device + len + strlen("/ports/"),
							      NULL, 10) };
	memcpy(rdma->device, device, len);
	return true;
}

/* The first slots hold the default GIDs, which are there even without an address. */
bool gids_find_device(const char *netdev, struct rdma_port *rdma)
{
	bool found = false;
	glob_t slots;

	if (glob(RDMA_CLASS "/*/ports/*/gid_attrs/ndevs/[01]", 0, NULL, &slots) != 0)
		return false;
	for (size_t i = 0; !found && i < slots.gl_pathc; i++)
		found = strcmp(file_line(slots.gl_pathv[i]).s, netdev) == 0 &&
			parse_path(slots.gl_pathv[i], rdma);
	globfree(&slots);
	return found;
}

static struct text slot_line(const struct rdma_port *rdma, const char *folder, unsigned index)
{
	return file_line(
		text_of(RDMA_CLASS "/%s/ports/%u/%s/%u", rdma->device, rdma->port, folder, index)
			.s);
}

static bool is_address(const struct sockaddr *address, const struct in6_addr *gid)
{
	struct sockaddr_in6 v6;
	struct sockaddr_in v4;

	if (address && address->sa_family == AF_INET6) {
		memcpy(&v6, address, sizeof(v6));
		return IN6_ARE_ADDR_EQUAL(&v6.sin6_addr, gid);
	}
	if (!address || address->sa_family != AF_INET || !IN6_IS_ADDR_V4MAPPED(gid))
		return false;
	memcpy(&v4, address, sizeof(v4));
	return memcmp(&v4.sin_addr, gid->s6_addr + IPV4_OFFSET, sizeof(v4.sin_addr)) == 0;
}

/* A device that pods share lists the GIDs of them all. An IPv4 alias is called NAME:LABEL. */
static bool is_own(const struct ifaddrs *own, const char *netdev, const struct in6_addr *gid)
{
	for (; own; own = own->ifa_next) {
		if (strcspn(own->ifa_name, ":") == strlen(netdev) &&
		    strncmp(own->ifa_name, netdev, strlen(netdev)) == 0 &&
		    is_address(own->ifa_addr, gid))
			return true;
	}
	return false;
}

static bool is_vlan(const char *netdev)
{
	return strcmp(file_line(text_of("/sys/class/net/%s/uevent", netdev).s).s, "DEVTYPE=vlan") ==
	       0;
}

/* The default GIDs, in fe80::/10, are there without any address. */
static bool is_usable(const struct rdma_port *rdma, unsigned index, const char *value,
		      struct in6_addr *address)
{
	return inet_pton(AF_INET6, value, address) == 1 && !IN6_IS_ADDR_UNSPECIFIED(address) &&
	       !IN6_IS_ADDR_LINKLOCAL(address) &&
	       strcmp(slot_line(rdma, "gid_attrs/types", index).s, "RoCE v2") == 0;
}

static struct prefix address_in(const struct in6_addr *gid)
{
	size_t offset = IN6_IS_ADDR_V4MAPPED(gid) ? IPV4_OFFSET : 0;

	return prefix_of((struct bytes){ gid->s6_addr + offset, sizeof(*gid) - offset });
}

static bool is_wanted(const struct rdma_port *rdma, unsigned index, const char *value,
		      const struct prefix *wanted)
{
	struct in6_addr gid;
	struct prefix address;

	if (!is_usable(rdma, index, value, &gid))
		return false;
	address = address_in(&gid);
	return wanted->family ? prefix_same_address(&address, wanted)
			      : !prefix_is_self_assigned(&address);
}

/*
 * A table may have a thousand slots, each of them a file. The kernel gives a new GID the first free
 * one, so once the table is known to have none, a run of empty slots ends the search.
 */
bool gids_find(const struct rdma_port *rdma, const struct prefix *wanted, struct gid_search *last)
{
	struct text value;
	unsigned empty = 0;

	/* The search for one address has passed over the GIDs of others. */
	if (last->wanted.family && !prefix_same_address(&last->wanted, wanted))
		last->found_none = false;
	last->wanted = *wanted;
	if (!last->found_none &&
	    is_wanted(rdma, last->slot, slot_line(rdma, "gids", last->slot).s, wanted))
		return true;
	for (unsigned index = 0; (value = slot_line(rdma, "gids", index)).len; index++) {
		if (is_wanted(rdma, index, value.s, wanted)) {
			*last = (struct gid_search){ index, .wanted = *wanted };
			return true;
		}
		empty = strcmp(value.s, EMPTY_SLOT) == 0 ? empty + 1 : 0;
		if (last->found_none && empty == EMPTY_RUN_MAX)
			break;
	}
	last->found_none = true;
	return false;
}

/* A higher rank is better, and 0 means unusable. */
static int rank_slot(const struct rdma_port *rdma, const struct ifaddrs *own, bool tagged,
		     const char *value, struct gid *gid)
{
	struct in6_addr address;
	struct prefix prefix;

	if (!is_usable(rdma, gid->index, value, &address))
		return 0;
	set_string(gid->netdev, sizeof(gid->netdev),
		   slot_line(rdma, "gid_attrs/ndevs", gid->index).s);
	if (!is_own(own, gid->netdev, &address))
		return 0;
	prefix = address_in(&address);
	return 1 + 4 * !prefix_is_self_assigned(&prefix) + 2 * (is_vlan(gid->netdev) == tagged) +
	       prefix_is_ipv4(&prefix);
}

bool gids_choose(const struct rdma_port *rdma, bool tagged, struct gid *gid)
{
	struct ifaddrs *own;
	struct text value;
	int best = 0;

	if (getifaddrs(&own) < 0)
		return false;
	for (struct gid slot = { 0 }; (value = slot_line(rdma, "gids", slot.index)).len;
	     slot.index++) {
		int rank = rank_slot(rdma, own, tagged, value.s, &slot);

		if (rank > best) {
			best = rank;
			*gid = slot;
		}
	}
	freeifaddrs(own);
	return best > 0;
}
