/* Where a port's state file and the file that it keeps across reboots are, and their I/O. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/model/describe.h"
#include "dcbxd/privileged/nic_process.h"
#include "kernel/files.h"
#include "record/state_file.h"
#include "util/alloc.h"

#define ASIDE ".rejected"
#define OBSERVED ".observed"
/* 168 entries, which is all that a frame can offer, take about half of this. */
#define KEPT_FILE_MAX 20000

/* An interface's name has no slash, so it is safe in a file name. */
static struct path path_in(const char *folder, const struct state_name *name, const char *ending)
{
	struct path path;

	snprintf(path.s, sizeof(path.s), "%s/%s%s%s.%s", folder, describe_mac(name->mac).s,
		 name->port[0] ? "-" : "", name->port, ending);
	return path;
}

struct path state_store_path(const struct nic_process *np, const struct state_name *name,
			     const char *ending)
{
	return path_in(np->options->state_dir, name, ending);
}

static struct path path_of(const struct nic_process *np, const struct state_name *name)
{
	return path_in(np->options->state_dir, name, "json");
}

/* A daemon under --observe may run beside one that writes, and leaves that one's files alone. */
static struct path own_path_of(const struct nic_process *np, const struct state_name *name)
{
	struct path path = path_of(np, name);
	size_t len = strlen(path.s);

	if (np->options->observe)
		set_string(path.s + len, sizeof(path.s) - len, OBSERVED);
	return path;
}

static struct path newer_path_of(const struct nic_process *np, const struct state_name *name)
{
	struct path own = own_path_of(np, name);
	struct path usual = path_of(np, name);
	struct stat a, b;

	return stat(own.s, &a) == 0 && (stat(usual.s, &b) < 0 || a.st_mtime >= b.st_mtime) ? own
											   : usual;
}

static bool is_twin(const struct link_info *link, const struct link_info *other)
{
	return other->index != link->index && mac_compare(other->mac, link->mac) == 0;
}

static bool has_twin(const struct nic_process *np, const struct link_info *link)
{
	for (size_t i = 0; i < np->probed.count; i++) {
		if (is_twin(link, np->probed.slot[i].value))
			return true;
	}
	for (size_t i = 0; i < np->attachments.count; i++) {
		const struct attachment *other = np->attachments.slot[i].value;

		if (is_twin(link, &other->link))
			return true;
	}
	return false;
}

/*
 * The file is named by the MAC address, which survives a driver reload and a rename. Ports that
 * share an address append their names.
 */
struct state_name state_store_name(const struct nic_process *np, const struct link_info *link)
{
	struct state_name name = { .mac = link->mac };

	set_string(name.port, sizeof(name.port), link->name);
	if (!has_twin(np, link) && !file_exists(path_of(np, &name).s))
		name.port[0] = '\0';
	return name;
}

static unsigned read_file(const struct nic_process *np, const struct state_name *name,
			  struct writer *content)
{
	struct path path = newer_path_of(np, name);
	unsigned error = file_read(path.s, content);

	if (!error && content->len == 0)
		error = ENODATA;
	if (!error || error == ENOENT || error == ENOTDIR)
		return error;
	log_line(&np->options->log, LEVEL_WARNING, "ignoring the state file %s: %s",
		 text_escaped(path.s).s, strerror((int)error));
	content->len = 0;
	return error;
}

void kept_set_aside(const struct options *options, const char *path, struct bytes problem)
{
	struct text why =
		text_of("%.*s", (int)problem.len, problem.len ? (const char *)problem.data : "");
	char aside[PATH_MAX + sizeof(ASIDE)];
	bool moved;

	snprintf(aside, sizeof(aside), "%s" ASIDE, path);
	moved = !options->observe && rename(path, aside) == 0;
	log_line(&options->log, LEVEL_WARNING, "ignoring the kept file %s, since %s%s",
		 text_escaped(path).s, text_escaped(why.s).s,
		 moved ? "; its name now ends in " ASIDE : "");
}

/* The file decides what is written at boot, so nobody but dcbxd's own user may have written it. */
static const char *read_kept(const char *path, const struct stat *status, struct writer *content)
{
	if (!S_ISREG(status->st_mode))
		return "it is not a regular file";
	if (status->st_uid != geteuid() || status->st_mode & (S_IWGRP | S_IWOTH))
		return "another user may have written it";
	if (file_read(path, content))
		return "it cannot be read, or is too large";
	return content->len ? NULL : "it is empty";
}

struct bytes kept_load(const struct options *options, const char *path, size_t size_max)
{
	struct stat status;
	bool exists = lstat(path, &status) == 0;
	size_t room = exists ? smaller((size_t)status.st_size + 1, size_max) : 1;
	struct writer content = writer_into(resize(NULL, room, 1), room);
	const char *problem = exists ? read_kept(path, &status, &content) : NULL;

	if (problem)
		kept_set_aside(options, path, bytes_of_string(problem));
	return (struct bytes){ content.start, problem ? 0 : content.len };
}

/* If no file has the port's name yet, the port may have written the one named by address alone. */
void state_store_load(const struct nic_process *np, const struct state_name *name,
		      struct message *reply)
{
	struct writer content = writer_into(resize(NULL, STATE_FILE_MAX, 1), STATE_FILE_MAX);

	reply->shared = read_file(np, name, &content) == ENOENT && name->port[0];
	if (reply->shared)
		read_file(np, &(struct state_name){ .mac = name->mac }, &content);
	reply->data = (struct bytes){ content.start, content.len };
	reply->kept = kept_load(np->options, path_in(np->options->persist_dir, name, "json").s,
				KEPT_FILE_MAX);
}

void state_store_unload(struct message *reply)
{
	free((void *)reply->data.data);
	free((void *)reply->kept.data);
}

/* `logged`: the last attempt had failed, and that was said. */
static unsigned save(const struct nic_process *np, const char *folder,
		     const struct state_name *name, struct bytes content, bool logged)
{
	bool is_state = folder == np->options->state_dir;
	struct path path = is_state ? own_path_of(np, name) : path_in(folder, name, "json");
	unsigned error = file_replace(path.s, content);

	if (error == ENOENT && !make_directories(folder))
		error = file_replace(path.s, content);
	/* The old file is now out of date, and to restore from it would be worse than to have none.
	 */
	if (error)
		unlink(path.s);
	if (error && !logged)
		log_line(&np->options->log, LEVEL_WARNING,
			 "cannot write the %s file %s: %s; a %s will not remember what is in force",
			 is_state ? "state" : "kept", text_escaped(path.s).s, strerror((int)error),
			 is_state ? "restart" : "reboot");
	return error;
}

/* Returns whether the attempt has failed. */
static bool tell_outcome(const struct nic_process *np, struct message reply, unsigned error,
			 uint16_t *known)
{
	reply.error = (uint16_t)error;
	if (reply.error != *known)
		nic_tell(np, reply);
	*known = reply.error;
	return error;
}

void state_store_serve(struct nic_process *np, struct attachment *attachment,
		       const struct message *request)
{
	const struct state_name *name = &attachment->state_name;
	const struct options *options = np->options;
	struct bytes data = request->data;

	if (request->type == MESSAGE_SET_ASIDE)
		kept_set_aside(options, path_in(options->persist_dir, name, "json").s, data);
	else if (request->type == MESSAGE_KEEP && !options->observe)
		np->keep_failed =
			tell_outcome(np, message_about(MESSAGE_KEPT, attachment),
				     save(np, options->persist_dir, name, data, np->keep_failed),
				     &attachment->keep_error);
	else if (request->type == MESSAGE_SAVE)
		np->save_failed =
			tell_outcome(np, message_about(MESSAGE_SAVED, attachment),
				     save(np, options->state_dir, name, data, np->save_failed),
				     &attachment->save_error);
}

void state_store_remove(const struct nic_process *np, const struct state_name *name)
{
	unlink(own_path_of(np, name).s);
}
