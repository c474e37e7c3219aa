/*
 * How each driver departs from plain dcbnl, as read from its source in Linux 6.1 and 6.12. Each
 * driver has one file in this folder, and the rest of core/ decides only by these quirks and hooks.
 * Driver names also occur in kernel/, in advice, and in the tools that speak a vendor's language.
 * Every hook is optional.
 */
#ifndef CORE_DRIVERS_DRIVER_H
#define CORE_DRIVERS_DRIVER_H

#include "core/drivers/ledger.h"
#include "core/model/counters.h"
#include "core/model/link.h"

enum quirk {
	/* ETS */
	QUIRK_ANY_TSA = BIT(0),	      /* nothing is known against the shaper */
	QUIRK_VENDOR_TSA = BIT(1),    /* takes the vendor's algorithm beside strict and ETS */
	QUIRK_NO_CLASS_GAPS = BIT(2), /* classes must be numbered from 0 without a gap */
	QUIRK_NO_ZERO_SHARE = BIT(3),
	QUIRK_PFC_NEEDS_ETS = BIT(4), /* PFC works only on top of a suitable ETS table */
	/* Application entries */
	QUIRK_DSCP_ADD_REPLACES = BIT(5),
	/* DSCP entries force a class per priority. The first overwrites ETS; the last resets it. */
	QUIRK_DSCP_OWNS_ETS = BIT(6),
	/* A reset clears the hardware's entries, but not the kernel's list of them. */
	QUIRK_RESET_KEEPS_APP_LIST = BIT(7),
	/* Readbacks */
	QUIRK_SOFTWARE_READBACK = BIT(8),   /* a read returns the driver's copy */
	QUIRK_FAILS_HALFWAY = BIT(9),	    /* a failed write may leave a part of itself behind */
	QUIRK_MODE_CHANGE_CLEARS = BIT(10), /* a new DCBX mode zeroes ETS and PFC */
	/* Ownership and side effects */
	QUIRK_CAN_TAKE_OVER = BIT(11), /* dcbnl can take DCBX from the firmware */
	QUIRK_ALWAYS_FIRMWARE = BIT(12),
	QUIRK_LINK_LOSS_RESETS = BIT(13),
	QUIRK_UNKNOWN_DRIVER = BIT(14),
	/* Other settings */
	QUIRK_DELAY_IN_METRES = BIT(15), /* PFC's delay field is the cable length */
	QUIRK_PFC_LOCKS_PAUSE = BIT(16),
	QUIRK_REFUSES_IN_BOND = BIT(17), /* newer kernels refuse DCB writes to a bond's member */
	QUIRK_PAUSE_ENDS_PFC = BIT(18),	 /* any write of pause through ethtool turns PFC off */
	/* On a VLAN, RoCE gets the priority that the egress map gives, under DSCP trust too. */
	QUIRK_ROCE_BY_VLAN_MAP = BIT(19),
	/* Only an application entry gives RoCE a priority, and never a VLAN's egress map. */
	QUIRK_ROCE_BY_ENTRY = BIT(20),
	/* A card may keep a queue for congestion notifications, which is not among its classes. */
	QUIRK_HIDES_CNP_QUEUE = BIT(21),
	QUIRK_NO_RDMA_IN_BOND = BIT(22),
};

/* Whether RoCE's packets get the priority that the NIC's DSCP entries say. */
enum dscp_support { DSCP_FOLLOWED, DSCP_DOUBTFUL, DSCP_IGNORED };

#define ONLY_DSCP BIT(SELECTOR_DSCP)
#define ALL_BUT_DSCP \
	(BIT(SELECTOR_ETHERTYPE) | BIT(SELECTOR_TCP) | BIT(SELECTOR_UDP) | BIT(SELECTOR_PORT))
#define ALL_SELECTORS (ALL_BUT_DSCP | ONLY_DSCP)

/* A setting that the driver keeps in a file. */
struct knob {
	enum nic_item item;
	const char *file;
	bool per_priority; /* `file` is a folder with a file for each priority */
	/* What stands before the number. Such a file is empty while the setting is not set. */
	const char *label;
	bool may_decline; /* EINVAL means that this firmware does not take the setting here */
	/* These two go by the text of the folder's `commit`. */
	bool in_commit;	       /* its line "... (FILE) : VALUE" gives the hardware's value */
	const char *only_with; /* without this text, the number means something else */
};

/* Both paths are patterns for driver_expand(). Of two folders with a setting, the first counts. */
struct knob_folder {
	const char *path;
	const struct knob *knobs;
	const char *window; /* in configfs, the folder that must be made for the files to appear */
	const char *commit; /* the files are only a copy until 1 is written to this one */
	bool hexadecimal;
	bool in_debugfs;       /* which a locked-down kernel closes even to root */
	bool marked_read_only; /* the files take writes although their mode says otherwise */
};

#define for_each_folder(folder, driver) \
	for (const struct knob_folder *folder = (driver)->folders; (folder) && (folder)->path; \
	     (folder)++)
#define for_each_knob(knob, folder) \
	for (const struct knob *knob = (folder)->knobs; (knob)->file; (knob)++)

/* A udev rule of the vendor's that sets DCB up whenever the driver loads. */
struct vendor_script {
	const char *rule;
	const char *settings, *off; /* this line in that file stops it */
};

/* What a pattern's {port}, {bus}, {n}, {rdma} and {rdma_port} stand for. `rdma` may be NULL. */
struct driver_names {
	const char *port, *bus;
	const struct rdma_port *rdma;
	unsigned number; /* of the port on its card, from 1; 0 if it is not known */
};

struct driver {
	const char *name;
	unsigned quirks; /* enum quirk */

	/* Masks of enum change. */
	unsigned bounces;     /* these are sure to interrupt traffic */
	unsigned may_bounce;  /* these do on some cards, or in some states that we cannot see */
	unsigned closes_port; /* these may also delete the port's routes and IPv6 addresses */

	unsigned selectors; /* BIT(enum selector): the entries that it takes */
	unsigned app_limit; /* 0 for none */
	/* What turns the firmware's agent off, as a pattern for driver_expand(). */
	const char *firmware_off;
	const char *firmware_off_effect; /* what else comes of that, to follow a comma */
	/* What turns its RDMA device from iWARP to RoCE, as such a pattern; NULL if nothing does.
	 */
	const char *roce_on;
	/* Why RoCE has no congestion control where ITEM_CC is absent; NULL if it then has. */
	const char *without_cc;
	/* What prints the priorities on which the firmware runs it, as such a pattern; may be NULL.
	 */
	const char *cc_query;
	const char *vendor_tool; /* the format of `dcbctl export` that sets PFC, if we cannot */
	const struct vendor_script *script;

	/* Each list may be NULL, and ends in a zeroed row. */
	const struct counter_alias *counters, *rdma_counters;
	const struct knob_folder *folders;
	const uint16_t *function_ids; /* the PCI ids of VFs that only seem to do DCB */

	/* The vendor's own RDMA driver has the counters' names of this one; may be NULL. */
	const struct driver *vendor_counts_as;
	uint16_t counters_lag; /* in milliseconds */

	/* The headroom in octets that the driver insists on for a lossless buffer. */
	uint32_t (*headroom)(uint32_t gbit, uint32_t metres, uint32_t mtu);
	/* The rate limit that the hardware makes of this one. */
	uint32_t (*round_rate)(uint32_t mbit);
	/* Where a DSCP goes that never had an entry. Without the hook that is DSCP / 8. */
	uint8_t (*default_priority)(uint8_t dscp, unsigned classes);
	/* Where a DSCP goes once its entry is removed, if that is not its default. */
	uint8_t (*removed_priority)(uint8_t dscp);

	enum dscp_support (*roce_dscp_support)(const struct nic_state *nic);

	/* Replaces what a readback gets wrong with what the hardware has. */
	void (*correct_readback)(struct nic_state *nic);
	/* Whether the hardware really runs this table beside these lossless priorities. */
	bool (*runs_table)(const struct ets_tables *ets, uint8_t pfc, const struct nic_state *nic);
	/* Turns a valid table into the nearest one that it does run. */
	void (*shape_table)(struct ets_tables *ets, uint8_t pfc, const struct nic_state *nic);
	/* For forecasts: what a write does beside storing its value. It is called first. */
	void (*side_effects)(struct nic_state *nic, const struct nic_write *write);
	/* Notes in the ledger what an attempt has done that no readback shows. */
	void (*note_attempt)(struct ledger *ledger, const struct attempt *attempt);
};

extern const struct driver driver_mlx5, driver_mlx4, driver_bnxt, driver_ice, driver_i40e,
	driver_ixgbe, driver_qede, driver_hns3, driver_ionic, driver_generic;

/* Never NULL: a name that is not known gets the generic driver. */
const struct driver *driver_for(const char *name);
/* The known drivers in turn, then NULL. */
const struct driver *driver_at(size_t index);

struct text driver_expand(const char *pattern, struct driver_names names);
/* One of the driver's commands, such as `firmware_off`, for this port and fit to print. */
struct text describe_command(const char *pattern, const struct link_info *link);

/* Whether a firmware agent, and not the host, runs DCBX. */
bool nic_firmware_owned(const struct nic_state *nic, const struct driver *driver);
uint8_t driver_default_priority(const struct driver *driver, const struct nic_state *nic,
				uint8_t dscp);
/* Where a NIC that trusts DSCP puts this one. */
uint8_t nic_priority_of_dscp(const struct nic_state *nic, const struct driver *driver,
			     uint8_t dscp);
bool driver_runs_table(const struct driver *driver, const struct nic_state *nic, uint8_t pfc);
/* Whose names of counters to look for, in turn, then NULL. An unknown driver may use anyone's. */
const struct driver *driver_counted_as(const struct driver *driver, size_t index);

static inline enum dscp_support driver_dscp_support(const struct driver *driver,
						    const struct nic_state *nic)
{
	return driver->roce_dscp_support ? driver->roce_dscp_support(nic) : DSCP_FOLLOWED;
}

static inline bool has_quirk(const struct driver *driver, unsigned any_of)
{
	return driver->quirks & any_of;
}

/* The hook of a driver that leaves every DSCP without an entry on priority 0. */
static inline uint8_t default_priority_zero(uint8_t dscp, unsigned classes)
{
	return 0;
}

#endif
