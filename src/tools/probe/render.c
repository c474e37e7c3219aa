/* A sweep's result as text: each fault, what is left unknown, and what a probe can never prove. */
#include "tools/probe/sweep.h"

static void render_unknown(struct page *page, const json_t *result)
{
	long long flows = number_of(result, "flows");
	long long unknown = flows - number_of(result, "judged");
	struct text text = { 0 };

	if (member(result, "stopped"))
		text_add(&text, "The probe stopped early, because %s. ",
			 string_of(result, "stopped"));
	if (!flag_of(result, "answered"))
		text_add(&text,
			 "%s never answered. It is down or unreachable, or it filters UDP port "
			 "33434 or ICMP, so nothing is known of what reaches it.",
			 string_of(result, "destination"));
	else if (unknown > 0)
		text_add(&text, "%lld of %lld flows could not be judged%s.", unknown, flows,
			 member(result, "stopped") ? "" : ", because too few answers came");
	if (text.len)
		page_paragraph(page, 0, STYLE_WARNING, text.s);
}

void sweep_render(struct page *page, const json_t *result)
{
	long long flows = number_of(result, "flows");
	const json_t *fault;
	size_t i;

	page_paragraph(
		page, 0, STYLE_HEADING,
		text_of("From %s on %s to %s, with DSCP %lld, the CNP's DSCP %lld, and packets "
			"of up to %lld octets:",
			string_of(result, "source"), string_of(result, "interface"),
			string_of(result, "destination"), number_of(result, "dscp"),
			number_of(result, "cnp_dscp"), number_of(result, "packet_size"))
			.s);
	json_array_foreach(member(result, "faults"), i, fault) {
		page_print(page, STYLE_BAD, "%zu of %lld flows: %s",
			   json_array_size(member(fault, "source_ports")),
			   number_of(result, "tried"), string_of(fault, "message"));
		page_newline(page);
	}
	if (sweep_passed(result))
		page_paragraph(
			page, 0, STYLE_GOOD,
			text_of("%lld of %lld flows arrive with their marks and at full size.",
				flows, flows)
				.s);
	render_unknown(page, result);
	page_newline(page);
	page_paragraph(
		page, 0, STYLE_PLAIN,
		"This covers one direction, and only the paths that these flows took. It "
		"cannot prove that a switch pauses or marks under load, that VLAN priorities "
		"survive, or that a rule for RoCE's own UDP port does no harm.");
}
