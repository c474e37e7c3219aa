/* Findings, each with its evidence and its fix, and with its consequences folded under it. */
#include "render/render.h"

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

static void render_findings(struct page *page, const json_t *findings)
{
	const json_t *finding;
	size_t i;

	json_array_foreach(findings, i, finding) {
		bool follows = member(finding, "caused_by");

		page_tab(page, follows ? 4 : 2);
		if (follows)
			page_print(page, STYLE_PLAIN, "This causes ");
		render_severity(page, finding);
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

	if (flag_of(port, "settled"))
		page_print(page, STYLE_GOOD, "ok, %s",
			   accepts ? "only findings that the policy accepts" : "no findings");
	else
		page_print(page, STYLE_WARNING, "%s",
			   accepts ? "not settled yet; only findings that the policy accepts"
				   : "no findings so far, but not settled yet");
}

void render_verdict(struct page *page, const json_t *port)
{
	const json_t *dscp = member(port, "dscp");

	page_print(page, STYLE_HEADING, "%s: ", string_of(port, "name"));
	if (!render_counts(page, port))
		render_all_clear(page, port);
	page_newline(page);
	if (member(port, "waits_for"))
		page_paragraph(
			page, 2, STYLE_PLAIN,
			text_of("It waits for %s%s.", string_of(port, "waits_for"),
				flag_of(port, "unproven") ? ", and RoCE is not lossless yet" : "")
				.s);
	if (flag_of(dscp, "lossless"))
		page_paragraph(page, 2, STYLE_PLAIN, string_of(dscp, "path"));
	render_findings(page, member(port, "findings"));
}

void render_host_findings(struct page *page, const json_t *reply)
{
	if (json_array_size(member(reply, "findings")) == 0)
		return;
	page_print(page, STYLE_HEADING, "This host: ");
	if (!render_counts(page, reply))
		page_print(page, STYLE_GOOD, "ok, only findings that the policy accepts");
	page_newline(page);
	render_findings(page, member(reply, "findings"));
}

void render_check(struct page *page, const json_t *ports)
{
	for (size_t i = 0; i < json_array_size(ports); i++)
		render_verdict(page, json_array_get(ports, i));
}
