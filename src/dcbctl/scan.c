/*
 * `dcbctl scan`: the verdict of a dcbxd that only observes, and lives in a folder of its own for as
 * long as the scan does. A guardian process ends it and removes the folder, however dcbctl ends.
 */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "dcbctl/cli.h"
#include "dcbctl/client.h"
#include "kernel/clock.h"
#include "kernel/files.h"
#include "report/reader.h"
#include "tools/render/render.h"
#include <poll.h>

/* Most switches speak every 30 s, and dcbxd gives up on one after 35 s. */
#define LISTEN_SECONDS 40
#define STEP_MS 200
#define START_PATIENCE SECONDS(60)
#define POLICY "port \"*\" { observe = true  ignore = {port-missing, nic-drift} }\n"

struct scan {
	struct text folder, socket, log;
	pid_t guardian;
	int lifeline; /* the guardian acts when this is closed */
};

static struct text daemon_beside_us(void)
{
	char *own = realpath("/proc/self/exe", NULL);
	struct text path =
		own ? text_of("%.*s/dcbxd", (int)(strrchr(own, '/') - own), own) : text_of("dcbxd");

	free(own);
	return file_exists(path.s) ? path : text_of("dcbxd");
}

static void become_daemon(const struct scan *scan)
{
	struct text program = daemon_beside_us();
	struct text policy = text_of("%s/policy", scan->folder.s);

	if (freopen(scan->log.s, "w", stderr) && !file_replace(policy.s, bytes_of_string(POLICY))) {
		unsetenv("NOTIFY_SOCKET");
		execlp(program.s, program.s, "-c", policy.s, "-S", scan->socket.s, "--state-dir",
		       scan->folder.s, "--persist-dir", scan->folder.s, (char *)NULL);
	}
	fprintf(stderr, "cannot run %s: %s\n", text_escaped(program.s).s, strerror(errno));
	fflush(stderr);
	_exit(EXIT_FAILURE);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where)
{
	remove(path);
	return 0;
}

static void remove_folder(const struct scan *scan)
{
	nftw(scan->folder.s, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* If the daemon ends by itself, a file says so, and its log is left until dcbctl has read it. */
static void guard(const struct scan *scan, int lifeline)
{
	sigset_t all;
	pid_t daemon;

	setsid();
	daemon = fork();
	if (daemon == 0)
		become_daemon(scan);
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	while (poll(&(struct pollfd){ lifeline, POLLIN }, 1, STEP_MS) == 0) {
		if (daemon > 0 && waitpid(daemon, NULL, WNOHANG) == daemon)
			daemon = -1;
		if (daemon < 0)
			file_replace(text_of("%s/ended", scan->folder.s).s, bytes_of_string("\n"));
	}
	if (daemon > 0 && kill(daemon, SIGTERM) == 0)
		waitpid(daemon, NULL, 0);
	remove_folder(scan);
	_exit(EXIT_SUCCESS);
}

static bool begin(struct scan *scan)
{
	int ends[2];

	scan->folder = text_of("/tmp/dcbctl-scan.XXXXXX");
	if (pipe2(ends, O_CLOEXEC) < 0 || !mkdtemp(scan->folder.s))
		return false;
	scan->socket = text_of("%s/socket", scan->folder.s);
	scan->log = text_of("%s/log", scan->folder.s);
	scan->lifeline = ends[1];
	scan->guardian = fork();
	if (scan->guardian == 0 && close(ends[1]) == 0)
		guard(scan, ends[0]);
	close(ends[0]);
	if (scan->guardian < 0)
		remove_folder(scan);
	return scan->guardian > 0;
}

static enum status await_daemon(const struct cli *cli, const struct scan *scan)
{
	msec_t deadline = clock_now() + START_PATIENCE;
	enum status status = STATUS_NO_DAEMON;

	while (status != STATUS_DONE && clock_now() < deadline &&
	       !file_exists(text_of("%s/ended", scan->folder.s).s)) {
		json_t *reply;

		cli_pause(STEP_MS / 4);
		status = client_try(cli, client_request("history", NULL, 0), &reply);
		json_decref(reply);
	}
	return status == STATUS_DONE
		       ? status
		       : cli_fail(STATUS_FAILED, "cannot scan, since dcbxd has not started: %s",
				  text_escaped(file_line(scan->log.s).s).s);
}

static bool all_have_spoken(const struct cli *cli)
{
	struct reported_ports ports;
	bool heard = true;
	json_t *reply;

	client_try(cli, client_request("check", NULL, 0), &reply);
	ports = reported_ports_read(reply);
	for_each_port(port, &ports)
		heard &= port->settled && !port->unproven;
	reported_ports_clear(&ports);
	json_decref(reply);
	return heard;
}

static enum status listen_and_judge(struct cli *cli, double seconds)
{
	msec_t began = clock_now();
	bool told = false;

	while ((double)(clock_now() - began) < seconds * 1000 && !all_have_spoken(cli)) {
		if (!told && clock_now() > began + SECONDS(1))
			told = !cli_fail(STATUS_DONE,
					 "listening for the switches, for at most %g s", seconds);
		cli_pause(STEP_MS);
	}
	if (!cli->flag[FLAG_JSON] && !cli->flag[FLAG_FORMAT] && run_show(cli) == STATUS_DONE)
		page_newline(&cli->page);
	return run_check(cli);
}

enum status run_scan(struct cli *cli)
{
	double seconds = LISTEN_SECONDS;
	struct scan scan;
	enum status status = cli_timeout(cli, &seconds);

	if (status != STATUS_DONE)
		return status;
	signal(SIGCHLD, SIG_DFL);
	if (!begin(&scan))
		return cli_fail(STATUS_FAILED, "cannot scan: %s", strerror(errno));
	cli->flag[FLAG_SOCKET] = scan.socket.s;
	status = await_daemon(cli, &scan);
	if (status == STATUS_DONE)
		status = listen_and_judge(cli, seconds);
	cli->flag[FLAG_SOCKET] = NULL;
	close(scan.lifeline);
	waitpid(scan.guardian, NULL, 0);
	return status;
}
