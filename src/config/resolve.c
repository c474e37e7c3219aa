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

	return query->named || (link->kind == LINK_PHYSICAL && link->can_dcb) ||
	       (link->kind == LINK_VETH && section->values.virtual);
}

static bool matches(const struct section *section, const struct port_query *query)
{
	enum match own = match_name(section->patterns, query->link->name);
	enum match bond = match_name(section->patterns, query->bond);
	const char *driver = section->values.driver;

	if (*driver && fnmatch(driver, query->link->driver, 0) != 0)
		return false;
	if (own == MATCH_EXACT || bond == MATCH_EXACT)
		return true;
	return (own == MATCH_GLOB || bond == MATCH_GLOB) && glob_takes(section, query);
}

/* A later list replaces the earlier one, and takes its protocols away from other priorities. */
static void merge_apps(struct app_set *merged, const struct section *section)
{
	struct app_set kept = { 0 };

	for_each_app(e, merged) {
		if (!(section->app_lists[e->priority] & app_list_bit(*e)))
			app_set_add(&kept, *e);
	}
	app_set_copy(merged, &section->values.policy.local.app);
	app_set_fill(merged, &kept);
	app_set_clear(&kept);
}

/* These are replaced whole. */
static void merge_tables(struct port_policy *merged, const struct port_policy *given)
{
	if (given->local.has[FEATURE_ETS]) {
		values_take(&merged->local, &given->local, FEATURE_ETS);
		merged->has_rates = given->has_rates;
		merged->rates = given->rates;
	}
	if (given->buffer_mode == BUFFERS_BY_HAND) {
		merged->buffer_mode = BUFFERS_BY_HAND;
		merged->buffers = given->buffers;
	}
	merged->roce.given |= given->roce.given;
}

static void merge(struct port_values *merged, const struct section *section)
{
	struct key_walk walk = { 0 };

	for_each_key(key, &walk) {
		if (!key_set_has(&section->given, walk.index))
			continue;
		memcpy((char *)merged + key->offset, (const char *)&section->values + key->offset,
		       key->size);
		if (key->marks)
			*((bool *)merged + key->marks) = true;
	}
	merge_tables(&merged->policy, &section->values.policy);
	for_each_priority(p)
		merged->policy.local.has[FEATURE_APP] |= section->app_lists[p] != 0;
	merge_apps(&merged->policy.local.app, section);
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
			merge(&merged, &config->sections[i]);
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
	*policy = merged.policy;
	return true;
}
