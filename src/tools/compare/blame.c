/* Says each thing once: for a switch whose ports all have it, for a host, or for many hosts. */
#include <stdlib.h>

#include "tools/compare/comparison.h"

/* Beyond this many hosts that differ alike, one line names only the first. */
#define HOSTS_LISTED 20

struct oddities {
	struct oddity *at;
	size_t count;
};

static int compare_words(const char *a, const char *b)
{
	return a == b ? 0 : strverscmp(a ? a : "", b ? b : "");
}

/* High totals are alike, whatever their figures. */
static int compare_kinds(const struct oddity *a, const struct oddity *b)
{
	int order = strcmp(a->subject.key, b->subject.key);

	return order || a->is_tally ? order : compare_words(a->value, b->value);
}

static int compare_leaves(const struct oddity *a, const struct oddity *b)
{
	int order = compare_kinds(a, b);

	return order ? order
		     : compare_words(a->port ? a->port->leaf : NULL,
				     b->port ? b->port->leaf : NULL);
}

static int compare_groups(const struct oddity *a, const struct oddity *b)
{
	int order = compare_kinds(a, b);

	order = order ? order : compare_words(a->group, b->group);
	return order ? order : compare_words(a->usual, b->usual);
}

static int compare_hosts(const struct oddity *a, const struct oddity *b)
{
	return (a->host->number > b->host->number) - (a->host->number < b->host->number);
}

typedef int oddity_order(const struct oddity *a, const struct oddity *b);

static int compare_in_full(const void *a, const void *b, void *first)
{
	int order = (**(oddity_order **)first)(a, b);

	order = order ? order : compare_hosts(a, b);
	return order ? order
		     : compare_words(((const struct oddity *)a)->name,
				     ((const struct oddity *)b)->name);
}

static void sort(struct oddities list, oddity_order *order)
{
	qsort_r(list.at, list.count, sizeof(*list.at), compare_in_full, &order);
}

static bool take_run(struct oddities *rest, oddity_order *order, struct oddities *run)
{
	*run = (struct oddities){ rest->at };
	while (run->count < rest->count && order(rest->at, rest->at + run->count) == 0)
		run->count++;
	rest->at += run->count;
	rest->count -= run->count;
	return run->count > 0;
}

static size_t count_hosts(struct oddities rest)
{
	size_t count = 0;

	for (struct oddities run; take_run(&rest, compare_hosts, &run);)
		count++;
	return count;
}

/* `who` stands before the colon. */
static json_t *add(struct comparison *c, struct oddities run, const char *who)
{
	const struct oddity *first = run.at;
	json_t *difference = comparison_add(c, first->subject.key, "");
	trait_set consequences = 0;
	struct text usual = { 0 };

	for (size_t i = 0; i < run.count; i++) {
		consequences |= run.at[i].consequences;
		difference_add_port(difference, run.at[i].host, run.at[i].name);
	}
	if (first->usual)
		usual = text_of(first->is_tally ? " (median of %s port%s: %s)"
						: " (%s other%s: %s)",
				describe_count(first->others).s, first->others == 1 ? "" : "s",
				first->usual);
	put(difference, "message",
	    json_sprintf(
		    "%s: %s%s%s%s%s%s", who, first->subject.title, *first->subject.title ? " " : "",
		    first->value, first->is_tally && run.count > 1 ? " on the first" : "", usual.s,
		    describe_consequences(consequences, member(difference, "consequences")).s));
	json_object_update_new(
		difference,
		json_pack("{ss? ss ss? so}", "group", first->group, "value", first->value, "usual",
			  first->usual, "others",
			  first->usual ? json_integer((json_int_t)first->others) : json_null()));
	return difference;
}

/* Ports of other groups may share the switch, and have other values for good reasons. */
static bool covers_leaf(const struct comparison *c, struct oddities run)
{
	struct ports leaf = ports_find_run(c->by_leaf, PORT_KEY(leaf), run.at->port->leaf);
	json_t *groups = json_object();
	size_t alike = 0;

	for (size_t i = 0; i < run.count; i++)
		put(groups, run.at[i].group, json_true());
	for (size_t i = 0; i < leaf.count && alike <= run.count; i++)
		alike += leaf.at[i]->heard >= run.at->port->heard &&
			 member(groups, leaf.at[i]->group);
	json_decref(groups);
	return alike <= run.count;
}

static bool blame_leaf(struct comparison *c, struct oddities run)
{
	const struct fleet_port *port = run.at->port;
	size_t hosts = count_hosts(run);
	json_t *difference;

	if (!port || !port->leaf || run.at->subject.of_host || hosts < 2 || !covers_leaf(c, run))
		return false;
	difference =
		add(c, run,
		    text_of("switch %s, all %s hosts", port->leaf_name, describe_count(hosts).s).s);
	put(difference, "switch", json_string(port->leaf_name));
	return true;
}

static void blame_host(struct comparison *c, struct oddities run)
{
	struct text who = text_of("%s", run.at->host->name);

	for (size_t i = 0; i < run.count && run.at[i].name; i++)
		text_add(&who, "%s%s", i ? "," : " ", run.at[i].name);
	add(c, run, who.s);
}

static void blame_hosts(struct comparison *c, struct oddities rest)
{
	size_t hosts = count_hosts(rest);
	struct oddities run;

	if (hosts > HOSTS_LISTED) {
		add(c, rest,
		    text_of("%s%s%s and %s more hosts", rest.at->host->name,
			    rest.at->name ? " " : "", rest.at->name ? rest.at->name : "",
			    describe_count(hosts - 1).s)
			    .s);
		return;
	}
	while (take_run(&rest, compare_hosts, &run)) {
		for (size_t i = 0; run.at->is_tally && i < run.count; i++)
			blame_host(c, (struct oddities){ run.at + i, 1 });
		if (!run.at->is_tally)
			blame_host(c, run);
	}
}

void comparison_blame(struct comparison *c)
{
	struct oddities rest = { c->oddities, c->oddity_count };
	struct oddities left = { c->oddities };
	struct oddities run;

	if (rest.count == 0)
		return;
	sort(rest, compare_leaves);
	while (take_run(&rest, compare_leaves, &run)) {
		if (blame_leaf(c, run))
			continue;
		memmove(left.at + left.count, run.at, run.count * sizeof(*run.at));
		left.count += run.count;
	}
	sort(left, compare_groups);
	while (take_run(&left, compare_groups, &run))
		blame_hosts(c, run);
}
