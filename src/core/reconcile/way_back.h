/* What a NIC had before dcbxd first wrote to it in this boot, and the goal that leads back there.
 */
#ifndef CORE_RECONCILE_WAY_BACK_H
#define CORE_RECONCILE_WAY_BACK_H

#include "core/reconcile/goal.h"

/* What the operator has said of all writing to a port. */
enum hands {
	HANDS_ON,
	HANDS_ROLLING_BACK,
	/* From here on nothing is written. */
	HANDS_OFF,
	HANDS_ROLLED_BACK,
	HANDS_TESTING, /* `dcbctl selftest` has the port */
	HANDS_COUNT
};

/* Zeroed, nothing has been written. */
struct way_back {
	struct goal had;
	item_set written; /* only these are put back, so that nobody else's change is undone */
};

static inline bool hands_are_off(enum hands hands)
{
	return hands >= HANDS_OFF;
}

const char *hands_name(enum hands hands);
/* HANDS_ON for a name that is none. */
enum hands hands_named(const char *name);

/* Keeps each value of the reading that it does not have yet. */
void way_back_note_reading(struct way_back *way_back, const struct nic_state *nic,
			   struct roce roce);
/* Before the write is made to a NIC that is as `nic` says. */
void way_back_note_write(struct way_back *way_back, const struct nic_write *write,
			 const struct nic_state *nic);
/* The result borrows its entries. */
struct goal way_back_goal(const struct way_back *way_back);
void way_back_copy(struct way_back *to, const struct way_back *from);
void way_back_clear(struct way_back *way_back);

#endif
