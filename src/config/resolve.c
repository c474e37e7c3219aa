/* Which sections match a port, and the one policy that they add up to. */
#include <fnmatch.h>

#include "config/keys.h"

enum match { MATCH_NONE, MATCH_GLOB, MATCH_EXACT };

static enum match match_name(const char *patterns, const char *name)
{
	enum match best = MATCH_NONE;

	for (const char *pattern = patterns; name && *pattern; pattern += strlen(pattern) + 1) {
		if (strcmp(pattern, name) == 0)
			return MATCH_EXACT;
		if (fnmatch(pattern, name, 0) == 0)
			best = MATCH_GLOB;
	}
	return best;
}

static bool glob_takes(const struct section *section, const struct port_query *query)
{
	const struct link_info *link = query->link;

	return query->named ||
	       (link->kind == LINK_PHYSICAL &&
		(link->can_dcb || link->has_roce || section->plain)) ||
	       (link->kind == LINK_VETH && section->virtual);
}

/* "mlx5" is how people say mlx5_core, and "bnxt" bnxt_en. */
static bool driver_matches(const char *pattern, const char *driver)
{
	return fnmatch(pattern, driver, 0) == 0 ||
	       (strncmp(driver, pattern, strlen(pattern)) == 0 && driver[strlen(pattern)] == '_');
}

static bool matches(const struct section *section, const struct port_query *query)
{
	enum match own = match_name(section->patterns, query->link->name);
	enum match bond = match_name(section->patterns, query->bond);

	if (section->driver && !driver_matches(section->driver, query->link->driver))
		return false;
	if (own == MATCH_EXACT || bond == MATCH_EXACT)
		return true;
	return (own == MATCH_GLOB || bond == MATCH_GLOB) && glob_takes(section, query);
}

/* The packaged main file only observes, which is a default and not the operator's choice. */
static bool main_file_is_default(const struct config *config)
{
	return config->has_main_file && config->first_file_sections == 1 &&
	       section_only_observes(config->sections);
}

static bool main_file_gives_way(const struct config *config, const struct port_query *query)
{
	for (size_t i = 1; config->first_file_sections == 1 && i < config->section_count; i++) {
		if (config->sections[i].sets_up && matches(&config->sections[i], query))
			return main_file_is_default(config);
	}
	return false;
}

bool config_resolve(const struct config *config, const struct port_query *query,
		    struct port_policy *policy)
{
	struct port_values merged = { .willing = true, .policy = policy_default() };
	bool matched = false;

	if (query->link->kind == LINK_BOND)
		return false;
	for (size_t i = main_file_gives_way(config, query); i < config->section_count; i++) {
		if (matches(&config->sections[i], query)) {
			section_merge(&merged, &config->sections[i]);
			matched = true;
		}
	}
	if (!matched || !merged.policy.enabled) {
		policy_clear(&merged.policy);
		return false;
	}
	for_each_feature(f) {
		if (!merged.own_willing[f])
			merged.policy.willing[f] = merged.willing;
	}
	if (merged.policy.profile == PROFILE_LOSSY && !merged.policy.roce.lossless_given)
		merged.policy.roce.lossless = false;
	*policy = merged.policy;
	return true;
}

bool config_same_sections(const struct config *a, const struct config *b)
{
	for (size_t i = 0; i < smaller(a->section_count, b->section_count); i++) {
		if (!section_equal(&a->sections[i], &b->sections[i]))
			return false;
	}
	return a->section_count == b->section_count &&
	       main_file_is_default(a) == main_file_is_default(b);
}

const char *config_section_names(const struct config *config, size_t index)
{
	return config->sections[index].patterns;
}

bool config_section_takes(const struct config *config, size_t index, const struct port_query *query)
{
	return query->link->kind != LINK_BOND && matches(&config->sections[index], query);
}

struct port_policy config_section_policy(const struct config *config, size_t index)
{
	struct port_values alone = { .policy = policy_default() };

	section_merge(&alone, &config->sections[index]);
	return alone.policy;
}

struct port_policy config_policy_for_name(const struct config *config, size_t index,
					  const char *name)
{
	const char *driver = config->sections[index].driver;
	struct link_info link = { .can_dcb = true };
	struct port_policy policy;

	if (strlen(name) >= sizeof(link.name))
		return config_section_policy(config, index);
	set_string(link.name, sizeof(link.name), name);
	set_string(link.driver, sizeof(link.driver), driver ? driver : "");
	if (config_resolve(config, &(struct port_query){ .link = &link }, &policy))
		return policy;
	policy = policy_default();
	policy.enabled = false;
	return policy;
}

const char *config_restart_key(const struct config *running, const struct config *read)
{
	const struct daemon_settings *a = &running->settings;
	const struct daemon_settings *b = &read->settings;
	const char *const keys[][3] = {
		{ "user", a->user, b->user },
		{ "control-group", a->control_group, b->control_group },
		{ "metrics-listen", a->metrics_listen, b->metrics_listen },
	};

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		if (strcmp(keys[i][1], keys[i][2]) != 0)
			return keys[i][0];
	}
	return NULL;
}
