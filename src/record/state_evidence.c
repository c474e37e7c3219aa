/* The part of the state file that keeps what the port has heard and counted. */
#include <stdlib.h>

#include "record/nic_json.h"
#include "record/state_file.h"
#include "util/alloc.h"

/* One jumbo frame, or the usual ones of a full table. The peer's is kept in any case. */
#define FRAME_OCTETS_MAX 10000
/* Far below overflow, whatever a file says. */
#define LARGE ((uint64_t)1 << 60)

/* An unsigned member, left out while it is 0. A `max` of 1 makes it a flag, and -1 is NEVER. */
struct number {
	const char *key;
	size_t offset, size;
	uint64_t max;
};

#define NUMBER(type, key, name, max) \
	{ \
		key, offsetof(struct type, name), sizeof(((struct type *)0)->name), max \
	}

static const struct number of_evidence[] = {
	NUMBER(evidence, "link_up", link_up, 1),
	NUMBER(evidence, "carrier_downs", carrier_downs, UINT32_MAX),
	NUMBER(evidence, "up_since", up_since, LARGE),
	NUMBER(evidence, "speaking", speaking, 1),
	NUMBER(evidence, "neighbors_changed_at", neighbors.changed_at, LARGE),
	NUMBER(evidence, "neighbor_awaited", neighbors.awaited, 1),
	NUMBER(evidence, "ieee_until", peer.ieee_until, NEVER),
	NUMBER(evidence, "plain_until", peer.plain_until, LARGE),
	NUMBER(evidence, "restarted", peer.restarted, 1),
	NUMBER(evidence, "link_lost", peer.link_lost, 1),
	NUMBER(evidence, "bystanders", peer.bystanders, 0),
	NUMBER(evidence, "cee_seq_no", cee.seq_no, UINT32_MAX),
	NUMBER(evidence, "last_discard", symptoms.last_discard, LLDP_TOO_LONG),
	NUMBER(evidence, "pfc_differs_since", symptoms.pfc_differs_since, NEVER),
	NUMBER(evidence, "pfc_missing_since", symptoms.pfc_missing_since, NEVER),
	NUMBER(evidence, "other_agent_until", symptoms.other_agent_until, LARGE),
	NUMBER(evidence, "other_agent_is_lldpd", symptoms.other_agent_is_lldpd, 1),
	NUMBER(evidence, "unstable_until", symptoms.unstable_until, LARGE),
	NUMBER(evidence, "offer_changes_until", symptoms.offer_changes.full_at, LARGE),
	NUMBER(evidence, "flaps", symptoms.flaps, UINT32_MAX),
	NUMBER(evidence, "read_error", read_error, UINT16_MAX),
	NUMBER(evidence, "drifted_at", drifted_at, LARGE),
	NUMBER(evidence, "drifts", drifts, UINT32_MAX),
	NUMBER(evidence, "counted_lossless", faults.lossless, UINT8_MAX),
	{ 0 },
};

#define OF_FEATURE(f) \
	{ \
		NUMBER(evidence, "wait_until", wait_until[f], LARGE), \
			NUMBER(evidence, "kept", kept[f], 1), \
			NUMBER(evidence, "cee_willing", cee.sent.willing[f], 1), \
			NUMBER(evidence, "cee_error", cee.sent.error[f], 1), \
	}

static const struct number of_feature[FEATURE_COUNT][5] = { OF_FEATURE(0), OF_FEATURE(1),
							    OF_FEATURE(2) };

static const struct number of_burst[] = {
	NUMBER(burst, "count", count, LARGE),
	NUMBER(burst, "doubtful", doubtful, LARGE),
	NUMBER(burst, "priorities", priorities, UINT8_MAX),
	NUMBER(burst, "sure_at", sure_at, LARGE),
	NUMBER(burst, "ends_at", ends_at, LARGE),
	NUMBER(burst, "excused_until", excused_until, LARGE),
	{ 0 },
};

static const struct number of_counters[] = {
	NUMBER(counters, "latest_at", latest_at, LARGE),
	NUMBER(counters, "previous_at", previous_at, LARGE),
	NUMBER(counters, "lossy_pauses", trouble[TROUBLE_LOSSY_PAUSES].slots, UINT8_MAX),
	NUMBER(counters, "lossy_pauses_at", trouble[TROUBLE_LOSSY_PAUSES].seen_at, LARGE),
	NUMBER(counters, "retransmissions", trouble[TROUBLE_RETRANSMISSIONS].slots, UINT16_MAX),
	NUMBER(counters, "retransmissions_at", trouble[TROUBLE_RETRANSMISSIONS].seen_at, LARGE),
	NUMBER(counters, "paused_without_cnp", paused_without_cnp, UINT8_MAX),
	NUMBER(counters, "pressed", pressed, UINT8_MAX),
	NUMBER(counters, "strayed", strayed, UINT8_MAX),
	NUMBER(counters, "discards", trouble[TROUBLE_UNPLACED_DISCARDS].slots, UINT16_MAX),
	NUMBER(counters, "discards_at", trouble[TROUBLE_UNPLACED_DISCARDS].seen_at, LARGE),
	NUMBER(counters, "pcie_errors", trouble[TROUBLE_PCIE_ERRORS].slots, UINT16_MAX),
	NUMBER(counters, "pcie_errors_at", trouble[TROUBLE_PCIE_ERRORS].seen_at, LARGE),
	NUMBER(counters, "optics", optics.state, OPTICS_READ),
	{ 0 },
};

static const struct number of_gauge[] = {
	NUMBER(gauge, "lowest", lowest, UINT32_MAX),
	NUMBER(gauge, "highest", highest, UINT32_MAX),
	NUMBER(gauge, "high_alarm", limit[HIGH_ALARM], UINT32_MAX),
	NUMBER(gauge, "low_alarm", limit[LOW_ALARM], UINT32_MAX),
	NUMBER(gauge, "high_warning", limit[HIGH_WARNING], UINT32_MAX),
	NUMBER(gauge, "low_warning", limit[LOW_WARNING], UINT32_MAX),
	{ 0 },
};

static json_t *numbers_json(const struct number *numbers, const void *from)
{
	json_t *json = json_object();

	for (const struct number *n = numbers; n->key; n++) {
		const void *at = (const char *)from + n->offset;
		uint64_t value = n->size == 1	? *(const uint8_t *)at
				 : n->size == 2 ? *(const uint16_t *)at
				 : n->size == 4 ? *(const uint32_t *)at
						: *(const uint64_t *)at;

		if (value)
			put(json, n->key,
			    n->max == 1 ? json_true() : json_integer((json_int_t)value));
	}
	return json;
}

/* A `max` of 0 is for a set of bits, which may have any. */
static bool read_numbers(const json_t *json, const struct number *numbers, void *into)
{
	for (const struct number *n = numbers; n->key; n++) {
		uint64_t value =
			n->max == 1 ? flag_of(json, n->key) : (uint64_t)number_of(json, n->key);
		void *at = (char *)into + n->offset;

		if (n->max && value != n->max && value > smaller(n->max, LARGE))
			return false;
		if (n->size == 1)
			*(uint8_t *)at = (uint8_t)value;
		else if (n->size == 2)
			*(uint16_t *)at = (uint16_t)value;
		else if (n->size == 4)
			*(uint32_t *)at = (uint32_t)value;
		else
			*(uint64_t *)at = value;
	}
	return true;
}

static void put_unless_empty(json_t *json, const char *key, json_t *object)
{
	if (json_object_size(object) > 0)
		put(json, key, object);
	else
		json_decref(object);
}

static json_t *neighbor_json(const struct neighbor *n)
{
	return json_pack("{so sI}", "frame", report_hex((struct bytes){ n->frame, n->frame_len }),
			 "expires_at", (json_int_t)n->expires_at);
}

static json_t *neighbors_json(const struct neighbors *table, uint64_t peer)
{
	json_t *list = json_array();
	size_t octets = 0;

	for_each_neighbor(n, table) {
		octets += n->frame_len;
		if (!n->stale && (octets <= FRAME_OCTETS_MAX || n->id == peer))
			json_array_append_new(list, neighbor_json(n));
	}
	return list;
}

/* The frame passes the same decoder as one from the wire. Returns its place in the table. */
static struct neighbor *read_neighbor(const json_t *json, msec_t saved_at, struct neighbors *table)
{
	size_t room = strlen(string_of(json, "frame")) / 2;
	struct writer octets = writer_into(allocate(room + 1), room);
	struct bytes frame = { octets.start, room };
	struct neighbor *n = NULL;
	struct lldpdu pdu;

	if (read_hex(string_of(json, "frame"), &octets) && lldpdu_decode(frame, &pdu) == LLDP_OK &&
	    neighbors_store(table, &pdu, frame, 0, saved_at) != ARRIVAL_DROPPED) {
		n = neighbors_find(table, neighbor_id(&pdu));
		n->expires_at = earlier(n->expires_at, (msec_t)number_of(json, "expires_at"));
		n->renew_at = 0;
	}
	free(octets.start);
	return n;
}

static bool read_neighbors(const json_t *json, msec_t saved_at, struct neighbors *table)
{
	const json_t *stale = member(json, "stale_neighbor");
	const json_t *item = stale ? stale : member(json, "last_neighbor");
	struct neighbor *last = item ? read_neighbor(item, saved_at, table) : NULL;
	size_t i;

	if (item && !last)
		return false;
	if (last) {
		last->stale = stale != NULL;
		neighbors_remove(table, last, saved_at);
	}
	json_array_foreach(member(json, "neighbors"), i, item) {
		if (!read_neighbor(item, saved_at, table))
			return false;
	}
	table->stats = (struct lldp_stats){ .inserts = (uint32_t)table->count };
	return true;
}

/* Each counter is a list by priority, and the whole port's comes last. */
static json_t *sample_json(const struct counter_sample *sample)
{
	json_t *json = json_object();

	for (enum counter c = 0; c < COUNTER_COUNT; c++) {
		json_t *list = sample->has[c] ? json_array() : NULL;

		for (unsigned slot = 0; list && slot < COUNTER_SLOTS; slot++)
			json_array_append_new(
				list, sample->has[c] & BIT(slot)
					      ? json_integer((json_int_t)sample->value[c][slot])
					      : json_null());
		if (list)
			put(json, counter_name(c), list);
	}
	return json;
}

static void read_sample(const json_t *json, struct counter_sample *sample)
{
	for (enum counter c = 0; c < COUNTER_COUNT; c++) {
		for (unsigned slot = 0; slot < COUNTER_SLOTS; slot++) {
			const json_t *value = json_array_get(member(json, counter_name(c)), slot);

			if (json_is_integer(value))
				counter_sample_set(sample, c, slot,
						   (uint64_t)json_integer_value(value));
		}
	}
}

static json_t *counters_json(const struct counters *counters)
{
	json_t *json = numbers_json(of_counters, counters);

	put(json, "latest", sample_json(&counters->latest));
	put(json, "previous", sample_json(&counters->previous));
	for (enum gauge_kind kind = 0; counters->optics.state == OPTICS_READ && kind < GAUGE_COUNT;
	     kind++)
		put(json, gauge_name(kind), numbers_json(of_gauge, &counters->optics.gauge[kind]));
	return json;
}

static bool read_counters(const json_t *json, struct evidence *evidence)
{
	if (!json)
		return true;
	evidence->counters = allocate(sizeof(*evidence->counters));
	read_sample(member(json, "latest"), &evidence->counters->latest);
	read_sample(member(json, "previous"), &evidence->counters->previous);
	for (enum gauge_kind kind = 0; kind < GAUGE_COUNT; kind++)
		read_numbers(member(json, gauge_name(kind)), of_gauge,
			     &evidence->counters->optics.gauge[kind]);
	return read_numbers(json, of_counters, evidence->counters);
}

/* A stale one is no evidence, but still tells which leaf a dead link led to. */
static const struct neighbor *last_known(const struct neighbors *table, uint64_t peer)
{
	const struct neighbor *in_use = neighbors_find(table, peer);

	return in_use && !neighbors_best_known(table, peer) ? in_use : table->last;
}

json_t *evidence_to_json(const struct saved_state *saved)
{
	const struct evidence *evidence = &saved->evidence;
	const struct neighbor *last = last_known(&evidence->neighbors, saved->peer.id);
	json_t *json = numbers_json(of_evidence, evidence);
	json_t *errors = json_object();

	put(json, "neighbors", neighbors_json(&evidence->neighbors, saved->peer.id));
	if (last)
		put(json, last->stale ? "stale_neighbor" : "last_neighbor", neighbor_json(last));
	put(json, "last_offer", report_values(&evidence->peer.last_offer));
	put(json, "cee_desired", report_values(&evidence->cee.sent.desired));
	for_each_feature(f)
		put_unless_empty(json, feature_key(f), numbers_json(of_feature[f], evidence));
	for (enum fault fault = 0; fault < FAULT_COUNT; fault++)
		put_unless_empty(json, fault_name(fault),
				 numbers_json(of_burst, &evidence->faults.burst[fault]));
	for_each_item(item) {
		if (evidence->error[item])
			put(errors, nic_item_name(item), json_integer(evidence->error[item]));
	}
	put_unless_empty(json, "write_errors", errors);
	put(json, "drifted", items_to_json(evidence->drifted));
	if (evidence->counters)
		put(json, "counters", counters_json(evidence->counters));
	return json;
}

bool evidence_from_json(const json_t *json, struct saved_state *saved)
{
	struct evidence *evidence = &saved->evidence;
	bool valid = read_neighbors(json, saved->reconcile.saved_at, &evidence->neighbors) &&
		     read_numbers(json, of_evidence, evidence) &&
		     read_values(member(json, "last_offer"), &evidence->peer.last_offer) &&
		     read_values(member(json, "cee_desired"), &evidence->cee.sent.desired) &&
		     app_set_valid(&evidence->peer.last_offer.app) &&
		     app_set_valid(&evidence->cee.sent.desired.app) &&
		     read_counters(member(json, "counters"), evidence);

	for_each_feature(f)
		valid &= read_numbers(member(json, feature_key(f)), of_feature[f], evidence);
	for (enum fault fault = 0; fault < FAULT_COUNT; fault++)
		valid &= read_numbers(member(json, fault_name(fault)), of_burst,
				      &evidence->faults.burst[fault]);
	for_each_item(item)
		evidence->error[item] =
			(uint16_t)number_of(member(json, "write_errors"), nic_item_name(item));
	evidence->drifted = items_from_json(member(json, "drifted"));
	evidence->given = true;
	return valid;
}
