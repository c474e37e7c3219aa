#include "dcbxd/privileged/policy_watch.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "config/source.h"
#include "util/hash.h"

#define INTERVAL_SECONDS 1

/* Only regular files are read, because reading a pipe would consume its content. */
static bool add_file(void *context, const char *name, int fd)
{
	uint64_t *sum = context;
	struct bytes content = { 0 };
	uint8_t *buffer = NULL;
	struct stat status;
	bool readable = fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
			source_read(fd, CONFIG_FILE_MAX, &content, &buffer) == 0;
	const uint64_t parts[] = { *sum, fingerprint(bytes_of_string(name)),
				   readable ? fingerprint(content) : 0 };

	*sum = fingerprint((struct bytes){ (const uint8_t *)parts, sizeof(parts) });
	free(buffer);
	return true;
}

uint64_t policy_fingerprint(const struct options *options)
{
	struct stat status;
	uint64_t sum = 0;

	/* Merely opening a named pipe would let its writer go on. */
	if (stat(options->config_path, &status) == 0 && S_ISFIFO(status.st_mode))
		return sum;
	config_walk(options->config_path, options->config_optional, add_file, &sum);
	return sum;
}

struct policy_watch policy_watch_begin(const struct options *options)
{
	uint64_t sum = options->check_only ? 0 : policy_fingerprint(options);

	return (struct policy_watch){ sum, sum };
}

int policy_watch_timer(const struct options *options)
{
	const struct itimerspec every = { { INTERVAL_SECONDS }, { INTERVAL_SECONDS } };
	int timer;

	if (!options->auto_reload)
		return -1;
	timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (timer < 0 || timerfd_settime(timer, 0, &every, NULL) < 0)
		log_line(&options->log, LEVEL_ERROR, "the policy will not reload by itself: %s",
			 strerror(errno));
	return timer;
}

/* A change counts once two checks in a row agree, so that a half-written file is not loaded. */
bool policy_watch_check(struct policy_watch *watch, const struct options *options, int timer)
{
	uint64_t expirations;
	uint64_t sum;
	bool changed;

	if (read(timer, &expirations, sizeof(expirations)) < 0)
		return false;
	sum = policy_fingerprint(options);
	changed = sum == watch->last_seen && sum != watch->loaded;
	watch->last_seen = sum;
	if (changed)
		watch->loaded = sum;
	return changed;
}
