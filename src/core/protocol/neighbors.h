/*
 * One port's neighbours and its LLDP counters (IEEE 802.1AB 9.2.6 and 9.2.7). A neighbour is kept
 * as its last frame: that is the smallest complete record, and a repeat is one comparison.
 */
#ifndef CORE_PROTOCOL_NEIGHBORS_H
#define CORE_PROTOCOL_NEIGHBORS_H

#include "util/text.h"
#include "util/time.h"
#include "wire/lldpdu.h"

#define NEIGHBORS_MAX 32

struct neighbor {
	uint8_t *frame;
	uint64_t id; /* the fingerprint of its Chassis ID and Port ID; never 0 */
	msec_t expires_at;
	msec_t renew_at; /* a repeat after this time is worth saving, for its later expiry */
	uint16_t frame_len, ttl;
	uint16_t frame_size; /* the largest that it takes; 0 if it does not say */
	uint16_t tlvs_discarded, tlvs_unrecognized;
	bool speaks_dcbx;
	bool stale; /* not heard since the link went down */
};

struct lldp_stats {
	uint32_t frames_out, frames_in, frames_discarded, frames_in_errors;
	uint32_t tlvs_discarded, tlvs_unrecognized, ageouts, length_errors;
	uint32_t inserts, deletes, drops;
};

struct neighbors {
	struct neighbor *list; /* in order of arrival */
	size_t count;
	struct lldp_stats stats;
	msec_t too_many_until; /* tooManyNeighborsTimer */
	msec_t changed_at;
	uint32_t changes;      /* counts those that are worth saving */
	struct neighbor *last; /* while the table is empty, the one that left last; or NULL */
	bool awaited; /* one has spoken before, and none since the port began to listen again */
};

#define for_each_neighbor(n, table) \
	for (struct neighbor *n = (table)->list; (n) && (n) < (table)->list + (table)->count; (n)++)

enum arrival { ARRIVAL_NEW, ARRIVAL_CHANGED, ARRIVAL_DROPPED };

uint64_t neighbor_id(const struct lldpdu *pdu);
/* Pointers into the table last until it next changes. */
struct neighbor *neighbors_find(const struct neighbors *table, uint64_t id);
void neighbor_decode(const struct neighbor *neighbor, struct lldpdu *pdu);
/* This neighbour, or else any other, or else the last to leave, if heard since link-up. */
const struct neighbor *neighbors_best_known(const struct neighbors *table, uint64_t id);
/* "leaf1 swp1", made printable. */
struct text describe_neighbor(const struct neighbor *neighbor);

/* Counts a frame that was accepted. */
void neighbors_count_frame(struct neighbors *table, unsigned discarded, unsigned unrecognized);
/* Counts one that was discarded. */
void neighbors_count_discard(struct neighbors *table);
/* Counts one that we sent. `complete`: no TLV had to be left out of it. */
void neighbors_count_sent(struct neighbors *table, bool complete);
/* If `frame` is a live neighbour's last one again, restarts its timer and returns it. */
struct neighbor *neighbors_refresh(struct neighbors *table, struct bytes frame, msec_t now);
/*
 * Inserts or replaces. A full table makes room only for a DCBX speaker, at the cost of a plain
 * neighbour other than `keep`.
 */
enum arrival neighbors_store(struct neighbors *table, const struct lldpdu *pdu, struct bytes frame,
			     uint64_t keep, msec_t now);
void neighbors_remove(struct neighbors *table, struct neighbor *neighbor, msec_t now);
/* Removes a neighbour whose time has run out. */
void neighbors_age_out(struct neighbors *table, struct neighbor *neighbor, msec_t now);
/* The link has gone down, so no neighbour counts until it is heard again. */
void neighbors_mark_stale(struct neighbors *table);
/* A frame can overtake the news that the link is up, so those heard since it fell stay. */
void neighbors_remove_stale(struct neighbors *table, msec_t now);
/* Ages all of them out, the one with this id last, and waits for any to speak again. */
void neighbors_await(struct neighbors *table, uint64_t id, msec_t now);
/* In a replay: the neighbour that sent this frame is known to have repeated it until `until`. */
void neighbors_vouch(struct neighbors *table, struct bytes frame, msec_t until);
void neighbors_clear(struct neighbors *table);

/* Gives a table that was copied by assignment frames of its own. */
void neighbors_unshare(struct neighbors *table);

/* One whose time has run out, or NULL. */
struct neighbor *neighbors_expired(const struct neighbors *table, msec_t now);
msec_t neighbors_deadline(const struct neighbors *table);

#endif
