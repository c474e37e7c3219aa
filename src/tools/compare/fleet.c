#include "tools/compare/fleet.h"

#include <search.h>
#include <stdlib.h>

#include "core/model/prefix.h"
#include "tools/compare/shape.h"
#include "tools/export/export.h"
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
	port->leaf_id = word_of(fleet, leaf->chassis_id);
	port->leaf_port = word_of(fleet, leaf->port_id);
}

static void add_port(struct fleet *fleet, struct fleet_host *host,
		     const struct reported_port *reported, bool masked)
{
	struct fleet_port *port = allocate(sizeof(*port));
	struct prefix address = prefix_parse(reported->path.address);

	port->host = host;
	port->name = word_of(fleet, reported->name);
	port->group = *reported->role ? word_of(fleet, text_of("@%s", reported->role).s) : NULL;
	port->address = fingerprint(bytes_of_string(reported->mac));
	port->findings = list_findings(fleet, reported->findings);
	if (!masked)
		read_leaf(fleet, reported, port);
	if (!masked && address.family)
		port->subnet = word_of(fleet, describe_network(&address).s);
	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
		port->trait[trait] = word_of(fleet, trait_read(trait, reported).s);
	for (enum tally tally = 0; tally < TALLY_COUNT; tally++)
		port->tally[tally] = tally_read(tally, member(reported->json, "counters"));
	fleet->ports.at = grow(fleet->ports.at, fleet->ports.count, sizeof(struct fleet_port *));
	fleet->ports.at[fleet->ports.count++] = port;
}

static void add_ports(struct fleet *fleet, struct fleet_host *host, const json_t *report,
		      bool masked)
{
	struct reported_ports ports = reported_ports_read(report);
	struct reported_ports rails = rails_among(&ports);

	for_each_port(port, &ports) {
		add_port(fleet, host, port, masked);
		for_each_port(rail, &rails)
			fleet->ports.at[fleet->ports.count - 1]->is_rail |=
				rail->json == port->json;
	}
	free(rails.list);
	reported_ports_clear(&ports);
}

static uint64_t add_words(uint64_t hash, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		hash = fingerprint_numbers(hash, &(uint64_t){ (uintptr_t)words[i] }, 1);
	return hash;
}

static uint64_t content_of(const struct fleet *fleet, const struct fleet_host *host,
			   size_t first_port)
{
	uint64_t hash = add_words(0, (const char *[]){ host->own_name, host->findings }, 2);

	hash = add_words(hash, host->fact, HOST_FACT_COUNT);
	for (size_t i = first_port; i < fleet->ports.count; i++) {
		const struct fleet_port *p = fleet->ports.at[i];
		const char *words[] = { p->name, p->leaf, p->leaf_port, p->subnet, p->findings };

		hash = add_words(add_words(hash, words, COUNT_OF(words)), p->trait, TRAIT_COUNT);
		hash = fingerprint_numbers(hash, &p->address, 1);
		hash = fingerprint_numbers(hash, (const uint64_t *)p->tally, TALLY_COUNT);
	}
	return hash;
}

/* A file that is given twice, or several tasks on one node, must not outvote other hosts. */
static bool repeats(struct fleet *fleet, struct fleet_host *host, size_t first_port)
{
	uint64_t hash = content_of(fleet, host, first_port);

	if (!u64map_find(&fleet->contents, hash)) {
		u64map_insert(&fleet->contents, hash, host);
		return false;
	}
	while (fleet->ports.count > first_port)
		free(fleet->ports.at[--fleet->ports.count]);
	fleet->repeats++;
	return true;
}

/* srun and mpirun label their lines with the task's number. */
static bool is_name(const char *label)
{
	return label[strspn(label, "0123456789")] && !label[strspn(label, PLAIN_CHARACTERS "@:%")];
}

/* The first that is a host's name and no address, without its user and its domain. */
static const char *node_of(struct fleet *fleet, const char *const names[2])
{
	for (size_t i = 0; i < 2; i++) {
		const char *name = strchr(names[i], '@') ? strchr(names[i], '@') + 1 : names[i];
		size_t len = strcspn(name, ".");

		if (name[strspn(name, "0123456789.")] && !name[strspn(name, PLAIN_CHARACTERS)] &&
		    len)
			return word_of(fleet, text_of("%.*s", (int)len, name).s);
	}
	return NULL;
}

/* Each masked report has stand-ins of its own, so its names and cables cannot be compared. */
void fleet_add(struct fleet *fleet, const json_t *input, const char *prefix, const char *source,
	       const char *place)
{
	const json_t *report = member(input, REPORT_KEY) ? member(input, "show") : input;
	bool masked = flag_of(input, "masked");
	const char *reported = masked ? "" : string_of(member(report, "host"), "name");
	struct text problem = report == input ? (struct text){ 0 } : report_problem(input);
	size_t first_port = fleet->ports.count;
	struct fleet_host *host;

	problem = problem.len ? problem : shape_problem(report);
	if (problem.len) {
		fleet_add_unreadable(fleet, place, problem.s);
		return;
	}
	host = allocate(sizeof(*host));
	host->own_name = word_of(fleet, is_name(prefix) || !*reported ? prefix : reported);
	host->node = node_of(fleet, (const char *[]){ prefix, *reported ? reported : source });
	host->source = fleet_word(fleet, source);
	host->findings = list_findings(fleet, member(report, "findings"));
	host->fact[FACT_VERSION] = word_of(fleet, string_of(member(report, "host"), "version"));
	host->fact[FACT_POLICY] = word_of(fleet, string_of(member(report, "host"), "policy_hash"));
	host->uptime = number_of(report, "uptime_s");
	host->number = fleet->host_count;
	add_ports(fleet, host, report, masked);
	if (host->own_name && repeats(fleet, host, first_port)) {
		free(host);
		return;
	}
	fleet->hosts = grow(fleet->hosts, fleet->host_count, sizeof(struct fleet_host *));
	fleet->hosts[fleet->host_count++] = host;
}

void fleet_add_skipped(struct fleet *fleet, size_t lines, const char *first)
{
	fleet->first_skipped = fleet->skipped ? fleet->first_skipped : fleet_word(fleet, first);
	fleet->skipped += lines;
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
	u64map_clear(&fleet->contents);
	tdestroy(fleet->words, free);
}
