#include "dcbxd/engine/ports.h"

#include <stdlib.h>

#include "dcbxd/engine/engine_port.h"
#include "dcbxd/engine/memory.h"
#include "dcbxd/engine/recording.h"
#include "dcbxd/engine/wires.h"
#include "record/notes.h"
#include "util/alloc.h"

#define UNMATCHED "no longer matches the policy; the NIC is left as it is"

static void release(struct link *link, bool say_goodbye, const char *why)
{
	if (!link->managed)
		return;
	if (why && link->managed->running)
		log_line(link->managed->engine->log, LEVEL_INFO, "%s: %s",
			 text_escaped(link->info.name).s, why);
	engine_port_free(link->managed, say_goodbye);
	link->managed = NULL;
}

static bool give_policy(struct engine *engine, struct link *link, const struct port_policy *policy,
			bool reloaded)
{
	struct engine_port *managed = link->managed;
	bool changed = !policy_equal(policy, port_policy(managed->port));

	if (!changed && !reloaded)
		return false;
	recording_note(managed, note_reload(changed, policy->observe,
					    link_bond_mtu(engine, &engine->config, &link->info)));
	port_set_policy(managed->port, policy, clock_now());
	engine_port_touch(managed);
	return changed;
}

/* Applies the policy to the link again. Returns whether that has changed anything. */
static bool reconsider(struct engine *engine, struct link *link, bool reloaded)
{
	uint32_t leader = wire_leader(engine, &engine->config, link);
	struct port_policy policy;
	bool changed;

	if (link->info.leader != leader)
		release(link, true,
			"another function now sends LLDP on its cable, so negotiation starts "
			"again");
	wire_follow(link, leader);
	changed = !link->managed;
	if (!link_policy(engine, &engine->config, link, &policy)) {
		release(link, true, UNMATCHED);
		roster_review_link(engine, link);
		return !changed;
	}
	if (!link->managed) {
		link->managed = engine_port_new(engine, link->info.index);
		intent_note_links(&engine->intent);
	} else if (link->managed->running) {
		changed = give_policy(engine, link, &policy, reloaded);
	}
	policy_clear(&policy);
	roster_review_link(engine, link);
	return changed;
}

static bool reconsider_all(struct engine *engine, bool reloaded)
{
	bool changed = false;

	for (size_t i = 0; i < engine->links.count; i++)
		changed |= reconsider(engine, link_at(engine, i), reloaded);
	roster_review_absent(engine);
	intent_note_links(&engine->intent);
	return changed;
}

void ports_retry(struct engine *engine)
{
	if (wires_review(engine))
		reconsider_all(engine, false);
	for (size_t i = 0; i < engine->links.count; i++) {
		struct engine_port *managed = link_at(engine, i)->managed;

		if (managed && managed->attach_error)
			engine_port_retry(managed);
		else if (managed && (managed->save_error || managed->keep_error))
			memory_save(managed);
	}
}

bool ports_reconsider(struct engine *engine)
{
	bool changed = reconsider_all(engine, true);

	ports_retry(engine);
	return changed;
}

static void tell_port(struct engine *engine, struct link *link)
{
	struct engine_port *managed = link->managed;
	const struct link_info *before =
		managed && managed->running ? port_link(managed->port) : NULL;

	if (!before)
		return;
	/* Its address is its identity. Only a veth's can change, or an index be used again. */
	if (mac_compare(before->mac, link->info.mac) != 0 ||
	    before->can_dcb != link->info.can_dcb ||
	    link_is_vf(before) != link_is_vf(&link->info)) {
		release(link, true,
			"its address or driver has changed, so negotiation starts again");
		return;
	}
	if (before->up != link->info.up || before->mtu != link->info.mtu ||
	    before->disabled != link->info.disabled ||
	    before->carrier_downs != link->info.carrier_downs)
		recording_note(managed, note_link(&link->info, port_loses_link_by_own_write(
								       managed->port, &link->info,
								       clock_now())));
	port_set_link(managed->port, &link->info, clock_now());
	port_set_address(managed->port, address_for(&engine->addresses, &link->info));
	engine_port_touch(managed);
}

static bool is_selected(const struct engine *engine, const struct link *link)
{
	struct port_policy policy;
	bool selected = link_own_policy(engine, &engine->config, link, &policy);

	if (selected)
		policy_clear(&policy);
	return selected;
}

void ports_take_link(struct engine *engine, const struct link_info *info)
{
	struct link *link = u64map_find(&engine->links, info->index);
	bool renamed = !link || strcmp(link->info.name, info->name) != 0;
	bool joined_or_left = (link && link->info.bonded) != info->bonded;
	uint32_t leader;

	if (!link) {
		link = allocate(sizeof(*link));
		u64map_insert(&engine->links, info->index, link);
	}
	leader = link->info.leader;
	link->info = *info;
	link->can_dcb = info->can_dcb;
	wire_follow(link, leader);
	link->in_dump = true;
	if (renamed || joined_or_left)
		intent_note_links(&engine->intent);
	roster_note_link(engine, link);
	/* A port that is about to leave says goodbye under the name that it had. */
	if ((renamed || joined_or_left) && !engine->dumping && !is_selected(engine, link))
		release(link, true, UNMATCHED);
	tell_port(engine, link);
	/* In a dump a member may come before its bond. */
	if (engine->dumping)
		return;
	if (joined_or_left ||
	    (renamed && (info->kind == LINK_BOND || info->bonded || wire_is_shared(engine, info))))
		reconsider_all(engine, false);
	else
		reconsider(engine, link, false);
}

static void forget(struct engine *engine, struct link *link)
{
	u64map_remove(&engine->links, link->info.index);
	link_forget_reading(link);
	free(link);
}

void ports_take_link_gone(struct engine *engine, uint32_t index, bool moved)
{
	struct link *link = u64map_find(&engine->links, index);
	bool shared;

	if (!link)
		return;
	roster_keep_state(link);
	release(link, false, NULL);
	roster_note_departure(engine, link, moved);
	intent_note_links(&engine->intent);
	shared = wire_is_shared(engine, &link->info);
	forget(engine, link);
	if (shared)
		reconsider_all(engine, false);
}

void ports_begin_dump(struct engine *engine)
{
	engine->dumping = true;
	for (size_t i = 0; i < engine->links.count; i++)
		link_at(engine, i)->in_dump = false;
}

static void warn_of_unused_names(const struct engine *engine)
{
	for (size_t n = 0; n < engine->options->port_count; n++) {
		const char *name = engine->options->ports[n];
		const struct link *link = NULL;

		for (size_t i = 0; !link && i < engine->links.count; i++) {
			if (strcmp(link_at(engine, i)->info.name, name) == 0)
				link = link_at(engine, i);
		}
		if (!link || (!link->managed && link->info.kind != LINK_BOND))
			log_line(engine->log, LEVEL_WARNING, "%s: %s", text_escaped(name).s,
				 link ? "no section of the policy enables this port"
				      : "there is no such Ethernet interface yet");
	}
}

void ports_end_dump(struct engine *engine, bool complete)
{
	engine->dumping = false;
	for (size_t i = engine->links.count; complete && i-- > 0;) {
		if (!link_at(engine, i)->in_dump)
			ports_take_link_gone(engine, link_at(engine, i)->info.index, false);
	}
	reconsider_all(engine, false);
	roster_seek_absent(engine);
	if (engine->dumped)
		return;
	engine->dumped = true;
	warn_of_unused_names(engine);
	outbox_send(&engine->outbox, (struct message){ .type = MESSAGE_SYNC });
}

void ports_take_addresses(struct engine *engine, struct bytes addresses)
{
	struct address_list *list = &engine->addresses;

	list->count = addresses.len / sizeof(*list->address);
	list->address = resize(list->address, list->count, sizeof(*list->address));
	memcpy(list->address, addresses.data, list->count * sizeof(*list->address));
	for (size_t i = 0; i < engine->links.count; i++) {
		struct engine_port *managed = engine_port_at(engine, i);

		if (!managed)
			continue;
		port_set_address(managed->port, address_for(list, port_link(managed->port)));
		engine_port_touch(managed);
	}
}

void ports_clear(struct engine *engine)
{
	for (size_t i = 0; i < engine->links.count; i++) {
		roster_keep_state(link_at(engine, i));
		release(link_at(engine, i), engine->say_goodbye, NULL);
		link_forget_reading(link_at(engine, i));
		free(link_at(engine, i));
	}
	u64map_clear(&engine->links);
}
