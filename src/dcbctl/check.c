/* The commands that give a verdict: `check`, in each caller's format, and `wait`. */
#include "dcbctl/client.h"
#include "kernel/clock.h"
#include "tools/render/verdict.h"

#define WAIT_SECONDS_DEFAULT 60
#define WAIT_STEP_MS 100
/* A wait that is over sooner than this prints only its outcome. */
#define WAIT_SECONDS_QUIET 2

enum format { FORMAT_TEXT, FORMAT_BRIEF, FORMAT_NAGIOS };
enum nagios { NAGIOS_OK, NAGIOS_WARNING, NAGIOS_CRITICAL, NAGIOS_UNKNOWN };

static enum nagios nagios_status(struct verdict_counts counts, enum level fail_on)
{
	if (counts.errors > 0 || counts.ports == 0)
		return NAGIOS_CRITICAL;
	if (counts.warnings > 0 && fail_on != LEVEL_ERROR)
		return NAGIOS_WARNING;
	return counts.ready ? NAGIOS_OK : NAGIOS_UNKNOWN;
}

static enum status print_nagios(const json_t *reply, enum level fail_on)
{
	static const char *const words[] = { "OK", "WARNING", "CRITICAL", "UNKNOWN" };
	struct verdict_counts counts = verdict_count(reply);
	enum nagios status = nagios_status(counts, fail_on);

	printf("DCBX %s - ", words[status]);
	if (status == NAGIOS_OK)
		printf("%zu port%s", counts.ports, counts.ports == 1 ? "" : "s");
	else
		verdict_print(stdout, reply, fail_on);
	printf(" | ports=%zu;;;0 errors=%zu;;0;0 warnings=%zu;%s;;0\n", counts.ports, counts.errors,
	       counts.warnings, fail_on == LEVEL_ERROR ? "" : "0");
	return (enum status)status;
}

/* These callers read only standard output, so it must say something even without an answer. */
static enum status print_failure(enum format format, enum status status)
{
	const char *what = status == STATUS_NO_DAEMON ? "dcbxd:no-answer" : "dcbxd:cannot-check";

	if (format == FORMAT_BRIEF)
		puts(what);
	if (format != FORMAT_NAGIOS)
		return status;
	printf("DCBX UNKNOWN - %s\n", what);
	return (enum status)NAGIOS_UNKNOWN;
}

static enum status print_verdict(struct cli *cli, const json_t *reply, enum format format,
				 enum level fail_on)
{
	if (format == FORMAT_NAGIOS)
		return print_nagios(reply, fail_on);
	if (format == FORMAT_BRIEF) {
		verdict_print(stdout, reply, fail_on);
		putchar('\n');
	} else {
		cli_print(cli, reply, "ports",
			  cli->flag[FLAG_EXPLAIN] ? render_explained : render_check);
	}
	return verdict_passes(verdict_count(reply), fail_on) ? STATUS_DONE : STATUS_FAILED;
}

static enum status ask_check(const struct cli *cli, json_t **reply)
{
	json_t *request;
	int dscp;

	if (cli_dscp(cli, &dscp) != STATUS_DONE)
		return STATUS_USAGE;
	request = client_request("check", cli->args, cli->arg_count);
	if (dscp >= 0)
		put(request, "dscp", json_integer(dscp));
	return client_call(cli, request, reply);
}

enum status run_check(struct cli *cli)
{
	static const char *const formats[] = { "text", "brief", "nagios", NULL };
	json_t *reply = NULL;
	size_t format;
	enum level fail_on;
	enum status status = cli_choice("format", cli->flag[FLAG_FORMAT], formats, &format);

	if (status != STATUS_DONE)
		return status;
	status = cli_fail_on(cli, &fail_on);
	if (status == STATUS_DONE && format != FORMAT_TEXT && cli->flag[FLAG_JSON])
		status = cli_fail(STATUS_USAGE, "--json and --format exclude each other");
	if (status == STATUS_DONE && format != FORMAT_TEXT && cli->flag[FLAG_EXPLAIN])
		status = cli_fail(STATUS_USAGE, "--explain and --format exclude each other");
	if (status == STATUS_DONE)
		status = ask_check(cli, &reply);
	status = status == STATUS_DONE ? print_verdict(cli, reply, (enum format)format, fail_on)
				       : print_failure((enum format)format, status);
	json_decref(reply);
	return status;
}

static double seconds_now(void)
{
	return (double)clock_now() / 1000;
}

static bool is_settled_and_ready(const json_t *reply)
{
	struct verdict_counts counts = verdict_count(reply);

	return verdict_passes(counts, LEVEL_ERROR) && counts.unsettled == 0;
}

static struct text describe_blocker(const struct reported_ports *ports)
{
	for_each_port(port, ports) {
		if (!port->settled)
			return text_of("%s, which waits for %s", port->name, port->waits_for);
		for_each_chain_link(link, port) {
			if (link.blocks)
				return text_of("evidence on %s: %s", port->name, link.evidence);
		}
	}
	return text_of("a port that matches the policy");
}

static struct text describe_wait(enum status asked, const json_t *reply)
{
	struct reported_ports ports;
	struct text text;

	if (asked != STATUS_DONE)
		return text_of(asked == STATUS_NO_DAEMON ? "dcbxd to answer"
							 : "the named ports to appear");
	if (verdict_count(reply).errors > 0)
		return text_of("these errors to clear: %s", verdict_text(reply, LEVEL_ERROR).s);
	ports = reported_ports_read(reply);
	text = describe_blocker(&ports);
	reported_ports_clear(&ports);
	return text;
}

static void tell_wait(struct text *told, struct text now)
{
	if (strcmp(told->s, now.s) != 0)
		cli_fail(STATUS_DONE, "waiting for %s", now.s);
	*told = now;
}

/*
 * At boot the daemon and its ports may be missing, which is an error only at the timeout. The
 * outcome is that of `check --fail-on error` at the moment when the wait ends.
 */
enum status cli_await_ready(const struct cli *cli, json_t **reply)
{
	double timeout = WAIT_SECONDS_DEFAULT;
	enum status status = cli_timeout(cli, &timeout);
	double start = seconds_now();
	struct text told = { 0 };

	*reply = NULL;
	for (bool last = status != STATUS_DONE; !last; cli_pause(WAIT_STEP_MS)) {
		last = seconds_now() >= start + timeout;
		json_decref(*reply);
		status = (last ? client_call : client_try)(
			cli, client_request("check", cli->args, cli->arg_count), reply);
		if (last || is_settled_and_ready(*reply))
			break;
		if (seconds_now() >= start + WAIT_SECONDS_QUIET)
			tell_wait(&told, describe_wait(status, *reply));
	}
	if (status != STATUS_DONE || verdict_passes(verdict_count(*reply), LEVEL_ERROR))
		return status;
	return cli_fail(STATUS_FAILED, "not ready after %g s; it was waiting for %s", timeout,
			describe_wait(status, *reply).s);
}

enum status run_wait(struct cli *cli)
{
	json_t *reply;
	enum status status = cli_await_ready(cli, &reply);

	if (reply)
		cli_print(cli, reply, "ports", render_check);
	json_decref(reply);
	return status;
}
