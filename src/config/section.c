#include "config/section.h"

#include <stdlib.h>

#include "config/keys.h"
#include "util/alloc.h"

static void pack_tables(struct section *section, const struct section_values *values)
{
	const struct port_policy *policy = &values->values.policy;
	struct section_tables tables = { policy->local };
	bool any = tables.local.has[FEATURE_ETS] || tables.local.app.entry;

	if (policy->has_rates)
		tables.rates = copy_block(&policy->rates, sizeof(policy->rates));
	if (policy->buffer_mode == BUFFERS_BY_HAND)
		tables.buffers = copy_block(&policy->buffers, sizeof(policy->buffers));
	for_each_priority(p) {
		tables.app_lists[p] = values->app_lists[p];
		any |= tables.app_lists[p] != 0;
	}
	if (any || tables.rates || tables.buffers)
		section->tables = copy_block(&tables, sizeof(tables));
}

#define PORT_FIELD(field) offsetof(struct port_values, field)

static bool key_sets_up(const struct key *key)
{
	static const size_t others[] = { PORT_FIELD(driver),
					 PORT_FIELD(virtual),
					 PORT_FIELD(policy.enabled),
					 PORT_FIELD(policy.role),
					 PORT_FIELD(policy.storm_time),
					 PORT_FIELD(policy.storm_rate) };

	for (size_t i = 0; i < COUNT_OF(others); i++) {
		if (key->offset == others[i])
			return false;
	}
	return key->type != KEY_FINDINGS && key->scope != SCOPE_EXPECT &&
	       key->scope != SCOPE_LIMITS;
}

void section_pack(struct section *section, const struct section_values *values)
{
	const struct port_values *port = &values->values;
	struct key_walk walk = { 0 };
	size_t len = 0;

	section->driver = *port->driver ? copy_string(port->driver) : NULL;
	section->virtual = port->virtual;
	section->plain = !port->policy.dcbx;
	section->has_roce = port->policy.roce.given;
	section->has_expect = port->policy.expect.given;
	section->given = values->given;
	for_each_key(key, &walk) {
		if (!key_set_has(&values->given, walk.index))
			continue;
		section->keys = resize(section->keys, len + key->size, 1);
		memcpy(section->keys + len, (const char *)port + key->offset, key->size);
		len += key->size;
		section->sets_up |= key_sets_up(key);
	}
	pack_tables(section, values);
	section->sets_up |= section->has_roce || section->tables;
}

/* A later list replaces the earlier one, and takes its protocols away from other priorities. */
static void merge_apps(struct dcb_values *merged, const struct section_tables *tables)
{
	struct app_set kept = { 0 };

	for_each_priority(p)
		merged->has[FEATURE_APP] |= tables->app_lists[p] != 0;
	for_each_app(e, &merged->app) {
		if (!(tables->app_lists[e->priority] & app_list_bit(*e)))
			app_set_add(&kept, *e);
	}
	app_set_copy(&merged->app, &tables->local.app);
	app_set_fill(&merged->app, &kept);
	app_set_clear(&kept);
}

/* The classes and the buffers are replaced whole. */
static void merge_tables(struct port_policy *merged, const struct section_tables *tables)
{
	if (tables->local.has[FEATURE_ETS]) {
		values_take(&merged->local, &tables->local, FEATURE_ETS);
		merged->has_rates = tables->rates;
		merged->rates = tables->rates ? *tables->rates : (struct rates){ 0 };
	}
	if (tables->buffers) {
		merged->buffer_mode = BUFFERS_BY_HAND;
		merged->buffers = *tables->buffers;
	}
	merge_apps(&merged->local, tables);
}

/* A finding that a later section lists leaves the other two lists. */
static void make_way_for(struct port_policy *merged, const uint8_t *list)
{
	struct finding_set listed;

	memcpy(&listed, list, sizeof(listed));
	for (enum treatment t = 0; t < TREATMENT_COUNT; t++) {
		for (size_t i = 0; i < sizeof(listed.octet); i++)
			merged->treated[t].octet[i] &= (uint8_t)~listed.octet[i];
	}
}

void section_merge(struct port_values *merged, const struct section *section)
{
	const uint8_t *value = section->keys;
	struct key_walk walk = { 0 };

	for_each_key(key, &walk) {
		if (!key_set_has(&section->given, walk.index))
			continue;
		if (key->type == KEY_FINDINGS)
			make_way_for(&merged->policy, value);
		memcpy((char *)merged + key->offset, value, key->size);
		value += key->size;
		if (key->marks)
			*((bool *)merged + key->marks) = true;
	}
	merged->policy.roce.given |= section->has_roce;
	merged->policy.expect.given |= section->has_expect;
	if (section->tables)
		merge_tables(&merged->policy, section->tables);
}

static bool patterns_equal(const char *a, const char *b)
{
	for (; *a && strcmp(a, b) == 0; b += strlen(b) + 1)
		a += strlen(a) + 1;
	return !*a && !*b;
}

static bool same_keys_given(const struct section *a, const struct section *b)
{
	return memcmp(&a->given, &b->given, sizeof(a->given)) == 0 && !a->tables == !b->tables &&
	       (!a->tables || memcmp(a->tables->app_lists, b->tables->app_lists,
				     sizeof(a->tables->app_lists)) == 0);
}

bool section_equal(const struct section *a, const struct section *b)
{
	struct port_values of_a = { .policy = policy_default() };
	struct port_values of_b = { .policy = policy_default() };
	bool equal;

	section_merge(&of_a, a);
	section_merge(&of_b, b);
	equal = patterns_equal(a->patterns, b->patterns) && same_keys_given(a, b) &&
		strcmp(of_a.driver, of_b.driver) == 0 && of_a.virtual == of_b.virtual &&
		of_a.willing == of_b.willing && policy_equal(&of_a.policy, &of_b.policy);
	policy_clear(&of_a.policy);
	policy_clear(&of_b.policy);
	return equal;
}

bool section_only_observes(const struct section *section)
{
	struct key_walk walk = { 0 };

	for_each_key(key, &walk) {
		bool is_observe =
			key->scope == SCOPE_PORT && key->offset == PORT_FIELD(policy.observe);

		if (key_set_has(&section->given, walk.index) != is_observe)
			return false;
	}
	return *section->keys && patterns_equal(section->patterns, "*\0") && !section->tables &&
	       !section->has_roce && !section->has_expect;
}

void section_clear(struct section *section)
{
	if (section->tables) {
		values_clear(&section->tables->local);
		free(section->tables->rates);
		free(section->tables->buffers);
	}
	free(section->tables);
	free(section->keys);
	free(section->driver);
	free(section->patterns);
}
