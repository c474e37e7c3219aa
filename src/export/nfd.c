/* A feature file for Node Feature Discovery, which turns each line into a label of the node. */
#include <stdlib.h>
#include <time.h>

#include "export/export.h"

#define LABEL "feature.node.kubernetes.io/dcbxd."
/* Longer than a restart of the pod takes. Whole minutes keep the file the same in between. */
#define LIFETIME_MINUTES 5

static bool is_lossless(const struct reported_port *port)
{
	/* A NIC without an RDMA device carries no RoCE at all. */
	if (port->has_nic && !*port->roce.rdma_device)
		return false;
	return port->roce.lossless && port->errors == 0;
}

/* Without this, a label would outlive the daemon that vouched for it. */
static void print_expiry(FILE *out)
{
	time_t expiry = (time(NULL) / 60 + LIFETIME_MINUTES) * 60;
	char stamp[sizeof("2000-01-01T00:00:00Z")];
	struct tm utc;

	strftime(stamp, sizeof(stamp), "%FT%TZ", gmtime_r(&expiry, &utc));
	fprintf(out, "# +expiry-time=%s\n", stamp);
}

/* A rail without a link is not lossy, as a spare port would always be; it is just not counted. */
enum status export_nfd(FILE *out, const struct reported_ports *ports)
{
	struct reported_ports rails = rails_among(ports);
	size_t up = 0;
	size_t lossless = 0;

	for_each_port(port, &rails) {
		up += port->link_up;
		lossless += port->link_up && is_lossless(port);
	}
	print_expiry(out);
	fprintf(out, LABEL "lossless=%s\n", up > 0 && lossless == up ? "true" : "false");
	fprintf(out, LABEL "lossless-ports=%zu\n", lossless);
	free(rails.list);
	return STATUS_DONE;
}
