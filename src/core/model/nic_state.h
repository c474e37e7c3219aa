/* A NIC as data: what was read from it, what is wanted of it, and one write to it. */
#ifndef CORE_MODEL_NIC_STATE_H
#define CORE_MODEL_NIC_STATE_H

#include "core/model/items.h"
#include "core/model/lookup.h"
#include "core/model/survey.h"
#include "util/pool.h"

/* dcbnl's DCB_CAP_DCBX_* bits. */
enum { MODE_HOST = 0x01, MODE_FIRMWARE = 0x02, MODE_CEE = 0x04, MODE_IEEE = 0x08 };

/* In place of a PCP on which a port's VLAN devices differ. */
#define VLAN_MAP_MIXED 0xfU

/* The even socket priorities, which are all that rdma_cm comes up with, have the low 16 bits. */
static inline unsigned vlan_map_shift(unsigned from)
{
	return from % 2 * 16 + from / 2 * 4;
}

static inline unsigned vlan_map_at(uint32_t map, unsigned from)
{
	return map >> vlan_map_shift(from) & 0xfU;
}

/* In Mbit/s; 0 is no limit. A NIC has them by class, and a policy by priority. */
struct rates {
	uint32_t mbit[CLASS_COUNT];
};

struct buffers {
	uint8_t of_priority[PRIORITY_COUNT];
	uint32_t size[CLASS_COUNT];
};

struct nic_settings {
	item_set has;
	struct rates rates;
	struct buffers buffers;
	uint32_t number[ITEM_COUNT + ITEM_COUNT % 2]; /* an even count leaves no padding */
};

#define RDMA_MTU_MIN 256
#define RDMA_MTU_MAX 4096
#define ROCE_HEADERS 96

struct rdma_port {
	char device[32]; /* empty if there is none */
	uint32_t port;
};

struct interface_name {
	char s[16];
};

#define LISTED_VLANS 8

/* The VLAN devices that are up and have an address. Any beyond the list are merged into its last.
 */
struct addressed_vlans {
	uint32_t count;
	struct vlan_egress {
		struct interface_name name;
		uint32_t map, id;
	} vlan[LISTED_VLANS];
};

struct version {
	char s[32];
};

/* Who else sets the interface up. */
enum network_manager { MANAGER_NONE, MANAGER_NETWORKD, MANAGER_NETWORK_MANAGER };

/*
 * The NIC's own PCIe link and the most that the NIC can do, with speeds in tenths of GT/s. The
 * `neck` is the link up to the root that carries least, or else one that runs below what both its
 * ends can do, which is its `_max`. `pcie_slots` is the number of slots that feed the port's wire.
 */
#define NIC_PCIE_FIELDS(FIELD) \
	FIELD(uint8_t, pcie_width, FIELD_NUMBER, "pcie_width", false) \
	FIELD(uint8_t, pcie_width_max, FIELD_NUMBER, "pcie_width_max", false) \
	FIELD(uint16_t, pcie_speed, FIELD_NUMBER, "pcie_speed", false) \
	FIELD(uint16_t, pcie_speed_max, FIELD_NUMBER, "pcie_speed_max", false) \
	FIELD(uint8_t, neck_width, FIELD_NUMBER, "neck_width", false) \
	FIELD(uint8_t, neck_width_max, FIELD_NUMBER, "neck_width_max", false) \
	FIELD(uint16_t, neck_speed, FIELD_NUMBER, "neck_speed", false) \
	FIELD(uint16_t, neck_speed_max, FIELD_NUMBER, "neck_speed_max", false) \
	FIELD(struct interface_name, neck_device, FIELD_TEXT, "neck_device", false) \
	FIELD(uint8_t, pcie_slots, FIELD_NUMBER, "pcie_slots", false) \
	FIELD(struct interface_name, iommu, FIELD_TEXT, "iommu", false)

/*
 * The rest of the host's path, which we never write, in the same form as the list below. A replay
 * of plain frames has none of it, and `path_known` is then false. `direct_mtu` is that of the port
 * or its bond and `vlan_mtu` the largest of its VLANs', each counted only with an address.
 * `gid_index` is that of the main way's address, or without one that of any address, a pod's too.
 * A `standby` member of a bond has no GID until it takes over. `link_fault` is 256 times one more
 * than ethtool's extended link state, plus the substate. `vlans_on_classes` says that the interface
 * under the addressed VLANs has traffic classes in the kernel.
 */
#define NIC_PATH_FIELDS(FIELD) \
	FIELD(bool, path_known, FIELD_FLAG, "path_known", false) \
	FIELD(bool, rdma_active, FIELD_FLAG, "rdma_active", false) \
	FIELD(bool, has_gid, FIELD_FLAG, "gid", false) \
	FIELD(bool, standby, FIELD_FLAG, "standby", false) \
	FIELD(bool, soft_roce, FIELD_FLAG, "soft_roce", false) \
	FIELD(uint8_t, membership, FIELD_NUMBER, "membership", false) \
	FIELD(uint16_t, gid_index, FIELD_NUMBER, "gid_index", false) \
	FIELD(bool, vlan_down, FIELD_FLAG, "vlan_down", false) \
	FIELD(bool, vlans_on_classes, FIELD_FLAG, "vlans_on_classes", false) \
	FIELD(uint8_t, manager, FIELD_NUMBER, "manager", false) \
	FIELD(uint16_t, link_fault, FIELD_NUMBER, "link_fault", false) \
	NIC_PCIE_FIELDS(FIELD) \
	FIELD(uint16_t, direct_mtu, FIELD_NUMBER, "direct_mtu", false) \
	FIELD(uint16_t, vlan_mtu, FIELD_NUMBER, "vlan_mtu", false) \
	FIELD(struct interface_name, bond_name, FIELD_TEXT, "bond", false) \
	FIELD(struct interface_name, vlan_name, FIELD_TEXT, "vlan", false) \
	FIELD(struct version, firmware_version, FIELD_TEXT, "firmware", false) \
	FIELD(struct version, driver_version, FIELD_TEXT, "driver_version", false)

/*
 * What the kernel says of the port's addresses; recordings of earlier releases have none of it. A
 * way is that of the family's address that reaches furthest, and a fault the gravest of its kind.
 * `reach_asked` is the fingerprint of the far addresses that were asked about. `reach_delicate`
 * says that a change of an ARP setting, of which no event tells, could change the answers.
 * `reach_unlinked` says that the port had no link then, so that the answers prove nothing.
 * `reach_partial` says that the port has addresses about which the kernel was not asked.
 * `main_route` says that the host's preferred default route leaves by the port, and that the host
 * has several RDMA devices.
 */
#define NIC_REACH_FIELDS(FIELD) \
	FIELD(bool, reach_known, FIELD_FLAG, "reach_known", false) \
	FIELD(bool, reach_unlinked, FIELD_FLAG, "reach_unlinked", false) \
	FIELD(bool, reach_delicate, FIELD_FLAG, "reach_delicate", false) \
	FIELD(bool, reach_partial, FIELD_FLAG, "reach_partial", false) \
	FIELD(bool, main_route, FIELD_FLAG, "main_route", false) \
	FIELD(uint32_t, reach_asked, FIELD_NUMBER, "reach_asked", false) \
	FIELD(struct lookup, way_ipv4, FIELD_LOOKUP, "way_ipv4", false) \
	FIELD(struct lookup, way_ipv6, FIELD_LOOKUP, "way_ipv6", false) \
	FIELD(struct lookup, route_fault, FIELD_LOOKUP, "route_fault", false) \
	FIELD(struct lookup, arp_fault, FIELD_LOOKUP, "arp_fault", false) \
	FIELD(struct lookup, gateway_fault, FIELD_LOOKUP, "gateway_fault", false)

/*
 * The one list of a NIC's fields: type, member, kind, key in a recording, and whether it is part of
 * the NIC's configuration. The struct, the comparisons, the messages between the processes and the
 * recordings are all made from it. A number that the driver did not report is 0. The speed is in
 * Mbit/s, and the buffers' total in octets. `vendor_script` says that the vendor's package sets DCB
 * up too. `function_set` is a fingerprint of which functions are here, and in what state.
 * `roce_off` says that the port's RDMA device does only raw Ethernet. The kernel's lockdown bars
 * writes to the `locked` items. `ruled_dscps` are those that NVIDIA's rules force on single
 * addresses.
 */
#define NIC_STATE_FIELDS(FIELD) \
	FIELD(struct dcb_values, values, FIELD_VALUES, NULL, true) \
	FIELD(struct nic_settings, settings, FIELD_SETTINGS, "settings", true) \
	FIELD(bool, has_mode, FIELD_FLAG, NULL, true) \
	FIELD(uint8_t, mode, FIELD_NUMBER, "mode", true) \
	FIELD(uint8_t, ets_cap, FIELD_NUMBER, "ets_cap", true) \
	FIELD(uint8_t, pfc_cap, FIELD_NUMBER, "pfc_cap", true) \
	FIELD(bool, cbs, FIELD_FLAG, "cbs", false) \
	FIELD(bool, mbc, FIELD_FLAG, "mbc", false) \
	FIELD(bool, iwarp, FIELD_FLAG, "iwarp", false) \
	FIELD(bool, roce_off, FIELD_FLAG, "roce_off", false) \
	FIELD(bool, locked_down, FIELD_FLAG, "locked_down", false) \
	FIELD(item_set, locked, FIELD_ITEMS, "locked", false) \
	FIELD(uint64_t, ruled_dscps, FIELD_NUMBER, "ruled_dscps", false) \
	FIELD(bool, vendor_script, FIELD_FLAG, "vendor_script", false) \
	FIELD(uint16_t, function_count, FIELD_NUMBER, "functions", false) \
	FIELD(uint16_t, vlan_count, FIELD_NUMBER, "vlans", false) \
	FIELD(uint32_t, function_set, FIELD_NUMBER, "function_set", false) \
	FIELD(uint32_t, buffer_total, FIELD_NUMBER, "buffer_total", false) \
	FIELD(uint32_t, speed, FIELD_NUMBER, "speed", false) \
	FIELD(struct rdma_port, rdma, FIELD_RDMA, "rdma", false) \
	FIELD(struct routes, routes, FIELD_ROUTES, "routes", false) \
	FIELD(struct addressed_vlans, addressed_vlans, FIELD_VLANS, "addressed_vlans", false) \
	NIC_REACH_FIELDS(FIELD) \
	NIC_PATH_FIELDS(FIELD)

#define NIC_STATE_MEMBER(type, member, kind, key, configuration) type member;

/* A value that the driver did not report is absent: unknown, which is not the same as zero. */
struct nic_state {
	NIC_STATE_FIELDS(NIC_STATE_MEMBER)
};

enum field_kind {
	FIELD_VALUES,
	FIELD_SETTINGS,
	FIELD_FLAG,
	FIELD_NUMBER,
	FIELD_ITEMS,
	FIELD_TEXT,
	FIELD_RDMA,
	FIELD_VLANS,
	FIELD_LOOKUP,
	FIELD_ROUTES
};

struct nic_field {
	size_t offset, size; /* the size is 0 at the end of the list */
	enum field_kind kind;
	const char *key;
	bool configuration;
};

extern const struct nic_field nic_fields[];

#define for_each_nic_field(field) \
	for (const struct nic_field *field = nic_fields; (field)->size; (field)++)

/* An absent value is not managed, and is left as the NIC has it. */
struct nic_want {
	struct dcb_values values;
	struct nic_settings settings;
	uint32_t care[ITEM_COUNT]; /* the bits of each number that are ours to set */
	bool sets_mode, take_over; /* the DCBX mode is to be IEEE, and the host's */
	bool pcp_trust;		   /* no DSCP entry may stay, whoever added it */
	bool exclusive;		   /* nor may any other entry that is not wanted */
};

/* Errors of our own, beside errno's. */
enum {
	ERROR_NOT_TAKEN = 1000,
	ERROR_NO_MEMORY_OR_SUPPORT,
	ERROR_NOT_COMMITTED,
	ERROR_INCOMPLETE_READ,
	ERROR_OUTCOME_UNKNOWN, /* the daemon stopped while the write was under way */
	ERROR_WITHDRAWN, /* the write was not made: it was no longer wanted, or its proviso failed
			  */
};

/* Room for the sentence of an extended ACK. */
#define KERNEL_REASON_SIZE 128

/* Whether a write interrupts traffic. */
enum bounce { BOUNCE_NONE, BOUNCE_POSSIBLE, BOUNCE_SURE };

struct nic_write {
	uint8_t item;
	bool remove;	/* of an application entry */
	bool repair;	/* the entry is written to mend what a failed write left behind */
	uint8_t bounce; /* enum bounce */
	bool closes_port;
	uint16_t error; /* once it has been tried */
	struct proviso proviso;
	union {
		uint8_t raw[sizeof(struct buffers)]; /* spans the others */
		uint8_t mode, pfc;
		struct ets_tables ets;
		struct app_entry app;
		uint32_t number;
		struct rates rates;
		struct buffers buffers;
	};
};

/* The answer to a write. */
struct write_result {
	uint16_t error, read_error;
	struct nic_state state; /* read back afterwards; counts only without a read error */
	char reason[KERNEL_REASON_SIZE]; /* the kernel's own for the error; may be empty */
};

/* A plain NIC with eight classes and nothing set. */
struct nic_state nic_blank(void);
void nic_copy(struct nic_state *to, const struct nic_state *from);
void nic_clear(struct nic_state *state);
/* Whether the two have the same configuration, and whether they are alike in every field. */
bool nic_equal(const struct nic_state *a, const struct nic_state *b);
bool nic_identical(const struct nic_state *a, const struct nic_state *b);
/* As pool_hold(). */
const struct nic_state *nic_hold(struct pool *pool, const struct nic_state *state);
unsigned nic_class_limit(const struct nic_state *state);

/* Whether it has an RDMA device that speaks RoCE, as opposed to iWARP. */
static inline bool nic_has_roce_device(const struct nic_state *nic)
{
	return nic->rdma.device[0] && !nic->iwarp;
}

static inline const struct lookup *nic_way(const struct nic_state *nic, uint8_t family)
{
	return family == IANA_FAMILY_IPV4 ? &nic->way_ipv4 : &nic->way_ipv6;
}

/* The lookup for the address that stands for the port. Jobs prefer IPv4. */
static inline const struct lookup *nic_main_way(const struct nic_state *nic)
{
	return nic->way_ipv4.outcome ? &nic->way_ipv4 : &nic->way_ipv6;
}

/* Whether anything on the NIC gives RoCE a DSCP or a priority of its own. */
static inline bool nic_marks_roce(const struct nic_state *nic)
{
	return nic->settings.number[ITEM_TOS] || nic->settings.number[ITEM_FUNCTION_TOS] ||
	       app_set_has_dscp(&nic->values.app);
}

static inline item_set nic_items_shown(const struct nic_state *nic)
{
	return nic->settings.has | items_of_values(&nic->values);
}

/* The number that the NIC shows for a setting, or UNSET. */
static inline uint32_t nic_number(const struct nic_state *nic, enum nic_item item)
{
	return nic->settings.has & ITEM_BIT(item) ? nic->settings.number[item] : UNSET;
}

/* In Mbit/s. Below 8 GT/s a lane sends 8 bits as 10, and from there on 128 as 130. */
static inline double pcie_capacity(unsigned width, unsigned speed)
{
	return width * speed * 100.0 * (speed < 80 ? 0.8 : 128.0 / 130);
}

/* The largest payload that RoCE sends through an interface with this MTU: 256 to 4096, or 0. */
uint32_t rdma_mtu_for(uint32_t mtu);

/* A setting's value, as if it were a write. */
struct nic_write setting_of(const struct nic_settings *settings, enum nic_item item);
void setting_store(struct nic_settings *settings, const struct nic_write *write);
void setting_store_number(struct nic_settings *settings, enum nic_item item, uint32_t number);

/* Whether the driver has answered that it cannot take such a value, which is no failure. */
bool write_was_declined(const struct nic_write *write);
/* Whether the write adds the NIC's first DSCP entry or removes its last. */
bool write_changes_trust(const struct nic_write *write, const struct nic_state *have);
/* What the write does to the port, as a mask of enum effect. */
unsigned write_effects(const struct nic_write *write);

const char *nic_error_text(unsigned error);
/* "PFC 3", and its value alone. */
struct text describe_write(const struct nic_write *write);
struct text describe_write_value(const struct nic_write *write);
/* "ets, pfc". */
struct text describe_items(item_set items);
struct text describe_rate(uint32_t mbit);
unsigned buffer_priorities(const struct buffers *buffers, uint8_t buffer);

#endif
