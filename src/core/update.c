/* The steps that every input of a port leads to, and what each module may read on the way. */
#include "core/port_private.h"

struct endpoint port_endpoint(const struct port *port)
{
	return (struct endpoint){
		.link = &port->link,
		.driver = port->driver,
		.policy = port->policy,
		.nic = port->reconcile.nic,
		.parent = port->parent,
		.speed = port->speed,
		.up_since = port->up_since,
		.simulated = port->simulated,
		.recorded_use = port->recorded_use,
		.speaking = port->speaking,
	};
}

struct port_view port_view(const struct port *port)
{
	static const struct sibling no_sibling;
	const struct endpoint self = port_endpoint(port);

	return (struct port_view){
		.self = self,
		.neighbors = &port->neighbors,
		.peer = &port->peer,
		.cee = &port->cee,
		.negotiation = &port->negotiation,
		.upkeep = reconcile_upkeep(&port->reconcile, &self),
		.symptoms = &port->symptoms,
		.faults = &port->faults.raised,
		.counters = port->counters,
		.sibling = port->sibling ? port->sibling : &no_sibling,
		.restore_routes = port->restore_routes,
		.transmitting = port->tx.running,
		.errors = (uint8_t)(port->findings.neighbor_errors + port->findings.other_errors),
	};
}

struct reconcile_inputs port_reconcile_inputs(const struct port *port, enum cause cause)
{
	const struct endpoint self = port_endpoint(port);

	return (struct reconcile_inputs){
		.self = self,
		.negotiation = &port->negotiation,
		.events = port_events(port, cause),
		.frame_size = peer_frame_size(&port->peer, &port->neighbors),
		.carries_roce = roce_is_carried(&self, &port->negotiation.oper.app,
						&port->peer.offer.values.app),
		.accepts_oversize = policy_treats(port->policy, FINDING_MTU_MISMATCH, TREAT_IGNORE),
	};
}

/* A VF shares its port's wire, where a second LLDP agent makes some switches turn PFC off. */
static bool may_transmit(const struct port *port)
{
	const struct endpoint self = port_endpoint(port);

	return policy_transmits(port->policy) && !endpoint_firmware_owned(&self) &&
	       !port->simulated && !port->parent;
}

void port_update_speaking(struct port *port, msec_t now)
{
	const struct endpoint self = port_endpoint(port);
	bool speaking = !policy_read_only(port->policy) && !endpoint_firmware_owned(&self);

	if (speaking && !port->speaking) {
		negotiation_begin(&port->negotiation, &self, now);
		port->up_since = now;
	}
	if (may_transmit(port) && port->link.up && !port->tx.running) {
		tx_start(&port->tx, now);
	} else if (!may_transmit(port) && port->tx.running) {
		port->shutdown_due = !endpoint_firmware_owned(&self);
		tx_shut_down(&port->tx, now);
	}
	port->speaking = speaking;
}

static struct peer_news update_peer(struct port *port, enum cause cause, msec_t now)
{
	const struct peer_inputs in = { port_endpoint(port), &port->neighbors,
					port_events(port, cause),
					values_any(&port->negotiation.learned) };
	struct peer_news news = peer_update(&port->peer, &in, now);

	cee_follow_peer(&port->cee, &port->peer, &news);
	symptoms_miss_pfc(&port->symptoms, port->peer.pfc_dropped, now);
	return news;
}

static void update_cee(struct port *port)
{
	struct cee_inputs in = { port_endpoint(port), &port->peer, &port->negotiation };

	for_each_feature(f)
		in.write_failed[f] =
			reconcile_work(&port->reconcile)->errors.write[item_of_feature(f)];
	cee_update(&port->cee, &in);
}

static bool update_negotiation(struct port *port, enum cause cause, msec_t now)
{
	const struct endpoint self = port_endpoint(port);
	/* Such a port sends nothing that a CEE peer could acknowledge. */
	bool acknowledged = link_lacks_dcb(&port->link) || !port->policy->transmit ||
			    cee_acknowledged(&port->cee, &self);
	const struct negotiation_inputs in = {
		self, &port->peer, port_events(port, cause), acknowledged,
		bounces_stopped(&reconcile_work(&port->reconcile)->bounces, now)
	};

	return negotiate(&port->negotiation, &in, now);
}

static void update_nic(struct port *port, enum cause cause, bool changed, msec_t now)
{
	const struct reconcile_inputs in = port_reconcile_inputs(port, cause);
	struct endpoint self;

	reconcile_update(&port->reconcile, &in, changed, now);
	self = port_endpoint(port);
	symptoms_compare_pfc(&port->symptoms, &self, &port->peer, now);
}

static void decide(struct port *port, enum cause cause, struct peer_news news, msec_t now)
{
	bool changed;

	/* An offer that changes as the link comes up says nothing about the peer's stability. */
	if (news.offer_changed && port->peer.present && cause != CAUSE_START &&
	    now >= port->up_since + START_WAIT)
		symptoms_note_offer_change(&port->symptoms, now);
	for_each_feature(f) {
		if (news.replaced)
			negotiation_let_go(&port->negotiation, f);
	}
	/*
	 * CEE is updated before and after negotiating, because after our restart the peer may still
	 * acknowledge sequence number 1.
	 */
	update_cee(port);
	changed = update_negotiation(port, cause, now);
	update_nic(port, cause,
		   changed ||
			   (news.offer_changed && reconcile_work(&port->reconcile)->pace.paid_due),
		   now);
	update_cee(port);
}

static void finish_update(struct port *port, enum news news, enum cause cause, msec_t now)
{
	const struct port_view view = port_view(port);

	port->news = (uint8_t)larger(port->news, news);
	port->updated_by = cause;
	port->update_at = earlier(earlier(negotiation_deadline(&port->negotiation, &view.self, now),
					  peer_deadline(&port->peer, &view.self, now)),
				  reconcile_update_at(&port->reconcile, &view.self, now));
}

void port_update(struct port *port, enum cause cause, msec_t now)
{
	if (port->reconcile.nic->speed)
		port->speed = port->reconcile.nic->speed;
	port_update_speaking(port, now);
	decide(port, cause, update_peer(port, cause, now), now);
	finish_update(port, NEWS_ANY, cause, now);
}

void port_update_neighbors(struct port *port, msec_t now)
{
	const struct endpoint self = port_endpoint(port);
	struct peer_news news = update_peer(port, CAUSE_FRAME, now);
	struct frame_size size = peer_frame_size(&port->peer, &port->neighbors);
	bool matters = !news.none || now >= port->update_at ||
		       reconcile_frame_size_is_news(&port->reconcile, &self, size);

	if (matters)
		decide(port, CAUSE_FRAME, news, now);
	finish_update(port, matters ? NEWS_ANY : NEWS_OF_NEIGHBORS, CAUSE_FRAME, now);
}
