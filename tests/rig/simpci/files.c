// SPDX-License-Identifier: MIT OR GPL-2.0
/* The files of a parent device. Unlike on real PCI, a test can write those of the link. */
#include "slot.h"

struct link_attribute {
	struct device_attribute attr;
	const char *initial;
};

static ssize_t link_show(struct device *d, struct device_attribute *attr, char *buf);
static ssize_t link_store(struct device *d, struct device_attribute *attr, const char *buf,
			  size_t len);

#define LINK_FILE(name, initial) \
	{ \
		__ATTR(name, 0644, link_show, link_store), initial \
	}

static struct link_attribute link_files[NLINK_FILES] = {
	[CURRENT_SPEED] = LINK_FILE(current_link_speed, "16.0 GT/s PCIe"),
	[MAX_SPEED] = LINK_FILE(max_link_speed, "16.0 GT/s PCIe"),
	[CURRENT_WIDTH] = LINK_FILE(current_link_width, "16"),
	[MAX_WIDTH] = LINK_FILE(max_link_width, "16"),
};

static char *link_text(struct device *d, struct device_attribute *attr)
{
	struct slot *slot = dev_get_platdata(d);

	return slot->link[container_of(attr, struct link_attribute, attr) - link_files];
}

static ssize_t link_show(struct device *d, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", link_text(d, attr));
}

static ssize_t link_store(struct device *d, struct device_attribute *attr, const char *buf,
			  size_t len)
{
	size_t size = strcspn(buf, "\n") + 1;

	if (size > LINK_TEXT_SIZE)
		return -EINVAL;
	strscpy(link_text(d, attr), buf, size);
	return len;
}

void train_link(struct slot *slot)
{
	int i;

	for (i = 0; i < NLINK_FILES; i++)
		strscpy(slot->link[i], link_files[i].initial, LINK_TEXT_SIZE);
}

static ssize_t sriov_numvfs_show(struct device *d, struct device_attribute *attr, char *buf)
{
	const struct slot *slot = dev_get_platdata(d);

	return sysfs_emit(buf, "%u\n", slot->nfunctions);
}
static DEVICE_ATTR_RO(sriov_numvfs);

static struct attribute *link_attrs[] = {
	&link_files[CURRENT_SPEED].attr.attr,
	&link_files[MAX_SPEED].attr.attr,
	&link_files[CURRENT_WIDTH].attr.attr,
	&link_files[MAX_WIDTH].attr.attr,
	NULL,
};
static struct attribute *sriov_attrs[] = { &dev_attr_sriov_numvfs.attr, NULL };
static const struct attribute_group link_group = { .attrs = link_attrs };
static const struct attribute_group sriov_group = { .attrs = sriov_attrs };

const struct attribute_group *port_groups[] = { &link_group, &sriov_group, NULL };
const struct attribute_group *function_groups[] = { &link_group, NULL };
