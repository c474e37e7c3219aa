/* What a frame, or the lack of one, does to a port's neighbours. */
#include "core/port_private.h"
#include "core/protocol/lldp_text.h"

static void tell_neighbor(const struct port *port, enum cause cause, const char *who,
			  const char *what)
{
	event_tell(port_events(port, cause),
		   (struct port_event){ EVENT_NEIGHBOR, LEVEL_INFO, .subject = what },
		   "neighbour %s: %s", what, who);
}

void port_age(struct port *port, msec_t now)
{
	struct neighbor *expired;

	while ((expired = neighbors_expired(&port->neighbors, now))) {
		tell_neighbor(port, CAUSE_TIMER, describe_neighbor(expired).s, "aged out");
		neighbors_age_out(&port->neighbors, expired, now);
	}
}

void port_lose_neighbors(struct port *port)
{
	peer_link_down(&port->peer, &port->neighbors);
	neighbors_mark_stale(&port->neighbors);
	symptoms_note_frame(&port->symptoms, LLDP_OK);
}

static bool discard(struct port *port, enum lldp_verdict verdict)
{
	neighbors_count_discard(&port->neighbors);
	symptoms_note_frame(&port->symptoms, verdict);
	event_tell(port_events(port, CAUSE_FRAME),
		   (struct port_event){ EVENT_DISCARD, LEVEL_DEBUG, .subject = "frame" },
		   "frame discarded: %s", lldp_verdict_text(verdict));
	if (port->neighbors.count == 0)
		port_touch(port, CAUSE_FRAME);
	return port->neighbors.count == 0;
}

static bool take_goodbye(struct port *port, const struct lldpdu *pdu, msec_t now)
{
	struct neighbor *leaving = neighbors_find(&port->neighbors, neighbor_id(pdu));

	if (!leaving)
		return false;
	tell_neighbor(port, CAUSE_FRAME, describe_neighbor(leaving).s, "said goodbye");
	neighbors_remove(&port->neighbors, leaving, now);
	return true;
}

static bool take_frame(struct port *port, const struct lldpdu *pdu, struct bytes frame, msec_t now)
{
	enum arrival arrival = neighbors_store(&port->neighbors, pdu, frame, port->peer.id, now);

	if (arrival == ARRIVAL_NEW) {
		tell_neighbor(port, CAUSE_FRAME, describe_sender(pdu).s, "appeared");
		tx_new_neighbor(&port->tx, now);
	}
	return arrival != ARRIVAL_DROPPED;
}

static bool accept_frame(struct port *port, const struct lldpdu *pdu, struct bytes frame,
			 msec_t now)
{
	/* A loop has brought our own frame back. */
	if (mac_compare(pdu->ether.source, port->link.mac) == 0)
		return false;
	neighbors_count_frame(&port->neighbors, pdu->tlvs_discarded, pdu->tlvs_unrecognized);
	symptoms_note_frame(&port->symptoms, LLDP_OK);
	return pdu->ttl == 0 ? take_goodbye(port, pdu, now) : take_frame(port, pdu, frame, now);
}

/* A CEE peer that acknowledges nothing has restarted, or has missed our frame. */
static bool remind_peer(struct port *port)
{
	bool due = port->peer.cee && port->peer.speaks_dcbx && port->cee.peer_agrees &&
		   port->cee.my_ack_no == 0;

	if (due)
		tx_local_change(&port->tx);
	return due && port->tx.running;
}

bool port_receive(struct port *port, struct bytes frame, msec_t now)
{
	bool aged = neighbors_expired(&port->neighbors, now);
	uint32_t changes = port->neighbors.changes;
	enum lldp_verdict verdict;
	struct lldpdu pdu;
	bool changed = false;

	if (aged) {
		port_age(port, now);
		port_update(port, CAUSE_TIMER, now);
	}
	if (neighbors_refresh(&port->neighbors, frame, now)) {
		changed = port->saver.has_file && port->neighbors.changes != changes;
		port->saver.due |= changed;
		return remind_peer(port) || changed || aged;
	}
	verdict = lldpdu_decode(frame, &pdu);
	if (verdict == LLDP_OK)
		changed = accept_frame(port, &pdu, frame, now);
	else if (verdict > LLDP_OTHER_AGENT)
		changed = discard(port, verdict);
	if (changed) {
		port_update_neighbors(port, now);
		remind_peer(port);
	}
	return changed || aged;
}

void port_overhear(struct port *port, struct bytes frame, msec_t now)
{
	struct lldpdu pdu;

	if (lldpdu_decode(frame, &pdu) != LLDP_OK)
		return;
	symptoms_note_other_agent(&port->symptoms, &pdu, now);
	/* Under the same identifiers, that frame has replaced ours at the switch, or deleted it. */
	tx_local_change(&port->tx);
	port_update(port, CAUSE_FRAME, now);
}
