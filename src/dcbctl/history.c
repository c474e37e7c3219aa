/* `dcbctl history`: the daemon's events, after those that its kept file has from earlier. */
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "dcbctl/cli.h"
#include "dcbctl/client.h"
#include "dcbctl/moment.h"
#include "kernel/files.h"
#include "record/history_file.h"
#include "report/json.h"
#include "tools/render/render.h"
#include "util/alloc.h"

#define EVENTS_SHOWN 100
#define DEFAULT_HISTORY DEFAULT_PERSIST_DIR "/" HISTORY_NAME "." HISTORY_ENDING

/* An event without a port is about dcbxd itself, and so about every port. */
static bool is_wanted(const struct cli *cli, const json_t *names, const json_t *event)
{
	const char *port = string_of(event, "port");
	bool wanted = cli->arg_count == 0 || !*port;

	for (size_t i = 0; i < cli->arg_count; i++)
		wanted |= fnmatch(cli->args[i], port, 0) == 0;
	for (size_t i = 0; !wanted && i < json_array_size(names); i++)
		wanted = json_equal(json_array_get(names, i), member(event, "port"));
	return wanted;
}

static struct text identity_of(const json_t *event)
{
	return text_of("%lld %s %s", number_of(event, "time_ms"), string_of(event, "port"),
		       string_of(event, "message"));
}

static json_t *read_kept(const char *path)
{
	struct history_reading reading = history_file_read(path);

	if (reading.error)
		cli_fail(STATUS_DONE, "warning: the earlier events in %s cannot be read: %s",
			 text_escaped(path).s,
			 reading.error == EPROTO ? "a later release wrote them"
						 : strerror(reading.error));
	if (reading.damaged)
		cli_fail(STATUS_DONE, "note: %s has %zu damaged line%s, as a power cut leaves them",
			 text_escaped(path).s, reading.damaged, reading.damaged == 1 ? "" : "s");
	return reading.events;
}

/* Each list keeps its own order, even where the clock was set back. */
static json_t *merge(const struct cli *cli, const json_t *kept, const json_t *reply)
{
	const json_t *live = member(reply, "events");
	json_t *known = json_object();
	json_t *all = json_array();
	size_t next = 0;
	json_t *event;
	size_t i;

	json_array_foreach(live, i, event)
		json_object_set_new_nocheck(known, identity_of(event).s,
					    json_integer((json_int_t)i + 1));
	json_array_foreach(kept, i, event) {
		size_t place = (size_t)number_of(known, identity_of(event).s);

		while (next < place)
			json_array_append(all, json_array_get(live, next++));
		if (!place && is_wanted(cli, member(reply, "names"), event))
			json_array_append(all, event);
	}
	while (next < json_array_size(live))
		json_array_append(all, json_array_get(live, next++));
	json_decref(known);
	return all;
}

/* Without a moment, each port's last events. */
static json_t *recent(const json_t *events, long long since)
{
	json_t *left = json_object();
	json_t *chosen = json_array();
	json_t *event;
	size_t i;

	json_array_foreach(events, i, event)
		put(left, string_of(event, "port"),
		    json_integer(number_of(left, string_of(event, "port")) + 1));
	json_array_foreach(events, i, event) {
		long long count = number_of(left, string_of(event, "port"));

		put(left, string_of(event, "port"), json_integer(count - 1));
		if (since >= 0 ? number_of(event, "time_ms") >= since : count <= EVENTS_SHOWN)
			json_array_append(chosen, event);
	}
	json_decref(left);
	return chosen;
}

enum status cli_history(const struct cli *cli, long long since, json_t **reply)
{
	bool offline =
		!cli->flag[FLAG_SOCKET] && !cli->flag[FLAG_FROM] && file_exists(DEFAULT_HISTORY);
	enum status status =
		client_call(cli, client_request("history", cli->args, cli->arg_count), reply);
	json_t *kept;
	json_t *all;

	if (status == STATUS_NO_DAEMON && offline)
		*reply = json_pack("{si ss}", "version", PROTOCOL_VERSION, "file", DEFAULT_HISTORY);
	else if (status != STATUS_DONE)
		return status;
	kept = member(*reply, "file") ? read_kept(string_of(*reply, "file")) : NULL;
	all = merge(cli, kept, *reply);
	put(*reply, "events", recent(all, since));
	json_object_del(*reply, "file");
	json_decref(all);
	json_decref(kept);
	return STATUS_DONE;
}

enum status run_history(struct cli *cli)
{
	const char *typed = cli->flag[FLAG_SINCE];
	time_t since = -1;
	enum status status;
	json_t *reply;

	if (typed && !moment_parse(typed, time(NULL), &since))
		return cli_fail(STATUS_USAGE,
				"'%s' is no time; write it as 02:14, '2026-12-30 02:14' or 90m",
				text_escaped(typed).s);
	status = cli_history(cli, typed ? (long long)since * 1000 : -1, &reply);
	if (status == STATUS_DONE && typed && !cli->flag[FLAG_JSON] &&
	    json_array_size(member(reply, "events")) == 0)
		page_paragraph(&cli->page, 0, STYLE_PLAIN, "Nothing has happened since then.");
	else if (status == STATUS_DONE)
		cli_print(cli, reply, "events", render_history);
	json_decref(reply);
	return status;
}
