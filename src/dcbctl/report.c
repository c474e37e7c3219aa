/* `dcbctl report`: all that a ticket needs, in one file. */
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "dcbctl/cli.h"
#include "dcbctl/client.h"
#include "kernel/clock.h"
#include "kernel/files.h"
#include "tools/support/mask.h"
#include "tools/support/report_file.h"

#define EVENTS_MAX 5000

static enum status add_history(const struct cli *cli, json_t *report)
{
	json_t *reply;
	enum status status = cli_history(cli, 0, &reply);
	json_t *events = member(reply, "events");

	while (json_array_size(events) > EVENTS_MAX)
		json_array_remove(events, 0);
	json_object_set_new(report, "history", reply);
	return status;
}

/* A port may go meanwhile, and then has no frames. */
static void add_ports(const struct cli *cli, json_t *report)
{
	json_t *frames = json_object();
	json_t *raw = json_object();
	const json_t *port;
	size_t i;

	json_array_foreach(member(member(report, "show"), "ports"), i, port) {
		json_t *request = client_request("capture", NULL, 0);
		json_t *reply;

		json_array_append(member(request, "ports"), member(port, "name"));
		client_try(cli, request, &reply);
		json_object_set_new(frames, string_of(port, "name"), report_frames(reply));
		json_object_set_new(raw, string_of(port, "name"), report_raw(port));
		json_decref(reply);
	}
	put(report, "frames", frames);
	put(report, "raw", raw);
}

static enum status gather(const struct cli *cli, json_t *report)
{
	static const char *const commands[] = { "check", "show", "peer", "policy" };
	enum status status = STATUS_DONE;

	for (size_t i = 0; status == STATUS_DONE && i < COUNT_OF(commands); i++) {
		json_t *reply;

		status = client_call(cli, client_request(commands[i], NULL, 0), &reply);
		json_object_set_new(report, commands[i], reply);
	}
	if (status != STATUS_DONE)
		return status;
	cli_add_pcie_settings(member(report, "show"));
	put(member(report, "versions"), "dcbxd",
	    report_string(string_of(member(member(report, "show"), "host"), "version")));
	add_ports(cli, report);
	return add_history(cli, report);
}

static enum status write_report(const json_t *report, const char *path)
{
	char *text = json_dumps(report, JSON_INDENT(1));
	struct bytes content = { (const uint8_t *)text, strlen(text) + 1 };
	unsigned error = 0;

	text[content.len - 1] = '\n';
	if (path && strcmp(path, "-") != 0)
		error = file_replace(path, content);
	else
		fwrite(text, 1, content.len, stdout);
	free(text);
	return error ? cli_fail(STATUS_FAILED, "cannot write %s: %s", text_escaped(path).s,
				strerror((int)error))
		     : STATUS_DONE;
}

enum status run_report(struct cli *cli)
{
	struct utsname system;
	enum status status;
	json_t *report;

	uname(&system);
	report = json_pack("{si sb sI s{ss so}}", REPORT_KEY, REPORT_VERSION, "masked", false,
			   "time_ms", (json_int_t)clock_wall(), "versions", "dcbctl",
			   PACKAGE_VERSION, "kernel", report_string(system.release));
	status = gather(cli, report);
	if (status == STATUS_DONE && !cli->flag[FLAG_NO_MASK])
		report_mask(report);
	if (status == STATUS_DONE)
		status = write_report(report, cli->flag[FLAG_WRITE]);
	json_decref(report);
	return status;
}
