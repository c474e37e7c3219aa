// SPDX-License-Identifier: MIT OR GPL-2.0
/* A device and its port, as the RDMA core sees them. */
#include <net/addrconf.h>
#include <rdma/ib_addr.h>

#include "simrdma.h"

#define ROCE_GIDS 32
#define DEFAULT_PKEY 0xffff
/* With management datagrams, the core would try to make a queue pair, and log its failure. */
#define ROCE_PORT \
	((RDMA_CORE_PORT_IBA_ROCE | RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP) & ~RDMA_CORE_CAP_IB_MAD)

static bool is_active(const struct simrdma *sim)
{
	return !sim->held_down && netif_running(sim->netdev) && netif_carrier_ok(sim->netdev);
}

/* sysfs and netlink ask the device each time, but the core's own cache waits for an event. */
void announce_state(struct simrdma *sim)
{
	bool active = is_active(sim);
	struct ib_event event = { .device = &sim->ib,
				  .element.port_num = PORT,
				  .event = active ? IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR };

	if (active != sim->announced_active)
		ib_dispatch_event(&event);
	sim->announced_active = active;
}

static int query_device(struct ib_device *ib, struct ib_device_attr *attr, struct ib_udata *udata)
{
	*attr = (struct ib_device_attr){ .sys_image_guid = ib->node_guid, .max_pkeys = 1 };
	return 0;
}

static int query_port(struct ib_device *ib, u32 port, struct ib_port_attr *attr)
{
	const struct simrdma *sim = sim_of(ib);
	bool active = is_active(sim), roce = sim->model->protocol == ROCE;

	attr->state = active ? IB_PORT_ACTIVE : IB_PORT_DOWN;
	attr->phys_state = active ? IB_PORT_PHYS_STATE_LINK_UP : IB_PORT_PHYS_STATE_DISABLED;
	attr->max_mtu = IB_MTU_4096;
	attr->active_mtu = iboe_get_mtu(sim->netdev->mtu) ?: IB_MTU_256;
	attr->active_speed = IB_SPEED_EDR;
	attr->active_width = IB_WIDTH_4X;
	attr->gid_tbl_len = roce ? ROCE_GIDS : sim->model->protocol != RAW_ETHERNET;
	attr->pkey_tbl_len = roce;
	attr->ip_gids = roce;
	return 0;
}

static int get_port_immutable(struct ib_device *ib, u32 port, struct ib_port_immutable *fixed)
{
	static const u32 capabilities[] = { ROCE_PORT, RDMA_CORE_PORT_IWARP,
					    RDMA_CORE_PORT_RAW_PACKET, RDMA_CORE_CAP_PROT_IB };
	struct ib_port_attr attr = {};

	query_port(ib, port, &attr);
	fixed->gid_tbl_len = attr.gid_tbl_len;
	fixed->pkey_tbl_len = attr.pkey_tbl_len;
	fixed->core_cap_flags = capabilities[sim_of(ib)->model->protocol];
	return 0;
}

/* The core asks only on iWARP, where the one GID holds the Ethernet address. */
static int query_gid(struct ib_device *ib, u32 port, int index, union ib_gid *gid)
{
	memset(gid, 0, sizeof(*gid));
	memcpy(gid->raw, sim_of(ib)->netdev->dev_addr, ETH_ALEN);
	return 0;
}

static int query_pkey(struct ib_device *ib, u32 port, u16 index, u16 *pkey)
{
	*pkey = DEFAULT_PKEY;
	return 0;
}

static enum rdma_link_layer get_link_layer(struct ib_device *ib, u32 port)
{
	return sim_of(ib)->model->protocol == INFINIBAND ? IB_LINK_LAYER_INFINIBAND
							 : IB_LINK_LAYER_ETHERNET;
}

static const struct ib_device_ops device_ops = {
	.owner = THIS_MODULE,
	.driver_id = RDMA_DRIVER_UNKNOWN,
	.device_group = &sim_group,
	/* The core calls this once the device has its folder, and before it announces it. */
	.enable_driver = add_class_file,
	.get_link_layer = get_link_layer,
	.get_port_immutable = get_port_immutable,
	.query_device = query_device,
	.query_gid = query_gid,
	.query_pkey = query_pkey,
	.query_port = query_port,
};

static void describe(struct simrdma *sim)
{
	struct ib_device *ib = &sim->ib;

	ib->node_type = sim->model->protocol == IWARP ? RDMA_NODE_RNIC : RDMA_NODE_IB_CA;
	ib->phys_port_cnt = 1;
	ib->num_comp_vectors = 1;
	ib->dev.parent = sim->netdev->dev.parent;
	addrconf_addr_eui48((u8 *)&ib->node_guid, sim->netdev->dev_addr);
	ib_set_device_ops(ib, &device_ops);
	ib_set_device_ops(ib, &idle_verbs);
	add_counters(sim);
}

/* The netdev is let go last, since its parent device, which is also ours, leaves with it. */
static void free_device(struct simrdma *sim)
{
	struct net_device *netdev = sim->netdev;

	remove_debug_files(sim);
	ib_dealloc_device(&sim->ib);
	dev_put(netdev);
}

struct simrdma *create_device(const char *name, struct net_device *netdev,
			      const struct model *model)
{
	struct simrdma *sim = ib_alloc_device(simrdma, ib);
	int err;

	if (!sim)
		return ERR_PTR(-ENOMEM);
	dev_hold(netdev);
	sim->netdev = netdev;
	sim->model = model;
	INIT_LIST_HEAD(&sim->node);
	power_on(sim);
	describe(sim);
	err = add_debug_files(sim);
	if (!err && model->protocol != INFINIBAND)
		err = ib_device_set_netdev(&sim->ib, netdev, PORT);
	if (!err)
		err = ib_register_device(&sim->ib, name, NULL);
	if (!err)
		return sim;
	remove_class_file(sim);
	free_device(sim);
	return ERR_PTR(err);
}

void destroy_device(struct simrdma *sim)
{
	remove_class_file(sim);
	ib_unregister_device(&sim->ib);
	free_device(sim);
}
