/*
 * Broadcom NetXtreme-E and Thor. Source: bnxt/bnxt_dcb.c.
 *
 * Each class is a hardware queue, and only the first few queues can be lossless. When a write of
 * PFC finds a lossless class on another queue, bnxt_queue_remap() moves the classes, and from then
 * on bnxt_hwrm_queue_cos2bw_cfg() gives the shares to the wrong queues. So the lossless classes get
 * the numbers that need no move. With one of them that is class 1, as Broadcom asks for RoCE.
 */
#include "core/drivers/driver.h"
#include "core/model/ets.h"

#define UNMOVED_CLASSES (BIT(0) | BIT(1))

static const struct counter_alias counters[] = {
	{ "rx_pfc_ena_frames_pri#", COUNTER_PAUSES_RECEIVED },
	{ "tx_pfc_ena_frames_pri#", COUNTER_PAUSES_SENT },
	{ "pfc_pri#_rx_duration_us", COUNTER_PAUSED_US },
	{ "pfc_pri#_tx_duration_us", COUNTER_PAUSING_US },
	{ "rx_stat_discard", COUNTER_DISCARDS },
	{ "rx_bytes_pri#", COUNTER_BYTES_RECEIVED },
	{ "tx_bytes_pri#", COUNTER_BYTES_SENT },
	{ "tx_packets_pri#", COUNTER_PACKETS_SENT },
	{ "rx_bytes_cos@", COUNTER_BYTES_RECEIVED },
	{ "tx_bytes_cos@", COUNTER_BYTES_SENT },
	{ "rx_discard_packets_cos@", COUNTER_DISCARDS },
	{ "rx_pause_frames", COUNTER_PAUSES_RECEIVED, .global_pause = true },
	{ "tx_pause_frames", COUNTER_PAUSES_SENT, .global_pause = true },
	{ 0 },
};

/* A virtual function has the driver's DCB operations too, and refuses every write. */
static const uint16_t function_ids[] = { 0x1606, 0x1607, 0x1608, 0x1609, 0x16bd, 0x16c1,
					 0x16c2, 0x16c3, 0x16c4, 0x16c5, 0x16cb, 0x16d3,
					 0x16dc, 0x16e1, 0x16e5, 0x16e6, 0x1806, 0x1807,
					 0x1808, 0x1809, 0x1819, 0x181b, 0xd800, 0 };

static const struct counter_alias rdma_counters[] = {
	{ "tx_cnp_pkts", COUNTER_CNP_SENT },
	{ "rx_cnp_pkts", COUNTER_CNP_RECEIVED },
	{ "rx_ecn_marked_pkts", COUNTER_ECN_MARKED },
	{ "seq_err_naks_rcvd", COUNTER_RETRANSMISSIONS },
	{ "to_retransmits", COUNTER_ACK_TIMEOUTS },
	{ "oos_drop_count", COUNTER_OUT_OF_SEQUENCE },
	{ "rx_bytes", COUNTER_RDMA_BYTES_RECEIVED },
	{ "tx_bytes", COUNTER_RDMA_BYTES_SENT },
	{ "rx_pkts", COUNTER_RDMA_PACKETS_RECEIVED },
	{ "tx_pkts", COUNTER_RDMA_PACKETS_SENT },
	{ 0 },
};

/*
 * Broadcom's own bnxt_re. Firmware with service profiles takes both priorities from the DCB tables.
 * Before Thor, whose summary is the first with that line, mode 1 is not DCQCN.
 */
static const struct knob configfs_knobs[] = {
	{ ITEM_CC, "ecn_enable", .in_commit = true },
	{ ITEM_CC_MODE, "cc_mode", .in_commit = true, .only_with = "(cnp_ecn)" },
	{ ITEM_ECN_MARKING, "ecn_marking", .in_commit = true },
	{ ITEM_CNP_DSCP, "cnp_dscp", .in_commit = true },
	{ ITEM_CNP_PRIORITY, "cnp_prio", .may_decline = true },
	{ ITEM_ROCE_PRIORITY, "roce_prio", .may_decline = true },
	{ ITEM_ROCE_DSCP, "roce_dscp", .in_commit = true },
	{ ITEM_NO_PRIORITY_TAG, "disable_prio_vlan_tx" },
	{ 0 },
};

/* The kernel's bnxt_re, after Linux 6.12. */
static const struct knob debug_knobs[] = {
	{ ITEM_CC, "enable_cc" },	    { ITEM_ECN_MARKING, "tos_ecn" },
	{ ITEM_CNP_DSCP, "alt_vlan_dscp" }, { ITEM_CNP_PRIORITY, "alt_vlan_pcp" },
	{ ITEM_ROCE_DSCP, "tos_dscp" },	    { 0 },
};

static const struct knob_folder folders[] = {
	{ "/sys/kernel/config/bnxt_re/{rdma}/ports/{rdma_port}/cc", configfs_knobs,
	  .window = "/sys/kernel/config/bnxt_re/{rdma}", .commit = "apply", .hexadecimal = true },
	{ "/sys/kernel/debug/bnxt_re/{bus}/cc_config", debug_knobs, .in_debugfs = true,
	  .marked_read_only = true },
	{ 0 },
};

static const struct vendor_script script = { "90-bnxt_re.rules", "/etc/bnxt_re/bnxt_re.conf",
					     "ENABLE_FC=0" };

/* The classes that can be numbered first. A card with more lossless queues says so in pfc_cap. */
static unsigned first_classes(uint8_t pfc, const struct ets_tables *ets)
{
	return UNMOVED_CLASSES | (BIT(count_bits(ets_classes_of(ets, pfc))) - 1);
}

/* Until ETS has been written once, PFC is refused. After a failed first write it is ignored. */
static bool runs_table(const struct ets_tables *ets, uint8_t pfc, const struct nic_state *nic)
{
	bool written = !ets_is_blank(ets) && ets_used_classes(ets);

	return !pfc || (written && !(ets_classes_of(ets, pfc) & ~first_classes(pfc, ets)));
}

/* Among strict classes a higher number is served first, so the lowest of them may be class 0. */
static unsigned companion_of(const struct ets_tables *ets, unsigned lossless)
{
	unsigned others = ets_used_classes(ets) & ~lossless;
	unsigned strict_below = others & ~ets_sharing_classes(ets) & (lossless - 1);
	unsigned sharing = others & ets_sharing_classes(ets);

	if (strict_below)
		return BIT(lowest_bit(strict_below));
	return BIT(lowest_bit(sharing ? sharing : others));
}

static void shape_table(struct ets_tables *ets, uint8_t pfc, const struct nic_state *nic)
{
	unsigned lossless = ets_classes_of(ets, pfc);
	unsigned groups[] = { 0, lossless, UINT8_MAX };

	if (count_bits(ets_used_classes(ets)) == 1) {
		*ets = ets_single_class();
		return;
	}
	if (count_bits(lossless) == 1 && lossless != BIT(0))
		groups[0] = companion_of(ets, lossless);
	ets_renumber(ets, groups, COUNT_OF(groups));
}

/* Only a write of PFC checks that the lossless priorities are still on lossless queues. */
static void note_attempt(struct ledger *ledger, const struct attempt *attempt)
{
	const struct nic_write *write = attempt->write;
	const struct dcb_values *before = &attempt->before->values;
	unsigned lossless = ets_classes_of(&before->ets, before->pfc);

	if (write->item == ITEM_APP && write->error == ERROR_OUTCOME_UNKNOWN)
		app_set_add(&ledger->doubtful, write->app);
	if (write->item != ITEM_ETS || !before->pfc)
		return;
	if (lossless & ~first_classes(before->pfc, &before->ets))
		ledger->stale |= ITEM_BIT(ITEM_QUEUES);
	if (write->error || lossless != ets_classes_of(&write->ets, before->pfc))
		ledger->stale |= ITEM_BIT(ITEM_PFC);
}

const struct driver driver_bnxt = {
	.name = "bnxt_en",
	.quirks = QUIRK_NO_CLASS_GAPS | QUIRK_NO_ZERO_SHARE | QUIRK_PFC_NEEDS_ETS |
		  QUIRK_RESET_KEEPS_APP_LIST | QUIRK_SOFTWARE_READBACK | QUIRK_FAILS_HALFWAY |
		  QUIRK_ROCE_BY_ENTRY | QUIRK_HIDES_CNP_QUEUE,
	.bounces = CHANGES_CLASS_COUNT | CHANGES_MTU,
	/* Which queues can be lossless is the card's choice. Pause may renegotiate the link. */
	.may_bounce = CHANGES_PFC | CHANGES_HIDDEN | CHANGES_PAUSE,
	.selectors = ALL_SELECTORS,
	.firmware_off = "for option in dcbx_mode lldp_nearest_bridge lldp_nearest_non_tpmr_bridge; "
			"do niccli -i INDEX nvm -setoption $option -scope PORT -value 0; done",
	.firmware_off_effect = "after a reboot (the syntax varies by release; the UEFI device menu "
			       "has the options too)",
	.without_cc = "Up to Linux 6.12, bnxt_re sends packets that switches may not mark. Use "
		      "Broadcom's own driver, or a newer kernel with debugfs mounted",
	.script = &script,
	.folders = folders,
	.counters = counters,
	.rdma_counters = rdma_counters,
	.vendor_counts_as = &driver_mlx5,
	/* The driver fetches the port's statistics once a second. */
	.counters_lag = 1100,
	.function_ids = function_ids,
	/* The firmware's default is not published, so no DSCP is lossless without an entry. */
	.default_priority = default_priority_zero,
	.runs_table = runs_table,
	.shape_table = shape_table,
	.note_attempt = note_attempt,
};
