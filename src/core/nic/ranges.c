#include "core/nic/ranges.h"

#include "core/dcb/objection.h"

static const struct range {
	uint16_t min, max;
	bool or_zero;
} ranges[ITEM_COUNT] = {
	[ITEM_MTU] = { MTU_MIN, UINT16_MAX },
	[ITEM_BOND_MTU] = { MTU_MIN, UINT16_MAX },
	[ITEM_PAUSE] = { 0, PAUSE_RX | PAUSE_TX },
	[ITEM_CABLE] = { 1, CABLE_MAX },
	[ITEM_STORM_GUARD] = { STORM_GUARD_MIN, STORM_GUARD_MAX, true },
	[ITEM_ECN_NP] = { 0, UINT8_MAX },
	[ITEM_ECN_RP] = { 0, UINT8_MAX },
	[ITEM_CNP_DSCP] = { 0, DSCP_COUNT - 1 },
	[ITEM_CNP_PRIORITY] = { 0, PRIORITY_COUNT - 1 },
	[ITEM_ROCE_MODE] = { 1, 2 },
	[ITEM_TOS] = { 0, UINT8_MAX },
};

static bool vlan_map_in_range(uint32_t map)
{
	for (; map; map >>= 4) {
		if ((map & 0xf) >= PRIORITY_COUNT && (map & 0xf) != VLAN_MAP_MIXED)
			return false;
	}
	return true;
}

bool number_in_range(enum nic_item item, uint32_t number)
{
	const struct range *range = &ranges[item];

	if (item == ITEM_VLAN_MAP)
		return vlan_map_in_range(number);
	return (number >= range->min && number <= range->max) || (number == 0 && range->or_zero);
}

static bool table_in_range(const struct ets_tables *ets)
{
	struct ets_tables checked = *ets;

	return !objects(ets_validate(&checked)) && memcmp(&checked, ets, sizeof(*ets)) == 0;
}

static bool buffers_in_range(const struct buffers *buffers)
{
	for_each_priority(p) {
		if (buffers->of_priority[p] >= CLASS_COUNT || buffers->size[p] > INT32_MAX)
			return false;
	}
	return true;
}

bool write_in_range(const struct nic_write *write, const struct nic_state *have)
{
	if (write->remove && write->item != ITEM_APP)
		return false;
	if (item_is_setting(write->item) && !(have->settings.has & BIT(write->item)))
		return false;
	switch (write->item) {
	case ITEM_MODE:
		return write->mode == (MODE_HOST | MODE_IEEE);
	case ITEM_APP:
		/* Another tool may have listed any numbers, and those may have to go. */
		return write->remove || app_entry_valid(write->app);
	case ITEM_ETS:
		return table_in_range(&write->ets);
	case ITEM_BUFFERS:
		return buffers_in_range(&write->buffers);
	case ITEM_RATES:
		return true;
	default:
		return !item_is_setting(write->item) || number_in_range(write->item, write->number);
	}
}
