/* Findings, each with its evidence and its fix. */
#include "render/render.h"

static void render_findings(struct page *page, const json_t *findings)
{
	const json_t *finding;
	size_t i;

	json_array_foreach(findings, i, finding) {
		const char *severity = string_of(finding, "severity");

		page_tab(page, 2);
		if (flag_of(finding, "accepted"))
			page_print(page, STYLE_PLAIN, "accepted");
		else
			page_print(page, strcmp(severity, "error") == 0 ? STYLE_BAD : STYLE_WARNING,
				   "%s", severity);
		page_print(page, STYLE_HEADING, " %s", string_of(finding, "id"));
		page_newline(page);
		page_paragraph(page, 4, STYLE_PLAIN, string_of(finding, "evidence"));
		page_tab(page, 4);
		page_print(page, STYLE_PLAIN, "Fix:");
		page_paragraph(page, 9, STYLE_PLAIN, string_of(finding, "fix"));
	}
}

void render_verdict(struct page *page, const json_t *port)
{
	size_t errors = count_findings(port, LEVEL_ERROR);
	size_t warnings = count_findings(port, LEVEL_WARNING);
	const json_t *dscp = member(port, "dscp");

	page_print(page, STYLE_HEADING, "%s: ", string_of(port, "name"));
	if (errors)
		page_print(page, STYLE_BAD, "%zu error%s%s", errors, errors == 1 ? "" : "s",
			   warnings ? ", " : "");
	if (warnings)
		page_print(page, STYLE_WARNING, "%zu warning%s", warnings,
			   warnings == 1 ? "" : "s");
	if (!errors && !warnings && json_array_size(member(port, "findings")) > 0)
		page_print(page, STYLE_GOOD, "%sonly findings that the policy accepts",
			   flag_of(port, "settled") ? "ok, " : "not settled yet; ");
	else if (!errors && !warnings)
		page_print(page, STYLE_GOOD, "%s",
			   flag_of(port, "settled") ? "ok, no findings"
						    : "no findings so far, but not settled yet");
	page_newline(page);
	if (flag_of(dscp, "lossless"))
		page_paragraph(page, 2, STYLE_PLAIN, string_of(dscp, "path"));
	render_findings(page, member(port, "findings"));
}

void render_check(struct page *page, const json_t *ports)
{
	for (size_t i = 0; i < json_array_size(ports); i++)
		render_verdict(page, json_array_get(ports, i));
}
