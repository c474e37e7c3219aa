/* The lines for ECN and rdma_cm: NVIDIA's cma_roce tools, and writes to the kernel's files. */
#include <fnmatch.h>

#include "tools/import/shell.h"

#define NET_FOLDER "/sys/class/net/"

/* The name after `folder` in a path, or nothing. An unknown part may hold slashes. */
static struct text name_in(const char *path, const char *folder)
{
	const char *name = strstr(path, folder);
	const char *end;

	if (!name)
		return (struct text){ 0 };
	for (end = name += strlen(folder); *end && *end != '/'; end++) {
		if (*end == UNKNOWN_BEGIN && strchr(end, UNKNOWN_END))
			end = strchr(end, UNKNOWN_END);
	}
	return text_of("%.*s", (int)(end - name), name);
}

/* The device's name in a path, or for debugfs its PCI address. Any other word is returned whole. */
static struct text device_in(const char *word)
{
	static const char *const folders[] = { "/infiniband/", "/rdma_cm/", "/debug/mlx5/",
					       "/bnxt_re/" };

	for (size_t i = 0; i < COUNT_OF(folders); i++) {
		struct text name = name_in(word, folders[i]);

		if (name.len && *word != UNKNOWN_BEGIN)
			return name;
	}
	return text_of("%.*s",
		       (int)(*word == UNKNOWN_BEGIN ? strcspn(word, "\2") + 1 : strlen(word)),
		       word);
}

/* An RDMA device's port is known only if the script finds the device under /sys/class/net/PORT. */
static void wish_of_device(const struct invocation *call, const char *word, enum wish wish,
			   const char *value)
{
	struct text interface = name_in(word, NET_FOLDER);
	enum port_kind kind = strstr(word, "/cc_params/") ? PORT_AT_ADDRESS : PORT_OF_DEVICE;
	bool is_named = interface.len && !interface.s[strspn(interface.s, PLAIN_CHARACTERS)];

	tool_wish(call,
		  is_named ? tool_port(call, interface.s)
			   : tool_unnamed(call, device_in(word).s, kind),
		  wish, value);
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
			if (tool_knows(call, flag))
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
		draft_wish(call->draft, tool_mlx5_port(call, name_in(path, NET_FOLDER).s),
			   call->line, wish, row_of(priority, on));
}

static void write_number(const struct invocation *call, const char *path, enum wish wish,
			 const char *value)
{
	tool_wish(
		call,
		(wish == WISH_MTU ? tool_port : tool_mlx5_port)(call, name_in(path, NET_FOLDER).s),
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
	{ "*\2*/traffic_class", write_of_device, WISH_FORCED_CLASS },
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
	if (value && parse_number(value, &(uint64_t){ 0 }) && *path &&
	    (*path != '/' || path[strlen(path) - 1] == UNKNOWN_END))
		tool_lose(call, "the file that this writes is only known when the script runs");
	if (value || among(" cat tee ", call->name))
		tool_leave(call, NULL);
}
