/*
 * The gate decides whether a write may go. Its state says whether a job may be running on the
 * port; gate_step() is its only transition function, and gate_judge() its only output.
 * docs/behaviour.md gives the rules as an operator meets them.
 */
#ifndef CORE_RECONCILE_GATE_H
#define CORE_RECONCILE_GATE_H

#include "core/nic/items.h"
#include "util/time.h"

/* A switch that speaks every 30 s, or that loads its settings late, is heard within this time. */
#define FIRST_OFFER_TIME SECONDS(35)

enum gate_state {
	GATE_LIVE,	  /* a job may be running */
	GATE_DOWN,	  /* the link is down, and not by a write of ours */
	GATE_LOSSY,	  /* the NIC has no lossless priority, so no job depends on one */
	GATE_FIRST_OFFER, /* one of those two has just ended, and the switch may be yet to speak */
	GATE_STATE_COUNT
};

enum gate_event {
	GATE_LINK_LOST, /* these two leave out the bounces that our own writes cause */
	GATE_LINK_BACK,
	GATE_NIC_LOSSY,
	GATE_NIC_LOSSLESS,
	GATE_TIME_UP,
	GATE_POLICY_CHANGED,
	GATE_EVENT_COUNT
};

/* Zeroed, it is live. */
struct gate {
	uint8_t state;
	msec_t until; /* when GATE_FIRST_OFFER ends */
};

/* Why a write does not go now. The last two pass by themselves. */
enum hindrance {
	HELD_BY_POLICY, /* disruptive = hold */
	HELD_FOR_ROUTES,
	HELD_FOR_FRAME_SIZE,
	HELD_BY_LIMIT,
	WAITS_FOR_NEIGHBOR,
	WAITS_FOR_BOND,
	HINDRANCE_COUNT
};

/* A change that is up for judgement. */
struct gate_request {
	item_set interrupting;
	item_set moving;     /* they take RoCE, or other lossless traffic, off its place */
	item_set unrouting;  /* they delete routes or addresses of a port with a default route */
	item_set oversize;   /* an MTU above the frame size that the peer advertises */
	item_set unverified; /* a larger MTU, while the peer has not had time to advertise any */
	item_set bond_wide;  /* they act on all members of the bond */
	item_set applied;    /* `dcbctl apply` has listed them */
	item_set begun;	     /* they finish a move that has begun */
	bool hold;	     /* the policy says disruptive = hold */
	bool limited;	     /* the port has had too many interruptions */
	bool bond_busy;	     /* another member is being interrupted */
};

void gate_step(struct gate *gate, enum gate_event event, msec_t now);
/* When GATE_TIME_UP is due, or NEVER. */
msec_t gate_deadline(const struct gate *gate);
/* Fills in the items that each hindrance keeps back. */
void gate_judge(const struct gate *gate, const struct gate_request *request,
		item_set held[HINDRANCE_COUNT]);

const char *gate_state_name(enum gate_state state);

#endif
