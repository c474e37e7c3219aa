/* The wanted goal: the values in force, and what lossless RoCE needs of a NIC beyond them. */
#ifndef CORE_RECONCILE_WANTED_H
#define CORE_RECONCILE_WANTED_H

#include "core/dcbx/negotiate.h"
#include "core/reconcile/commitment.h"

struct goal_inputs {
	struct endpoint self;
	const struct negotiation *negotiation;
	const struct commitment *commitment;
	struct planning nic;
};

/* The result borrows its entries. */
struct goal goal_wanted(const struct goal_inputs *in);
/* Gives a goal that has only values and RoCE's place the settings that the policy derives. */
void goal_add_settings(struct goal *goal, const struct goal_inputs *in);

#endif
