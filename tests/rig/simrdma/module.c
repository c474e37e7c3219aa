// SPDX-License-Identifier: MIT OR GPL-2.0
/* Making and removing devices, at a test's request or when their netdev goes away. */
#include "simrdma.h"

static struct subsystem *const subsystems[] = { &broadcom_subsystem, &intel_subsystem };

/*
 * The list changes only under both locks, so either is enough to read it. The outer one is held
 * while the RDMA core and configfs are called. They may wait for a handler that needs the inner
 * one.
 */
static DEFINE_MUTEX(changes_lock);
DEFINE_MUTEX(devices_lock);
static LIST_HEAD(devices);

struct simrdma *find_device(const char *name)
{
	struct simrdma *sim;

	list_for_each_entry(sim, &devices, node)
	{
		if (sysfs_streq(name, dev_name(&sim->ib.dev)))
			return sim;
	}
	return NULL;
}

static bool is_needed(const struct subsystem *subsystem)
{
	struct simrdma *sim;

	list_for_each_entry(sim, &devices, node)
	{
		if (sim->model->configfs == subsystem)
			return true;
	}
	return false;
}

/* A vendor's folder would otherwise tell later tests that its driver is loaded. */
static void withdraw_unneeded(void)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(subsystems); i++) {
		if (!is_needed(subsystems[i]))
			withdraw_subsystem(subsystems[i]);
	}
}

static int insert(const char *name, struct net_device *netdev, const struct model *model)
{
	int err = model->configfs ? offer_subsystem(model->configfs) : 0;
	struct simrdma *sim = err ? ERR_PTR(err) : create_device(name, netdev, model);

	if (IS_ERR(sim)) {
		withdraw_unneeded();
		return PTR_ERR(sim);
	}
	mutex_lock(&devices_lock);
	list_add_tail(&sim->node, &devices);
	announce_state(sim);
	mutex_unlock(&devices_lock);
	return 0;
}

static void drop(struct simrdma *sim)
{
	mutex_lock(&devices_lock);
	list_del_init(&sim->node);
	mutex_unlock(&devices_lock);
	withdraw_unneeded();
	destroy_device(sim);
}

/* "DEV NETDEV MODEL" */
static int add_device(const char *arg, const struct kernel_param *kp)
{
	char name[IB_DEVICE_NAME_MAX], netdev_name[IFNAMSIZ], model_name[16];
	const struct model *model;
	struct net_device *netdev;
	int err;

	if (sscanf(arg, "%63s %15s %15s", name, netdev_name, model_name) != 3)
		return -EINVAL;
	model = find_model(model_name);
	if (!model)
		return -EINVAL;
	netdev = dev_get_by_name(current->nsproxy->net_ns, netdev_name);
	if (!netdev)
		return -ENODEV;
	mutex_lock(&changes_lock);
	err = find_device(name) ? -EEXIST : insert(name, netdev, model);
	mutex_unlock(&changes_lock);
	dev_put(netdev);
	return err;
}
module_param_call(add, add_device, NULL, NULL, 0200);

static int del_device(const char *arg, const struct kernel_param *kp)
{
	struct simrdma *sim;

	mutex_lock(&changes_lock);
	sim = find_device(arg);
	if (sim)
		drop(sim);
	mutex_unlock(&changes_lock);
	return sim ? 0 : -ENODEV;
}
module_param_call(del, del_device, NULL, NULL, 0200);

/* A netdev that only moves to another namespace stays registered, and keeps its device. */
static void drop_devices(bool only_orphans)
{
	struct simrdma *sim, *next;

	mutex_lock(&changes_lock);
	list_for_each_entry_safe(sim, next, &devices, node)
	{
		if (!only_orphans || sim->netdev->reg_state != NETREG_REGISTERED)
			drop(sim);
	}
	withdraw_unneeded();
	mutex_unlock(&changes_lock);
}

static void tidy(struct work_struct *work)
{
	drop_devices(true);
}
static DECLARE_WORK(tidy_work, tidy);

/* The callers hold the RTNL lock or those of configfs, which tidying needs itself. */
void tidy_soon(void)
{
	queue_work(system_long_wq, &tidy_work);
}

static int netdev_changed(struct notifier_block *block, unsigned long event, void *info)
{
	struct simrdma *sim;

	if (event == NETDEV_UNREGISTER)
		tidy_soon();
	mutex_lock(&devices_lock);
	list_for_each_entry(sim, &devices, node)
	{
		if (sim->netdev == netdev_notifier_info_to_dev(info))
			announce_state(sim);
	}
	mutex_unlock(&devices_lock);
	return NOTIFY_DONE;
}
static struct notifier_block notifier = { .notifier_call = netdev_changed };

static int __init simrdma_init(void)
{
	return register_netdevice_notifier(&notifier);
}
module_init(simrdma_init);

static void __exit simrdma_exit(void)
{
	unregister_netdevice_notifier(&notifier);
	cancel_work_sync(&tidy_work);
	drop_devices(false);
}
module_exit(simrdma_exit);

MODULE_DESCRIPTION("Virtual RDMA devices for tests");
MODULE_LICENSE("Dual MIT/GPL");
