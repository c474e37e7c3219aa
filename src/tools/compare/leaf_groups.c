#include "tools/compare/leaf_groups.h"

#include <stdlib.h>

#include "tools/export/leaves.h"
#include "util/alloc.h"

struct ports leaf_groups_rails(const struct fleet *fleet, const char *word)
{
	struct ports rails = { allocate((fleet->ports.count + 1) * sizeof(struct fleet_port *)) };
	json_t *roles = json_object();
	const char *main_role;

	for (size_t i = 0; i < fleet->ports.count; i++) {
		if (fleet->ports.at[i]->is_rail)
			roles_count(roles, fleet_port_role(fleet->ports.at[i]));
	}
	main_role = roles_main(roles);
	for (size_t i = 0; i < fleet->ports.count; i++) {
		struct fleet_port *port = fleet->ports.at[i];

		if (word ? port_word_fits(word, port->name, NULL, fleet_port_role(port))
			 : port->is_rail && strcmp(fleet_port_role(port), main_role) == 0)
			rails.at[rails.count++] = port;
	}
	json_decref(roles);
	return rails;
}

static struct node read_node(struct fleet *fleet, struct ports own)
{
	struct node node = { own.at[0]->host, ports_sorted(own, PORT_KEY(leaf_id)) };
	const char **ids = allocate(own.count * sizeof(*ids));

	for (struct ports rest = node.rails, run; ports_take_run(&rest, PORT_KEY(leaf_id), &run);)
		ids[node.leaf_count++] = run.at[0]->leaf_id;
	if (node.leaf_count)
		node.leaves = fleet_word(fleet, leaves_name(ids, node.leaf_count).s);
	free(ids);
	return node;
}

static const char *name_of(const struct node *node)
{
	return node->host->node ? node->host->node : node->host->name;
}

/*
 * Most of a host's rails decide. Two racks may share half of their leaves by design, so a host with
 * just half must also be rare, or have more leaves than the group.
 */
static bool belongs(const struct node *node, const struct node *first)
{
	if (2 * first->shared != node->rails.count)
		return 2 * first->shared > node->rails.count;
	return 2 * node->alike <= first->alike || node->leaf_count > first->leaf_count;
}

static bool is_named_among(const struct node *node, const struct node *first)
{
	return strverscmp(name_of(first), name_of(node)) < 0 &&
	       strverscmp(name_of(node), first->last_name) < 0;
}

/*
 * Positive if the node fits `a` better. Where its cables do not tell, its name may stand among
 * those of one group, or one group may lack a host.
 */
static int compare_fit(const struct node *node, const struct node *a, const struct node *b)
{
	if ((a->leaves == node->leaves) != (b->leaves == node->leaves))
		return a->leaves == node->leaves ? 1 : -1;
	if (a->shared != b->shared)
		return a->shared > b->shared ? 1 : -1;
	if (is_named_among(node, a) != is_named_among(node, b))
		return is_named_among(node, a) ? 1 : -1;
	return (a->alike < b->alike) - (a->alike > b->alike);
}

static void consider(struct node *node, struct node *first)
{
	int fit = node->first ? compare_fit(node, first, node->first) : 1;

	if (first == node->first || !belongs(node, first) || fit < 0)
		return;
	node->rival = fit == 0 ? first : NULL;
	node->first = fit == 0 ? node->first : first;
}

enum pass { FORGET, COUNT, CHOOSE, PASS_COUNT };

/* Visits the first node of each group that has this leaf. */
static void visit_leaf(struct node *nodes, struct ports leaf, struct node *node, size_t own_rails,
		       enum pass pass)
{
	while (leaf.count > 0) {
		struct node *other = &nodes[leaf.at[0]->host->number];

		ports_take_host(&leaf, other->host);
		if (other->first != other)
			continue;
		if (pass == CHOOSE)
			consider(node, other);
		else
			other->shared = pass == COUNT ? other->shared + own_rails : 0;
	}
}

static void place(struct node *nodes, struct ports by_leaf, struct node *node)
{
	for (enum pass pass = 0; pass < PASS_COUNT; pass++) {
		for (struct ports rest = node->rails, own;
		     ports_take_run(&rest, PORT_KEY(leaf_id), &own);)
			visit_leaf(nodes,
				   ports_find_run(by_leaf, PORT_KEY(leaf_id), own.at[0]->leaf_id),
				   node, own.count, pass);
	}
	node->first = node->first ? node->first : node;
	if (node->first->leaves == node->leaves)
		node->first->last_name = name_of(node);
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
	return strverscmp(name_of(a), name_of(b));
}

struct node *leaf_groups_find(struct fleet *fleet, struct ports rails)
{
	struct node *nodes = allocate(fleet->host_count * sizeof(*nodes));
	struct node **placed = allocate(fleet->host_count * sizeof(struct node *));
	struct ports by_leaf = ports_sorted(rails, PORT_KEY(leaf_id));
	json_t *alike = json_object();
	size_t count = 0;

	while (rails.count > 0) {
		struct node *node = &nodes[rails.at[0]->host->number];

		*node = read_node(fleet, ports_take_host(&rails, rails.at[0]->host));
		if (!node->leaves)
			continue;
		put(alike, node->leaves, json_integer(number_of(alike, node->leaves) + 1));
		placed[count++] = node;
	}
	for (size_t i = 0; i < count; i++)
		placed[i]->alike = (size_t)number_of(alike, placed[i]->leaves);
	qsort(placed, count, sizeof(struct node *), compare_claims);
	for (size_t i = 0; i < count; i++)
		place(nodes, by_leaf, placed[i]);
	json_decref(alike);
	free(by_leaf.at);
	free(placed);
	return nodes;
}

void leaf_groups_free(const struct fleet *fleet, struct node *nodes)
{
	for (size_t i = 0; i < fleet->host_count; i++)
		free(nodes[i].rails.at);
	free(nodes);
}
