#include "core/reconcile/gate.h"

/* An event that is not listed for a state leaves it as it is. */
static const struct transition {
	enum gate_state from;
	enum gate_event event;
	enum gate_state to;
} transitions[] = {
	{ GATE_LIVE, GATE_LINK_LOST, GATE_DOWN },
	{ GATE_LIVE, GATE_NIC_LOSSY, GATE_LOSSY },
	{ GATE_DOWN, GATE_LINK_BACK, GATE_FIRST_OFFER },
	{ GATE_LOSSY, GATE_LINK_LOST, GATE_DOWN },
	{ GATE_LOSSY, GATE_NIC_LOSSLESS, GATE_FIRST_OFFER },
	{ GATE_FIRST_OFFER, GATE_LINK_LOST, GATE_DOWN },
	{ GATE_FIRST_OFFER, GATE_NIC_LOSSY, GATE_LOSSY },
	{ GATE_FIRST_OFFER, GATE_TIME_UP, GATE_LIVE },
	/* The time is granted to the switch's offer, and not to whatever a reload brings. */
	{ GATE_FIRST_OFFER, GATE_POLICY_CHANGED, GATE_LIVE },
};

void gate_step(struct gate *gate, enum gate_event event, msec_t now)
{
	for (const struct transition *t = transitions; t < transitions + COUNT_OF(transitions);
	     t++) {
		if (t->from == gate->state && t->event == event) {
			gate->state = (uint8_t)t->to;
			gate->until = t->to == GATE_FIRST_OFFER ? now + FIRST_OFFER_TIME : 0;
			return;
		}
	}
}

msec_t gate_deadline(const struct gate *gate)
{
	return gate->state == GATE_FIRST_OFFER ? gate->until : NEVER;
}

void gate_judge(const struct gate *gate, const struct gate_request *request,
		item_set held[HINDRANCE_COUNT])
{
	item_set new_risk = (request->interrupting | request->moving) & ~request->begun;
	item_set unasked = ~request->applied;
	bool link_live = gate->state != GATE_DOWN;

	held[HELD_BY_POLICY] = request->hold && gate->state == GATE_LIVE ? new_risk & unasked : 0;
	held[HELD_FOR_ROUTES] = request->unrouting & unasked;
	held[HELD_FOR_FRAME_SIZE] = link_live ? request->oversize & unasked : 0;
	held[HELD_BY_LIMIT] = request->limited ? new_risk : 0;
	held[WAITS_FOR_NEIGHBOR] = link_live ? request->unverified & unasked : 0;
	held[WAITS_FOR_BOND] = request->bond_busy ? request->interrupting | request->bond_wide : 0;
}

const char *gate_state_name(enum gate_state state)
{
	static const char *const names[GATE_STATE_COUNT] = {
		[GATE_LIVE] = "live",
		[GATE_DOWN] = "down",
		[GATE_LOSSY] = "lossy",
		[GATE_FIRST_OFFER] = "first-offer",
	};

	return names[state];
}
