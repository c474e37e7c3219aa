// SPDX-License-Identifier: MIT OR GPL-2.0
/* The files under /sys/class/infiniband/DEV/sim/ through which a test looks and interferes. */
#include "simrdma.h"

static struct simrdma *owner_of(struct device *d)
{
	return sim_of(rdma_device_to_ibdev(d));
}

static ssize_t hw_show(struct device *d, struct device_attribute *attr, char *buf)
{
	const struct simrdma *sim = owner_of(d);
	const struct value *values = sim->model->values;
	int i, at = 0;

	for (i = 0; values && values[i].name; i++)
		at += sysfs_emit_at(buf, at, "%s %d\n", values[i].name, sim->hw[i]);
	return at;
}
static DEVICE_ATTR_RO(hw);

static ssize_t writes_show(struct device *d, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", atomic_read(&owner_of(d)->writes));
}
static DEVICE_ATTR_RO(writes);

static ssize_t count_store(struct device *d, struct device_attribute *attr, const char *buf,
			   size_t len)
{
	char name[40];
	u64 count;

	if (sscanf(buf, "%39s %llu", name, &count) != 2)
		return -EINVAL;
	return set_counter(owner_of(d), name, count) ?: len;
}
static DEVICE_ATTR_WO(count);

static ssize_t down_show(struct device *d, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", owner_of(d)->held_down);
}

static ssize_t down_store(struct device *d, struct device_attribute *attr, const char *buf,
			  size_t len)
{
	struct simrdma *sim = owner_of(d);
	int err = kstrtobool(buf, &sim->held_down);

	mutex_lock(&devices_lock);
	/* The core takes no events from a device that is still arriving or already leaving. */
	if (!list_empty(&sim->node))
		announce_state(sim);
	mutex_unlock(&devices_lock);
	return err ?: len;
}
static DEVICE_ATTR_RW(down);

static struct attribute *sim_attrs[] = {
	&dev_attr_hw.attr, &dev_attr_writes.attr, &dev_attr_count.attr, &dev_attr_down.attr, NULL,
};
const struct attribute_group sim_group = { .name = "sim", .attrs = sim_attrs };
