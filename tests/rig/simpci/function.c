// SPDX-License-Identifier: MIT OR GPL-2.0
/* The netdev of a virtual function. It has no DCB operations, and carries no frames. */
#include "slot.h"

void follow_port(struct function *f)
{
	if (netif_running(f->dev) && netif_carrier_ok(f->port))
		netif_carrier_on(f->dev);
	else
		netif_carrier_off(f->dev);
}

static int open_or_stop(struct net_device *dev)
{
	follow_port(netdev_priv(dev));
	return 0;
}

static netdev_tx_t discard(struct sk_buff *skb, struct net_device *dev)
{
	dev_kfree_skb(skb);
	return NETDEV_TX_OK;
}

static const struct net_device_ops netdev_ops = {
	.ndo_open = open_or_stop,
	.ndo_stop = open_or_stop,
	.ndo_start_xmit = discard,
	.ndo_set_mac_address = eth_mac_addr,
};

static void get_drvinfo(struct net_device *dev, struct ethtool_drvinfo *info)
{
	const struct function *f = netdev_priv(dev);

	f->port->ethtool_ops->get_drvinfo(f->port, info);
	strscpy(info->bus_info, simpci_address(dev), sizeof(info->bus_info));
}

static int get_link_settings(struct net_device *dev, struct ethtool_link_ksettings *link)
{
	const struct function *f = netdev_priv(dev);

	return f->port->ethtool_ops->get_link_ksettings(f->port, link);
}

static const struct ethtool_ops ethtool_ops = {
	.get_drvinfo = get_drvinfo,
	.get_link = ethtool_op_get_link,
	.get_link_ksettings = get_link_settings,
};

struct function *new_function(struct net_device *port, unsigned int index)
{
	struct net_device *dev;
	struct function *f;
	char name[IFNAMSIZ];

	if (snprintf(name, sizeof(name), "%sv%u", port->name, index) >= sizeof(name))
		return ERR_PTR(-ENAMETOOLONG);
	dev = alloc_netdev(sizeof(*f), name, NET_NAME_USER, ether_setup);
	if (!dev)
		return ERR_PTR(-ENOMEM);
	eth_hw_addr_random(dev);
	dev->netdev_ops = &netdev_ops;
	dev->ethtool_ops = &ethtool_ops;
	dev->max_mtu = port->max_mtu;
	dev->needs_free_netdev = true;
	netif_carrier_off(dev);
	f = netdev_priv(dev);
	*f = (struct function){ .dev = dev, .port = port, .index = index };
	return f;
}
