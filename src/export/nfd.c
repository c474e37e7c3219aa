/* A feature file for Node Feature Discovery, which turns each line into a label of the node. */
#include <time.h>

#include "export/export.h"

#define LABEL "feature.node.kubernetes.io/dcbxd."
/* Longer than a restart of the pod takes. Whole minutes keep the file the same in between. */
#define LIFETIME_MINUTES 5

static bool is_lossless(const json_t *port)
{
	/* A NIC without an RDMA device carries no RoCE at all. */
	if (member(port, "nic") && !member(member(port, "roce"), "rdma_device"))
		return false;
	return flag_of(member(port, "roce"), "lossless") && count_findings(port, LEVEL_ERROR) == 0;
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
enum status export_nfd(FILE *out, const json_t *ports)
{
	json_t *rails = rails_among(ports);
	size_t up = 0;
	size_t lossless = 0;
	const json_t *port;
	size_t i;

	json_array_foreach(rails, i, port) {
		if (strcmp(string_of(port, "link"), "up") != 0)
			continue;
		up++;
		lossless += is_lossless(port);
	}
	print_expiry(out);
	fprintf(out, LABEL "lossless=%s\n", up > 0 && lossless == up ? "true" : "false");
	fprintf(out, LABEL "lossless-ports=%zu\n", lossless);
	json_decref(rails);
	return STATUS_DONE;
}
