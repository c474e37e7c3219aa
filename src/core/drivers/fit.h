/* Whether a value is valid and within a NIC's limits, and the form in which that NIC takes it. */
#ifndef CORE_DRIVERS_FIT_H
#define CORE_DRIVERS_FIT_H

#include "core/drivers/driver.h"

enum objection_kind {
	OBJECTION_NONE,
	/* The value is invalid. */
	OBJECTION_RESERVED_CLASS,
	OBJECTION_RESERVED_TSA,
	OBJECTION_TOTAL,
	OBJECTION_NO_FREE_CLASS,
	OBJECTION_PEER_ERROR,
	OBJECTION_REPEATED,
	/* The NIC cannot run it. */
	OBJECTION_UNSUPPORTED,
	OBJECTION_TSA,
	OBJECTION_CLASS_LIMIT,
	OBJECTION_PFC_LIMIT,
	/* The policy forbids it. */
	OBJECTION_REQUIRE,
	OBJECTION_ALLOW,
	/* It would break RoCE. */
	OBJECTION_ROCE_LOSSY,
	OBJECTION_ROCE_STARVED,
	OBJECTION_ROCE_CROWDED,
	OBJECTION_ROCE_OUT_OF_REACH,
	OBJECTION_SAME_MOVE, /* it belongs with another feature that is refused */
};

struct objection {
	uint8_t kind;
	uint16_t found, limit;
};

static inline bool objects(struct objection objection)
{
	return objection.kind != OBJECTION_NONE;
}

/* A clause that can follow "because". */
struct text describe_objection(struct objection objection);

/* Checks a table as it was received, and turns class 15 into a real one. */
struct objection ets_validate(struct ets_tables *ets);

struct objection check_ets_fits(const struct ets_tables *ets, const struct nic_state *nic,
				const struct driver *driver);
/* `ets` is the table that will be in force beside it, or NULL if that is not ours to say. */
struct objection check_pfc_fits(uint8_t pfc, const struct ets_tables *ets,
				const struct nic_state *nic);

/* `ets` must have passed both checks. Some drivers' form depends on PFC and on the DSCP entries. */
struct ets_tables fit_ets(const struct ets_tables *ets, uint8_t pfc, const struct nic_state *nic,
			  const struct driver *driver);
/* For a driver that wants ETS before PFC: class 0 and one per lossless priority, equal shares. */
struct ets_tables ets_for_pfc(uint8_t pfc);
bool takes_entry(struct app_entry entry, const struct nic_state *nic, const struct driver *driver);
/* The entries of `want` that this driver can be asked to take. */
void fit_apps(struct app_set *fitted, const struct nic_want *want, const struct app_set *rejected,
	      const struct nic_state *nic, const struct driver *driver);

#endif
