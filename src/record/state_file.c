#include "record/state_file.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/dcbx/describe.h"
#include "report/json.h"

json_t *state_to_json(const struct port_memory *memory)
{
	json_t *json = json_object();

	put(json, "version", json_integer(STATE_VERSION));
	put(json, "chassis", json_string(describe_mac(memory->chassis).s));
	put(json, "peer", json_sprintf("%016" PRIx64, memory->peer_id));
	put(json, "dialect", report_string(dialect_name(memory->dialect)));
	put(json, "agreed", json_boolean(memory->bounces.setup_changes == SETUP_CHANGES));
	put(json, "contested", json_boolean(memory->contested));
	put(json, "stopped", json_boolean(bounces_stopped(&memory->bounces, memory->saved_at)));
	put(json, "index", json_integer(memory->index));
	put(json, "rejected",
	    report_apps(memory->ledger.rejected.entry, memory->ledger.rejected.count));
	put(json, "ecn_owned", report_priorities(memory->ledger.ecn_owned));
	put(json, "roce_priority", json_integer(memory->roce.priority));
	put(json, "roce_dscp", json_integer(memory->roce.dscp));
	put(json, "learned", report_values(&memory->learned));
	put(json, "local", report_values(&memory->local));
	put(json, "owned", report_apps(memory->ledger.owned.entry, memory->ledger.owned.count));
	if (memory->saved_at)
		put(json, "gate", gate_to_json(memory));
	return json;
}

/*
 * The first release kept no times, so a stop gets its whole ten minutes. It also listed an entry as
 * rejected after any error that lasted three seconds, so those entries are tried once more.
 */
static void migrate(const json_t *json, struct port_memory *memory)
{
	memory->bounces.stopped_until = flag_of(json, "stopped") ? BOUNCE_WINDOW : 0;
	memory->bounces.setup_changes = flag_of(json, "agreed") ? SETUP_CHANGES : 0;
	app_set_clear(&memory->ledger.rejected);
}

const char *state_from_json(const json_t *json, struct port_memory *memory)
{
	if (number_of(json, "version") > STATE_VERSION)
		return "it was written by a later release";
	memory->peer_id = strtoull(string_of(json, "peer"), NULL, 16);
	for (uint8_t dialect = DIALECT_IEEE; dialect <= (uint8_t)DIALECT_CEE; dialect++) {
		if (strcmp(string_of(json, "dialect"), dialect_name(dialect)) == 0)
			memory->dialect = dialect;
	}
	memory->contested = flag_of(json, "contested");
	memory->index = (uint32_t)number_of(json, "index");
	read_apps(member(json, "rejected"), &memory->ledger.rejected);
	read_priorities(member(json, "ecn_owned"), &memory->ledger.ecn_owned);
	memory->roce.priority = (uint8_t)number_of(json, "roce_priority") % PRIORITY_COUNT;
	memory->roce.dscp = (uint8_t)number_of(json, "roce_dscp") % DSCP_COUNT;
	if (!member(json, "gate"))
		migrate(json, memory);
	if (number_of(json, "version") != STATE_VERSION ||
	    !parse_mac(string_of(json, "chassis"), &memory->chassis) ||
	    !read_values(member(json, "learned"), &memory->learned) ||
	    !read_values(member(json, "local"), &memory->local) ||
	    !read_apps(member(json, "owned"), &memory->ledger.owned) ||
	    !app_set_valid(&memory->learned.app) ||
	    (member(json, "gate") && !gate_from_json(member(json, "gate"), memory)))
		return "a field is missing or out of range";
	return NULL;
}

const char *state_parse(struct bytes text, struct port_memory *memory)
{
	json_t *json = json_loadb((const char *)text.data, text.len, JSON_REJECT_DUPLICATES, NULL);
	const char *problem = json ? state_from_json(json, memory) : "it is not valid JSON";

	json_decref(json);
	return problem;
}
