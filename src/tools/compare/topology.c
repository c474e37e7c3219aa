#include "tools/compare/topology.h"

#include <stdlib.h>

#include "tools/compare/leaf_groups.h"
#include "util/alloc.h"

#define UNKNOWN_GROUP "leaves-unknown"

/* A host that several tasks have reported is one node. Two hosts of one name cannot both be. */
static bool admit(const struct fleet_host *host, struct ports own, json_t *addresses,
		  enum status *status)
{
	json_int_t address = own.count ? (json_int_t)(own.at[0]->address >> 1) : 0;
	const json_t *known = host->node ? member(addresses, host->node) : NULL;

	if (own.count == 0)
		*status =
			cli_fail(STATUS_FAILED,
				 "%s is left out: it has none of the ports by which the hosts are "
				 "grouped; --port chooses others",
				 host->name);
	else if (!host->node)
		*status = cli_fail(STATUS_FAILED, "%s is left out: that is no name for a node",
				   host->name);
	else if (!known)
		put(addresses, host->node, json_integer(address));
	else if (json_integer_value(known) != address)
		*status = cli_fail(STATUS_FAILED, "%s is left out: another host is called %s too",
				   host->name, host->node);
	return own.count > 0 && host->node && !known;
}

static struct ports admitted_rails(const struct fleet *fleet, const char *word, enum status *status)
{
	struct ports rest = leaf_groups_rails(fleet, word);
	struct ports kept = { rest.at };
	json_t *addresses = json_object();

	for (size_t i = 0; i < fleet->host_count; i++) {
		struct ports own = ports_take_host(&rest, fleet->hosts[i]);

		if (!admit(fleet->hosts[i], own, addresses, status))
			continue;
		memmove(kept.at + kept.count, own.at, own.count * sizeof(struct fleet_port *));
		kept.count += own.count;
	}
	json_decref(addresses);
	return kept;
}

static const char *group_of(const struct node *node, enum status *status)
{
	const char *group = node->first ? node->first->leaves : UNKNOWN_GROUP;

	if (!node->first)
		*status = cli_fail(STATUS_FAILED, "%s is in %s: its report names no switch",
				   node->host->name, group);
	else if (node->rival)
		*status = cli_fail(STATUS_FAILED, "%s is in %s, but its cables fit %s just as well",
				   node->host->name, group, node->rival->leaves);
	else if (group != node->leaves)
		cli_fail(STATUS_DONE, "note: %s is in %s, although its own leaves differ",
			 node->host->name, group);
	return group;
}

static int compare_names(const void *first, const void *second)
{
	return strverscmp((*(struct node *const *)first)->host->node,
			  (*(struct node *const *)second)->host->node);
}

/* Each group's name, with the list of its nodes. */
static json_t *list_groups(const struct fleet *fleet, struct node *nodes, enum status *status)
{
	struct node **list = allocate(fleet->host_count * sizeof(struct node *));
	json_t *groups = json_object();
	size_t count = 0;

	for (size_t i = 0; i < fleet->host_count; i++) {
		if (nodes[i].host)
			list[count++] = &nodes[i];
	}
	qsort(list, count, sizeof(struct node *), compare_names);
	for (size_t i = 0; i < count; i++) {
		const char *group = group_of(list[i], status);

		if (!member(groups, group))
			put(groups, group, json_array());
		json_array_append_new(member(groups, group), json_string(list[i]->host->node));
	}
	free(list);
	return groups;
}

static void print_switch(FILE *out, const char *name, const char *kind, const json_t *members)
{
	fprintf(out, "SwitchName=%s %s=", name, kind);
	for (size_t i = 0; i < json_array_size(members); i++)
		fprintf(out, "%s%s", i ? "," : "", json_string_value(json_array_get(members, i)));
	fputc('\n', out);
}

static void print_groups(FILE *out, json_t *groups)
{
	json_t *names = json_array();
	const char *group;
	json_t *members;

	fputs("# From dcbctl compare. Each switch here is a group of hosts that share their "
	      "leaves.\n"
	      "# Hosts cannot see spines, so all groups are under one root.\n",
	      out);
	json_object_foreach(groups, group, members) {
		print_switch(out, group, "Nodes", members);
		json_array_append_new(names, json_string(group));
	}
	print_switch(out, "root", "Switches", names);
	json_decref(names);
}

enum status fleet_print_slurm(FILE *out, struct fleet *fleet, const char *word)
{
	enum status status = STATUS_DONE;
	struct ports rails;
	struct node *nodes;
	const json_t *row;
	json_t *groups;
	size_t i;

	json_array_foreach(fleet->unreadable, i, row)
		status = cli_fail(STATUS_FAILED, "%s is left out: %s", string_of(row, "source"),
				  string_of(row, "problem"));
	fleet_finish(fleet);
	rails = admitted_rails(fleet, word, &status);
	nodes = leaf_groups_find(fleet, rails);
	groups = list_groups(fleet, nodes, &status);
	if (json_object_size(groups) > 0)
		print_groups(out, groups);
	json_decref(groups);
	leaf_groups_free(fleet, nodes);
	free(rails.at);
	return status;
}
