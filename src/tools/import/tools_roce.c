/* The lines for ECN and rdma_cm: NVIDIA's cma_roce tools, and writes to the kernel's files. */
#include <fnmatch.h>

#include "tools/import/shell.h"

#define NET_FOLDER "/sys/class/net/"

/* The interface in a path under NET_FOLDER, or nothing. An unknown part may hold slashes. */
static struct text interface_in(const char *path)
{
	const char *name = strstr(path, NET_FOLDER);
	const char *end;

	if (!name)
		return (struct text){ 0 };
	for (end = name += strlen(NET_FOLDER); *end && *end != '/'; end++) {
		if (*end == UNKNOWN_BEGIN && strchr(end, UNKNOWN_END))
			end = strchr(end, UNKNOWN_END);
	}
	return text_of("%.*s", (int)(end - name), name);
}

/* An RDMA device's port is known only if the script finds the device under /sys/class/net/PORT. */
static void wish_of_device(const struct invocation *call, const char *device, enum wish wish,
			   const char *word)
{
	struct draft *draft = call->draft;
	struct text interface = interface_in(device);
	struct draft_port given = { 0 };
	int left_at = draft->left_at;

	/* That only reads the value, and must not count as a setting. */
	draft->left_at = 0;
	tool_wish(call, &given, wish, word);
	draft->left_at = left_at;
	if (!given.line[wish])
		return;
	for (size_t i = 0; i < draft->port_count; i++) {
		if (strcmp(draft->ports[i]->title, interface.s) == 0) {
			draft_wish(draft, draft->ports[i], call->line, wish, given.value[wish]);
			return;
		}
	}
	draft_wish(draft, draft->latest, call->line, wish, given.value[wish]);
	if (!draft->rdma.line[wish])
		draft_wish(draft, &draft->rdma, call->line, wish, given.value[wish]);
}

void run_cma_roce(const struct invocation *call)
{
	bool tos = strcmp(call->name, "cma_roce_tos") == 0;
	const char *device = "";
	const char *value = NULL;

	for (size_t i = 0; i < call->count; i++) {
		const char *flag = call->args[i];
		bool known = flag[0] == '-' && flag[1] && strchr(tos ? "dpt" : "dpm", flag[1]);
		const char *word = known && flag[2] ? flag + 2 : call->args[++i];

		if (!known || !word) {
			tool_leave(call, NULL);
			return;
		}
		device = flag[1] == 'd' ? word : device;
		value = flag[1] == 't' || flag[1] == 'm' ? word : value;
	}
	if (value)
		wish_of_device(call, device, tos ? WISH_TOS : WISH_ROCE_MODE, value);
}

static void write_ecn(const struct invocation *call, const char *path, enum wish wish,
		      const char *value)
{
	uint32_t priority;
	uint32_t on;

	if (tool_number(call, "ECN's file name", strrchr(path, '/') + 1, PRIORITY_COUNT - 1,
			&priority) &&
	    tool_number(call, wish_name(wish), value, 1, &on))
		draft_wish(call->draft, tool_mlx5_port(call, interface_in(path).s), call->line,
			   wish, row_of(priority, on));
}

static void write_number(const struct invocation *call, const char *path, enum wish wish,
			 const char *value)
{
	tool_wish(call, (wish == WISH_MTU ? tool_port : tool_mlx5_port)(call, interface_in(path).s),
		  wish, value);
}

static void write_of_device(const struct invocation *call, const char *path, enum wish wish,
			    const char *value)
{
	if (wish == WISH_FORCED_CLASS && strncmp(value, "tclass=", strlen("tclass=")) == 0)
		value += strlen("tclass=");
	if (wish == WISH_FORCED_CLASS && (*value == '-' || strchr(value, '='))) {
		(*value == '-' ? tool_leave : tool_lose)(
			call, "a policy sets only the class of all queue pairs");
		return;
	}
	if (wish == WISH_ROCE_MODE && !strchr(value, UNKNOWN_BEGIN))
		value = strcasecmp(value, "RoCE v2") == 0 ? "2" : "1";
	wish_of_device(call, path, wish, value);
}

static void write_unread(const struct invocation *call, const char *path, enum wish wish,
			 const char *value)
{
	tool_lose(call, "this sets PFC or a mark through a file that the import does not read");
}

/* A write to a file whose row has neither `write` nor `why_left` is ignored without a note. */
static const struct file {
	const char *pattern;
	void (*write)(const struct invocation *call, const char *path, enum wish wish,
		      const char *value);
	enum wish wish;
	const char *why_left;
} files[] = {
	{ NET_FOLDER "*/ecn/roce_np/enable/*", write_ecn, WISH_ECN_NP },
	{ NET_FOLDER "*/ecn/roce_rp/enable/*", write_ecn, WISH_ECN_RP },
	{ NET_FOLDER "*/ecn/roce_np/cnp_dscp", write_number, WISH_CNP_DSCP },
	{ NET_FOLDER "*/ecn/roce_np/cnp_802p_prio", write_number, WISH_CNP_PRIORITY },
	{ NET_FOLDER "*/mtu", write_number, WISH_MTU },
	{ "/sys/kernel/config/rdma_cm/*/default_roce_mode", write_of_device, WISH_ROCE_MODE },
	{ "/sys/kernel/config/rdma_cm/*/default_roce_tos", write_of_device, WISH_TOS },
	{ "*/ecn/*/m[ia][nx]_threshold*", .why_left = "marking thresholds belong to the switch" },
	{ "*/tc/*/traffic_class", write_of_device, WISH_FORCED_CLASS },
	{ "*/cc_params/np_cnp_dscp", write_of_device, WISH_CNP_DSCP },
	{ "*/cc_params/np_cnp_prio", write_of_device, WISH_CNP_PRIORITY },
	{ "*/bnxt_re/*/cnp_dscp", write_of_device, WISH_CNP_DSCP },
	{ "*/bnxt_re/*/cnp_prio", write_of_device, WISH_CNP_PRIORITY },
	{ "*/bnxt_re/*/roce_dscp", write_unread },
	{ NET_FOLDER "*/qos/[pt][fr]*", write_unread },
	{ "*\2*/default_roce_tos", write_of_device, WISH_TOS },
	{ "*\2*/ecn/roce_?p/enable/*", write_unread },
	{ "*\2*/ecn/roce_np/cnp_*", write_unread },
	{ "*/tcp_ecn", .why_left = "tcp_ecn does nothing for RoCE" },
	{ "/dev/*" },
};

void tool_write(const struct invocation *call, const char *path, const char *value)
{
	for (const struct file *file = files; file < files + COUNT_OF(files); file++) {
		if (fnmatch(file->pattern, path, 0) != 0)
			continue;
		if (file->write && value)
			file->write(call, path, file->wish, value);
		else if (file->write)
			tool_lose(call, "what this writes is only known when the script runs");
		else if (file->why_left)
			tool_leave(call, file->why_left);
		return;
	}
	tool_leave(call, NULL);
}
