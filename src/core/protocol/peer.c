#include "core/protocol/peer.h"

#include "core/model/describe.h"
#include "core/protocol/cee.h"

/* The usual TTL. */
#define CONTEST_WAIT SECONDS(120)

static uint64_t bystander_bit(const struct neighbor *neighbor)
{
	return (uint64_t)1 << (neighbor->id % 64);
}

msec_t withdrawn_grace(const struct port_policy *policy)
{
	return earlier(policy_peer_grace(policy), WITHDRAWN_GRACE);
}

void peer_link_down(struct peer *peer, const struct neighbors *neighbors)
{
	values_clear(&peer->last_offer);
	if (!peer->link_lost)
		peer->bystanders = 0;
	peer->link_lost = true;
	for_each_neighbor(n, neighbors) {
		if (n->id != peer->id)
			peer->bystanders |= bystander_bit(n);
	}
}

static bool stranger_heard(const struct peer *peer, const struct peer_inputs *in)
{
	for_each_neighbor(n, in->neighbors) {
		if (!n->stale && !(peer->bystanders & bystander_bit(n)))
			return true;
	}
	return false;
}

static bool awaits_contested_peer(const struct peer *peer, const struct endpoint *self, msec_t now)
{
	return peer->contested && (peer->link_lost || peer->restarted) &&
	       (!self->link->up || now < self->up_since + CONTEST_WAIT);
}

/* The only speaker of DCBX if there is just one; otherwise the peer in use, if it is there. */
static const struct neighbor *choose(struct peer *peer, const struct peer_inputs *in, msec_t now)
{
	const struct neighbor *in_use = NULL;
	const struct neighbor *speaker = NULL;
	size_t speakers = 0;

	for_each_neighbor(n, in->neighbors) {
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
	peer->several =
		speakers > 1 || (speaker && !in_use && awaits_contested_peer(peer, &in->self, now));
	peer->contested = peer->several || (!in_use && awaits_contested_peer(peer, &in->self, now));
	return speaker && !peer->several ? speaker : in_use;
}

static void tell_offer(const struct peer *peer, const struct peer_inputs *in,
		       const struct offer *next, enum feature f)
{
	struct text from = describe_value(&peer->offer.values, f);
	struct text to = describe_value(&next->values, f);
	struct port_event event = { EVENT_OFFER, LEVEL_DEBUG, .subject = feature_key(f),
				    .from = from.s, .to = to.s };

	if (next->values.has[f])
		event_tell(in->events, event, "the peer offers %s: %s", feature_title(f),
			   describe_feature(&next->values, f).s);
	else if (peer->present)
		event_tell(in->events, event, "the peer withdraws its %s", feature_title(f));
}

/* Takes `next` over. Returns whether it differs. */
static bool replace_offer(struct peer *peer, const struct peer_inputs *in, struct offer *next)
{
	bool changed = false;

	for_each_feature(f) {
		if (values_agree(&peer->offer.values, &next->values, f))
			continue;
		tell_offer(peer, in, next, f);
		changed = true;
	}
	offer_clear(&peer->offer);
	peer->offer = *next;
	return changed;
}

/* A switch that alternates between the dialects must not make us alternate too. */
static bool choose_cee(struct peer *peer, const struct endpoint *self, const struct lldpdu *pdu,
		       msec_t now)
{
	if (self->policy->dialect != DIALECT_AUTO)
		return self->policy->dialect == DIALECT_CEE;
	if (!pdu)
		return peer->cee && peer->restarted && !peer->link_lost;
	if (pdu->present & TLVS_IEEE_DCBX)
		peer->ieee_until = NEVER;
	else if (peer->ieee_until == NEVER)
		peer->ieee_until = now + withdrawn_grace(self->policy);
	return lldpdu_has(pdu, TLV_CEE) && now >= peer->ieee_until;
}

static void read_offer(struct peer *peer, const struct endpoint *self, const struct neighbor *from,
		       struct offer *offer, struct peer_news *news, msec_t now)
{
	struct lldpdu pdu;

	neighbor_decode(from, &pdu);
	peer->mac = pdu.ether.source;
	peer->cee = choose_cee(peer, self, &pdu, now);
	if (!peer->cee) {
		offer_from_ieee(offer, &pdu);
	} else if (lldpdu_has(&pdu, TLV_CEE)) {
		offer_from_cee(offer, &pdu.cee);
		news->has_control = true;
		news->control = pdu.cee.control;
	}
	if (pdu.present & (peer->cee ? BIT(TLV_CEE) : TLVS_IEEE_DCBX))
		peer->dialect = peer->cee ? DIALECT_CEE : DIALECT_IEEE;
	else if (pdu.present & TLVS_DCBX && self->policy->dialect != DIALECT_AUTO)
		peer->dialect = DIALECT_AUTO;
}

/* Whether the peer is new, or has been silent for so long that none of its values is in use. */
static bool starts_afresh(const struct peer *peer, const struct peer_inputs *in,
			  const struct neighbor *chosen)
{
	return chosen->id != peer->id || (!peer->present && !in->values_kept);
}

/* Whether the neighbour that used to offer PFC has stopped. While it is silent, nothing changes. */
static bool has_dropped_pfc(const struct peer *peer, const struct neighbors *neighbors)
{
	const struct neighbor *known = neighbors_best_known(neighbors, peer->pfc_offered_by);
	struct lldpdu pdu;

	if (!known)
		return peer->pfc_dropped;
	if (known->id != peer->pfc_offered_by || peer->offer.values.has[FEATURE_PFC])
		return false;
	neighbor_decode(known, &pdu);
	return !lldpdu_has(&pdu, TLV_PFC) &&
	       !(lldpdu_has(&pdu, TLV_CEE) && pdu.cee.pfc.flags.present &&
		 pdu.cee.pfc.flags.enable);
}

struct peer_news peer_update(struct peer *peer, const struct peer_inputs *in, msec_t now)
{
	struct peer before = *peer;
	const struct neighbor *chosen = choose(peer, in, now);
	struct peer_news news = { 0 };
	struct offer offer = { 0 };

	if (chosen && starts_afresh(peer, in, chosen)) {
		peer->ieee_until = 0;
		peer->dialect = DIALECT_AUTO;
	}
	news.gone = peer->present && (!chosen || chosen->id != peer->id);
	peer->present = chosen != NULL;
	peer->speaks_dcbx = chosen && chosen->speaks_dcbx;
	if (chosen) {
		news.replaced = chosen->id != peer->id && (peer->link_lost || peer->restarted);
		peer->id = chosen->id;
		peer->link_lost = peer->restarted = false;
		read_offer(peer, &in->self, chosen, &offer, &news, now);
		if (offer.values.has[FEATURE_PFC] && offer.values.pfc)
			peer->pfc_offered_by = chosen->id;
	} else {
		peer->cee = choose_cee(peer, &in->self, NULL, now);
		news.replaced =
			peer->id && peer->link_lost && !peer->several && stranger_heard(peer, in);
		peer->id = news.replaced ? 0 : peer->id;
	}
	if (chosen || news.replaced)
		values_clear(&peer->last_offer);
	else if (news.gone && !peer->offer.pfc_willing && !peer->link_lost)
		values_copy(&peer->last_offer, &peer->offer.values);
	news.offer_changed = replace_offer(peer, in, &offer);
	peer->pfc_dropped = has_dropped_pfc(peer, in->neighbors);
	before.offer.values = peer->offer.values;
	news.none = !peer->cee && !news.offer_changed && memcmp(&before, peer, sizeof(before)) == 0;
	return news;
}

msec_t peer_deadline(const struct peer *peer, const struct endpoint *self, msec_t now)
{
	const msec_t moments[] = {
		peer->several ? peer->plain_until : 0,
		peer->contested ? self->up_since + CONTEST_WAIT : 0,
		peer->present ? peer->ieee_until : 0,
	};

	return first_after(moments, COUNT_OF(moments), now);
}

const struct dcb_values *peer_known_values(const struct peer *peer)
{
	return peer->present ? &peer->offer.values : &peer->last_offer;
}

struct frame_size peer_frame_size(const struct peer *peer, const struct neighbors *neighbors)
{
	struct frame_size size = { 0 };

	for_each_neighbor(n, neighbors) {
		if (n->stale || (peer->present && n->id != peer->id))
			continue;
		size.heard = true;
		if (n->frame_size && (!size.smallest || n->frame_size < size.smallest))
			size.smallest = n->frame_size;
	}
	return size;
}

struct saved_peer peer_save(const struct peer *peer)
{
	const struct dcb_values *known = peer_known_values(peer);

	return (struct saved_peer){
		peer->id,	  peer->dialect,
		peer->contested,  known->has[FEATURE_PFC] && !peer->offer.pfc_willing,
		known->pfc,	  peer->pfc_offered_by,
		peer->pfc_dropped
	};
}

void peer_recall(struct peer *peer, struct saved_peer saved)
{
	peer->id = saved.id;
	peer->restarted = true;
	peer->dialect = saved.dialect;
	peer->cee = saved.dialect == DIALECT_CEE;
	peer->ieee_until = saved.dialect == DIALECT_IEEE ? NEVER : 0;
	peer->contested = saved.contested;
	peer->pfc_offered_by = saved.pfc_offered_by;
	peer->pfc_dropped = saved.pfc_dropped;
	peer->last_offer.has[FEATURE_PFC] = saved.has_pfc;
	peer->last_offer.pfc = saved.pfc;
}

void peer_clear(struct peer *peer)
{
	offer_clear(&peer->offer);
	values_clear(&peer->last_offer);
}
