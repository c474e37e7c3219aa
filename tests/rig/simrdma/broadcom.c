// SPDX-License-Identifier: MIT OR GPL-2.0
/* bnxt_re/DEV/ports/1/cc/ in configfs, as Broadcom's own driver has it. */
#include "simrdma.h"

static ssize_t show_hex(struct simrdma *sim, const char *name, char *buf)
{
	return sprintf(buf, "%#x\n", read_value(sim, name));
}

static int store_hex(struct simrdma *sim, const char *name, const char *buf)
{
	unsigned int number;

	return sscanf(buf, "%x", &number) == 1 ? write_value(sim, name, number) : -EINVAL;
}

/* Firmware with service profiles takes the priorities from the DCB tables instead. */
static int store_priority(struct simrdma *sim, const char *name, const char *buf)
{
	return sim->model->service_profile ? -EINVAL : store_hex(sim, name, buf);
}

/* A line of the report. Its value is a decimal number unless there are words for it. */
static const struct line {
	const char *label, *value;
	const char *words[3];
	bool needs_ecn;
} report[] = {
	{ "ecn status (ecn_enable)\t\t\t\t\t", "ecn_enable", { "Disabled", "Enabled", "Enabled" } },
	{ "ecn marking (ecn_marking)\t\t\t\t", "ecn_marking", { "Not-ECT", "ECT(1)", "ECT(0)" } },
	{ "congestion control mode (cc_mode)\t\t\t", "cc_mode", { "DCQCN-D", "DCQCN-P" } },
	{ "send priority vlan (VLAN 0)\t\t\t\t",
	  "disable_prio_vlan_tx",
	  { "Enabled", "Disabled" } },
	{ "roce prio (roce_prio)\t\t\t\t\t", "roce_prio" },
	{ "roce dscp (roce_dscp)\t\t\t\t\t", "roce_dscp" },
	{ "cnp prio (cnp_prio)\t\t\t\t\t", "cnp_prio", .needs_ecn = true },
	{ "cnp dscp (cnp_dscp)\t\t\t\t\t", "cnp_dscp", .needs_ecn = true },
};

static int print_line(const struct simrdma *sim, const struct line *line, char *buf)
{
	int number = hardware_value(sim, line->value);

	if (line->needs_ecn && !hardware_value(sim, "ecn_enable"))
		return 0;
	if (line->words[0])
		return sprintf(buf, "%s: %s\n", line->label, line->words[min(number, 2)]);
	return sprintf(buf, "%s: %d\n", line->label, number);
}

static ssize_t show_report(struct simrdma *sim, const char *name, char *buf)
{
	int i, at = 0;

	for (i = 0; i < ARRAY_SIZE(report); i++)
		at += print_line(sim, &report[i], buf + at);
	/* Only Thor and later have this line. */
	return at + sprintf(buf + at, "cnp header ecn status (cnp_ecn)\t\t\t\t: Not-ECT\n");
}

/* Any other number is accepted, and does nothing. */
static int commit(struct simrdma *sim, const char *name, const char *buf)
{
	unsigned int number;

	if (sscanf(buf, "%x", &number) == 1 && number == 1)
		memcpy(sim->hw, sim->copy, sizeof(sim->hw));
	return 0;
}

VENDOR_FILE(ecn_enable, show_hex, store_hex);
VENDOR_FILE(ecn_marking, show_hex, store_hex);
VENDOR_FILE(cc_mode, show_hex, store_hex);
VENDOR_FILE(roce_dscp, show_hex, store_hex);
VENDOR_FILE(roce_prio, show_hex, store_priority);
VENDOR_FILE(cnp_dscp, show_hex, store_hex);
VENDOR_FILE(cnp_prio, show_hex, store_priority);
VENDOR_FILE(disable_prio_vlan_tx, show_hex, store_hex);
VENDOR_FILE(apply, show_report, commit);

static struct configfs_attribute *attrs[] = {
	&ecn_enable_file.attr, &ecn_marking_file.attr,
	&cc_mode_file.attr,    &roce_dscp_file.attr,
	&roce_prio_file.attr,  &cnp_dscp_file.attr,
	&cnp_prio_file.attr,   &disable_prio_vlan_tx_file.attr,
	&apply_file.attr,      NULL,
};
static const struct config_item_type files = { .ct_owner = THIS_MODULE, .ct_attrs = attrs };
static const char *const path[] = { "ports", __stringify(PORT), "cc" };

struct subsystem broadcom_subsystem = {
	.name = "bnxt_re", .path = path, .depth = ARRAY_SIZE(path), .files = &files
};
