#include "dcbxd/engine/dry_run.h"

#include "dcbxd/engine/memory.h"
#include "dcbxd/engine/wires.h"
#include "report/json.h"
#include "util/alloc.h"

/* What the clients wait for while NICs are read. No reading of the policy has this token. */
#define NICS_READ UINT64_MAX

/* The running port, unless the policy would give its wire another leader and so start it afresh. */
static const struct engine_port *lasting_port(const struct engine *engine,
					      const struct config *config, size_t position)
{
	const struct link *link = link_at(engine, position);

	return wire_leader(engine, config, link) == link->info.leader
		       ? engine_port_at(engine, position)
		       : NULL;
}

/* Asks for each NIC that the policy would newly take. True once all of them have been read. */
static bool read_new_nics(struct engine *engine)
{
	bool ready = true;

	for (size_t i = 0; i < engine->links.count; i++) {
		struct link *link = engine->links.slot[i].value;
		struct port_policy policy;

		if (!link->reading && !lasting_port(engine, &engine->dry_run, i) &&
		    link_has_nic(&link->info) &&
		    link_policy(engine, &engine->dry_run, link, &policy)) {
			policy_clear(&policy);
			link->reading = allocate(sizeof(*link->reading));
			link->reading->awaited = true;
			outbox_send(&engine->outbox,
				    (struct message){ MESSAGE_READ_UNMANAGED, link->info.index,
						      .follows = wire_leader(
							      engine, &engine->dry_run, link) });
		}
		ready &= !link->reading || !link->reading->awaited;
	}
	return ready;
}

static json_t *pending_writes(const struct port *port)
{
	const struct port_view view = port_view(port);

	return report_pending_writes(&view);
}

/* Adds what the copy would write, and who would notice. Frees the copy. */
static json_t *with_writes(json_t *json, struct port *copy)
{
	const struct port_view view = port_view(copy);
	json_t *writes = pending_writes(copy);
	json_t *later;

	put(json, "use", report_use(&view, clock_now()));
	later = port_preview_take_over(copy, clock_now()) ? pending_writes(copy) : NULL;
	json_array_extend(writes, later);
	json_decref(later);
	port_free(copy);
	put(json, "writes", writes);
	return json;
}

static struct port *preview_new(const struct engine *engine, const struct link *link,
				const struct port_policy *policy)
{
	const struct unmanaged_read *reading = link->reading;
	struct port *port =
		port_new(&(struct port_setup){ .link = &link->info,
					       .policy = policy,
					       .host = &engine->host_info,
					       .nic = reading ? &reading->state : NULL,
					       .saved = reading && reading->memory.remembered
								? &reading->memory.saved
								: NULL,
					       .simulated = true },
			 clock_now());

	if (link_has_parent(&link->info)) {
		struct parent_port parent = host_parent_of(&engine->host, &link->info);

		port_set_parent(port, &parent, clock_now());
	}
	if (reading)
		port_set_survey(port, &reading->survey, clock_now());
	port_conclude(port, clock_now());
	return port;
}

static const char *change_of(const struct engine_port *managed, const struct port_policy *policy)
{
	if (!managed)
		return "new";
	return policy_equal(policy, port_policy(managed->port)) ? "none" : "policy";
}

static json_t *port_json(const struct link *link, const char *change)
{
	return json_pack("{so ss s[]}", "name", report_string(link->info.name), "change", change,
			 "writes");
}

/* NULL if the link is no port, now or then. */
static json_t *preview(struct engine *engine, const struct config *config, size_t position)
{
	const struct engine_port *managed = engine_port_at(engine, position);
	struct link link = *link_at(engine, position);
	struct port_policy policy;
	json_t *json;

	wire_follow(&link, wire_leader(engine, config, link_at(engine, position)));
	if (!link_policy(engine, config, &link, &policy))
		return managed ? port_json(&link, "dropped") : NULL;
	json = with_writes(port_json(&link, change_of(managed, &policy)),
			   managed && (!link.reading || lasting_port(engine, config, position))
				   ? port_preview(managed->port, &policy, clock_now())
				   : preview_new(engine, &link, &policy));
	policy_clear(&policy);
	return json;
}

static bool any_changes(const json_t *ports)
{
	for (size_t i = 0; i < json_array_size(ports); i++) {
		if (strcmp(string_of(json_array_get(ports, i), "change"), "none") != 0)
			return true;
	}
	return false;
}

static void answer_if_ready(struct engine *engine)
{
	struct client *client;
	json_t *ports;

	if (!engine->dry_running || engine->dry_run_syncs > 0 || !read_new_nics(engine))
		return;
	ports = json_array();
	for (size_t i = 0; i < engine->links.count; i++) {
		json_array_append_new(ports, preview(engine, &engine->dry_run, i));
		link_forget_reading(engine->links.slot[i].value);
	}
	while ((client = control_resume(engine->control, NICS_READ)))
		client_reply(client,
			     json_pack("{sb sb ss? ss sO so}", "reloaded", false, "changed",
				       any_changes(ports), "restart",
				       config_restart_key(&engine->config, &engine->dry_run),
				       "policy_hash", config_hash(&engine->dry_run).s, "ports",
				       ports, "warnings",
				       intent_foresee(engine, &engine->dry_run)));
	json_decref(ports);
	config_clear(&engine->dry_run);
	engine->dry_running = false;
}

/* A reload begins with a reading, and writes what that shows to have drifted. */
static void read_managed_nics(struct engine *engine)
{
	bool any = false;

	surveys_refresh(engine, NULL, 0);
	for (size_t i = 0; i < engine->links.count; i++) {
		struct engine_port *managed = engine_port_at(engine, i);

		if (!managed || !link_has_nic(port_link(managed->port)))
			continue;
		engine_port_ask(managed, MESSAGE_READ);
		any = true;
	}
	if (!any)
		return;
	engine->dry_run_syncs++;
	outbox_send(&engine->outbox,
		    (struct message){ .type = MESSAGE_SYNC, .serial = SYNC_DRY_RUN });
}

void dry_run_take_sync(struct engine *engine)
{
	engine->dry_run_syncs -= engine->dry_run_syncs > 0;
	answer_if_ready(engine);
}

/* Clients that still wait for an earlier dry run get this one's answer, for the newer policy. */
void dry_run_begin(struct engine *engine, struct config config, uint64_t token)
{
	struct client *client;

	while ((client = control_resume(engine->control, token)))
		client_wait_for(client, NICS_READ);
	config_clear(&engine->dry_run);
	engine->dry_run = config;
	engine->dry_running = true;
	read_managed_nics(engine);
	answer_if_ready(engine);
}

void dry_run_take_reading(struct engine *engine, struct link *link, const struct message *message)
{
	struct unmanaged_read *read = link ? link->reading : NULL;

	if (read && read->awaited) {
		nic_copy(&read->state, &message->state);
		read->survey = message->survey;
		read->memory = memory_read(&link->info, message);
		read->awaited = false;
	}
	answer_if_ready(engine);
}
