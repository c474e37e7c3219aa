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

bool config_resolve(const struct config *config, const struct port_query *query,
		    struct port_policy *policy)
{
	struct port_values merged = { .willing = true, .policy = policy_default() };
	bool matched = false;

	if (query->link->kind == LINK_BOND)
		return false;
	for (size_t i = 0; i < config->section_count; i++) {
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
