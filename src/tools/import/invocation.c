/* What the readers of commands share: ports, numbers, and saying what is left out. */
#include <fnmatch.h>

#include "tools/import/shell.h"

bool tool_mentions_setting(const char *text, size_t len)
{
	static const char *const signs[] = {
		"--pfc",	  "--prio_tc",	       "--tcbw",	 "--tsa",
		"--trust ",	  "--trust=",	       "--dscp2prio",	 "prio-pfc",
		"prio-tc",	  "dscp-prio",	       "cma_roce_tos -", "-V PFC",
		"/traffic_class", "/default_roce_tos", "/cnp_dscp",	 "0,0,0,0"
	};

	for (size_t i = 0; i < COUNT_OF(signs); i++) {
		if (memmem(text, len, signs[i], strlen(signs[i])))
			return true;
	}
	return false;
}

void tool_leave(const struct invocation *call, const char *why)
{
	if (why)
		draft_note(call->draft, call->line, "not carried over, as %s: %s", why,
			   call->source.s);
	else
		draft_aside(call->draft, call->line, "not carried over: %s", call->source.s);
}

void tool_lose(const struct invocation *call, const char *why)
{
	draft_refuse(call->draft, call->line, text_of("%s: %s", why, call->source.s).s);
}

bool tool_knows(const struct invocation *call, const char *word)
{
	const char *unknown = strchr(word, UNKNOWN_BEGIN);

	if (unknown)
		tool_lose(call, text_of("%.50s is only known when the script runs",
					draft_quote(unknown, strcspn(unknown, "\2")).s)
					.s);
	return !unknown;
}

/* "$1", "${1}" and "${1:-}" are one port. */
static struct text key_of(const char *unknown)
{
	struct text key = { 0 };

	for (; *unknown; unknown++) {
		if (!strchr("{}:-", *unknown))
			text_add(&key, "%c", *unknown);
	}
	return key;
}

static void remember_port(struct draft *draft, const char *unknown, json_t *what)
{
	if (!draft->unknown_ports)
		draft->unknown_ports = json_object();
	json_object_set_new_nocheck(draft->unknown_ports, key_of(unknown).s, what);
}

void tool_bind_port(struct draft *draft, const char *unknown, const char *title)
{
	remember_port(draft, unknown, title ? json_string_nocheck(title) : json_null());
}

/* No glob of a policy takes a virtual interface anyway. */
void tool_filter_port(struct draft *draft, int line, const char *unknown, const char *name)
{
	static const char *const harmless[] = { "",    "-*",	  "\\*",   "help",   "lo", "bond*",
						"br*", "docker*", "veth*", "virbr*", "*.*" };

	for (size_t i = 0; i < COUNT_OF(harmless); i++) {
		if (fnmatch(harmless[i], name, 0) == 0)
			return;
	}
	remember_port(draft, unknown, json_integer(line));
}

static struct text as_glob(const char *word)
{
	struct text glob = { 0 };

	while (*word) {
		const char *end = *word == UNKNOWN_BEGIN ? strchr(word, UNKNOWN_END) : NULL;

		text_add(&glob, "%c", end ? '*' : *word);
		word = end ? end + 1 : word + 1;
	}
	return glob;
}

struct draft_port *tool_port(const struct invocation *call, const char *word)
{
	struct draft *draft = call->draft;
	const json_t *known = json_object_get(draft->unknown_ports, key_of(word).s);
	size_t ports = draft->port_count;
	struct draft_port *port;

	if (strpbrk(as_glob(word).s, " ,"))
		draft_fail(draft, call->line, "'%s' is not one interface",
			   draft_quote(as_glob(word).s, SIZE_MAX).s);
	if (!strchr(word, UNKNOWN_BEGIN))
		return draft_port(draft, call->line, word, false);
	if (json_is_string(known))
		return draft_port(draft, call->line, json_string_value(known), false);
	if (draft->request->port)
		return draft_port(draft, call->line, draft->request->port, false);
	if (json_is_integer(known) || strchr(word, UNDECIDED))
		tool_lose(call,
			  "the script chooses this port in a way that cannot be followed, and "
			  "--port does not name it");
	port = draft_port(draft, call->line, as_glob(word).s, true);
	if (port && draft->port_count > ports)
		draft_note(draft, call->line,
			   "the port is only known when the script runs, so the section is for "
			   "\"%s\", "
			   "which may take a management port too; --port names the right ones",
			   port->title);
	return port;
}

struct draft_port *tool_mlx5_port(const struct invocation *call, const char *word)
{
	struct draft_port *port = tool_port(call, word);

	if (port)
		port->is_mlx5 = true;
	return port;
}

bool tool_number(const struct invocation *call, const char *what, const char *word, uint32_t max,
		 uint32_t *value)
{
	uint64_t number;

	if (!tool_knows(call, word))
		return false;
	if (!parse_number(word, &number) || number > max)
		return draft_fail(call->draft, call->line,
				  "%s takes a number from 0 to %u, not '%s'", what, max,
				  draft_quote(word, SIZE_MAX).s);
	*value = (uint32_t)number;
	return true;
}

void tool_wish(const struct invocation *call, struct draft_port *port, enum wish wish,
	       const char *word)
{
	/* The most that the tool takes, and the setting whose range says what a policy does. */
	static const struct {
		uint32_t limit;
		enum nic_item item;
	} numbers[WISH_COUNT] = {
		[WISH_CNP_DSCP] = { DSCP_COUNT - 1, ITEM_CNP_DSCP },
		[WISH_CNP_PRIORITY] = { PRIORITY_COUNT - 1, ITEM_CNP_PRIORITY },
		[WISH_ROCE_MODE] = { 2, ITEM_ROCE_MODE },
		[WISH_TOS] = { UINT8_MAX, ITEM_TOS },
		[WISH_FORCED_CLASS] = { UINT8_MAX, ITEM_FORCED_CLASS },
		[WISH_CABLE] = { UINT16_MAX, ITEM_CABLE },
		[WISH_STORM_GUARD] = { UINT16_MAX, ITEM_STORM_GUARD },
		[WISH_MTU] = { UINT16_MAX, ITEM_MTU },
	};
	const struct item *item = item_at(numbers[wish].item);
	uint32_t min = item->origin == FROM_CONSTANT ? item->constant : item->range.min;
	uint32_t max = item->origin == FROM_CONSTANT ? item->constant : item->range.max;
	uint32_t value = 0;

	/* Without these, RoCE is still lossless and marked as the script has it. */
	if (strchr(word, UNKNOWN_BEGIN) && !strchr(word, UNDECIDED) && wish >= WISH_CABLE) {
		tool_leave(call, "a value is only known when the script runs");
		return;
	}
	if (!tool_number(call, wish_name(wish), word, numbers[wish].limit, &value))
		return;
	if ((value >= min && value <= max) || (item->range.or_off && value == 0))
		draft_wish(call->draft, port, call->line, wish, row_of(0, value));
	else
		tool_leave(call, min == max ? text_of("a policy only sets %u", min).s
					    : text_of("a policy takes %u to %u", min, max).s);
}
