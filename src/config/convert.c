/* A key's words to its value, or to an error that says what was expected. */
#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "config/keys.h"
#include "core/model/describe.h"
#include "util/suggest.h"

static const struct word *word_at(cfg_opt_t *opt, unsigned index)
{
	return cfg_opt_getnptr(opt, index);
}

static bool fail_value(struct reader *reader, const struct key *key, const struct word *word,
		       const char *expected, const char *likely)
{
	return reader_fail(reader, word->line, "'%s' must be %s, not '%.60s'%s", key->name,
			   expected, text_escaped(word->text).s,
			   likely ? text_of("; did you mean '%s'?", likely).s : "");
}

static bool convert_bool(struct reader *reader, const struct key *key, cfg_opt_t *opt, void *field)
{
	struct suggestion likely = { .typed = word_at(opt, 0)->text };

	if (parse_switch(likely.typed, field))
		return true;
	suggest(&likely, "true");
	suggest(&likely, "false");
	return fail_value(reader, key, word_at(opt, 0), "true or false", likely.best);
}

static bool read_number(const struct key *key, const char *text, uint32_t *number)
{
	uint64_t value;

	if (key->word && strcasecmp(text, key->word) == 0)
		value = key->word_value;
	else if (key->or_off && (strcasecmp(text, "off") == 0 || strcmp(text, "0") == 0))
		value = 0;
	else if (key->selector == SELECTOR_DSCP && dscp_by_name(text) >= 0)
		value = (uint64_t)dscp_by_name(text);
	else if (!parse_number(text, &value) || value < key->min || value > key->max)
		return false;
	*number = (uint32_t)value;
	return true;
}

static bool convert_number(struct reader *reader, const struct key *key, cfg_opt_t *opt,
			   void *field)
{
	const struct word *word = word_at(opt, 0);
	struct text expected = text_of("a whole number from %u to %u", key->min, key->max);
	struct suggestion likely = { .typed = word->text };

	if (read_number(key, word->text, field))
		return true;
	if (key->or_off)
		text_add(&expected, ", 'off'");
	if (key->word) {
		text_add(&expected, " or '%s'", key->word);
		suggest(&likely, key->word);
	}
	return fail_value(reader, key, word, expected.s, likely.best);
}

struct unit {
	const char *name;
	uint32_t factor;
};

/* A decimal number and a unit. Zero needs no unit. */
static bool parse_quantity(const char *text, const struct unit *units, uint32_t *quantity)
{
	size_t digits = strspn(text, "0123456789.");
	double value = strtod(text_of("%.*s", (int)digits, text).s, NULL);

	for (; digits > 0 && strchr(text, '.') == strrchr(text, '.') && units->name; units++) {
		double scaled = value * units->factor;

		if (strcasecmp(text + digits, units->name) != 0 && (value != 0 || text[digits]))
			continue;
		if (scaled > INT32_MAX || (value != 0 && scaled < 1))
			return false;
		*quantity = (uint32_t)(scaled + 0.5);
		return true;
	}
	return false;
}

/* A bare number is refused: to mlnx_qos it is Gbit/s, to dcb it is bit/s. */
static bool convert_rate(struct reader *reader, const struct key *key, cfg_opt_t *opt, void *field)
{
	static const struct unit units[] = { { "M", 1 },    { "Mbit", 1 },    { "Mbps", 1 },
					     { "G", 1000 }, { "Gbit", 1000 }, { "Gbps", 1000 },
					     { 0 } };

	return parse_quantity(word_at(opt, 0)->text, units, field) ||
	       fail_value(reader, key, word_at(opt, 0),
			  key->scope == SCOPE_EXPECT
				  ? "a speed such as 400G or 2500M"
				  : "a rate such as 90G or 500M, or 0 for no limit",
			  NULL);
}

static bool convert_size(struct reader *reader, const struct key *key, cfg_opt_t *opt, void *field)
{
	static const struct unit units[] = { { "", 1 },
					     { "K", 1024 },
					     { "KiB", 1024 },
					     { "M", 1024 * 1024 },
					     { "MiB", 1024 * 1024 },
					     { 0 } };

	return parse_quantity(word_at(opt, 0)->text, units, field) ||
	       fail_value(reader, key, word_at(opt, 0), "a size in octets, such as 131072 or 128K",
			  NULL);
}

static bool convert_choice(struct reader *reader, const struct key *key, cfg_opt_t *opt,
			   void *field)
{
	struct suggestion likely = { .typed = word_at(opt, 0)->text };
	struct text expected = { 0 };

	for (uint8_t i = 0; key->choices[i]; i++) {
		if (!*key->choices[i])
			continue;
		if (strcasecmp(likely.typed, key->choices[i]) == 0) {
			*(uint8_t *)field = i;
			return true;
		}
		suggest(&likely, key->choices[i]);
		text_separate(&expected,
			      key->choices[i + 1] && *key->choices[i + 1] ? ", " : " or ");
		text_add(&expected, "%s", key->choices[i]);
	}
	return fail_value(reader, key, word_at(opt, 0), expected.s, likely.best);
}

static bool convert_string(struct reader *reader, const struct key *key, cfg_opt_t *opt,
			   void *field)
{
	const struct word *word = word_at(opt, 0);

	if (!*word->text || strlen(word->text) >= key->size)
		return fail_value(reader, key, word,
				  text_of("a name of 1 to %zu characters", key->size - 1).s, NULL);
	set_string(field, key->size, word->text);
	return true;
}

static bool convert_name(struct reader *reader, const struct key *key, cfg_opt_t *opt, void *field)
{
	const struct word *word = word_at(opt, 0);

	if (word->text[strspn(word->text, PLAIN_CHARACTERS)] || strchr(word->text, '.') ||
	    !isalnum((unsigned char)*word->text))
		return fail_value(reader, key, word, "a word of letters, digits, '-' and '_'",
				  NULL);
	return convert_string(reader, key, opt, field);
}

bool parse_listen_address(const char *text, struct sockaddr_storage *address)
{
	struct sockaddr_in6 *v6 = (struct sockaddr_in6 *)address;
	struct sockaddr_in *v4 = (struct sockaddr_in *)address;
	const char *colon = strrchr(text, ':');
	uint64_t port;

	*address = (struct sockaddr_storage){ .ss_family = *text == '[' ? AF_INET6 : AF_INET };
	if (!colon || !parse_number(colon + 1, &port) || port == 0 || port > UINT16_MAX)
		return false;
	if (*text != '[') {
		v4->sin_port = htons((uint16_t)port);
		return inet_pton(AF_INET, text_of("%.*s", (int)(colon - text), text).s,
				 &v4->sin_addr) == 1;
	}
	v6->sin6_port = htons((uint16_t)port);
	return colon[-1] == ']' &&
	       inet_pton(AF_INET6, text_of("%.*s", (int)(colon - text - 2), text + 1).s,
			 &v6->sin6_addr) == 1;
}

static bool convert_address(struct reader *reader, const struct key *key, cfg_opt_t *opt,
			    void *field)
{
	struct sockaddr_storage address;

	if (parse_listen_address(word_at(opt, 0)->text, &address))
		return convert_string(reader, key, opt, field);
	return fail_value(reader, key, word_at(opt, 0),
			  "an address and a port, such as \"127.0.0.1:9841\" or \"[::]:9841\"",
			  NULL);
}

/* mlnx_qos takes eight flags, and lldptool is known to misread them as priorities 0 and 1. */
static bool refuse_flags(struct reader *reader, const struct key *key, cfg_opt_t *opt)
{
	struct text meant = { 0 };

	if (cfg_opt_size(opt) != PRIORITY_COUNT)
		return true;
	for_each_priority(p) {
		uint64_t flag;

		if (!parse_number(word_at(opt, p)->text, &flag) || flag > 1)
			return true;
		if (flag)
			text_add(&meant, "%s%u", meant.len ? ", " : "", p);
	}
	return reader_fail(reader, word_at(opt, 0)->line,
			   "'%s' lists priorities, but this is mlnx_qos's notation of one flag for "
			   "each; write '%s = {%s}'",
			   key->name, key->name, meant.s);
}

static bool convert_priorities(struct reader *reader, const struct key *key, cfg_opt_t *opt,
			       void *field)
{
	unsigned mask = 0;

	if (!refuse_flags(reader, key, opt))
		return false;
	for (unsigned i = 0; i < cfg_opt_size(opt); i++) {
		const struct word *word = word_at(opt, i);
		uint64_t first;
		uint64_t last;
		unsigned more;

		if (!parse_range(word->text, &first, &last) || last >= PRIORITY_COUNT)
			return fail_value(reader, key, word, "a list of priorities from 0 to 7",
					  strcasecmp(word->text, "none") == 0 ? "{}" : NULL);
		more = BIT(last + 1) - BIT(first);
		if (mask & more)
			return reader_fail(reader, word->line, "'%s' lists priority %u twice",
					   key->name, lowest_bit(mask & more));
		mask |= more;
	}
	if (key->size == sizeof(uint32_t))
		*(uint32_t *)field = mask;
	else
		*(uint8_t *)field = (uint8_t)mask;
	return true;
}

static bool fail_finding(struct reader *reader, const struct key *key, const struct word *word)
{
	struct suggestion likely = { .typed = word->text };

	for_each_finding_id(id)
		suggest(&likely, finding_name(id));
	return fail_value(reader, key, word, "a list of the findings in dcbctl(8)", likely.best);
}

static bool convert_findings(struct reader *reader, const struct key *key, cfg_opt_t *opt,
			     void *field)
{
	for (unsigned i = 0; i < cfg_opt_size(opt); i++) {
		enum finding_id id = finding_named(word_at(opt, i)->text);

		if (!id)
			return fail_finding(reader, key, word_at(opt, i));
		finding_set_put(field, id, true);
	}
	return true;
}

static bool convert_hosts(struct reader *reader, const struct key *key, cfg_opt_t *opt, void *field)
{
	struct far_addresses *list = field;

	for (unsigned i = 0; i < cfg_opt_size(opt); i++) {
		const struct word *word = word_at(opt, i);

		if (i == FAR_ADDRESSES_MAX)
			return reader_fail(reader, word->line, "'%s' takes at most %d addresses",
					   key->name, FAR_ADDRESSES_MAX);
		list->address[i] = prefix_parse(word->text);
		if (strchr(word->text, '/') || !prefix_is_routable(&list->address[i]))
			return fail_value(reader, key, word,
					  "a list of other hosts' unicast addresses, such as "
					  "{192.0.2.1, 2001:db8::1}",
					  NULL);
	}
	return true;
}

bool parse_range(const char *text, uint64_t *first, uint64_t *last)
{
	const char *dash = strchr(text, '-');
	struct text start = text_of("%.*s", dash ? (int)(dash - text) : TEXT_SIZE, text);

	return parse_number(start.s, first) && parse_number(dash ? dash + 1 : text, last) &&
	       *first <= *last;
}

bool read_keys(struct reader *reader, cfg_t *cfg, enum scope scope, void *target,
	       struct key_set *given)
{
	static bool (*const converters[])(struct reader *, const struct key *, cfg_opt_t *,
					  void *) = {
		[KEY_BOOL] = convert_bool,	   [KEY_NUMBER] = convert_number,
		[KEY_CHOICE] = convert_choice,	   [KEY_STRING] = convert_string,
		[KEY_NAME] = convert_name,	   [KEY_PRIORITIES] = convert_priorities,
		[KEY_FINDINGS] = convert_findings, [KEY_HOSTS] = convert_hosts,
		[KEY_RATE] = convert_rate,	   [KEY_ADDRESS] = convert_address,
		[KEY_SIZE] = convert_size,	   [KEY_PROTOCOLS] = NULL,
	};
	struct key_walk walk = { 0 };

	for_each_key(key, &walk) {
		cfg_opt_t *opt = key->scope == scope ? given_option(cfg, key->name) : NULL;

		if (!opt || !converters[key->type])
			continue;
		if (!converters[key->type](reader, key, opt, (char *)target + key->offset))
			return false;
		if (key->marks)
			*((bool *)target + key->marks) = true;
		if (given)
			key_set_add(given, walk.index);
	}
	return true;
}

bool read_title(struct reader *reader, cfg_t *cfg, unsigned *seen, uint8_t *number)
{
	uint64_t value;

	if (!parse_number(cfg_title(cfg), &value) || value >= PRIORITY_COUNT)
		return reader_fail(reader, cfg->line, "a %s is a number from 0 to 7, not '%.60s'",
				   cfg_name(cfg), text_escaped(cfg_title(cfg)).s);
	if (*seen & BIT(value))
		return reader_fail(reader, cfg->line, "%s %u is given twice", cfg_name(cfg),
				   (unsigned)value);
	*seen |= BIT(value);
	*number = (uint8_t)value;
	return true;
}
