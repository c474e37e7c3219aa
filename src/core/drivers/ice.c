/*
 * Intel E800. Source: ice/ice_dcb_nl.c and ice_dcb_lib.c.
 *
 * The driver stages every write in one "desired" configuration, and commits the whole of it. What
 * a failed commit leaves staged goes to the hardware with the next write of any kind.
 */
#include <errno.h>

#include "core/drivers/driver.h"
#include "core/model/ets.h"

#define TABLES \
	(CHANGES_PFC | CHANGES_CLASS_MAP | CHANGES_TSA | CHANGES_SHARES | CHANGES_APP | \
	 CHANGES_HIDDEN)
/* With four classes, entering DSCP mode leaves DSCPs 20-31 and 52-63 as they were. */
#define DSCPS_NOT_RESET 0xfff00000fff00000U

static const struct counter_alias counters[] = {
	{ "rx_priority_#_xoff.nic", COUNTER_PAUSES_RECEIVED },
	{ "tx_priority_#_xoff.nic", COUNTER_PAUSES_SENT },
	{ "rx_priority_#_xon.nic", COUNTER_RESUMES_RECEIVED },
	{ "tx_priority_#_xon.nic", COUNTER_RESUMES_SENT },
	{ "link_xoff_rx.nic", COUNTER_PAUSES_RECEIVED, .global_pause = true },
	{ "link_xoff_tx.nic", COUNTER_PAUSES_SENT, .global_pause = true },
	{ "link_xon_rx.nic", COUNTER_RESUMES_RECEIVED, .global_pause = true },
	{ "link_xon_tx.nic", COUNTER_RESUMES_SENT, .global_pause = true },
	{ "rx_dropped.nic", COUNTER_DISCARDS },
	{ 0 },
};

static const struct counter_alias rdma_counters[] = {
	{ "cnpSent", COUNTER_CNP_SENT },
	{ "cnpHandled", COUNTER_CNP_RECEIVED },
	{ "cnpIgnored", COUNTER_CNP_IGNORED },
	{ "RxECNMrkd", COUNTER_ECN_MARKED },
	{ "ip4InOctets", COUNTER_RDMA_BYTES_RECEIVED },
	{ "ip6InOctets", COUNTER_RDMA_BYTES_RECEIVED },
	{ "ip4OutOctets", COUNTER_RDMA_BYTES_SENT },
	{ "ip6OutOctets", COUNTER_RDMA_BYTES_SENT },
	{ "RxUDP", COUNTER_RDMA_PACKETS_RECEIVED },
	{ "TxUDP", COUNTER_RDMA_PACKETS_SENT },
	{ 0 },
};

static const struct knob configfs_knobs[] = {
	{ ITEM_CC, "roce_dcqcn_enable" },
	{ 0 },
};

/* Only Intel's own irdma has this. */
static const struct knob_folder folders[] = {
	{ "/sys/kernel/config/irdma/{rdma}", configfs_knobs,
	  .window = "/sys/kernel/config/irdma/{rdma}" },
	{ 0 },
};

/* ice_dcbnl_setapp() gives class n the eight DSCPs from n x classes, and again in the top half. */
static uint8_t default_priority(uint8_t dscp, unsigned classes)
{
	unsigned place = dscp % (8 * classes);

	for (unsigned tc = classes; tc-- > 0;) {
		if (place >= tc * classes && place < tc * classes + 8)
			return (uint8_t)tc;
	}
	return 0;
}

static uint8_t removed_priority(uint8_t dscp)
{
	return dscp % 8;
}

/* Only a write of ETS stages the number of classes, so any other first write makes it read 0. */
static void correct_readback(struct nic_state *nic)
{
	if (!nic->ets_cap)
		nic->ets_cap = nic->pfc_cap;
	for_each_priority(p) {
		if (p >= nic_class_limit(nic) && app_set_has_dscp(&nic->values.app))
			nic->values.ets.prio_tc[p] = 0;
	}
}

/* With one class the driver takes DCB to be off, and loads a default without PFC at link-up. */
static bool runs_table(const struct ets_tables *ets, uint8_t pfc, const struct nic_state *nic)
{
	return !pfc || app_set_has_dscp(&nic->values.app) || count_bits(ets_used_classes(ets)) > 1;
}

/* Priority n on class n, with each class's share split among its priorities. */
static struct ets_tables one_class_per_priority(const struct ets_tables *ets, unsigned limit)
{
	struct ets_tables split = { 0 };

	for (unsigned p = 0; p < limit; p++) {
		uint8_t tc = ets->prio_tc[p];
		unsigned members = ets_priorities_in(ets, tc) & (BIT(limit) - 1);
		unsigned before = count_bits(members & (BIT(p) - 1));

		split.prio_tc[p] = (uint8_t)p;
		split.tc_tsa[p] = ets->tc_tsa[tc];
		if (ets->tc_tsa[tc] == TSA_ETS)
			split.tc_bw[p] = (uint8_t)(ets->tc_bw[tc] / count_bits(members) +
						   (before < ets->tc_bw[tc] % count_bits(members)));
	}
	ets_rescale(&split);
	ets_feed_starved(&split);
	return split;
}

static struct ets_tables two_equal_classes(uint8_t apart)
{
	struct ets_tables ets = { .tc_bw = { 50, 50 }, .tc_tsa = { TSA_ETS, TSA_ETS } };

	for_each_priority(p)
		ets.prio_tc[p] = apart >> p & 1;
	return ets;
}

static void shape_table(struct ets_tables *ets, uint8_t pfc, const struct nic_state *nic)
{
	if (app_set_has_dscp(&nic->values.app))
		*ets = one_class_per_priority(ets, nic_class_limit(nic));
	else if (!runs_table(ets, pfc, nic))
		*ets = two_equal_classes(pfc == UINT8_MAX ? BIT(7) : pfc);
}

static void side_effects(struct nic_state *nic, const struct nic_write *write)
{
	struct dcb_values *values = &nic->values;

	if (!write_changes_trust(write, nic))
		return;
	values->ets = ets_single_class();
	if (write->remove)
		values->pfc = 0;
	for (uint8_t p = 0; !write->remove && p < nic_class_limit(nic); p++) {
		values->ets.prio_tc[p] = p;
		values->ets.tc_tsa[p] = TSA_ETS;
	}
}

static bool has_class_per_priority(const struct nic_state *nic)
{
	for (unsigned p = 0; p < nic_class_limit(nic); p++) {
		if (nic->values.ets.prio_tc[p] != p)
			return false;
	}
	return true;
}

/* Entering DSCP mode stages this table. One with other shares was staged by an earlier write. */
static bool has_first_dscp_table(const struct nic_state *nic)
{
	return has_class_per_priority(nic) && nic->values.ets.tc_bw[0] == ETS_TOTAL;
}

/* Another entry has brought DSCP mode about, and the one that failed to is on its default. */
static void note_late_dscp_mode(struct ledger *ledger, const struct nic_state *before)
{
	ledger->trust = TRUST_AS_LISTED;
	for_each_app(e, &before->values.app) {
		if (e->selector == SELECTOR_DSCP &&
		    e->priority != default_priority((uint8_t)e->protocol, nic_class_limit(before)))
			app_set_add(&ledger->doubtful, *e);
	}
}

/* If entering DSCP mode fails, the entry stays listed and can never be added again. */
static void note_addition(struct ledger *ledger, const struct attempt *attempt)
{
	const struct nic_write *write = attempt->write;
	bool only = attempt->taken && app_set_count_dscp(&attempt->after->values.app) == 1;
	bool entered =
		write->error == ERROR_NOT_COMMITTED ||
		(write->error == ERROR_OUTCOME_UNKNOWN && has_class_per_priority(attempt->after));

	if (ledger->trust == TRUST_NEEDS_ANOTHER_ENTRY && attempt->taken &&
	    (!write->error || entered))
		note_late_dscp_mode(ledger, attempt->before);
	else if (write->error && only && !entered)
		ledger->trust = TRUST_NEEDS_ANOTHER_ENTRY;
	if (write->error == EINVAL && write->repair && !attempt->taken) {
		app_set_remove(&ledger->doubtful, write->app);
		ledger->trust = TRUST_UNKNOWN;
	}
}

/* The last removal loads the default, but leaves the former ETS and PFC staged. */
static void note_last_removal(struct ledger *ledger, const struct attempt *attempt)
{
	ledger->stale |= ITEM_BIT(ITEM_ETS) | ITEM_BIT(ITEM_PFC);
	ledger->strayed &= nic_class_limit(attempt->before) < CLASS_COUNT ? DSCPS_NOT_RESET : 0;
	if (attempt->write->error)
		app_set_add(&ledger->doubtful, attempt->write->app);
}

/* An entry whose commit failed is listed or unlisted as was asked, and only needs the commit. */
static void note_entry(struct ledger *ledger, const struct attempt *attempt)
{
	const struct nic_write *write = attempt->write;

	if (write->error && attempt->taken) {
		app_set_remove(&ledger->doubtful, write->app);
		ledger->stale |= ITEM_BIT(ITEM_COMMIT);
	}
	/* The driver may never have had it, and then still maps its DSCP. Adding it again tells. */
	if (write->remove && write->error == EINVAL && attempt->taken)
		app_set_add(&ledger->doubtful, write->app);
	if (!write->remove)
		note_addition(ledger, attempt);
	else if (attempt->taken && !app_set_has_dscp(&attempt->after->values.app))
		note_last_removal(ledger, attempt);
}

static void note_attempt(struct ledger *ledger, const struct attempt *attempt)
{
	if (attempt->write->item == ITEM_APP)
		note_entry(ledger, attempt);
	else if (attempt->write->item == ITEM_COMMIT &&
		 ledger->trust == TRUST_NEEDS_ANOTHER_ENTRY &&
		 !has_class_per_priority(attempt->before) && has_first_dscp_table(attempt->after))
		ledger->trust = TRUST_AS_LISTED;
}

/*
 * The kernel's irdma has followed DSCP entries since Linux 5.18, and its ice has the kernel's
 * version. Intel's own irdma, which has the knob, always has. Enterprise Linux took the change over
 * at some point.
 */
static enum dscp_support roce_dscp_support(const struct nic_state *nic)
{
	const char *version = nic->driver_version.s;

	if (!nic_has_roce_device(nic) || nic->soft_roce || nic->settings.has & ITEM_BIT(ITEM_CC) ||
	    strverscmp(version, "4") < 0 || strverscmp(version, "5.18") >= 0)
		return DSCP_FOLLOWED;
	return strstr(version, ".el") ? DSCP_DOUBTFUL : DSCP_IGNORED;
}

const struct driver driver_ice = {
	.name = "ice",
	.quirks = QUIRK_NO_CLASS_GAPS | QUIRK_PFC_NEEDS_ETS | QUIRK_DSCP_OWNS_ETS |
		  QUIRK_FAILS_HALFWAY | QUIRK_PFC_LOCKS_PAUSE | QUIRK_REFUSES_IN_BOND |
		  QUIRK_ROCE_BY_VLAN_MAP | QUIRK_NO_RDMA_IN_BOND,
	.bounces = (TABLES & ~CHANGES_HIDDEN) | CHANGES_MTU | CHANGES_PAUSE,
	.may_bounce = CHANGES_HIDDEN,
	.closes_port = TABLES,
	.selectors = ONLY_DSCP,
	.firmware_off = "ethtool --set-priv-flags {port} fw-lldp-agent off",
	.roce_on = "devlink dev param set pci/{bus} name enable_iwarp value false cmode runtime && "
		   "devlink dev param set pci/{bus} name enable_roce value true cmode runtime",
	.without_cc = "The kernel's irdma has DCQCN off, and no way to turn it on. Use Intel's own "
		      "irdma, with configfs mounted",
	.folders = folders,
	.firmware_off_effect = "and may reset the port",
	.counters = counters,
	.rdma_counters = rdma_counters,
	.default_priority = default_priority,
	.removed_priority = removed_priority,
	.correct_readback = correct_readback,
	.roce_dscp_support = roce_dscp_support,
	.runs_table = runs_table,
	.shape_table = shape_table,
	.side_effects = side_effects,
	.note_attempt = note_attempt,
};
