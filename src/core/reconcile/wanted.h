/* The wanted goal: the values in force, and what lossless RoCE needs of a NIC beyond them. */
#ifndef CORE_RECONCILE_WANTED_H
#define CORE_RECONCILE_WANTED_H

#include "core/protocol/negotiate.h"
#include "core/reconcile/commitment.h"
#include "core/reconcile/way_back.h"

/* The marks that a bond's members have in common if they have one RDMA device. */
#define SHARED_MARKS (ITEM_BIT(ITEM_TOS) | ITEM_BIT(ITEM_FORCED_CLASS) | ITEM_BIT(ITEM_VLAN_MAP))

/* Where several ports have RoCE, as sets of bits. */
struct places {
	uint64_t dscps;
	uint8_t priorities;
};

struct goal_inputs {
	struct endpoint self;
	const struct negotiation *negotiation;
	const struct goal *committed;
	bool moving; /* a change of RoCE's group has begun */
	struct planning nic;
	struct places others;		 /* the members that SHARED_MARKS also apply to */
	const struct way_back *way_back; /* in a rollback, this takes the place of all the rest */
};

/* The result borrows its entries. */
struct goal goal_wanted(const struct goal_inputs *in);
/* Gives a goal that has only values and RoCE's place the settings that the policy derives. */
void goal_add_settings(struct goal *goal, const struct goal_inputs *in);

#endif
