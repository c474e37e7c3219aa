/* The commands that go on asking or listening: `wait`, `monitor` and `counters --watch`. */
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "dcbctl/client.h"
#include "report/reader.h"

#define WAIT_SECONDS_DEFAULT 60
#define WAIT_STEP_MS 100

static double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool is_ready(const json_t *reply)
{
	struct reported_ports ports = reported_ports_read(member(reply, "ports"));
	bool ready = ports.count > 0;

	for_each_port(port, &ports)
		ready &= port->settled && port->errors == 0;
	reported_ports_clear(&ports);
	return ready;
}

static enum status read_timeout(const struct cli *cli, double *seconds)
{
	const char *text = cli->flag[FLAG_TIMEOUT];
	char *end = NULL;

	*seconds = text ? strtod(text, &end) : WAIT_SECONDS_DEFAULT;
	if (!text || (end != text && (!*end || strcmp(end, "s") == 0) && *seconds >= 0))
		return STATUS_DONE;
	return cli_fail(STATUS_USAGE, "--timeout takes seconds, not '%s'", text_escaped(text).s);
}

/* At boot the daemon and its ports may be missing, which is an error only at the timeout. */
enum status run_wait(struct cli *cli)
{
	double timeout;
	enum status status = read_timeout(cli, &timeout);
	double deadline = seconds_now() + timeout;
	json_t *reply = NULL;

	if (status != STATUS_DONE)
		return status;
	for (bool last = false; !last && !is_ready(reply);) {
		json_decref(reply);
		last = seconds_now() >= deadline;
		status = (last ? client_call : client_try)(
			cli, client_request("check", cli->args, cli->arg_count), &reply);
		if (!last && !is_ready(reply))
			cli_pause(WAIT_STEP_MS);
	}
	if (status != STATUS_DONE)
		return status;
	cli_print(cli, reply, "ports", render_check);
	if (!is_ready(reply))
		status = cli_fail(STATUS_FAILED, "not ready after %g s", timeout);
	json_decref(reply);
	return status;
}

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

enum status run_counters(struct cli *cli)
{
	for (;;) {
		json_t *reply;
		enum status status = client_call(
			cli, client_request("counters", cli->args, cli->arg_count), &reply);

		if (status != STATUS_DONE)
			return status;
		if (cli->flag[FLAG_WATCH] && !cli->flag[FLAG_JSON] && isatty(STDOUT_FILENO))
			fputs("\033[H\033[2J", stdout);
		cli_print(cli, reply, "ports", render_counters);
		json_decref(reply);
		if (!cli->flag[FLAG_WATCH] || fflush(stdout) != 0)
			return STATUS_DONE;
		cli_pause(SECONDS(2));
	}
}
