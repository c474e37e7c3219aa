#include "core/reconcile/gate.h"

unsigned gate_judge(const struct conditions *c, struct proposal proposal)
{
	struct harm harm = proposal.harm;
	bool is_change = proposal.is_new && (harm.disturbs || harm.interrupts);
	/* A lost value may be put back unless that interrupts a link that is up. */
	bool may_hurt = is_change || (harm.interrupts && c->link_up);
	bool needs_idle = may_hurt && c->disruptive != DISRUPTIVE_ALLOW;
	const bool applies[HINDRANCE_COUNT] = {
		[HELD_FOR_USE] = needs_idle && c->use == USE_BUSY,
		[HELD_BY_POLICY] =
			needs_idle && c->disruptive == DISRUPTIVE_HOLD && !c->window_open,
		[HELD_FOR_ROUTES] = routes_cost(c->routes, harm.effects),
		[HELD_FOR_FRAME_SIZE] = c->mtu_max && harm.larger_mtu > c->mtu_max,
		[HELD_FOR_BOND] = harm.interrupts && c->last_member && !c->bond_busy,
		[HELD_BY_LIMIT] = c->limited && (is_change || harm.interrupts),
		[WAITS_FOR_TRAFFIC] = needs_idle && c->use == USE_UNSURE,
		[WAITS_FOR_NEIGHBOR] = c->awaits_neighbor && harm.larger_mtu,
		[WAITS_FOR_BOND] = c->bond_busy && (harm.interrupts || harm.bond_wide),
	};
	unsigned hindrances = 0;

	for (enum hindrance h = 0; h < HINDRANCE_COUNT; h++)
		hindrances |= applies[h] ? BIT(h) : 0;
	return c->paused ? BIT(HELD_BY_PAUSE) : hindrances & ~proposal.waived;
}

/* The proviso lists each condition that would have closed the gate, had it been known. */
struct proviso gate_proviso(struct conditions conditions, struct proposal proposal)
{
	unsigned feared;

	conditions.use = USE_BUSY;
	conditions.link_up = conditions.last_member = true;
	feared = gate_judge(&conditions, proposal);
	return (struct proviso){
		.unused = feared & BIT(HELD_FOR_USE),
		.unless_down = !proposal.is_new,
		.spares_bond = feared & BIT(HELD_FOR_BOND),
		.effects = proposal.waived & BIT(HELD_FOR_ROUTES) ? 0 : proposal.harm.effects,
	};
}

const char *hindrance_name(enum hindrance hindrance)
{
	static const char *const names[HINDRANCE_COUNT] = {
		[HELD_FOR_USE] = "use",
		[HELD_BY_POLICY] = "policy",
		[HELD_FOR_ROUTES] = "routes",
		[HELD_FOR_FRAME_SIZE] = "frame-size",
		[HELD_FOR_BOND] = "bond",
		[HELD_BY_LIMIT] = "limit",
		[HELD_BY_PAUSE] = "paused",
		[WAITS_FOR_TRAFFIC] = "traffic",
		[WAITS_FOR_NEIGHBOR] = "neighbor",
		[WAITS_FOR_BOND] = "other-member",
	};

	return names[hindrance];
}
