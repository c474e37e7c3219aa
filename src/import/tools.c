/* The commands that a script may call, and what their readers share. */
#include "import/shell.h"

static void run_tee(const struct invocation *call)
{
	for (size_t i = 0; i < call->count; i++) {
		if (*call->args[i] != '-')
			tool_write(call, call->args[i], call->input);
	}
}

static void run_sysctl(const struct invocation *call)
{
	tool_leave(call,
		   strstr(call->source.s, "tcp_ecn") ? "tcp_ecn does nothing for RoCE" : NULL);
}

static const struct {
	const char *name;
	void (*run)(const struct invocation *call);
} tools[] = {
	{ "mlnx_qos", run_mlnx_qos },
	{ "cma_roce_mode", run_cma_roce },
	{ "cma_roce_tos", run_cma_roce },
	{ "ethtool", run_ethtool },
	{ "ip", run_ip },
	{ "ifconfig", run_ifconfig },
	{ "dcb", run_dcb },
	{ "tee", run_tee },
	{ "sysctl", run_sysctl },
};

void tool_run(const struct invocation *call)
{
	for (size_t i = 0; i < COUNT_OF(tools); i++) {
		if (strcmp(tools[i].name, call->name) == 0) {
			tools[i].run(call);
			return;
		}
	}
	tool_leave(call, NULL);
}

void tool_leave(const struct invocation *call, const char *why)
{
	draft_note(call->draft, call->line, "not carried over%s%s: %s", why ? ", as " : "",
		   why ? why : "", call->source.s);
}

bool tool_knows(const struct invocation *call, const char *word)
{
	if (!strchr(word, UNKNOWN_BEGIN))
		return true;
	tool_leave(call, "a value is only known when the script runs");
	return false;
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
	size_t ports = draft->port_count;
	struct draft_port *port;

	if (strpbrk(as_glob(word).s, " ,"))
		draft_fail(draft, call->line, "'%s' is not one interface",
			   draft_quote(as_glob(word).s, SIZE_MAX).s);
	if (!strchr(word, UNKNOWN_BEGIN))
		return draft_port(draft, call->line, word, false);
	if (draft->request->port)
		return draft_port(draft, call->line, draft->request->port, false);
	port = draft_port(draft, call->line, as_glob(word).s, true);
	if (port && draft->port_count > ports)
		draft_note(draft, call->line,
			   "the port is only known when the script runs, so this is for every mlx5 "
			   "port that matches \"%s\"; --port names others",
			   port->title);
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

	if (!tool_number(call, wish_name(wish), word, numbers[wish].limit, &value))
		return;
	if ((value >= min && value <= max) || (item->range.or_off && value == 0))
		draft_wish(call->draft, port, call->line, wish, row_of(0, value));
	else
		tool_leave(call, min == max ? text_of("a policy only sets %u", min).s
					    : text_of("a policy takes %u to %u", min, max).s);
}
