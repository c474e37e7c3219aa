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
	return port->link_up && port->ready && (!port->has_nic || *port->roce.rdma_device);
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

struct tally {
	size_t counted, lossless, lossy, unverified;
};

/* A port without a link may be a spare, unless the policy has given it a role or expectations. */
static struct tally tally_of(const struct reported_ports *rails, const char *role)
{
	struct tally tally = { 0 };

	for_each_port(port, rails) {
		if (role && strcmp(port->role, role) != 0)
			continue;
		tally.counted +=
			port->link_up || ((*port->role || port->expected) && port->errors > 0);
		if (!is_usable(port))
			continue;
		tally.lossless += port->roce.lossless;
		tally.lossy += port->roce.lossy_on_purpose && !port->roce.lossless;
		tally.unverified += port->roce.pfc_unverified && !port->roce.lossy_on_purpose;
	}
	return tally;
}

/* A finding that names no port concerns every role. */
static bool concerns(const json_t *finding, const struct reported_ports *rails, const char *role)
{
	if (!role || !member(finding, "port") || strcmp(string_of(finding, "role"), role) == 0)
		return true;
	for_each_port(port, rails) {
		if (strcmp(port->role, role) == 0 && reported_finding_covers(finding, port->name))
			return true;
	}
	return false;
}

static bool host_has_error(const json_t *findings, const struct reported_ports *rails,
			   const char *role)
{
	const json_t *f;
	size_t i;

	json_array_foreach(findings, i, f) {
		if (concerns(f, rails, role) && !flag_of(f, "accepted") &&
		    strcmp(string_of(f, "severity"), level_name(LEVEL_ERROR)) == 0)
			return true;
	}
	return false;
}

static bool is_stalled(const json_t *findings)
{
	return json_array_size(findings) > 0 && !member(json_array_get(findings, 0), "port");
}

/* `role` is NULL for the labels of the whole node. */
static void print_labels(FILE *out, const struct reported_ports *rails, const json_t *findings,
			 const char *role)
{
	struct text prefix = text_of(LABEL "%s%s", role ? role : "", role ? "." : "");
	struct tally tally = is_stalled(findings) ? (struct tally){ 0 } : tally_of(rails, role);
	bool lossless = tally.counted > 0 && tally.lossless == tally.counted &&
			!host_has_error(findings, rails, role);

	fprintf(out, "%slossless=%s\n", prefix.s, lossless ? "true" : "false");
	fprintf(out, "%slossless-ports=%zu\n", prefix.s, tally.lossless);
	if (tally.lossy)
		fprintf(out, "%slossy-ports=%zu\n", prefix.s, tally.lossy);
	if (tally.unverified)
		fprintf(out, "%sunverified-ports=%zu\n", prefix.s, tally.unverified);
}

enum status export_nfd(FILE *out, const struct export_request *request)
{
	const json_t *findings = request->ports->findings;
	struct reported_ports rails = rails_among(request->ports);
	json_t *roles = json_object();
	const char *role;
	json_t *value;
	size_t i;

	for_each_port(port, &rails)
		put(roles, port->role, json_true());
	json_array_foreach(findings, i, value)
		put(roles, string_of(value, "role"), json_true());
	print_expiry(out);
	print_labels(out, &rails, findings, NULL);
	json_object_foreach(roles, role, value) {
		if (*role)
			print_labels(out, &rails, findings, role);
	}
	json_decref(roles);
	free(rails.list);
	return STATUS_DONE;
}
