/* `dcbctl counters`. A priority's counter that is 0 is shown only if the priority is lossless. */
#include "tools/render/render.h"

static void render_row(struct page *page, const char *name, const char *priority,
		       const json_t *total, const json_t *rate)
{
	page_print(page, STYLE_PLAIN, "  %-26s %8s %22lld", name, priority,
		   json_integer_value(total));
	if (rate)
		page_print(page, STYLE_PLAIN, " %18.1f", json_number_value(rate));
	page_newline(page);
}

static struct text priority_cell(const json_t *row)
{
	return member(row, "priority") ? text_of("%lld", number_of(row, "priority"))
				       : text_of("all");
}

static void render_port(struct page *page, const struct reported_port *port)
{
	static const char *const lldp[] = { "frames_out",	"frames_in",
					    "frames_discarded", "frames_in_errors",
					    "tlvs_discarded",	"tlvs_unrecognized",
					    "ageouts" };
	const json_t *row;
	uint8_t lossless = port->nic.pfc;
	size_t i;

	page_print(page, STYLE_HEADING, "%-28.28s %8s %22s %18s", port->name, "PRIORITY", "TOTAL",
		   "PER SECOND");
	page_newline(page);
	json_array_foreach(member(port->json, "counters"), i, row) {
		const json_t *priority = member(row, "priority");

		if (!priority || number_of(row, "total") > 0 ||
		    lossless & BIT(number_of(row, "priority") & 7))
			render_row(page, string_of(row, "name"), priority_cell(row).s,
				   member(row, "total"), member(row, "rate"));
	}
	for (i = 0; i < COUNT_OF(lldp); i++)
		render_row(page, text_of("lldp_%s", lldp[i]).s, "-",
			   member(member(port->json, "lldp"), lldp[i]), NULL);
	if (json_array_size(member(port->json, "counters")) == 0 && !lossless)
		page_paragraph(
			page, 2, STYLE_PLAIN,
			port->has_nic
				? "The NIC's counters are read only where PFC is on or RoCE runs."
				: "There is no NIC.");
}

void render_counters(struct page *page, const json_t *ports)
{
	render_each(page, ports, render_port);
}

static void render_port_since(struct page *page, const struct reported_port *port)
{
	const json_t *row;
	size_t shown = 0;
	size_t i;

	page_print(
		page, STYLE_HEADING, "%-28.28s %8s %22s", port->name, "PRIORITY",
		member(port->json, "seconds")
			? text_of("IN %.0f S", json_number_value(member(port->json, "seconds"))).s
			: "SINCE THEN");
	page_newline(page);
	json_array_foreach(member(port->json, "counters"), i, row) {
		bool unknown = !member(row, "delta") && number_of(row, "total") > 0;

		if (!unknown && number_of(row, "delta") == 0 && !flag_of(row, "reset"))
			continue;
		shown++;
		page_print(page, STYLE_PLAIN, "  %-26s %8s %22s%s", string_of(row, "name"),
			   priority_cell(row).s,
			   unknown ? "not counted then"
				   : text_of("%lld", number_of(row, "delta")).s,
			   flag_of(row, "reset") ? " or more; it was reset" : "");
		page_newline(page);
	}
	if (shown == 0)
		page_paragraph(page, 2, STYLE_PLAIN,
			       json_array_size(member(port->json, "counters"))
				       ? "No counter has grown."
				       : "The port has no counters.");
}

void render_counters_since(struct page *page, const json_t *ports)
{
	render_each(page, ports, render_port_since);
}
