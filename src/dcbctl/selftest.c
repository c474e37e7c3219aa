/* `dcbctl selftest`: keeps the daemon and signals off the port while tools/selftest tries it. */
#include "tools/selftest/selftest.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "dcbctl/cli.h"
#include "dcbctl/client.h"
#include "report/json.h"
#include <sys/prctl.h>
#include <sys/wait.h>

struct session {
	struct cli *cli;
	json_t *trials;
	const char *release; /* the command that gives the port back to dcbxd, or NULL */
	bool restoring;
};

static void on_trial(void *context, const struct trial *trial)
{
	struct session *session = context;
	struct page *page = &session->cli->page;
	const char *remark = trial->difference.len ? trial->difference.s : trial->outcome.s;

	json_array_append_new(session->trials,
			      json_pack("{ss sb sI ss?}", "write", trial->write.s, "restoring",
					trial->restoring, "outage_ms", (json_int_t)trial->outage,
					"difference",
					trial->difference.len ? trial->difference.s : NULL));
	if (session->cli->flag[FLAG_JSON])
		return;
	if (trial->restoring && !session->restoring)
		page_paragraph(page, 0, STYLE_HEADING, "Restoring the port:");
	session->restoring = trial->restoring;
	page_print(page, trial->difference.len ? STYLE_BAD : STYLE_GOOD, "%s",
		   trial->difference.len ? "DIFFERS" : "ok");
	page_paragraph(page, strlen("DIFFERS "), STYLE_PLAIN,
		       text_of("%s%s%s", trial->write.s, *remark ? ": " : "", remark).s);
	fflush(page->out);
}

static bool is_interrupted(void *context)
{
	static const int enders[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE };
	sigset_t pending;
	bool any = false;

	sigpending(&pending);
	for (size_t i = 0; i < COUNT_OF(enders); i++)
		any |= sigismember(&pending, enders[i]) == 1;
	return any;
}

/* The name goes with the process, however that ends. */
static bool claim_port(uint32_t index)
{
	struct sockaddr_un address = { AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	set_string(address.sun_path + 1, sizeof(address.sun_path) - 1,
		   text_of("dcbctl-selftest-%u", index).s);
	return bind(fd, (struct sockaddr *)&address, sizeof(address)) == 0;
}

static bool manages(const struct cli *cli, const json_t *shown)
{
	const json_t *port;
	size_t i;

	json_array_foreach(member(shown, "ports"), i, port) {
		if (strcmp(string_of(port, "name"), cli->args[0]) == 0)
			return true;
	}
	return false;
}

/* Returns why the test must not begin, or nothing. */
static struct text keep_daemon_off(struct session *session)
{
	const struct cli *cli = session->cli;
	json_t *request = client_request("show", NULL, 0);
	const json_t *port = NULL;
	struct text why = { 0 };
	json_t *reply;
	bool managed;

	put(request, "brief", json_true());
	if (client_try(cli, request, &reply) != STATUS_DONE && client_finds_daemon(cli))
		return text_of("dcbxd runs, but does not answer");
	managed = manages(cli, reply);
	json_decref(reply);
	if (!managed)
		return why;
	request = client_request("pause", cli->args, 1);
	put(request, "selftest", json_true());
	if (client_call(cli, request, &reply) == STATUS_DONE)
		port = json_array_get(member(reply, "ports"), 0);
	if (port)
		session->release = strcmp(string_of(port, "was"), "on") == 0 ? "resume" : "pause";
	if (!port || number_of(member(port, "use"), "user_count") > 0)
		why = port ? text_of("it is in use by %s", string_of(member(port, "use"), "by"))
			   : text_of("dcbxd's writes to it cannot be paused");
	json_decref(reply);
	reply = NULL;
	if (!why.len && cli_await_writes(cli, &reply) != STATUS_DONE)
		why = text_of("dcbxd is writing to it");
	json_decref(reply);
	return why;
}

static struct text describe_result(const char *port, const struct selftest_result *result,
				   bool passed)
{
	struct text text = text_of(
		"%s has %s: %zu of %zu writes did not do what dcbxd expects of this driver.", port,
		passed ? "passed" : "not passed", result->differences, result->writes);

	if (result->cut_short.len)
		text_add(&text, " The test ended early, since %s.", result->cut_short.s);
	text_add(&text, result->restored ? " The port is restored."
					 : " THE PORT COULD NOT BE RESTORED. Reload its driver, "
					   "and set it up again.");
	return text;
}

static enum status test(struct session *session, struct tested_nic *nic)
{
	struct cli *cli = session->cli;
	struct selftest_result result =
		selftest_run(nic, &(struct selftest_observer){ on_trial, is_interrupted, session });
	bool passed =
		result.restored && result.writes && !result.differences && !result.cut_short.len;

	if (cli->flag[FLAG_JSON])
		cli_print_new(json_pack("{so so sb sb ss? sO}", "port",
					report_string(nic->link.name), "driver",
					report_string(nic->link.driver), "passed", passed,
					"restored", result.restored, "cut_short",
					result.cut_short.len ? result.cut_short.s : NULL, "writes",
					session->trials));
	else
		page_paragraph(&cli->page, 0, passed ? STYLE_GOOD : STYLE_BAD,
			       describe_result(text_escaped(nic->link.name).s, &result, passed).s);
	return passed ? STATUS_DONE : STATUS_FAILED;
}

static struct text prepare(struct session *session, struct tested_nic *nic)
{
	unsigned error = tested_nic_open(nic, session->cli->args[0]);
	struct text why;

	if (error || geteuid() != 0)
		return text_of("%s", error ? strerror((int)error) : "only root may write to a NIC");
	if (!claim_port(nic->link.index))
		return text_of("another selftest is running on it");
	why = selftest_objection(nic);
	why = why.len ? why : keep_daemon_off(session);
	error = why.len ? 0 : tested_nic_read(nic);
	return error ? text_of("%s", strerror((int)error)) : why;
}

static enum status test_and_release(struct cli *cli)
{
	struct session session = { cli, json_array() };
	struct tested_nic nic;
	json_t *reply = NULL;
	enum status status;
	struct text why;

	why = prepare(&session, &nic);
	status = why.len ? cli_fail(STATUS_FAILED, "%s is not tested: %s",
				    text_escaped(cli->args[0]).s, why.s)
			 : test(&session, &nic);
	if (session.release)
		client_call(cli, client_request(session.release, cli->args, 1), &reply);
	json_decref(reply);
	json_decref(session.trials);
	tested_nic_close(&nic);
	return status;
}

/*
 * The test runs in a process and a session of its own, which takes any signal, and our death, for a
 * request to restore the port.
 */
enum status run_selftest(struct cli *cli)
{
	pid_t parent = getpid();
	sigset_t all;
	int status = 0;
	pid_t tester;

	sigfillset(&all);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &all, NULL);
	tester = fork();
	if (tester < 0)
		return cli_fail(STATUS_FAILED, "cannot start a process: %s", strerror(errno));
	if (tester == 0) {
		setsid();
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		return getppid() == parent ? test_and_release(cli) : STATUS_FAILED;
	}
	while (waitpid(tester, &status, WNOHANG) == 0) {
		int number = sigwaitinfo(&all, NULL);

		if (number > 0 && number != SIGCHLD)
			kill(tester, number);
	}
	return WIFEXITED(status) ? (enum status)WEXITSTATUS(status) : STATUS_FAILED;
}
