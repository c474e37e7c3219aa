/* A NIC as data: what was read from it, what is wanted of it, and one write to it. */
#ifndef CORE_NIC_NIC_STATE_H
#define CORE_NIC_NIC_STATE_H

#include "core/dcb/dcb_values.h"
#include "core/nic/routes.h"

/* dcbnl's DCB_CAP_DCBX_* bits. */
enum { MODE_HOST = 0x01, MODE_FIRMWARE = 0x02, MODE_CEE = 0x04, MODE_IEEE = 0x08 };

/* In the order of writing. Entries go before ETS and PFC because on ice they reset both. */
enum nic_item {
	ITEM_MODE,
	ITEM_MTU,
	ITEM_BOND_MTU, /* the MTU of the bond that the port is a member of */
	ITEM_PAUSE,    /* PAUSE_RX and PAUSE_TX */
	ITEM_COMMIT,   /* PFC as it is, which sends the hardware what a failed write left staged */
	ITEM_APP,
	ITEM_ETS,
	ITEM_QUEUES, /* PFC on classes 0 and 1, which puts the classes back on their own queues */
	ITEM_PFC,
	ITEM_CABLE,
	ITEM_RATES,
	ITEM_BUFFERS,
	ITEM_HEADROOM,	  /* PFC as it is, which has the driver work out the headroom again */
	ITEM_STORM_GUARD, /* milliseconds, or 0 */
	ITEM_ECN_NP,	  /* bit n is priority n */
	ITEM_ECN_RP,
	ITEM_CNP_DSCP,
	ITEM_CNP_PRIORITY,
	ITEM_ROCE_MODE, /* 1 or 2 */
	ITEM_TOS,
	ITEM_VLAN_MAP, /* the PCP of socket priority n, in the four bits from 2n; n is even */
	ITEM_COUNT
};

_Static_assert(ITEM_COUNT < 32, "sets of items are 32-bit masks");

enum { PAUSE_RX = 1, PAUSE_TX = 2 };
/* In place of a PCP on which a port's VLAN devices differ. */
#define VLAN_MAP_MIXED 0xfU

/* These are writes of PFC that are made only for their effect on the driver. */
#define ITEMS_OF_REPAIR (BIT(ITEM_COMMIT) | BIT(ITEM_QUEUES) | BIT(ITEM_HEADROOM))

/* Everything but the mode, DCBX's three features and the repairs. */
static inline bool item_is_setting(enum nic_item item)
{
	return !(BIT(item) & (BIT(ITEM_MODE) | BIT(ITEM_APP) | BIT(ITEM_ETS) | BIT(ITEM_PFC) |
			      ITEMS_OF_REPAIR));
}

static inline enum nic_item item_of_feature(enum feature feature)
{
	static const enum nic_item items[FEATURE_COUNT] = { ITEM_PFC, ITEM_ETS, ITEM_APP };

	return items[feature];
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
	uint32_t has; /* BIT(enum nic_item) */
	struct rates rates;
	struct buffers buffers;
	uint16_t number[ITEM_COUNT + ITEM_COUNT % 2]; /* an even count leaves no padding */
};

struct rdma_port {
	char device[32]; /* empty if there is none */
	uint32_t port;
};

/* A value that the driver did not report is absent: unknown, which is not the same as zero. */
struct nic_state {
	struct dcb_values values;
	struct nic_settings settings;
	bool has_mode;
	uint8_t mode;
	uint8_t ets_cap, pfc_cap; /* 0: not reported */
	bool cbs, mbc;
	uint16_t vlan_count;
	uint32_t buffer_total, speed; /* octets and Mbit/s; 0: not reported */
	struct rdma_port rdma;
	struct routes routes;
};

/* An absent value is not managed, and is left as the NIC has it. */
struct nic_want {
	struct dcb_values values;
	struct nic_settings settings;
	uint16_t care[ITEM_COUNT]; /* the bits of each number that are ours to set */
	uint32_t withheld;	   /* BIT(enum nic_item): to be left for now */
	bool take_over;
	bool pcp_trust;	  /* no DSCP entry may stay, whoever added it */
	bool link_steady; /* the link is up, and no write of ours is about to take it down */
};

/* Errors of our own, beside errno's. */
enum {
	ERROR_NOT_TAKEN = 1000,
	ERROR_NO_MEMORY_OR_SUPPORT,
	ERROR_NOT_COMMITTED,
	ERROR_INCOMPLETE_READ,
	ERROR_OUTCOME_UNKNOWN, /* the daemon stopped while the write was under way */
	ERROR_WITHDRAWN, /* the write was no longer wanted when its turn came, and was not made */
};

/* Whether a write interrupts traffic. */
enum bounce { BOUNCE_NONE, BOUNCE_POSSIBLE, BOUNCE_SURE };

struct nic_write {
	uint8_t item;
	bool remove;	/* of an application entry */
	bool repair;	/* the entry is written to mend what a failed write left behind */
	uint8_t bounce; /* enum bounce */
	bool closes_port;
	uint16_t error; /* once it has been tried */
	union {
		uint8_t raw[sizeof(struct buffers)]; /* spans the others */
		uint8_t mode, pfc;
		struct ets_tables ets;
		struct app_entry app;
		uint16_t number;
		struct rates rates;
		struct buffers buffers;
	};
};

/* A plain NIC with eight classes and nothing set. */
struct nic_state nic_blank(void);
void nic_copy(struct nic_state *to, const struct nic_state *from);
void nic_clear(struct nic_state *state);
/* The speed and the routes are left out: no write of ours sets them. */
bool nic_equal(const struct nic_state *a, const struct nic_state *b);
bool nic_identical(const struct nic_state *a, const struct nic_state *b);
unsigned nic_class_limit(const struct nic_state *state);

/* Whether the driver has answered that it cannot take such a value, which is no failure. */
bool write_was_declined(const struct nic_write *write);
/* Whether the write adds the NIC's first DSCP entry or removes its last. */
bool write_changes_trust(const struct nic_write *write, const struct nic_state *have);
/* Whether the write would delete routes or addresses that the port has. */
bool write_deletes_routes(const struct nic_write *write, const struct nic_state *have);
/* What those are, for such a write. */
struct text describe_write_losses(const struct nic_write *write, const struct nic_state *have);

/* "global-pause" and "global pause". */
const char *nic_item_name(enum nic_item item);
const char *nic_item_title(enum nic_item item);
const char *nic_error_text(unsigned error);
/* "PFC 3", and its value alone. */
struct text describe_write(const struct nic_write *write);
struct text describe_write_value(const struct nic_write *write);
struct text describe_rate(uint32_t mbit);
unsigned buffer_priorities(const struct buffers *buffers, uint8_t buffer);

#endif
