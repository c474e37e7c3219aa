/* A port's SR-IOV functions, as `dcbctl show` lists them under it. */
#include "tools/render/render.h"

#define NAMES_SHOWN 4

static size_t count_elsewhere(const json_t *functions)
{
	return (size_t)number_of(functions, "count") - json_array_size(member(functions, "here"));
}

struct text describe_functions(const json_t *functions)
{
	const json_t *here = member(functions, "here");
	struct text text = text_of("functions:");

	for (size_t i = 0; i < json_array_size(here) && i < NAMES_SHOWN; i++)
		text_add(&text, "%s %s", i ? "," : "", string_of(json_array_get(here, i), "name"));
	if (json_array_size(here) > NAMES_SHOWN)
		text_add(&text, " and %zu more", json_array_size(here) - NAMES_SHOWN);
	if (count_elsewhere(functions) > 0)
		text_add(&text, "%s %zu in pods or guests", json_array_size(here) ? ";" : "",
			 count_elsewhere(functions));
	return text;
}

void render_functions(struct page *page, const json_t *functions)
{
	const json_t *function;
	size_t i;

	if (!functions)
		return;
	page_newline(page);
	page_print(page, STYLE_HEADING, "%-28s%-13sMTU", "SR-IOV functions", "LINK");
	page_newline(page);
	json_array_foreach(member(functions, "here"), i, function) {
		page_print(page, STYLE_PLAIN, "  %-25s %-13s%lld", string_of(function, "name"),
			   string_of(function, "link"), number_of(function, "mtu"));
		page_newline(page);
	}
	if (count_elsewhere(functions) > 0)
		page_paragraph(page, 2, STYLE_PLAIN,
			       text_of("In pods or guests: %zu.", count_elsewhere(functions)).s);
	if (!flag_of(functions, "managed"))
		page_paragraph(
			page, 2, STYLE_PLAIN,
			"They are left as they are, since the policy lacks 'functions = true'.");
}
