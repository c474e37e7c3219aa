#include "dcbxd/engine/sandbox.h"

#include <errno.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/cursor.h"

/* Calls are listed by name, so that one that this architecture lacks is skipped. */
static const char *const allowed[] = {
	/* Descriptors that are open already. */
	"read",
	"readv",
	"recvfrom",
	"recvmsg",
	"recvmmsg",
	"write",
	"writev",
	"accept4",
	"getsockopt",
	"shutdown",
	"close",
	"fcntl",
	"fcntl64",
	"fstat",
	"fstat64",
	"newfstatat",
	"statx",
	"recv",
	"send",
	"recvmmsg_time64",
	/* The loop, time and signals. */
	"epoll_ctl",
	"epoll_wait",
	"epoll_pwait",
	"epoll_pwait2",
	"clock_gettime",
	"clock_gettime64",
	"gettimeofday",
	"rt_sigaction",
	"rt_sigprocmask",
	"rt_sigreturn",
	"sigreturn",
	"restart_syscall",
	/* libc's own needs, and exiting. */
	"brk",
	"munmap",
	"mremap",
	"madvise",
	"futex",
	"getrandom",
	"sysinfo",
	"uname",
	"getpid",
	"gettid",
	"wait4",
	"exit",
	"exit_group",
};

/* A sanitizer's runtime reads /proc, and traces us from a thread of its own to look for leaks. */
static const char *const allowed_for_sanitizers[] = {
	"open",	 "openat",  "readlink",	   "getdents",	  "getdents64", "lseek", "clone", "ptrace",
	"prctl", "getppid", "sigaltstack", "sched_yield", "mprotect",	"mmap",	 "ioctl", "pipe2",
};

/* Null unless a sanitizer is linked in. */
extern void sanitizer_present(void) __asm__("__sanitizer_set_report_path") __attribute__((weak));

static int allow_all(scmp_filter_ctx filter, const char *const *names, size_t count)
{
	int status = 0;

	for (size_t i = 0; status == 0 && i < count; i++) {
		int number = seccomp_syscall_resolve_name(names[i]);

		if (number != __NR_SCMP_ERROR)
			status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, number, 0);
	}
	return status;
}

/*
 * sendto() may not pass an address, because a packet socket would send through any interface that
 * the address names. tgkill() is for abort().
 */
static int allow_in_part(scmp_filter_ctx filter)
{
	const struct {
		int number;
		struct scmp_arg_cmp only_if;
	} rules[] = {
		{ SCMP_SYS(mmap), { 2, SCMP_CMP_MASKED_EQ, PROT_EXEC, 0 } },
		{ SCMP_SYS(mmap2), { 2, SCMP_CMP_MASKED_EQ, PROT_EXEC, 0 } },
		{ SCMP_SYS(sendto), { 4, SCMP_CMP_EQ, 0, 0 } },
		{ SCMP_SYS(ioctl), { 1, SCMP_CMP_EQ, FIONREAD, 0 } },
		{ SCMP_SYS(tgkill), { 0, SCMP_CMP_EQ, (scmp_datum_t)getpid(), 0 } },
	};
	int status = 0;

	for (size_t i = 0; status == 0 && i < COUNT_OF(rules); i++)
		status = seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, rules[i].number, 1,
						&rules[i].only_if);
	return status;
}

/* A forbidden call fails with EPERM, so that a new call in a future libc cannot kill the daemon. */
unsigned sandbox_enter(void)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
	int status = filter ? allow_all(filter, allowed, COUNT_OF(allowed)) : -ENOMEM;

	if (status == 0)
		status = allow_in_part(filter);
	if (status == 0 && sanitizer_present)
		status =
			allow_all(filter, allowed_for_sanitizers, COUNT_OF(allowed_for_sanitizers));
	if (status == 0)
		status = seccomp_load(filter);
	seccomp_release(filter);
	return (unsigned)-status;
}
