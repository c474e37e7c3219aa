/* The engine's seccomp filter stops what it should. */
#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "dcbxd/engine/sandbox.h"
#include "support/unit.h"

static long make_socket(void)
{
	return socket(AF_UNIX, SOCK_STREAM, 0);
}

static long run_program(void)
{
	return execl("/nonexistent", "x", NULL);
}

static long signal_parent(void)
{
	return kill(getppid(), 0);
}

static long remove_file(void)
{
	return unlink("/nonexistent");
}

/* On a packet socket, an address would choose the interface. These have no socket at all. */
static long send_to_address(void)
{
	struct sockaddr address = { AF_UNIX };

	return sendto(-1, "", 0, 0, &address, sizeof(address));
}

static long send_message(void)
{
	return sendmsg(-1, &(struct msghdr){ 0 }, 0);
}

static long write_nothing(void)
{
	return write(STDERR_FILENO, "", 0);
}

/* The errno that a call ends in, in a child that is confined or not. */
static int outcome(long (*call)(void), bool confined)
{
	pid_t child = fork();
	int status;

	if (child == 0)
		_exit(confined && sandbox_enter() ? 255 : call() < 0 ? errno : 0);
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFEXITED(status));
	return WEXITSTATUS(status);
}

TEST(a_forbidden_call_is_stopped_and_an_allowed_one_is_not)
{
	static long (*const forbidden[])(void) = { make_socket, run_program,	 signal_parent,
						   remove_file, send_to_address, send_message };

	for (size_t i = 0; i < COUNT_OF(forbidden); i++) {
		assert_int_not_equal(outcome(forbidden[i], false), EPERM);
		assert_int_equal(outcome(forbidden[i], true), EPERM);
	}
	assert_int_equal(outcome(write_nothing, true), 0);
}

RUN_TESTS(CASE(a_forbidden_call_is_stopped_and_an_allowed_one_is_not))
