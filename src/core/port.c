#include "core/port.h"

#include <stdlib.h>

#include "core/dcbx/advert.h"
#include "core/findings/findings.h"
#include "util/alloc.h"
#include "util/hash.h"

/* A peer that keeps changing must not keep the disk busy. */
#define SAVE_BURST 10
#define SAVE_REFILL SECONDS(1)

bool port_firmware_owned(const struct port *port)
{
	return port->link.can_dcb && nic_firmware_owned(&port->nic, port->driver);
}

static void update_speaking(struct port *port, msec_t now)
{
	bool speaking = !port->policy.observe && !port_firmware_owned(port);

	if (speaking && !port->speaking) {
		negotiation_begin(port, now);
		port->up_since = now;
		if (port->link.up && !port->simulated)
			tx_start(&port->tx, now);
	} else if (!speaking && port->speaking) {
		port->shutdown_due = port->tx.running && !port_firmware_owned(port);
		tx_shut_down(&port->tx, now);
	}
	port->speaking = speaking;
}

static void watch_pfc(struct port *port, msec_t now)
{
	const struct dcb_values *peer = &port->peer.offer.values;
	const struct dcb_values *nic = &port->nic.values;
	bool known = nic->has[FEATURE_PFC] || !link_has_nic(&port->link);
	/* A willing CEE peer goes on advertising its own wish after it has adopted ours. */
	bool follows = port->peer.cee && port->peer.offer.pfc_willing &&
		       !port->policy.willing[FEATURE_PFC] &&
		       !port->peer.offer.cee[FEATURE_PFC].error;

	if (!known || follows || !peer->has[FEATURE_PFC] || peer->pfc == nic->pfc)
		port->pfc_differs_since = NEVER;
	else if (port->pfc_differs_since == NEVER)
		port->pfc_differs_since = now;
}

static void count_offer_change(struct port *port, msec_t now)
{
	if (now < bucket_ready_at(port->offer_changes, OFFER_CHANGES_MAX, ROUND_BUCKET_REFILL))
		port->unstable_until = now + 2 * ROUND_BUCKET_REFILL;
	else
		bucket_take(&port->offer_changes, ROUND_BUCKET_REFILL, now);
}

static void decide(struct port *port, struct peer_news news, msec_t now)
{
	bool changed;

	/* Losing the peer and hearing it again are the link's doing. */
	if (news.offer_changed && port->peer.present && now >= port->up_since + START_WAIT)
		count_offer_change(port, now);
	for_each_feature(f) {
		if (news.replaced)
			negotiation_let_go(port, f);
	}
	/*
	 * CEE is updated before and after negotiating, because after our restart the peer may still
	 * acknowledge sequence number 1.
	 */
	cee_update(port);
	changed = negotiate(port, now);
	reconcile_update(port, changed || (news.offer_changed && port->reconcile.pace.paid_due),
			 now);
	cee_update(port);
	watch_pfc(port, now);
}

static void finish_update(struct port *port, msec_t now)
{
	port->updated = true;
	port->update_at =
		earlier(earlier(negotiation_deadline(port, now), peer_deadline(port, now)),
			earlier(findings_deadline(port, now), reconcile_update_at(port, now)));
}

void port_update(struct port *port, msec_t now)
{
	port->speed = port->nic.speed ? port->nic.speed : port->speed;
	update_speaking(port, now);
	decide(port, peer_update(port, now), now);
	finish_update(port, now);
}

void port_update_neighbors(struct port *port, msec_t now)
{
	struct peer_news news = peer_update(port, now);

	if (!news.none || now >= port->update_at || reconcile_frame_size_is_news(port))
		decide(port, news, now);
	finish_update(port, now);
}

void port_init(struct port *port, const struct port_setup *setup, msec_t now)
{
	*port = (struct port){
		.link = *setup->link,
		.driver = driver_for(setup->link->driver),
		.host = setup->host,
		.address = setup->address,
		.chassis = setup->chassis,
		.observer = setup->observer,
		.simulated = setup->simulated,
		.cee.seq_recorded = setup->own_recording,
		.cause = CAUSE_START,
		.up_since = now,
		.pfc_differs_since = NEVER,
	};
	policy_copy(&port->policy, setup->policy);
	if (setup->nic)
		nic_copy(&port->nic, setup->nic);
	negotiation_derive(port);
	update_speaking(port, now);
	reconcile_start(port, now);
	if (setup->saved)
		port_recall(port, setup->saved, now);
	port_update(port, now);
}

void port_clear(struct port *port)
{
	policy_clear(&port->policy);
	neighbors_clear(&port->neighbors);
	offer_clear(&port->peer.offer);
	cee_reset(&port->cee);
	negotiation_clear(&port->negotiation);
	nic_clear(&port->nic);
	reconcile_clear(&port->reconcile);
	free(port->counters);
}

static void link_down(struct port *port, uint32_t losses, msec_t now)
{
	port->link.up = false;
	reconcile_link_down(port, losses, now);
	peer_link_down(port);
	tx_stop(&port->tx);
	port_tell(port, (struct port_event){ EVENT_LINK, LEVEL_INFO, .to = "down" }, "link down%s",
		  port->reconcile.bounces.link_down ? ", by our own write" : "");
}

/* A frame can overtake the news that the link is up, so those heard since it fell may stay. */
static void link_up(struct port *port, msec_t now)
{
	struct neighbors *table = &port->neighbors;

	port->link.up = true;
	port->up_since = now;
	for (size_t i = table->count; i-- > 0;) {
		if (table->list[i].stale)
			neighbors_remove(table, &table->list[i], now);
	}
	reconcile_link_up(port, now);
	if (port->speaking && !port->simulated)
		tx_start(&port->tx, now);
	port_tell(port, (struct port_event){ EVENT_LINK, LEVEL_INFO, .to = "up" }, "link up");
}

static bool loses_link(const struct port *port, const struct link_info *link)
{
	return port->link.up && (!link->up || link->carrier_downs > port->link.carrier_downs);
}

bool port_loses_link_by_own_write(const struct port *port, const struct link_info *link, msec_t now)
{
	return loses_link(port, link) && reconcile_expects_bounce(port, now);
}

void port_set_link(struct port *port, const struct link_info *link, msec_t now)
{
	bool flapped = link->carrier_downs > port->link.carrier_downs;
	bool was_up;

	port->cause = CAUSE_LINK;
	if (loses_link(port, link))
		link_down(port, flapped ? link->carrier_downs - port->link.carrier_downs : 1, now);
	if (link->mtu != port->link.mtu || link->master != port->link.master)
		reconcile_read_soon(port, now);
	was_up = port->link.up;
	port->link = *link;
	if (link->up && !was_up)
		link_up(port, now);
	port_update(port, now);
}

void port_set_address(struct port *port, struct ip_address address)
{
	port->address = address;
	port->updated = true;
}

void port_set_policy(struct port *port, const struct port_policy *policy, msec_t now)
{
	bool changed = !policy_equal(&port->policy, policy);

	port->cause = CAUSE_RELOAD;
	policy_copy(&port->policy, policy);
	negotiation_derive(port);
	port->negotiation.vetted = false;
	reconcile_reload(port, changed, now);
	port_update(port, now);
}

void port_set_nic(struct port *port, const struct nic_state *state, bool announced, msec_t now)
{
	unsigned error = reconcile_check_readback(port, state);

	if (error) {
		port_read_failed(port, error, now);
		return;
	}
	reconcile_readback(port, state, announced, now);
	port_update(port, now);
}

void port_read_failed(struct port *port, unsigned error, msec_t now)
{
	port->cause = CAUSE_READBACK;
	reconcile_read_failed(port, error, now);
	port_update(port, now);
}

void port_set_bond(struct port *port, struct bond_view bond, msec_t now)
{
	port->cause = CAUSE_LINK;
	port->reconcile.bond = bond;
	port_update(port, now);
}

bool port_take_turn(struct port *port, struct nic_write *write, msec_t now)
{
	bool taken;

	if (now >= port->update_at) {
		port->cause = CAUSE_TIMER;
		port_update(port, now);
	}
	port->cause = port->reconcile.cause;
	taken = reconcile_take_turn(port, write, now);
	if (!taken)
		port_update(port, now);
	port->save_urgent |= taken;
	return taken;
}

bool port_write_withdrawn(const struct port *port)
{
	return port->reconcile.round.overtaken;
}

void port_write_done(struct port *port, const struct write_result *result, msec_t now)
{
	if (port->reconcile.round.phase != ROUND_WRITING)
		return;
	port->cause = port->reconcile.cause;
	reconcile_write_done(port, result, now);
	port_update(port, now);
}

void port_write_as_forecast(struct port *port, bool bounces, msec_t now)
{
	struct write_result result = { 0 };
	struct nic_write write;

	if (!port_take_turn(port, &write, now))
		return;
	nic_copy(&result.state, &port->nic);
	forecast_write(&result.state, &write, port->driver);
	port->reconcile.round.link_losses = bounces && write.bounce == BOUNCE_SURE && port->link.up;
	port_write_done(port, &result, now);
	nic_clear(&result.state);
}

void port_expect_bounce(struct port *port, msec_t now)
{
	port->reconcile.bounces.expected_until = now + 1;
}

void port_set_counters(struct port *port, const struct counter_sample *sample, msec_t now)
{
	if (!port->counters)
		port->counters = allocate(sizeof(*port->counters));
	counters_update(port->counters, sample, port->nic.values.pfc, now);
	port->cause = CAUSE_READBACK;
	port->updated = true;
}

void port_set_sibling(struct port *port, struct sibling sibling)
{
	port->sibling = sibling;
	port->cause = CAUSE_TIMER;
	port->updated = true;
}

void port_apply(struct port *port, msec_t now)
{
	port->cause = CAUSE_APPLY;
	reconcile_apply(port, now);
	port_update(port, now);
}

void port_conclude(struct port *port, msec_t now)
{
	port->cause = CAUSE_TIMER;
	for_each_feature(f)
		port->negotiation.feature[f].wait_until = 0;
	port->reconcile.listen_until = 0;
	port_update(port, now);
	pace_hurry(&port->reconcile.pace, now);
}

static void begin_actions(struct port_actions *actions)
{
	memset(actions, 0, offsetof(struct port_actions, frame));
}

static void send_shutdown(struct port *port, struct port_actions *actions)
{
	struct writer frame = writer_into(actions->frame, sizeof(actions->frame));

	advert_build_shutdown(port, &frame);
	actions->frame_len = frame.len;
	port->neighbors.stats.frames_out++;
	port->shutdown_due = false;
}

static msec_t poll_transmit(struct port *port, struct port_actions *actions, msec_t now)
{
	struct writer frame = writer_into(actions->frame, sizeof(actions->frame));
	struct lldp_stats *stats = &port->neighbors.stats;
	uint64_t content;
	bool complete;

	if (port->shutdown_due) {
		send_shutdown(port, actions);
		return tx_deadline(&port->tx);
	}
	/* A willing peer would adopt what the NIC had before our first round. */
	if (!port->tx.running ||
	    (stats->frames_out == 0 && port->reconcile.round.phase != ROUND_NONE))
		return NEVER;
	if (!port->updated && now < tx_deadline(&port->tx))
		return tx_deadline(&port->tx);
	complete = advert_build(port, &frame);
	content = fingerprint((struct bytes){ frame.start, frame.len });
	if (content != port->advertised)
		tx_local_change(&port->tx);
	port->advertised = content;
	if (tx_poll(&port->tx, SECONDS(port->policy.tx_interval), now)) {
		actions->frame_len = frame.len;
		stats->frames_out++;
		stats->length_errors += !complete;
	}
	return tx_deadline(&port->tx);
}

/* An observer saves nothing, unless the file still has a move that it has given up. */
static void watch_saved_state(struct port *port, msec_t now)
{
	struct saved_state saved;
	uint64_t content;

	if ((port->policy.observe && !port->move_remembered) || port->simulated)
		return;
	saved = port_saved_state(port, now);
	content = saved_state_fingerprint(&saved);
	port->save_due |= content != port->remembered;
	port->remembered = content;
	port->move_remembered = saved.move.items;
}

static msec_t poll_saved_state(struct port *port, struct port_actions *actions, msec_t now)
{
	msec_t allowed = bucket_ready_at(port->save_bucket, SAVE_BURST, SAVE_REFILL);

	if (port->updated || port->save_urgent)
		watch_saved_state(port, now);
	if (port->save_due && (now >= allowed || port->save_urgent)) {
		if (now >= allowed)
			bucket_take(&port->save_bucket, SAVE_REFILL, now);
		port->save_due = false;
		actions->remember = true;
	}
	port->save_urgent = false;
	return port->save_due ? allowed : NEVER;
}

static msec_t poll_counters(struct port *port, struct port_actions *actions, msec_t now)
{
	if (!port->link.can_dcb || port->simulated || !port->nic.values.pfc) {
		free(port->counters);
		port->counters = NULL;
		return NEVER;
	}
	actions->count = now >= port->count_at;
	if (actions->count)
		port->count_at = now + COUNTER_INTERVAL;
	return port->count_at;
}

void port_poll(struct port *port, msec_t now, struct port_actions *actions)
{
	msec_t deadline;

	begin_actions(actions);
	if (now >= earlier(port->update_at, neighbors_deadline(&port->neighbors))) {
		port_age(port, now);
		port_update(port, now);
	}
	reconcile_poll(port, now);
	actions->write = port->reconcile.round.phase == ROUND_READY;
	actions->read = reconcile_read_due(port, now);
	deadline = earlier(poll_transmit(port, actions, now), poll_saved_state(port, actions, now));
	deadline = earlier(deadline, poll_counters(port, actions, now));
	if (port->updated)
		findings_update(port, now);
	port->updated = false;
	actions->deadline = earlier(earlier(deadline, reconcile_deadline(port)),
				    earlier(port->update_at, neighbors_deadline(&port->neighbors)));
}

void port_finish(struct port *port, bool say_goodbye, struct port_actions *actions, msec_t now)
{
	begin_actions(actions);
	watch_saved_state(port, now);
	actions->remember = port->save_due;
	actions->deadline = NEVER;
	if (say_goodbye && port->tx.running)
		send_shutdown(port, actions);
}
