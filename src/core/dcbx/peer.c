#include "core/dcbx/peer.h"

#include "core/dcb/describe.h"
#include "core/port.h"

/* The usual TTL. */
#define CONTEST_WAIT SECONDS(120)

static uint64_t bystander_bit(const struct neighbor *neighbor)
{
	return (uint64_t)1 << (neighbor->id % 64);
}

void peer_link_down(struct port *port)
{
	struct peer *peer = &port->peer;

	if (!peer->link_lost)
		peer->bystanders = 0;
	peer->link_lost = true;
	for_each_neighbor(n, &port->neighbors) {
		if (n->id != peer->id)
			peer->bystanders |= bystander_bit(n);
		n->stale = true;
	}
}

static bool stranger_heard(const struct port *port)
{
	for_each_neighbor(n, &port->neighbors) {
		if (!n->stale && !(port->peer.bystanders & bystander_bit(n)))
			return true;
	}
	return false;
}

static bool awaits_contested_peer(const struct port *port, msec_t now)
{
	const struct peer *peer = &port->peer;

	return peer->contested && (peer->link_lost || peer->restarted) &&
	       (!port->link.up || now < port->up_since + CONTEST_WAIT);
}

/* The only speaker of DCBX if there is just one; otherwise the peer in use, if it is there. */
static const struct neighbor *choose(struct port *port, msec_t now)
{
	struct peer *peer = &port->peer;
	const struct neighbor *in_use = NULL;
	const struct neighbor *speaker = NULL;
	size_t speakers = 0;

	for_each_neighbor(n, &port->neighbors) {
		if (n->stale)
			continue;
		if (n->id == peer->id) {
			in_use = n;
			if (peer->speaks_dcbx && !n->speaks_dcbx)
				peer->plain_until = now + WITHDRAWN_GRACE;
		}
		if (n->speaks_dcbx || (n == in_use && now < peer->plain_until)) {
			speaker = n;
			speakers++;
		}
	}
	peer->several = speakers > 1 || (speaker && !in_use && awaits_contested_peer(port, now));
	peer->contested = peer->several || (!in_use && awaits_contested_peer(port, now));
	return speaker && !peer->several ? speaker : in_use;
}

static void tell_offer(const struct port *port, const struct offer *next, enum feature f)
{
	struct text from = describe_value(&port->peer.offer.values, f);
	struct text to = describe_value(&next->values, f);
	struct port_event event = { EVENT_OFFER, LEVEL_DEBUG, .subject = feature_key(f),
				    .from = from.s, .to = to.s };

	if (next->values.has[f])
		port_tell(port, event, "the peer offers %s %s", feature_title(f), to.s);
	else if (port->peer.present)
		port_tell(port, event, "the peer withdraws its %s", feature_title(f));
}

/* Takes `next` over. Returns whether it differs. */
static bool replace_offer(struct port *port, struct offer *next)
{
	bool changed = false;

	for_each_feature(f) {
		if (values_agree(&port->peer.offer.values, &next->values, f))
			continue;
		tell_offer(port, next, f);
		changed = true;
	}
	offer_clear(&port->peer.offer);
	port->peer.offer = *next;
	return changed;
}

/* A switch that alternates between the dialects must not have us swap with it. */
static bool choose_cee(struct port *port, const struct lldpdu *pdu, msec_t now)
{
	struct peer *peer = &port->peer;

	if (port->policy.dialect != DIALECT_AUTO)
		return port->policy.dialect == DIALECT_CEE;
	if (!pdu)
		return peer->cee && peer->restarted && !peer->link_lost;
	if (pdu->present & TLVS_IEEE_DCBX)
		peer->ieee_until = NEVER;
	else if (peer->ieee_until == NEVER)
		peer->ieee_until = now + grace_limit(port, GRACE_WITHDRAWN);
	return lldpdu_has(pdu, TLV_CEE) && now >= peer->ieee_until;
}

static void read_offer(struct port *port, const struct neighbor *from, struct offer *offer,
		       msec_t now)
{
	struct peer *peer = &port->peer;
	struct lldpdu pdu;

	neighbor_decode(from, &pdu);
	peer->mac = pdu.ether.source;
	peer->cee = choose_cee(port, &pdu, now);
	if (!peer->cee) {
		offer_from_ieee(offer, &pdu);
	} else if (lldpdu_has(&pdu, TLV_CEE)) {
		offer_from_cee(offer, &pdu.cee);
		cee_take_control(&port->cee, &pdu.cee.control);
	}
	if (pdu.present & (peer->cee ? BIT(TLV_CEE) : TLVS_IEEE_DCBX))
		peer->dialect = peer->cee ? DIALECT_CEE : DIALECT_IEEE;
	else if (pdu.present & TLVS_DCBX && port->policy.dialect != DIALECT_AUTO)
		peer->dialect = DIALECT_AUTO;
}

/* Someone else, or the same after a silence in which all that it had offered was let go. */
static bool starts_afresh(const struct port *port, const struct neighbor *chosen)
{
	return chosen->id != port->peer.id ||
	       (!port->peer.present && !values_any(&port->negotiation.learned));
}

struct peer_news peer_update(struct port *port, msec_t now)
{
	struct peer *peer = &port->peer;
	struct peer before = *peer;
	const struct neighbor *chosen = choose(port, now);
	struct peer_news news = { 0 };
	struct offer offer = { 0 };

	if (chosen && starts_afresh(port, chosen)) {
		peer->ieee_until = 0;
		peer->dialect = DIALECT_AUTO;
	}
	if (peer->present && (!chosen || chosen->id != peer->id))
		cee_reset(&port->cee);
	peer->present = chosen != NULL;
	peer->speaks_dcbx = chosen && chosen->speaks_dcbx;
	if (chosen) {
		news.replaced = chosen->id != peer->id && (peer->link_lost || peer->restarted);
		peer->id = chosen->id;
		peer->link_lost = peer->restarted = false;
		read_offer(port, chosen, &offer, now);
	} else {
		peer->cee = choose_cee(port, NULL, now);
		news.replaced =
			peer->id && peer->link_lost && !peer->several && stranger_heard(port);
		peer->id = news.replaced ? 0 : peer->id;
	}
	if (!peer->cee)
		cee_reset(&port->cee);
	news.offer_changed = replace_offer(port, &offer);
	before.offer.values = peer->offer.values;
	news.none = !peer->cee && !news.offer_changed && memcmp(&before, peer, sizeof(before)) == 0;
	return news;
}

msec_t peer_deadline(const struct port *port, msec_t now)
{
	const struct peer *peer = &port->peer;
	const msec_t moments[] = {
		peer->several ? peer->plain_until : 0,
		peer->contested ? port->up_since + CONTEST_WAIT : 0,
		peer->present ? peer->ieee_until : 0,
	};

	return first_after(moments, COUNT_OF(moments), now);
}
