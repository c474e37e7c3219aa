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
	[DEVICE_ID] = LINK_FILE(device, "0x1750"),
	[CORRECTABLE] = LINK_FILE(aer_dev_correctable, "TOTAL_ERR_COR 0"),
	[NONFATAL] = LINK_FILE(aer_dev_nonfatal, "TOTAL_ERR_NONFATAL 0"),
	[FATAL] = LINK_FILE(aer_dev_fatal, "TOTAL_ERR_FATAL 0"),
	[IOMMU_TYPE] = LINK_FILE(type, "identity"),
};

static int file_of(struct device_attribute *attr)
{
	return container_of(attr, struct link_attribute, attr) - link_files;
}

static char *link_text(struct device *d, struct device_attribute *attr)
{
	struct slot *slot = dev_get_platdata(d);

	return slot->link[file_of(attr)];
}

/* Both ends of a link show the same state, until a test writes to the upper one. */
static ssize_t link_show(struct device *d, struct device_attribute *attr, char *buf)
{
	const struct slot *slot = dev_get_platdata(d);
	const char *text = link_text(d, attr);

	if (!*text && slot->below)
		text = slot->below->link[file_of(attr)];
	return sysfs_emit(buf, "%s%s\n", strncmp(text, "TOTAL", 5) ? "" : "Undefined 0\n", text);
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

/* As on real PCI, only CAP_SYS_ADMIN reads beyond the header. */
static ssize_t config_show(struct device *d, struct device_attribute *attr, char *buf)
{
	const struct slot *slot = dev_get_platdata(d);

	memcpy(buf, slot->config, CONFIG_SIZE);
	return capable(CAP_SYS_ADMIN) ? CONFIG_SIZE : 64;
}

static ssize_t config_store(struct device *d, struct device_attribute *attr, const char *buf,
			    size_t len)
{
	struct slot *slot = dev_get_platdata(d);

	memcpy_and_pad(slot->config, CONFIG_SIZE, buf, len, 0);
	return len;
}
static DEVICE_ATTR_RW(config);

#define FILE(index) &link_files[index].attr.attr

static struct attribute *link_attrs[] = { FILE(CURRENT_SPEED), FILE(MAX_SPEED), FILE(CURRENT_WIDTH),
					  FILE(MAX_WIDTH), NULL };
static struct attribute *pci_attrs[] = { FILE(DEVICE_ID), FILE(CORRECTABLE),	 FILE(NONFATAL),
					 FILE(FATAL),	  &dev_attr_config.attr, NULL };
static struct attribute *iommu_attrs[] = { FILE(IOMMU_TYPE), NULL };
static struct attribute *sriov_attrs[] = { &dev_attr_sriov_numvfs.attr, NULL };
static const struct attribute_group link_group = { .attrs = link_attrs };
static const struct attribute_group pci_group = { .attrs = pci_attrs };
static const struct attribute_group iommu_group = { .name = "iommu_group", .attrs = iommu_attrs };
static const struct attribute_group sriov_group = { .attrs = sriov_attrs };

const struct attribute_group *port_groups[] = { &link_group, &pci_group, &iommu_group, &sriov_group,
						NULL };
const struct attribute_group *bridge_groups[] = { &link_group, &pci_group, NULL };
const struct attribute_group *function_groups[] = { &link_group, NULL };
