/*
 * The gate decides whether writes with a certain harm may go now. It is pure: all that it goes by
 * is in struct conditions. docs/behaviour.md gives the rules as an operator meets them.
 */
#ifndef CORE_RECONCILE_GATE_H
#define CORE_RECONCILE_GATE_H

#include "core/model/use.h"
#include "core/reconcile/harm.h"

/* Why writes do not go now. Sets of these are bit masks. */
enum hindrance {
	HELD_FOR_USE,
	HELD_BY_POLICY, /* disruptive = hold */
	HELD_FOR_ROUTES,
	HELD_FOR_FRAME_SIZE,
	HELD_FOR_BOND, /* the port is its bond's last working member */
	HELD_BY_LIMIT,
	HELD_BY_PAUSE, /* this holds every write, and nothing waives it */
	/* These pass within seconds. */
	WAITS_FOR_TRAFFIC, /* to be measured */
	WAITS_FOR_NEIGHBOR,
	WAITS_FOR_BOND,
	HINDRANCE_COUNT
};

#define HELD_FOR_LONG (BIT(WAITS_FOR_TRAFFIC) - 1)

struct conditions {
	enum disruptive disruptive;
	enum use_state use;
	bool link_up;
	bool window_open; /* under `hold`, changes go only while this is true */
	const struct routes *routes;
	uint32_t mtu_max;     /* the largest that the neighbour takes; 0 if nothing limits it */
	bool awaits_neighbor; /* it has not had time to say that */
	bool last_member;
	bool bond_busy; /* another member is being interrupted */
	bool paused;
	bool limited; /* the port has had too many interruptions */
};

struct proposal {
	struct harm harm;
	bool is_new;	 /* the writes are a change, and do not only restore the committed goal */
	unsigned waived; /* these hindrances do not apply */
};

/* Returns the hindrances. */
unsigned gate_judge(const struct conditions *conditions, struct proposal proposal);
/* What must still be true when a write that the gate has let through is made. */
struct proviso gate_proviso(struct conditions conditions, struct proposal proposal);

const char *hindrance_name(enum hindrance hindrance);

#endif
