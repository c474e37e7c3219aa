/* The variables that NCCL and UCX need, since neither takes rdma_cm's defaults. Safe to eval. */

#include <stdlib.h>

#include "export/export.h"
#include "kernel/rdma.h"

#define NO_GID (-1)
#define GIDS_DIFFER (-2)

struct rails {
	const struct reported_port *first; /* the port that the others must agree with */
	json_t *devices;		   /* an object, as a set of "device:port" */
	int gid_index;
};

static enum status add_device(struct rails *rails, const struct reported_roce *roce)
{
	struct rdma_port rdma = { .port = roce->rdma_port };
	const char *name = roce->rdma_device;
	struct gid gid;
	int index;

	if (name[strspn(name, PLAIN_CHARACTERS)])
		return cli_fail(STATUS_FAILED,
				"the RDMA device's name '%s' cannot go into NCCL_IB_HCA; rename it",
				name);
	set_string(rdma.device, sizeof(rdma.device), name);
	index = rdma_find_gid(&rdma, !roce->nic_trusts_dscp, &gid) ? (int)gid.index : NO_GID;
	rails->gid_index = json_object_size(rails->devices) == 0 || index == rails->gid_index
				   ? index
				   : GIDS_DIFFER;
	put(rails->devices, text_of("%s:%u", name, rdma.port).s, json_true());
	return STATUS_DONE;
}

static enum status add_port(struct rails *rails, const struct reported_port *port)
{
	const struct reported_port *first = rails->first ? rails->first : port;
	struct roce place = port->roce.place;

	if (!roce_same_place(first->roce.place, place))
		return cli_fail(STATUS_FAILED,
				"one setting cannot serve both %s (DSCP %u, priority %u) and %s "
				"(DSCP %u, priority %u); name the ports",
				first->name, first->roce.place.dscp, first->roce.place.priority,
				port->name, place.dscp, place.priority);
	if (!port->roce.lossless)
		cli_fail(STATUS_DONE, "warning: priority %u is not lossless on %s", place.priority,
			 port->name);
	rails->first = first;
	return *port->roce.rdma_device ? add_device(rails, &port->roce) : STATUS_DONE;
}

/* To NCCL, a leading '=' means these names exactly: mlx5_1 would otherwise take mlx5_10 too. */
static void print_devices(FILE *out, const char *assignment, json_t *devices)
{
	const char *separator = assignment;
	const char *name;
	json_t *value;

	json_object_foreach(devices, name, value) {
		fprintf(out, "%s%s", separator, name);
		separator = ",";
	}
	fputc('\n', out);
}

static void print_rails(FILE *out, const struct rails *rails)
{
	static const char *const names[][3] = {
		{ "NCCL_IB_HCA==", "NCCL_IB_TC", "NCCL" },
		{ "UCX_NET_DEVICES=", "UCX_IB_TRAFFIC_CLASS", "UCX" },
	};
	struct roce place = rails->first->roce.place;
	bool has_devices = json_object_size(rails->devices) > 0;

	if (!has_devices)
		cli_fail(STATUS_DONE,
			 "note: no RDMA device is on the port, so none is named, and no GID");
	else if (rails->gid_index < 0)
		cli_fail(STATUS_DONE, "note: no GID index is set, as %s",
			 rails->gid_index == NO_GID ? "the port has no address yet"
						    : "the ports' differ");
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (has_devices)
			print_devices(out, text_of("export %s", names[i][0]).s, rails->devices);
		fprintf(out, "export %s=%u\n", names[i][1], roce_tos(place.dscp));
		fprintf(out, "export %s_IB_SL=%u\n", names[i][2], place.priority);
		if (has_devices && rails->gid_index >= 0)
			fprintf(out, "export %s_IB_GID_INDEX=%d\n", names[i][2], rails->gid_index);
	}
}

enum status export_nccl(FILE *out, const struct reported_ports *ports)
{
	struct rails rails = { .devices = json_object() };
	struct reported_ports chosen = rails_among(ports);
	enum status status = STATUS_DONE;

	for (size_t i = 0; i < chosen.count && status == STATUS_DONE; i++)
		status = add_port(&rails, &chosen.list[i]);
	if (status == STATUS_DONE)
		print_rails(out, &rails);
	json_decref(rails.devices);
	free(chosen.list);
	return status;
}
