// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * Carrier, and frames from one port to the other. Traffic can be interrupted in two ways, and both
 * count as a flap: a drop takes the link down at both ends, a stall only stops this end's queues.
 */
#include "realnic.h"

static bool has_link(const struct rig_port *a)
{
	const struct rig_port *b = a->far;

	return a->laser && b->laser && a->cable && b->cable && !a->training && !b->training;
}

static void update_end(struct rig_port *p)
{
	if (has_link(p->wire) && p->open && !p->stalled)
		netif_carrier_on(p->dev);
	else
		netif_carrier_off(p->dev);
	if (p->driver && p->driver->link_event)
		schedule_work(&p->link_work);
}

void update_carrier(struct rig_port *a)
{
	struct rig_port *nic = a->driver ? a->wire : a->far;

	update_end(a->wire);
	update_end(a->far);
	if (nic->mate)
		update_end(nic->mate);
}

/* Like an interrupt's service task, this runs apart from whatever caused it. */
static void tell_link(struct work_struct *work)
{
	struct rig_port *p = container_of(work, struct rig_port, link_work);

	if (p->link_told != has_link(p)) {
		p->link_told = !p->link_told;
		p->driver->link_event(p, p->link_told);
	}
}

static void retrained(struct work_struct *work)
{
	struct rig_port *p = container_of(work, struct rig_port, retrain.work);

	p->training = false;
	update_carrier(p);
}

void init_cable(struct rig_port *p)
{
	p->cable = 1;
	p->laser = p->driver;
	p->flap_ms = 1500;
	p->speed = SPEED_100000;
	p->port_number = 1;
	p->discard_priority = 3;
	p->fail_errno = EIO;
	INIT_DELAYED_WORK(&p->retrain, retrained);
	INIT_WORK(&p->link_work, tell_link);
	netif_carrier_off(p->dev);
}

void set_laser(struct rig_port *p, bool on)
{
	p->laser = on;
	update_carrier(p);
}

void drop_link(struct rig_port *p)
{
	netdev_info(p->dev, "rig: link dropped\n");
	p->flaps++;
	p->drops++;
	p->training = true;
	update_carrier(p);
	mod_delayed_work(system_wq, &p->retrain, msecs_to_jiffies(p->flap_ms));
}

void stall(struct rig_port *p, bool stalled)
{
	if (stalled && !p->stalled && p->open) {
		netdev_info(p->dev, "rig: queues stopped\n");
		p->flaps++;
	}
	p->stalled = stalled;
	update_carrier(p);
}

static int set_open(struct rig_port *p, bool open)
{
	p->open = open;
	if (!p->driver)
		p->laser = open;
	else if (p->driver->opened)
		p->driver->opened(p, open);
	update_carrier(p);
	return 0;
}

static int port_open(struct net_device *dev)
{
	return set_open(port_of(dev), true);
}

static int port_stop(struct net_device *dev)
{
	return set_open(port_of(dev), false);
}

static int port_change_mtu(struct net_device *dev, int mtu)
{
	const struct rig_driver *driver = port_of(dev)->driver;

	if (driver && driver->change_mtu)
		return count_call(dev, "mtu", driver->change_mtu(dev, mtu));
	dev->mtu = mtu;
	return 0;
}

/* Like hardware, a port drops multicast that nobody joined, and its agent keeps LLDP to itself. */
static bool accepts(struct net_device *dev, const struct ethhdr *eth)
{
	struct netdev_hw_addr *joined;
	bool found = false;

	if (port_of(dev)->hw.agent && eth->h_proto == htons(ETH_P_LLDP))
		return false;
	if (!is_multicast_ether_addr(eth->h_dest) || is_broadcast_ether_addr(eth->h_dest) ||
	    dev->flags & (IFF_PROMISC | IFF_ALLMULTI))
		return true;
	netif_addr_lock_bh(dev);
	netdev_for_each_mc_addr(joined, dev) found |= ether_addr_equal(joined->addr, eth->h_dest);
	netif_addr_unlock_bh(dev);
	return found;
}

static void deliver(struct sk_buff *skb, struct net_device *to)
{
	unsigned int len = skb->len;

	if (!netif_carrier_ok(to) || !accepts(to, (void *)skb->data)) {
		dev_kfree_skb(skb);
	} else if (dev_forward_skb(to, skb) == NET_RX_SUCCESS) {
		to->stats.rx_packets++;
		to->stats.rx_bytes += len;
	}
}

static netdev_tx_t port_xmit(struct sk_buff *skb, struct net_device *dev)
{
	struct rig_port *p = port_of(dev), *far = p->far;
	struct sk_buff *copy;

	if (eth_skb_pad(skb))
		return NETDEV_TX_OK;
	dev->stats.tx_packets++;
	dev->stats.tx_bytes += skb->len;
	if (!netif_carrier_ok(dev)) {
		dev_kfree_skb(skb);
		return NETDEV_TX_OK;
	}
	count_frame(p, TX, skb);
	count_frame(far, RX, skb);
	copy = far->mate ? skb_copy(skb, GFP_ATOMIC) : NULL;
	if (copy)
		deliver(copy, far->mate->dev);
	deliver(skb, far->dev);
	return NETDEV_TX_OK;
}

/* As devlink does for a physical function: the card's id, and the port's number on the card. */
static int port_parent_id(struct net_device *dev, struct netdev_phys_item_id *id)
{
	const struct rig_port *p = port_of(dev);

	id->id_len = ETH_ALEN;
	memcpy(id->id, p->wire->dev->perm_addr, ETH_ALEN);
	return p->driver && !(p->options & GUEST_FUNCTION) ? 0 : -EOPNOTSUPP;
}

static int port_name(struct net_device *dev, char *name, size_t size)
{
	const struct rig_port *p = port_of(dev);

	snprintf(name, size, "p%u", p->port_number);
	return p->driver && !(p->options & GUEST_FUNCTION) ? 0 : -EOPNOTSUPP;
}

static void port_rx_mode(struct net_device *dev)
{
}

const struct net_device_ops rig_netdev_ops = {
	.ndo_open = port_open,
	.ndo_stop = port_stop,
	.ndo_start_xmit = port_xmit,
	.ndo_change_mtu = port_change_mtu,
	.ndo_set_rx_mode = port_rx_mode,
	.ndo_set_mac_address = eth_mac_addr,
	.ndo_get_port_parent_id = port_parent_id,
	.ndo_get_phys_port_name = port_name,
};
