#include "dcbxd/engine/intent.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "dcbxd/engine/engine.h"
#include "report/json.h"
#include "util/alloc.h"

#define DEPARTED_MAX 1024
/* A policy that is shared by many kinds of host may have thousands of sections for the others. */
#define UNMATCHED_LISTED_MAX 32

struct departed {
	char name[LINK_NAME_SIZE], bond[LINK_NAME_SIZE], role[ROLE_SIZE];
	struct mac mac;
	enum departure how;
	bool accepted;
	bool in_pod;  /* a function that has gone where functions are meant to go */
	bool counted; /* by the 'ports' that its section expects */
};

void intent_note_links(struct intent *intent)
{
	json_decref(intent->of_sections);
	intent->of_sections = NULL;
}

void intent_note_departure(struct intent *intent, const struct port_view *port, const char *bond,
			   enum departure how)
{
	struct departed gone = { .mac = port->self.link->mac,
				 how,
				 policy_treats(port->self.policy, FINDING_PORT_MISSING,
					       TREAT_IGNORE),
				 how == DEPARTED_MOVED && port->self.link->kind == LINK_FUNCTION,
				 port->self.policy->expect.ports > 0 };

	if (intent->departed_count == DEPARTED_MAX)
		return;
	memcpy(gone.name, port->self.link->name, sizeof(gone.name));
	memcpy(gone.role, port->self.policy->role, sizeof(gone.role));
	set_string(gone.bond, sizeof(gone.bond), bond ? bond : "");
	intent->departed = resize(intent->departed, intent->departed_count + 1, sizeof(gone));
	intent->departed[intent->departed_count++] = gone;
}

/* A NIC whose driver was reloaded may come back under another name, but with its address. */
void intent_note_arrival(struct intent *intent, const struct link_info *link)
{
	for (size_t i = intent->departed_count; i-- > 0;) {
		struct departed *gone = &intent->departed[i];

		if (strcmp(gone->name, link->name) == 0 || mac_compare(gone->mac, link->mac) == 0)
			*gone = intent->departed[--intent->departed_count];
	}
	intent_note_links(intent);
}

void intent_forgive(struct intent *intent)
{
	for (size_t i = intent->departed_count; i-- > 0;) {
		if (!intent->departed[i].in_pod)
			intent->departed[i] = intent->departed[--intent->departed_count];
	}
	intent_note_links(intent);
}

void intent_clear(struct intent *intent)
{
	intent_note_links(intent);
	free(intent->departed);
}

static json_t *add_finding(json_t *list, struct finding finding, const char *about,
			   const char *role, bool accepted)
{
	json_t *json;

	finding.accepted = accepted;
	json = report_finding(&finding);
	put(json, "port", report_string(about));
	put(json, "role", report_string(*role ? role : NULL));
	json_array_append_new(list, json);
	return json;
}

static bool has_departed(const struct intent *intent, const char *pattern)
{
	for (size_t i = 0; i < intent->departed_count; i++) {
		const struct departed *gone = &intent->departed[i];

		if (fnmatch(pattern, gone->name, 0) == 0 || strcmp(pattern, gone->bond) == 0)
			return true;
	}
	return false;
}

static bool link_is_named(const struct engine *engine, const char *name)
{
	for (size_t i = 0; i < engine->links.count; i++) {
		const struct link *link = engine->links.slot[i].value;

		if (strcmp(link->info.name, name) == 0)
			return true;
	}
	return false;
}

struct census {
	size_t matched, managed;
	bool lost; /* a port that it would match has departed */
	struct text title;
};

static struct census take_census(const struct engine *engine, size_t section)
{
	struct census census = { 0 };

	for (size_t i = 0; i < engine->links.count; i++) {
		const struct link *link = engine->links.slot[i].value;
		struct port_query query = link_query(engine, &link->info);

		if (!config_section_takes(&engine->config, section, &query))
			continue;
		census.matched++;
		census.managed += link->managed != NULL;
	}
	for (const char *name = config_section_names(&engine->config, section); *name;
	     name += strlen(name) + 1) {
		text_add(&census.title, "%s%s", census.title.len ? " " : "", name);
		census.lost |= has_departed(&engine->intent, name);
	}
	return census;
}

/* One glob of several may well match nothing, as in "ens* enp*". An exact name is meant. */
static void judge_names(const struct engine *engine, size_t section,
			const struct port_policy *policy, json_t *list)
{
	for (const char *name = config_section_names(&engine->config, section); *name;
	     name += strlen(name) + 1) {
		if (!strpbrk(name, "*?[") && !link_is_named(engine, name) &&
		    !has_departed(&engine->intent, name))
			add_finding(list, finding_never_matched(name), name, policy->role,
				    policy_treats(policy, FINDING_PORT_MISSING, TREAT_IGNORE));
	}
}

static void judge_section(const struct engine *engine, size_t section, json_t *list)
{
	struct port_policy policy = config_section_policy(&engine->config, section);
	struct census census = take_census(engine, section);
	bool accepted = policy_treats(&policy, FINDING_PORT_MISSING, TREAT_IGNORE);
	bool listable = policy.enabled && (json_array_size(list) < UNMATCHED_LISTED_MAX);

	if (census.managed < policy.expect.ports) {
		struct finding few =
			finding_too_few_ports(census.title.s, census.managed, policy.expect.ports);

		few.cause = census.lost ? few.id : FINDING_NONE;
		add_finding(list, few, census.title.s, policy.role, accepted);
	} else if (listable && census.matched == 0 && !census.lost) {
		add_finding(list, finding_never_matched(census.title.s), census.title.s,
			    policy.role, accepted);
	} else if (listable) {
		judge_names(engine, section, &policy, list);
	}
	policy_clear(&policy);
}

static void add_unmanaged(const struct engine *engine, json_t *list)
{
	for (size_t i = 0; i < engine->links.count; i++) {
		const struct link *link = engine->links.slot[i].value;
		struct port_policy policy;

		if (!link->managed || !link->managed->attach_error ||
		    !link_policy(engine, &engine->config, link, &policy))
			continue;
		add_finding(list,
			    finding_port_unmanaged(link->info.name, link->managed->attach_error),
			    link->info.name, policy.role,
			    policy_treats(&policy, FINDING_PORT_UNMANAGED, TREAT_IGNORE));
		policy_clear(&policy);
	}
}

static bool policy_names(const struct config *config, const char *port)
{
	for (size_t i = 0; i < config->section_count; i++) {
		for (const char *name = config_section_names(config, i); *name;
		     name += strlen(name) + 1) {
			if (strcmp(name, port) == 0)
				return true;
		}
	}
	return false;
}

static void add_departed(const struct engine *engine, json_t *list)
{
	for (size_t i = 0; i < engine->intent.departed_count; i++) {
		const struct departed *gone = &engine->intent.departed[i];
		bool required;

		if (gone->in_pod)
			continue;
		required = gone->counted || policy_names(&engine->config, gone->name);
		put(add_finding(list, finding_port_departed(gone->name, gone->how, required),
				gone->name, gone->role, gone->accepted),
		    "bond", report_string(gone->bond[0] ? gone->bond : NULL));
	}
}

json_t *intent_findings(struct engine *engine)
{
	struct intent *intent = &engine->intent;
	msec_t stall = heartbeat_stall(&engine->heartbeat, engine_now());
	json_t *list = json_array();

	if (stall)
		add_finding(list, finding_agent_stalled(stall), NULL, "", false);
	add_unmanaged(engine, list);
	add_departed(engine, list);
	if (!intent->of_sections) {
		intent->of_sections = json_array();
		for (size_t i = 0; i < engine->config.section_count; i++)
			judge_section(engine, i, intent->of_sections);
	}
	json_array_extend(list, intent->of_sections);
	return list;
}
