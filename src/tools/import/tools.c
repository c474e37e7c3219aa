/* The commands that a script may call. */
#include "tools/import/shell.h"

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
	{ "vconfig", run_ip },
	{ "ifconfig", run_ifconfig },
	{ "dcb", run_dcb },
	{ "lldptool", run_lldptool },
	{ "tee", run_tee },
	{ "sysctl", run_sysctl },
};

static bool is_qos_script(const char *name)
{
	return strstr(name, ".sh") && (strcasestr(name, "qos") || strcasestr(name, "roce") ||
				       strcasestr(name, "pfc") || strcasestr(name, "dcb"));
}

/* Another vendor's tool, or a command that hands one of ours to something that we do not follow. */
static bool sets_out_of_sight(const struct invocation *call)
{
	bool vendors = among(" bnxtqos niccli nicctl dcbtool ", call->name);
	struct text words = text_of("%s ", tool_words(call, 0).s);

	for (size_t i = 0; i < call->count; i++) {
		if (vendors &&
		    (strstr(call->args[i], "set") || among(" sc update ", call->args[i])))
			return strstr(call->source.s, "pfc") || strstr(call->source.s, "ets") ||
			       strstr(call->source.s, "qos") || strstr(call->source.s, "apptlv");
	}
	/* In a trace, a function's call is followed by its commands. */
	return among(" bnxt_setupcc.sh ", call->name) || strchr(call->name, UNKNOWN_END) ||
	       is_qos_script(among(" sh bash dash source . ", call->name) ? words.s : call->name) ||
	       ((!call->draft->tracing || among(" ssh xargs docker podman ", call->name)) &&
		tool_mentions_setting(words.s, words.len));
}

void tool_run(const struct invocation *call)
{
	for (size_t i = 0; i < COUNT_OF(tools); i++) {
		if (strcmp(tools[i].name, call->name) == 0) {
			tools[i].run(call);
			return;
		}
	}
	if (sets_out_of_sight(call))
		tool_lose(call,
			  "this may set PFC, ETS or a mark, in a way that cannot be followed");
	else if (among(" source . ", call->name))
		tool_leave(call, "that file may change any value");
	else if (!call->draft->tracing)
		tool_leave(call, NULL);
}
