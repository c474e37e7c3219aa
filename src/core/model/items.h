/*
 * Everything that we write to a NIC, with one descriptor each. The policy reader, the plan, the
 * reports, the exports, the state file and the root process's checks all go by these, so a new
 * number in a driver's file needs only its name here, its row in items.c and its path in the
 * driver.
 */
#ifndef CORE_MODEL_ITEMS_H
#define CORE_MODEL_ITEMS_H

#include "core/model/dcb_values.h"

/* In the order of writing. Entries go before ETS and PFC because on ice they reset both. */
enum nic_item {
	ITEM_MODE,
	ITEM_MTU,
	ITEM_BOND_MTU, /* the MTU of the bond that the port is a member of */
	ITEM_PAUSE,
	ITEM_COMMIT, /* PFC as it is, which sends the hardware what a failed write left staged */
	ITEM_APP,
	ITEM_ETS,
	ITEM_QUEUES, /* PFC on classes 0 and 1, which puts the classes back on their own queues */
	ITEM_PFC,
	ITEM_CABLE,
	ITEM_RATES,
	ITEM_BUFFERS,
	ITEM_HEADROOM, /* PFC as it is, which has the driver work out the headroom again */
	ITEM_STORM_GUARD,
	ITEM_ECN_NP,
	ITEM_ECN_RP,
	ITEM_CC, /* before the CNP's marks, which Broadcom's driver clears while it is off */
	ITEM_CC_MODE,
	ITEM_ECN_MARKING,
	ITEM_CNP_DSCP,
	ITEM_CNP_PRIORITY,
	ITEM_ROCE_PRIORITY,
	ITEM_ROCE_DSCP,
	ITEM_NO_PRIORITY_TAG,
	ITEM_ROCE_MODE,
	ITEM_TOS,
	ITEM_FORCED_CLASS,
	ITEM_VLAN_MAP,
	/* Each of these stands for one setting of all of the port's SR-IOV functions. */
	ITEM_IDLE_FUNCTION_MTU,
	ITEM_FUNCTION_MTU,
	ITEM_FUNCTION_MODE,
	ITEM_FUNCTION_TOS,
	ITEM_FUNCTION_CLASS,
	ITEM_UNSET_FUNCTION_CLASS,
	/* Only a rollback writes these. Each puts back values that kernel/former.h has noted. */
	ITEM_FORMER_MTUS,
	ITEM_FORMER_MARKS,
	ITEM_FORMER_MODE,
	ITEM_COUNT
};

#define for_each_item(item) for (enum nic_item item = 0; (item) < ITEM_COUNT; (item)++)

typedef uint64_t item_set;

#define ITEM_BIT(item) ((item_set)1 << (item))
#define ALL_ITEMS (~(item_set)0)

_Static_assert(ITEM_COUNT < 64, "an item_set has a bit for each item");

/* A number that the policy does not give, or that a driver's file does not hold. */
#define UNSET UINT32_MAX
/* In place of a number on which a port's functions differ. */
#define MIXED (UINT32_MAX - 1)

enum { PAUSE_RX = 1, PAUSE_TX = 2 };

/* In each of these enums, 0 is what a descriptor has if the part was forgotten. */
enum value_type {
	TYPE_MODE = 1,
	TYPE_ENTRY,
	TYPE_ETS,
	TYPE_PFC,
	/* From here on they are settings: a NIC may lack them, and a policy may leave them. */
	TYPE_RATES,
	TYPE_BUFFERS,
	/* From here on they are one number of 32 bits. */
	TYPE_NUMBER,
	TYPE_PRIORITIES, /* bit n is priority n */
	TYPE_PAUSE,	 /* PAUSE_RX and PAUSE_TX */
	TYPE_VLAN_MAP,	 /* four bits for each socket priority: see vlan_map_shift() */
	TYPE_FORMER,	 /* the number means nothing, and no reading shows it */
	TYPE_COUNT
};

/* Where the wanted value comes from. */
enum origin {
	FROM_RULE = 1, /* code of its own in core/reconcile */
	FROM_KEY,      /* the policy's key of the same name */
	FROM_PORT,     /* under `functions = true`, what the port wants for `of_port` */
	/* These are wanted wherever the policy manages RoCE. */
	FROM_CONSTANT,
	FROM_ECN_PRIORITY, /* RoCE's priority is turned on or off, and the others are left */
	FROM_ECN,	   /* 1 if the policy has ECN on */
	FROM_DSCP_TRUST,   /* 1 if the policy trusts DSCP */
	FROM_PRIORITY,
	FROM_DSCP,
	FROM_TOS,
	FROM_CNP_DSCP,
	FROM_CNP_PRIORITY,
};

/* Whether the item moves together with RoCE, or not at all. */
enum roce_tie {
	ROCE_APART = 1,
	ROCE_TABLE, /* it makes a priority lossless, or gives it traffic, a class or a buffer */
	ROCE_MARK,  /* it marks RoCE's packets, or controls congestion on their priority */
};

/* The kernel's interface for the item. */
enum via {
	VIA_DCBNL = 1,
	VIA_LINK,
	VIA_PAUSE,
	VIA_TUNABLE,
	/* These come and go with a bond, a VLAN, an RDMA device or a function. */
	VIA_BOND,
	VIA_VLANS,
	VIA_RDMA_CM,
	VIA_KNOB, /* a file that the driver's own table of knobs names */
	VIA_FUNCTIONS,
	VIA_FORMER,
};

/* The section of the policy that has the item's key. */
enum key_section { SECTION_PORT = 1, SECTION_PFC, SECTION_ROCE, SECTION_MARKS };

/* What a write changes. A driver says which of these interrupt traffic. */
enum change {
	CHANGES_MODE = BIT(0),
	CHANGES_PFC = BIT(1),
	CHANGES_CLASS_MAP = BIT(2),
	CHANGES_CLASS_COUNT = BIT(3),
	CHANGES_TSA = BIT(4),
	CHANGES_SHARES = BIT(5),
	CHANGES_APP = BIT(6),
	CHANGES_TRUST = BIT(7), /* the first DSCP entry comes, or the last one goes */
	CHANGES_FCOE = BIT(8),
	CHANGES_MTU = BIT(9),
	CHANGES_PAUSE = BIT(10),
	CHANGES_HIDDEN = BIT(11), /* ETS or PFC is written again with the value that reads back */
	CHANGES_OTHER = BIT(12),
	CHANGES_ANYTHING = BIT(13) - 1,
	CHANGES_NOTHING = BIT(13),  /* no driver of a running device is called */
	CHANGES_FUNCTION = BIT(14), /* a running function may be interrupted, but not the port */
};

struct range {
	uint32_t min, max;
	bool or_off;   /* 0 is a value too, and turns the setting off */
	bool or_unset; /* UNSET can be written too, and clears the driver's file */
};

struct item {
	const char *name;  /* in the policy, JSON and the state file: "global-pause" */
	const char *title; /* in sentences: "global pause" */
	enum value_type type;
	struct range range; /* of a number */
	const char
		*phrase; /* a write in words, with "{}" for the value; NULL for title and value */
	const char *prefix, *unit; /* around a number in words; may be NULL */
	enum origin origin;
	uint32_t constant; /* with FROM_CONSTANT; with FROM_KEY, what "auto" stands for, or 0 */
	enum key_section section; /* with FROM_KEY */
	enum roce_tie roce;
	unsigned changes; /* enum change: all that a write of it may change */
	enum via via;
	enum nic_item of_port; /* with FROM_PORT */
	bool optional;	       /* few NICs have it, so it is wanted only of those that show it */
	const char *reason;    /* why it has its value; NULL if only because the policy says so */
};

const struct item *item_at(enum nic_item item);
/* ITEM_COUNT if there is none. */
enum nic_item item_named(const char *name);
item_set items_tied(enum roce_tie tie);
/* The item whose write undoes what a write of this one does beyond the port, or ITEM_COUNT. */
enum nic_item item_undone_by(enum nic_item item);
/* The marks and the tables together. */
item_set items_of_roce(void);
item_set items_via(enum via via);
/* Those that a NIC which has shown them once cannot cease to have. */
item_set items_that_stay(void);

static inline const char *nic_item_name(enum nic_item item)
{
	return item_at(item)->name;
}

static inline const char *nic_item_title(enum nic_item item)
{
	return item_at(item)->title;
}

/* 0 if the item has no key. Each mark of the port's own has one, which fixes it at a value. */
static inline enum key_section item_section(enum nic_item item)
{
	const struct item *it = item_at(item);

	return it->roce == ROCE_MARK && (it->via == VIA_KNOB || it->via == VIA_RDMA_CM)
		       ? SECTION_MARKS
		       : it->section;
}

static inline bool item_is_setting(enum nic_item item)
{
	return item_at(item)->type >= TYPE_RATES;
}

static inline bool item_is_number(enum nic_item item)
{
	return item_at(item)->type >= TYPE_NUMBER;
}

static inline enum nic_item item_of_feature(enum feature feature)
{
	static const enum nic_item items[FEATURE_COUNT] = { ITEM_PFC, ITEM_ETS, ITEM_APP };

	return items[feature];
}

/* The items of the features that have a value. */
static inline item_set items_of_values(const struct dcb_values *values)
{
	item_set items = 0;

	for_each_feature(f)
		items |= values->has[f] ? ITEM_BIT(item_of_feature(f)) : 0;
	return items;
}

#endif
