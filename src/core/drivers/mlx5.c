/* NVIDIA ConnectX-4 and later. Source: mlx5/core/en_dcbnl.c and en/port_buffer.c. */
#include <errno.h>

#include "core/drivers/driver.h"

#define RATE_FINE_MAX 25500

static const struct counter_alias counters[] = {
	{ "rx_prio#_pause", COUNTER_PAUSES_RECEIVED },
	{ "tx_prio#_pause", COUNTER_PAUSES_SENT },
	{ "rx_prio#_pause_duration", COUNTER_PAUSED_US },
	{ "tx_prio#_pause_duration", COUNTER_PAUSING_US },
	{ "rx_prio#_discards", COUNTER_DISCARDS },
	{ "rx_prio#_buf_discard", COUNTER_DISCARDS },
	{ "rx_prio#_cong_discard", COUNTER_DISCARDS },
	{ "rx_prio#_bytes", COUNTER_BYTES_RECEIVED },
	{ "tx_prio#_bytes", COUNTER_BYTES_SENT },
	{ "tx_prio#_packets", COUNTER_PACKETS_SENT },
	{ "rx_global_pause", COUNTER_PAUSES_RECEIVED, .global_pause = true },
	{ "tx_global_pause", COUNTER_PAUSES_SENT, .global_pause = true },
	{ "rx_global_pause_duration", COUNTER_PAUSED_US, .global_pause = true },
	{ "tx_global_pause_duration", COUNTER_PAUSING_US, .global_pause = true },
	{ "rx_vport_rdma_unicast_bytes", COUNTER_RDMA_BYTES_RECEIVED },
	{ "tx_vport_rdma_unicast_bytes", COUNTER_RDMA_BYTES_SENT },
	{ "rx_vport_rdma_unicast_packets", COUNTER_RDMA_PACKETS_RECEIVED },
	{ "tx_vport_rdma_unicast_packets", COUNTER_RDMA_PACKETS_SENT },
	{ "outbound_pci_stalled_rd_events", COUNTER_PCIE_STALLS },
	{ "outbound_pci_stalled_wr_events", COUNTER_PCIE_STALLS },
	{ "rx_discards_phy", COUNTER_DISCARDS },
	{ "rx_crc_errors_phy", COUNTER_CRC_ERRORS },
	{ 0 },
};

static const struct counter_alias rdma_counters[] = {
	{ "np_cnp_sent", COUNTER_CNP_SENT },
	{ "rp_cnp_handled", COUNTER_CNP_RECEIVED },
	{ "rp_cnp_ignored", COUNTER_CNP_IGNORED },
	{ "np_ecn_marked_roce_packets", COUNTER_ECN_MARKED },
	{ "packet_seq_err", COUNTER_RETRANSMISSIONS },
	{ "local_ack_timeout_err", COUNTER_ACK_TIMEOUTS },
	{ "out_of_sequence", COUNTER_OUT_OF_SEQUENCE },
	{ 0 },
};

static const struct knob ecn_knobs[] = {
	{ ITEM_ECN_NP, "roce_np/enable", .per_priority = true },
	{ ITEM_ECN_RP, "roce_rp/enable", .per_priority = true },
	{ ITEM_CNP_DSCP, "roce_np/cnp_dscp" },
	{ ITEM_CNP_PRIORITY, "roce_np/cnp_802p_prio" },
	{ 0 },
};

static const struct knob class_knobs[] = {
	{ ITEM_FORCED_CLASS, "traffic_class", .label = "Global tclass=" },
	{ 0 },
};

static const struct knob debug_knobs[] = {
	{ ITEM_CNP_DSCP, "np_cnp_dscp" },
	{ ITEM_CNP_PRIORITY, "np_cnp_prio" },
	{ 0 },
};

/* NVIDIA's own build of the driver has all three, and the kernel's only the last. */
static const struct knob_folder folders[] = {
	{ "/sys/class/net/{port}/ecn", ecn_knobs },
	{ "/sys/class/infiniband/{rdma}/tc/{rdma_port}", class_knobs },
	{ "/sys/kernel/debug/mlx5/{bus}/cc_params", debug_knobs, .in_debugfs = true },
	{ 0 },
};

/* calculate_xoff() */
static uint32_t headroom(uint32_t gbit, uint32_t metres, uint32_t mtu)
{
	return (uint32_t)((30100 + 216 * (uint64_t)metres) * (gbit < 40 ? 40 : gbit) / 100) +
	       272 * mtu / 100;
}

static uint32_t round_rate(uint32_t mbit)
{
	uint32_t step = mbit <= RATE_FINE_MAX ? 100 : 1000;

	return mbit > 0 && mbit < step ? step : mbit / step * step;
}

static uint8_t removed_priority(uint8_t dscp)
{
	return 0;
}

/*
 * When the firmware fails a mapping, the driver falls back to PCP trust and leaves the entries
 * listed. It returns to DSCP trust only for the first entry, so all must be removed and added
 * again. A removal that fails is never taken off the driver's count of entries, after which no
 * entry is the first until the driver is loaded again. The failed entry is therefore added once
 * more before any removal, which shows that the firmware works again.
 */
static void note_entry(struct ledger *ledger, const struct attempt *attempt)
{
	const struct nic_write *write = attempt->write;
	const struct app_set *listed = &attempt->after->values.app;

	if (!write->error || write->error == EOPNOTSUPP || app_set_has(listed, write->app))
		return;
	if (write->remove) {
		app_set_remove(&ledger->doubtful, write->app);
		ledger->trust = TRUST_UNKNOWN;
	} else if (app_set_has_dscp(listed) && ledger->trust != TRUST_UNKNOWN) {
		ledger->trust = TRUST_NEEDS_FIRST_ENTRY;
		app_set_add(&ledger->doubtful, write->app);
	}
}

/* No readback tells whether the host has set the buffers. On an untouched NIC it has not. */
static bool may_own_buffers(const struct nic_state *nic)
{
	return nic->values.pfc || buffer_priorities(&nic->settings.buffers, 0) != UINT8_MAX;
}

/*
 * Once the host has set the buffers, the driver works out their headroom at each write of PFC,
 * the cable length or the buffers, and assumes 40 Gbit/s while the link is down. A change of PFC
 * takes the link down first, and a change of MTU does not update the headroom at all.
 */
static bool spoils_headroom(const struct attempt *attempt)
{
	enum nic_item item = attempt->write->item;

	if (!(attempt->after->settings.has & ITEM_BIT(ITEM_BUFFERS)))
		return false;
	if (item == ITEM_BUFFERS)
		return !attempt->link_steady;
	return may_own_buffers(attempt->before) && (item == ITEM_PFC || item == ITEM_MTU ||
						    (item == ITEM_CABLE && !attempt->link_steady));
}

static void note_attempt(struct ledger *ledger, const struct attempt *attempt)
{
	bool link_fell = attempt->before->speed && !attempt->after->speed;

	if (attempt->write->item == ITEM_APP)
		note_entry(ledger, attempt);
	else if ((attempt->taken && spoils_headroom(attempt)) ||
		 (attempt->write->item == ITEM_HEADROOM && link_fell))
		ledger->stale |= ITEM_BIT(ITEM_HEADROOM);
}

const struct driver driver_mlx5 = {
	.name = "mlx5_core",
	.quirks = QUIRK_VENDOR_TSA | QUIRK_DSCP_ADD_REPLACES | QUIRK_FAILS_HALFWAY |
		  QUIRK_CAN_TAKE_OVER | QUIRK_DELAY_IN_METRES,
	.bounces = CHANGES_PFC,
	/* A new trust or MTU restarts the channels if it changes their layout. */
	.may_bounce = CHANGES_TRUST | CHANGES_MTU,
	.selectors = ONLY_DSCP,
	.firmware_off = "mlxconfig -d {bus} set LLDP_NB_DCBX_P{n}=0 LLDP_NB_RX_MODE_P{n}=0 "
			"LLDP_NB_TX_MODE_P{n}=0 && mlxfwreset -d {bus} reset",
	.firmware_off_effect = "and resets the NIC with all of its ports",
	.cc_query = "mstconfig -d {bus} query ROCE_CC_PRIO_MASK_P{n}",
	.counters = counters,
	.rdma_counters = rdma_counters,
	.folders = folders,
	.headroom = headroom,
	.round_rate = round_rate,
	.removed_priority = removed_priority,
	.note_attempt = note_attempt,
};
