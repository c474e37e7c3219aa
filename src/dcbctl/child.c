#include "dcbctl/child.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernel/clock.h"
#include "tools/render/failure.h"

/* As a shell has them. */
enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127, BY_SIGNAL = 128 };

/* SIGKILL cannot be passed on, so the kernel sends it if we die. */
static void become(char *const *program, const sigset_t *mask, sighandler_t on_child)
{
	int error;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	signal(SIGCHLD, on_child);
	sigprocmask(SIG_SETMASK, mask, NULL);
	execvp(program[0], program);
	error = errno;
	cli_fail(STATUS_FAILED, "cannot run '%s': %s", text_escaped(program[0]).s, strerror(error));
	_exit(error == ENOENT ? NOT_FOUND : CANNOT_EXECUTE);
}

/* A terminal sends its signals to the whole process group, so the program has those already. */
static bool is_for_child(const siginfo_t *info, pid_t child)
{
	if (info->si_code == SI_KERNEL)
		return info->si_signo != SIGINT && info->si_signo != SIGQUIT &&
		       info->si_signo != SIGWINCH && info->si_signo != SIGTSTP;
	return info->si_signo != SIGCHLD && info->si_pid != child && info->si_pid != getpid();
}

/* We stop when the program stops, so that a shell sees the job stopped. */
static bool has_ended(pid_t child, int *status)
{
	if (waitpid(child, status, WNOHANG | WUNTRACED) != child)
		return false;
	if (WIFSTOPPED(*status) && WSTOPSIG(*status) != SIGSTOP)
		raise(SIGSTOP);
	return !WIFSTOPPED(*status);
}

int child_run(char *const *program, msec_t interval, void (*tick)(void *context), void *context)
{
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
	msec_t due = clock_now() + interval;
	sigset_t all;
	sigset_t before;
	siginfo_t info;
	int status = W_EXITCODE(CANNOT_EXECUTE, 0);
	pid_t child;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	child = fork();
	if (child == 0)
		become(program, &before, on_child);
	if (child < 0)
		cli_fail(STATUS_FAILED, "cannot start a process: %s", strerror(errno));
	while (child > 0 && !has_ended(child, &status)) {
		if (sigtimedwait(&all, &info, &(struct timespec){ 1 }) > 0 &&
		    is_for_child(&info, child))
			kill(child, info.si_signo);
		if (clock_now() >= due) {
			tick(context);
			due = clock_now() + interval;
		}
	}
	/* What was meant for the program must not end us before we have told its status. */
	while (sigtimedwait(&all, &info, &(struct timespec){ 0 }) > 0)
		continue;
	signal(SIGPIPE, SIG_IGN);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return status;
}

int child_exit_like(int status)
{
	if (!WIFSIGNALED(status))
		return WEXITSTATUS(status);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	signal(WTERMSIG(status), SIG_DFL);
	raise(WTERMSIG(status));
	return BY_SIGNAL + WTERMSIG(status);
}
