/* A verdict: each finding with its evidence, its fix and its consequences, and the chain. */
#include "tools/render/render.h"

static void render_severity(struct page *page, struct reported_finding f)
{
	if (f.accepted)
		page_print(page, STYLE_PLAIN, "accepted");
	else
		page_print(page, f.severity == LEVEL_ERROR ? STYLE_BAD : STYLE_WARNING, "%s",
			   level_name(f.severity));
	page_print(page, STYLE_HEADING, " %s", f.id);
	page_newline(page);
}

/* The line is never wrapped, so that it can be copied. */
static void render_fix(struct page *page, struct reported_finding f)
{
	int words = (int)strlen(f.fix) - (*f.line ? (int)strlen(f.line) + 1 : 0);

	page_tab(page, 4);
	page_print(page, STYLE_PLAIN, "Fix:");
	page_paragraph(page, 9, STYLE_PLAIN, text_of("%.*s", words, f.fix).s);
	if (!*f.line)
		return;
	page_tab(page, 11);
	page_print(page, STYLE_HEADING, "%s", f.line);
	page_newline(page);
}

/* With `briefly`, an accepted finding is only named. */
static void render_findings(struct page *page, const json_t *findings, bool briefly)
{
	for_each_finding(f, findings) {
		page_tab(page, f.follows ? 4 : 2);
		if (f.follows)
			page_print(page, STYLE_PLAIN, "This causes ");
		render_severity(page, f);
		if (briefly && f.accepted)
			continue;
		page_paragraph(page, f.follows ? 6 : 4, STYLE_PLAIN, f.evidence);
		if (!f.follows)
			render_fix(page, f);
	}
}

/* False if there is nothing that counts. */
static bool render_counts(struct page *page, const json_t *findings)
{
	size_t errors = count_findings(findings, LEVEL_ERROR);
	size_t warnings = count_findings(findings, LEVEL_WARNING);

	if (errors)
		page_print(page, STYLE_BAD, "%zu error%s%s", errors, errors == 1 ? "" : "s",
			   warnings ? ", " : "");
	if (warnings)
		page_print(page, STYLE_WARNING, "%zu warning%s", warnings,
			   warnings == 1 ? "" : "s");
	return errors || warnings;
}

static void render_all_clear(struct page *page, const struct reported_port *port)
{
	bool accepts = json_array_size(port->findings) > 0;

	if (!port->settled)
		page_print(page, STYLE_WARNING, "%s",
			   accepts ? "not settled yet; only findings that the policy accepts"
				   : "no findings so far, but not settled yet");
	else if (!port->ready)
		page_print(page, STYLE_WARNING, "not ready, since evidence is lacking");
	else
		page_print(page, STYLE_GOOD, "ok, %s",
			   accepts ? "only findings that the policy accepts" : "no findings");
}

static bool is_unknown(struct reported_link link)
{
	return strcmp(link.state, "unknown") == 0;
}

/* The link's evidence, if all ports of the group have the same. */
static const char *shared_evidence(struct reported_link link, const struct reported_ports *group)
{
	for_each_port(port, group) {
		bool has = false;

		for_each_chain_link(other, port)
			has |= strcmp(other.name, link.name) == 0 &&
			       strcmp(other.evidence, link.evidence) == 0;
		if (!has)
			return "'dcbctl check --explain' gives each port's reason.";
	}
	return link.evidence;
}

static void render_unknown(struct page *page, const char *names, const char *why)
{
	page_tab(page, 2);
	page_print(page, STYLE_WARNING, "unknown");
	page_print(page, STYLE_HEADING, " %s", names);
	page_newline(page);
	page_paragraph(page, 4, STYLE_PLAIN, why);
}

/* Links that are unknown for one reason, as all are that a dead link hides, share a line. */
static void render_unknown_links(struct page *page, const struct reported_port *port,
				 const struct reported_ports *group)
{
	struct text names = { 0 };
	const char *why = NULL;

	for_each_chain_link(link, port) {
		if (!is_unknown(link))
			continue;
		if (why && strcmp(why, shared_evidence(link, group)) != 0) {
			render_unknown(page, names.s, why);
			names.len = 0;
		}
		why = shared_evidence(link, group);
		text_add(&names, "%s%s", names.len ? ", " : "", link.name);
	}
	if (why)
		render_unknown(page, names.s, why);
}

/* The port's name has been printed. */
static void render_judgement(struct page *page, const struct reported_port *port, bool briefly)
{
	const json_t *dscp = member(port->json, "dscp");

	if (!render_counts(page, port->findings))
		render_all_clear(page, port);
	page_newline(page);
	if (*port->waits_for)
		page_paragraph(page, 2, STYLE_PLAIN,
			       text_of("It waits for %s.", port->waits_for).s);
	if (flag_of(dscp, "lossless"))
		page_paragraph(page, 2, STYLE_PLAIN, string_of(dscp, "path"));
	render_findings(page, port->findings, briefly);
}

void render_verdict(struct page *page, const struct reported_port *port)
{
	page_print(page, STYLE_HEADING, "%s: ", port->name);
	render_judgement(page, port, false);
	render_unknown_links(page, port,
			     &(struct reported_ports){ (struct reported_port[]){ *port }, 1 });
}

static void render_explained_verdict(struct page *page, const struct reported_port *port)
{
	page_print(page, STYLE_HEADING, "%s: ", port->name);
	render_judgement(page, port, false);
	for_each_chain_link(link, port) {
		enum style passing = strcmp(link.state, "proven") == 0 ? STYLE_GOOD : STYLE_WARNING;

		page_cell(page, 2, 9, STYLE_HEADING, link.name);
		page_cell(page, 12, 8, link.blocks ? STYLE_BAD : passing, link.state);
		page_paragraph(page, 21, STYLE_PLAIN, link.evidence);
	}
}

void render_explained(struct page *page, const json_t *ports)
{
	render_each(page, ports, render_explained_verdict);
}

void render_host_findings(struct page *page, const json_t *reply)
{
	if (json_array_size(member(reply, "findings")) == 0)
		return;
	page_print(page, STYLE_HEADING, "This host: ");
	if (!render_counts(page, member(reply, "findings")))
		page_print(page, STYLE_GOOD, "ok, only findings that the policy accepts");
	page_newline(page);
	render_findings(page, member(reply, "findings"), false);
}

/* Healthy ports are alike if they accept the same findings and lack the same evidence. */
static struct text likeness_of(const struct reported_port *port)
{
	struct text likeness = { 0 };

	if (!port->ready || !port->settled || member(port->json, "dscp") || port->warnings > 0)
		return text_of("port %s", port->name);
	for_each_finding(f, port->findings)
		text_add(&likeness, "%s ", f.id);
	for_each_chain_link(link, port) {
		if (is_unknown(link))
			text_add(&likeness, "%s ", link.name);
	}
	return likeness;
}

/* Returns an object whose members each have the `ports` that are alike. */
static json_t *group_ports(const json_t *ports)
{
	json_t *groups = json_object();

	for (size_t i = 0; i < json_array_size(ports); i++) {
		struct reported_port port = reported_port_read(json_array_get(ports, i));
		struct text likeness = likeness_of(&port);

		if (!member(groups, likeness.s))
			put(groups, likeness.s, json_pack("{s[]}", "ports"));
		json_array_append(member(member(groups, likeness.s), "ports"),
				  json_array_get(ports, i));
		reported_port_clear(&port);
	}
	return groups;
}

static void render_names(struct page *page, const struct reported_ports *group)
{
	const size_t verdict = strlen(": ok, only findings that the policy accepts");

	for_each_port(port, group) {
		bool last = port + 1 == group->list + group->count;

		if (port > group->list &&
		    page->column + 1 + strlen(port->name) + (last ? verdict : 1) > PAGE_WIDTH)
			page_newline(page);
		page_print(page, STYLE_HEADING, "%s%s%s", page->column ? " " : "", port->name,
			   last ? ": " : ",");
	}
}

void render_check(struct page *page, const json_t *ports)
{
	json_t *groups = group_ports(ports);
	const json_t *json;
	const char *key;

	json_object_foreach(groups, key, json) {
		struct reported_ports group = reported_ports_read(json);

		render_names(page, &group);
		render_judgement(page, group.list, true);
		render_unknown_links(page, group.list, &group);
		reported_ports_clear(&group);
	}
	json_decref(groups);
}
