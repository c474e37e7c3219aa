/* Reading the policy again, through the policy opener. */
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/stat.h>

#include "dcbxd/engine/engine.h"

/* A pipe gave all it had at the start, and would now read as an empty policy. */
static int usable_fd(const struct delivery *file)
{
	struct stat status;

	if (file->fd == NO_FD)
		return file->message.error ? -file->message.error : -EMFILE;
	return fstat(file->fd, &status) == 0 && S_ISFIFO(status.st_mode) ? -ESPIPE : file->fd;
}

bool engine_read_policy(struct engine *engine, enum message_type request, struct config *config,
			struct config_error *error)
{
	unsigned failure = channel_send(engine->opener_channel,
					&(struct message){ .type = (uint8_t)request }, NO_FD);
	struct delivery file;
	bool ok = true;

	while (!failure && !(failure = channel_receive(engine->opener_channel, &file)) &&
	       file.message.type == MESSAGE_POLICY_FILE) {
		struct bytes name = file.message.data;

		ok = ok &&
		     config_read(config, text_of("%.*s", (int)name.len, (const char *)name.data).s,
				 usable_fd(&file), error);
		delivery_clear(&file);
	}
	if (!failure)
		delivery_clear(&file);
	else
		snprintf(error->message, sizeof(error->message),
			 "the NIC process does not answer: %s", strerror((int)failure));
	config_finish(config);
	return ok && !failure;
}

bool engine_reload(struct engine *engine, struct config_error *error)
{
	struct config config = { 0 };

	engine->reload_failed = !engine_read_policy(engine, MESSAGE_LOAD_POLICY, &config, error);
	if (engine->reload_failed) {
		log_line(engine->log, LEVEL_ERROR, "%s; the old policy stays", error->message);
		config_clear(&config);
		return false;
	}
	if (memcmp(&config.settings, &engine->config.settings, sizeof(config.settings)) != 0)
		log_line(engine->log, LEVEL_WARNING,
			 "keys outside any section take effect at the next start");
	config.settings = engine->config.settings;
	config_clear(&engine->config);
	engine->config = config;
	log_line(engine->log, LEVEL_INFO, "the policy was reloaded");
	links_reconsider(engine);
	malloc_trim(0);
	return true;
}
