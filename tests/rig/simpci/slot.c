// SPDX-License-Identifier: MIT OR GPL-2.0
/* Parent devices and their addresses. */
#include <linux/platform_device.h>

#include "slot.h"

#define FIRST_BUS 0x5e
/* A port's domain is followed by those of its functions, and the last is for far ends. */
#define DOMAINS_PER_PORT 16

static struct ida numbers[SIMPCI_ENDS] = { IDA_INIT(numbers[0]), IDA_INIT(numbers[1]) };

static struct device *add_device(const struct slot *slot, unsigned int devfn, struct device *above,
				 const struct attribute_group **groups)
{
	struct platform_device *device;
	char address[16];

	snprintf(address, sizeof(address), "%04x:%02x:%02x.%x", slot->domain, slot->bus, devfn / 8,
		 devfn % 8);
	device = platform_device_alloc(address, PLATFORM_DEVID_NONE);
	if (!device)
		return NULL;
	device->dev.parent = above;
	device->dev.groups = groups;
	if (platform_device_add_data(device, slot, sizeof(*slot)) || platform_device_add(device)) {
		platform_device_put(device);
		return NULL;
	}
	train_link(dev_get_platdata(&device->dev));
	return &device->dev;
}

static void join(struct device *above, struct device *below)
{
	struct slot *slot = dev_get_platdata(above);

	slot->below = dev_get_platdata(below);
	slot->link[CURRENT_SPEED][0] = slot->link[CURRENT_WIDTH][0] = '\0';
}

static int add_parent(struct net_device *dev, const struct slot *slot)
{
	struct device *above = NULL, *parent;
	int bridges = slot->numbers == &numbers[SIMPCI_NIC] ? NBRIDGES : 0;

	while (bridges)
		above = add_device(slot, 8 * bridges--, above, bridge_groups);
	parent =
		add_device(slot, slot->devfn, above, slot->numbers ? port_groups : function_groups);
	if (!parent)
		return -ENOMEM;
	if (above) {
		join(above, parent);
		join(above->parent->parent, above->parent);
	}
	SET_NETDEV_DEV(dev, parent);
	INIT_LIST_HEAD(&slot_of(dev)->functions);
	/* The kernel calls this once nothing holds the netdev, so an RDMA device is gone by then.
	 */
	dev->priv_destructor = simpci_unplug;
	return 0;
}

void simpci_set_id(struct net_device *dev, const char *id)
{
	strscpy(slot_of(dev)->link[DEVICE_ID], id, LINK_TEXT_SIZE);
}
EXPORT_SYMBOL(simpci_set_id);

/* The lowest free number is taken, so that a test's first NIC always has the same address. */
int simpci_plug(struct net_device *dev, enum simpci_end end)
{
	struct slot slot = { .numbers = &numbers[end], .devfn = 1 };
	int err;

	slot.number = ida_alloc(slot.numbers, GFP_KERNEL);
	if (slot.number < 0)
		return slot.number;
	slot.bus = (FIRST_BUS + slot.number) % 256;
	slot.domain = slot.number / 256 * DOMAINS_PER_PORT;
	if (end == SIMPCI_SWITCH)
		slot.domain += DOMAINS_PER_PORT - 1;
	err = add_parent(dev, &slot);
	if (err)
		ida_free(slot.numbers, slot.number);
	return err;
}
EXPORT_SYMBOL(simpci_plug);

int plug_function(struct function *f)
{
	const struct slot *port = slot_of(f->port);
	const struct slot slot = { .domain = port->domain + 1 + f->index / 256,
				   .bus = port->bus,
				   .devfn = f->index % 256 };

	return add_parent(f->dev, &slot);
}

void simpci_unplug(struct net_device *dev)
{
	struct device *device, *above;
	struct ida *pool;
	int number;

	if (!dev->dev.parent)
		return;
	pool = slot_of(dev)->numbers;
	number = slot_of(dev)->number;
	for (device = dev->dev.parent; dev_get_platdata(device); device = above) {
		above = device->parent;
		platform_device_unregister(to_platform_device(device));
	}
	SET_NETDEV_DEV(dev, NULL);
	if (pool)
		ida_free(pool, number);
}
EXPORT_SYMBOL(simpci_unplug);

bool is_port(const struct net_device *dev)
{
	return dev->priv_destructor == simpci_unplug && dev->dev.parent && slot_of(dev)->numbers;
}
