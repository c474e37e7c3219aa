/* Findings about writes that the gate keeps back, and about what a write has cost. */
#include "core/findings/judging.h"
#include "core/findings/status.h"
#include "core/reconcile/bounces.h"

static item_set held_for(const struct port_view *port, enum hindrance hindrance)
{
	return decision_held_for(port->upkeep.decision, hindrance);
}

static bool writes_limited(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!port->upkeep.rate_limited)
		return false;
	text_add(&f->evidence,
		 "The peer keeps changing, or a tool keeps undoing dcbxd's writes, so dcbxd writes "
		 "only once in 30 s. Waiting: %s.",
		 describe_items(port->upkeep.decision->differences).s);
	finding_fix(f, "Find the cause in 'dcbctl history', and stop it. This then writes at once, "
		       "and may bounce the link:");
	return finding_dcbctl(f, port, LINE_COMMAND, "apply");
}

static bool too_many_bounces(const struct port_view *port, msec_t now, struct finding *f)
{
	if (now >= port->upkeep.stopped_until)
		return false;
	text_add(&f->evidence,
		 "dcbxd's writes interrupted traffic at least %u times in ten minutes, so new "
		 "changes that would do so again are held.",
		 BOUNCE_LIMIT);
	if (held_for(port, HELD_BY_LIMIT))
		text_add(&f->evidence, " Not written: %s.",
			 describe_items(held_for(port, HELD_BY_LIMIT)).s);
	else
		f->severity = LEVEL_WARNING;
	finding_fix(f, "See in 'dcbctl history' what kept causing writes, and stop that. Then wait "
		       "ten quiet minutes, or make them now, which may bounce the link:");
	return finding_dcbctl(f, port, LINE_COMMAND, "apply");
}

static struct text explain_use(const struct port_view *port)
{
	const struct use *use = port->upkeep.use;

	return use_has_sign(use) ? text_of("The port is in use by %s.", describe_use(use).s)
				 : text_of("The port was in use until less than 30 s ago.");
}

static struct text explain_routes(const struct port_view *port)
{
	struct text lost = describe_losses(&port->self.nic->routes, port->upkeep.decision->costly);

	if (has_quirk(port->self.driver, QUIRK_UNKNOWN_DRIVER))
		return text_of("dcbxd does not know driver %s, so it assumes that a write closes "
			       "the port. The kernel would then delete %s.",
			       text_escaped(port->self.link->driver).s, lost.s);
	return text_of("The kernel would delete %s.", lost.s);
}

static struct text explain_bond(const struct port_view *port)
{
	return text_of("It would interrupt the last working member of the bond.");
}

static struct text explain_frame_size(const struct port_view *port)
{
	return text_of("The new MTU is %u, but the peer takes frames of at most %u octets.",
		       port->self.policy->setting[ITEM_MTU], port->upkeep.frame_size);
}

static struct text explain_policy(const struct port_view *port)
{
	return text_of("It could hurt a job, and the policy has 'disruptive = hold'.");
}

/* The fix is that of the row with the highest rank that applies. */
static const struct hold {
	enum hindrance hindrance;
	unsigned rank;
	struct text (*explain)(const struct port_view *port);
	const char *fix;
} holds[] = {
	{ HELD_FOR_USE, 1, explain_use,
	  "None is needed: dcbxd makes the change once the port has been idle for 30 s. This makes "
	  "it now, and may hurt the port's users" },
	{ HELD_FOR_ROUTES, 5, explain_routes,
	  "If the port carries no RoCE, give it 'observe = true'. Otherwise run this from a "
	  "console, and then 'dcbctl check', which prints how to put those back" },
	{ HELD_FOR_BOND, 3, explain_bond,
	  "Bring another member of the bond back, or run this when the bond may lose its link" },
	{ HELD_FOR_FRAME_SIZE, 4, explain_frame_size,
	  "Correct either end's MTU. Or, if the switch takes larger frames than it says, run this, "
	  "which may bounce the link" },
	{ HELD_BY_POLICY, 2, explain_policy,
	  "Wait for the next link-down on an idle port, or run this when the port may bounce" },
};

static bool change_pending(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct hold *gravest = NULL;
	struct text reasons;
	item_set held = 0;

	reasons.len = 0;
	for (const struct hold *hold = holds; hold < holds + COUNT_OF(holds); hold++) {
		if (!held_for(port, hold->hindrance))
			continue;
		held |= held_for(port, hold->hindrance);
		text_add(&reasons, " %s", hold->explain(port).s);
		gravest = gravest && gravest->rank > hold->rank ? gravest : hold;
	}
	if (!gravest)
		return false;
	text_add(&f->evidence, "A change is held.%s Not written: %s.", reasons.s,
		 describe_items(held).s);
	finding_fix(f, "%s:", gravest->fix);
	return finding_dcbctl(f, port, LINE_COMMAND, "apply");
}

static bool paused(const struct port_view *port, msec_t now, struct finding *f)
{
	static const char *const how[HANDS_COUNT] = {
		[HANDS_ROLLING_BACK] =
			"A rollback is under way, after which dcbxd writes nothing to this port.",
		[HANDS_OFF] = "'dcbctl pause' has stopped all writing to this port.",
		[HANDS_ROLLED_BACK] =
			"The port has been rolled back, and dcbxd writes nothing to it.",
		[HANDS_TESTING] =
			"'dcbctl selftest' is testing the port, or was killed before restoring it.",
	};

	if (port->upkeep.hands == HANDS_ON || policy_read_only(port->self.policy))
		return false;
	if (port->upkeep.hands == HANDS_TESTING)
		f->severity = LEVEL_ERROR;
	text_add(&f->evidence, "%s", how[port->upkeep.hands]);
	if (port->upkeep.hands == HANDS_ROLLED_BACK && port->upkeep.ledger->strayed)
		text_add(&f->evidence,
			 " The driver has left some DSCPs on the wrong priority, which matters "
			 "under DSCP trust. 'dcbctl rollback' prints the command that mends them.");
	if (held_for(port, HELD_BY_PAUSE))
		text_add(&f->evidence, " Not written: %s.",
			 describe_items(held_for(port, HELD_BY_PAUSE)).s);
	finding_fix(f, "The pause outlives a reboot, and ends with this:");
	return finding_dcbctl(f, port, LINE_COMMAND, "resume");
}

static bool has_lost_pfc(const struct port_view *port)
{
	return !port->upkeep.admitted &&
	       port->upkeep.committed->want.values.pfc & ~port->self.nic->values.pfc;
}

/* Whether the write that restores PFC is held, either alone or as part of a held change. */
static bool repair_waits(const struct decision *decision)
{
	return decision->withheld & ITEM_BIT(ITEM_PFC) ||
	       (decision_held(decision) & ITEM_BIT(ITEM_PFC) &&
		!(decision->ready & items_of_roce()));
}

static bool repair_pending(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct ledger *ledger = port->upkeep.ledger;
	bool waits = repair_waits(port->upkeep.decision);

	if (port_applying(port))
		return false;
	if (waits && (ledger_needs_repair(ledger) || ledger->stale & items_tied(ROCE_TABLE)))
		text_add(&f->evidence, "After a failed write or a reset, the hardware may not run "
				       "what the driver shows.");
	else if (waits && has_lost_pfc(port))
		text_add(&f->evidence, "The NIC has lost its PFC to a reset or to another tool, "
				       "and putting it back is held.");
	else if (ledger->stale & port->upkeep.decision->stuck & ITEM_BIT(ITEM_HEADROOM))
		text_add(&f->evidence, "The driver may have left too little headroom for PFC, and "
				       "the write that corrects it is held.");
	else
		return false;
	return port->self.policy->observe ? finding_fix_by_writing(f, port, "")
					  : finding_fix_by_releasing(f, port);
}

static bool unforeseen_bounce(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!port->upkeep.ledger->interrupting)
		return false;
	text_add(&f->evidence,
		 "The link dropped at a write that dcbxd took to be safe with driver %s. On this "
		 "NIC, dcbxd now expects a bounce when it writes these: %s.",
		 text_escaped(port->self.link->driver).s,
		 describe_items(port->upkeep.ledger->interrupting).s);
	finding_fix(f,
		    "Report the driver and its firmware to dcbxd's maintainers, and accept this:");
	return finding_accept(f, port);
}

static bool routes_lost(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!port->restore_routes)
		return false;
	text_add(&f->evidence, "A write of dcbxd has made the kernel delete routes, nexthop "
			       "objects, addresses or neighbour entries.");
	finding_fix(f, "Have the network manager set the port up again, or delete their list in "
		       "dcbxd's state folder if they are not needed, or put them back:");
	return finding_command(f, "%s", port->restore_routes);
}

static const struct finding_rule rules[] = {
	{ FINDING_WRITES_LIMITED, LEVEL_WARNING, CHAIN_NIC, writes_limited },
	{ FINDING_BOUNCES_STOPPED, LEVEL_ERROR, CHAIN_NIC, too_many_bounces },
	{ FINDING_PAUSED, LEVEL_WARNING, CHAIN_NIC, paused },
	{ FINDING_CHANGE_PENDING, LEVEL_WARNING, CHAIN_NIC, change_pending },
	{ FINDING_REPAIR_PENDING, LEVEL_ERROR, CHAIN_NIC, repair_pending },
	{ FINDING_UNFORESEEN_BOUNCE, LEVEL_WARNING, CHAIN_NIC, unforeseen_bounce },
	{ FINDING_ROUTES_LOST, LEVEL_ERROR, CHAIN_ROUTE, routes_lost, .without_dcbx = true },
};

const struct finding_topic findings_of_gate = { rules, COUNT_OF(rules) };
