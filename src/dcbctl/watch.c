/* The commands that go on asking or listening: `monitor`, and `counters` with --watch. */
#include <unistd.h>

#include "dcbctl/client.h"
#include "dcbctl/since.h"

enum status run_monitor(struct cli *cli)
{
	struct connection connection;
	json_t *message = NULL;
	enum status status = client_subscribe(
		cli, client_request("monitor", cli->args, cli->arg_count), &connection);

	while (status == STATUS_DONE && fflush(stdout) == 0 &&
	       (status = client_next(&connection, &message)) == STATUS_DONE) {
		if (cli->flag[FLAG_JSON]) {
			json_dumpf(member(message, "event"), stdout, JSON_COMPACT);
			putchar('\n');
		} else {
			render_event(&cli->page, member(message, "event"));
		}
		json_decref(message);
	}
	client_close(&connection);
	return status;
}

static enum status print_counters(struct cli *cli, const json_t *before)
{
	json_t *request = client_request("counters", cli->args, cli->arg_count);
	json_t *reply;
	enum status status = since_ask_fresh(cli, request, &reply);

	json_decref(request);
	if (status == STATUS_DONE && before)
		status = since_subtract(reply, before, cli->arg_count == 0);
	if (status == STATUS_DONE && cli->flag[FLAG_WATCH] && !cli->flag[FLAG_JSON] &&
	    isatty(STDOUT_FILENO))
		fputs("\033[H\033[2J", stdout);
	if (status == STATUS_DONE)
		cli_print(cli, reply, "ports", before ? render_counters_since : render_counters);
	json_decref(reply);
	return status;
}

enum status run_counters(struct cli *cli)
{
	json_t *before = NULL;
	enum status status =
		cli->flag[FLAG_SINCE] ? since_load(cli->flag[FLAG_SINCE], &before) : STATUS_DONE;

	while (status == STATUS_DONE && (status = print_counters(cli, before)) == STATUS_DONE &&
	       cli->flag[FLAG_WATCH] && fflush(stdout) == 0)
		cli_pause(SECONDS(2));
	json_decref(before);
	return status;
}
