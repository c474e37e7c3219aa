/* Which neighbour is the DCBX peer, and what it offers now. DCBX has room for only one. */
#ifndef CORE_PROTOCOL_PEER_H
#define CORE_PROTOCOL_PEER_H

#include "core/model/event.h"
#include "core/protocol/endpoint.h"
#include "core/protocol/neighbors.h"
#include "core/protocol/offer.h"
#include "util/time.h"

/* How long a peer that still speaks may leave a TLV out before we believe it. */
#define WITHDRAWN_GRACE SECONDS(90)

struct peer {
	uint64_t id;	  /* kept while the peer is silent; 0 if there has been none */
	bool present;	  /* in the table, and heard since the link last went down */
	bool speaks_dcbx; /* in its last frame */
	bool several;	  /* more than one neighbour speaks DCBX */
	uint8_t dialect;  /* of its last offer */
	bool cee;	  /* we speak CEE now */
	/* NEVER while it offers IEEE; after that, when we stop waiting for it to do so again. */
	msec_t ieee_until;
	struct mac mac;
	struct offer offer;
	struct dcb_values last_offer; /* of an unwilling peer that has fallen silent on this link */
	/* The neighbour that last had a lossless priority. It outlives the link, and a reboot. */
	uint64_t pfc_offered_by;
	bool pfc_dropped; /* that neighbour's last frame had no PFC */
	/* A peer that has dropped all its TLVs still counts as a speaker until then. */
	msec_t plain_until;
	/* Since the peer was last heard: */
	bool restarted, link_lost;
	bool contested; /* another neighbour spoke DCBX too, and must not win by speaking first */
	/*
	 * A hashed set of the other neighbours at link-down, which tells a moved cable. A collision
	 * only keeps the old values longer.
	 */
	uint64_t bystanders;
};

struct peer_news {
	bool none; /* an IEEE peer, or the lack of one, is exactly as it was */
	bool offer_changed;
	bool replaced; /* the cable now leads elsewhere, so all that was learned is void */
	bool gone;     /* the neighbour that was the peer no longer is */
	bool has_control;
	struct cee_control control; /* of a CEE peer's frame */
};

struct peer_inputs {
	struct endpoint self;
	const struct neighbors *neighbors;
	struct event_sink events;
	bool values_kept; /* something that was learned from the peer is still in use */
};

/* The largest frame that the far end takes. */
struct frame_size {
	bool heard;	   /* there is a neighbour, with or without DCBX */
	uint16_t smallest; /* of the sizes that are advertised; 0 for none */
};

struct saved_peer {
	uint64_t id;
	uint8_t dialect;
	bool contested;
	bool has_pfc; /* an unwilling peer's lossless priorities are known */
	uint8_t pfc;
	uint64_t pfc_offered_by;
	bool pfc_dropped;
};

struct peer_news peer_update(struct peer *peer, const struct peer_inputs *in, msec_t now);
void peer_link_down(struct peer *peer, const struct neighbors *neighbors);
msec_t peer_deadline(const struct peer *peer, const struct endpoint *self, msec_t now);

/* The peer's if there is one, and otherwise that of all neighbours. */
struct frame_size peer_frame_size(const struct peer *peer, const struct neighbors *neighbors);
/* What the peer offers, or failing that what it was last known to run. */
const struct dcb_values *peer_known_values(const struct peer *peer);
/* How long a value stays after a peer that still speaks has stopped offering it. */
msec_t withdrawn_grace(const struct port_policy *policy);

struct saved_peer peer_save(const struct peer *peer);
void peer_recall(struct peer *peer, struct saved_peer saved);
void peer_clear(struct peer *peer);

#endif
