#include "core/model/ranges.h"

#include "core/model/objection.h"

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
	const struct range *range = &item_at(item)->range;

	if (item_at(item)->type == TYPE_VLAN_MAP && !vlan_map_in_range(number))
		return false;
	return (number >= range->min && number <= range->max) || (number == 0 && range->or_off) ||
	       (number == UNSET && range->or_unset);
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
	if (write->item >= ITEM_COUNT || (write->remove && write->item != ITEM_APP))
		return false;
	/* These carry no value: the NIC process has kept the former ones itself. */
	if (item_at(write->item)->via == VIA_FORMER)
		return true;
	if (item_is_setting(write->item) && !(have->settings.has & ITEM_BIT(write->item)))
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
	default:
		return !item_is_number(write->item) || number_in_range(write->item, write->number);
	}
}
