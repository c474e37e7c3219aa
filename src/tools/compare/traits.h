/* What ports are compared by: settings in words, which must be equal, and totals of counters. */
#ifndef TOOLS_COMPARE_TRAITS_H
#define TOOLS_COMPARE_TRAITS_H

#include "report/reader.h"

/* A trait comes before those that may follow from it. */
enum trait {
	TRAIT_LINK,
	TRAIT_ROLE,
	TRAIT_DRIVER,
	TRAIT_OFFER_PFC,
	TRAIT_OFFER_ETS,
	TRAIT_OFFER_APP,
	TRAIT_FRAME_SIZE,
	TRAIT_PRIORITY,
	TRAIT_PFC,
	TRAIT_ETS,
	TRAIT_TRUST,
	TRAIT_DSCP,
	TRAIT_DSCP_MAP,
	TRAIT_MTU,
	TRAIT_VLAN_MTU,
	TRAIT_SPEED,
	TRAIT_FIRMWARE,
	TRAIT_DRIVER_VERSION,
	TRAIT_PCIE,
	TRAIT_PCIE_NARROWEST,
	TRAIT_PCIE_SETTINGS,
	TRAIT_IOMMU,
	TRAIT_RDMA,
	TRAIT_RDMA_NAME,
	TRAIT_GID_INDEX,
	TRAIT_SETTINGS, /* and from here one for each enum nic_item */
	TRAIT_COUNT = TRAIT_SETTINGS + ITEM_COUNT
};

typedef uint64_t trait_set;

#define TRAIT_BIT(trait) ((trait_set)1 << (trait))

/* These differ from rail to rail, so only ports of one name are compared by them. */
#define RAIL_TRAITS (TRAIT_BIT(TRAIT_RDMA_NAME) | TRAIT_BIT(TRAIT_GID_INDEX))

_Static_assert(TRAIT_COUNT <= 64, "a trait_set has a bit for each trait");

enum tally {
	TALLY_PAUSES_RECEIVED,
	TALLY_PAUSES_SENT,
	TALLY_DISCARDS,
	TALLY_RETRANSMISSIONS,
	TALLY_LINK_ERRORS,
	TALLY_COUNT
};

/* Something in which ports can differ. */
struct subject {
	const char *key, *title; /* in JSON, and in a sentence */
	bool of_host;		 /* no switch can be its cause */
};

struct subject trait_subject(enum trait trait);
/* Those that differ as a matter of course where this one does. */
trait_set trait_consequences(enum trait trait);
/* Empty if the report does not say. */
struct text trait_read(enum trait trait, const struct reported_port *port);

struct subject tally_subject(enum tally tally);
/* A smaller total is never an outlier. */
long long tally_floor(enum tally tally);
/* Of a port's `counters`; -1 if the driver has none of this kind. */
long long tally_read(enum tally tally, const json_t *rows);

#endif
