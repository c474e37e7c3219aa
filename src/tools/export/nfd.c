/* A feature file for Node Feature Discovery, which turns each line into a label of the node. */
#include <stdlib.h>
#include <time.h>

#include "tools/export/export.h"
#include "tools/export/leaves.h"
#include "util/alloc.h"

#define LABEL "feature.node.kubernetes.io/dcbxd."
/* Longer than a restart of the pod takes. Whole minutes keep the file the same in between. */
#define LIFETIME_MINUTES 5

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

static bool has_role(const struct reported_port *port, const char *role)
{
	return !role || strcmp(port->role, role) == 0;
}

/* It is ready without a link, because the policy accepts its `link-down`. */
static bool is_spare(const struct reported_port *port)
{
	return port->ready && !port->link_up && !port->lent;
}

static struct tally tally_of(const struct reported_ports *rails, const char *role)
{
	struct tally tally = { 0 };

	for_each_port(port, rails) {
		if (!has_role(port, role) || !port->ready || is_spare(port))
			continue;
		tally.counted++;
		tally.lossless += port->roce.lossless;
		tally.lossy += port->roce.lossy_on_purpose && !port->roce.lossless;
		tally.unverified += port->roce.pfc_unverified && !port->roce.lossy_on_purpose;
	}
	return tally;
}

/* A finding that names no port concerns every role. */
static bool concerns(struct reported_finding finding, const struct reported_ports *ports,
		     const char *role)
{
	if (!role || !*finding.port || strcmp(finding.role, role) == 0)
		return true;
	for_each_port(port, ports) {
		if (has_role(port, role) && reported_finding_covers(finding, port->name))
			return true;
	}
	return false;
}

/* What `check @ROLE` would say. */
static bool is_ready(const struct reported_ports *all, const char *role)
{
	struct reported_ports some = { allocate(all->count * sizeof(*all->list)) };
	json_t *findings = json_array();
	bool ready;

	for_each_port(port, all) {
		if (has_role(port, role))
			some.list[some.count++] = *port;
	}
	for_each_finding(f, all->findings) {
		if (concerns(f, all, role))
			json_array_append(findings, json_array_get(all->findings, f.index));
	}
	some.findings = findings;
	ready = reported_ports_ready(&some);
	json_decref(findings);
	free(some.list);
	return ready;
}

static bool is_stalled(const json_t *findings)
{
	struct reported_finding first = reported_finding_at(findings, 0);

	return reported_as_stalled(findings) && first.severity == LEVEL_ERROR && !first.accepted;
}

/* Without one of its leaves the set would name another group, so then there is no label. */
static void print_leaf_group(FILE *out, const struct reported_ports *all,
			     const struct reported_ports *rails, const char *role,
			     const char *prefix)
{
	const char **ids = allocate(rails->count * sizeof(*ids));
	bool whole = true;
	size_t count = 0;

	for_each_port(port, rails) {
		if (!has_role(port, role))
			continue;
		if (*port->leaf)
			ids[count++] = port->leaf;
		else
			whole &= is_spare(port);
	}
	for_each_finding(f, all->findings)
		whole &= finding_named(f.id) != FINDING_PORT_MISSING || f.accepted ||
			 !concerns(f, all, role);
	if (whole && count > 0)
		fprintf(out, "%sleaf-group=%s\n", prefix, leaves_name(ids, count).s);
	free(ids);
}

/* `role` is NULL for the labels of the whole node. */
static void print_labels(FILE *out, const struct reported_ports *all,
			 const struct reported_ports *rails, const char *role)
{
	struct text prefix = text_of(LABEL "%s%s", role ? role : "", role ? "." : "");
	struct tally tally =
		is_stalled(all->findings) ? (struct tally){ 0 } : tally_of(rails, role);
	bool lossless = is_ready(all, role) && tally.counted > 0 && tally.lossless == tally.counted;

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

	for_each_port(port, &rails)
		roles_count(roles, port->role);
	print_expiry(out);
	print_labels(out, request->ports, &rails, NULL);
	print_leaf_group(out, request->ports, &rails, roles_main(roles), LABEL);
	for_each_finding(f, findings)
		put(roles, f.role, json_true());
	json_object_foreach(roles, role, value) {
		if (!*role)
			continue;
		print_labels(out, request->ports, &rails, role);
		print_leaf_group(out, request->ports, &rails, role, text_of(LABEL "%s.", role).s);
	}
	json_decref(roles);
	free(rails.list);
	return STATUS_DONE;
}
