/* RDMA devices' GID tables, from sysfs. Reading them needs no privilege and no netlink. */
#ifndef KERNEL_GIDS_H
#define KERNEL_GIDS_H

#include "core/model/link.h"
#include "core/model/nic_state.h"

#define RDMA_CLASS "/sys/class/infiniband"

struct gid {
	unsigned index;
	char netdev[LINK_NAME_SIZE];
};

/* The first device whose default GIDs belong to this interface. */
bool gids_find_device(const char *netdev, struct rdma_port *rdma);

/* What the last search found. Zeroed, it makes the next one go through the whole table. */
struct gid_search {
	unsigned slot;
	bool found_none;
	struct prefix wanted;
};

/*
 * Whether the port has a RoCEv2 GID for this address, or without one for any address of any
 * namespace that is not link-local. It is then in last->slot.
 */
bool gids_find(const struct rdma_port *rdma, const struct prefix *wanted, struct gid_search *last);

/*
 * Finds the RoCEv2 GID to use, among those of the caller's own network namespace. A link-local one
 * comes last. Otherwise it prefers one that is on a VLAN or not, as `tagged` says, and then IPv4 to
 * IPv6. False if there is none.
 */
bool gids_choose(const struct rdma_port *rdma, bool tagged, struct gid *gid);

#endif
