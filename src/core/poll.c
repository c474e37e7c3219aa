/* What a port asks its owner to do: send a frame, save, survey, read, count or write. */
#include <stdlib.h>

#include "core/port_private.h"
#include "core/protocol/advert.h"
#include "util/hash.h"

/* A peer that keeps changing must not keep the disk busy. */
#define SAVE_BURST 10
#define SAVE_REFILL SECONDS(1)

static void begin_actions(struct port_actions *actions)
{
	memset(actions, 0, offsetof(struct port_actions, frame));
}

static struct lldp_identity identity_of(const struct port *port)
{
	return basic_tlvs_identity(&port->system, &port->link, port->policy->chassis_id,
				   port->policy->port_id == PORT_ID_BY_NAME);
}

/* False if some TLV had to be left out. */
static bool build_frame(const struct port *port, struct writer *frame)
{
	const struct advert_inputs in = { port_endpoint(port), &port->peer, &port->negotiation,
					  &port->cee };
	struct lldpdu pdu;

	basic_tlvs_begin(&pdu, &port->identity, &port->link);
	pdu.ttl = tx_ttl(port->policy->tx_interval, port->policy->tx_hold);
	basic_tlvs_add(&pdu, &port->system, &port->link);
	advert_add_dcbx(&in, &pdu);
	for (unsigned kind = 0; kind < TLV_KIND_COUNT; kind++) {
		if (!port->policy->advertise[kind])
			pdu.present &= ~BIT(kind);
	}
	return lldpdu_encode(&pdu, frame);
}

static void send_shutdown(struct port *port, struct port_actions *actions)
{
	struct writer frame = writer_into(actions->frame, sizeof(actions->frame));
	struct lldpdu pdu;

	port->shutdown_due = false;
	if (!port->identity.chassis.len)
		port->identity = identity_of(port);
	basic_tlvs_begin(&pdu, &port->identity, &port->link);
	lldpdu_encode(&pdu, &frame);
	actions->frame_len = frame.len;
	neighbors_count_sent(&port->neighbors, true);
}

/* Without a shutdown frame for the old identifiers, the switch would see two neighbours. */
static bool retire_identity(struct port *port, struct port_actions *actions)
{
	struct lldp_identity wanted = identity_of(port);
	bool retires =
		port->identity.chassis.len && memcmp(&wanted, &port->identity, sizeof(wanted)) != 0;

	if (retires) {
		send_shutdown(port, actions);
		tx_local_change(&port->tx);
	}
	port->identity = wanted;
	return retires;
}

static msec_t poll_transmit(struct port *port, struct port_actions *actions, msec_t now)
{
	struct writer frame = writer_into(actions->frame, sizeof(actions->frame));
	uint64_t content;
	bool complete;

	if (port->shutdown_due) {
		send_shutdown(port, actions);
		return tx_deadline(&port->tx);
	}
	/* The first frame waits for the first writes, or a willing peer would adopt old values. */
	if (!port->tx.running || (port->neighbors.stats.frames_out == 0 &&
				  reconcile_work(&port->reconcile)->round.phase != ROUND_NONE))
		return NEVER;
	if (!port->news && now < tx_deadline(&port->tx))
		return tx_deadline(&port->tx);
	if (retire_identity(port, actions))
		return now;
	complete = build_frame(port, &frame);
	content = fingerprint((struct bytes){ frame.start, frame.len });
	if (content != port->advertised)
		tx_local_change(&port->tx);
	port->advertised = content;
	if (tx_poll(&port->tx, SECONDS(port->policy->tx_interval), now)) {
		actions->frame_len = frame.len;
		neighbors_count_sent(&port->neighbors, complete);
	}
	return tx_deadline(&port->tx);
}

/* A host may have thousands of functions, which hear nobody and mostly count nothing. */
static bool has_nothing_to_save(const struct port *port)
{
	return port->parent && policy_read_only(port->policy) && !port->saver.has_file &&
	       !(port->counters && port->counters->trouble[TROUBLE_RETRANSMISSIONS].slots);
}

static void watch_saved_state(struct port *port, msec_t now)
{
	struct saved_state saved;
	uint64_t content;

	if (port->simulated || has_nothing_to_save(port))
		return;
	saved = port_saved_state(port, now);
	content = saved_state_fingerprint(&saved);
	port->saver.due |= content != port->saver.fingerprint;
	port->saver.fingerprint = content;
	port->saver.has_file = true;
}

static msec_t poll_saved_state(struct port *port, struct port_actions *actions, msec_t now)
{
	msec_t allowed = bucket_ready_at(port->saver.bucket, SAVE_BURST, SAVE_REFILL);
	bool urgent = reconcile_take_save_request(&port->reconcile);

	if (port->news || urgent)
		watch_saved_state(port, now);
	if (port->saver.due && (now >= allowed || urgent)) {
		if (now >= allowed)
			bucket_take(&port->saver.bucket, SAVE_REFILL, now);
		port->saver.due = false;
		actions->remember = true;
	}
	return port->saver.due ? allowed : NEVER;
}

static bool has_counters(const struct port *port)
{
	const struct nic_state *nic = port->reconcile.nic;

	return link_has_nic(&port->link) && !port->simulated &&
	       (nic->values.pfc || nic_has_roce_device(nic) || policy_manages_roce(port->policy) ||
		port->policy->expect.given);
}

static msec_t poll_counters(struct port *port, struct port_actions *actions, msec_t now)
{
	if (!has_counters(port)) {
		counters_free(port->counters);
		port->counters = NULL;
		return NEVER;
	}
	actions->count = now >= port->count_at;
	if (actions->count)
		port->count_at = now + COUNTER_INTERVAL;
	/* Read as soon as the link has settled, so that no later error is excused. */
	if (port->link.up)
		port->count_at = earlier(port->count_at, faults_settled_at(&port->faults, now));
	return port->count_at;
}

static msec_t poll_faults(struct port *port, struct port_actions *actions, msec_t now)
{
	msec_t deadline = faults_poll(&port->faults, &port->policy->limits, now);

	actions->faults_changed = port->faults.changed;
	if (port->faults.changed)
		port->news = NEWS_ANY;
	port->faults.changed = false;
	return deadline;
}

void port_poll(struct port *port, msec_t now, struct port_actions *actions)
{
	struct port_view view;
	msec_t deadline;

	begin_actions(actions);
	if (now >= earlier(port->update_at, neighbors_deadline(&port->neighbors))) {
		port_age(port, now);
		port_update(port, CAUSE_TIMER, now);
	}
	view = port_view(port);
	reconcile_poll(&port->reconcile, &view.self, now);
	actions->write = reconcile_work(&port->reconcile)->round.phase == ROUND_READY;
	actions->survey = reconcile_take_survey_request(&port->reconcile, &view.self, now);
	actions->read = reconcile_read_due(&port->reconcile, &view.self, now);
	deadline = earlier(poll_transmit(port, actions, now), poll_saved_state(port, actions, now));
	deadline = earlier(deadline, poll_counters(port, actions, now));
	deadline = earlier(deadline, poll_faults(port, actions, now));
	view = port_view(port);
	if (port->news)
		findings_update(&port->findings, port->news, &view,
				port_events(port, port->updated_by), now);
	port->update_at = earlier(port->update_at, port->findings.review_at);
	port->news = NEWS_NONE;
	actions->deadline =
		earlier(earlier(deadline, reconcile_deadline(&port->reconcile, &view.self)),
			earlier(port->update_at, neighbors_deadline(&port->neighbors)));
}

void port_finish(struct port *port, bool say_goodbye, struct port_actions *actions, msec_t now)
{
	begin_actions(actions);
	watch_saved_state(port, now);
	poll_faults(port, actions, now);
	actions->remember = port->saver.due || (port->saver.has_file && port->neighbors.count > 0);
	actions->deadline = NEVER;
	if (say_goodbye && port->tx.running)
		send_shutdown(port, actions);
}
