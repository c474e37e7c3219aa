/* `dcbctl apply` and `reload --dry-run`: each port's writes, and whether its link bounces. */
#include "tools/render/render.h"

static void render_summary_of(struct page *page, const json_t *writes)
{
	bool possible = false;
	bool certain = false;
	const json_t *write;
	size_t i;

	json_array_foreach(writes, i, write) {
		bool bounces = flag_of(write, "bounces") && !flag_of(write, "held");

		possible |= bounces;
		certain |= bounces && flag_of(write, "certain");
	}
	if (possible)
		page_print(page, STYLE_WARNING, "; the link bounces%s",
			   certain ? "" : " on some NICs");
}

static bool waits_only_for(const json_t *write, const char *hindrance)
{
	const json_t *reasons = member(write, "held_for");
	const char *first = json_string_value(json_array_get(reasons, 0));

	return json_array_size(reasons) == 1 && first && strcmp(first, hindrance) == 0;
}

static void render_write(struct page *page, const json_t *write)
{
	bool bounces = flag_of(write, "bounces");
	struct text line = text_of("%s", string_of(write, "write"));

	if (bounces)
		text_add(&line,
			 flag_of(write, "certain") ? " (bounces)" : " (bounces on some NICs)");
	if (flag_of(write, "held"))
		text_add(&line, " (held until %s)",
			 waits_only_for(write, "use")	   ? "the port is idle"
			 : waits_only_for(write, "paused") ? "'dcbctl resume'"
							   : "'dcbctl apply'");
	page_paragraph(page, 2, bounces ? STYLE_WARNING : STYLE_PLAIN, line.s);
}

/* The first write that closes the port causes all the losses, so they are printed only once. */
static void render_losses(struct page *page, const json_t *writes)
{
	const json_t *write;
	size_t i;

	json_array_foreach(writes, i, write) {
		if (!member(write, "loses"))
			continue;
		page_paragraph(page, 2, STYLE_BAD,
			       text_of(flag_of(write, "held") ? "Only 'dcbctl apply' makes the "
								"held writes, which %s %s."
							      : "These writes %s %s.",
				       flag_of(write, "certain") ? "delete" : "may delete",
				       string_of(write, "loses"))
				       .s);
		return;
	}
}

static void render_users(struct page *page, const json_t *use, const json_t *writes)
{
	const json_t *users = member(use, "users");
	long long unlisted = number_of(use, "user_count") - (long long)json_array_size(users);
	bool hurts = false;
	bool waits = false;
	const json_t *each;
	size_t i;

	json_array_foreach(writes, i, each) {
		hurts |= !flag_of(each, "harmless") && !flag_of(each, "held");
		waits |= flag_of(each, "held");
	}
	if (!member(use, "by") || !(hurts || waits))
		return;
	page_paragraph(page, 2, hurts ? STYLE_BAD : STYLE_WARNING,
		       hurts ? "The port is in use, and these writes may hurt:"
			     : "The port is in use, and 'dcbctl apply' may hurt:");
	json_array_foreach(users, i, each)
		page_paragraph(page, 4, STYLE_PLAIN, string_of(each, "label"));
	if (unlisted > 0)
		page_paragraph(page, 4, STYLE_PLAIN, text_of("%lld more", unlisted).s);
	if (flag_of(use, "traffic"))
		page_paragraph(page, 4, STYLE_PLAIN, "traffic of more than 1 Mbit/s");
}

static void render_port(struct page *page, const json_t *port)
{
	const json_t *writes = member(port, "writes");
	size_t count = json_array_size(writes);
	const json_t *write;
	size_t i;

	page_print(page, STYLE_HEADING, "%s: ", string_of(port, "name"));
	if (strcmp(string_of(port, "change"), "dropped") == 0)
		page_print(page, STYLE_PLAIN, "no longer managed; ");
	if (strcmp(string_of(port, "change"), "new") == 0)
		page_print(page, STYLE_PLAIN, "newly managed; before any offer from the switch: ");
	if (count == 0)
		page_print(page, STYLE_PLAIN, "nothing to write");
	else
		page_print(page, STYLE_PLAIN, "%zu write%s", count, count == 1 ? "" : "s");
	render_summary_of(page, writes);
	page_newline(page);
	json_array_foreach(writes, i, write)
		render_write(page, write);
	render_losses(page, writes);
	render_users(page, member(port, "use"), writes);
}

void render_writes(struct page *page, const json_t *ports)
{
	for (size_t i = 0; i < json_array_size(ports); i++)
		render_port(page, json_array_get(ports, i));
}
