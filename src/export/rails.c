/* Which of a host's ports carry its RoCE. */
#include "export/export.h"
#include "export/job_devices.h"
#include "util/alloc.h"

static bool is_managed(const struct reported_port *port)
{
	return port->roce.managed;
}

static bool has_dcbx(const struct reported_port *port)
{
	return !port->plain;
}

static bool has_device(const struct reported_port *port)
{
	return *port->roce.rdma_device;
}

/* Keeps the ports for which it holds, or all if it holds for none. */
static void prefer(struct reported_ports *ports, bool (*holds)(const struct reported_port *port))
{
	size_t kept = 0;

	for_each_port(port, ports) {
		if (holds(port))
			ports->list[kept++] = *port;
	}
	ports->count = kept ? kept : ports->count;
}

struct reported_ports rails_among(const struct reported_ports *ports)
{
	size_t size = ports->count * sizeof(*ports->list);
	struct reported_ports rails = { copy_block(ports->list, size), ports->count };

	prefer(&rails, has_dcbx);
	prefer(&rails, is_managed);
	if (rails.count > 0 && !is_managed(rails.list))
		prefer(&rails, has_device);
	return rails;
}

struct reported_ports rails_for_jobs(const struct reported_ports *ports, const char *role)
{
	struct reported_ports rails = rails_among(ports);
	size_t kept = 0;

	for_each_port(port, &rails) {
		if (!role || strcmp(port->role, role) == 0)
			rails.list[kept++] = *port;
	}
	rails.count = kept;
	prefer(&rails, job_devices_within_reach);
	prefer(&rails, has_device);
	return rails;
}
