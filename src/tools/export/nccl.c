/* The variables for NCCL, UCX and NVSHMEM, which ignore rdma_cm's defaults. Safe to eval. */
#include <stdlib.h>

#include "tools/export/export.h"
#include "tools/export/job_devices.h"
#include "tools/render/verdict.h"

static const struct library {
	const char *devices, *traffic_class, *prefix;
} libraries[] = {
	/* To NCCL, a leading '=' means these names exactly: mlx5_1 would take mlx5_10 too. */
	{ "NCCL_IB_HCA==", "NCCL_IB_TC", "NCCL" },
	{ "UCX_NET_DEVICES=", "UCX_IB_TRAFFIC_CLASS", "UCX" },
	{ "NVSHMEM_HCA_LIST=", "NVSHMEM_IB_TRAFFIC_CLASS", "NVSHMEM" },
};

static bool serves(struct roce marks, const struct reported_port *port)
{
	return port->roce.dscps >> marks.dscp & 1 && port->roce.levels & BIT(marks.priority);
}

/* The first port whose marks serve them all, or else the first. */
static const struct reported_port *leading_port(const struct reported_ports *rails)
{
	struct reported_port all = { .roce = { .dscps = UINT64_MAX, .levels = UINT8_MAX } };

	for_each_port(port, rails) {
		all.roce.dscps &= port->roce.dscps;
		all.roce.levels &= port->roce.levels;
	}
	for_each_port(port, rails) {
		if (serves(port->roce.place, &all))
			return port;
	}
	return rails->list;
}

static enum status check_port(const struct reported_port *first, const struct reported_port *port)
{
	const struct reported_roce *roce = &port->roce;

	if (!serves(first->roce.place, port))
		return cli_fail(STATUS_FAILED,
				"one setting cannot serve both %s (DSCP %u, priority %u) and %s "
				"(DSCP %u, priority %u); name the ports",
				first->name, first->roce.place.dscp, first->roce.place.priority,
				port->name, roce->place.dscp, roce->place.priority);
	if (roce->lossless || roce->lossy_on_purpose)
		return STATUS_DONE;
	return cli_fail(STATUS_DONE, "warning: RoCE on priority %u %s on %s; see 'dcbctl check'",
			roce->place.priority,
			roce->pfc_unverified ? "cannot be verified to be lossless"
					     : "is not lossless",
			port->name);
}

/* Jobs run on the ports of one role: the only one that RoCE's ports have, or else this one. */
#define JOBS_ROLE "compute"

static enum status keep_jobs_role(struct reported_ports *rails, const char **role)
{
	const char *other = NULL;
	size_t kept = 0;

	for_each_port(port, rails) {
		if (*port->role && (!*role || strcmp(port->role, JOBS_ROLE) == 0))
			*role = port->role;
		else if (*port->role && strcmp(port->role, *role) != 0)
			other = port->role;
	}
	if (other && strcmp(*role, JOBS_ROLE) != 0)
		return cli_fail(
			STATUS_FAILED,
			"the ports have several roles; name the one for jobs, such as @%s or @%s",
			*role, other);
	for_each_port(port, rails) {
		if (!*role || strcmp(port->role, *role) == 0)
			rails->list[kept++] = *port;
	}
	rails->count = kept;
	return STATUS_DONE;
}

static bool is_not_lent(const struct reported_port *port)
{
	return !port->lent;
}

static bool is_lent_to_caller(const struct reported_port *port)
{
	return port->lent && job_devices_within_reach(port);
}

static bool has_device(const struct reported_port *port)
{
	return *port->roce.rdma_device;
}

/* A caller that has borrowed a NIC gets only what it has, whatever the role. */
static enum status choose_rails(struct reported_ports *rails, const struct reported_ports *all,
				bool named, const char **role)
{
	bool borrower = false;

	if (rails->count == 0)
		return cli_fail(STATUS_FAILED,
				named ? "no such port carries RoCE" : "no port carries RoCE");
	for_each_port(port, all)
		borrower |= is_lent_to_caller(port);
	if (borrower)
		ports_keep(rails, job_devices_within_reach);
	if (!named && keep_jobs_role(rails, role) != STATUS_DONE)
		return STATUS_FAILED;
	if (!ports_prefer(rails, job_devices_within_reach))
		ports_keep(rails, is_not_lent);
	ports_prefer(rails, has_device);
	return rails->count > 0
		       ? STATUS_DONE
		       : cli_fail(STATUS_FAILED, "no port for jobs is in this network namespace");
}

static const char *why_left_out(const struct reported_port *port, const char *role)
{
	if (role && strcmp(port->role, role) != 0)
		return "it does not have the role that jobs use";
	if (port->lent && !job_devices_within_reach(port))
		return "it is lent to another network namespace";
	if (port->roce.managed && *port->roce.rdma_device)
		return "it has no address in this network namespace";
	return *port->roce.rdma_device ? "its policy has no profile and no 'roce' section"
				       : "it has no RoCE device";
}

static void name_ports_left_out(const struct reported_ports *all,
				const struct reported_ports *rails, const char *role)
{
	for_each_port(port, all) {
		bool taken = false;

		for_each_port(rail, rails)
			taken |= rail->name == port->name;
		if (!taken)
			cli_fail(STATUS_DONE, "note: %s is left out, as %s", port->name,
				 why_left_out(port, role));
	}
	for_each_finding(f, all->findings) {
		if (!f.accepted || (f.of_known_port && finding_named(f.id) == FINDING_PORT_MISSING))
			cli_fail(STATUS_DONE, "warning: %s", f.evidence);
	}
}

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

static void print_variables(FILE *out, struct roce place, json_t *devices, int gid_index)
{
	for (const struct library *l = libraries; l < libraries + COUNT_OF(libraries); l++) {
		if (json_object_size(devices) > 0)
			print_devices(out, text_of("export %s", l->devices).s, devices);
		fprintf(out, "export %s=%u\n", l->traffic_class, roce_tos(place.dscp));
		fprintf(out, "export %s_IB_SL=%u\n", l->prefix, place.priority);
		if (gid_index >= 0)
			fprintf(out, "export %s_IB_GID_INDEX=%d\n", l->prefix, gid_index);
	}
}

static void note_what_is_not_set(const struct job_devices *devices, bool wants_gid)
{
	if (json_object_size(devices->names) == 0)
		cli_fail(STATUS_DONE,
			 "note: no RDMA device is on the port, so none is named, and no GID");
	else if (wants_gid && devices->gid_index < 0)
		cli_fail(STATUS_DONE, "note: no GID index is set, as %s",
			 devices->gid_index == NO_GID
				 ? "the port has no address in this network namespace"
				 : "the devices have different ones");
}

static enum status print_for_rails(FILE *out, const struct export_request *request,
				   const struct reported_ports *rails)
{
	struct job_devices devices = { json_object(), NO_GID };
	enum status status = STATUS_DONE;

	for_each_port(port, rails) {
		if (status == STATUS_DONE)
			status = check_port(leading_port(rails), port);
		if (status == STATUS_DONE)
			status = job_devices_add(&devices, port);
	}
	if (status == STATUS_DONE) {
		note_what_is_not_set(&devices, !request->no_gid_index);
		print_variables(out, leading_port(rails)->roce.place, devices.names,
				request->no_gid_index ? NO_GID : devices.gid_index);
	}
	json_decref(devices.names);
	return status;
}

enum status export_nccl(FILE *out, const struct export_request *request)
{
	struct reported_ports all;
	struct reported_ports rails;
	const char *role = NULL;
	enum status status;

	if (!reported_ports_ready(request->ports))
		return cli_fail(STATUS_FAILED, "not ready for a job: %s; see 'dcbctl check'",
				verdict_text(request->reply, LEVEL_ERROR).s);
	all = reported_ports_with_lent(request->ports);
	rails = rails_among(request->ports);
	status = choose_rails(&rails, &all, request->named, &role);
	if (status == STATUS_DONE) {
		name_ports_left_out(&all, &rails, role);
		if (!request->named)
			job_devices_name_unmanaged(&all);
		status = print_for_rails(out, request, &rails);
	}
	free(rails.list);
	free(all.list);
	return status;
}
