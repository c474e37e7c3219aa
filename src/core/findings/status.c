#include "core/findings/status.h"

#include "core/findings/qos_path.h"

static struct planning planning_of(const struct port_view *port)
{
	return (struct planning){ .driver = port->self.driver,
				  .have = port->self.nic,
				  .ledger = port->upkeep.ledger,
				  .link_steady =
					  port->self.link->up && !port->upkeep.bounce_expected,
				  .bond_mtu_differs = port->upkeep.bond->mtu_differs };
}

static struct goal wanted_goal(const struct port_view *port)
{
	return goal_wanted(&(struct goal_inputs){
		port->self, port->negotiation, port->upkeep.committed, port->upkeep.moving,
		planning_of(port), port->upkeep.bond->places, port->upkeep.way_back });
}

struct nic_want port_want(const struct port_view *port)
{
	return wanted_goal(port).want;
}

struct plan port_plan(const struct port_view *port)
{
	struct goal wanted = wanted_goal(port);

	return plan_make(planning_of(port), &wanted);
}

item_set port_failed_items(const struct port_view *port)
{
	item_set failed = 0;

	for_each_item(item)
		failed |= port->upkeep.errors->write[item] ? ITEM_BIT(item) : 0;
	return failed;
}

bool port_write_failed(const struct port_view *port)
{
	return port_failed_items(port) || port->upkeep.errors->read;
}

struct text port_write_error(const struct port_view *port, enum nic_item item)
{
	return describe_write_error(port->upkeep.errors, item, port->upkeep.errors->write[item]);
}

bool port_applying(const struct port_view *port)
{
	const struct decision *decision = port->upkeep.decision;
	item_set soon = (decision->held[WAITS_FOR_TRAFFIC] | decision->held[WAITS_FOR_NEIGHBOR] |
			 decision->held[WAITS_FOR_BOND]) &
			decision->differences & ~decision_held(decision);
	/* The headroom is written once it is sure that the link stays up. */
	bool headroom_due = port->upkeep.ledger->stale & ITEM_BIT(ITEM_HEADROOM) &&
			    port->upkeep.bounce_expected;
	/* A link that has just come back may have come back from a reset. */
	bool unread = port->upkeep.reset_suspected && port->self.link->up &&
		      link_has_nic(port->self.link) && !port->self.simulated &&
		      !port->upkeep.errors->read;

	bool settling =
		port->upkeep.way_back && !decision->differences && !port->upkeep.errors->read;

	return port->upkeep.in_round || unread || settling ||
	       ((port->upkeep.decision->ready || soon || headroom_due) &&
		!policy_read_only(port->self.policy) && !port->upkeep.rate_limited &&
		!port_write_failed(port));
}

bool port_in_transition(const struct port_view *port)
{
	item_set failed = port_failed_items(port);

	return port_applying(port) && !(failed && failed == port->upkeep.decision->ready);
}

static bool is_plain(const struct port_view *port)
{
	return !port->self.policy->dcbx && port->self.link->up;
}

static bool is_plain_and_down(const struct port_view *port)
{
	return !port->self.policy->dcbx;
}

static bool is_firmware_owned(const struct port_view *port)
{
	return endpoint_firmware_owned(&port->self);
}

static bool is_observing(const struct port_view *port)
{
	return policy_read_only(port->self.policy);
}

static bool is_paused(const struct port_view *port)
{
	return hands_are_off(port->upkeep.hands) && !port->upkeep.in_round;
}

static bool is_pending(const struct port_view *port)
{
	return port->upkeep.decision->differences;
}

/* A NIC without DCB still gets its MTU and marks, and those writes have their own states. */
static bool lacks_dcb(const struct port_view *port)
{
	return link_lacks_dcb(port->self.link) && !port->self.link->leader &&
	       (is_observing(port) || !(port_write_failed(port) || is_pending(port)));
}

static bool is_down(const struct port_view *port)
{
	return !port->self.link->up;
}

static bool follows_leader(const struct port_view *port)
{
	return port->self.link->leader;
}

static bool has_several_peers(const struct port_view *port)
{
	return port->peer->several;
}

static bool has_refused(const struct port_view *port)
{
	for_each_feature(f) {
		if (objects(port->negotiation->feature[f].unfit))
			return true;
	}
	return negotiation_has_reason(port->negotiation, REASON_REFUSED);
}

static bool is_waiting(const struct port_view *port)
{
	return negotiation_has_reason(port->negotiation, REASON_WAITING) ||
	       negotiation_has_reason(port->negotiation, REASON_UNACKNOWLEDGED);
}

static bool is_in_grace(const struct port_view *port)
{
	return negotiation_has_reason(port->negotiation, REASON_SILENT) ||
	       negotiation_has_reason(port->negotiation, REASON_WITHDRAWN);
}

static bool pfc_differs(const struct port_view *port)
{
	return port->peer->present && port->symptoms->pfc_differs_since != NEVER;
}

static bool has_peer(const struct port_view *port)
{
	return port->peer->speaks_dcbx && port->peer->dialect != DIALECT_AUTO;
}

/* A port is in the first of these states that applies. */
static const struct {
	bool (*applies)(const struct port_view *port);
	const char *name;
} states[] = {
	{ is_plain, "lldp" },
	{ is_plain_and_down, "down" },
	{ is_firmware_owned, "firmware" },
	{ lacks_dcb, "no-dcb" },
	{ is_observing, "observing" },
	{ is_paused, "paused" },
	{ port_write_failed, "failed" },
	{ port_applying, "applying" },
	{ is_pending, "pending" },
	{ is_down, "down" },
	{ follows_leader, "shared" },
	{ has_several_peers, "conflict" },
	{ has_refused, "refused" },
	{ is_waiting, "waiting" },
	{ is_in_grace, "held" },
	{ pfc_differs, "mismatch" },
	{ has_peer, "agreed" },
};

const char *port_state(const struct port_view *port)
{
	for (size_t i = 0; i < COUNT_OF(states); i++) {
		if (states[i].applies(port))
			return states[i].name;
	}
	return "local";
}

/* A switch answers a new neighbour at once. One that we only observe is not prompted. */
static msec_t answered_by(const struct port_view *port)
{
	return port->self.up_since +
	       (policy_read_only(port->self.policy) ? START_WAIT_LONG : START_WAIT);
}

/* A switch that does not hear us, or has not noticed our restart or bounce, may take a whole
 * interval. */
msec_t port_heard_by(const struct port_view *port)
{
	const struct expectation *expect = &port->self.policy->expect;

	return port->neighbors->awaited || !port->self.policy->transmit || *expect->peer ||
			       *expect->peer_port
		       ? port->self.up_since + START_WAIT_LONG
		       : answered_by(port);
}

bool port_awaits_neighbor(const struct port_view *port, msec_t now)
{
	return port->self.link->up && !port->self.parent && !port->symptoms->lldp_left_out &&
	       now < port_heard_by(port) &&
	       (port->neighbors->awaited || !neighbors_best_known(port->neighbors, 0));
}

static const char *what_writes_wait_for(const struct port_view *port)
{
	if (decision_held_for(port->upkeep.decision, WAITS_FOR_BOND))
		return "another member of its bond to carry traffic again";
	if (decision_held_for(port->upkeep.decision, WAITS_FOR_NEIGHBOR))
		return "the switch to say what frame size it takes, for up to 35 s";
	if (decision_held_for(port->upkeep.decision, WAITS_FOR_TRAFFIC))
		return "its traffic to be measured";
	return "the NIC to be read and written";
}

const char *port_waits_for(const struct port_view *port, msec_t now)
{
	static const char first_frame[] = "a first frame from the switch, for up to 35 s";

	if (port_bouncing(port))
		return "the link to come back after a write";
	if (!port_needs_dcb(port))
		return port_awaits_neighbor(port, now) ? first_frame : NULL;
	if (port_applying(port))
		return what_writes_wait_for(port);
	if (negotiation_has_reason(port->negotiation, REASON_UNACKNOWLEDGED))
		return "the CEE peer's acknowledgement";
	if (is_waiting(port))
		return "the switch's first offer, for up to 35 s";
	if (port->self.parent)
		return port->self.parent->told ? NULL : "its physical port";
	if (port_awaits_neighbor(port, now))
		return first_frame;
	if (now >= answered_by(port) || !port->self.link->up)
		return NULL;
	if (!port->peer->present)
		return port->neighbors->count ? "the neighbour to speak DCBX, for up to 35 s"
					      : NULL;
	return pfc_differs(port) && port->peer->offer.pfc_willing ? "the willing peer to follow"
								  : NULL;
}

const struct dcb_values *port_operational(const struct port_view *port, enum feature feature)
{
	const struct dcb_values *oper = &port->negotiation->oper;

	return oper->has[feature] || feature == FEATURE_APP ? oper : &port->self.nic->values;
}

const char *port_source(const struct port_view *port, enum feature feature)
{
	enum source source = port->negotiation->feature[feature].source;

	if (source == SOURCE_PEER && port->negotiation->feature[feature].kept)
		return "previous";
	if (source != SOURCE_NONE)
		return source == SOURCE_PEER ? "peer" : "local";
	if (feature == FEATURE_APP || !port->self.nic->values.has[feature])
		return NULL;
	return port->self.link->can_dcb ? "nic" : "previous";
}

const char *port_dialect(const struct port_view *port)
{
	return has_peer(port) || is_in_grace(port) ? dialect_name(port->peer->dialect) : NULL;
}

/* Where the host's own settings place RoCE, it moves only if its priority is to become lossy. */
struct roce port_roce_wanted(const struct port_view *port)
{
	uint8_t pfc = port_operational(port, FEATURE_PFC)->pfc;
	struct roce roce = port_roce(port);
	bool follows = port->self.speaking && policy_manages_roce(port->self.policy);

	return follows || (pfc && port->self.nic->values.pfc & ~pfc & BIT(roce.priority))
		       ? port->negotiation->roce
		       : roce;
}

struct sibling port_as_sibling(const struct port_view *port)
{
	struct roce roce = port_roce(port);
	const struct ets_tables *ets = &port_operational(port, FEATURE_ETS)->ets;
	const struct dcb_values *pfc = link_lacks_dcb(port->self.link) ? &port->negotiation->oper
								       : &port->self.nic->values;
	struct sibling sibling = { .pfc = pfc->pfc,
				   .priority = roce.priority,
				   .dscp = roce.dscp,
				   .share = ets->tc_bw[ets->prio_tc[roce.priority] % CLASS_COUNT] };

	memcpy(sibling.name, port->self.link->name, sizeof(sibling.name));
	return sibling;
}

bool port_bouncing(const struct port_view *port)
{
	return !port->self.link->up && port->upkeep.bouncing;
}
