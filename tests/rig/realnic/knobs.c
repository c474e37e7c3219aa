// SPDX-License-Identifier: MIT OR GPL-2.0
/* The files under /sys/class/net/IF/sim/ through which a test looks, counts and interferes. */
#include "realnic.h"

struct knob {
	struct device_attribute attr;
	size_t offset;
};

static u32 *knob_value(struct device *d, struct device_attribute *attr)
{
	return (void *)port_of(to_net_dev(d)) + container_of(attr, struct knob, attr)->offset;
}

static ssize_t knob_show(struct device *d, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", *knob_value(d, attr));
}

static ssize_t knob_store(struct device *d, struct device_attribute *attr, const char *buf,
			  size_t len)
{
	int err;

	count_knobs(port_of(to_net_dev(d)));
	err = kstrtou32(buf, 0, knob_value(d, attr));
	update_carrier(port_of(to_net_dev(d)));
	return err ?: len;
}

#define NUMBER(field) (at += sysfs_emit_at(buf, at, "%s %u\n", #field, hw->field))
#define TABLE(field) \
	do { \
		at += sysfs_emit_at(buf, at, #field); \
		for (i = 0; i < ARRAY_SIZE(hw->field); i++) \
			at += sysfs_emit_at(buf, at, " %u", hw->field[i]); \
		at += sysfs_emit_at(buf, at, "\n"); \
	} while (0)

/* A line per field of struct hardware: its name, then its numbers. */
static ssize_t hw_show(struct device *d, struct device_attribute *attr, char *buf)
{
	const struct hardware *hw = &port_of(to_net_dev(d))->hw;
	int i, at = 0;

	NUMBER(pfc);
	TABLE(prio_tc);
	TABLE(strict);
	TABLE(share);
	TABLE(group);
	TABLE(mbps);
	NUMBER(trust_dscp);
	TABLE(dscp);
	TABLE(prio_buffer);
	TABLE(buffer);
	TABLE(lossless);
	TABLE(headroom);
	NUMBER(pause_rx);
	NUMBER(pause_tx);
	NUMBER(storm_ms);
	NUMBER(agent);
	return at;
}
static DEVICE_ATTR_RO(hw);

static ssize_t module_store(struct device *d, struct device_attribute *attr, const char *buf,
			    size_t len)
{
	struct rig_port *p = port_of(to_net_dev(d));

	memcpy_and_pad(p->module, sizeof(p->module), buf, len, 0);
	return len;
}
static DEVICE_ATTR_WO(module);

#define KNOB(field) \
	(&(&(struct knob){ __ATTR(field, 0644, knob_show, knob_store), \
			   offsetof(struct rig_port, field) }) \
		  ->attr.attr)

static struct attribute *sim_attrs[] = {
	KNOB(writes),	   KNOB(commands),	KNOB(flaps),	       KNOB(drops),
	KNOB(flap_ms),	   KNOB(cable),		KNOB(delay_ms),	       KNOB(fail_count),
	KNOB(fail_errno),  KNOB(speed),		KNOB(port_number),     KNOB(kernel),
	KNOB(link_state),  KNOB(link_substate), KNOB(module_reads),    KNOB(pause_rate),
	KNOB(resume_rate), KNOB(pause_us_rate), KNOB(discards),	       KNOB(discard_priority),
	KNOB(looped),	   &dev_attr_hw.attr,	&dev_attr_module.attr, NULL,
};
const struct attribute_group rig_sim_group = { .name = "sim", .attrs = sim_attrs };
