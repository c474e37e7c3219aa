/* What a reload would do, worked out on copies of the ports. */
#include <stdlib.h>

#include "dcbxd/engine/engine.h"
#include "report/json.h"
#include "util/alloc.h"

/* How long the reading of a NIC that we do not manage is good for. */
#define PEEK_LIFE SECONDS(5)

void dry_run_take_peek(struct link *link, const struct message *message)
{
	const char *problem;

	if (!link->peek)
		return;
	nic_copy(&link->peek->state, &message->state);
	saved_state_clear(&link->peek->saved);
	link->peek->saved = (struct saved_state){ 0 };
	link->peek->remembered = engine_port_recall(link, message, &link->peek->saved, &problem);
	link->peek->read_at = engine_now();
	link->peek->awaited = false;
}

void dry_run_forget(struct link *link)
{
	if (link->peek) {
		nic_clear(&link->peek->state);
		saved_state_clear(&link->peek->saved);
	}
	free(link->peek);
	link->peek = NULL;
}

/* The engine never waits for a driver, so it asks, and has the client come back. */
static bool has_peek(struct engine *engine, struct link *link)
{
	if (!link->peek)
		link->peek = allocate(sizeof(*link->peek));
	if (link->peek->read_at && engine_now() < link->peek->read_at + PEEK_LIFE)
		return true;
	if (!link->peek->awaited)
		outbox_send(&engine->outbox, (struct message){ .type = MESSAGE_READ_UNMANAGED,
							       .index = link->info.index });
	link->peek->awaited = true;
	return false;
}

/* Clears the copy. */
static json_t *writes_of(struct port *copy)
{
	json_t *writes = report_pending_writes(copy);
	json_t *later =
		port_preview_take_over(copy, engine_now()) ? report_pending_writes(copy) : NULL;

	json_array_extend(writes, later);
	json_decref(later);
	port_clear(copy);
	return writes;
}

static json_t *preview_new(const struct engine *engine, const struct link *link,
			   const struct port_policy *policy)
{
	const struct unmanaged_read *peek = link->peek;
	struct port port;

	port_init(&port,
		  &(struct port_setup){ .link = &link->info,
					.policy = policy,
					.host = &engine->host,
					.nic = peek ? &peek->state : NULL,
					.saved = peek && peek->remembered ? &peek->saved : NULL,
					.recorded = true },
		  engine_now());
	port_conclude(&port, engine_now());
	return writes_of(&port);
}

static json_t *preview_running(const struct port *running, const struct port_policy *policy)
{
	struct port port;

	port_preview(&port, running, policy, engine_now());
	return writes_of(&port);
}

/* False if the link's NIC has yet to be read. */
static bool preview(struct engine *engine, const struct config *config, size_t position,
		    json_t *ports)
{
	struct link *link = engine->links.slot[position].value;
	const struct engine_port *managed = engine_port_at(engine, position);
	struct port_policy policy;
	bool taken = link_policy(engine, config, link, &policy);
	bool ready = managed || !taken || !link->info.can_dcb || has_peek(engine, link);
	const char *change = !taken					    ? "dropped"
			     : !managed					    ? "new"
			     : policy_equal(&policy, &managed->port.policy) ? "none"
									    : "policy";

	if (ready && (taken || managed))
		json_array_append_new(
			ports, json_pack("{so ss so}", "name", report_string(link->info.name),
					 "change", change, "writes",
					 !taken	   ? json_array()
					 : managed ? preview_running(&managed->port, &policy)
						   : preview_new(engine, link, &policy)));
	if (taken)
		policy_clear(&policy);
	return ready;
}

void dry_run(struct engine *engine, struct client *client)
{
	struct config config = { 0 };
	struct config_error error;
	json_t *ports = json_array();
	bool valid = engine_read_policy(engine, MESSAGE_OPEN_POLICY, &config, &error);
	bool ready = true;

	for (size_t i = 0; valid && i < engine->links.count; i++)
		ready &= preview(engine, &config, i, ports);
	if (!valid)
		client_fail(client, "policy", "%s", error.message);
	else if (!ready)
		client_fail(client, "again",
			    "a NIC that the policy would take is being read; ask again");
	else
		client_reply(client, json_pack("{sb sO}", "reloaded", false, "ports", ports));
	json_decref(ports);
	config_clear(&config);
}
