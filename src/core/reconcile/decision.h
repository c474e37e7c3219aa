/*
 * The gate's decision on a whole port. Each group goes towards the wanted goal if the gate accepts
 * all the harm of that plan. Otherwise it goes towards the committed goal if the gate accepts that,
 * and otherwise it waits. This is pure.
 */
#ifndef CORE_RECONCILE_DECISION_H
#define CORE_RECONCILE_DECISION_H

#include "core/reconcile/commitment.h"

struct decision {
	item_set differences;		/* between the NIC and the wanted goal */
	item_set held[HINDRANCE_COUNT]; /* whole groups */
	item_set fresh;			/* these may be committed with their wanted values */
	item_set judged_new;		/* those of them that the gate has judged as a change */
	item_set withheld;		/* these may not be written at all */
	item_set stuck;			/* those of them that wait for more than a few seconds */
	item_set ready;			/* these are to be written now */
	uint8_t costly;			/* enum effect: of what is held for routes */
	struct harm harm[GROUP_COUNT];	/* of what is to be written */
};

struct decision_inputs {
	const struct commitment *commitment;
	const struct goal *wanted;
	struct planning nic;
	struct conditions conditions;
	bool moves_roce;   /* the wanted goal has RoCE in another place than the NIC has */
	bool follows_port; /* it is a function, and its physical port has made that move already */
	item_set frozen;   /* these stay with the committed goal, whatever the gate says */
};

struct decision decision_make(const struct decision_inputs *in);
/* Whether what is to be written depends on who uses the port. */
bool decision_needs_survey(const struct decision *decision);

/* The groups that wait for more than a few seconds. */
static inline item_set decision_held(const struct decision *decision)
{
	item_set held = 0;

	for (enum hindrance h = 0; h < WAITS_FOR_TRAFFIC; h++)
		held |= decision->held[h];
	return held;
}

/* The differences that this hindrance keeps back. */
static inline item_set decision_held_for(const struct decision *decision, enum hindrance hindrance)
{
	return decision->held[hindrance] & decision->differences;
}

#endif
