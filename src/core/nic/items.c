/* Every thing that we write to a NIC: its name, and its value in words. */
#include "core/dcb/describe.h"
#include "core/dcb/ets.h"
#include "core/nic/nic_state.h"

static struct text mode(const struct nic_write *write)
{
	return text_of("host, IEEE");
}

static struct text number(const struct nic_write *write)
{
	return text_of("%u", write->number);
}

static struct text pause_directions(const struct nic_write *write)
{
	static const char *const names[] = { "off", "rx", "tx", "rx, tx" };

	return text_of("%s", names[write->number & (PAUSE_RX | PAUSE_TX)]);
}

static struct text app(const struct nic_write *write)
{
	return describe_app(write->app);
}

static struct text ets(const struct nic_write *write)
{
	return describe_ets(&write->ets);
}

static struct text pfc(const struct nic_write *write)
{
	return describe_priorities(write->pfc);
}

static struct text metres(const struct nic_write *write)
{
	return text_of("%u m", write->number);
}

struct text describe_rate(uint32_t mbit)
{
	return mbit % 1000 == 0 ? text_of("%uG", mbit / 1000) : text_of("%uM", mbit);
}

static struct text rates(const struct nic_write *write)
{
	struct text text = { 0 };

	for_each_class(tc) {
		if (write->rates.mbit[tc])
			text_add(&text, "%stc%u %s", text.len ? ", " : "", tc,
				 describe_rate(write->rates.mbit[tc]).s);
	}
	return text.len ? text : text_of("none");
}

unsigned buffer_priorities(const struct buffers *buffers, uint8_t buffer)
{
	return priorities_mapped_to(buffers->of_priority, buffer);
}

static struct text buffers(const struct nic_write *write)
{
	struct text text = { 0 };

	for_each_class(i) {
		unsigned priorities = buffer_priorities(&write->buffers, i);

		if (priorities || write->buffers.size[i])
			text_add(&text, "%s%u {%s}", text.len ? ", " : "", write->buffers.size[i],
				 priorities ? describe_priorities(priorities).s : "");
	}
	return text;
}

static struct text milliseconds(const struct nic_write *write)
{
	return write->number ? text_of("%u ms", write->number) : text_of("off");
}

static struct text priorities(const struct nic_write *write)
{
	return describe_priorities(write->number & UINT8_MAX);
}

static struct text roce_version(const struct nic_write *write)
{
	return text_of("RoCEv%u", write->number);
}

/* As `ip link` writes it. */
static struct text vlan_map(const struct nic_write *write)
{
	struct text text = { 0 };

	for (unsigned from = 0; from < PRIORITY_COUNT; from += 2) {
		unsigned to = write->number >> 2 * from & 0xfU;

		if (to)
			text_add(&text, "%s%u:%s", text.len ? " " : "", from,
				 to == VLAN_MAP_MIXED ? "mixed" : text_of("%u", to).s);
	}
	return text.len ? text : text_of("none");
}

static const struct {
	const char *name, *title;
	struct text (*describe)(const struct nic_write *write);
} items[ITEM_COUNT] = {
	[ITEM_MODE] = { "dcbx-mode", "DCBX mode", mode },
	[ITEM_MTU] = { "mtu", "MTU", number },
	[ITEM_BOND_MTU] = { "bond-mtu", "MTU of the bond", number },
	[ITEM_PAUSE] = { "global-pause", "global pause", pause_directions },
	[ITEM_COMMIT] = { "commit", "a commit of the last entry, by PFC", pfc },
	[ITEM_APP] = { "app", "entry", app },
	[ITEM_ETS] = { "ets", "ETS", ets },
	[ITEM_QUEUES] = { "queue-order", "the order of the queues, by PFC", pfc },
	[ITEM_PFC] = { "pfc", "PFC", pfc },
	[ITEM_CABLE] = { "cable-length", "cable length", metres },
	[ITEM_RATES] = { "max-rate", "rate limits", rates },
	[ITEM_BUFFERS] = { "buffers", "receive buffers", buffers },
	[ITEM_HEADROOM] = { "headroom", "a refresh of the headroom for PFC", pfc },
	[ITEM_STORM_GUARD] = { "storm-guard", "pause-storm guard", milliseconds },
	[ITEM_ECN_NP] = { "ecn-notify", "ECN notification", priorities },
	[ITEM_ECN_RP] = { "ecn-react", "ECN reaction", priorities },
	[ITEM_CNP_DSCP] = { "cnp-dscp", "CNP DSCP", number },
	[ITEM_CNP_PRIORITY] = { "cnp-priority", "CNP priority", number },
	[ITEM_ROCE_MODE] = { "roce-mode", "rdma_cm mode", roce_version },
	[ITEM_TOS] = { "tos", "rdma_cm ToS", number },
	[ITEM_VLAN_MAP] = { "vlan-map", "VLAN egress map", vlan_map },
};

const char *nic_item_name(enum nic_item item)
{
	return items[item].name;
}

const char *nic_item_title(enum nic_item item)
{
	return items[item].title;
}

struct text describe_write_value(const struct nic_write *write)
{
	return items[write->item].describe(write);
}

struct text describe_write(const struct nic_write *write)
{
	return text_of("%s %s", write->remove ? "removal of" : items[write->item].title,
		       describe_write_value(write).s);
}
