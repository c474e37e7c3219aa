#include "tools/compare/traits.h"

#include "core/model/counters.h"
#include "core/model/describe.h"
#include "core/model/ets.h"

#define NOT_SAID ((struct text){ 0 })

static struct text number_if_any(uint32_t number)
{
	return number ? text_of("%u", number) : NOT_SAID;
}

/* Without the classes' numbers, which each driver and switch chooses for itself. */
static struct text describe_schedule(const struct dcb_values *values)
{
	struct text text = { 0 };

	if (!values->has[FEATURE_ETS] || ets_is_blank(&values->ets))
		return text_of("none");
	for_each_priority(p) {
		uint8_t tc = values->ets.prio_tc[p];
		unsigned priorities = ets_priorities_in(&values->ets, tc);

		if (lowest_bit(priorities) != p)
			continue;
		text_separate(&text, ", ");
		text_add(&text, "{%s} %s", describe_priorities(priorities).s,
			 tc < CLASS_COUNT ? describe_service(&values->ets, tc).s : "strict");
	}
	return text;
}

static struct text describe_entries(const struct app_set *set, bool only_dscp)
{
	struct text text = { 0 };

	for_each_app(e, set) {
		if (only_dscp && e->selector != SELECTOR_DSCP)
			continue;
		text_separate(&text, ", ");
		text_add(&text, "%s%s%u:%u",
			 only_dscp ? "" : selector_name(e->selector, e->protocol),
			 only_dscp ? "" : " ", e->protocol, e->priority);
	}
	return text.len ? text : text_of("none");
}

static struct text link_state(const struct reported_port *port)
{
	return text_of(port->link_up ? "up" : "down");
}

static struct text role(const struct reported_port *port)
{
	return text_of("%s", port->role);
}

static struct text driver(const struct reported_port *port)
{
	return text_of("%s", port->driver);
}

static struct text offer_pfc(const struct reported_port *port)
{
	if (port->peer.has[FEATURE_PFC])
		return describe_priorities(port->peer.pfc);
	return text_of(port->neighbor.present ? "not offered" : "not heard");
}

static struct text offer_ets(const struct reported_port *port)
{
	return describe_schedule(port->recommended.has[FEATURE_ETS] ? &port->recommended
								    : &port->peer);
}

static struct text offer_app(const struct reported_port *port)
{
	return describe_entries(&port->peer.app, false);
}

static struct text frame_size(const struct reported_port *port)
{
	return number_if_any(port->neighbor.frame_size);
}

static struct text priority(const struct reported_port *port)
{
	return text_of("%u", port->roce.place.priority);
}

static struct text pfc(const struct reported_port *port)
{
	return port->roce.pfc_unverified ? NOT_SAID
					 : describe_priorities(reported_running(port)->pfc);
}

static struct text ets(const struct reported_port *port)
{
	return port->roce.pfc_unverified ? NOT_SAID : describe_schedule(reported_running(port));
}

static struct text trust(const struct reported_port *port)
{
	return text_of(port->roce.nic_trusts_dscp ? "dscp" : "pcp");
}

static struct text dscp(const struct reported_port *port)
{
	return text_of("%u", port->roce.place.dscp);
}

static struct text dscp_map(const struct reported_port *port)
{
	return describe_entries(&reported_running(port)->app, true);
}

static struct text mtu(const struct reported_port *port)
{
	return number_if_any(port->mtu);
}

static struct text vlan_mtu(const struct reported_port *port)
{
	return number_if_any(port->path.vlan_mtu);
}

static struct text speed(const struct reported_port *port)
{
	return port->path.speed ? describe_rate(port->path.speed) : NOT_SAID;
}

static struct text firmware(const struct reported_port *port)
{
	return text_of("%s", port->path.firmware_version);
}

static struct text driver_version(const struct reported_port *port)
{
	return text_of("%s", port->path.driver_version);
}

static struct text describe_pcie(struct reported_pcie link)
{
	return link.width ? text_of("x%u at %g GT/s", link.width, link.speed) : NOT_SAID;
}

static struct text pcie(const struct reported_port *port)
{
	return describe_pcie(port->path.pcie);
}

static struct text pcie_narrowest(const struct reported_port *port)
{
	return describe_pcie(port->path.narrowest);
}

static struct text pcie_settings(const struct reported_port *port)
{
	const struct reported_path *path = &port->path;

	if (!path->max_read_request)
		return NOT_SAID;
	return text_of("ACS %s, read requests of %u octets, relaxed ordering %s",
		       path->acs ? "on" : "off", path->max_read_request,
		       path->relaxed_ordering ? "on" : "off");
}

static struct text iommu(const struct reported_port *port)
{
	return text_of("%s", port->path.iommu);
}

static struct text rdma_name(const struct reported_port *port)
{
	return text_of("%s", port->roce.rdma_device);
}

static struct text gid_index(const struct reported_port *port)
{
	return port->path.gid_index >= 0 ? text_of("%d", port->path.gid_index) : NOT_SAID;
}

static struct text rdma(const struct reported_port *port)
{
	return port->has_nic ? text_of(*port->roce.rdma_device ? "present" : "absent") : NOT_SAID;
}

#define T(name) TRAIT_BIT(TRAIT_##name)
/* It stands for all of the NIC's settings that are compared. */
#define MARKS T(SETTINGS)
#define PLACE (T(PFC) | T(ETS) | T(DSCP) | T(DSCP_MAP) | MARKS)

static const struct {
	struct subject subject;
	struct text (*read)(const struct reported_port *port);
	trait_set consequences;
	bool needs_link;
} traits[TRAIT_SETTINGS] = {
	[TRAIT_LINK] = { { "link", "link" }, link_state, T(PRIORITY) | PLACE },
	[TRAIT_ROLE] = { { "role", "role", true }, role },
	[TRAIT_DRIVER] = { { "driver", "driver", true },
			   driver,
			   T(FIRMWARE) | T(DRIVER_VERSION) | T(PCIE) | T(PCIE_NARROWEST) |
				   T(PCIE_SETTINGS) | RAIL_TRAITS },
	[TRAIT_OFFER_PFC] = { { "offer-pfc", "the switch's PFC" },
			      offer_pfc,
			      T(OFFER_ETS) | T(OFFER_APP) | T(PRIORITY) | PLACE,
			      true },
	[TRAIT_OFFER_ETS] = { { "offer-ets", "the switch's ETS" }, offer_ets, T(ETS), true },
	[TRAIT_OFFER_APP] = { { "offer-app", "the switch's application table" },
			      offer_app,
			      T(PRIORITY) | T(DSCP) | T(DSCP_MAP) | MARKS,
			      true },
	[TRAIT_FRAME_SIZE] = { { "frame-size", "the switch's frame size" }, frame_size, 0, true },
	[TRAIT_PRIORITY] = { { "roce-priority", "RoCE's priority" }, priority, PLACE & ~T(PFC) },
	[TRAIT_PFC] = { { "pfc", "PFC" }, pfc },
	[TRAIT_ETS] = { { "ets", "ETS" }, ets },
	[TRAIT_TRUST] = { { "trust", "trust" }, trust, T(DSCP_MAP) },
	[TRAIT_DSCP] = { { "dscp", "RoCE's DSCP" }, dscp, T(DSCP_MAP) | MARKS },
	[TRAIT_DSCP_MAP] = { { "dscp-map", "DSCP map" }, dscp_map },
	[TRAIT_MTU] = { { "mtu", "MTU" }, mtu, T(VLAN_MTU) },
	[TRAIT_VLAN_MTU] = { { "vlan-mtu", "the VLAN's MTU", true }, vlan_mtu },
	[TRAIT_SPEED] = { { "speed", "speed" }, speed, 0, true },
	[TRAIT_FIRMWARE] = { { "firmware", "firmware", true }, firmware },
	[TRAIT_DRIVER_VERSION] = { { "driver-version", "driver version", true }, driver_version },
	[TRAIT_PCIE] = { { "pcie", "PCIe link", true }, pcie, T(PCIE_NARROWEST) },
	[TRAIT_PCIE_NARROWEST] = { { "pcie-narrowest", "the narrowest PCIe link", true },
				   pcie_narrowest },
	[TRAIT_PCIE_SETTINGS] = { { "pcie-settings", "PCIe settings", true }, pcie_settings },
	[TRAIT_IOMMU] = { { "iommu", "IOMMU", true }, iommu },
	[TRAIT_RDMA] = { { "rdma-device", "RDMA device", true }, rdma },
	[TRAIT_RDMA_NAME] = { { "rdma-name", "the RDMA device's name", true }, rdma_name },
	[TRAIT_GID_INDEX] = { { "gid-index", "GID index", true }, gid_index },
};

static enum nic_item item_of(enum trait trait)
{
	return (enum nic_item)(trait - TRAIT_SETTINGS);
}

/* Buffers and cable lengths differ from rack to rack, and the MTU is a trait of its own. */
static item_set compared_items(void)
{
	return items_tied(ROCE_MARK) | ITEM_BIT(ITEM_PAUSE) | ITEM_BIT(ITEM_RATES) |
	       ITEM_BIT(ITEM_STORM_GUARD);
}

struct subject trait_subject(enum trait trait)
{
	if (trait < TRAIT_SETTINGS)
		return traits[trait].subject;
	return (struct subject){ nic_item_name(item_of(trait)), nic_item_title(item_of(trait)) };
}

trait_set trait_consequences(enum trait trait)
{
	trait_set set = trait < TRAIT_SETTINGS ? traits[trait].consequences : 0;

	return set & MARKS ? (set & ~MARKS) | items_tied(ROCE_MARK) << TRAIT_SETTINGS : set;
}

struct text trait_read(enum trait trait, const struct reported_port *port)
{
	struct nic_write setting;

	if (trait < TRAIT_SETTINGS)
		return port->link_up || !traits[trait].needs_link ? traits[trait].read(port)
								  : NOT_SAID;
	if (!(port->on_nic.has & ITEM_BIT(item_of(trait))) ||
	    !(compared_items() & ITEM_BIT(item_of(trait))))
		return NOT_SAID;
	setting = setting_of(&port->on_nic, item_of(trait));
	return describe_write_value(&setting);
}

static const struct {
	struct subject subject;
	unsigned counters; /* BIT(enum counter) */
	long long floor;
} tallies[TALLY_COUNT] = {
	{ { "pauses-received", "pauses received" }, BIT(COUNTER_PAUSES_RECEIVED), 1000 },
	{ { "pauses-sent", "pauses sent" }, BIT(COUNTER_PAUSES_SENT), 1000 },
	{ { "discards", "discards" }, BIT(COUNTER_DISCARDS), 10 },
	{ { "retransmissions", "retransmissions" },
	  BIT(COUNTER_RETRANSMISSIONS) | BIT(COUNTER_ACK_TIMEOUTS),
	  100 },
	{ { "link-errors", "link errors" },
	  BIT(COUNTER_CRC_ERRORS) | BIT(COUNTER_FEC_UNCORRECTABLE),
	  10 },
};

struct subject tally_subject(enum tally tally)
{
	return tallies[tally].subject;
}

long long tally_floor(enum tally tally)
{
	return tallies[tally].floor;
}

static bool is_of_tally(enum tally tally, const char *name)
{
	for (unsigned left = tallies[tally].counters; left; left &= left - 1) {
		if (strcmp(counter_name(lowest_bit(left)), name) == 0)
			return true;
	}
	return false;
}

/* A driver may count both by priority and for the whole port. */
long long tally_read(enum tally tally, const json_t *rows)
{
	uint64_t sum[2] = { 0 };
	bool counted = false;
	const json_t *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		if (!is_of_tally(tally, string_of(row, "name")))
			continue;
		counted = true;
		sum[!member(row, "priority")] += (uint64_t)number_of(row, "total");
	}
	return counted ? (long long)smaller(larger(sum[0], sum[1]), INT64_MAX) : -1;
}
