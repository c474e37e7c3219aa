// SPDX-License-Identifier: MIT OR GPL-2.0
/* Parent devices and their addresses. */
#include <linux/platform_device.h>

#include "slot.h"

#define FIRST_BUS 0x5e
/* A port's domain is followed by those of its functions, and the last is for far ends. */
#define DOMAINS_PER_PORT 16

static struct ida numbers[SIMPCI_ENDS] = { IDA_INIT(numbers[0]), IDA_INIT(numbers[1]) };

static int add_parent(struct net_device *dev, const struct slot *slot)
{
	struct platform_device *parent;
	char address[16];
	int err;

	snprintf(address, sizeof(address), "%04x:%02x:%02x.%x", slot->domain, slot->bus,
		 slot->devfn / 8, slot->devfn % 8);
	parent = platform_device_alloc(address, PLATFORM_DEVID_NONE);
	if (!parent)
		return -ENOMEM;
	parent->dev.groups = slot->numbers ? port_groups : function_groups;
	err = platform_device_add_data(parent, slot, sizeof(*slot)) ?: platform_device_add(parent);
	if (err) {
		platform_device_put(parent);
		return err;
	}
	SET_NETDEV_DEV(dev, &parent->dev);
	INIT_LIST_HEAD(&slot_of(dev)->functions);
	train_link(slot_of(dev));
	/* The kernel calls this once nothing holds the netdev, so an RDMA device is gone by then.
	 */
	dev->priv_destructor = simpci_unplug;
	return 0;
}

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
	struct ida *pool;
	int number;

	if (!dev->dev.parent)
		return;
	pool = slot_of(dev)->numbers;
	number = slot_of(dev)->number;
	platform_device_unregister(to_platform_device(dev->dev.parent));
	SET_NETDEV_DEV(dev, NULL);
	if (pool)
		ida_free(pool, number);
}
EXPORT_SYMBOL(simpci_unplug);

bool is_port(const struct net_device *dev)
{
	return dev->priv_destructor == simpci_unplug && dev->dev.parent && slot_of(dev)->numbers;
}
