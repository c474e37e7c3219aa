#include "dcbxd/privileged/policy_opener.h"

#include <malloc.h>
#include <unistd.h>

#include "dcbxd/ipc/channel.h"

struct walk {
	const struct policy_opener *opener;
	struct config config;
	bool loading; /* this is a reload, and every file so far was valid */
};

/* The engine reads the same open file from its start. A pipe cannot be read twice by anyone. */
static bool read_too(struct walk *walk, const char *name, int fd)
{
	struct config_error error;
	bool valid = fd >= 0 && lseek(fd, 0, SEEK_CUR) == 0;

	if (!valid)
		return false;
	valid = config_read(&walk->config, name, fd, &error);
	lseek(fd, 0, SEEK_SET);
	return valid;
}

static bool hand_over(void *context, const char *name, int fd)
{
	struct walk *walk = context;
	struct message file = { MESSAGE_POLICY_FILE, .error = fd < 0 ? (uint16_t)-fd : 0,
				.data = bytes_of_string(name) };

	walk->loading = walk->loading && read_too(walk, name, fd);
	return channel_send(walk->opener->channel, &file, fd < 0 ? NO_FD : fd) == 0;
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

/* The engine names no path: it gets the files that the command line named, and no others. */
void *policy_opener_run(void *context)
{
	struct policy_opener *opener = context;
	struct delivery request;

	while (channel_receive(opener->channel, &request) == 0) {
		struct walk walk = { opener,
				     .loading = request.message.type == MESSAGE_LOAD_POLICY };

		delivery_clear(&request);
		config_walk(opener->options->config_path, opener->options->config_optional,
			    hand_over, &walk);
		if (walk.loading) {
			config_finish(&walk.config);
			swap_config(opener, &walk.config);
		}
		config_clear(&walk.config);
		/* libc would keep the room of the former policy, which may be megabytes. */
		malloc_trim(0);
		channel_send(opener->channel, &(struct message){ .type = MESSAGE_POLICY_END },
			     NO_FD);
	}
	return NULL;
}

enum access policy_opener_access(struct policy_opener *opener, const struct port_query *query)
{
	struct port_policy policy;
	bool selected;

	pthread_mutex_lock(&opener->lock);
	selected = selection_resolve(opener->options, &opener->config, query, &policy);
	pthread_mutex_unlock(&opener->lock);
	if (!selected)
		return ACCESS_NONE;
	policy_clear(&policy);
	return policy.observe ? ACCESS_OBSERVE : ACCESS_WRITE;
}
