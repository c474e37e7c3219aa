#include "core/reconcile/settings.h"

#include "core/model/ets.h"
#include "core/protocol/buffers.h"

bool setting_available(const struct nic_state *nic, const struct driver *driver, enum nic_item item)
{
	if (item == ITEM_CABLE && !has_quirk(driver, QUIRK_DELAY_IN_METRES | QUIRK_UNKNOWN_DRIVER))
		return false;
	if (item == ITEM_PAUSE && has_quirk(driver, QUIRK_PFC_LOCKS_PAUSE) && nic->values.pfc)
		return nic->settings.has & ITEM_BIT(item) && nic->settings.number[item] == 0;
	return nic->settings.has & ITEM_BIT(item);
}

/*
 * The NIC's classes may not be the policy's. A class gets a rate limit only if all its priorities
 * have the same one.
 */
static struct rates rates_by_class(const struct rates *by_priority, const struct ets_tables *ets,
				   const struct driver *driver)
{
	struct rates rates = { 0 };

	for_each_class(tc) {
		unsigned members = ets_priorities_in(ets, tc);
		uint32_t mbit = members ? by_priority->mbit[lowest_bit(members)] : 0;

		for_each_priority(p) {
			if (members & BIT(p) && by_priority->mbit[p] != mbit)
				mbit = 0;
		}
		rates.mbit[tc] = driver->round_rate ? driver->round_rate(mbit) : mbit;
	}
	return rates;
}

struct nic_write setting_write(const struct nic_want *want, const struct nic_state *nic,
			       const struct driver *driver, enum nic_item item)
{
	struct nic_write write = setting_of(&want->settings, item);

	if (item == ITEM_RATES)
		write.rates = rates_by_class(&want->settings.rates, &nic->values.ets, driver);
	else if (item == ITEM_BUFFERS)
		buffers_accept_rounding(&write.buffers, &nic->settings.buffers);
	else
		write.number = (write.number & want->care[item]) |
			       (nic->settings.number[item] & ~want->care[item]);
	return write;
}
