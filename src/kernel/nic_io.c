#include "kernel/nic_io.h"

#include <errno.h>

#include "kernel/dcbnl.h"
#include "kernel/ethtool.h"
#include "kernel/functions.h"
#include "kernel/knobs.h"
#include "kernel/links.h"
#include "kernel/path.h"
#include "kernel/rdma.h"
#include "kernel/rdma_cm.h"
#include "kernel/routes.h"
#include "kernel/vendor_script.h"
#include "kernel/vlans.h"

unsigned nic_read(struct device *device, struct nic_state *state)
{
	unsigned error = device->can_dcb ? dcbnl_read(device, state) : device_look_up(device);

	if (error)
		return error;
	ethtool_read(device, state);
	rdma_find(device, state);
	knobs_read(device, ALL_ITEMS, state);
	rdma_cm_read(state);
	vlans_read(device, state);
	functions_read(device, state);
	path_read(device, state);
	state->vendor_script = vendor_script_runs(device->driver->script);
	if (device->driver->correct_readback)
		device->driver->correct_readback(state);
	return routes_read(device, &state->routes);
}

unsigned nic_write(struct device *device, const struct nic_write *write,
		   const struct nic_state *have)
{
	unsigned error = device_look_up(device);

	if (error)
		return error;
	switch (item_at(write->item)->via) {
	case VIA_DCBNL:
		return dcbnl_write(device, write, have);
	case VIA_LINK:
		return link_write_mtu(device, device->index, write->number);
	case VIA_BOND:
		return link_write_mtu(device, device->bond, write->number);
	case VIA_PAUSE:
		return ethtool_write_pause(device, write->number);
	case VIA_TUNABLE:
		return ethtool_write_storm_guard(device, (uint16_t)write->number);
	case VIA_VLANS:
		return vlans_write(device, write, have);
	case VIA_RDMA_CM:
		return rdma_cm_write(write, have);
	case VIA_KNOB:
		return knobs_write(device, write, have);
	case VIA_FUNCTIONS:
		return functions_write(device, write);
	}
	return EOPNOTSUPP;
}
