/* Where each port's state file is, and reading and writing it. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/dcb/describe.h"
#include "dcbxd/privileged/nic_process.h"
#include "kernel/files.h"
#include "record/state_file.h"
#include "util/alloc.h"

struct path {
	char s[PATH_MAX];
};

/* An interface's name has no slash, so it is safe in a file name. */
static struct path path_of(const struct nic_process *np, const struct state_name *name)
{
	struct path path;

	snprintf(path.s, sizeof(path.s), "%s/%s%s%s.json", np->options->state_dir,
		 describe_mac(name->mac).s, name->port[0] ? "-" : "", name->port);
	return path;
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
	struct path path = path_of(np, name);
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

/* If no file has the port's name yet, the port may have written the one named by address alone. */
void state_store_load(const struct nic_process *np, const struct state_name *name,
		      struct message *reply)
{
	struct writer content = writer_into(resize(NULL, STATE_FILE_MAX, 1), STATE_FILE_MAX);

	reply->shared = read_file(np, name, &content) == ENOENT && name->port[0];
	if (reply->shared)
		read_file(np, &(struct state_name){ .mac = name->mac }, &content);
	reply->data = (struct bytes){ content.start, content.len };
}

void state_store_unload(struct message *reply)
{
	free((void *)reply->data.data);
}

static void save(struct nic_process *np, const struct state_name *name, struct bytes content)
{
	struct path path = path_of(np, name);
	unsigned error = file_replace(path.s, content);

	if (error == ENOENT && !make_directories(np->options->state_dir))
		error = file_replace(path.s, content);
	/*
	 * The old file is now out of date, and restoring from it would be worse than having none.
	 */
	if (error)
		unlink(path.s);
	if (error && !np->save_failed)
		log_line(&np->options->log, LEVEL_WARNING,
			 "cannot write the state file %s: %s; a restart will not remember what is "
			 "in force",
			 text_escaped(path.s).s, strerror((int)error));
	np->save_failed = error;
}

void state_store_serve(struct nic_process *np, const struct state_name *name,
		       const struct message *request)
{
	if (request->type == MESSAGE_SAVE)
		save(np, name, request->data);
}

void state_store_remove(const struct nic_process *np, const struct state_name *name)
{
	unlink(path_of(np, name).s);
}
