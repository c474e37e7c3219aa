/*
 * The RDMA devices and the GID that a job is to use. They are looked up where dcbctl runs, since in
 * a pod they are not the host's.
 */
#ifndef TOOLS_EXPORT_JOB_DEVICES_H
#define TOOLS_EXPORT_JOB_DEVICES_H

#include "tools/export/export.h"

#define NO_GID (-1)
#define GIDS_DIFFER (-2)

struct job_devices {
	json_t *names; /* an object, as a set of "device:port" */
	int gid_index;
};

/* Whether the port's interface, or an address on its device or a function's, is in this namespace.
 */
bool job_devices_within_reach(const struct reported_port *port);
/* Adds the port's own device, or those of its functions if only they have an address here. */
enum status job_devices_add(struct job_devices *devices, const struct reported_port *port);
/* The name of such a device, or nothing. */
struct text job_devices_active_infiniband(void);
/* Notes each RDMA device of a physical port that is on none of these ports. */
void job_devices_name_unmanaged(const struct reported_ports *ports);

#endif
