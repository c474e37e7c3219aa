/* The state file's member "gate": the limits, the write under way and the ledger's doubts. */
#include <inttypes.h>
#include <stdlib.h>

#include "record/nic_json.h"
#include "record/state_file.h"
#include "report/json.h"

static const char *const trust_names[TRUST_STATE_COUNT] = {
	[TRUST_AS_LISTED] = "as-listed",
	[TRUST_NEEDS_FIRST_ENTRY] = "needs-first-entry",
	[TRUST_NEEDS_ANOTHER_ENTRY] = "needs-another-entry",
	[TRUST_UNKNOWN] = "unknown",
};

static json_t *hex(uint64_t number)
{
	return json_sprintf("%016" PRIx64, number);
}

/* NEVER is -1. */
static json_t *time_json(msec_t time)
{
	return json_integer(time == NEVER ? -1 : (json_int_t)time);
}

/* Far below overflow, whatever a file says. */
static msec_t read_time(const json_t *json)
{
	return (msec_t)json_integer_value(json) & (((msec_t)1 << 60) - 1);
}

static msec_t read_time_or_never(const json_t *json)
{
	return json_integer_value(json) == -1 ? NEVER : read_time(json);
}

static json_t *apps_of(const struct app_set *set)
{
	return report_apps(set->entry, set->count);
}

static json_t *doubts_json(const struct ledger *ledger)
{
	if (!ledger->doubtful.count && !ledger->displaced.count && !ledger->strayed &&
	    !ledger->stale && !ledger->unavailable && !ledger->interrupting &&
	    ledger->trust == TRUST_AS_LISTED)
		return json_null();
	return json_pack("{so so so so so so ss}", "entries", apps_of(&ledger->doubtful),
			 "displaced", apps_of(&ledger->displaced), "strayed_dscps",
			 hex(ledger->strayed), "stale", items_to_json(ledger->stale), "declined",
			 items_to_json(ledger->unavailable), "interrupting",
			 items_to_json(ledger->interrupting), "trust", trust_names[ledger->trust]);
}

static bool read_doubts(const json_t *json, struct ledger *ledger)
{
	if (!json)
		return true;
	for (uint8_t trust = 0; trust < (uint8_t)TRUST_STATE_COUNT; trust++) {
		if (strcmp(string_of(json, "trust"), trust_names[trust]) == 0)
			ledger->trust = trust;
	}
	ledger->strayed = strtoull(string_of(json, "strayed_dscps"), NULL, 16);
	ledger->stale = items_from_json(member(json, "stale"));
	ledger->unavailable = items_from_json(member(json, "declined"));
	ledger->interrupting = items_from_json(member(json, "interrupting"));
	return read_apps(member(json, "entries"), &ledger->doubtful) &&
	       read_apps(member(json, "displaced"), &ledger->displaced) &&
	       app_set_valid(&ledger->doubtful) && app_set_valid(&ledger->displaced);
}

static json_t *write_json(const struct saved_reconcile *saved)
{
	const struct nic_write *write = &saved->write;
	bool has_entry = write->item == ITEM_APP && app_entry_valid(write->app);

	if (!saved->writing)
		return json_null();
	return json_pack("{ss so sb sb sb sI}", "item", nic_item_name(write->item), "entry",
			 report_apps(&write->app, has_entry), "remove", write->remove, "repair",
			 write->repair, "bounces", write->bounce != BOUNCE_NONE, "carrier_downs",
			 (json_int_t)saved->carrier_downs);
}

static void read_write(const json_t *json, struct saved_reconcile *saved)
{
	struct nic_write *write = &saved->write;
	enum nic_item item = item_named(string_of(json, "item"));

	saved->writing = item != ITEM_COUNT;
	if (!saved->writing)
		return;
	write->item = (uint8_t)item;
	if (write->item == ITEM_APP &&
	    read_app(json_array_get(member(json, "entry"), 0), &write->app))
		write->remove = flag_of(json, "remove");
	write->repair = flag_of(json, "repair");
	write->bounce = flag_of(json, "bounces") ? BOUNCE_POSSIBLE : BOUNCE_NONE;
	saved->carrier_downs = (uint32_t)number_of(json, "carrier_downs");
}

static json_t *bounces_json(const struct bounces *bounces)
{
	json_t *counted;

	if (!bounces->setup_changes && !bounces->recovering_until && !bounces->expected_until &&
	    !bounces->stopped_until && !bounces->may_restore && !bounces->in_setup)
		return json_null();
	counted = json_array();
	for (size_t i = 0; i < BOUNCE_LIMIT; i++)
		json_array_append_new(counted, time_json(bounces->counted_until[i]));
	return json_pack("{so so so so sb sb sb sb si}", "counted_until", counted, "stopped_until",
			 time_json(bounces->stopped_until), "expected_until",
			 time_json(bounces->expected_until), "recovering_until",
			 time_json(bounces->recovering_until), "link_down", bounces->link_down,
			 "lost_by_us", bounces->lost_by_us, "may_restore", bounces->may_restore,
			 "in_setup", bounces->in_setup, "setup_changes", bounces->setup_changes);
}

static void read_bounces(const json_t *json, struct bounces *bounces)
{
	for (size_t i = 0; i < BOUNCE_LIMIT; i++)
		bounces->counted_until[i] =
			read_time(json_array_get(member(json, "counted_until"), i));
	bounces->stopped_until = read_time(member(json, "stopped_until"));
	bounces->expected_until = read_time(member(json, "expected_until"));
	bounces->recovering_until = read_time(member(json, "recovering_until"));
	bounces->link_down = flag_of(json, "link_down");
	bounces->lost_by_us = bounces->link_down || flag_of(json, "lost_by_us");
	bounces->may_restore = flag_of(json, "may_restore");
	bounces->in_setup = flag_of(json, "in_setup");
	bounces->setup_changes =
		(uint8_t)smaller((uint64_t)number_of(json, "setup_changes"), SETUP_CHANGES);
}

json_t *gate_to_json(const struct saved_reconcile *saved)
{
	return json_pack(
		"{so so so so so so si sb sb so so so so}", "saved_at", time_json(saved->saved_at),
		"until", time_json(saved->window_until), "held_since", time_json(saved->held_since),
		"idle_at", time_json(saved->idle_at), "applied_until",
		time_json(saved->commitment.applied_until), "bucket_full_at",
		time_json(saved->bucket.full_at), "frame_size", saved->frame_size, "was_carrying",
		saved->bounces.was_carrying, "headroom_unknown", saved->headroom_unknown, "bounces",
		bounces_json(&saved->bounces), "commitment", commitment_to_json(&saved->commitment),
		"write", write_json(saved), "doubts", doubts_json(&saved->ledger));
}

/* 0.2.0 has a "move" in place of the commitment, and gives an open window as a "state". */
bool gate_from_json(const json_t *json, struct saved_reconcile *saved)
{
	bool lossy = strcmp(string_of(json, "state"), "lossy") == 0;

	saved->saved_at = read_time(member(json, "saved_at"));
	saved->window_until = lossy ? NEVER : read_time_or_never(member(json, "until"));
	saved->held_since = read_time(member(json, "held_since"));
	saved->idle_at = read_time_or_never(member(json, "idle_at"));
	saved->commitment.applied_until = read_time(member(json, "applied_until"));
	saved->bucket.full_at = read_time(member(json, "bucket_full_at"));
	saved->frame_size = (uint16_t)number_of(json, "frame_size");
	saved->bounces.was_carrying = flag_of(json, "was_carrying");
	saved->headroom_unknown = flag_of(json, "headroom_unknown");
	read_bounces(member(json, "bounces"), &saved->bounces);
	read_write(member(json, "write"), saved);
	return saved->saved_at && read_doubts(member(json, "doubts"), &saved->ledger) &&
	       (member(json, "move")
			? commitment_from_move(member(json, "move"), saved)
			: commitment_from_json(member(json, "commitment"), &saved->commitment));
}
