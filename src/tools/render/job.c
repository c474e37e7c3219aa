/* What a port has counted during a job, in the manner of `perf stat`. */
#include "core/model/rdma_traffic.h"
#include "tools/render/render.h"

#define NUMBER_WIDTH 20
#define REMARK_COLUMN 47

/* An optional row is left out where it is 0 or not counted. */
static const struct row {
	const char *title;
	enum counter counter;
	bool optional;
} rows[] = {
	{ "RDMA bytes sent", COUNTER_RDMA_BYTES_SENT },
	{ "RDMA bytes received", COUNTER_RDMA_BYTES_RECEIVED },
	{ "RDMA packets sent", COUNTER_RDMA_PACKETS_SENT },
	{ "pauses received", COUNTER_PAUSES_RECEIVED },
	{ "microseconds paused", COUNTER_PAUSED_US, true },
	{ "pauses sent", COUNTER_PAUSES_SENT },
	{ "CNPs received", COUNTER_CNP_RECEIVED },
	{ "CNPs sent", COUNTER_CNP_SENT },
	{ "discards", COUNTER_DISCARDS },
	{ "retransmissions", COUNTER_RETRANSMISSIONS },
	{ "ACK timeouts", COUNTER_ACK_TIMEOUTS, true },
	{ "CRC errors", COUNTER_CRC_ERRORS, true },
	{ "uncorrectable FEC blocks", COUNTER_FEC_UNCORRECTABLE, true },
	{ "PCIe stalls", COUNTER_PCIE_STALLS, true },
	{ "corrected PCIe errors", COUNTER_PCIE_CORRECTED, true },
	{ "uncorrected PCIe errors", COUNTER_PCIE_UNCORRECTED, true },
};

static struct text with_commas(uint64_t number)
{
	struct text digits = text_of("%ju", (uintmax_t)number);
	struct text text = { 0 };

	for (size_t i = 0; i < digits.len; i++)
		text_add(&text, "%s%c", i > 0 && (digits.len - i) % 3 == 0 ? "," : "", digits.s[i]);
	return text;
}

static bool was_reset(const struct counters *counters, enum counter counter)
{
	for (unsigned slot = 0; slot < COUNTER_SLOTS; slot++) {
		if (counters->latest.has[counter] & BIT(slot) &&
		    counters->latest.value[counter][slot] < counters->previous.value[counter][slot])
			return true;
	}
	return false;
}

static void render_row(struct page *page, const struct counters *counters, const struct row *row)
{
	uint64_t growth = counters_total_growth(counters, row->counter);
	struct text number = with_commas(growth);

	if (row->optional && !growth)
		return;
	if (!(counters->latest.has[row->counter] & counters->previous.has[row->counter]))
		number = text_of("<not counted>");
	else if (was_reset(counters, row->counter))
		number = text_of("<was reset>");
	page_print(page, STYLE_PLAIN, "%*s  %s", NUMBER_WIDTH, number.s, row->title);
	page_newline(page);
}

static void render_priorities(struct page *page, const struct counters *counters, uint8_t lossless)
{
	for_each_priority(p) {
		uint64_t bytes = counters_growth(counters, COUNTER_BYTES_SENT, p);

		if (!bytes)
			continue;
		page_print(page, STYLE_PLAIN, "%*s  bytes sent on priority %u", NUMBER_WIDTH,
			   with_commas(bytes).s, p);
		page_tab(page, REMARK_COLUMN);
		page_print(page, STYLE_PLAIN, "# %s, RDMA or not",
			   lossless & BIT(p) ? "lossless" : "lossy");
		page_newline(page);
	}
}

static struct text describe_fate(const struct reported_port *port, const struct counters *counters)
{
	uint8_t lossless = port->nic.pfc;
	struct rdma_traffic traffic = rdma_traffic_of(
		counters, (uint8_t)(lossless ? lossless : BIT(port->roce.place.priority)));

	if (was_reset(counters, COUNTER_RDMA_PACKETS_SENT))
		return text_of("The counters were reset meanwhile, so where the RDMA traffic went "
			       "is unknown.");
	switch (traffic.fate) {
	case RDMA_UNCOUNTED:
		return text_of(
			"This NIC does not count RDMA traffic, so where that went is unknown.");
	case RDMA_IDLE:
		return text_of("No RDMA traffic was sent.");
	case RDMA_UNPLACED:
		return text_of("This NIC does not count by priority, so the RDMA traffic's "
			       "priority is unknown. The switch's counters can tell.");
	case RDMA_LOOPED:
		return text_of("The RDMA traffic did not leave by this port, so it proves nothing "
			       "of the link.");
	case RDMA_STRAYED:
		return text_of("%u %% of the RDMA traffic went on the lossy priority %u, and not "
			       "on priority %u. A program has ignored the traffic class in the "
			       "job's variables, or another job uses the port.",
			       traffic.percent, traffic.priority, port->roce.place.priority);
	case RDMA_EXPECTED:
		break;
	}
	return text_of("The RDMA traffic went on %spriority %u.", lossless ? "the lossless " : "",
		       traffic.priority);
}

void render_job_counters(struct page *page, const struct reported_port *port, const json_t *before,
			 const json_t *after)
{
	const struct counters counters = { reported_counters(after), reported_counters(before) };

	page_print(page, STYLE_HEADING, " %s%s", port->name,
		   *port->roce.rdma_device ? text_of(" (%s)", port->roce.rdma_device).s : "");
	page_newline(page);
	for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++)
		render_row(page, &counters, row);
	render_priorities(page, &counters, port->nic.pfc);
	page_paragraph(page, 3, STYLE_PLAIN, describe_fate(port, &counters).s);
	page_newline(page);
}
