#include "export/job_devices.h"

#include <glob.h>
#include <stdlib.h>

#include "kernel/files.h"
#include "kernel/gids.h"

static int gid_index_of(const struct rdma_port *rdma, const struct reported_port *port)
{
	struct gid gid;

	return gids_choose(rdma, !port->roce.nic_trusts_dscp, &gid) ? (int)gid.index : NO_GID;
}

static enum status add_device(struct job_devices *devices, const struct rdma_port *rdma,
			      int gid_index)
{
	if (rdma->device[strspn(rdma->device, PLAIN_CHARACTERS)])
		return cli_fail(STATUS_FAILED,
				"the RDMA device's name '%s' cannot go into NCCL_IB_HCA; rename it",
				text_escaped(rdma->device).s);
	devices->gid_index =
		json_object_size(devices->names) == 0 || gid_index == devices->gid_index
			? gid_index
			: GIDS_DIFFER;
	put(devices->names, text_of("%s:%u", rdma->device, rdma->port).s, json_true());
	return STATUS_DONE;
}

/* The PCI address of the physical port whose function has this device, or nothing. */
static struct text physical_bus_of(const char *folder)
{
	char *path = realpath(text_of("%s/device/physfn", folder).s, NULL);
	struct text bus = text_of("%s", path ? strrchr(path, '/') + 1 : "");

	free(path);
	return bus;
}

static enum status add_functions(struct job_devices *devices, const struct reported_port *port)
{
	enum status status = STATUS_DONE;
	glob_t all;

	if (!*port->bus || glob(RDMA_CLASS "/*", 0, NULL, &all) != 0)
		return status;
	for (size_t i = 0; i < all.gl_pathc && status == STATUS_DONE; i++) {
		struct rdma_port rdma = { .port = 1 };
		int gid_index;

		if (strcmp(physical_bus_of(all.gl_pathv[i]).s, port->bus) != 0)
			continue;
		set_string(rdma.device, sizeof(rdma.device), all.gl_pathv[i] + sizeof(RDMA_CLASS));
		gid_index = gid_index_of(&rdma, port);
		if (gid_index != NO_GID)
			status = add_device(devices, &rdma, gid_index);
	}
	globfree(&all);
	return status;
}

enum status job_devices_add(struct job_devices *devices, const struct reported_port *port)
{
	struct rdma_port rdma = { .port = port->roce.rdma_port };
	size_t before = json_object_size(devices->names);
	enum status status = STATUS_DONE;
	int gid_index;

	set_string(rdma.device, sizeof(rdma.device), port->roce.rdma_device);
	gid_index = rdma.device[0] ? gid_index_of(&rdma, port) : NO_GID;
	if (gid_index == NO_GID)
		status = add_functions(devices, port);
	if (status != STATUS_DONE || !rdma.device[0] || json_object_size(devices->names) > before)
		return status;
	return add_device(devices, &rdma, gid_index);
}

static bool is_on_a_port(const char *device, const struct reported_ports *ports)
{
	for_each_port(port, ports) {
		if (strcmp(port->roce.rdma_device, device) == 0)
			return true;
	}
	return false;
}

/* Only RoCE has GIDs with a type of "RoCE v2", and a default one is in one of the first two slots.
 */
static bool speaks_roce(const char *folder)
{
	return strstr(file_line(text_of("%s/ports/1/gid_attrs/types/0", folder).s).s, "v2") ||
	       strstr(file_line(text_of("%s/ports/1/gid_attrs/types/1", folder).s).s, "v2");
}

void job_devices_name_unmanaged(const struct reported_ports *ports)
{
	glob_t all;

	if (glob(RDMA_CLASS "/*", 0, NULL, &all) != 0)
		return;
	for (size_t i = 0; i < all.gl_pathc; i++) {
		const char *device = all.gl_pathv[i] + sizeof(RDMA_CLASS);

		if (!is_on_a_port(device, ports) && speaks_roce(all.gl_pathv[i]) &&
		    !physical_bus_of(all.gl_pathv[i]).len)
			cli_fail(STATUS_DONE,
				 "note: the RDMA device %s is left out, as dcbxd does not manage "
				 "its port",
				 text_escaped(device).s);
	}
	globfree(&all);
}
