#include "core/protocol/neighbors.h"

#include <stdlib.h>

#include "core/protocol/lldp_text.h"
#include "util/alloc.h"
#include "util/hash.h"

static uint64_t id_fingerprint(struct lldp_id id)
{
	return fingerprint(id.value) + id.subtype;
}

uint64_t neighbor_id(const struct lldpdu *pdu)
{
	uint64_t parts[] = { id_fingerprint(pdu->chassis_id), id_fingerprint(pdu->port_id) };
	uint64_t id = fingerprint((struct bytes){ (const uint8_t *)parts, sizeof(parts) });

	return id ? id : 1;
}

struct neighbor *neighbors_find(const struct neighbors *table, uint64_t id)
{
	for_each_neighbor(n, table) {
		if (n->id == id)
			return n;
	}
	return NULL;
}

const struct neighbor *neighbors_best_known(const struct neighbors *table, uint64_t id)
{
	const struct neighbor *found = neighbors_find(table, id);

	if (found && !found->stale)
		return found;
	for_each_neighbor(n, table) {
		if (!n->stale)
			return n;
	}
	return table->last && !table->last->stale ? table->last : NULL;
}

static void forget_last(struct neighbors *table)
{
	if (table->last)
		free(table->last->frame);
	free(table->last);
	table->last = NULL;
}

void neighbor_decode(const struct neighbor *neighbor, struct lldpdu *pdu)
{
	lldpdu_decode((struct bytes){ neighbor->frame, neighbor->frame_len }, pdu);
}

struct text describe_neighbor(const struct neighbor *neighbor)
{
	struct lldpdu pdu;

	neighbor_decode(neighbor, &pdu);
	return describe_sender(&pdu);
}

void neighbors_count_frame(struct neighbors *table, unsigned discarded, unsigned unrecognized)
{
	table->stats.frames_in++;
	table->stats.frames_in_errors += discarded > 0;
	table->stats.tlvs_discarded += discarded;
	table->stats.tlvs_unrecognized += unrecognized;
}

void neighbors_count_discard(struct neighbors *table)
{
	table->stats.frames_in++;
	table->stats.frames_discarded++;
	table->stats.frames_in_errors++;
}

void neighbors_count_sent(struct neighbors *table, bool complete)
{
	table->stats.frames_out++;
	table->stats.length_errors += !complete;
}

/* Has the frame saved again in time, so that after a crash it outlasts the next repeat. */
static void renew(struct neighbors *table, struct neighbor *neighbor, msec_t now)
{
	neighbor->renew_at = now + SECONDS(neighbor->ttl) / 3;
	table->changes++;
}

struct neighbor *neighbors_refresh(struct neighbors *table, struct bytes frame, msec_t now)
{
	for_each_neighbor(n, table) {
		if (n->stale || now >= n->expires_at ||
		    !bytes_equal(frame, (struct bytes){ n->frame, n->frame_len }))
			continue;
		n->expires_at = now + SECONDS(n->ttl);
		if (now >= n->renew_at)
			renew(table, n, now);
		neighbors_count_frame(table, n->tlvs_discarded, n->tlvs_unrecognized);
		return n;
	}
	return NULL;
}

static bool make_room(struct neighbors *table, const struct lldpdu *pdu, uint64_t keep, msec_t now)
{
	if (table->count < NEIGHBORS_MAX)
		return true;
	table->too_many_until = later(table->too_many_until, now + SECONDS(pdu->ttl));
	for_each_neighbor(n, table) {
		if (pdu->present & TLVS_DCBX && !n->speaks_dcbx && n->id != keep) {
			neighbors_remove(table, n, now);
			return true;
		}
	}
	table->stats.drops++;
	table->stats.frames_discarded++;
	return false;
}

enum arrival neighbors_store(struct neighbors *table, const struct lldpdu *pdu, struct bytes frame,
			     uint64_t keep, msec_t now)
{
	uint64_t id = neighbor_id(pdu);
	struct neighbor *n = neighbors_find(table, id);
	enum arrival arrival = n && !n->stale ? ARRIVAL_CHANGED : ARRIVAL_NEW;

	if (!n) {
		if (!make_room(table, pdu, keep, now))
			return ARRIVAL_DROPPED;
		forget_last(table);
		table->list = resize(table->list, table->count + 1, sizeof(*n));
		n = &table->list[table->count++];
		n->frame = NULL;
		table->stats.inserts++;
	}
	*n = (struct neighbor){
		.frame = memcpy(resize(n->frame, frame.len, 1), frame.data, frame.len),
		.frame_len = (uint16_t)frame.len,
		.id = id,
		.ttl = pdu->ttl,
		.frame_size = lldpdu_has(pdu, TLV_FRAME_SIZE) ? pdu->frame_size : 0,
		.expires_at = now + SECONDS(pdu->ttl),
		.tlvs_discarded = pdu->tlvs_discarded,
		.tlvs_unrecognized = pdu->tlvs_unrecognized,
		.speaks_dcbx = pdu->present & TLVS_DCBX,
	};
	renew(table, n, now);
	table->changed_at = now;
	table->awaited = false;
	return arrival;
}

void neighbors_remove(struct neighbors *table, struct neighbor *neighbor, msec_t now)
{
	size_t behind = --table->count - (size_t)(neighbor - table->list);

	if (table->count == 0)
		table->last = copy_block(neighbor, sizeof(*neighbor));
	else
		free(neighbor->frame);
	memmove(neighbor, neighbor + 1, behind * sizeof(*neighbor));
	table->stats.deletes++;
	table->changes++;
	table->changed_at = now;
}

void neighbors_age_out(struct neighbors *table, struct neighbor *neighbor, msec_t now)
{
	table->stats.ageouts++;
	neighbors_remove(table, neighbor, now);
}

void neighbors_mark_stale(struct neighbors *table)
{
	for_each_neighbor(n, table)
		n->stale = true;
	if (table->last)
		table->last->stale = true;
	table->awaited |= table->count > 0 || table->last;
}

void neighbors_remove_stale(struct neighbors *table, msec_t now)
{
	for (size_t i = table->count; i-- > 0;) {
		if (table->list[i].stale)
			neighbors_remove(table, &table->list[i], now);
	}
	if (table->last && table->last->stale)
		forget_last(table);
}

void neighbors_await(struct neighbors *table, uint64_t id, msec_t now)
{
	while (table->count > 0)
		neighbors_age_out(table, &table->list[table->count > 1 && table->list->id == id],
				  now);
	table->awaited = true;
}

void neighbors_vouch(struct neighbors *table, struct bytes frame, msec_t until)
{
	for_each_neighbor(n, table) {
		if (bytes_equal(frame, (struct bytes){ n->frame, n->frame_len }))
			n->expires_at = until + SECONDS(n->ttl);
	}
}

void neighbors_unshare(struct neighbors *table)
{
	table->list =
		table->count ? copy_block(table->list, table->count * sizeof(*table->list)) : NULL;
	for_each_neighbor(n, table)
		n->frame = copy_block(n->frame, n->frame_len);
	if (!table->last)
		return;
	table->last = copy_block(table->last, sizeof(*table->last));
	table->last->frame = copy_block(table->last->frame, table->last->frame_len);
}

void neighbors_clear(struct neighbors *table)
{
	for_each_neighbor(n, table)
		free(n->frame);
	free(table->list);
	forget_last(table);
	*table = (struct neighbors){ 0 };
}

struct neighbor *neighbors_expired(const struct neighbors *table, msec_t now)
{
	for_each_neighbor(n, table) {
		if (now >= n->expires_at)
			return n;
	}
	return NULL;
}

msec_t neighbors_deadline(const struct neighbors *table)
{
	msec_t deadline = NEVER;

	for_each_neighbor(n, table)
		deadline = earlier(deadline, n->expires_at);
	return deadline;
}
