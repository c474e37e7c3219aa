// SPDX-License-Identifier: MIT OR GPL-2.0
/* What each vendor's driver offers. ../README.md says which defaults are invented. */
#include "simrdma.h"

#define MLX5_VALUES \
	{ "np_cnp_dscp", 48, 63, MASKED }, { "np_cnp_prio", 6, 7, MASKED, "np_cnp_prio_mode" }, \
	{ \
		"np_cnp_prio_mode", 0, 1, MASKED \
	}

static const struct value mlx5_values[] = { MLX5_VALUES, {} };
static const struct value ofed_values[] = { MLX5_VALUES, { "traffic_class", -1, 255 }, {} };
static const struct value intel_values[] = { { "roce_dcqcn_enable", 0, 1 }, {} };

static const struct value brcm_values[] = {
	{ "ecn_enable", 0, 255, MASKED },
	{ "ecn_marking", 0, 2 },
	{ "cc_mode", 0, 1 },
	{ "roce_dscp", 26, 63 },
	{ "roce_prio", 3, 7, MASKED },
	{ "cnp_dscp", 48, 63 },
	{ "cnp_prio", 7, 7, MASKED },
	{ "disable_prio_vlan_tx", 0, 1, MASKED },
	{},
};

/* This driver turns congestion control on when it loads, and hides the firmware's errors. */
static const struct value bnxt_values[] = {
	{ "enable_cc", 1, 1, IGNORED },	   { "tos_ecn", 1, 3, IGNORED },
	{ "tos_dscp", 0, 63, IGNORED },	   { "alt_vlan_dscp", 0, 63, IGNORED },
	{ "alt_vlan_pcp", 0, 7, IGNORED }, {},
};

static const struct rdma_stat_desc mlx5_counters[] = {
	{ "np_cnp_sent" },	     { "rp_cnp_handled" },
	{ "rp_cnp_ignored" },	     { "np_ecn_marked_roce_packets" },
	{ "out_of_sequence" },	     { "packet_seq_err" },
	{ "local_ack_timeout_err" }, {},
};
static const struct rdma_stat_desc bnxt_counters[] = { { "tx_cnp_pkts" },
						       { "rx_cnp_pkts" },
						       { "rx_ecn_marked_pkts" },
						       { "rx_bytes" },
						       { "tx_pkts" },
						       { "to_retransmits" },
						       {} };
/* Broadcom's own driver has taken over mlx5's names. */
static const struct rdma_stat_desc brcm_counters[] = { { "np_cnp_sent" },
						       { "rp_cnp_handled" },
						       { "rp_cnp_ignored" },
						       { "np_ecn_marked_roce_packets" },
						       { "out_of_sequence" },
						       { "packet_seq_err" },
						       { "local_ack_timeout_err" },
						       { "rx_bytes" },
						       {} };
static const struct rdma_stat_desc irdma_counters[] = { { "cnpSent" },	    { "cnpHandled" },
							{ "cnpIgnored" },   { "RxECNMrkd" },
							{ "ip4OutOctets" }, { "RxUDP" },
							{ "TxUDP" },	    {} };
static const struct rdma_stat_desc ionic_counters[] = {
	{ "tx_rdma_cnp_pkts" }, { "rx_rdma_cnp_pkts" }, { "rx_rdma_ecn_pkts" }, {}
};

static const struct debug_folder cc_params = { "mlx5", "cc_params", 0600, "traffic_class" };
static const struct debug_folder cc_config = { "bnxt_re", "cc_config", 0400 };

static const struct model models[] = {
	{ "plain" },
	{ "mlx5", mlx5_values, mlx5_counters, &cc_params },
	{ "ofed", ofed_values, mlx5_counters, &cc_params, .forced_class = true },
	{ "brcm", brcm_values, brcm_counters, .configfs = &broadcom_subsystem, .staged = true },
	{ "brcm-profile", brcm_values, brcm_counters, .configfs = &broadcom_subsystem,
	  .staged = true, .service_profile = true },
	{ "bnxt", bnxt_values, bnxt_counters, &cc_config },
	{ "bnxt-old", .counters = bnxt_counters },
	{ "intel", intel_values, irdma_counters, .configfs = &intel_subsystem,
	  .device_counters = true },
	{ "irdma", .counters = irdma_counters, .device_counters = true },
	{ "iwarp", .protocol = IWARP },
	{ "raw", .protocol = RAW_ETHERNET },
	{ "infiniband", .protocol = INFINIBAND },
	{ "ionic", .counters = ionic_counters },
};

const struct model *find_model(const char *name)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(models); i++) {
		if (!strcmp(name, models[i].name))
			return &models[i];
	}
	return NULL;
}
