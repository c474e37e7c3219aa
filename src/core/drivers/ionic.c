/*
 * AMD Pensando, such as Pollara. Source: pensando/ionic/. The driver has no dcbnl, so PFC, the
 * classes and DCQCN are set with AMD's nicctl.
 */
#include "core/drivers/driver.h"

static const struct counter_alias counters[] = {
	{ "frames_rx_pripause", COUNTER_PAUSES_RECEIVED },
	{ "frames_tx_pripause", COUNTER_PAUSES_SENT },
	{ "rx_pripause_#_1us_count", COUNTER_PAUSED_US },
	{ "tx_pripause_#_1us_count", COUNTER_PAUSING_US },
	{ 0 },
};

static const struct counter_alias rdma_counters[] = {
	{ "tx_rdma_cnp_pkts", COUNTER_CNP_SENT },
	{ "rx_rdma_cnp_pkts", COUNTER_CNP_RECEIVED },
	{ "rx_rdma_ecn_pkts", COUNTER_ECN_MARKED },
	{ 0 },
};

const struct driver driver_ionic = {
	.name = "ionic",
	.quirks = QUIRK_PAUSE_ENDS_PFC,
	/* AMD's own build may have dcbnl, and nothing is known of what a write to that does. */
	.may_bounce = CHANGES_ANYTHING & ~CHANGES_OTHER,
	.closes_port = CHANGES_ANYTHING & ~(CHANGES_OTHER | CHANGES_MTU),
	.selectors = ALL_SELECTORS,
	.vendor_tool = "nicctl",
	.counters = counters,
	.rdma_counters = rdma_counters,
};
