#include "kernel/rdma.h"

#include <glob.h>
#include <stdlib.h>

#include "kernel/files.h"

#define IPV4_MAPPED "0000:0000:0000:0000:0000:ffff:"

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
static bool find_by_gid(const char *netdev, struct rdma_port *rdma)
{
	bool found = false;
	glob_t slots;

	if (!*netdev || glob(RDMA_CLASS "/*/ports/*/gid_attrs/ndevs/[01]", 0, NULL, &slots) != 0)
		return false;
	for (size_t i = 0; !found && i < slots.gl_pathc; i++)
		found = strcmp(file_line(slots.gl_pathv[i]).s, netdev) == 0 &&
			parse_path(slots.gl_pathv[i], rdma);
	globfree(&slots);
	return found;
}

bool rdma_find(const char *port, const char *bond, struct rdma_port *rdma)
{
	return find_by_gid(port, rdma) || find_by_gid(bond, rdma);
}

static struct text slot_file(const struct rdma_port *rdma, const char *folder, unsigned index)
{
	return text_of(RDMA_CLASS "/%s/ports/%u/%s/%u", rdma->device, rdma->port, folder, index);
}

/* A higher rank is better, and 0 means unusable. An empty slot's attributes cannot be read. */
static int rank_slot(const struct rdma_port *rdma, bool tagged, struct gid *gid)
{
	struct text value = file_line(slot_file(rdma, "gids", gid->index).s);
	bool vlan;

	if (strcmp(file_line(slot_file(rdma, "gid_attrs/types", gid->index).s).s, "RoCE v2") != 0 ||
	    strncmp(value.s, "fe80:", 5) == 0)
		return 0;
	set_string(gid->netdev, sizeof(gid->netdev),
		   file_line(slot_file(rdma, "gid_attrs/ndevs", gid->index).s).s);
	vlan = strcmp(file_line(text_of("/sys/class/net/%s/uevent", gid->netdev).s).s,
		      "DEVTYPE=vlan") == 0;
	return 1 + 2 * (vlan == tagged) + (strncmp(value.s, IPV4_MAPPED, strlen(IPV4_MAPPED)) == 0);
}

bool rdma_find_gid(const struct rdma_port *rdma, bool tagged, struct gid *gid)
{
	int best = 0;

	for (struct gid slot = { 0 }; file_exists(slot_file(rdma, "gids", slot.index).s);
	     slot.index++) {
		int rank = rank_slot(rdma, tagged, &slot);

		if (rank > best) {
			best = rank;
			*gid = slot;
		}
	}
	return best > 0;
}
