#include "dcbxd/engine/hands.h"

#include "dcbxd/engine/engine.h"
#include "dcbxd/engine/recording.h"
#include "kernel/clock.h"
#include "record/notes.h"
#include "report/json.h"

static bool is_chosen(const struct choice *chosen, const struct engine_port *managed)
{
	for (size_t i = 0; i < chosen->count; i++) {
		if (chosen->ports[i] == managed)
			return true;
	}
	return false;
}

/* A bond's members have one MTU, one set of VLANs and often one RDMA device. */
static const struct engine_port *member_left_out(const struct choice *chosen,
						 const struct engine_port *managed)
{
	const struct link_info *link = port_link(managed->port);

	for (size_t i = 0; link->bonded && i < managed->engine->links.count; i++) {
		const struct engine_port *other = engine_port_at(managed->engine, i);

		if (other && port_link(other->port)->master == link->master &&
		    !is_chosen(chosen, other))
			return other;
	}
	return NULL;
}

/* Empty if nothing keeps the port from being rolled back. */
static struct text obstacle(const struct choice *chosen, const struct engine_port *managed)
{
	const struct port_view port = port_view(managed->port);
	const struct engine_port *other = member_left_out(chosen, managed);
	struct text name = text_escaped(port.self.link->name);

	if (port.upkeep.hands == HANDS_TESTING)
		return text_of("a selftest is running on %s; if that was killed, run 'dcbctl pause "
			       "%s' first",
			       name.s, name.s);
	if (port.upkeep.has_written && policy_read_only(port.self.policy))
		return text_of("the policy no longer lets dcbxd write to %s; run 'dcbctl pause', "
			       "load a policy that does, and roll back then",
			       name.s);
	if (port.upkeep.has_written && other)
		return text_of(
			"%s shares its bond's settings with %s; name the bond to roll both back",
			name.s, text_escaped(engine_port_name(other)).s);
	return text_of("%s", "");
}

static json_t *set_one(struct engine_port *managed, enum hands hands)
{
	const char *before = hands_name(port_view(managed->port).upkeep.hands);
	json_t *note = note_new("writing");
	struct port_view port;

	put(note, "state", json_string(hands_name(hands)));
	recording_note(managed, note);
	port_set_hands(managed->port, hands, clock_now());
	engine_port_touch(managed);
	port = port_view(managed->port);
	return json_pack("{so ss ss so so}", "name", report_string(port.self.link->name), "was",
			 before, "writing", hands_name(port.upkeep.hands), "use",
			 report_use(&port, clock_now()), "writes",
			 hands_are_off(port.upkeep.hands) ? json_array()
							  : report_pending_writes(&port));
}

json_t *hands_left_behind(const struct engine *engine)
{
	json_t *warnings = json_array();

	for (size_t i = 0; i < engine->links.count; i++) {
		const struct link *link = link_at(engine, i);

		if (link->left_written && !link->managed)
			json_array_append_new(
				warnings,
				json_sprintf("%s keeps what dcbxd wrote, since it has left the "
					     "policy; name it there again to roll it back",
					     text_escaped(link->info.name).s));
	}
	return warnings;
}

/* A port that dcbxd only reads is paused too, so that a reload does not begin to write to it. */
void hands_set(const struct choice *chosen, enum hands hands, struct client *client,
	       json_t *warnings)
{
	for (size_t i = 0; hands == HANDS_ROLLING_BACK && i < chosen->count; i++) {
		struct text why = obstacle(chosen, chosen->ports[i]);

		if (why.len) {
			json_decref(warnings);
			client_fail(client, "refused", "%s; nothing was changed", why.s);
			return;
		}
	}
	client_begin_list(client, "ports");
	for (size_t i = 0; i < chosen->count; i++)
		client_add(client, set_one(chosen->ports[i], hands));
	client_end_list(client, json_pack("{so}", "warnings", warnings ? warnings : json_array()));
}
