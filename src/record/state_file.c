#include "record/state_file.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/model/describe.h"
#include "report/json.h"

void put_saved_peer(json_t *json, const struct saved_peer *peer)
{
	put(json, "peer", json_sprintf("%016" PRIx64, peer->id));
	put(json, "dialect", report_string(dialect_name(peer->dialect)));
	put(json, "contested", json_boolean(peer->contested));
	put(json, "peer_pfc", peer->has_pfc ? report_priorities(peer->pfc) : json_null());
	put(json, "pfc_offered_by", json_sprintf("%016" PRIx64, peer->pfc_offered_by));
	put(json, "pfc_dropped", json_boolean(peer->pfc_dropped));
}

struct saved_peer read_saved_peer(const json_t *json)
{
	struct saved_peer peer = { 0 };

	peer.id = strtoull(string_of(json, "peer"), NULL, 16);
	for (uint8_t dialect = DIALECT_IEEE; dialect <= (uint8_t)DIALECT_CEE; dialect++) {
		if (strcmp(string_of(json, "dialect"), dialect_name(dialect)) == 0)
			peer.dialect = dialect;
	}
	peer.contested = flag_of(json, "contested");
	peer.has_pfc = read_priorities(member(json, "peer_pfc"), &peer.pfc);
	peer.pfc_offered_by = strtoull(string_of(json, "pfc_offered_by"), NULL, 16);
	peer.pfc_dropped = flag_of(json, "pfc_dropped");
	/* Up to 0.2.0, only the present offer was noted. */
	if (!member(json, "pfc_offered_by") && peer.pfc)
		peer.pfc_offered_by = peer.id;
	return peer;
}

json_t *state_to_json(const struct saved_state *saved)
{
	json_t *json = json_object();

	put(json, "version", json_integer(STATE_VERSION));
	put(json, "chassis", json_string(describe_mac(saved->chassis).s));
	put(json, "agreed", json_boolean(saved->reconcile.bounces.setup_changes == SETUP_CHANGES));
	put_saved_peer(json, &saved->peer);
	put(json, "stopped",
	    json_boolean(bounces_stopped(&saved->reconcile.bounces, saved->reconcile.saved_at)));
	put(json, "index", json_integer(saved->reconcile.index));
	put(json, "rejected",
	    report_apps(saved->reconcile.ledger.rejected.entry,
			saved->reconcile.ledger.rejected.count));
	put(json, "ecn_owned", report_priorities(saved->reconcile.ledger.ecn_owned));
	put(json, "roce_priority", json_integer(saved->reconcile.roce.priority));
	put(json, "roce_dscp", json_integer(saved->reconcile.roce.dscp));
	put(json, "learned", report_values(&saved->negotiation.learned));
	put(json, "local", report_values(&saved->negotiation.local));
	put(json, "owned",
	    report_apps(saved->reconcile.ledger.owned.entry, saved->reconcile.ledger.owned.count));
	if (saved->reconcile.saved_at)
		put(json, "gate", gate_to_json(&saved->reconcile));
	put_way_back(json, &saved->reconcile);
	if (saved->evidence.given)
		put(json, "evidence", evidence_to_json(saved));
	return json;
}

/*
 * The first release kept no times, so a stop gets its whole ten minutes. It also listed an entry as
 * rejected after any error that lasted three seconds, so those entries are tried once more.
 */
static void migrate(const json_t *json, struct saved_state *saved)
{
	saved->reconcile.bounces.stopped_until = flag_of(json, "stopped") ? BOUNCE_WINDOW : 0;
	saved->reconcile.bounces.setup_changes = flag_of(json, "agreed") ? SETUP_CHANGES : 0;
	app_set_clear(&saved->reconcile.ledger.rejected);
}

const char *state_from_json(const json_t *json, struct saved_state *saved)
{
	if (number_of(json, "version") > STATE_VERSION)
		return "it was written by a later release";
	saved->peer = read_saved_peer(json);
	saved->reconcile.index = (uint32_t)number_of(json, "index");
	read_apps(member(json, "rejected"), &saved->reconcile.ledger.rejected);
	read_priorities(member(json, "ecn_owned"), &saved->reconcile.ledger.ecn_owned);
	saved->reconcile.roce.priority = (uint8_t)number_of(json, "roce_priority") % PRIORITY_COUNT;
	saved->reconcile.roce.dscp = (uint8_t)number_of(json, "roce_dscp") % DSCP_COUNT;
	read_way_back(json, &saved->reconcile);
	if (!member(json, "gate"))
		migrate(json, saved);
	if (number_of(json, "version") != STATE_VERSION ||
	    !parse_mac(string_of(json, "chassis"), &saved->chassis) ||
	    !read_values(member(json, "learned"), &saved->negotiation.learned) ||
	    !read_values(member(json, "local"), &saved->negotiation.local) ||
	    !read_apps(member(json, "owned"), &saved->reconcile.ledger.owned) ||
	    !app_set_valid(&saved->negotiation.learned.app) ||
	    (member(json, "gate") && !gate_from_json(member(json, "gate"), &saved->reconcile)))
		return "a field is missing or out of range";
	/* The port can do without this part, as it does after an upgrade. */
	if (member(json, "evidence") && !evidence_from_json(member(json, "evidence"), saved))
		evidence_clear(&saved->evidence);
	return NULL;
}

const char *state_parse(struct bytes text, struct saved_state *saved)
{
	json_t *json = json_loadb((const char *)text.data, text.len, JSON_REJECT_DUPLICATES, NULL);
	const char *problem = json ? state_from_json(json, saved) : "it is not valid JSON";

	json_decref(json);
	return problem;
}
