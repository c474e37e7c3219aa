/* A port's life, and all that it can be told apart from frames. */
#include <stdlib.h>

#include "core/port_private.h"
#include "util/alloc.h"

static void recall(struct port *port, const struct saved_state *saved, msec_t now)
{
	const struct reconcile_inputs in = port_reconcile_inputs(port, CAUSE_START);

	port->system.chassis = saved->chassis;
	port->saver.has_file = saved->reconcile.index;
	peer_recall(&port->peer, saved->peer);
	reconcile_recall(&port->reconcile, &in, &saved->reconcile, now);
	negotiation_recall(&port->negotiation, &in.self, &saved->negotiation);
	port_recall_evidence(port, saved, now);
}

static void start(struct port *port, msec_t now)
{
	const struct endpoint self = port_endpoint(port);

	negotiation_derive(&port->negotiation, &self);
	reconcile_start(&port->reconcile, &self, now);
	port_update_speaking(port, now);
}

struct port *port_new(const struct port_setup *setup, msec_t now)
{
	struct port *port = allocate(sizeof(*port));

	*port = (struct port){
		.link = *setup->link,
		.driver = driver_for(setup->link->driver),
		.system = { setup->host, setup->address, setup->chassis },
		.pool = setup->pool,
		.policy = policy_hold(setup->pool, setup->policy),
		.observer = setup->observer,
		.simulated = setup->simulated,
		.recorded_use = setup->recorded_use,
		.cee.seq_recorded = setup->own_recording,
		.symptoms = symptoms_none(),
		.speed = setup->nic ? setup->nic->speed : 0,
		.up_since = now,
	};
	if (setup->faults)
		faults_set(&port->faults, setup->faults);
	if (link_has_parent(setup->link))
		port->parent = allocate(sizeof(*port->parent));
	reconcile_init(&port->reconcile, setup->nic, setup->pool);
	start(port, now);
	if (setup->saved)
		recall(port, setup->saved, now);
	port_update(port, CAUSE_START, now);
	return port;
}

void port_free(struct port *port)
{
	if (!port)
		return;
	pool_release(port->policy);
	neighbors_clear(&port->neighbors);
	peer_clear(&port->peer);
	cee_reset(&port->cee);
	negotiation_clear(&port->negotiation);
	reconcile_clear(&port->reconcile);
	counters_free(port->counters);
	free(port->sibling);
	free(port->parent);
	free(port->restore_routes);
	free(port);
}

const struct link_info *port_link(const struct port *port)
{
	return &port->link;
}

const struct port_policy *port_policy(const struct port *port)
{
	return port->policy;
}

struct saved_state port_saved_state(const struct port *port, msec_t now)
{
	const struct endpoint self = port_endpoint(port);

	return (struct saved_state){ port->system.chassis, peer_save(&port->peer),
				     negotiation_save(&port->negotiation, &self),
				     reconcile_save(&port->reconcile, &self, now),
				     port_evidence(port) };
}

static void link_down(struct port *port, uint32_t losses, msec_t now)
{
	const struct endpoint self = port_endpoint(port);
	bool own;

	port->link.up = false;
	reconcile_link_down(&port->reconcile, &self, losses, now);
	own = reconcile_work(&port->reconcile)->bounces.link_down;
	if (own)
		negotiation_excuse_silence(&port->negotiation);
	else if (port->reconcile.hands != HANDS_TESTING)
		port->symptoms.flaps += losses;
	if (own ? use_has_sign(&port->reconcile.use) : port->reconcile.hands != HANDS_TESTING)
		port_await_aftermath(port, now);
	port_lose_neighbors(port);
	tx_stop(&port->tx);
	event_tell(port_events(port, CAUSE_LINK),
		   (struct port_event){ EVENT_LINK, LEVEL_INFO, .to = "down" }, "link down%s",
		   own ? ", caused by dcbxd's write" : "");
}

static void link_up(struct port *port, msec_t now)
{
	port->link.up = true;
	if (port->counters)
		port->counters->optics = (struct optics){ OPTICS_UNREAD };
	port->count_at = now;
	port->up_since = now;
	neighbors_remove_stale(&port->neighbors, now);
	reconcile_link_up(&port->reconcile, now);
	event_tell(port_events(port, CAUSE_LINK),
		   (struct port_event){ EVENT_LINK, LEVEL_INFO, .to = "up" }, "link up");
}

static bool loses_link(const struct port *port, const struct link_info *link)
{
	return port->link.up && (!link->up || link->carrier_downs > port->link.carrier_downs);
}

bool port_loses_link_by_own_write(const struct port *port, const struct link_info *link, msec_t now)
{
	return loses_link(port, link) && reconcile_expects_bounce(&port->reconcile, link, now);
}

void port_set_link(struct port *port, const struct link_info *link, msec_t now)
{
	bool flapped = link->carrier_downs > port->link.carrier_downs;
	const struct link_info before = port->link;
	uint32_t flaps = port->symptoms.flaps;
	bool was_up;

	if (loses_link(port, link))
		link_down(port, flapped ? link->carrier_downs - port->link.carrier_downs : 1, now);
	/* A function cannot tell its port's writes from flaps, and that port counts the flaps
	 * itself. */
	faults_note_link(&port->faults, &before, link,
			 port->parent ? 0 : port->symptoms.flaps - flaps, now);
	if (link->mtu != port->link.mtu || link->master != port->link.master)
		port->reconcile.read_at = now;
	was_up = port->link.up;
	port->link = *link;
	if (link->up && !was_up)
		link_up(port, now);
	port_update(port, CAUSE_LINK, now);
}

void port_set_address(struct port *port, struct ip_address address)
{
	port->system.address = address;
	port->news = NEWS_ANY;
}

void port_set_policy(struct port *port, const struct port_policy *policy, msec_t now)
{
	const struct port_policy *former = port->policy;
	bool changed = !policy_equal(former, policy);
	struct reconcile_inputs in;

	port->policy = policy_hold(port->pool, policy);
	pool_release(former);
	in = port_reconcile_inputs(port, CAUSE_RELOAD);
	negotiation_reload(&port->negotiation, &in.self);
	reconcile_reload(&port->reconcile, &in, changed, now);
	port_update(port, CAUSE_RELOAD, now);
}

/* Some drivers count by queue, so a priority that changes its class inherits another's discards. */
static void note_classes(struct port *port, const struct nic_state *state)
{
	if (memcmp(state->values.ets.prio_tc, port->reconcile.nic->values.ets.prio_tc,
		   PRIORITY_COUNT) != 0)
		port->faults.lossless = 0;
}

void port_set_nic(struct port *port, const struct nic_state *state, bool announced, msec_t now)
{
	const struct endpoint self = port_endpoint(port);
	unsigned error = reconcile_check_readback(&port->reconcile, &self, state);
	const struct reconcile_inputs in = port_reconcile_inputs(
		port, reconcile_cause_of_readback(&port->reconcile, &self, state, announced));

	if (!port->reconcile.work)
		return;
	if (error) {
		port_read_failed(port, error, now);
		return;
	}
	note_classes(port, state);
	reconcile_readback(&port->reconcile, &in, state, now);
	port_update(port, in.events.cause, now);
}

void port_read_failed(struct port *port, unsigned error, msec_t now)
{
	if (!port->reconcile.work)
		return;
	reconcile_read_failed(&port->reconcile, error, now);
	port_update(port, CAUSE_READBACK, now);
}

void port_set_bond(struct port *port, struct bond_view bond, msec_t now)
{
	/* The member that is being written may be about to change the marks that both have. */
	if (bond.busy_until > now && port->reconcile.work && port->reconcile.hands == HANDS_ON)
		reconcile_keep_way_back(&port->reconcile);
	port->reconcile.bond = bond;
	port_update(port, CAUSE_LINK, now);
}

bool port_take_turn(struct port *port, struct nic_write *write, msec_t now)
{
	struct reconcile_inputs in;

	if (now >= port->update_at)
		port_update(port, CAUSE_TIMER, now);
	in = port_reconcile_inputs(port, port->reconcile.cause);
	if (reconcile_take_turn(&port->reconcile, &in, write, now))
		return true;
	port_update(port, in.events.cause, now);
	return false;
}

bool port_write_withdrawn(const struct port *port)
{
	return reconcile_work(&port->reconcile)->round.overtaken;
}

void port_write_done(struct port *port, const struct write_result *result, msec_t now)
{
	const struct reconcile_inputs in = port_reconcile_inputs(port, port->reconcile.cause);

	if (reconcile_work(&port->reconcile)->round.phase != ROUND_WRITING)
		return;
	note_classes(port, &result->state);
	reconcile_write_done(&port->reconcile, &in, result, now);
	port_update(port, in.events.cause, now);
}

/* Discards on a priority that the switch does not pause are no fault of the hardware. */
static uint8_t lossless_at_both_ends(const struct port *port)
{
	const struct dcb_values *peer = peer_known_values(&port->peer);

	return port->reconcile.nic->values.pfc & (peer->has[FEATURE_PFC] ? peer->pfc : UINT8_MAX);
}

void port_set_counters(struct port *port, const struct counter_reading *reading, msec_t now)
{
	const struct counter_rules rules = { port->reconcile.nic->values.pfc,
					     port->link.can_dcb && port->reconcile.nic->values.pfc,
					     policy_is_lossy(port->policy),
					     policy_pressure_limit(port->policy, port->speed),
					     port->policy->limits.retransmissions };

	port_tell_aftermath(port, reading, now);
	if (!port->counters)
		port->counters = allocate(sizeof(*port->counters));
	counters_update(port->counters, reading, &rules, now);
	if (port->counters->strayed)
		reconcile_want_survey(&port->reconcile, now);
	faults_note_counters(&port->faults, port->counters, port->link.up,
			     lossless_at_both_ends(port), now);
	use_note_octets(&port->reconcile.use, reading->octets, now);
	port_touch(port, CAUSE_READBACK);
	if (reconcile_work(&port->reconcile)->decision.differences && port->speaking)
		port_update(port, CAUSE_READBACK, now);
}

/* Any local user may ask, so that is limited. */
bool port_want_glance(struct port *port, msec_t now)
{
	bool due = port->counters && now >= port->glanced_at + GLANCE_INTERVAL;

	if (due)
		port->glanced_at = now;
	return due;
}

void port_set_glance(struct port *port, const struct counter_reading *reading)
{
	if (port->counters)
		counters_glance(port->counters, reading);
}

void port_claim(struct port *port, uint32_t pid, bool ended, msec_t now)
{
	use_note_claim(&port->reconcile.use, pid, ended, now);
	port_update(port, CAUSE_READBACK, now);
}

void port_set_survey(struct port *port, const struct survey *survey, msec_t now)
{
	reconcile_take_survey(&port->reconcile, survey, now);
	if (port->counters && port->counters->strayed)
		port_touch(port, CAUSE_READBACK);
	if (reconcile_work(&port->reconcile)->decision.differences ||
	    reconcile_work(&port->reconcile)->round.admitted)
		port_update(port, CAUSE_READBACK, now);
}

bool port_want_survey(struct port *port, msec_t now)
{
	return reconcile_want_survey(&port->reconcile, now);
}

void port_set_lost_routes(struct port *port, const char *line)
{
	free(port->restore_routes);
	port->restore_routes = *line ? copy_string(line) : NULL;
	for (char *c = port->restore_routes; c && *c; c++)
		*c = *c < ' ' || *c > '~' ? '?' : *c;
	port_touch(port, CAUSE_READBACK);
}

void port_set_sibling(struct port *port, struct sibling sibling)
{
	free(port->sibling);
	port->sibling = copy_block(&sibling, sizeof(sibling));
	port_touch(port, CAUSE_TIMER);
}

void port_set_parent(struct port *port, const struct parent_port *parent, msec_t now)
{
	*port->parent = *parent;
	port_update(port, CAUSE_TIMER, now);
}

void port_apply(struct port *port, msec_t now)
{
	const struct reconcile_inputs in = port_reconcile_inputs(port, CAUSE_APPLY);

	reconcile_apply(&port->reconcile, &in, now);
	port_update(port, CAUSE_APPLY, now);
}

void port_set_hands(struct port *port, enum hands hands, msec_t now)
{
	const struct reconcile_inputs in = port_reconcile_inputs(port, CAUSE_COMMAND);

	reconcile_set_hands(&port->reconcile, &in, hands, now);
	port_update(port, CAUSE_COMMAND, now);
}

void port_clear_faults(struct port *port)
{
	port->faults.changed |= faults_any(&port->faults.raised);
	faults_set(&port->faults, &(struct faults){ 0 });
	if (!port->peer.offer.values.pfc)
		port->peer.pfc_offered_by = 0;
	port->peer.pfc_dropped = false;
	port_touch(port, CAUSE_CLEAR);
}
