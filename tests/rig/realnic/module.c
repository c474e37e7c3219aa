// SPDX-License-Identifier: MIT OR GPL-2.0
/* Making and removing pairs of ports. */
#include <linux/jhash.h>
#include <linux/module.h>

#include "realnic.h"

static const struct rig_driver *const drivers[] = { &rig_mlx5, &rig_ice, &rig_bnxt };
static const char *const option_name[] = { "fw",  "small", "dscp", "passive", "thor",
					   "cnp", "vf",	   "lldp", "mate" };

static struct rig_port *new_port(const char *name, const struct rig_driver *driver)
{
	struct rig_port *p = kzalloc(sizeof(*p), GFP_KERNEL);
	struct net_device *dev = alloc_netdev_mqs(driver ? driver->private_size : 0, name,
						  NET_NAME_USER, ether_setup, 1, 1);
	u32 hash = jhash(name, strlen(name), 0);
	u8 mac[ETH_ALEN] = { 0x02, 0x00, 0x5e, hash >> 16, hash >> 8, hash };

	if (!p || !dev)
		return NULL;
	eth_hw_addr_set(dev, mac);
	ether_addr_copy(dev->perm_addr, mac);
	dev->ml_priv = p;
	dev->netdev_ops = &rig_netdev_ops;
	dev->sysfs_groups[0] = &rig_sim_group;
	dev->max_mtu = driver ? driver->max_mtu : ETH_MAX_MTU;
	p->dev = dev;
	p->driver = driver;
	p->wire = p;
	init_cable(p);
	add_common_ethtool(p);
	return p;
}

static int register_port(struct rig_port *p)
{
	int err = simpci_plug(p->dev, p->driver ? SIMPCI_NIC : SIMPCI_SWITCH);

	if (!err)
		err = register_netdevice(p->dev);
	if (err)
		simpci_unplug(p->dev);
	return err;
}

static int plug_in(struct rig_port *nic, struct rig_port *far)
{
	int err;

	nic->far = far;
	if (nic->options & MATE) {
		nic->wire = far->far;
		nic->wire->mate = nic;
	} else {
		far->far = nic;
	}
	nic->hw.agent = !!(nic->options & (FIRMWARE_AGENT | LLDP_AGENT));
	rtnl_lock();
	err = nic->driver->probe(nic);
	if (!err) {
		count_calls(nic);
		err = (nic->options & MATE ? 0 : register_port(far)) ?: register_port(nic);
	}
	if (!err && nic->options & GUEST_FUNCTION)
		simpci_set_id(nic->dev, "0x1806");
	if (!err && nic->driver->registered)
		nic->driver->registered(nic);
	nic->commands = nic->flaps = 0;
	rtnl_unlock();
	return err;
}

static struct rig_port *port_named(const char *name)
{
	struct net_device *dev;

	rcu_read_lock();
	dev = dev_get_by_name_rcu(&init_net, name);
	rcu_read_unlock();
	return dev && dev->netdev_ops == &rig_netdev_ops ? port_of(dev) : NULL;
}

/* "NIC SWITCH DRIVER [OPTION...]" */
static int add_pair(const char *arg, const struct kernel_param *kp)
{
	char nic_name[IFNAMSIZ], far_name[IFNAMSIZ], word[IFNAMSIZ];
	const struct rig_driver *driver = NULL;
	struct rig_port *nic, *far;
	unsigned int options = 0;
	int i, used;

	if (sscanf(arg, "%15s %15s %15s%n", nic_name, far_name, word, &used) != 3)
		return -EINVAL;
	for (i = 0; i < ARRAY_SIZE(drivers); i++) {
		if (!strcmp(word, drivers[i]->name))
			driver = drivers[i];
	}
	if (!driver)
		return -EINVAL;
	for (arg += used; sscanf(arg, "%15s%n", word, &used) == 1 && word[0]; arg += used) {
		i = match_string(option_name, ARRAY_SIZE(option_name), word);
		if (i < 0)
			return i;
		options |= BIT(i);
	}
	nic = new_port(nic_name, driver);
	far = options & MATE ? port_named(far_name) : new_port(far_name, NULL);
	if (!nic || !far)
		return -ENOMEM;
	nic->options = options;
	return plug_in(nic, far);
}
module_param_call(add, add_pair, NULL, NULL, 0200);

/* Nothing is freed, since the drivers' own teardown is not compiled in and the VM is short-lived.
 */
static int del_pair(const char *arg, const struct kernel_param *kp)
{
	char name[IFNAMSIZ];
	struct rig_port *p;
	LIST_HEAD(both);

	if (sscanf(arg, "%15s", name) != 1)
		return -EINVAL;
	rtnl_lock();
	p = port_named(name);
	if (p) {
		p->cable = 0;
		p->wire->mate = NULL;
		cancel_delayed_work_sync(&p->retrain);
		unregister_netdevice_queue(p->dev, &both);
		if (p->wire == p)
			unregister_netdevice_queue(p->far->dev, &both);
		unregister_netdevice_many(&both);
	}
	rtnl_unlock();
	return p ? 0 : -ENODEV;
}
module_param_call(del, del_pair, NULL, NULL, 0200);

MODULE_DESCRIPTION("Real drivers' DCB code on fake firmware, for tests");
MODULE_LICENSE("Dual MIT/GPL");
