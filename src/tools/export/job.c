#include "tools/export/job.h"

#include <stdlib.h>

#include "tools/export/export.h"
#include "tools/export/job_devices.h"
#include "tools/render/verdict.h"

static const struct library {
	const char *devices, *exactly, *traffic_class, *prefix;
	const char *own_choice; /* a list of devices would cancel this variable */
} libraries[] = {
	/* To NCCL, a leading '=' means these names exactly: mlx5_1 would take mlx5_10 too. */
	{ "NCCL_IB_HCA", "=", "NCCL_IB_TC", "NCCL" },
	{ "UCX_NET_DEVICES", "", "UCX_IB_TRAFFIC_CLASS", "UCX" },
	{ "NVSHMEM_HCA_LIST", "", "NVSHMEM_IB_TRAFFIC_CLASS", "NVSHMEM", "NVSHMEM_HCA_PE_MAPPING" },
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

static void set_devices(json_t *variables, const struct library *l, json_t *devices)
{
	const char *separator = l->exactly;
	char *list = NULL;
	size_t len = 0;
	const char *name;
	json_t *value;
	FILE *out;

	if (l->own_choice && getenv(l->own_choice)) {
		cli_fail(STATUS_DONE, "note: %s is not set, as it would cancel your %s", l->devices,
			 l->own_choice);
		return;
	}
	out = open_text(&list, &len);
	json_object_foreach(devices, name, value) {
		fprintf(out, "%s%s", separator, name);
		separator = ",";
	}
	fclose(out);
	put(variables, l->devices, json_string(list));
	free(list);
}

static void set_variables(struct job *job)
{
	for (const struct library *l = libraries; l < libraries + COUNT_OF(libraries); l++) {
		if (json_object_size(job->devices.names) > 0)
			set_devices(job->variables, l, job->devices.names);
		put(job->variables, l->traffic_class,
		    json_sprintf("%u", roce_tos(job->place.dscp)));
		put(job->variables, text_of("%s_IB_SL", l->prefix).s,
		    json_sprintf("%u", job->place.priority));
		if (job->devices.gid_index >= 0)
			put(job->variables, text_of("%s_IB_GID_INDEX", l->prefix).s,
			    json_sprintf("%d", job->devices.gid_index));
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

static enum status plan_for_rails(struct job *job, bool wants_gid)
{
	const struct reported_port *leader = leading_port(&job->rails);

	for_each_port(port, &job->rails) {
		if (check_port(leader, port) != STATUS_DONE ||
		    job_devices_add(&job->devices, port) != STATUS_DONE)
			return STATUS_FAILED;
	}
	note_what_is_not_set(&job->devices, wants_gid);
	if (!wants_gid)
		job->devices.gid_index = NO_GID;
	job->place = leader->roce.place;
	set_variables(job);
	return STATUS_DONE;
}

/* Left alone, the libraries prefer InfiniBand, and these variables would move the job off it. */
static enum status consider_other_devices(const struct reported_ports *all, const char *role)
{
	struct text infiniband = job_devices_active_infiniband();

	if (infiniband.len && !(role && strcmp(role, JOBS_ROLE) == 0))
		return cli_fail(STATUS_FAILED,
				"%s is an active InfiniBand device, and jobs may be meant for it; "
				"to move them to RoCE, "
				"name the ports, or give them the role '" JOBS_ROLE "'",
				text_escaped(infiniband.s).s);
	job_devices_name_unmanaged(all);
	return STATUS_DONE;
}

enum status job_plan(struct job *job, const struct export_request *request)
{
	struct reported_ports all;
	const char *role = NULL;
	enum status status;

	*job = (struct job){ rails_among(request->ports),
			     { json_object(), NO_GID },
			     json_object() };
	if (!reported_ports_ready(request->ports))
		return cli_fail(STATUS_FAILED, "not ready for a job: %s; see 'dcbctl check'",
				verdict_text(request->reply, LEVEL_ERROR).s);
	all = reported_ports_with_lent(request->ports);
	status = choose_rails(&job->rails, &all, request->named, &role);
	if (status == STATUS_DONE && !request->named)
		status = consider_other_devices(&all, role);
	if (status == STATUS_DONE) {
		name_ports_left_out(&all, &job->rails, role);
		status = plan_for_rails(job, !request->no_gid_index);
	}
	free(all.list);
	return status;
}

void job_clear(struct job *job)
{
	free(job->rails.list);
	json_decref(job->devices.names);
	json_decref(job->variables);
}
