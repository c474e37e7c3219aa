/* Converts the `priority` sections of `app` to application entries. */
#include "config/keys.h"
#include "core/model/describe.h"

static bool add_entry(struct reader *reader, int line, struct app_entry entry,
		      struct section_values *section)
{
	struct dcb_values *local = &section->values.policy.local;
	const struct app_entry *other = app_set_find(&local->app, entry.selector, entry.protocol);

	if (other && other->priority != entry.priority)
		return reader_fail(reader, line, "%s is on both priority %u and priority %u",
				   describe_protocol(entry.selector, entry.protocol).s,
				   other->priority, entry.priority);
	if (!other && local->app.count == APP_TLV_MAX)
		return reader_fail(reader, line, "a table has at most %d application entries",
				   APP_TLV_MAX);
	app_set_add(&local->app, entry);
	return true;
}

static bool parse_protocols(const struct key *key, const char *text, uint64_t *first,
			    uint64_t *last)
{
	if (key->selector == SELECTOR_DSCP && dscp_by_name(text) >= 0) {
		*first = *last = (uint64_t)dscp_by_name(text);
		return true;
	}
	return parse_range(text, first, last) && *first >= key->min && *last <= key->max;
}

static bool fail_protocol(struct reader *reader, const struct key *key, const struct word *word)
{
	struct text hint = { 0 };
	uint64_t value;

	if (key->selector == SELECTOR_DSCP && parse_number(word->text, &value) &&
	    value <= UINT8_MAX)
		text_add(&hint, "; if that is a ToS byte, its DSCP is %u", (unsigned)value >> 2);
	return reader_fail(reader, word->line,
			   key->selector == SELECTOR_ETHERTYPE
				   ? "'%s' takes values from 0x%04x to 0x%04x, not '%.60s'%s"
				   : "'%s' takes values from %u to %u, not '%.60s'%s",
			   key->name, key->min, key->max, text_escaped(word->text).s, hint.s);
}

/* EtherTypes are always quoted in hexadecimal, and four digits are how that looks. */
static void warn_of_decimal(struct reader *reader, const struct word *word, uint64_t value)
{
	if (strlen(word->text) == 4 && strspn(word->text, "0123456789") == 4)
		reader_warn(reader, word->line,
			    text_of("EtherType %s is read as decimal, which is 0x%04x; did you "
				    "mean 0x%s?",
				    word->text, (unsigned)value, word->text)
				    .s);
}

static bool read_list(struct reader *reader, const struct key *key, cfg_opt_t *opt,
		      uint8_t priority, struct section_values *section)
{
	section->app_lists[priority] |= (uint8_t)BIT(key->selector);
	for (unsigned i = 0; i < cfg_opt_size(opt); i++) {
		const struct word *word = cfg_opt_getnptr(opt, i);
		uint64_t first;
		uint64_t last;

		if (!parse_protocols(key, word->text, &first, &last))
			return fail_protocol(reader, key, word);
		if (key->selector == SELECTOR_ETHERTYPE)
			warn_of_decimal(reader, word, first);
		for (uint64_t protocol = first; protocol <= last; protocol++) {
			struct app_entry entry = { key->selector, priority, (uint16_t)protocol };

			if (!add_entry(reader, word->line, entry, section))
				return false;
		}
	}
	return true;
}

static bool read_priority(struct reader *reader, cfg_t *cfg, unsigned *seen,
			  struct section_values *section)
{
	struct app_entry fallback = { .selector = SELECTOR_ETHERTYPE };
	struct priority_values values = { 0 };
	struct key_walk walk = { 0 };

	if (!read_title(reader, cfg, seen, &fallback.priority) ||
	    !read_keys(reader, cfg, SCOPE_PRIORITY, &values, NULL))
		return false;
	if (given_option(cfg, "default"))
		section->app_lists[fallback.priority] |= (uint8_t)app_list_bit(fallback);
	for_each_key(key, &walk) {
		cfg_opt_t *opt = key->type == KEY_PROTOCOLS ? given_option(cfg, key->name) : NULL;

		if (opt && !read_list(reader, key, opt, fallback.priority, section))
			return false;
	}
	return !values.is_default || add_entry(reader, cfg->line, fallback, section);
}

bool read_app_lists(struct reader *reader, cfg_t *app, struct section_values *section)
{
	unsigned seen = 0;

	for (unsigned i = 0; i < cfg_size(app, "priority"); i++) {
		if (!read_priority(reader, cfg_getnsec(app, "priority", i), &seen, section))
			return false;
	}
	return true;
}
