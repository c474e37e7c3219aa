/* Intel 82599, X540 and X550. Source: ixgbe/ixgbe_dcb_nl.c and ixgbe_main.c. */
#include "core/drivers/driver.h"

static const struct counter_alias counters[] = {
	{ "rx_pb_#_pxoff", COUNTER_PAUSES_RECEIVED },
	{ "tx_pb_#_pxoff", COUNTER_PAUSES_SENT },
	{ "rx_missed_errors", COUNTER_DISCARDS },
	{ 0 },
};

const struct driver driver_ixgbe = {
	.name = "ixgbe",
	.quirks = QUIRK_SOFTWARE_READBACK | QUIRK_FAILS_HALFWAY | QUIRK_MODE_CHANGE_CLEARS,
	.bounces = CHANGES_MODE | CHANGES_CLASS_COUNT | CHANGES_CLASS_MAP | CHANGES_FCOE |
		   CHANGES_MTU | CHANGES_PAUSE,
	.selectors = ALL_SELECTORS,
	.counters = counters,
};
