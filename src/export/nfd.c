/* A feature file for Node Feature Discovery, which turns each line into a label of the node. */
#include <stdlib.h>
#include <time.h>

#include "export/export.h"

#define LABEL "feature.node.kubernetes.io/dcbxd."
/* Longer than a restart of the pod takes. Whole minutes keep the file the same in between. */
#define LIFETIME_MINUTES 5

/* A NIC without an RDMA device carries no RoCE at all. */
static bool is_usable(const struct reported_port *port)
{
	return port->link_up && port->errors == 0 && (!port->has_nic || *port->roce.rdma_device);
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
enum status export_nfd(FILE *out, const struct export_request *request)
{
	struct reported_ports rails = rails_among(request->ports);
	size_t up = 0;
	size_t lossless = 0;
	size_t lossy = 0;
	size_t unverified = 0;

	for_each_port(port, &rails) {
		up += port->link_up;
		lossless += is_usable(port) && port->roce.lossless;
		lossy += is_usable(port) && port->roce.lossy_on_purpose;
		unverified += is_usable(port) && port->roce.pfc_unverified &&
			      !port->roce.lossy_on_purpose;
	}
	print_expiry(out);
	fprintf(out, LABEL "lossless=%s\n", up > 0 && lossless == up ? "true" : "false");
	fprintf(out, LABEL "lossless-ports=%zu\n", lossless);
	if (lossy)
		fprintf(out, LABEL "lossy-ports=%zu\n", lossy);
	if (unverified)
		fprintf(out, LABEL "unverified-ports=%zu\n", unverified);
	free(rails.list);
	return STATUS_DONE;
}
