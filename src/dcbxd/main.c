/* dcbxd: checks the policy, opens what needs privileges, and becomes two processes. */
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config/print.h"
#include "dcbxd/common/notify.h"
#include "dcbxd/engine/engine.h"
#include "dcbxd/listen.h"
#include "dcbxd/privileged/nic_process.h"

static bool load_policy(const struct options *options, struct config *config)
{
	struct config_error error;

	if (!config_load(config, options->config_path, options->config_optional, &error)) {
		fprintf(stderr, "%s\n", error.message);
		return false;
	}
	selection_finish(options, config);
	if (config->file_count == 0 && options->port_count == 0 && !options->check_only)
		log_line(&options->log, LEVEL_INFO,
			 "%s does not exist, so every port is only observed",
			 text_escaped(options->config_path).s);
	for (size_t i = 0; i < config->warning_count; i++)
		log_line(&options->log, LEVEL_WARNING, "%s", config->warnings[i].message);
	if (config->section_count == 0)
		log_line(&options->log, LEVEL_WARNING,
			 "%s has no 'port' section, so no port is managed",
			 text_escaped(options->config_path).s);
	return true;
}

/* With -v the whole output is itself a valid policy. */
static int report_checked(const struct options *options, const struct config *config)
{
	const char *missing = options->port_count
				      ? " does not exist; the policy is port \"*\" {}"
				      : " does not exist, so every port is only observed";

	printf("%s%s%s\n", options->log.verbose ? "# " : "", text_escaped(options->config_path).s,
	       config->file_count ? ": the policy is valid" : missing);
	if (options->log.verbose)
		config_print(stdout, config, options->ports, options->port_count);
	return EXIT_SUCCESS;
}

static void prepare_process(void)
{
	struct rlimit files;
	sigset_t signals;

	/* A port takes a descriptor in each process. */
	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	umask(022);
	signal(SIGPIPE, SIG_IGN);
	/* Block these signals until the engine has installed its handlers. */
	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGHUP);
	sigaddset(&signals, SIGUSR2);
	sigprocmask(SIG_BLOCK, &signals, NULL);
}

/* Waits for the NIC process to exit, so that it cannot still be writing when a new dcbxd starts. */
static int run_engine(struct engine_start *start, pid_t nic_process)
{
	int status = EXIT_FAILURE;
	int nic_status = 0;

	start->notify_fd = notify_open();
	start->machine = roster_store_machine();
	start->roster = roster_store_load(start->options);
	if (become_engine(&start->accounts, &start->options->log)) {
		status = engine_run(start);
	} else {
		config_clear(&start->config);
		free((void *)start->roster.data);
	}
	shutdown(start->channel, SHUT_WR);
	waitpid(nic_process, &nic_status, 0);
	return nic_status == 0 ? status : EXIT_FAILURE;
}

static int split(struct engine_start *start, struct policy_watch policy)
{
	int channel[2];
	int opener[2];
	pid_t child = -1;

	start->wanted_write = mmap(NULL, sizeof(*start->wanted_write), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (start->wanted_write == MAP_FAILED ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel) < 0 ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, opener) < 0 ||
	    (child = fork()) < 0) {
		log_line(&start->options->log, LEVEL_ERROR, "cannot start the NIC process: %s",
			 strerror(errno));
		config_clear(&start->config);
		return EXIT_FAILURE;
	}
	close(channel[child != 0]);
	close(opener[child != 0]);
	if (child == 0) {
		close(start->control_fd);
		if (start->metrics_fd >= 0)
			close(start->metrics_fd);
		return nic_process_run((struct nic_process_start){ start->options, start->config,
								   policy, channel[1], opener[1],
								   start->wanted_write });
	}
	start->channel = channel[0];
	start->opener_channel = opener[0];
	return run_engine(start, child);
}

static bool prepare(struct engine_start *start)
{
	const struct options *options = start->options;
	const char *metrics = start->config.settings.metrics_listen;

	prepare_process();
	if (!accounts_look_up(&start->accounts, &start->config.settings, &options->log) ||
	    !privileges_suffice(&options->log))
		return false;
	start->control_fd = listen_on_path(options->socket_path, &options->log);
	/* A busy metrics port is only logged: the host must still get its PFC. */
	start->metrics_fd =
		*metrics && start->control_fd >= 0 ? listen_on_address(metrics, &options->log) : -1;
	return start->control_fd >= 0;
}

static int serve(struct options *options, struct engine_start *start, struct policy_watch policy)
{
	int status;

	log_stop_waiting(&options->log);
	/* Both processes would otherwise inherit the memory that reading the policy has freed. */
	malloc_trim(0);
	status = split(start, policy);
	log_clear(&options->log);
	return status;
}

int main(int argc, char **argv)
{
	struct options options;
	struct engine_start start = { .options = &options };
	int status = options_parse(&options, argc, argv);
	struct policy_watch policy;

	if (status != OPTIONS_GO_ON)
		return status;
	status = EXIT_FAILURE;
	policy = policy_watch_begin(&options);
	if (load_policy(&options, &start.config)) {
		if (options.check_only)
			status = report_checked(&options, &start.config);
		else if (prepare(&start))
			return serve(&options, &start, policy);
	}
	config_clear(&start.config);
	return status;
}
