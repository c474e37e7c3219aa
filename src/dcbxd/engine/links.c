#include "dcbxd/engine/links.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "core/host/bond.h"
#include "dcbxd/common/selection.h"
#include "report/json.h"

void engine_read_host(struct engine *engine)
{
	struct host_info *host = &engine->host_info;
	struct utsname system;

	uname(&system);
	set_string(host->name, sizeof(host->name), system.nodename);
	snprintf(host->description, sizeof(host->description), "%s %s %s, " PACKAGE_STRING,
		 system.sysname, system.release, system.machine);
}

struct engine_port *engine_port_at(const struct engine *engine, size_t position)
{
	struct engine_port *managed = link_at(engine, position)->managed;

	return managed && managed->running ? managed : NULL;
}

struct port_query link_query(const struct engine *engine, const struct link_info *info)
{
	const struct link *bond = info->bonded ? u64map_find(&engine->links, info->master) : NULL;

	return selection_query(engine->options, info, bond ? bond->info.name : NULL);
}

json_t *link_functions(const struct engine *engine, const struct link_info *port)
{
	json_t *list = json_array();

	for (size_t i = 0; i < engine->links.count; i++) {
		if (link_is_vf_of(&link_at(engine, i)->info, port))
			json_array_append_new(list, report_function(&link_at(engine, i)->info));
	}
	return list;
}

bool link_own_policy(const struct engine *engine, const struct config *config,
		     const struct link *link, struct port_policy *policy)
{
	struct port_query query = link_query(engine, &link->info);

	return selection_resolve(engine->options, config, &query, policy);
}

uint32_t link_bond_mtu(const struct engine *engine, const struct config *config,
		       const struct link_info *info)
{
	uint32_t largest = 0;

	for (size_t i = 0; info->bonded && i < engine->links.count; i++) {
		const struct link *other = link_at(engine, i);
		struct port_policy policy;

		if (other->info.index == info->index || !other->info.bonded ||
		    other->info.master != info->master ||
		    !link_own_policy(engine, config, other, &policy))
			continue;
		largest = bond_mtu_add(largest, &policy);
		policy_clear(&policy);
	}
	return largest;
}

bool link_policy(const struct engine *engine, const struct config *config, const struct link *link,
		 struct port_policy *policy)
{
	if (!link_own_policy(engine, config, link, policy))
		return false;
	bond_share_mtu(policy, link_bond_mtu(engine, config, &link->info));
	return true;
}

bool links_attaching(const struct engine *engine)
{
	for (size_t i = 0; i < engine->links.count; i++) {
		const struct engine_port *managed = link_at(engine, i)->managed;

		if (managed && !managed->running && !managed->attach_error)
			return true;
	}
	return false;
}

void link_forget_reading(struct link *link)
{
	if (link->reading) {
		nic_clear(&link->reading->state);
		saved_state_clear(&link->reading->memory.saved);
	}
	free(link->reading);
	link->reading = NULL;
}

/* A port tells its first events while it is still being made. */
const char *engine_port_name(const struct engine_port *managed)
{
	const struct link *link = u64map_find(&managed->engine->links, managed->index);

	return link->info.name;
}

void engine_port_ask(const struct engine_port *managed, enum message_type type)
{
	outbox_send(&managed->engine->outbox,
		    (struct message){ (uint8_t)type, managed->index, managed->serial });
}

void engine_port_touch(struct engine_port *managed)
{
	if (!managed->dirty)
		TAILQ_INSERT_TAIL(&managed->engine->dirty, managed, next_dirty);
	managed->dirty = true;
	event_active(managed->engine->after_input, EV_TIMEOUT, 0);
}
