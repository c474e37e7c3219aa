/* A verdict: each finding with its evidence, its fix and its consequences, and the chain. */
#include "tools/render/render.h"

static void render_severity(struct page *page, const json_t *finding)
{
	const char *severity = string_of(finding, "severity");

	if (flag_of(finding, "accepted"))
		page_print(page, STYLE_PLAIN, "accepted");
	else
		page_print(page, strcmp(severity, "error") == 0 ? STYLE_BAD : STYLE_WARNING, "%s",
			   severity);
	page_print(page, STYLE_HEADING, " %s", string_of(finding, "id"));
	page_newline(page);
}

/* The line is never wrapped, so that it can be copied. */
static void render_fix(struct page *page, const json_t *finding)
{
	static const char *const line_keys[] = { "policy", "command", "look" };
	const char *fix = string_of(finding, "fix");
	const char *line = "";

	for (size_t i = 0; !*line && i < COUNT_OF(line_keys); i++)
		line = string_of(finding, line_keys[i]);
	page_tab(page, 4);
	page_print(page, STYLE_PLAIN, "Fix:");
	page_paragraph(
		page, 9, STYLE_PLAIN,
		text_of("%.*s", (int)strlen(fix) - (*line ? (int)strlen(line) + 1 : 0), fix).s);
	if (!*line)
		return;
	page_tab(page, 11);
	page_print(page, STYLE_HEADING, "%s", line);
	page_newline(page);
}

/* With `briefly`, an accepted finding is only named. */
static void render_findings(struct page *page, const json_t *findings, bool briefly)
{
	const json_t *finding;
	size_t i;

	json_array_foreach(findings, i, finding) {
		bool follows = member(finding, "caused_by");

		page_tab(page, follows ? 4 : 2);
		if (follows)
			page_print(page, STYLE_PLAIN, "This causes ");
		render_severity(page, finding);
		if (briefly && flag_of(finding, "accepted"))
			continue;
		page_paragraph(page, follows ? 6 : 4, STYLE_PLAIN, string_of(finding, "evidence"));
		if (!follows)
			render_fix(page, finding);
	}
}

/* False if there is nothing that counts. */
static bool render_counts(struct page *page, const json_t *owner)
{
	size_t errors = count_findings(owner, LEVEL_ERROR);
	size_t warnings = count_findings(owner, LEVEL_WARNING);

	if (errors)
		page_print(page, STYLE_BAD, "%zu error%s%s", errors, errors == 1 ? "" : "s",
			   warnings ? ", " : "");
	if (warnings)
		page_print(page, STYLE_WARNING, "%zu warning%s", warnings,
			   warnings == 1 ? "" : "s");
	return errors || warnings;
}

static void render_all_clear(struct page *page, const json_t *port)
{
	bool accepts = json_array_size(member(port, "findings")) > 0;

	if (!flag_of(port, "settled"))
		page_print(page, STYLE_WARNING, "%s",
			   accepts ? "not settled yet; only findings that the policy accepts"
				   : "no findings so far, but not settled yet");
	else if (!flag_of(port, "ready"))
		page_print(page, STYLE_WARNING, "not ready, since evidence is lacking");
	else
		page_print(page, STYLE_GOOD, "ok, %s",
			   accepts ? "only findings that the policy accepts" : "no findings");
}

static bool is_unknown(const json_t *link)
{
	return strcmp(string_of(link, "state"), "unknown") == 0;
}

static json_t *unknown_links(const json_t *port)
{
	json_t *unknown = json_array();
	json_t *link;
	size_t i;

	json_array_foreach(member(port, "chain"), i, link) {
		if (is_unknown(link))
			json_array_append(unknown, link);
	}
	return unknown;
}

/* What all ports of the group, which may be NULL, have as the evidence of this link. */
static const char *shared_evidence(const json_t *link, const json_t *group)
{
	const json_t *port;
	size_t i;

	json_array_foreach(group, i, port) {
		const json_t *chain = member(port, "chain");
		bool has = false;

		for (size_t at = 0; at < json_array_size(chain); at++)
			has |= json_equal(json_array_get(chain, at), link);
		if (link && !has)
			return "'dcbctl check --explain' gives each port's reason.";
	}
	return string_of(link, "evidence");
}

/* Links that are unknown for one reason, as all are that a dead link hides, share a line. */
static void render_unknown_links(struct page *page, const json_t *port, const json_t *group)
{
	json_t *unknown = unknown_links(port);
	struct text names = { 0 };
	const json_t *link;
	size_t i;

	json_array_foreach(unknown, i, link) {
		const char *why = shared_evidence(link, group);

		text_add(&names, "%s%s", names.len ? ", " : "", string_of(link, "link"));
		if (strcmp(why, shared_evidence(json_array_get(unknown, i + 1), group)) == 0)
			continue;
		page_tab(page, 2);
		page_print(page, STYLE_WARNING, "unknown");
		page_print(page, STYLE_HEADING, " %s", names.s);
		page_newline(page);
		page_paragraph(page, 4, STYLE_PLAIN, why);
		names.len = 0;
	}
	json_decref(unknown);
}

static void render_chain(struct page *page, const json_t *port)
{
	const json_t *link;
	size_t i;

	json_array_foreach(member(port, "chain"), i, link) {
		const char *state = string_of(link, "state");
		enum style passing = strcmp(state, "proven") == 0 ? STYLE_GOOD : STYLE_WARNING;

		page_cell(page, 2, 9, STYLE_HEADING, string_of(link, "link"));
		page_cell(page, 12, 8, flag_of(link, "blocks") ? STYLE_BAD : passing, state);
		page_paragraph(page, 21, STYLE_PLAIN, string_of(link, "evidence"));
	}
}

/* The port's name has been printed. */
static void render_judgement(struct page *page, const json_t *port, bool briefly)
{
	const json_t *dscp = member(port, "dscp");

	if (!render_counts(page, port))
		render_all_clear(page, port);
	page_newline(page);
	if (member(port, "waits_for"))
		page_paragraph(page, 2, STYLE_PLAIN,
			       text_of("It waits for %s.", string_of(port, "waits_for")).s);
	if (flag_of(dscp, "lossless"))
		page_paragraph(page, 2, STYLE_PLAIN, string_of(dscp, "path"));
	render_findings(page, member(port, "findings"), briefly);
}

void render_verdict(struct page *page, const json_t *port)
{
	page_print(page, STYLE_HEADING, "%s: ", string_of(port, "name"));
	render_judgement(page, port, false);
	render_unknown_links(page, port, NULL);
}

static void render_explained_verdict(struct page *page, const json_t *port)
{
	page_print(page, STYLE_HEADING, "%s: ", string_of(port, "name"));
	render_judgement(page, port, false);
	render_chain(page, port);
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
	if (!render_counts(page, reply))
		page_print(page, STYLE_GOOD, "ok, only findings that the policy accepts");
	page_newline(page);
	render_findings(page, member(reply, "findings"), false);
}

/* Healthy ports are alike if they accept the same findings and lack the same evidence. */
static struct text likeness_of(const json_t *port)
{
	struct text likeness = { 0 };
	const json_t *json;
	size_t i;

	if (!flag_of(port, "ready") || !flag_of(port, "settled") || member(port, "dscp") ||
	    count_findings(port, LEVEL_WARNING) > 0)
		return text_of("port %s", string_of(port, "name"));
	json_array_foreach(member(port, "findings"), i, json)
		text_add(&likeness, "%s ", string_of(json, "id"));
	json_array_foreach(member(port, "chain"), i, json) {
		if (is_unknown(json))
			text_add(&likeness, "%s ", string_of(json, "link"));
	}
	return likeness;
}

static json_t *group_ports(const json_t *ports)
{
	json_t *groups = json_object();
	json_t *port;
	size_t i;

	json_array_foreach(ports, i, port) {
		struct text likeness = likeness_of(port);

		if (!member(groups, likeness.s))
			put(groups, likeness.s, json_array());
		json_array_append(member(groups, likeness.s), port);
	}
	return groups;
}

static void render_names(struct page *page, const json_t *group)
{
	const size_t verdict = strlen(": ok, only findings that the policy accepts");
	const json_t *port;
	size_t i;

	json_array_foreach(group, i, port) {
		const char *name = string_of(port, "name");
		bool last = i + 1 == json_array_size(group);

		if (i > 0 && page->column + 1 + strlen(name) + (last ? verdict : 1) > PAGE_WIDTH)
			page_newline(page);
		page_print(page, STYLE_HEADING, "%s%s%s", page->column ? " " : "", name,
			   last ? ": " : ",");
	}
}

void render_check(struct page *page, const json_t *ports)
{
	json_t *groups = group_ports(ports);
	const json_t *group;
	const char *key;

	json_object_foreach(groups, key, group) {
		render_names(page, group);
		render_judgement(page, json_array_get(group, 0), true);
		render_unknown_links(page, json_array_get(group, 0), group);
	}
	json_decref(groups);
}
