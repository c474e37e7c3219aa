/* The lines for the link that stand beside mlnx_qos: ethtool, ip and ifconfig. */
#include "tools/import/shell.h"

#define STORM_GUARD_AUTO "65535"

/* iproute2 takes any beginning of a word. */
static bool abbreviates(const struct invocation *call, size_t index, const char *word)
{
	return *arg(call, index) && strncmp(arg(call, index), word, strlen(arg(call, index))) == 0;
}

/* `autoneg` only serves to make the other two count. */
static void take_pause(const struct invocation *call)
{
	struct draft_port *port = tool_port(call, arg(call, 1));

	for (size_t i = 2; i < call->count && tool_knows(call, arg(call, i + 1)); i += 2) {
		bool on;

		if (!parse_switch(arg(call, i + 1), &on))
			draft_fail(call->draft, call->line,
				   "ethtool's '%s' takes on or off, not '%s'",
				   draft_quote(arg(call, i), SIZE_MAX).s,
				   draft_quote(arg(call, i + 1), SIZE_MAX).s);
		else if (arg_is(call, i, "rx") || arg_is(call, i, "tx"))
			draft_wish(call->draft, port, call->line, WISH_PAUSE,
				   row_of(arg_is(call, i, "tx"), on));
		else
			draft_note(call->draft, call->line, "not carried over: global pause's '%s'",
				   draft_quote(arg(call, i), SIZE_MAX).s);
	}
}

void run_ethtool(const struct invocation *call)
{
	bool only_asks = call->count == 1 ||
			 strncmp(arg(call, 0), "--show", strlen("--show")) == 0 ||
			 among(" -a -c -g -i -k -l -m -S --statistics --driver ", arg(call, 0));

	if (arg_is(call, 0, "-A") || arg_is(call, 0, "--pause"))
		take_pause(call);
	else if (arg_is(call, 0, "--set-tunable") && arg_is(call, 2, "pfc-prevention-tout") &&
		 call->count == 4)
		tool_wish(call, tool_port(call, arg(call, 1)), WISH_STORM_GUARD,
			  arg_is(call, 3, STORM_GUARD_AUTO) ? "100" : arg(call, 3));
	else if (!only_asks)
		tool_leave(call, NULL);
}

/* The words from `device` on: the interface, and then its settings. */
static void take_mtu(const struct invocation *call, size_t device)
{
	size_t i = device + 1;

	while (i + 1 < call->count && !arg_is(call, i, "mtu"))
		i++;
	if (i + 1 >= call->count) {
		tool_leave(call, NULL);
		return;
	}
	tool_wish(call, tool_port(call, arg(call, device)), WISH_MTU, arg(call, i + 1));
	if (call->count > device + 3)
		draft_note(call->draft, call->line, "only the MTU is carried over: %s",
			   call->source.s);
}

/* ip has "egress-qos-map FROM:TO ...", and vconfig has "set_egress_map VLAN FROM TO". */
static bool take_vlan_map(const struct invocation *call)
{
	bool found = false;
	uint64_t priority;

	for (size_t i = 0; i < call->count; i++) {
		const char *colon = strchr(arg(call, i), ':');
		const char *to = arg_is(call, 0, "set_egress_map") ? arg(call, 3)
				 : colon			   ? colon + 1
								   : "";

		found |= arg_is(call, i, "set_egress_map") ||
			 strncmp(arg(call, i), "egress", 6) == 0;
		if (found && parse_number(to, &priority) && priority < PRIORITY_COUNT)
			call->draft->vlan_priorities |= BIT(priority);
	}
	if (found) {
		call->draft->vlan_map_at = call->line;
		tool_leave(call, "dcbxd itself maps RoCE on the VLANs of a port with 'roce { trust "
				 "= pcp }'");
	}
	return found;
}

void run_ip(const struct invocation *call)
{
	bool sets = abbreviates(call, 0, "link") && abbreviates(call, 1, "set");

	if (take_vlan_map(call))
		return;
	if (sets && arg_is(call, 2, "mtu") && call->count == (arg_is(call, 4, "dev") ? 6U : 5U))
		tool_wish(call, tool_port(call, arg(call, call->count - 1)), WISH_MTU,
			  arg(call, 3));
	else if (sets)
		take_mtu(call, arg_is(call, 2, "dev") ? 3 : 2);
	else if (!arg_is(call, 1, "show"))
		tool_leave(call, NULL);
}

void run_ifconfig(const struct invocation *call)
{
	if (call->count > 1)
		take_mtu(call, 0);
}
