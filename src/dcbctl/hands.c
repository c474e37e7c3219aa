/* `dcbctl pause`, `resume` and `rollback`. The first and the last return once the writing has
 * ended. */
#include <string.h>

#include "dcbctl/cli.h"
#include "dcbctl/client.h"
#include "kernel/clock.h"
#include "report/json.h"
#include "tools/render/render.h"

#define PATIENCE SECONDS(120)
#define STEP_MS 100

static bool any_in_state(const json_t *reply, const char *state)
{
	const json_t *port;
	size_t i;

	json_array_foreach(member(reply, "ports"), i, port) {
		if (strcmp(string_of(port, "state"), state) == 0)
			return true;
	}
	return false;
}

enum status cli_await_writes(const struct cli *cli, json_t **shown)
{
	msec_t deadline = clock_now() + PATIENCE;

	for (;;) {
		json_t *request = client_request("show", cli->args, cli->arg_count);
		enum status status;

		put(request, "brief", json_true());
		status = client_call(cli, request, shown);
		if (status != STATUS_DONE || !any_in_state(*shown, "applying"))
			return status;
		json_decref(*shown);
		*shown = NULL;
		if (clock_now() >= deadline)
			return cli_fail(
				STATUS_FAILED,
				"dcbxd is still writing after two minutes; see 'dcbctl check'");
		cli_pause(STEP_MS);
	}
}

static const char *describe_outcome(const json_t *port, bool rolling_back)
{
	const char *writing = string_of(port, "writing");

	if (strcmp(writing, "rolled-back") == 0)
		return "rolled back, and paused";
	if (strcmp(writing, "rolling-back") != 0)
		return rolling_back ? "paused; dcbxd knows of no write to it since the boot"
				    : "paused";
	return strcmp(string_of(port, "state"), "failed") == 0
		       ? "a write has failed, and dcbxd tries it again; see 'dcbctl check'"
		       : "the rollback is held, and 'dcbctl check' says until when";
}

static void print_outcome(struct page *page, const json_t *port, bool rolling_back)
{
	page_paragraph(
		page, 0, STYLE_PLAIN,
		text_of("%s: %s", string_of(port, "name"), describe_outcome(port, rolling_back)).s);
	if (!member(port, "dscp_repair"))
		return;
	page_paragraph(page, 2, STYLE_WARNING,
		       "The driver has left some DSCPs on the wrong priority, which has no effect "
		       "while the NIC trusts PCP. Before another tool makes it trust DSCP, reboot, "
		       "or run this, which turns that trust on:");
	page_print(page, STYLE_PLAIN, "    %s\n", string_of(port, "dscp_repair"));
}

static void print_outcomes(struct page *page, const json_t *shown, bool rolling_back)
{
	const json_t *port;
	size_t i;

	json_array_foreach(member(shown, "ports"), i, port)
		print_outcome(page, port, rolling_back);
	page_paragraph(page, 0, STYLE_PLAIN,
		       "After 'dcbctl resume', dcbxd keeps the ports to its policy again.");
}

static void render_planned(struct page *page, const json_t *ports)
{
	json_t *writing = json_array();
	json_t *port;
	size_t i;

	json_array_foreach(ports, i, port) {
		if (json_array_size(member(port, "writes")) > 0)
			json_array_append(writing, port);
	}
	render_writes(page, writing);
	json_decref(writing);
	fflush(page->out);
}

static enum status take_hands_off(struct cli *cli, const char *command)
{
	json_t *shown = NULL;
	json_t *reply;
	enum status status =
		client_call(cli, client_request(command, cli->args, cli->arg_count), &reply);

	if (status == STATUS_DONE) {
		cli_print(cli, reply, "ports", render_planned);
		status = cli_await_writes(cli, &shown);
	}
	if (status == STATUS_DONE && !cli->flag[FLAG_JSON])
		print_outcomes(&cli->page, shown, strcmp(command, "rollback") == 0);
	if (any_in_state(shown, "failed") || json_array_size(member(reply, "warnings")) > 0)
		status = STATUS_FAILED;
	json_decref(reply);
	json_decref(shown);
	return status;
}

enum status run_pause(struct cli *cli)
{
	return take_hands_off(cli, "pause");
}

enum status run_rollback(struct cli *cli)
{
	return take_hands_off(cli, "rollback");
}

enum status run_resume(struct cli *cli)
{
	json_t *reply;
	enum status status =
		client_call(cli, client_request("resume", cli->args, cli->arg_count), &reply);

	if (status == STATUS_DONE)
		cli_print(cli, reply, "ports", render_writes);
	json_decref(reply);
	return status;
}
