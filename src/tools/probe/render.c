/* A sweep's result as text: each fault, what is left unknown, and what a probe can never prove. */
#include "tools/probe/sample.h"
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
	else if (json_array_size(member(result, "faults")) == 0 && !sweep_passed(result))
		text_add(&text,
			 "Random loss is not ruled out: only %lld probes in a row were answered, "
			 "and %d are needed. Either the far host limits ICMP, which calls for a "
			 "longer --timeout, or packets are lost in bursts.",
			 number_of(result, "arrived_in_a_row"), STREAK_NEEDED);
	if (text.len)
		page_paragraph(page, 0, STYLE_WARNING, text.s);
}

/* Returns the sum of the column that `key` names. */
static long long sum_of(const json_t *hops, const char *key)
{
	long long sum = 0;

	for (size_t i = 0; i < json_array_size(hops); i++)
		sum += number_of(json_array_get(hops, i), key);
	return sum;
}

static void render_hop(struct page *page, const json_t *hop, int width)
{
	long long lost = number_of(hop, "lost");
	long long counted = lost + number_of(hop, "answered");

	page_print(page, lost ? STYLE_WARNING : STYLE_PLAIN, "%3lld  %-*s %6lld %8lld %6lld %8s",
		   number_of(hop, "hop"), width,
		   member(hop, "address") ? string_of(hop, "address") : "(no answer)",
		   number_of(hop, "sent"), number_of(hop, "limited"), lost,
		   counted ? text_of("%.1f %%", 100 * (double)lost / (double)counted).s : "-");
	page_newline(page);
}

static void render_hops(struct page *page, const json_t *hops)
{
	size_t width = strlen("(no answer)");
	const json_t *hop;
	size_t i;

	if (json_array_size(hops) == 0)
		return;
	json_array_foreach(hops, i, hop)
		width = larger(width, strlen(string_of(hop, "address")));
	page_newline(page);
	page_print(page, STYLE_HEADING, "HOP  %-*s %6s %8s %6s %8s", (int)width, "ADDRESS", "SENT",
		   "LIMITED", "LOST", "LOSS");
	page_newline(page);
	json_array_foreach(hops, i, hop)
		render_hop(page, hop, (int)width);
	if (sum_of(hops, "limited"))
		page_paragraph(page, 0, STYLE_PLAIN,
			       "LIMITED counts the silences that a limit or filter on ICMP can "
			       "explain. They are not taken for loss.");
	if (sum_of(hops, "lost"))
		page_paragraph(
			page, 0, STYLE_PLAIN,
			"A probe also counts as lost if its answer is lost on the way back. A "
			"router's losses are a fault only if the far host has some too.");
}

/* Where one probe in n is lost, 3 n in a row arrive only once in 20 times. */
static void render_pass(struct page *page, const json_t *result)
{
	long long flows = number_of(result, "flows");
	long long streak = number_of(result, "arrived_in_a_row");

	page_paragraph(page, 0, STYLE_GOOD,
		       text_of("%lld of %lld flows arrive with their marks and at full size. %lld "
			       "probes in a row arrived, so the loss over all flows is very likely "
			       "below %.2g %%.",
			       flows, flows, streak, 300 / (double)streak)
			       .s);
}

void sweep_render(struct page *page, const json_t *result)
{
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
		render_pass(page, result);
	render_unknown(page, result);
	render_hops(page, member(result, "hops"));
	page_newline(page);
	page_paragraph(
		page, 0, STYLE_PLAIN,
		"This covers one direction, and only the paths that these flows took. It "
		"cannot prove that a switch pauses or marks under load, that VLAN priorities "
		"survive, or that a rule for RoCE's own UDP port does no harm.");
}
