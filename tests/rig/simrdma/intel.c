// SPDX-License-Identifier: MIT OR GPL-2.0
/* irdma/DEV/ in configfs, as Intel's own driver has it. */
#include "simrdma.h"

static ssize_t show_flag(struct simrdma *sim, const char *name, char *buf)
{
	return sprintf(buf, "%d\n", read_value(sim, name));
}

static int store_flag(struct simrdma *sim, const char *name, const char *buf)
{
	bool on;

	return kstrtobool(buf, &on) ?: write_value(sim, name, on);
}

VENDOR_FILE(roce_dcqcn_enable, show_flag, store_flag);

static struct configfs_attribute *attrs[] = { &roce_dcqcn_enable_file.attr, NULL };
static const struct config_item_type files = { .ct_owner = THIS_MODULE, .ct_attrs = attrs };

struct subsystem intel_subsystem = { .name = "irdma", .files = &files };
