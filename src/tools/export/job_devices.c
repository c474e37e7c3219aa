#include "tools/export/job_devices.h"

#include <glob.h>
#include <net/if.h>
#include <stdlib.h>
#include <unistd.h>

#include "kernel/files.h"
#include "kernel/gids.h"
#include "kernel/knobs.h"
#include "util/alloc.h"

static int gid_index_of(const struct rdma_port *rdma, const struct reported_port *port)
{
	struct gid gid;

	return gids_choose(rdma, !port->roce.nic_trusts_dscp, &gid) ? (int)gid.index : NO_GID;
}

/* A function in a pod may have a forced class that its port does not know of. */
static void warn_of_forced_class(const struct rdma_port *rdma, const struct reported_port *port)
{
	const struct device device = { .driver = driver_for(port->driver) };
	struct nic_state state = { .rdma = *rdma };
	uint32_t forced;

	knobs_read(&device, ITEM_BIT(ITEM_FORCED_CLASS), &state);
	forced = nic_number(&state, ITEM_FORCED_CLASS);
	if (forced <= UINT8_MAX && forced >> 2 != port->roce.place.dscp)
		cli_fail(STATUS_DONE,
			 "warning: %s overrides the traffic class with %u, whatever these "
			 "variables say",
			 rdma->device, forced);
}

static enum status add_device(struct job_devices *devices, const struct reported_port *port,
			      const struct rdma_port *rdma, int gid_index)
{
	if (rdma->device[strspn(rdma->device, PLAIN_CHARACTERS)])
		return cli_fail(STATUS_FAILED,
				"the RDMA device's name '%s' cannot go into NCCL_IB_HCA; rename it",
				text_escaped(rdma->device).s);
	warn_of_forced_class(rdma, port);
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

/* The devices of the port's functions that have an address here. free() the list. */
static size_t addressed_functions(const struct reported_port *port, struct rdma_port **list)
{
	size_t count = 0;
	glob_t all;

	*list = NULL;
	if (!*port->bus || glob(RDMA_CLASS "/*", 0, NULL, &all) != 0)
		return 0;
	for (size_t i = 0; i < all.gl_pathc; i++) {
		struct rdma_port rdma = { .port = 1 };

		set_string(rdma.device, sizeof(rdma.device), all.gl_pathv[i] + sizeof(RDMA_CLASS));
		if (strcmp(physical_bus_of(all.gl_pathv[i]).s, port->bus) != 0 ||
		    gid_index_of(&rdma, port) == NO_GID)
			continue;
		*list = resize(*list, count + 1, sizeof(rdma));
		(*list)[count++] = rdma;
	}
	globfree(&all);
	return count;
}

static enum status add_functions(struct job_devices *devices, const struct reported_port *port)
{
	struct rdma_port *functions;
	size_t count = addressed_functions(port, &functions);
	enum status status = STATUS_DONE;

	for (size_t i = 0; i < count && status == STATUS_DONE; i++)
		status =
			add_device(devices, port, &functions[i], gid_index_of(&functions[i], port));
	free(functions);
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
	if (port->lent && access(text_of(RDMA_CLASS "/%s", rdma.device).s, F_OK) != 0)
		return cli_fail(STATUS_FAILED,
				"%s is lent to this namespace, but its RDMA device %s is not here",
				text_escaped(port->name).s, text_escaped(rdma.device).s);
	return add_device(devices, port, &rdma, gid_index);
}

/* A pod gives a NIC a name of its own, and may have another interface with the port's name. */
static bool has_interface_here(const struct reported_port *port)
{
	enum device_place place = device_place(port->bus);

	if (port->lent)
		return place == DEVICE_HERE || (!*port->bus && if_nametoindex(port->name));
	return place != DEVICE_ELSEWHERE && if_nametoindex(port->name);
}

bool job_devices_within_reach(const struct reported_port *port)
{
	struct rdma_port rdma = { .port = port->roce.rdma_port };
	struct rdma_port *functions;
	size_t count = addressed_functions(port, &functions);

	free(functions);
	set_string(rdma.device, sizeof(rdma.device), port->roce.rdma_device);
	return count > 0 || gid_index_of(&rdma, port) != NO_GID || has_interface_here(port);
}

static bool is_on_a_port(const char *device, const struct reported_ports *ports)
{
	for_each_port(port, ports) {
		if (strcmp(port->roce.rdma_device, device) == 0)
			return true;
	}
	return false;
}

static bool port_file_has(const char *folder, const char *file, const char *word)
{
	return strstr(file_line(text_of("%s/ports/1/%s", folder, file).s).s, word);
}

struct text job_devices_active_infiniband(void)
{
	struct text name = { 0 };
	glob_t all = { 0 };

	glob(RDMA_CLASS "/*", 0, NULL, &all);
	for (size_t i = 0; !name.len && i < all.gl_pathc; i++) {
		if (port_file_has(all.gl_pathv[i], "link_layer", "InfiniBand") &&
		    port_file_has(all.gl_pathv[i], "state", "ACTIVE"))
			name = text_of("%s", all.gl_pathv[i] + sizeof(RDMA_CLASS));
	}
	globfree(&all);
	return name;
}

/* Only a RoCE device has a "RoCE v2" GID, and has one in one of its first two slots. */
static const char *why_unmanaged(const char *folder)
{
	if (port_file_has(folder, "gid_attrs/types/0", "v2") ||
	    port_file_has(folder, "gid_attrs/types/1", "v2"))
		return "dcbxd does not manage its port";
	return port_file_has(folder, "link_layer", "InfiniBand") ? "it is InfiniBand"
								 : "it does not run RoCE";
}

void job_devices_name_unmanaged(const struct reported_ports *ports)
{
	glob_t all;

	if (glob(RDMA_CLASS "/*", 0, NULL, &all) != 0)
		return;
	for (size_t i = 0; i < all.gl_pathc; i++) {
		const char *device = all.gl_pathv[i] + sizeof(RDMA_CLASS);

		if (!is_on_a_port(device, ports) && !physical_bus_of(all.gl_pathv[i]).len)
			cli_fail(STATUS_DONE, "note: the RDMA device %s is left out, as %s",
				 text_escaped(device).s, why_unmanaged(all.gl_pathv[i]));
	}
	globfree(&all);
}
