/*
 * Cabling, judged without a plan. In a rail-optimised fabric a leaf attaches the same port of every
 * host, so a port whose name is rare on its leaf has strayed. Fabrics in which a leaf attaches
 * several of each host's ports must not look like that when one of those is missing. Subnets are
 * judged in the same way, as places to which ports are attached.
 */
#include <stdlib.h>

#include "tools/compare/comparison.h"
#include "tools/compare/leaf_groups.h"
#include "util/alloc.h"

struct stray {
	struct fleet_port *port;
	const char *usual;
	size_t others;
};

struct wiring {
	json_t *at_home;  /* by name: ports on a leaf where it is common, less those on others */
	json_t *together; /* "a b" where both names are common on one leaf, and a is the commonest
			   */
	struct stray *strays;
	size_t stray_count;
};

static struct text pair_of(const char *a, const char *b)
{
	return strcmp(a, b) < 0 ? text_of("%s %s", a, b) : text_of("%s %s", b, a);
}

static void survey_name(struct wiring *wiring, struct ports named, struct ports commonest)
{
	const char *name = named.at[0]->name;
	const char *usual = commonest.at[0]->name;
	bool common = 2 * named.count > commonest.count;

	put(wiring->at_home, name,
	    json_integer(number_of(wiring->at_home, name) +
			 (common ? 1 : -1) * (long long)named.count));
	if (common && named.count > 1)
		put(wiring->together, pair_of(name, usual).s, json_true());
	for (size_t i = 0; !common && i < named.count; i++) {
		wiring->strays = grow(wiring->strays, wiring->stray_count, sizeof(struct stray));
		wiring->strays[wiring->stray_count++] =
			(struct stray){ named.at[i], usual, commonest.count };
	}
}

static void survey_place(struct wiring *wiring, struct ports place)
{
	struct ports by_name = ports_sorted(place, PORT_KEY(name));
	struct ports commonest = { by_name.at, 1 };
	struct ports named;

	for (struct ports rest = by_name; ports_take_run(&rest, PORT_KEY(name), &named);)
		commonest = named.count > commonest.count ? named : commonest;
	for (struct ports rest = by_name; ports_take_run(&rest, PORT_KEY(name), &named);)
		survey_name(wiring, named, commonest);
	free(by_name.at);
}

static json_t *add_wrong_leaf(struct comparison *c, struct stray stray)
{
	const struct fleet_port *port = stray.port;
	json_t *difference = comparison_add(
		c, "wrong-leaf",
		text_of("%s %s: on the wrong leaf: it leads to %s %s, where %s others attach %s",
			port->host->name, port->name, port->leaf_name,
			port->leaf_port ? port->leaf_port : "", describe_count(stray.others).s,
			stray.usual)
			.s);

	put(difference, "switch", json_string(port->leaf_name));
	stray.port->strayed = true;
	return difference;
}

static json_t *add_wrong_subnet(struct comparison *c, struct stray stray)
{
	return comparison_add(
		c, "wrong-subnet",
		text_of("%s %s: in the wrong subnet: it is in %s, where %s others have %s",
			stray.port->host->name, stray.port->name, stray.port->subnet,
			describe_count(stray.others).s, stray.usual)
			.s);
}

/* `sorted` is by `key`, which names the place. */
static void find_strays(struct comparison *c, struct ports sorted, port_key key,
			json_t *(*add)(struct comparison *c, struct stray stray))
{
	struct wiring wiring = { json_object(), json_object() };

	for (struct ports place; ports_take_run(&sorted, key, &place);)
		survey_place(&wiring, place);
	for (size_t i = 0; i < wiring.stray_count; i++) {
		struct stray stray = wiring.strays[i];
		const struct fleet_port *port = stray.port;
		json_t *difference;

		if (number_of(wiring.at_home, port->name) <= 0 ||
		    member(wiring.together, pair_of(port->name, stray.usual).s))
			continue;
		difference = add(c, stray);
		difference_add_port(difference, port->host, port->name);
		json_object_update_new(difference,
				       json_pack("{ss ss ss sI}", "group", port->group, "value",
						 port->name, "usual", stray.usual, "others",
						 (json_int_t)stray.others));
	}
	json_decref(wiring.at_home);
	json_decref(wiring.together);
	free(wiring.strays);
}

static void add_foreign_leaf(struct comparison *c, const struct fleet_port *port,
			     const struct node *first)
{
	json_t *difference = comparison_add(
		c, "wrong-leaf",
		text_of("%s %s: on the wrong leaf: it leads to %s %s, while the host's other rails "
			"share their leaves with %s%s",
			port->host->name, port->name, port->leaf_name,
			port->leaf_port ? port->leaf_port : "", first->host->name,
			first->alike > 1
				? text_of(" and %s more", describe_count(first->alike - 1).s).s
				: "")
			.s);

	difference_add_port(difference, port->host, port->name);
	json_object_update_new(difference,
			       json_pack("{ss ss sI}", "switch", port->leaf_name, "group",
					 port->group, "others", (json_int_t)first->alike));
}

static bool serves_other_group(const struct comparison *c, const struct node *nodes,
			       const struct fleet_port *port)
{
	struct ports leaf = ports_find_run(c->by_leaf, PORT_KEY(leaf), port->leaf);

	for (size_t i = 0; i < leaf.count; i++) {
		const struct node *first = nodes[leaf.at[i]->host->number].first;

		if (first && first != nodes[port->host->number].first)
			return true;
	}
	return false;
}

/*
 * Where neither set is the commoner, as in a rack of two, the leaf must be seen to be another's. So
 * it must where the model has heard fewer leaves, and may lack just this one.
 */
static void judge_against(struct comparison *c, const struct node *nodes, const struct node *node,
			  const struct node *model)
{
	bool outvoted = model->alike > node->alike && model->rails.count >= node->rails.count;

	for (size_t i = 0; model->alike >= node->alike && i < node->rails.count; i++) {
		struct fleet_port *port = node->rails.at[i];

		if (port->strayed ||
		    ports_find_run(model->rails, PORT_KEY(leaf_id), port->leaf_id).count)
			continue;
		port->strayed = outvoted || serves_other_group(c, nodes, port);
		if (port->strayed)
			add_foreign_leaf(c, port, model);
	}
}

/* A cable to the same rail's leaf in another rack is at home there by its name. */
static void find_foreign_leaves(struct comparison *c)
{
	struct ports rails = leaf_groups_rails(c->fleet, NULL);
	struct node *nodes = leaf_groups_find(c->fleet, rails);

	for (const struct node *node = nodes; node < nodes + c->fleet->host_count; node++) {
		if (!node->first || node->first->leaves == node->leaves)
			continue;
		judge_against(c, nodes, node, node->first);
		judge_against(c, nodes, node->first, node);
	}
	leaf_groups_free(c->fleet, nodes);
	free(rails.at);
}

/* Two reports of one host, as before and after a change, do not contend. */
static bool is_rival(const struct fleet_port *a, const struct fleet_port *b)
{
	return a->host != b->host && a->heard && b->heard &&
	       (a->address != b->address || a->host->own_name != b->host->own_name);
}

static void judge_claims(struct comparison *c, struct ports claims)
{
	const struct fleet_port *first = NULL;
	json_t *difference = NULL;

	for (size_t i = 0; i < claims.count; i++) {
		const struct fleet_port *port = claims.at[i];

		first = first && first->heard ? first : port;
		if (!is_rival(first, port))
			continue;
		if (!difference) {
			difference = comparison_add(
				c, "shared-switch-port",
				text_of("%s %s and %s %s: both claim port %s of switch %s",
					first->host->name, first->name, port->host->name,
					port->name, port->leaf_port, port->leaf_name)
					.s);
			put(difference, "switch", json_string(port->leaf_name));
			put(difference, "value", json_string(port->leaf_port));
			difference_add_port(difference, first->host, first->name);
		}
		difference_add_port(difference, port->host, port->name);
	}
	if (json_array_size(member(difference, "ports")) > 2)
		put(difference, "message",
		    json_sprintf("%s, and so do %zu more", string_of(difference, "message"),
				 json_array_size(member(difference, "ports")) - 2));
}

static void find_shared_ports(struct comparison *c, struct ports leaf)
{
	struct ports by_port = ports_sorted(leaf, PORT_KEY(leaf_port));

	for (struct ports rest = by_port, run; ports_take_run(&rest, PORT_KEY(leaf_port), &run);)
		judge_claims(c, run);
	free(by_port.at);
}

void compare_cabling(struct comparison *c)
{
	for (struct ports rest = c->by_leaf, leaf; ports_take_run(&rest, PORT_KEY(leaf), &leaf);)
		find_shared_ports(c, leaf);
	find_strays(c, c->by_leaf, PORT_KEY(leaf), add_wrong_leaf);
	find_foreign_leaves(c);
	find_strays(c, c->by_subnet, PORT_KEY(subnet), add_wrong_subnet);
}
