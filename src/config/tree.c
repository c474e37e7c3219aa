/* A parsed file to settings and sections. */
#include <stdlib.h>

#include "config/keys.h"
#include "core/model/describe.h"
#include "util/alloc.h"

#define SEPARATORS " \t,"

/* A comma between brackets, as in nm[0,1], belongs to the pattern. */
static size_t pattern_length(const char *title)
{
	size_t len = strcspn(title, SEPARATORS "[");

	while (title[len] == '[') {
		size_t set = strcspn(title + len, "] \t");

		len += title[len + set] == ']' ? set : 1;
		len += strcspn(title + len, SEPARATORS "[");
	}
	return len;
}

static char *split_patterns(const char *title)
{
	char *patterns = allocate(strlen(title) + 2);
	char *out = patterns;

	for (title += strspn(title, SEPARATORS); *title; title += strspn(title, SEPARATORS)) {
		size_t len = pattern_length(title);

		memcpy(out, title, len);
		out += len + 1;
		title += len;
	}
	return patterns;
}

static struct section *add_section(struct config *config, const char *title)
{
	size_t count = config->section_count++;
	struct section *section;

	if ((count & (count - 1)) == 0)
		config->sections =
			resize(config->sections, count ? 2 * count : 1, sizeof(*section));
	section = &config->sections[count];
	*section = (struct section){ .patterns = split_patterns(title) };
	return section;
}

static bool check_guards(struct reader *reader, cfg_t *pfc, struct section_values *section)
{
	const struct port_policy *policy = &section->values.policy;
	bool has_local = policy->local.has[FEATURE_PFC];
	unsigned lossy = has_local ? policy->pfc_require & ~policy->local.pfc : 0;
	unsigned forbidden = (policy->pfc_require | policy->local.pfc) & ~policy->pfc_allow;

	if (lossy)
		return reader_fail(reader, pfc->line,
				   "'priorities' leaves out %s, which 'require' lists",
				   describe_priorities(lossy).s);
	if (forbidden)
		return reader_fail(reader, pfc->line,
				   "priority %s is to be lossless, but 'allow' omits it",
				   describe_priorities(forbidden).s);
	return true;
}

static bool note_roce(struct reader *reader, cfg_t *roce, struct section_values *section)
{
	section->values.policy.roce.given = true;
	return true;
}

static bool note_expect(struct reader *reader, cfg_t *expect, struct section_values *section)
{
	section->values.policy.expect.given = true;
	return true;
}

/* What a subsection needs beyond its keys. */
static bool (*const finishers[SCOPE_COUNT])(struct reader *, cfg_t *, struct section_values *) = {
	[SCOPE_PFC] = check_guards, [SCOPE_ETS] = read_classes,	  [SCOPE_APP] = read_app_lists,
	[SCOPE_ROCE] = note_roce,   [SCOPE_EXPECT] = note_expect,
};

static bool check_treatments(struct reader *reader, cfg_t *port, const struct port_policy *policy)
{
	for_each_finding_id(id) {
		unsigned lists = 0;

		for (enum treatment t = 0; t < TREATMENT_COUNT; t++)
			lists += policy_treats(policy, id, t);
		if (lists > 1)
			return reader_fail(reader, port->line,
					   "'%s' can be in only one of 'ignore', 'warn' and 'fail'",
					   finding_name(id));
	}
	return true;
}

static bool read_port(struct reader *reader, cfg_t *port, struct section_values *section)
{
	if (!read_keys(reader, port, SCOPE_PORT, &section->values, &section->given) ||
	    !check_treatments(reader, port, &section->values.policy))
		return false;
	for (enum scope scope = SCOPE_PORT; scope < SCOPE_COUNT; scope++) {
		const struct scope_info *info = scope_info(scope);
		cfg_t *sub;

		if (info->parent != SCOPE_PORT || info->titled || cfg_size(port, info->name) == 0)
			continue;
		sub = cfg_getnsec(port, info->name, 0);
		if (!read_keys(reader, sub, scope, &section->values, &section->given) ||
		    (finishers[scope] && !finishers[scope](reader, sub, section)))
			return false;
	}
	return read_buffers(reader, port, section);
}

bool read_port_section(struct reader *reader, cfg_t *port)
{
	struct section_values values = { .values.policy = policy_default() };
	struct section *section;
	bool valid;

	if (reader->config->section_count == CONFIG_SECTIONS_MAX)
		return reader_fail(reader, port->line, "a policy has at most %d sections",
				   CONFIG_SECTIONS_MAX);
	section = add_section(reader->config, cfg_title(port));
	if (!*section->patterns)
		return reader_fail(reader, port->line,
				   "this section names no port; \"*\" is all of them");
	valid = read_port(reader, port, &values);
	section_pack(section, &values);
	return valid;
}

bool read_top_keys(struct reader *reader, cfg_t *root)
{
	return read_keys(reader, root, SCOPE_TOP, &reader->config->settings, NULL);
}

void config_finish(struct config *config)
{
	if (config->file_count == 0)
		add_section(config, "*");
}

void config_clear(struct config *config)
{
	for (size_t i = 0; i < config->section_count; i++)
		section_clear(&config->sections[i]);
	free(config->sections);
	free(config->warnings);
	*config = (struct config){ 0 };
}
