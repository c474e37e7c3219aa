/* Which neighbour is the DCBX peer, and what it offers now. DCBX has room for only one. */
#ifndef CORE_DCBX_PEER_H
#define CORE_DCBX_PEER_H

#include "core/dcbx/offer.h"
#include "core/lldp/neighbors.h"
#include "util/time.h"

/* How long a peer that still speaks may leave a TLV out before we believe it. */
#define WITHDRAWN_GRACE SECONDS(90)

#define OFFER_CHANGES_MAX 10

struct port;

struct peer {
	uint64_t id;	   /* kept while the peer is silent; 0 if there has been none */
	bool present;	   /* in the table, and heard since the link last went down */
	bool speaks_dcbx;  /* in its last frame */
	bool several;	   /* more than one neighbour speaks DCBX */
	uint8_t dialect;   /* of its last offer */
	bool cee;	   /* we speak CEE now */
	msec_t ieee_until; /* NEVER while it offers IEEE; after that, when we stop waiting for it to
			    */
	struct mac mac;
	struct offer offer;
	msec_t plain_until; /* a peer that dropped all its TLVs still counts as a speaker until then
			     */

	/* Since the peer was last heard: */
	bool restarted, link_lost;
	bool contested; /* it had a rival, which must not win by speaking first */
	/*
	 * A hashed set of the other neighbours at link-down, which tells a moved cable. A collision
	 * only keeps the old values longer.
	 */
	uint64_t bystanders;
};

struct peer_news {
	bool none; /* an IEEE peer, or the lack of one, is exactly as it was */
	bool offer_changed;
	bool replaced; /* the cable now leads elsewhere, so nothing learned before holds */
};

struct peer_news peer_update(struct port *port, msec_t now);
void peer_link_down(struct port *port);
msec_t peer_deadline(const struct port *port, msec_t now);

#endif
