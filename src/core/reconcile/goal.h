/*
 * A goal is all that a NIC is to be set to. It stands alone: the policy and the offer that led to
 * it may have changed since. Its items fall into groups, and a group is changed as a whole, because
 * half a change is worse than none: while PFC stays on priority 3, RoCE's DSCP must not move to 4.
 */
#ifndef CORE_RECONCILE_GOAL_H
#define CORE_RECONCILE_GOAL_H

#include "core/protocol/roce.h"

enum group { GROUP_MTU, GROUP_FUNCTION_MTU, GROUP_ROCE, GROUP_OTHER, GROUP_COUNT };

#define for_each_group(group) for (enum group group = 0; (group) < GROUP_COUNT; (group)++)

/* Zeroed, it leaves everything as it is. */
struct goal {
	struct nic_want want;
	struct roce roce; /* where it puts RoCE; this goes with the application entries */
};

enum group item_group(enum nic_item item);
item_set group_items(enum group group);

/* The items for which the goal has a value, and those in which two goals are not alike. */
item_set goal_items(const struct goal *goal);
item_set goal_disagreement(const struct goal *a, const struct goal *b);

/* Both give `to` these items as `from` has or lacks them. The first only borrows the entries. */
void goal_borrow(struct goal *to, const struct goal *from, item_set items);
void goal_take(struct goal *to, const struct goal *from, item_set items);
/* The goal that a NIC has reached already. It borrows the entries. */
struct goal goal_of_reading(const struct nic_state *nic, struct roce roce);

#endif
