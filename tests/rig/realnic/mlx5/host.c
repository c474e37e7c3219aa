// SPDX-License-Identifier: MIT OR GPL-2.0
/* Stands in for the rest of the mlx5 driver: probing, opening, and restarting the channels. */
#include "card.h"

#include "en_ethtool.excerpt"

int mlx5_query_mac_address(struct mlx5_core_dev *mdev, u8 *address)
{
	ether_addr_copy(address, card_of(mdev)->port->dev->perm_addr);
	return 0;
}

/* Only a card that inlines headers has to restart its channels when the trust changes. */
void mlx5_query_min_inline(struct mlx5_core_dev *mdev, u8 *mode)
{
	*mode = card_of(mdev)->port->options & SMALL ? MLX5_INLINE_MODE_L2 : MLX5_INLINE_MODE_NONE;
}

int mlx5e_safe_switch_params(struct mlx5e_priv *priv, struct mlx5e_params *params,
			     mlx5e_fp_preactivate preactivate, void *context, bool reset)
{
	int err;

	stall(port_of(priv->netdev), reset);
	err = preactivate ? preactivate(priv, context) : 0;
	if (!err)
		priv->channels.params = *params;
	stall(port_of(priv->netdev), false);
	return err;
}

/* mlx5e_change_mtu restarts the channels, except with LRO or between two non-linear sizes. */
static int change_mtu(struct net_device *dev, int mtu)
{
	stall(port_of(dev), true);
	dev->mtu = mtu;
	stall(port_of(dev), false);
	return 0;
}

static void opened(struct rig_port *p, bool open)
{
	struct mlx5e_priv *priv = netdev_priv(p->dev);

	mlx5_set_port_admin_status(priv->mdev, open ? MLX5_PORT_UP : MLX5_PORT_DOWN);
}

static int probe(struct rig_port *p)
{
	struct mlx5_card *card = kvzalloc(sizeof(*card), GFP_KERNEL);
	struct mlx5e_priv *priv = netdev_priv(p->dev);

	if (!card)
		return -ENOMEM;
	card->port = p->wire;
	card->mdev.device = p->dev->dev.parent;
	mlx5_card_power_on(card);
	priv->mdev = &card->mdev;
	priv->netdev = p->dev;
	mutex_init(&priv->state_lock);
	mlx5e_dcbnl_build_netdev(p->dev);
	mlx5e_dcbnl_initialize(priv);
	return 0;
}

static void registered(struct rig_port *p)
{
	mlx5e_dcbnl_init_app(netdev_priv(p->dev));
}

static void get_pause(struct net_device *dev, struct ethtool_pauseparam *pause)
{
	mlx5e_ethtool_get_pauseparam(netdev_priv(dev), pause);
}

static int set_pause(struct net_device *dev, struct ethtool_pauseparam *pause)
{
	return mlx5e_ethtool_set_pauseparam(netdev_priv(dev), pause);
}

static const struct ethtool_ops ethtool = {
	.get_pauseparam = get_pause,
	.set_pauseparam = set_pause,
	.get_tunable = mlx5e_get_tunable,
	.set_tunable = mlx5e_set_tunable,
};

const struct rig_driver rig_mlx5 = {
	.name = "mlx5",
	.ethtool_name = "mlx5_core",
	.private_size = sizeof(struct mlx5e_priv),
	.max_mtu = 9978,
	.ethtool = &ethtool,
	.probe = probe,
	.registered = registered,
	.opened = opened,
	.change_mtu = change_mtu,
};
