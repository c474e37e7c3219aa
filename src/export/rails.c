/* Which of a host's ports carry its RoCE. */
#include "export/export.h"
#include "util/alloc.h"

static bool is_managed(const struct reported_port *port)
{
	return port->roce.managed;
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

	prefer(&rails, is_managed);
	prefer(&rails, has_device);
	return rails;
}
