/* One call of iproute2's dcb: its objects pfc, ets, buffer, maxrate and app. */
#include <stdlib.h>

#include "core/model/describe.h"
#include "tools/import/shell.h"

static bool parse_up_to(const char *text, uint32_t max, uint32_t *value)
{
	uint64_t number = 0;
	bool valid = parse_number(text, &number) && number <= max;

	*value = (uint32_t)number;
	return valid;
}

struct unit {
	const char *name;
	double factor;
};

static bool parse_amount(const char *text, const struct unit *unit, uint32_t *value)
{
	char *end;
	double number = strtod(text, &end);

	while (unit->name && strcasecmp(unit->name, end) != 0)
		unit++;
	number *= unit->factor;
	if (end == text || !unit->name || !(number >= 0 && number <= INT32_MAX))
		return false;
	*value = (uint32_t)(number + 0.5);
	return true;
}

static const struct unit sizes[] = { { "", 1 },	     { "b", 1 },       { "k", 1024 },
				     { "kb", 1024 }, { "m", 1 << 20 }, { "mb", 1 << 20 },
				     { 0 } };
static const struct unit megabits[] = { { "", 1e-6 },  { "bit", 1e-6 }, { "kbit", 1e-3 },
					{ "mbit", 1 }, { "gbit", 1e3 }, { 0 } };

/* Each is followed by words such as "3:on" and "all:off". */
static const struct map {
	const char *name;
	enum wish wish;
	uint32_t max;
	const struct unit *units;
} maps[] = {
	{ "prio-pfc", WISH_PFC },
	{ "prio-tc", WISH_PRIO_TC, CLASS_COUNT - 1 },
	{ "tc-tsa", WISH_TSA },
	{ "tc-bw", WISH_TC_BW, 100 },
	{ "tc-maxrate", WISH_RATES, .units = megabits },
	{ "prio-buffer", WISH_PRIO_BUFFER, CLASS_COUNT - 1 },
	{ "buffer-size", WISH_BUFFER_SIZE, .units = sizes },
};

static bool parse_value(const struct map *map, const char *text, uint32_t *value)
{
	bool on = false;
	bool valid = map->wish == WISH_TSA ? tsa_by_name(text) >= 0 : parse_switch(text, &on);

	if (map->units)
		return parse_amount(text, map->units, value);
	*value = map->wish == WISH_TSA ? (uint32_t)tsa_by_name(text) : on;
	return map->max ? parse_up_to(text, map->max, value) : valid;
}

static void take_cell(const struct invocation *call, const struct map *map, const char *word,
		      struct row *row)
{
	const char *colon = strchr(word, ':');
	struct text key = text_of("%.*s", (int)(colon - word), word);
	bool all = strcmp(key.s, "all") == 0;
	uint32_t index = 0;
	uint32_t value = 0;

	if (!(all || parse_up_to(key.s, CLASS_COUNT - 1, &index)) ||
	    !parse_value(map, colon + 1, &value))
		draft_fail(call->draft, call->line, "dcb's %s does not take '%s'", map->name,
			   draft_quote(word, SIZE_MAX).s);
	for_each_priority(i)
		row->at[i] = all || i == index ? value : row->at[i];
}

/* Returns the index after the keyword at `index` and its values. */
static size_t take_keyword(const struct invocation *call, size_t index, struct draft_port *port)
{
	const struct map *map = maps;
	struct row row = row_of(0, UNSET);
	size_t i = index + 1;

	while (map < maps + COUNT_OF(maps) && !arg_is(call, index, map->name))
		map++;
	for (; strchr(arg(call, i), ':'); i++) {
		if (map < maps + COUNT_OF(maps))
			take_cell(call, map, arg(call, i), &row);
	}
	if (map < maps + COUNT_OF(maps))
		draft_wish(call->draft, port, call->line, map->wish, row);
	else
		draft_note(call->draft, call->line, "not carried over: dcb's '%s'",
			   draft_quote(arg(call, index), SIZE_MAX).s);
	return i == index + 1 ? i + 1 : i;
}

static int selector_named(const char *word)
{
	static const char *const names[] = {
		"default-prio",
		[SELECTOR_ETHERTYPE] = "ethtype-prio",
		[SELECTOR_TCP] = "stream-port-prio",
		[SELECTOR_UDP] = "dgram-port-prio",
		[SELECTOR_PORT] = "port-prio",
		[SELECTOR_DSCP] = "dscp-prio",
	};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (strcmp(names[i], word) == 0)
			return (int)i;
	}
	return -1;
}

/* PROTOCOL:PRIORITY, or for the default just the priority. */
static bool parse_entry(int selector, const char *word, struct app_entry *entry)
{
	const char *colon = strchr(word, ':');
	struct text name = text_of("%.*s", colon ? (int)(colon - word) : 0, word);
	int dscp = selector == SELECTOR_DSCP ? dscp_by_name(name.s) : -1;
	uint32_t protocol = dscp < 0 ? 0 : (uint32_t)dscp;
	uint32_t priority;

	if (selector < 0 || (selector == 0) != !colon ||
	    (colon && dscp < 0 && !parse_up_to(name.s, UINT16_MAX, &protocol)) ||
	    !parse_up_to(colon ? colon + 1 : word, PRIORITY_COUNT - 1, &priority))
		return false;
	*entry = (struct app_entry){ (uint8_t)(selector ? selector : SELECTOR_ETHERTYPE),
				     (uint8_t)priority, (uint16_t)protocol };
	return app_entry_valid(*entry);
}

static void take_entries(const struct invocation *call, struct draft_port *port)
{
	struct app_entry entry;
	int selector = -1;

	for (size_t i = 4; i < call->count; i++) {
		if (selector_named(arg(call, i)) >= 0)
			selector = selector_named(arg(call, i));
		else if (!parse_entry(selector, arg(call, i), &entry))
			tool_lose(call, "this entry is not read");
		else if (!arg_is(call, 1, "del"))
			draft_entry(call->draft, port, call->line, entry);
		else if (!draft_remove(call->draft, port, call->line, entry))
			tool_leave(call, "dcbxd only removes entries that it added");
	}
}

static void take_change(const struct invocation *call)
{
	struct draft_port *port = tool_port(call, arg(call, 3));

	for (size_t i = 4; i < call->count; i++)
		tool_knows(call, arg(call, i));
	if (call->draft->failed)
		return;
	if (arg_is(call, 1, "flush") && port->apps.count > 0)
		tool_lose(call, "this removes entries that the script has added");
	else if (arg_is(call, 1, "flush"))
		tool_leave(call, "dcbxd only removes entries that it added");
	else if (arg_is(call, 0, "app"))
		take_entries(call, port);
	for (size_t i = 4; !arg_is(call, 0, "app") && i < call->count;)
		i = take_keyword(call, i, port);
}

void run_dcb(const struct invocation *whole)
{
	struct invocation call = *whole;

	for (; *arg(&call, 0) == '-'; call.count--)
		call.args++;
	if (among(" pfc ets buffer maxrate app ", arg(&call, 0)) && arg_is(&call, 2, "dev") &&
	    among(" set add replace del flush ", arg(&call, 1)))
		take_change(&call);
	else if ((tool_mentions_setting(call.source.s, call.source.len) ||
		  among(" set add replace ", arg(&call, 1))) &&
		 !arg_is(&call, 0, "dcbx") && !arg_is(&call, 1, "show"))
		tool_lose(&call, "this form of dcb is not read");
	else if (!arg_is(&call, 1, "show"))
		tool_leave(&call, "this form of dcb is not read");
}
