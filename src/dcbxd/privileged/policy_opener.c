#include "dcbxd/privileged/policy_opener.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "config/source.h"
#include "dcbxd/ipc/channel.h"
#include "dcbxd/privileged/policy_watch.h"

struct walk {
	const struct policy_opener *opener;
	struct config config;
	bool found;   /* some file has been handed over */
	bool loading; /* this is a reload, and every file so far was valid */
};

/*
 * Returns a copy in memory, which the engine can read without blocking, or a negative errno. A file
 * that cannot seek is refused: a pipe was drained at start-up, and would now read as an empty
 * policy.
 */
static int copy_to_memory(int fd)
{
	struct bytes content = { 0 };
	uint8_t *buffer = NULL;
	int error = lseek(fd, 0, SEEK_CUR) < 0
			    ? errno
			    : source_read(fd, CONFIG_FILE_MAX, &content, &buffer);
	int copy = error ? -1 : memfd_create("policy", MFD_CLOEXEC);

	if (!error &&
	    (copy < 0 || pwrite(copy, content.data, content.len, 0) != (ssize_t)content.len))
		error = errno ? errno : ENOMEM;
	if (error && copy >= 0)
		close(copy);
	free(buffer);
	return error ? -error : copy;
}

/* Both processes read the same copy, so they cannot come to different policies. */
static bool hand_over(void *context, const char *name, int fd)
{
	struct walk *walk = context;
	int copy = fd < 0 ? fd : copy_to_memory(fd);
	struct message file = { MESSAGE_POLICY_FILE, .error = copy < 0 ? (uint16_t)-copy : 0,
				.data = bytes_of_string(name) };
	struct config_error error;
	bool sent;

	walk->found = true;
	walk->config.has_main_file |= strcmp(name, walk->opener->options->config_path) == 0;
	walk->loading = walk->loading && config_read(&walk->config, name, copy, &error);
	if (copy < 0)
		return channel_send(walk->opener->channel, &file, NO_FD) == 0;
	lseek(copy, 0, SEEK_SET);
	sent = channel_send(walk->opener->channel, &file, copy) == 0;
	close(copy);
	return sent;
}

static void swap_config(struct policy_opener *opener, struct config *config)
{
	struct config old;

	pthread_mutex_lock(&opener->lock);
	old = opener->config;
	opener->config = *config;
	*config = old;
	pthread_mutex_unlock(&opener->lock);
}

/*
 * The main file may be missing only if the policy in force does without it too, since drop-ins
 * alone could lift its guards. A policy that is gone reaches both processes as an unreadable file.
 */
static void hand_over_all(struct walk *walk)
{
	const struct options *options = walk->opener->options;
	const struct config *in_force = &walk->opener->config;

	config_walk(options->config_path, options->config_optional && !in_force->has_main_file,
		    hand_over, walk);
	if (!walk->found && in_force->file_count > 0)
		hand_over(walk, options->config_path, -ENOENT);
}

static void read_policy(struct policy_opener *opener, bool loading)
{
	struct walk walk = { opener, .loading = loading };

	hand_over_all(&walk);
	if (walk.loading) {
		selection_finish(opener->options, &walk.config);
		swap_config(opener, &walk.config);
	}
	config_clear(&walk.config);
}

/* Returns the error for MESSAGE_POLICY_END. */
static uint16_t serve(struct policy_opener *opener, enum message_type request)
{
	uint64_t before = policy_fingerprint(opener->options);

	if (request == MESSAGE_COMPARE_POLICY && before == opener->compared)
		return EALREADY;
	read_policy(opener, request == MESSAGE_LOAD_POLICY);
	/* If the files changed meanwhile, it is not known which version the engine got. */
	if (request != MESSAGE_OPEN_POLICY)
		opener->compared = before == policy_fingerprint(opener->options) ? before : ~before;
	/* libc would otherwise keep the old policy's memory, which may be megabytes. */
	malloc_trim(0);
	return 0;
}

/* The engine names no path: it gets the files that the command line named, and no others. */
void *policy_opener_run(void *context)
{
	struct policy_opener *opener = context;
	struct delivery request;

	while (channel_receive(opener->channel, &request) == 0) {
		struct message end = { MESSAGE_POLICY_END,
				       .error = serve(opener, request.message.type) };

		delivery_clear(&request);
		channel_send(opener->channel, &end, NO_FD);
	}
	return NULL;
}

/* The policy comes without its entries, so nothing is to be freed. */
static bool resolve(struct policy_opener *opener, const struct port_query *query,
		    struct port_policy *policy)
{
	bool selected;

	pthread_mutex_lock(&opener->lock);
	selected = selection_resolve(opener->options, &opener->config, query, policy);
	pthread_mutex_unlock(&opener->lock);
	if (selected)
		values_clear(&policy->local);
	return selected;
}

enum access policy_opener_access(struct policy_opener *opener, const struct port_query *query)
{
	struct port_policy policy;

	if (!resolve(opener, query, &policy))
		return ACCESS_NONE;
	return policy_read_only(&policy) ? ACCESS_OBSERVE : ACCESS_WRITE;
}

struct far_addresses policy_opener_reach(struct policy_opener *opener,
					 const struct port_query *query)
{
	struct port_policy policy;

	if (!resolve(opener, query, &policy))
		return (struct far_addresses){ 0 };
	return policy.expect.reach;
}
