/* Which of a host's ports carry its RoCE. */
#include "tools/export/export.h"

void ports_keep(struct reported_ports *ports, bool (*holds)(const struct reported_port *port))
{
	size_t kept = 0;

	for_each_port(port, ports) {
		if (holds(port))
			ports->list[kept++] = *port;
	}
	ports->count = kept;
}

bool ports_prefer(struct reported_ports *ports, bool (*holds)(const struct reported_port *port))
{
	for_each_port(port, ports) {
		if (holds(port)) {
			ports_keep(ports, holds);
			return true;
		}
	}
	return false;
}

static bool is_managed(const struct reported_port *port)
{
	return port->roce.managed;
}

static bool is_meant(const struct reported_port *port)
{
	return port->roce.meant;
}

/* A veth has no RDMA device by which to tell. */
static bool stands_in(const struct reported_port *port)
{
	return !port->has_nic && !port->lent && !port->plain;
}

struct reported_ports rails_among(const struct reported_ports *ports)
{
	struct reported_ports rails = reported_ports_with_lent(ports);

	if (!ports_prefer(&rails, is_managed) && !ports_prefer(&rails, is_meant))
		ports_keep(&rails, stands_in);
	return rails;
}
