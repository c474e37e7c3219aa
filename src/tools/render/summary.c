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

/* JSON has called this state "held" since 0.1.0, but to a reader that word means a blocked write.
 */
const char *state_word(const char *state)
{
	return strcmp(state, "held") == 0 ? "last-seen" : state;
}

void render_each(struct page *page, const json_t *ports,
		 void (*render)(struct page *page, const struct reported_port *port))
{
	for (size_t i = 0; i < json_array_size(ports); i++) {
		struct reported_port port = reported_port_read(json_array_get(ports, i));

		if (i > 0)
			page_newline(page);
		render(page, &port);
		reported_port_clear(&port);
	}
}

static struct text peer_cell(const struct reported_port *port)
{
	size_t count = json_array_size(member(port->json, "neighbors"));

	if (count > 1)
		return text_of("(%zu) %s", count, port->neighbor.label);
	if (port->last_neighbor.present)
		return text_of("(was) %s", port->last_neighbor.label);
	return text_of("%s", count ? port->neighbor.label : "-");
}

/* An error replaces a state that looks healthy, and "stale" replaces any state. */
static const char *state_cell(const struct reported_port *port, bool stalled)
{
	if (stalled)
		return "stale";
	return (port->errors > 0 || number_of(port->json, "errors") > 0) &&
			       state_style(port->state) != STYLE_BAD
		       ? "error"
		       : state_word(port->state);
}

/* Below an empty line, so that the table is still all that a script gets before that. */
static void render_host_lines(struct page *page, const json_t *findings)
{
	bool first = true;

	for_each_finding(f, findings) {
		if ((f.accepted && !f.lent) || f.follows)
			continue;
		if (first)
			page_newline(page);
		first = false;
		page_paragraph(page, 0, f.severity == LEVEL_ERROR ? STYLE_BAD : STYLE_WARNING,
			       text_of("%s %s: %s",
				       f.accepted ? "accepted" : level_name(f.severity), f.id,
				       f.evidence)
				       .s);
	}
}

/* What the NIC really runs, where there is one. */
static struct text lossless_cell(const struct reported_port *port)
{
	const struct dcb_values *values =
		port->nic.has[FEATURE_PFC] ? &port->nic : &port->operational;

	if (flag_of(member(port->json, "pfc"), "unverified") && port->operational.has[FEATURE_PFC])
		return text_of("unknown");
	return values->has[FEATURE_PFC] ? describe_priorities(values->pfc) : text_of("-");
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
	static const char *const headings[] = { "PORT",	   "LINK",     "PEER",
						"DIALECT", "LOSSLESS", "STATE" };
	struct reported_ports ports = reported_ports_read(reply);
	bool stalled = reported_as_stalled(ports.findings);
	size_t name_width = strlen(headings[0]);

	for_each_port(port, &ports)
		name_width = larger(name_width, strnlen(port->name, NAME_WIDTH_MAX));
	render_row(page, name_width, headings, STYLE_HEADING, STYLE_HEADING);
	for_each_port(port, &ports) {
		const json_t *functions = member(port->json, "functions");
		struct text peer = peer_cell(port);
		struct text lossless = lossless_cell(port);
		const char *const cells[] = { port->name, port->link_up ? "up" : "down",
					      peer.s,	  *port->dialect ? port->dialect : "-",
					      lossless.s, state_cell(port, stalled) };

		render_row(page, name_width, cells, STYLE_PLAIN, state_style(cells[5]));
		if (flag_of(functions, "managed"))
			page_paragraph(page, 2, STYLE_PLAIN, describe_functions(functions).s);
	}
	render_host_lines(page, ports.findings);
	reported_ports_clear(&ports);
}
