/* Marvell FastLinQ, whose firmware always negotiates. Source: qed/qed_dcbx.c. */
#include "core/drivers/driver.h"

static const struct counter_alias counters[] = {
	{ "rx_pfc_frames", COUNTER_PAUSES_RECEIVED },
	{ "tx_pfc_frames", COUNTER_PAUSES_SENT },
	{ "brb_discards", COUNTER_DISCARDS },
	{ 0 },
};

const struct driver driver_qede = {
	.name = "qede",
	.quirks = QUIRK_ALWAYS_FIRMWARE,
	.bounces = CHANGES_MTU,
	.selectors = ALL_BUT_DSCP,
	.counters = counters,
};
