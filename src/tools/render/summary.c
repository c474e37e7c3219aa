/* `dcbctl show`: a line per port. */
#include "core/model/describe.h"
#include "tools/render/render.h"

#define NAME_WIDTH_MAX 17

enum style state_style(const char *state)
{
	static const struct {
		const char *state;
		enum style style;
	} styles[] = {
		{ "agreed", STYLE_GOOD },  { "local", STYLE_PLAIN },  { "observing", STYLE_PLAIN },
		{ "failed", STYLE_BAD },   { "mismatch", STYLE_BAD }, { "refused", STYLE_BAD },
		{ "conflict", STYLE_BAD }, { "down", STYLE_BAD },     { "error", STYLE_BAD },
		{ "stale", STYLE_BAD },	   { "lldp", STYLE_PLAIN },
	};

	for (size_t i = 0; i < COUNT_OF(styles); i++) {
		if (strcmp(styles[i].state, state) == 0)
			return styles[i].style;
	}
	return STYLE_WARNING;
}

void render_each(struct page *page, const json_t *list,
		 void (*render)(struct page *page, const json_t *element))
{
	for (size_t i = 0; i < json_array_size(list); i++) {
		if (i > 0)
			page_newline(page);
		render(page, json_array_get(list, i));
	}
}

struct text render_priorities(const json_t *list)
{
	uint8_t mask;

	return read_priorities(list, &mask) ? describe_priorities(mask) : text_of("-");
}

static struct text peer_cell(const json_t *port)
{
	const json_t *neighbors = member(port, "neighbors");
	size_t count = json_array_size(neighbors);
	const char *first = string_of(json_array_get(neighbors, 0), "label");

	if (count > 1)
		return text_of("(%zu) %s", count, first);
	if (member(port, "last_neighbor"))
		return text_of("(was) %s", string_of(member(port, "last_neighbor"), "label"));
	return text_of("%s", count ? first : "-");
}

/* A state that may pass for health gives way to an error, and any state to not being known. */
static const char *state_cell(const json_t *port, bool stalled)
{
	const char *state = string_of(port, "state");

	if (stalled)
		return "stale";
	return number_of(port, "errors") > 0 && state_style(state) != STYLE_BAD ? "error" : state;
}

static bool is_stalled(const json_t *reply)
{
	return strcmp(string_of(json_array_get(member(reply, "findings"), 0), "id"),
		      "agent-stalled") == 0;
}

/* Below an empty line, so that the table is still all that a script gets before that. */
static void render_host_lines(struct page *page, const json_t *findings)
{
	const json_t *finding;
	bool first = true;
	size_t i;

	json_array_foreach(findings, i, finding) {
		if ((flag_of(finding, "accepted") && !member(finding, "lent")) ||
		    member(finding, "caused_by"))
			continue;
		if (first)
			page_newline(page);
		first = false;
		page_paragraph(page, 0,
			       strcmp(string_of(finding, "severity"), "error") == 0 ? STYLE_BAD
										    : STYLE_WARNING,
			       text_of("%s %s: %s",
				       flag_of(finding, "accepted")
					       ? "accepted"
					       : string_of(finding, "severity"),
				       string_of(finding, "id"), string_of(finding, "evidence"))
				       .s);
	}
}

/* What the NIC really runs, where there is one. */
static struct text lossless_cell(const json_t *port)
{
	const json_t *pfc = member(port, "pfc");
	const json_t *nic = member(pfc, "nic");

	if (flag_of(pfc, "unverified") && member(pfc, "operational"))
		return text_of("unknown");
	return render_priorities(member(nic ? nic : member(pfc, "operational"), "priorities"));
}

static void render_row(struct page *page, size_t name_width, const char *const cells[6],
		       enum style style, enum style last_style)
{
	const size_t columns[] = { 0, name_width + 2, name_width + 8, 52, 61, 71, PAGE_WIDTH + 1 };

	for (size_t i = 0; i < 6; i++)
		page_cell(page, columns[i], columns[i + 1] - columns[i] - 1,
			  i == 5 ? last_style : style, cells[i]);
	page_newline(page);
}

void render_summary(struct page *page, const json_t *reply)
{
	const json_t *ports = member(reply, "ports");
	static const char *const headings[] = { "PORT",	   "LINK",     "PEER",
						"DIALECT", "LOSSLESS", "STATE" };
	size_t name_width = strlen(headings[0]);
	const json_t *port;
	size_t i;

	json_array_foreach(ports, i, port) {
		size_t len = strnlen(string_of(port, "name"), NAME_WIDTH_MAX);

		name_width = len > name_width ? len : name_width;
	}
	render_row(page, name_width, headings, STYLE_HEADING, STYLE_HEADING);
	json_array_foreach(ports, i, port) {
		struct text peer = peer_cell(port);
		struct text lossless = lossless_cell(port);
		const char *const cells[] = {
			string_of(port, "name"),
			string_of(port, "link"),
			peer.s,
			member(port, "dialect") ? string_of(port, "dialect") : "-",
			lossless.s,
			state_cell(port, is_stalled(reply)),
		};

		render_row(page, name_width, cells, STYLE_PLAIN, state_style(cells[5]));
		if (flag_of(member(port, "functions"), "managed"))
			page_paragraph(page, 2, STYLE_PLAIN,
				       describe_functions(member(port, "functions")).s);
	}
	render_host_lines(page, member(reply, "findings"));
}
