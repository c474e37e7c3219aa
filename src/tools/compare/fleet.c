#include "tools/compare/fleet.h"

#include <search.h>
#include <stdlib.h>

#include "report/json.h"
#include "tools/support/report_file.h"
#include "util/alloc.h"
#include "util/hash.h"

static int compare_words(const void *a, const void *b)
{
	return strcmp(a, b);
}

const char *fleet_word(struct fleet *fleet, const char *printable)
{
	char **found = tfind(printable, &fleet->words, compare_words);

	if (!found)
		found = tsearch(copy_string(printable), &fleet->words, compare_words);
	if (!found)
		abort();
	return *found;
}

/* Our own reports are escaped already, but a file may come from anywhere. NULL for no text. */
static const char *word_of(struct fleet *fleet, const char *text)
{
	for (const char *c = text; *c; c++) {
		if (*c < ' ' || *c > '~')
			return fleet_word(fleet, text_escaped(text).s);
	}
	return *text ? fleet_word(fleet, text) : NULL;
}

/* A consequence is left to its cause, but makes that as grave as itself. */
static const char *list_findings(struct fleet *fleet, const json_t *findings)
{
	struct text lines = { 0 };

	for_each_finding(f, findings) {
		if (f.accepted || f.follows)
			continue;
		text_add(&lines, "%s %s", level_name(f.worst), text_escaped(f.id).s);
		text_add(&lines, *f.port ? " (%s)\n" : "%s\n", text_escaped(f.port).s);
	}
	return fleet_word(fleet, lines.s);
}

static void read_leaf(struct fleet *fleet, const struct reported_port *reported,
		      struct fleet_port *port)
{
	const struct reported_neighbor *leaf =
		reported->neighbor.present ? &reported->neighbor : &reported->last_neighbor;

	if (!*leaf->chassis_id)
		return;
	port->heard = reported->neighbor.present && reported->link_up;
	port->leaf = word_of(fleet, text_of("%s %s", leaf->system_name, leaf->chassis_id).s);
	port->leaf_name = word_of(fleet, *leaf->system_name ? leaf->system_name : leaf->chassis_id);
	port->leaf_port = word_of(fleet, leaf->port_id);
}

static void add_port(struct fleet *fleet, struct fleet_host *host, const json_t *json, bool masked)
{
	struct reported_port reported = reported_port_read(json);
	struct fleet_port *port = allocate(sizeof(*port));

	port->host = host;
	port->name = word_of(fleet, reported.name);
	port->group = *reported.role ? word_of(fleet, text_of("@%s", reported.role).s) : NULL;
	port->address = fingerprint(bytes_of_string(reported.mac));
	port->findings = list_findings(fleet, reported.findings);
	if (!masked)
		read_leaf(fleet, &reported, port);
	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
		port->trait[trait] = word_of(fleet, trait_read(trait, &reported).s);
	for (enum tally tally = 0; tally < TALLY_COUNT; tally++)
		port->tally[tally] = tally_read(tally, member(json, "counters"));
	fleet->ports.at = grow(fleet->ports.at, fleet->ports.count, sizeof(struct fleet_port *));
	fleet->ports.at[fleet->ports.count++] = port;
	reported_port_clear(&reported);
}

static struct text why_no_report(const json_t *report)
{
	const json_t *port;
	size_t i;

	if (member(report, "error"))
		return text_of("dcbxd answered with an error: %s",
			       text_escaped(string_of(member(report, "error"), "message")).s);
	if (!json_is_array(member(report, "ports")))
		return text_of("it is JSON, but not the output of 'dcbctl --json show'");
	if (number_of(report, "version") > PROTOCOL_VERSION)
		return text_of(
			"it has version %lld of the protocol, and this dcbctl reads version %d",
			(long long)number_of(report, "version"), PROTOCOL_VERSION);
	json_array_foreach(member(report, "ports"), i, port) {
		if (!*string_of(port, "name") || !member(port, "mtu"))
			return text_of("it is the output of another command than 'dcbctl --json "
				       "show'");
		if (!json_is_array(member(port, "findings")))
			return text_of("the port %s has no list of findings",
				       text_escaped(string_of(port, "name")).s);
	}
	return text_of("%s", "");
}

/* Each masked report has stand-ins of its own, so its names and cables cannot be compared. */
void fleet_add(struct fleet *fleet, const json_t *input, const char *prefix, const char *source,
	       const char *place)
{
	const json_t *report = member(input, REPORT_KEY) ? member(input, "show") : input;
	bool masked = flag_of(input, "masked");
	const char *reported = masked ? "" : string_of(member(report, "host"), "name");
	/* srun labels its lines with the task's number. */
	bool named = prefix[strspn(prefix, "0123456789")] || !*reported;
	struct text problem = report == input ? why_no_report(report) : report_problem(input);
	struct fleet_host *host;
	const json_t *port;
	size_t i;

	if (problem.len) {
		fleet_add_unreadable(fleet, place, problem.s);
		return;
	}
	host = allocate(sizeof(*host));
	host->own_name = word_of(fleet, named && *prefix ? prefix : reported);
	host->source = fleet_word(fleet, source);
	host->findings = list_findings(fleet, member(report, "findings"));
	host->fact[FACT_VERSION] = word_of(fleet, string_of(member(report, "host"), "version"));
	host->fact[FACT_POLICY] = word_of(fleet, string_of(member(report, "host"), "policy_hash"));
	host->number = fleet->host_count;
	fleet->hosts = grow(fleet->hosts, fleet->host_count, sizeof(struct fleet_host *));
	fleet->hosts[fleet->host_count++] = host;
	json_array_foreach(member(report, "ports"), i, port)
		add_port(fleet, host, port, masked);
}

void fleet_add_unreadable(struct fleet *fleet, const char *place, const char *problem)
{
	if (!fleet->unreadable)
		fleet->unreadable = json_array();
	json_array_append_new(fleet->unreadable,
			      json_pack("{ss ss}", "source", place, "problem", problem));
}

static void name_hosts(struct fleet *fleet)
{
	json_t *shared = json_object();

	for (size_t i = 0; i < fleet->host_count; i++) {
		const char *name = fleet->hosts[i]->own_name;

		if (name)
			put(shared, name, json_boolean(member(shared, name)));
	}
	for (size_t i = 0; i < fleet->host_count; i++) {
		struct fleet_host *host = fleet->hosts[i];

		host->name = host->own_name && !flag_of(shared, host->own_name) ? host->own_name
										: host->source;
	}
	json_decref(shared);
}

/*
 * A host with an older dcbxd or policy has no roles, or others, and still belongs with the rest. So
 * ports of one name go by the role that most of those with a role have.
 */
static void group_ports(struct ports named)
{
	struct ports by_role = ports_sorted(named, PORT_KEY(group));
	const char *usual = NULL;

	for (struct ports rest = by_role, run; ports_take_run(&rest, PORT_KEY(group), &run);)
		usual = 2 * run.count > by_role.count ? run.at[0]->group : usual;
	for (size_t i = 0; i < named.count; i++) {
		if (usual || !named.at[i]->group)
			named.at[i]->group = usual ? usual : named.at[i]->name;
	}
	free(by_role.at);
}

void fleet_finish(struct fleet *fleet)
{
	struct ports by_name = ports_sorted(fleet->ports, PORT_KEY(name));

	name_hosts(fleet);
	for (struct ports rest = by_name, run; ports_take_run(&rest, PORT_KEY(name), &run);)
		group_ports(run);
	free(by_name.at);
}

void fleet_clear(struct fleet *fleet)
{
	for (size_t i = 0; i < fleet->ports.count; i++)
		free(fleet->ports.at[i]);
	for (size_t i = 0; i < fleet->host_count; i++)
		free(fleet->hosts[i]);
	free(fleet->ports.at);
	free(fleet->hosts);
	json_decref(fleet->unreadable);
	tdestroy(fleet->words, free);
}
