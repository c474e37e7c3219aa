#include "core/model/items.h"

#include <string.h>

#define CHANGES_ETS (CHANGES_CLASS_MAP | CHANGES_CLASS_COUNT | CHANGES_TSA | CHANGES_SHARES)

/* clang-format off */
static const struct item items[ITEM_COUNT] = {
	[ITEM_MODE] = {
		"dcbx-mode", "DCBX mode", TYPE_MODE,
		.phrase = "the DCBX mode ({})",
		.origin = FROM_RULE, .roce = ROCE_TABLE, .changes = CHANGES_MODE, .via = VIA_DCBNL,
	},
	[ITEM_MTU] = {
		"mtu", "MTU", TYPE_NUMBER, { 68, UINT16_MAX },
		.origin = FROM_KEY, .section = SECTION_PORT,
		.roce = ROCE_APART, .changes = CHANGES_MTU, .via = VIA_LINK,
	},
	[ITEM_BOND_MTU] = {
		"bond-mtu", "MTU of the bond", TYPE_NUMBER, { 68, UINT16_MAX },
		.phrase = "MTU {} for the bond",
		.origin = FROM_RULE,
		.roce = ROCE_APART, .changes = CHANGES_NOTHING, .via = VIA_BOND,
		.reason = "Set by the policy, once all members have it.",
	},
	[ITEM_PAUSE] = {
		"global-pause", "global pause", TYPE_PAUSE, { 0, PAUSE_RX | PAUSE_TX },
		.origin = FROM_RULE,
		.roce = ROCE_TABLE, .changes = CHANGES_PAUSE, .via = VIA_PAUSE,
		.reason = "PFC is on, and a link-wide pause would stop every priority.",
	},
	[ITEM_COMMIT] = {
		"commit", "commit of the last entry", TYPE_PFC,
		.phrase = "PFC {} again, to make the last entry take effect",
		.origin = FROM_RULE,
		.roce = ROCE_TABLE, .changes = CHANGES_HIDDEN, .via = VIA_DCBNL,
	},
	[ITEM_APP] = {
		"app", "application entry", TYPE_ENTRY,
		.phrase = "the entry for {}",
		.origin = FROM_RULE,
		.roce = ROCE_TABLE, .changes = CHANGES_APP | CHANGES_TRUST | CHANGES_FCOE,
		.via = VIA_DCBNL,
	},
	[ITEM_ETS] = {
		"ets", "ETS", TYPE_ETS,
		.phrase = "ETS: {}",
		.origin = FROM_RULE,
		.roce = ROCE_TABLE, .changes = CHANGES_ETS | CHANGES_HIDDEN, .via = VIA_DCBNL,
	},
	[ITEM_QUEUES] = {
		"queue-order", "order of the queues", TYPE_PFC,
		.phrase = "PFC {} for a moment, to put the NIC's queues back in order",
		.origin = FROM_RULE, .roce = ROCE_TABLE, .changes = CHANGES_PFC, .via = VIA_DCBNL,
	},
	[ITEM_PFC] = {
		"pfc", "PFC", TYPE_PFC,
		.origin = FROM_RULE,
		.roce = ROCE_TABLE, .changes = CHANGES_PFC | CHANGES_HIDDEN, .via = VIA_DCBNL,
	},
	[ITEM_CABLE] = {
		"cable-length", "cable length", TYPE_NUMBER, { 1, 999 }, .unit = " m",
		.origin = FROM_KEY, .section = SECTION_PFC,
		.roce = ROCE_APART, .changes = CHANGES_OTHER, .via = VIA_DCBNL,
	},
	[ITEM_RATES] = {
		"max-rate", "rate limits", TYPE_RATES,
		.phrase = "rate limits: {}",
		.origin = FROM_RULE,
		.roce = ROCE_TABLE, .changes = CHANGES_OTHER, .via = VIA_DCBNL,
		.reason = "The policy's 'max-rate', on the classes that its priorities are in.",
	},
	[ITEM_BUFFERS] = {
		"buffers", "receive buffers", TYPE_BUFFERS,
		.phrase = "receive buffer sizes: {}",
		.origin = FROM_RULE,
		.roce = ROCE_TABLE, .changes = CHANGES_OTHER, .via = VIA_DCBNL,
	},
	[ITEM_HEADROOM] = {
		"headroom", "PFC headroom", TYPE_PFC,
		.phrase = "the same PFC ({}), so that the driver recomputes its headroom",
		.origin = FROM_RULE,
		.roce = ROCE_APART, .changes = CHANGES_OTHER, .via = VIA_DCBNL,
	},
	[ITEM_STORM_GUARD] = {
		"storm-guard", "pause-storm guard", TYPE_NUMBER, { 80, 8000, .or_off = true }, .unit = " ms",
		.origin = FROM_KEY, .constant = 100, .section = SECTION_PFC,
		.roce = ROCE_APART, .changes = CHANGES_OTHER, .via = VIA_TUNABLE,
	},
	[ITEM_ECN_NP] = {
		"ecn-notify", "ECN notification", TYPE_PRIORITIES, { 0, UINT8_MAX },
		.origin = FROM_ECN_PRIORITY,
		.roce = ROCE_MARK, .changes = CHANGES_OTHER, .via = VIA_KNOB,
		.reason = "The NIC tells senders of congestion on RoCE's priority.",
	},
	[ITEM_ECN_RP] = {
		"ecn-react", "ECN reaction", TYPE_PRIORITIES, { 0, UINT8_MAX },
		.origin = FROM_ECN_PRIORITY,
		.roce = ROCE_MARK, .changes = CHANGES_OTHER, .via = VIA_KNOB,
		.reason = "The NIC slows down when told of congestion on RoCE's priority.",
	},
	[ITEM_CC] = {
		"congestion-control", "congestion control", TYPE_NUMBER, { 1, 1, .or_off = true },
		.origin = FROM_ECN, .optional = true,
		.roce = ROCE_MARK, .changes = CHANGES_OTHER, .via = VIA_KNOB,
		.reason = "With DCQCN, senders slow down before the switch has to pause or drop.",
	},
	[ITEM_CC_MODE] = {
		"congestion-mode", "congestion mode", TYPE_NUMBER, { 0, 1 },
		.origin = FROM_CONSTANT, .constant = 1, .optional = true,
		.roce = ROCE_MARK, .changes = CHANGES_OTHER, .via = VIA_KNOB,
		.reason = "Mode 1 suits switches that mark with a probability between two thresholds.",
	},
	[ITEM_ECN_MARKING] = {
		"ecn-marking", "ECN-capable packets", TYPE_NUMBER, { 1, 1, .or_off = true },
		.origin = FROM_ECN, .optional = true,
		.roce = ROCE_MARK, .changes = CHANGES_OTHER, .via = VIA_KNOB,
		.reason = "A switch marks only packets that say that they are ECN-capable.",
	},
	[ITEM_CNP_DSCP] = {
		"cnp-dscp", "CNP DSCP", TYPE_NUMBER, { 0, DSCP_COUNT - 1 },
		.origin = FROM_CNP_DSCP,
		.roce = ROCE_MARK, .changes = CHANGES_OTHER, .via = VIA_KNOB,
		.reason = "The DSCP that congestion notifications carry.",
	},
	[ITEM_CNP_PRIORITY] = {
		"cnp-priority", "CNP priority", TYPE_NUMBER, { 0, PRIORITY_COUNT - 1 },
		.origin = FROM_CNP_PRIORITY,
		.roce = ROCE_MARK, .changes = CHANGES_OTHER, .via = VIA_KNOB,
		.reason = "The priority of congestion notifications.",
	},
	[ITEM_ROCE_PRIORITY] = {
		"roce-priority", "RoCE priority", TYPE_NUMBER, { 0, PRIORITY_COUNT - 1 },
		.origin = FROM_PRIORITY, .optional = true,
		.roce = ROCE_MARK, .changes = CHANGES_OTHER, .via = VIA_KNOB,
		.reason = "The RDMA driver keeps its own copy of RoCE's priority.",
	},
	[ITEM_ROCE_DSCP] = {
		"roce-dscp", "RoCE DSCP", TYPE_NUMBER, { 0, DSCP_COUNT - 1 },
		.origin = FROM_DSCP, .optional = true,
		.roce = ROCE_MARK, .changes = CHANGES_OTHER, .via = VIA_KNOB,
		.reason = "The RDMA driver gives this DSCP to queue pairs that choose none.",
	},
	[ITEM_NO_PRIORITY_TAG] = {
		"no-priority-tag", "VLAN 0 tag suppression", TYPE_NUMBER, { 1, 1, .or_off = true },
		.origin = FROM_DSCP_TRUST, .optional = true,
		.roce = ROCE_MARK, .changes = CHANGES_OTHER, .via = VIA_KNOB,
		.reason = "Under DSCP trust, untagged RoCE must not get a VLAN 0 tag.",
	},
	[ITEM_ROCE_MODE] = {
		"roce-mode", "rdma_cm mode", TYPE_NUMBER, { 1, 2 }, .prefix = "RoCEv",
		.origin = FROM_CONSTANT, .constant = 2,
		.roce = ROCE_MARK, .changes = CHANGES_OTHER, .via = VIA_RDMA_CM,
		.reason = "RoCEv2 is routable, and carries a DSCP.",
	},
	[ITEM_TOS] = {
		"tos", "rdma_cm ToS", TYPE_NUMBER, { 0, UINT8_MAX },
		.origin = FROM_TOS,
		.roce = ROCE_MARK, .changes = CHANGES_OTHER, .via = VIA_RDMA_CM,
		.reason = "RoCE's DSCP x 4, plus 2 for ECN. NCCL ignores it: see 'dcbctl export "
			  "nccl'.",
	},
	[ITEM_FORCED_CLASS] = {
		"traffic-class", "forced traffic class", TYPE_NUMBER, { 0, UINT8_MAX, .or_unset = true },
		.origin = FROM_TOS, .optional = true,
		.roce = ROCE_MARK, .changes = CHANGES_OTHER, .via = VIA_KNOB,
		.reason = "It overrides every application's ToS, so it must be RoCE's.",
	},
	[ITEM_VLAN_MAP] = {
		"vlan-map", "VLAN egress map", TYPE_VLAN_MAP, { 0, MIXED },
		.origin = FROM_RULE, .roce = ROCE_MARK, .changes = CHANGES_OTHER, .via = VIA_VLANS,
		.reason = "On a VLAN, RoCE's priority is looked up in this map.",
	},
	[ITEM_IDLE_FUNCTION_MTU] = {
		"idle-function-mtu", "MTU of idle functions", TYPE_NUMBER, { 68, UINT16_MAX },
		.phrase = "MTU {} for the idle SR-IOV functions",
		.origin = FROM_PORT, .of_port = ITEM_MTU, .optional = true,
		.roce = ROCE_APART, .changes = CHANGES_NOTHING, .via = VIA_FUNCTIONS,
		.reason = "The functions that are down get the port's MTU.",
	},
	[ITEM_FUNCTION_MTU] = {
		"function-mtu", "MTU of running functions", TYPE_NUMBER, { 68, UINT16_MAX },
		.phrase = "MTU {} for the running SR-IOV functions",
		.origin = FROM_PORT, .of_port = ITEM_MTU, .optional = true,
		.roce = ROCE_APART, .changes = CHANGES_FUNCTION, .via = VIA_FUNCTIONS,
		.reason = "The functions that are up get the port's MTU, which may interrupt them.",
	},
	[ITEM_FUNCTION_MODE] = {
		"function-roce-mode", "functions' rdma_cm mode", TYPE_NUMBER, { 1, 2 }, .prefix = "RoCEv",
		.phrase = "rdma_cm mode {} for the SR-IOV functions",
		.origin = FROM_PORT, .of_port = ITEM_ROCE_MODE, .optional = true,
		.roce = ROCE_MARK, .changes = CHANGES_NOTHING, .via = VIA_FUNCTIONS,
		.reason = "Each function's RDMA device gets the port's mode.",
	},
	[ITEM_FUNCTION_TOS] = {
		"function-tos", "functions' rdma_cm ToS", TYPE_NUMBER, { 0, UINT8_MAX },
		.phrase = "rdma_cm ToS {} for the SR-IOV functions",
		.origin = FROM_PORT, .of_port = ITEM_TOS, .optional = true,
		.roce = ROCE_MARK, .changes = CHANGES_NOTHING, .via = VIA_FUNCTIONS,
		.reason = "Each function's RDMA device gets the port's ToS.",
	},
	[ITEM_FUNCTION_CLASS] = {
		"function-traffic-class", "functions' forced class", TYPE_NUMBER, { 0, UINT8_MAX },
		.phrase = "forced traffic class {} for the SR-IOV functions",
		.origin = FROM_PORT, .of_port = ITEM_FORCED_CLASS, .optional = true,
		.roce = ROCE_MARK, .changes = CHANGES_NOTHING, .via = VIA_FUNCTIONS,
		.reason = "It overrides every application's ToS, so it must be RoCE's.",
	},
	[ITEM_UNSET_FUNCTION_CLASS] = {
		"unset-function-traffic-class", "other functions' class", TYPE_NUMBER, { 0, UINT8_MAX },
		.phrase = "forced traffic class {} for the SR-IOV functions that had none",
		.origin = FROM_PORT, .of_port = ITEM_FORCED_CLASS, .optional = true,
		.roce = ROCE_MARK, .changes = CHANGES_NOTHING, .via = VIA_FUNCTIONS,
		.reason = "Under 'force-tos', the functions that have no forced class get RoCE's.",
	},
	[ITEM_FORMER_MTUS] = {
		"former-mtus", "the MTUs of VLANs and functions", TYPE_FORMER, { 0, 1 },
		.origin = FROM_RULE, .optional = true,
		.roce = ROCE_APART, .changes = CHANGES_FUNCTION, .via = VIA_FORMER,
	},
	[ITEM_FORMER_MARKS] = {
		"former-marks", "the VLANs' maps and the functions' marks", TYPE_FORMER, { 0, 1 },
		.origin = FROM_RULE, .optional = true,
		.roce = ROCE_MARK, .changes = CHANGES_NOTHING, .via = VIA_FORMER,
	},
	[ITEM_FORMER_MODE] = {
		"former-mode", "the DCBX mode", TYPE_FORMER, { 0, 1 },
		.origin = FROM_RULE, .optional = true,
		.roce = ROCE_TABLE, .changes = CHANGES_MODE, .via = VIA_FORMER,
	},
};
/* clang-format on */

const struct item *item_at(enum nic_item item)
{
	return &items[item];
}

enum nic_item item_named(const char *name)
{
	enum nic_item item = 0;

	while (item < ITEM_COUNT && strcmp(name, items[item].name) != 0)
		item++;
	return item;
}

item_set items_tied(enum roce_tie tie)
{
	item_set set = 0;

	for_each_item(item)
		set |= items[item].roce == tie ? ITEM_BIT(item) : 0;
	return set;
}

item_set items_of_roce(void)
{
	return items_tied(ROCE_TABLE) | items_tied(ROCE_MARK);
}

item_set items_via(enum via via)
{
	item_set set = 0;

	for_each_item(item)
		set |= items[item].via == via ? ITEM_BIT(item) : 0;
	return set;
}

item_set items_that_stay(void)
{
	item_set set = 0;

	for_each_item(item)
		set |= items[item].via < VIA_BOND ? ITEM_BIT(item) : 0;
	return set;
}

enum nic_item item_undone_by(enum nic_item item)
{
	if (item == ITEM_MODE)
		return ITEM_FORMER_MODE;
	if (item == ITEM_MTU || item == ITEM_BOND_MTU || items[item].of_port == ITEM_MTU)
		return ITEM_FORMER_MTUS;
	return items[item].via == VIA_VLANS || items[item].via == VIA_FUNCTIONS ? ITEM_FORMER_MARKS
										: ITEM_COUNT;
}
