/* Intel X710, XL710 and X722. Source: i40e/i40e_dcb_nl.c and i40e_main.c. */
#include "core/drivers/driver.h"

static const struct counter_alias counters[] = {
	{ "port.rx_priority_#_xoff_rx", COUNTER_PAUSES_RECEIVED },
	{ "port.tx_priority_#_xoff_tx", COUNTER_PAUSES_SENT },
	{ "port.rx_discards", COUNTER_DISCARDS },
	{ 0 },
};

const struct driver driver_i40e = {
	.name = "i40e",
	.quirks = QUIRK_NO_CLASS_GAPS | QUIRK_RESET_KEEPS_APP_LIST | QUIRK_FAILS_HALFWAY |
		  QUIRK_LINK_LOSS_RESETS | QUIRK_PFC_LOCKS_PAUSE,
	.bounces = CHANGES_PFC | CHANGES_CLASS_MAP | CHANGES_APP | CHANGES_MTU | CHANGES_PAUSE,
	.selectors = ALL_BUT_DSCP,
	.app_limit = 32,
	.firmware_off = "ethtool --set-priv-flags {port} disable-fw-lldp on",
	.firmware_off_effect = "and may reset the port",
	.counters = counters,
};
