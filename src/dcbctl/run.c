/* `dcbctl run`: a job with RoCE's marks, and what the NICs counted while it ran. */
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "core/model/use.h"
#include "dcbctl/child.h"
#include "dcbctl/client.h"
#include "dcbctl/since.h"
#include "kernel/clock.h"
#include "tools/export/job.h"
#include "tools/render/render.h"
#include "util/alloc.h"
#include <signal.h>

/* Jobs register far more memory than this. */
#define MEMLOCK_LOW ((rlim_t)1 << 30)
#define PERFTEST_OPTIONS_MAX 5

struct run {
	struct cli *cli;
	json_t *shown;
	struct reported_ports ports;
	struct job job;
};

/* A request about the job's rails. dcbxd neither counts nor writes for one that is lent. */
static json_t *about_rails(const struct run *run, const char *command)
{
	json_t *request = client_request(command, NULL, 0);

	for_each_port(port, &run->job.rails) {
		if (!port->lent)
			json_array_append_new(member(request, "ports"), json_string(port->name));
	}
	if (json_array_size(member(request, "ports")) > 0)
		return request;
	json_decref(request);
	return NULL;
}

static void tell_use(const struct run *run, bool ended)
{
	json_t *request = about_rails(run, "use");

	if (!request)
		return;
	put(request, "ended", json_boolean(ended));
	client_tell(run->cli, request);
}

static void renew_claim(void *run)
{
	tell_use(run, false);
}

static enum status ask_about_rails(const struct run *run, const char *command, json_t **reply)
{
	json_t *request = about_rails(run, command);

	*reply = NULL;
	return request ? client_call(run->cli, request, reply) : STATUS_DONE;
}

static bool keep_their_marks(const struct run *run, const json_t *reply)
{
	for_each_port(port, &run->job.rails) {
		const json_t *now = since_port(reply, port->json);

		if (!port->lent && !(flag_of(now, "ready") &&
				     json_equal(member(now, "roce"), member(port->json, "roce"))))
			return false;
	}
	return true;
}

/* No change begins after the claim, so the rails are looked at once more for one that began before.
 */
static enum status claim_rails(const struct run *run, bool *unchanged)
{
	json_t *reply;
	enum status status = ask_about_rails(run, "use", &reply);

	json_decref(reply);
	if (status != STATUS_DONE)
		return status;
	status = ask_about_rails(run, "show", &reply);
	*unchanged = keep_their_marks(run, reply);
	json_decref(reply);
	return status;
}

static void run_clear_plan(struct run *run)
{
	job_clear(&run->job);
	reported_ports_clear(&run->ports);
	json_decref(run->shown);
	*run = (struct run){ run->cli };
}

static enum status prepare(struct run *run)
{
	const struct cli *cli = run->cli;
	enum status status = STATUS_DONE;

	for (bool unchanged = false; status == STATUS_DONE && !unchanged;) {
		json_t *verdict;

		run_clear_plan(run);
		status = cli_await_ready(cli, &verdict);
		json_decref(verdict);
		if (status == STATUS_DONE)
			status = client_call(cli, client_request("show", cli->args, cli->arg_count),
					     &run->shown);
		run->ports = reported_ports_read(run->shown);
		if (status != STATUS_DONE || !reported_ports_ready(&run->ports))
			continue;
		status = job_plan(&run->job, &(struct export_request){
						     &run->ports, cli->arg_count > 0,
						     cli->flag[FLAG_NO_GID_INDEX], run->shown });
		if (status == STATUS_DONE)
			status = claim_rails(run, &unchanged);
	}
	return status;
}

static void set_environment(json_t *variables)
{
	const char *name;
	json_t *value;

	json_object_foreach(variables, name, value) {
		const char *former = getenv(name);

		if (former && strcmp(former, json_string_value(value)) != 0)
			cli_fail(STATUS_DONE, "note: the job gets %s='%s' in place of '%s'", name,
				 json_string_value(value), text_escaped(former).s);
		setenv(name, json_string_value(value), 1);
	}
}

static void warn_of_memlock(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur < MEMLOCK_LOW)
		cli_fail(STATUS_DONE,
			 "warning: the memlock limit is only %ju KiB, so RDMA may fail to register "
			 "the job's memory; "
			 "raise it with 'ulimit -l unlimited'",
			 (uintmax_t)limit.rlim_cur / 1024);
}

static bool names_device(char *const *words)
{
	for (; *words; words++) {
		if (strncmp(*words, "-d", 2) == 0 ||
		    strncmp(*words, "--ib-dev", strlen("--ib-dev")) == 0)
			return true;
	}
	return false;
}

/* The word that names perftest's program, which may follow a wrapper that pins it; or NULL. */
static char *const *find_perftest(char *const *words)
{
	bool wrapped = fnmatch("@(numactl|taskset|chrt|nice|timeout|env|stdbuf)", basename(*words),
			       FNM_EXTMATCH) == 0;

	for (; *words; words++) {
		if (fnmatch("ib_@(write|read|send|atomic)_@(bw|lat)", basename(*words),
			    FNM_EXTMATCH) == 0)
			return words;
		if (!wrapped)
			break;
	}
	return NULL;
}

/* perftest reads no variable. Of an option that is given twice it takes the last, which is the
 * user's. */
static size_t perftest_options(const struct job *job, char *const *program, struct text *options)
{
	const char *device = json_object_iter_key(json_object_iter(job->devices.names));
	size_t count = 0;

	options[count++] = text_of("--tclass=%u", roce_tos(job->place.dscp));
	options[count++] = text_of("--sl=%u", job->place.priority);
	if (!device || names_device(program))
		return count;
	options[count++] = text_of("--ib-dev=%.*s", (int)strcspn(device, ":"), device);
	options[count++] = text_of("--ib-port=%s", strchr(device, ':') + 1);
	if (job->devices.gid_index >= 0)
		options[count++] = text_of("--gid-index=%d", job->devices.gid_index);
	return count;
}

static int execute(struct run *run)
{
	char *const *given = run->cli->program;
	struct text options[PERFTEST_OPTIONS_MAX];
	char *const *perftest = find_perftest(given);
	size_t added = perftest ? perftest_options(&run->job, perftest, options) : 0;
	size_t head = perftest ? (size_t)(perftest - given) + 1 : 0;
	struct text note = { 0 };
	size_t count = 0;
	char **program;
	int status;

	while (given[count])
		count++;
	program = allocate((count + added + 1) * sizeof(*program));
	memcpy(program + added, given, count * sizeof(*program));
	memcpy(program, given, head * sizeof(*program));
	for (size_t i = 0; i < added; i++) {
		program[head + i] = options[i].s;
		text_add(&note, " %s", options[i].s);
	}
	if (added)
		cli_fail(STATUS_DONE, "note: %s gets%s", basename(*perftest), note.s);
	status = child_run(program, CLAIM_INTERVAL, renew_claim, run);
	free(program);
	return status;
}

/* NULL if they cannot be had, which does not keep the job from running. */
static json_t *count_rails(const struct run *run)
{
	json_t *request = about_rails(run, "counters");
	json_t *reply = NULL;

	if (request)
		since_ask_fresh(run->cli, request, &reply);
	json_decref(request);
	return reply;
}

static void report(const struct run *run, const json_t *before, const json_t *after,
		   msec_t duration)
{
	char *text = NULL;
	size_t len = 0;
	struct page page = { open_text(&text, &len) };

	page_newline(&page);
	page_paragraph(&page, 1, STYLE_PLAIN,
		       text_of("What the ports counted in the %.1f s of '%s':",
			       (double)duration / 1000, text_escaped(run->cli->program[0]).s)
			       .s);
	page_newline(&page);
	for_each_port(port, &run->job.rails) {
		if (since_port(before, port->json) && since_port(after, port->json))
			render_job_counters(&page, port, since_port(before, port->json),
					    since_port(after, port->json));
		else
			page_paragraph(
				&page, 1, STYLE_PLAIN,
				text_of("The counters of %s could not be read.", port->name).s);
	}
	/* One write keeps the reports of many ranks from being mixed. */
	fclose(page.out);
	fwrite(text, 1, len, stderr);
	free(text);
}

static int run_and_count(struct run *run)
{
	json_t *before = count_rails(run);
	msec_t began = clock_now();
	int status = execute(run);
	msec_t duration = clock_now() - began;
	json_t *after = count_rails(run);

	report(run, before, after, duration);
	json_decref(before);
	json_decref(after);
	return status;
}

static void bear(int number)
{
}

enum status run_job(struct cli *cli)
{
	struct run run = { cli };
	enum status status;
	int ending = 0;

	if (!cli->program || !*cli->program || cli->program < cli->args)
		return cli_fail(STATUS_USAGE,
				"no command follows '--'; usage: dcbctl run [PORT...] -- CMD");
	if (cli->flag[FLAG_JSON])
		return cli_fail(STATUS_USAGE,
				"'run' does not take --json; use 'counters --since' for that");
	/* A reader of our notes that has gone must not cost the job. The command gets no handler.
	 */
	if (signal(SIGPIPE, bear) == SIG_IGN)
		signal(SIGPIPE, SIG_IGN);
	status = prepare(&run);
	if (status == STATUS_DONE) {
		set_environment(run.job.variables);
		warn_of_memlock();
		ending = run_and_count(&run);
	}
	tell_use(&run, true);
	run_clear_plan(&run);
	return status == STATUS_DONE ? (enum status)child_exit_like(ending) : status;
}
