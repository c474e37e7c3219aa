/* What the readers of commands share: numbers, and saying what is left out. */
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
		draft_aside(call->draft, call->line, call->source.s);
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

struct text tool_words(const struct invocation *call, size_t first)
{
	struct text words = { 0 };

	for (size_t i = first; i < call->count; i++)
		text_add(&words, "%s%s", i > first ? " " : "", call->args[i]);
	return words;
}

bool take_item(const char **list, struct text *item)
{
	*list += strspn(*list, " ,");
	*item = text_of("%.*s", (int)strcspn(*list, " ,"), *list);
	*list += item->len;
	return item->len;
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

	if (!tool_number(call, wish_name(wish), word, numbers[wish].limit, &value))
		return;
	if ((value >= min && value <= max) || (item->range.or_off && value == 0))
		draft_wish(call->draft, port, call->line, wish, row_of(0, value));
	else if (min == max)
		tool_lose(call, text_of("a policy only sets %u", min).s);
	else
		tool_leave(call, text_of("a policy takes %u to %u", min, max).s);
}
