#include "kernel/nic_io.h"

#include <errno.h>
#include <stdlib.h>

#include "kernel/dcbnl.h"
#include "kernel/ethtool.h"
#include "kernel/files.h"
#include "kernel/knobs.h"
#include "kernel/links.h"
#include "kernel/path.h"
#include "kernel/pcie.h"
#include "kernel/rdma.h"
#include "kernel/rdma_cm.h"
#include "kernel/vendor_script.h"
#include "kernel/vlans.h"
#include <glob.h>

static void forget(struct nic_state *state, unsigned parts)
{
	static const unsigned part_via[VIA_FORMER + 1] = {
		[VIA_VLANS] = PART_VLANS, [VIA_RDMA_CM] = PART_MARKS, [VIA_KNOB] = PART_MARKS
	};
	struct nic_settings kept = { 0 };

	for_each_item(item) {
		if (state->settings.has & ITEM_BIT(item) && part_via[item_at(item)->via] & ~parts)
			setting_store_number(&kept, item, state->settings.number[item]);
	}
	state->settings = kept;
	state->values = (struct dcb_values){ 0 };
	state->has_mode = state->cbs = state->mbc = false;
	state->buffer_total = state->mode = state->ets_cap = state->pfc_cap = 0;
}

static void read_host(struct device *device, struct nic_state *state)
{
	state->rdma = (struct rdma_port){ 0 };
	state->iwarp = state->roce_off = false;
	rdma_find(device, state);
	state->soft_roce = nic_has_roce_device(state) &&
			   file_exists(text_of(RDMA_CLASS "/%s/parent", state->rdma.device).s);
	pcie_read(device->name, true, state);
	state->pcie_slots = device->other_slots + 1;
	state->vendor_script = vendor_script_runs(device->driver->script);
}

unsigned nic_read(struct device *device, unsigned parts, struct nic_memory *memory,
		  struct nic_state *state)
{
	unsigned error;

	forget(state, parts);
	error = device->can_dcb ? dcbnl_read(device, state) : device_look_up(device);
	if (error) {
		nic_clear(state);
		return error;
	}
	ethtool_read(device, state);
	if (parts & PART_HOST)
		read_host(device, state);
	if (parts & PART_MARKS) {
		knobs_read(device, ALL_ITEMS, state);
		rdma_cm_read(state);
	}
	if (parts & PART_VLANS)
		vlans_read(device, state);
	functions_read(device, parts & PART_FUNCTIONS, &memory->functions, state);
	if (parts & PART_PATH) {
		path_read_interfaces(device, state);
		path_read(device, &memory->gids, state);
	}
	if (device->driver->correct_readback)
		device->driver->correct_readback(state);
	return 0;
}

/* An RDMA driver may derive its marks from the DCB tables. A bounce shows in the path. */
unsigned nic_parts_written(const struct nic_write *write)
{
	static const unsigned parts_via[VIA_FORMER + 1] = {
		[VIA_DCBNL] = PART_MARKS,
		[VIA_LINK] = PART_PATH | PART_FUNCTIONS,
		[VIA_BOND] = PART_PATH | PART_FUNCTIONS,
		[VIA_VLANS] = PART_VLANS | PART_PATH,
		[VIA_RDMA_CM] = PART_MARKS,
		[VIA_KNOB] = PART_MARKS,
		[VIA_FORMER] = PART_VLANS | PART_PATH | PART_FUNCTIONS,
	};

	return parts_via[item_at(write->item)->via] |
	       (write_effects(write) & EFFECT_CARRIER ? PART_PATH : 0);
}

void nic_memory_clear(struct nic_memory *memory)
{
	free(memory->functions.function);
	former_clear(&memory->former);
	*memory = (struct nic_memory){ 0 };
}

/* The kernel lowers the MTU of whatever rests on an interface with it, and does not raise it again.
 */
static void note_upper_mtus(const struct device *device, uint32_t mtu, struct former *former)
{
	struct device base = { .sock = device->sock,
			       .index = device->bond ? device->bond : device->index };
	struct text pattern = text_of("/sys/class/net/%s", device_look_up(&base) ? "" : base.name);

	for (int depth = 0; depth < STACK_DEPTH_MAX; depth++) {
		uint64_t index, own;
		glob_t found;

		text_add(&pattern, "/upper_*");
		glob(pattern.s, 0, NULL, &found);
		for (size_t i = 0; i < found.gl_pathc; i++) {
			if (file_number(text_of("%s/ifindex", found.gl_pathv[i]).s, &index) &&
			    file_number(text_of("%s/mtu", found.gl_pathv[i]).s, &own) && own > mtu)
				former_note(former,
					    (struct former_value){ ITEM_MTU, (uint32_t)index,
								   UINT32_MAX, (uint32_t)own });
		}
		globfree(&found);
	}
}

/* A bridge follows its members by itself, and would cease to once it had been given an MTU. */
static unsigned raise_mtu(struct device *device, const struct former_value *value)
{
	struct device upper = { .sock = device->sock, .index = value->device };
	unsigned error = device_look_up(&upper);
	uint64_t mtu = 0;

	if (error || (file_number(text_of("/sys/class/net/%s/mtu", upper.name).s, &mtu) &&
		      mtu >= value->value))
		return error;
	return link_write_mtu(device, value->device, value->value);
}

struct restoring {
	struct device *device;
	struct nic_memory *memory;
	const struct nic_state *have;
};

/* mlx5 gives DCBX back to its firmware for the mode 0. */
static unsigned put_back(void *context, const struct former_value *value)
{
	const struct restoring *r = context;

	if (value->item == ITEM_MODE)
		return dcbnl_write(
			r->device,
			&(struct nic_write){ ITEM_MODE, .mode = value->value & MODE_HOST
									? (uint8_t)value->value
									: 0 },
			r->have);
	if (item_at(value->item)->via == VIA_FUNCTIONS)
		return functions_put_back(r->device, value, &r->memory->functions);
	return value->item == ITEM_VLAN_MAP ? vlans_put_back(r->device, value)
					    : raise_mtu(r->device, value);
}

unsigned nic_write(struct device *device, const struct nic_write *write, struct nic_memory *memory,
		   const struct nic_state *have)
{
	unsigned error = device_look_up(device);

	if (error)
		return error;
	if (write->item == ITEM_MODE)
		former_note(&memory->former,
			    (struct former_value){ ITEM_MODE, 0, UINT8_MAX, have->mode });
	if (write->item == ITEM_MTU || write->item == ITEM_BOND_MTU)
		note_upper_mtus(device, write->number, &memory->former);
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
		return vlans_write(device, write, have, &memory->former);
	case VIA_RDMA_CM:
		return rdma_cm_write(write, have);
	case VIA_KNOB:
		return knobs_write(device, write, have);
	case VIA_FUNCTIONS:
		return functions_write(device, write, &memory->functions, &memory->former);
	case VIA_FORMER:
		return former_restore(&memory->former, write->item, put_back,
				      &(struct restoring){ device, memory, have });
	}
	return EOPNOTSUPP;
}
