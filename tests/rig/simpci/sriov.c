// SPDX-License-Identifier: MIT OR GPL-2.0
/* Making and removing a port's virtual functions. */
#include <linux/module.h>

#include "slot.h"

#define LINK_NAME_SIZE 20

static const char *link_name(const struct function *f, char *name)
{
	snprintf(name, LINK_NAME_SIZE, "virtfn%u", f->index);
	return name;
}

static int add_links(const struct function *f)
{
	struct kobject *port = &f->port->dev.parent->kobj, *own = &f->dev->dev.parent->kobj;
	char name[LINK_NAME_SIZE];
	int err = sysfs_create_link(own, port, "physfn");

	return err ?: sysfs_create_link(port, own, link_name(f, name));
}

/* The link in the other direction goes away with the function's own folder. */
static void remove_port_link(const struct function *f)
{
	char name[LINK_NAME_SIZE];

	sysfs_remove_link(&f->port->dev.parent->kobj, link_name(f, name));
}

/* As on real PCI, the links are there before the netdev is announced. */
static int add_function(struct net_device *port)
{
	struct slot *slot = slot_of(port);
	struct function *f = new_function(port, slot->nfunctions);
	int err;

	if (IS_ERR(f))
		return PTR_ERR(f);
	err = plug_function(f) ?: add_links(f);
	if (!err)
		err = register_netdevice(f->dev);
	if (err) {
		remove_port_link(f);
		simpci_unplug(f->dev);
		free_netdev(f->dev);
		return err;
	}
	list_add_tail(&f->node, &slot->functions);
	slot->nfunctions++;
	return 0;
}

/* They are unregistered together, since each call waits for the other processors. */
static void keep_functions(struct slot *slot, unsigned int count)
{
	LIST_HEAD(leaving);

	for (; slot->nfunctions > count; slot->nfunctions--) {
		struct function *f = list_last_entry(&slot->functions, struct function, node);

		list_del(&f->node);
		remove_port_link(f);
		unregister_netdevice_queue(f->dev, &leaving);
	}
	unregister_netdevice_many(&leaving);
}

/* Returns -EAGAIN if it added a function, and more may be needed. */
static int approach(const char *name, unsigned int count)
{
	struct net_device *port = __dev_get_by_name(&init_net, name);

	if (!port || !is_port(port))
		return -ENODEV;
	if (slot_of(port)->nfunctions < count)
		return add_function(port) ?: -EAGAIN;
	keep_functions(slot_of(port), count);
	return 0;
}

/* "NIC COUNT". The lock is dropped after each function, so that a daemon can look meanwhile. */
static int set_functions(const char *arg, const struct kernel_param *kp)
{
	char name[IFNAMSIZ];
	unsigned int count;
	int err;

	if (sscanf(arg, "%15s %u", name, &count) != 2 || count > MAX_FUNCTIONS)
		return -EINVAL;
	do {
		rtnl_lock();
		err = approach(name, count);
		rtnl_unlock();
		cond_resched();
	} while (err == -EAGAIN);
	return err;
}
module_param_call(functions, set_functions, NULL, NULL, 0200);

static int port_changed(struct notifier_block *block, unsigned long event, void *info)
{
	struct net_device *dev = netdev_notifier_info_to_dev(info);
	struct function *f;

	if (!is_port(dev))
		return NOTIFY_DONE;
	/* The event alone does not tell, since a move to another namespace sends it too. */
	if (event == NETDEV_UNREGISTER && dev->reg_state == NETREG_UNREGISTERING)
		keep_functions(slot_of(dev), 0);
	list_for_each_entry(f, &slot_of(dev)->functions, node) follow_port(f);
	return NOTIFY_DONE;
}

static int __init simpci_init(void)
{
	static struct notifier_block notifier = { .notifier_call = port_changed };

	return register_netdevice_notifier(&notifier);
}
module_init(simpci_init);

MODULE_DESCRIPTION("Parent devices and virtual functions for virtual NICs");
MODULE_LICENSE("Dual MIT/GPL");
