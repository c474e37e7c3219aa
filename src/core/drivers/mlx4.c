/* NVIDIA ConnectX-3. Source: mlx4/en_dcb_nl.c and en_netdev.c. */
#include "core/drivers/driver.h"

static const struct counter_alias counters[] = {
	{ "rx_pause_prio_#", COUNTER_PAUSES_RECEIVED },
	{ "tx_pause_prio_#", COUNTER_PAUSES_SENT },
	{ "rx_prio_#_bytes", COUNTER_BYTES_RECEIVED },
	{ "tx_prio_#_bytes", COUNTER_BYTES_SENT },
	{ 0 },
};

static uint32_t round_rate(uint32_t mbit)
{
	return (mbit + 99) / 100 * 100;
}

const struct driver driver_mlx4 = {
	.name = "mlx4_en",
	.quirks = QUIRK_VENDOR_TSA | QUIRK_SOFTWARE_READBACK | QUIRK_FAILS_HALFWAY |
		  QUIRK_MODE_CHANGE_CLEARS,
	.bounces = CHANGES_MTU,
	.selectors = ALL_SELECTORS,
	.counters = counters,
	.round_rate = round_rate,
};
