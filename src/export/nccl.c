/* The variables that NCCL and UCX need, since neither takes rdma_cm's defaults. Safe to eval. */

#include "export/export.h"
#include "kernel/rdma.h"

#define NO_GID (-1)
#define GIDS_DIFFER (-2)

struct rails {
	const json_t *first; /* the port that the others must agree with */
	json_t *devices;     /* an object, as a set of "device:port" */
	int gid_index;
};

static enum status add_device(struct rails *rails, const json_t *roce)
{
	struct rdma_port rdma = { .port = (uint32_t)number_of(roce, "rdma_port") };
	const char *name = string_of(roce, "rdma_device");
	struct gid gid;
	int index;

	if (name[strspn(name, PLAIN_CHARACTERS)])
		return cli_fail(STATUS_FAILED,
				"the RDMA device's name '%s' cannot go into NCCL_IB_HCA; rename it",
				name);
	set_string(rdma.device, sizeof(rdma.device), name);
	index = rdma_find_gid(&rdma, strcmp(string_of(roce, "trust"), "pcp") == 0, &gid)
			? (int)gid.index
			: NO_GID;
	rails->gid_index = json_object_size(rails->devices) == 0 || index == rails->gid_index
				   ? index
				   : GIDS_DIFFER;
	put(rails->devices, text_of("%s:%u", name, rdma.port).s, json_true());
	return STATUS_DONE;
}

static enum status add_port(struct rails *rails, const json_t *port)
{
	const json_t *roce = member(port, "roce");
	const json_t *first = member(rails->first, "roce");

	if (first && (number_of(first, "tos") != number_of(roce, "tos") ||
		      number_of(first, "priority") != number_of(roce, "priority")))
		return cli_fail(STATUS_FAILED,
				"one setting cannot serve both %s (DSCP %lld, priority %lld) and "
				"%s (DSCP %lld, priority %lld); name the ports",
				string_of(rails->first, "name"), number_of(first, "dscp"),
				number_of(first, "priority"), string_of(port, "name"),
				number_of(roce, "dscp"), number_of(roce, "priority"));
	if (!flag_of(roce, "lossless"))
		cli_fail(STATUS_DONE, "warning: priority %lld is not lossless on %s",
			 number_of(roce, "priority"), string_of(port, "name"));
	rails->first = first ? rails->first : port;
	return member(roce, "rdma_device") ? add_device(rails, roce) : STATUS_DONE;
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
	const json_t *roce = member(rails->first, "roce");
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
		fprintf(out, "export %s=%lld\n", names[i][1], number_of(roce, "tos"));
		fprintf(out, "export %s_IB_SL=%lld\n", names[i][2], number_of(roce, "priority"));
		if (has_devices && rails->gid_index >= 0)
			fprintf(out, "export %s_IB_GID_INDEX=%d\n", names[i][2], rails->gid_index);
	}
}

enum status export_nccl(FILE *out, const json_t *ports)
{
	struct rails rails = { .devices = json_object() };
	json_t *chosen = rails_among(ports);
	enum status status = STATUS_DONE;

	for (size_t i = 0; i < json_array_size(chosen) && status == STATUS_DONE; i++)
		status = add_port(&rails, json_array_get(chosen, i));
	if (status == STATUS_DONE)
		print_rails(out, &rails);
	json_decref(rails.devices);
	json_decref(chosen);
	return status;
}
