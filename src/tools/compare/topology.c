#include "tools/compare/topology.h"

#include <stdlib.h>

#include "tools/export/leaves.h"
#include "util/alloc.h"

#define UNKNOWN_GROUP "leaves-unknown"

struct node {
	const struct fleet_host *host;
	struct ports rails; /* its own that have a leaf */
	size_t leaf_count;
	const char *leaves; /* the name of its set of leaves, or NULL */
	size_t alike;	    /* the hosts that have exactly that set */
	struct node *first; /* of its group, which has the name and the leaves of that node */
	size_t shared;	    /* while another node is placed: that one's rails on these leaves */
	const char *group;
};

struct topology {
	struct fleet *fleet;
	struct node *nodes; /* by the host's number; `host` is NULL for one that is left out */
	struct ports rails, by_leaf;
	enum status status;
};

static struct ports choose_rails(const struct fleet *fleet, const char *word)
{
	struct ports rails = { allocate((fleet->ports.count + 1) * sizeof(struct fleet_port *)) };
	json_t *roles = json_object();

	for (size_t i = 0; i < fleet->ports.count; i++) {
		if (fleet->ports.at[i]->is_rail)
			roles_count(roles, fleet_port_role(fleet->ports.at[i]));
	}
	for (size_t i = 0; i < fleet->ports.count; i++) {
		struct fleet_port *port = fleet->ports.at[i];

		if (word ? port_word_fits(word, port->name, NULL, fleet_port_role(port))
			 : port->is_rail && strcmp(fleet_port_role(port), roles_main(roles)) == 0)
			rails.at[rails.count++] = port;
	}
	json_decref(roles);
	return rails;
}

static void read_node(struct topology *t, struct ports own)
{
	struct node *node = &t->nodes[own.at[0]->host->number];
	const char **ids = allocate(own.count * sizeof(*ids));

	node->host = own.at[0]->host;
	node->rails = ports_sorted(own, PORT_KEY(leaf_id));
	for (struct ports rest = node->rails, run; ports_take_run(&rest, PORT_KEY(leaf_id), &run);)
		ids[node->leaf_count++] = run.at[0]->leaf_id;
	if (node->leaf_count)
		node->leaves = fleet_word(t->fleet, leaves_name(ids, node->leaf_count).s);
	free(ids);
}

/* A host that several tasks have reported is one node. Two hosts of one name cannot both be. */
static bool admit(struct topology *t, struct ports own, json_t *addresses)
{
	const struct fleet_host *host = own.at[0]->host;
	json_int_t address = (json_int_t)(own.at[0]->address >> 1);
	const json_t *known = host->node ? member(addresses, host->node) : NULL;

	if (!host->node)
		t->status = cli_fail(STATUS_FAILED, "%s is left out: that is no name for a node",
				     host->name);
	else if (!known)
		put(addresses, host->node, json_integer(address));
	else if (json_integer_value(known) != address)
		t->status = cli_fail(STATUS_FAILED, "%s is left out: another host is called %s too",
				     host->name, host->node);
	return host->node && !known;
}

static void read_nodes(struct topology *t)
{
	json_t *addresses = json_object();
	struct ports rest = t->rails;

	for (size_t i = 0; i < t->fleet->host_count; i++) {
		struct ports own = ports_take_host(&rest, t->fleet->hosts[i]);

		if (own.count == 0)
			t->status =
				cli_fail(STATUS_FAILED,
					 "%s is left out: it has none of the ports by which the "
					 "hosts are grouped; --port chooses others",
					 t->fleet->hosts[i]->name);
		else if (admit(t, own, addresses))
			read_node(t, own);
	}
	json_decref(addresses);
}

/* A rack of its own has about as many hosts as the next, even where the two share some leaves. */
static bool belongs(const struct node *node, const struct node *first)
{
	size_t shared = 2 * first->shared;

	return first->shared == node->rails.count || node->leaves == first->leaves ||
	       (shared >= node->rails.count && 2 * node->alike <= first->alike) ||
	       (shared >= node->rails.count && node->leaf_count > first->leaf_count) ||
	       (shared > node->rails.count && node->alike == 1);
}

/* Of two groups with an equal claim, the one that lacks a host has the better. */
static bool is_closer(const struct node *a, const struct node *b)
{
	return !b || a->shared > b->shared || (a->shared == b->shared && a->alike < b->alike);
}

enum pass { FORGET, COUNT, CHOOSE };

static struct node *visit_groups(const struct topology *t, const struct node *node, enum pass pass)
{
	struct node *closest = NULL;

	for (struct ports rest = node->rails, own;
	     ports_take_run(&rest, PORT_KEY(leaf_id), &own);) {
		struct ports leaf =
			ports_find_run(t->by_leaf, PORT_KEY(leaf_id), own.at[0]->leaf_id);

		while (leaf.count > 0) {
			struct node *other = &t->nodes[ports_take_host(&leaf, leaf.at[0]->host)
							       .at[0]
							       ->host->number];

			if (other->first != other)
				continue;
			if (pass != CHOOSE)
				other->shared = pass == COUNT ? other->shared + own.count : 0;
			else if (belongs(node, other) && is_closer(other, closest))
				closest = other;
		}
	}
	return closest;
}

static void place(struct topology *t, struct node *node)
{
	struct node *closest;

	if (!node->leaves) {
		node->group = UNKNOWN_GROUP;
		t->status = cli_fail(STATUS_FAILED,
				     "%s is in " UNKNOWN_GROUP ": its report names no switch",
				     node->host->name);
		return;
	}
	visit_groups(t, node, FORGET);
	visit_groups(t, node, COUNT);
	closest = visit_groups(t, node, CHOOSE);
	node->first = closest ? closest : node;
	node->group = node->first->leaves;
	if (node->group != node->leaves)
		cli_fail(STATUS_DONE, "note: %s is in %s, although its own leaves differ",
			 node->host->name, node->group);
}

/* The commonest sets found the groups, whatever the order of the reports. */
static int compare_claims(const void *first, const void *second)
{
	const struct node *a = *(struct node *const *)first;
	const struct node *b = *(struct node *const *)second;

	if (a->alike != b->alike)
		return a->alike > b->alike ? -1 : 1;
	if (a->leaf_count != b->leaf_count)
		return a->leaf_count > b->leaf_count ? -1 : 1;
	return strverscmp(a->host->node, b->host->node);
}

static int compare_names(const void *first, const void *second)
{
	return strverscmp((*(struct node *const *)first)->host->node,
			  (*(struct node *const *)second)->host->node);
}

static void place_all(struct topology *t, struct node **list, size_t count)
{
	json_t *alike = json_object();

	for (size_t i = 0; i < count; i++) {
		if (list[i]->leaves)
			put(alike, list[i]->leaves,
			    json_integer(number_of(alike, list[i]->leaves) + 1));
	}
	for (size_t i = 0; i < count; i++)
		list[i]->alike = list[i]->leaves ? (size_t)number_of(alike, list[i]->leaves) : 0;
	json_decref(alike);
	qsort(list, count, sizeof(struct node *), compare_claims);
	for (size_t i = 0; i < count; i++)
		place(t, list[i]);
}

static void print_switch(FILE *out, const char *name, const char *kind, const json_t *members)
{
	fprintf(out, "SwitchName=%s %s=", name, kind);
	for (size_t i = 0; i < json_array_size(members); i++)
		fprintf(out, "%s%s", i ? "," : "", json_string_value(json_array_get(members, i)));
	fputc('\n', out);
}

static void print_groups(FILE *out, struct node **list, size_t count)
{
	json_t *groups = json_object();
	json_t *names = json_array();
	const char *group;
	json_t *members;

	qsort(list, count, sizeof(struct node *), compare_names);
	for (size_t i = 0; i < count; i++) {
		if (!member(groups, list[i]->group))
			put(groups, list[i]->group, json_array());
		json_array_append_new(member(groups, list[i]->group),
				      json_string(list[i]->host->node));
	}
	fputs("# From dcbctl compare. Each switch here is a group of hosts that share their "
	      "leaves.\n"
	      "# Hosts cannot see spines, so all groups are under one root.\n",
	      out);
	json_object_foreach(groups, group, members) {
		print_switch(out, group, "Nodes", members);
		json_array_append_new(names, json_string(group));
	}
	print_switch(out, "root", "Switches", names);
	json_decref(groups);
	json_decref(names);
}

enum status fleet_print_slurm(FILE *out, struct fleet *fleet, const char *word)
{
	struct topology t = { fleet, allocate(fleet->host_count * sizeof(*t.nodes)) };
	struct node **list = allocate(fleet->host_count * sizeof(struct node *));
	const json_t *row;
	size_t count = 0;
	size_t i;

	json_array_foreach(fleet->unreadable, i, row)
		t.status = cli_fail(STATUS_FAILED, "%s is left out: %s", string_of(row, "source"),
				    string_of(row, "problem"));
	fleet_finish(fleet);
	t.rails = choose_rails(fleet, word);
	t.by_leaf = ports_sorted(t.rails, PORT_KEY(leaf_id));
	read_nodes(&t);
	for (i = 0; i < fleet->host_count; i++) {
		if (t.nodes[i].host)
			list[count++] = &t.nodes[i];
	}
	place_all(&t, list, count);
	if (count > 0)
		print_groups(out, list, count);
	for (i = 0; i < count; i++)
		free(list[i]->rails.at);
	free(list);
	free(t.nodes);
	free(t.rails.at);
	free(t.by_leaf.at);
	return t.status;
}
