#include "dcbxd/engine/memory.h"

#include <stdlib.h>

#include "core/model/describe.h"
#include "record/kept_file.h"
#include "record/state_file.h"
#include "util/hash.h"

/*
 * Takes the JSON over. A file whose fingerprint is `*known` is not written again, unless that has
 * failed. False if it is too large.
 */
static bool send_file(struct engine_port *managed, enum message_type type, json_t *json,
		      uint64_t *known)
{
	char *text = json_dumps(json, JSON_COMPACT);
	struct bytes file = { (const uint8_t *)text, strlen(text) + 1 };

	text[file.len - 1] = '\n';
	if (file.len < STATE_FILE_MAX && (fingerprint(file) != *known || managed->keep_error))
		outbox_send(&managed->engine->outbox,
			    (struct message){ (uint8_t)type, managed->index, managed->serial,
					      .data = file });
	*known = fingerprint(file);
	free(text);
	json_decref(json);
	return file.len < STATE_FILE_MAX;
}

void memory_save(struct engine_port *managed)
{
	struct saved_state saved = port_saved_state(managed->port, clock_now());
	const struct port_view port = port_view(managed->port);
	bool worth_keeping = managed->kept || values_any(&saved.negotiation.learned) ||
			     saved.reconcile.ledger.interrupting || saved.peer.pfc_offered_by;
	/* Until the switch has spoken, the file may know more than the port. */
	bool informed = port.self.speaking
				? !negotiation_has_reason(port.negotiation, REASON_WAITING)
				: port.neighbors->count > 0;
	/* A reboot finishes a rollback, and ends a selftest. */
	bool paused = port.upkeep.hands == HANDS_TESTING ? managed->pause_kept
							 : port.upkeep.hands != HANDS_ON;

	/* A neighbour's large frames must not cost the port what keeps its NIC from being written.
	 */
	if (!send_file(managed, MESSAGE_SAVE, state_to_json(&saved), &(uint64_t){ 0 })) {
		saved.evidence.given = false;
		send_file(managed, MESSAGE_SAVE, state_to_json(&saved), &(uint64_t){ 0 });
	}
	if (link_has_nic(port.self.link) &&
	    ((worth_keeping && informed) || paused != managed->pause_kept))
		send_file(managed, MESSAGE_KEEP, kept_to_json(&saved, port.self.link, paused),
			  &managed->kept);
	managed->pause_kept = paused;
}

/* A link that is up can be asked for its offer, which is newer than any that was kept. */
static void take_kept(struct memory *memory, struct saved_state *kept, const struct link_info *link)
{
	memory->saved.reconcile.ledger.interrupting |= kept->reconcile.ledger.interrupting;
	memory->pause_kept = kept->reconcile.hands != HANDS_ON;
	if (memory->remembered)
		return;
	memory->saved.reconcile.hands = kept->reconcile.hands;
	memory->remembered = !link->up || memory->pause_kept ||
			     kept->reconcile.ledger.interrupting || kept->peer.pfc_offered_by;
	memory->saved.peer.pfc_offered_by = kept->peer.pfc_offered_by;
	memory->saved.peer.pfc_dropped = kept->peer.pfc_dropped;
	if (link->up)
		return;
	memory->saved.peer = kept->peer;
	values_copy(&memory->saved.negotiation.learned, &kept->negotiation.learned);
}

struct memory memory_read(const struct link_info *link, const struct message *reply)
{
	struct memory memory = { 0 };
	struct saved_state kept = { 0 };

	memory.state_problem = reply->data.len ? state_parse(reply->data, &memory.saved) : NULL;
	memory.remembered = reply->data.len && !memory.state_problem &&
			    (!reply->shared || memory.saved.reconcile.index == link->index);
	if (!memory.remembered) {
		saved_state_clear(&memory.saved);
		memory.saved = (struct saved_state){ 0 };
	}
	memory.kept_problem = reply->kept.len ? kept_parse(reply->kept, link, &kept) : NULL;
	if (reply->kept.len && !memory.kept_problem)
		take_kept(&memory, &kept, link);
	saved_state_clear(&kept);
	return memory;
}

struct memory memory_recall(struct link *link, const struct message *attached)
{
	struct memory memory = memory_read(&link->info, attached);
	struct engine_port *managed = link->managed;
	struct engine *engine = managed->engine;

	if (memory.state_problem)
		log_line(engine->log, LEVEL_WARNING,
			 "%s: ignoring the damaged state file %s/%s.json: %s",
			 text_escaped(link->info.name).s,
			 text_escaped(engine->options->state_dir).s, describe_mac(link->info.mac).s,
			 memory.state_problem);
	if (memory.kept_problem)
		outbox_send(&engine->outbox,
			    (struct message){ MESSAGE_SET_ASIDE, managed->index, managed->serial,
					      .data = bytes_of_string(memory.kept_problem) });
	else if (attached->kept.len)
		managed->kept = fingerprint(attached->kept);
	managed->pause_kept = memory.pause_kept;
	/* The first port names the chassis, and goes on doing so across restarts. */
	if (!engine->has_chassis)
		engine->chassis =
			memory.saved.reconcile.index ? memory.saved.chassis : link->info.mac;
	engine->has_chassis = true;
	if (!memory.saved.reconcile.index)
		memory.saved.chassis = engine->chassis;
	return memory;
}
