#include "tools/compare/compare.h"

#include <stdlib.h>

#include "tools/compare/comparison.h"

static void visit_groups(struct comparison *c, struct ports rest,
			 void (*step)(struct comparison *c, struct ports group))
{
	for (struct ports group; ports_take_run(&rest, PORT_KEY(group), &group);)
		step(c, group);
}

json_t *fleet_compare(struct fleet *fleet)
{
	struct comparison c = { fleet, .differences = json_array(), .shared = json_object() };
	json_t *shared = json_array();
	struct ports by_group;
	const char *id;
	json_t *value;

	fleet_finish(fleet);
	by_group = ports_sorted(fleet->ports, PORT_KEY(group));
	c.by_leaf = ports_sorted(fleet->ports, PORT_KEY(leaf));
	c.by_subnet = ports_sorted(fleet->ports, PORT_KEY(subnet));
	compare_cabling(&c);
	visit_groups(&c, by_group, compare_census);
	visit_groups(&c, by_group, compare_traits);
	visit_groups(&c, by_group, compare_subnets);
	visit_groups(&c, by_group, compare_tallies);
	visit_groups(&c, by_group, compare_findings);
	compare_host_findings(&c);
	compare_host_facts(&c);
	comparison_blame(&c);
	json_object_foreach(c.shared, id, value)
		json_array_append_new(shared, json_string(id));
	json_decref(c.shared);
	free(c.oddities);
	free(c.by_leaf.at);
	free(c.by_subnet.at);
	free(by_group.at);
	return json_pack("{sI sI so so so}", "hosts", (json_int_t)fleet->host_count, "ports",
			 (json_int_t)fleet->ports.count, "differences", c.differences,
			 "shared_warnings", shared, "unreadable",
			 fleet->unreadable ? json_incref(fleet->unreadable) : json_array());
}

static struct text counted(unsigned long long count, const char *noun)
{
	return text_of("%s %s%s", describe_count(count).s, noun, count == 1 ? "" : "s");
}

static void render_sum(struct page *page, const json_t *result)
{
	size_t differences = json_array_size(member(result, "differences"));
	size_t unreadable = json_array_size(member(result, "unreadable"));
	const json_t *id;
	size_t i;

	page_print(page, differences || unreadable ? STYLE_BAD : STYLE_GOOD,
		   "Compared %s with %s: %s", counted(number_of(result, "hosts"), "host").s,
		   counted(number_of(result, "ports"), "port").s,
		   differences ? counted(differences, "difference").s : "nothing stands out");
	if (unreadable)
		page_print(page, STYLE_BAD, ", and %s could not be read",
			   counted(unreadable, "input").s);
	json_array_foreach(member(result, "shared_warnings"), i, id)
		page_print(page, STYLE_PLAIN, "%s%s",
			   i ? ", " : ". All ports of a group share these warnings: ",
			   json_string_value(id));
	page_print(page, STYLE_PLAIN, ".");
	page_newline(page);
}

/* No line is wrapped, so that grep finds all that concerns a host. */
void fleet_render(struct page *page, const json_t *result)
{
	const json_t *row;
	size_t i;

	json_array_foreach(member(result, "unreadable"), i, row)
		fprintf(page->out, "%s: not compared: %s\n", string_of(row, "source"),
			string_of(row, "problem"));
	json_array_foreach(member(result, "differences"), i, row)
		fprintf(page->out, "%s\n", string_of(row, "message"));
	render_sum(page, result);
}
