#include "dcbxd/engine/intent.h"

#include "core/model/describe.h"
#include "dcbxd/engine/links.h"
#include "report/json.h"

/* A policy that is shared by many kinds of host may have thousands of sections for the others. */
#define UNMATCHED_LISTED_MAX 32

#define for_each_name(name, config, section) \
	for (const char *name = config_section_names(config, section); *(name); \
	     (name) += strlen(name) + 1)

static json_t *add_finding(json_t *list, struct finding finding, const char *about,
			   const struct port_policy *policy)
{
	bool usual = finding.accepted && !policy_treats(policy, finding.id, TREAT_WARN) &&
		     !policy_treats(policy, finding.id, TREAT_FAIL);
	json_t *json;

	finding_treat(&finding, policy);
	finding.accepted |= usual;
	json = report_finding(&finding);
	put(json, "port", report_string(about));
	put(json, "role", report_string(*policy->role ? policy->role : NULL));
	json_array_append_new(list, json);
	return json;
}

/* Adds a finding about dcbxd itself. Among the ports' policies, the strictest treatment wins. */
static void add_daemons_finding(const struct engine *engine, json_t *list, struct finding finding)
{
	struct port_policy strictest = { 0 };
	int said = -1;

	for (size_t i = 0; i < engine->roster.count; i++) {
		struct port_policy policy;

		if (!roster_policy(engine, engine->roster.entry[i], &policy))
			continue;
		for (int t = said + 1; t < TREATMENT_COUNT; t++)
			said = policy_treats(&policy, finding.id, (enum treatment)t) ? t : said;
		policy_clear(&policy);
	}
	if (said >= 0)
		finding_set_put(&strictest.treated[said], finding.id, true);
	add_finding(list, finding, NULL, &strictest);
}

static bool is_known_name(const struct engine *engine, const char *name)
{
	for (size_t i = 0; i < engine->links.count; i++) {
		const struct link *link = engine->links.slot[i].value;

		if (strcmp(link->info.name, name) == 0)
			return true;
	}
	for (size_t i = 0; i < engine->roster.count; i++) {
		const struct known_port *known = &engine->roster.entry[i]->known;

		if (strcmp(known->link.name, name) == 0 || strcmp(known->bond, name) == 0)
			return true;
	}
	return false;
}

struct census {
	size_t matched, present;
	bool lost; /* a port that it takes is missing, and that is an error */
	struct text title;
};

static bool absence_fails(const struct engine *engine, const struct roster_entry *entry)
{
	struct finding missing = { FINDING_PORT_MISSING, LEVEL_ERROR };
	struct port_policy policy;

	if (entry->presence == PORT_HERE || entry->presence == PORT_LENT || !entry->needed ||
	    !roster_policy(engine, entry, &policy))
		return false;
	finding_treat(&missing, &policy);
	policy_clear(&policy);
	return missing.severity == LEVEL_ERROR && !missing.accepted;
}

static struct census take_census(const struct engine *engine, size_t section)
{
	struct census census = { 0 };

	for (size_t i = 0; i < engine->links.count; i++) {
		const struct link *link = engine->links.slot[i].value;
		struct port_query query = link_query(engine, &link->info);

		if (!config_section_takes(&engine->config, section, &query))
			continue;
		census.matched++;
		census.present += link->managed != NULL;
	}
	for (size_t i = 0; i < engine->roster.count; i++) {
		const struct roster_entry *entry = engine->roster.entry[i];
		struct port_query query = roster_query(engine, entry);

		if (entry->presence == PORT_HERE ||
		    !config_section_takes(&engine->config, section, &query))
			continue;
		census.matched++;
		census.present += entry->presence == PORT_LENT;
		census.lost |= absence_fails(engine, entry);
	}
	for_each_name(name, &engine->config, section)
		text_add(&census.title, "%s%s", census.title.len ? " " : "", name);
	return census;
}

/* Adds a finding about a name, with the role and level that all sections give that name. */
static void add_for_name(const struct engine *engine, json_t *list, struct finding finding,
			 size_t section, const char *name, const char *about)
{
	struct port_policy policy = config_policy_for_name(&engine->config, section, name);

	if (policy.enabled || finding.severity == LEVEL_ERROR)
		add_finding(list, finding, about, &policy);
	policy_clear(&policy);
}

/* Reports each exact name that matches no port. A glob, as in "ens* enp*", may match nothing. */
static void judge_names(const struct engine *engine, size_t section, json_t *list)
{
	for_each_name(name, &engine->config, section) {
		if (!strpbrk(name, "*?[") && !is_known_name(engine, name))
			add_for_name(engine, list, finding_never_matched(name), section, name,
				     name);
	}
}

static void judge_section(const struct engine *engine, size_t section, json_t *list)
{
	const char *first = config_section_names(&engine->config, section);
	struct port_policy own = config_section_policy(&engine->config, section);
	struct census census = take_census(engine, section);
	bool listable = own.enabled && json_array_size(list) < UNMATCHED_LISTED_MAX;

	if (census.present < own.expect.ports) {
		struct finding few =
			finding_too_few_ports(census.title.s, census.present, own.expect.ports);

		few.cause = census.lost ? few.id : FINDING_NONE;
		add_for_name(engine, list, few, section, first, census.title.s);
	} else if (listable && census.matched == 0) {
		add_for_name(engine, list, finding_never_matched(census.title.s), section, first,
			     census.title.s);
	} else if (listable) {
		judge_names(engine, section, list);
	}
	policy_clear(&own);
}

/* Whether the host has a port that is meant for RoCE, or fails for the loss of one already. */
static bool roce_is_accounted_for(const struct engine *engine)
{
	bool found = false;

	for (size_t i = 0; !found && i < engine->roster.count; i++) {
		const struct roster_entry *entry = engine->roster.entry[i];
		struct port_policy policy;

		if (entry->presence == PORT_HERE
			    ? !link_policy(engine, &engine->config, entry->link, &policy)
			    : !roster_policy(engine, entry, &policy))
			continue;
		found = policy_manages_roce(&policy) &&
			(entry->presence == PORT_HERE || entry->presence == PORT_LENT ||
			 absence_fails(engine, entry));
		policy_clear(&policy);
	}
	return found;
}

/* Ports whose absence the policy ignores are optional. */
static bool demand_roce(const struct engine *engine, size_t section, const char *name, json_t *list)
{
	struct port_policy policy = config_policy_for_name(&engine->config, section, name);
	bool demands = policy.enabled && policy_manages_roce(&policy) &&
		       !policy_treats(&policy, FINDING_PORT_MISSING, TREAT_IGNORE);

	if (demands)
		add_finding(list, finding_no_roce_port(name), NULL, &policy);
	policy_clear(&policy);
	return demands;
}

/* If the command line names ports, the policy's other ports are not this daemon's concern. */
static bool section_demands_roce(const struct engine *engine, size_t section, json_t *list)
{
	const struct options *options = engine->options;
	struct port_policy own = config_section_policy(&engine->config, section);
	bool for_roce = policy_manages_roce(&own);

	policy_clear(&own);
	for (size_t i = 0; for_roce && i < options->port_count; i++) {
		if (demand_roce(engine, section, options->ports[i], list))
			return true;
	}
	for_each_name(name, &engine->config, section) {
		if (for_roce && options->port_count == 0 &&
		    demand_roce(engine, section, name, list))
			return true;
	}
	return false;
}

static json_t *judge_sections(const struct engine *engine)
{
	bool settled = roce_is_accounted_for(engine);
	json_t *list = json_array();

	for (size_t i = 0; !settled && i < engine->config.section_count; i++)
		settled = section_demands_roce(engine, i, list);
	for (size_t i = 0; i < engine->config.section_count; i++)
		judge_section(engine, i, list);
	return list;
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
			    link->info.name, &policy);
		policy_clear(&policy);
	}
}

static json_t *add_for_entry(json_t *list, struct finding finding, const struct known_port *known,
			     const struct port_policy *policy)
{
	json_t *json = add_finding(list, finding, known->link.name, policy);

	put(json, "mac", json_string(describe_mac(known->link.mac).s));
	put(json, "bond", report_string(*known->bond ? known->bond : NULL));
	return json;
}

/* In the shape of a port of `show`. */
static json_t *report_lent(const struct known_port *known, const struct port_policy *policy)
{
	return json_pack("{so so so so sb sO?}", "name", report_string(known->link.name), "role",
			 report_string(*policy->role ? policy->role : NULL), "driver",
			 report_string(known->link.driver), "bus", report_string(known->link.bus),
			 "dcbx", policy->dcbx, "roce", known->roce);
}

static void add_lent(json_t *list, const struct roster_entry *entry,
		     const struct port_policy *policy)
{
	const struct known_port *known = &entry->known;
	struct finding_set standing = roster_standing(entry);

	put(add_for_entry(list,
			  finding_port_lent(known->link.name,
					    known->roce || !policy_manages_roce(policy)),
			  known, policy),
	    "lent", report_lent(known, policy));
	if (roster_is_dark(entry))
		add_for_entry(list, finding_lent_without_carrier(known->link.name), known, policy);
	for_each_finding_id(id) {
		if (finding_set_has(&standing, id))
			add_for_entry(list, finding_lent_with(known->link.name, id), known, policy);
	}
}

static bool policy_names(const struct config *config, const char *port)
{
	for (size_t i = 0; i < config->section_count; i++) {
		for_each_name(name, config, i) {
			if (strcmp(name, port) == 0)
				return true;
		}
	}
	return false;
}

static void add_missing(const struct engine *engine, json_t *list, const struct roster_entry *entry,
			const struct port_policy *policy)
{
	const char *name = entry->known.link.name;
	bool required = policy->expect.ports > 0 || policy_names(&engine->config, name);

	add_for_entry(
		list,
		finding_port_missing(name, entry->link ? entry->link->info.name : NULL, required),
		&entry->known, policy);
}

static void add_absent(const struct engine *engine, json_t *list)
{
	for (size_t i = 0; i < engine->roster.count; i++) {
		const struct roster_entry *entry = engine->roster.entry[i];
		struct port_policy policy;

		if (entry->presence == PORT_HERE || !entry->needed ||
		    !roster_policy(engine, entry, &policy))
			continue;
		if (entry->presence == PORT_LENT)
			add_lent(list, entry, &policy);
		else
			add_missing(engine, list, entry, &policy);
		policy_clear(&policy);
	}
}

static void add_unsaved(const struct engine *engine, json_t *list)
{
	const char *folder = engine->options->persist_dir;
	unsigned error = engine->roster.save_error;

	for (size_t i = 0; !error && i < engine->links.count; i++) {
		const struct engine_port *managed = engine_port_at(engine, i);

		if (managed && managed->save_error)
			folder = engine->options->state_dir;
		if (managed)
			error = managed->save_error ? managed->save_error : managed->keep_error;
	}
	if (error)
		add_daemons_finding(engine, list, finding_state_unsaved(folder, error));
}

json_t *intent_findings(struct engine *engine)
{
	const struct reload *reload = &engine->reload;
	msec_t stall = heartbeat_stall(&engine->heartbeat, clock_now());
	json_t *list = json_array();

	if (stall)
		add_daemons_finding(engine, list, finding_agent_stalled(stall));
	add_unmanaged(engine, list);
	add_absent(engine, list);
	if (!engine->intent.of_sections)
		engine->intent.of_sections = judge_sections(engine);
	json_array_extend(list, engine->intent.of_sections);
	add_unsaved(engine, list);
	if (reload->stale)
		add_daemons_finding(engine, list,
				    finding_policy_stale(reload->stale, reload->stale_detail.s));
	return list;
}

json_t *intent_warnings(const struct config *config)
{
	json_t *list = json_array();

	for (size_t i = 0; i < config->warning_count; i++)
		json_array_append_new(list, json_string(config->warnings[i].message));
	return list;
}

static size_t count_taken(const struct engine *engine, const struct config *config, size_t section)
{
	size_t count = 0;

	for (size_t i = 0; i < engine->links.count; i++) {
		struct port_query query = link_query(engine, &link_at(engine, i)->info);

		count += config_section_takes(config, section, &query);
	}
	for (size_t i = 0; i < engine->roster.count; i++) {
		struct port_query query = roster_query(engine, engine->roster.entry[i]);

		count += engine->roster.entry[i]->presence == PORT_LENT &&
			 config_section_takes(config, section, &query);
	}
	return count;
}

static void foresee(json_t *list, struct finding finding)
{
	if (json_array_size(list) < UNMATCHED_LISTED_MAX)
		json_array_append_new(
			list, json_sprintf("%s: %s", finding_name(finding.id), finding.evidence.s));
}

static void foresee_section(const struct engine *engine, const struct config *config,
			    size_t section, json_t *list)
{
	struct port_policy own = config_section_policy(config, section);
	bool matters = own.enabled && !policy_treats(&own, FINDING_PORT_MISSING, TREAT_IGNORE);
	size_t count = count_taken(engine, config, section);

	if (matters && count && count < own.expect.ports)
		foresee(list, finding_too_few_ports(config_section_names(config, section), count,
						    own.expect.ports));
	for_each_name(name, config, section) {
		if (matters && (!count || (!strpbrk(name, "*?[") && !is_known_name(engine, name))))
			foresee(list, finding_never_matched(name));
	}
	policy_clear(&own);
}

json_t *intent_foresee(const struct engine *engine, const struct config *config)
{
	const char *key = config_restart_key(&engine->config, config);
	json_t *list = intent_warnings(config);

	if (key)
		foresee(list, finding_policy_stale(STALE_UNTIL_RESTART, key));
	for (size_t i = 0; i < config->section_count; i++)
		foresee_section(engine, config, i, list);
	return list;
}
