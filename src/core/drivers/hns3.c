/* HiSilicon. Source: hns3/hns3pf/hclge_dcb.c and hclge_main.c. */
#include "core/drivers/driver.h"

static const struct counter_alias counters[] = {
	{ "mac_rx_pfc_pri#_pkt_num", COUNTER_PAUSES_RECEIVED },
	{ "mac_tx_pfc_pri#_pkt_num", COUNTER_PAUSES_SENT },
	{ 0 },
};

static const struct counter_alias rdma_counters[] = {
	{ "tx_cnp_pkt", COUNTER_CNP_SENT },
	{ "rx_cnp_pkt", COUNTER_CNP_RECEIVED },
	{ 0 },
};

const struct driver driver_hns3 = {
	.name = "hns3",
	.quirks = QUIRK_NO_ZERO_SHARE | QUIRK_DSCP_ADD_REPLACES | QUIRK_FAILS_HALFWAY |
		  QUIRK_PFC_LOCKS_PAUSE,
	.bounces = CHANGES_PFC | CHANGES_CLASS_MAP | CHANGES_TSA | CHANGES_MTU,
	.selectors = ONLY_DSCP,
	.counters = counters,
	.rdma_counters = rdma_counters,
	.default_priority = default_priority_zero,
};
