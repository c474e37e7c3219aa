#include "kernel/nic_io.h"

#include "kernel/dcbnl.h"
#include "kernel/ethtool.h"
#include "kernel/knobs.h"
#include "kernel/rdma_cm.h"
#include "kernel/routes.h"
#include "kernel/vlans.h"

unsigned nic_read(struct device *device, struct nic_state *state)
{
	unsigned error = dcbnl_read(device, state);

	if (error)
		return error;
	ethtool_read(device, state);
	knobs_read(device, state);
	rdma_cm_read(device, state);
	vlans_read(device, state);
	if (device->driver->correct_readback)
		device->driver->correct_readback(state);
	return routes_read(device, &state->routes);
}

unsigned nic_write(struct device *device, const struct nic_write *write,
		   const struct nic_state *have)
{
	static unsigned (*const writers[ITEM_COUNT])(struct device *, const struct nic_write *,
						     const struct nic_state *) = {
		[ITEM_MODE] = dcbnl_write,	    [ITEM_MTU] = ethtool_write_mtu,
		[ITEM_PAUSE] = ethtool_write_pause, [ITEM_APP] = dcbnl_write,
		[ITEM_ETS] = dcbnl_write,	    [ITEM_PFC] = dcbnl_write,
		[ITEM_CABLE] = dcbnl_write,	    [ITEM_RATES] = dcbnl_write,
		[ITEM_BUFFERS] = dcbnl_write,	    [ITEM_STORM_GUARD] = ethtool_write_storm_guard,
		[ITEM_ECN_NP] = knobs_write,	    [ITEM_ECN_RP] = knobs_write,
		[ITEM_CNP_DSCP] = knobs_write,	    [ITEM_CNP_PRIORITY] = knobs_write,
		[ITEM_ROCE_MODE] = rdma_cm_write,   [ITEM_TOS] = rdma_cm_write,
		[ITEM_VLAN_MAP] = vlans_write,	    [ITEM_BOND_MTU] = ethtool_write_mtu,
		[ITEM_COMMIT] = dcbnl_write,	    [ITEM_QUEUES] = dcbnl_write,
		[ITEM_HEADROOM] = dcbnl_write,
	};
	unsigned error = device_look_up(device);

	return error ? error : writers[write->item](device, write, have);
}
