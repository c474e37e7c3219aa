#include "config/print.h"

#include "config/keys.h"
#include "core/findings/findings.h"
#include "core/model/describe.h"
#include "core/model/ets.h"
#include "core/protocol/roce.h"

#define COMMENT_WIDTH 78

struct printer {
	FILE *out;
	const char *margin;
	struct port_values values, defaults;
	bool all_keys;
	const char *opened; /* the subsection that has a line so far */
};

static void enter(struct printer *p, enum scope scope)
{
	const char *section = scope == SCOPE_PORT ? NULL : scope_info(scope)->name;

	if (p->opened && p->opened != section)
		fprintf(p->out, "%s    }\n", p->margin);
	if (section && p->opened != section)
		fprintf(p->out, "%s    %s {\n", p->margin, section);
	p->opened = section;
}

PRINTF_LIKE(3, 4) static void line(struct printer *p, enum scope scope, const char *format, ...)
{
	va_list args;

	enter(p, scope);
	fprintf(p->out, "%s%*s", p->margin, p->opened ? 8 : 4, "");
	va_start(args, format);
	vfprintf(p->out, format, args);
	va_end(args);
	fputc('\n', p->out);
}

/* Empty where the key has no value that could be written. */
static struct text key_value(const struct key *key, const struct port_values *values)
{
	const void *field = (const char *)values + key->offset;
	uint32_t number = 0;

	if (key->type == KEY_BOOL)
		return text_of("%s", *(const bool *)field ? "true" : "false");
	if (key->type == KEY_PRIORITIES) {
		number = key->size == 1 ? *(const uint8_t *)field : *(const uint32_t *)field;
		return number == UNSET ? (struct text){ 0 }
				       : text_of("{%s}", describe_priority_list(number).s);
	}
	if (key->type == KEY_FINDINGS)
		return describe_finding_set(*(const struct finding_set *)field);
	if (key->type == KEY_HOSTS)
		return far_addresses_fingerprint(field)
			       ? text_of("{%s}", describe_far_addresses(field).s)
			       : (struct text){ 0 };
	if (key->type == KEY_CHOICE)
		return text_of("%s", key->choices[*(const uint8_t *)field]);
	if (key->type == KEY_STRING || key->type == KEY_NAME)
		return *(const char *)field ? text_of("\"%s\"", text_escaped(field).s)
					    : (struct text){ 0 };
	if (key->type == KEY_NUMBER || key->type == KEY_RATE)
		memcpy(&number, field, sizeof(number));
	if (key->scope == SCOPE_EXPECT && !number)
		return (struct text){ 0 };
	if (key->type == KEY_RATE)
		return describe_rate(number);
	if (key->type == KEY_NUMBER && key->word && number == key->word_value)
		return text_of("%s", key->word);
	return key->type == KEY_NUMBER && number != UNSET ? text_of("%u", number)
							  : (struct text){ 0 };
}

static bool is_to_print(const struct printer *p, const struct key *key)
{
	bool differs = strcmp(key_value(key, &p->values).s, key_value(key, &p->defaults).s) != 0;

	/* Written out, the default of `buffers` would no longer give way to a cable length. */
	if (key->offset == offsetof(struct port_values, policy.buffer_mode))
		return differs || p->values.policy.buffer_mode_given ||
		       (p->all_keys && p->values.policy.setting[ITEM_CABLE] == UNSET);
	if (key->marks)
		return *((const bool *)&p->values + key->marks) ||
		       (p->all_keys && key->type == KEY_BOOL);
	return differs || (p->all_keys && key->offset >= offsetof(struct port_values, policy) &&
			   key->scope != SCOPE_ADVERTISE);
}

static void print_keys(struct printer *p, enum scope scope)
{
	struct key_walk walk = { 0 };

	for_each_key(key, &walk) {
		if (key->scope == scope && key_value(key, &p->values).len && is_to_print(p, key))
			line(p, scope, "%s = %s", key->name, key_value(key, &p->values).s);
	}
}

/* 0 is written too, since it lifts a limit. */
static struct text max_rate_key(const struct rates *rates, unsigned members)
{
	uint32_t mbit;

	if (!rates || !members)
		return (struct text){ 0 };
	mbit = rates->mbit[lowest_bit(members)];
	return text_of("  max-rate = %s", mbit ? describe_rate(mbit).s : "0");
}

static void print_classes(struct printer *p, const struct ets_tables *ets,
			  const struct rates *rates)
{
	for_each_class(tc) {
		unsigned members = ets_priorities_in(ets, tc);
		bool shares = ets->tc_tsa[tc] == TSA_ETS;
		const char *other =
			ets->tc_tsa[tc] == TSA_VENDOR ? "vendor = true" : "strict = true";

		if (members || shares)
			line(p, SCOPE_ETS, "class %u { priorities = {%s}  %s%s }", tc,
			     describe_priority_list(members).s,
			     shares ? text_of("bandwidth = %u", ets->tc_bw[tc]).s : other,
			     max_rate_key(rates, members).s);
	}
}

static void print_priority(struct printer *p, const struct app_set *set, uint8_t priority)
{
	const char *open_list = NULL;
	bool started = false;

	for_each_app(e, set) {
		const char *list = selector_name(e->selector, e->protocol);

		if (e->priority != priority)
			continue;
		if (!started) {
			enter(p, SCOPE_APP);
			fprintf(p->out, "%s        priority %u {", p->margin, priority);
		}
		started = true;
		if (strcmp(list, "default") == 0) {
			fputs(" default = true", p->out);
			continue;
		}
		fputs(list == open_list ? ", "
					: text_of("%s %s = {", open_list ? "} " : "", list).s,
		      p->out);
		fprintf(p->out, e->selector == SELECTOR_ETHERTYPE ? "0x%04x" : "%u", e->protocol);
		open_list = list;
	}
	if (started)
		fputs(open_list ? "} }\n" : " }\n", p->out);
}

static void print_apps(struct printer *p, const struct dcb_values *local)
{
	for_each_priority(priority)
		print_priority(p, &local->app, priority);
	if (local->has[FEATURE_APP] && local->app.count == 0)
		line(p, SCOPE_APP, "priority 0 { dscp = {} }");
}

static void print_buffers(struct printer *p, const struct buffers *buffers)
{
	for_each_class(i) {
		if (buffers->size[i] || buffer_priorities(buffers, i))
			line(p, SCOPE_PORT, "buffer %u { priorities = {%s}  size = %u }", i,
			     describe_priority_list(buffer_priorities(buffers, i)).s,
			     buffers->size[i]);
	}
}

/* Written out as keys these would no longer follow the switch, so they are comments. */
static void print_implied(FILE *out, const struct port_policy *policy)
{
	struct printer p = { .out = out, .margin = "#" };
	uint8_t pfc = (uint8_t)(policy->local.has[FEATURE_PFC] ? policy->local.pfc
							       : BIT(policy->roce.priority));
	struct roce roce = roce_locate(policy, &(struct app_set){ 0 }, pfc);
	struct dcb_values local = { 0 };

	roce_derive(&local, policy, roce);
	fprintf(out, "#    With RoCE on priority %u, unless the switch moves it, that comes to:\n",
		roce.priority);
	if (local.has[FEATURE_PFC])
		line(&p, SCOPE_PFC, "priorities = {%s}", describe_priority_list(local.pfc).s);
	if (local.has[FEATURE_ETS])
		print_classes(&p, &local.ets, NULL);
	print_apps(&p, &local);
	enter(&p, SCOPE_PORT);
	values_clear(&local);
}

static void print_section(FILE *out, const char *title, const char *driver,
			  const struct port_policy *policy, bool all_keys)
{
	struct printer p = { out,
			     "",
			     { .policy = *policy },
			     { .willing = true, .policy = policy_default() },
			     all_keys };

	p.values.willing = policy->willing[FEATURE_PFC];
	for_each_feature(f)
		p.values.own_willing[f] = policy->willing[f] != p.values.willing;
	fprintf(out, "port \"%s\" {\n", title);
	if (driver)
		line(&p, SCOPE_PORT, "driver = \"%s\"", driver);
	print_keys(&p, SCOPE_PORT);
	if (policy->buffer_mode == BUFFERS_BY_HAND)
		print_buffers(&p, &policy->buffers);
	print_keys(&p, SCOPE_ADVERTISE);
	print_keys(&p, SCOPE_PFC);
	print_keys(&p, SCOPE_ETS);
	if (policy->local.has[FEATURE_ETS])
		print_classes(&p, &policy->local.ets, policy->has_rates ? &policy->rates : NULL);
	print_keys(&p, SCOPE_APP);
	print_apps(&p, &policy->local);
	if (policy->roce.given)
		enter(&p, SCOPE_ROCE);
	if (policy_manages_roce(policy))
		print_keys(&p, SCOPE_ROCE);
	print_keys(&p, SCOPE_MARKS);
	if (policy->expect.given)
		enter(&p, SCOPE_EXPECT);
	print_keys(&p, SCOPE_EXPECT);
	print_keys(&p, SCOPE_LIMITS);
	enter(&p, SCOPE_PORT);
	if (all_keys && policy_manages_roce(policy))
		print_implied(out, policy);
	fputs("}\n", out);
}

void policy_print_comment(FILE *out, const char *text)
{
	for (const char *margin = "# "; *text; margin = "#   ") {
		size_t len = strnlen(text, COMMENT_WIDTH - strlen(margin));
		const char *space = text[len] ? memrchr(text, ' ', len + 1) : NULL;

		len = space && space > text ? (size_t)(space - text) : len;
		fprintf(out, "%s%.*s\n", margin, (int)len, text);
		text += len + strspn(text + len, " ");
	}
}

void policy_print(FILE *out, const char *title, const char *driver,
		  const struct port_policy *policy)
{
	print_section(out, title, driver, policy, false);
}

static void print_resolved(FILE *out, const struct config *config, const char *name,
			   const char *driver)
{
	struct link_info link = { .can_dcb = true };
	struct port_policy policy;

	set_string(link.name, sizeof(link.name), name);
	set_string(link.driver, sizeof(link.driver), driver);
	fputc('\n', out);
	if (*driver)
		fprintf(out, "# With driver %s:\n", text_escaped(driver).s);
	if (!config_resolve(config, &(struct port_query){ .link = &link }, &policy)) {
		fprintf(out, "port \"%s\" { enabled = false }\n", text_escaped(name).s);
		return;
	}
	print_section(out, text_escaped(name).s, NULL, &policy, true);
	policy_clear(&policy);
}

static const char *driver_of(const struct section *section)
{
	return section->driver ? section->driver : "";
}

static bool named_earlier(const struct config *config, const struct section *section,
			  const char *name)
{
	for (const struct section *s = config->sections; s <= section; s++) {
		for (const char *pattern = s->patterns; *pattern && pattern != name;
		     pattern += strlen(pattern) + 1) {
			if (strcmp(pattern, name) == 0 &&
			    strcmp(driver_of(s), driver_of(section)) == 0)
				return true;
		}
	}
	return false;
}

void config_print(FILE *out, const struct config *config, char *const *names, size_t name_count)
{
	for (size_t i = 0; i < name_count; i++)
		print_resolved(out, config, names[i], "");
	for (size_t i = 0; name_count == 0 && i < config->section_count; i++) {
		const struct section *section = &config->sections[i];

		for (const char *name = section->patterns; *name; name += strlen(name) + 1) {
			if (!named_earlier(config, section, name))
				print_resolved(out, config, name, driver_of(section));
		}
	}
}
