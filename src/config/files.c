/* Finds and reads the policy files. libconfuse must not open them: it exits on a directory. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/reader.h"
#include "config/source.h"

bool config_read(struct config *config, const char *name, int fd, struct config_error *error)
{
	struct reader reader = { .name = name, .error = error };
	struct bytes content = { 0 };
	uint8_t *buffer = NULL;
	int failure = fd < 0 ? -fd : source_read(fd, CONFIG_FILE_MAX, &content, &buffer);
	bool ok = failure ? reader_fail(&reader, 0, "cannot read it: %s",
					failure == ESPIPE ? "it is not a plain file"
							  : strerror(failure))
			  : config_parse(config, name, content, error);

	free(buffer);
	return ok;
}

enum file_kind { MAIN_FILE, OPTIONAL_MAIN_FILE, DROP_IN };

static bool visit_file(const char *path, enum file_kind kind, config_visitor *visit, void *context)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	int error = errno;
	struct stat link;
	bool go_on;

	if (fd < 0)
		return (kind == OPTIONAL_MAIN_FILE && error == ENOENT && lstat(path, &link) < 0) ||
		       visit(context, path, -error);
	/* O_NONBLOCK is only for open(), which would hang on a FIFO that has no writer. */
	fcntl(fd, F_SETFL, 0);
	/* A reload must read a drop-in again, so only the main file may be a pipe, as for -t. */
	go_on = visit(context, path, kind == DROP_IN && lseek(fd, 0, SEEK_CUR) < 0 ? -ESPIPE : fd);
	close(fd);
	return go_on;
}

/* Leaves out editors' and package managers' leftovers, and a ConfigMap's hidden folders. */
static int is_drop_in(const struct dirent *entry)
{
	const char *suffix = strrchr(entry->d_name, '.');

	return entry->d_name[0] != '.' && suffix && strcmp(suffix, ".conf") == 0;
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

bool config_walk(const char *path, bool optional, config_visitor *visit, void *context)
{
	char name[PATH_MAX + NAME_MAX + sizeof(".d/")];
	struct dirent **entries;
	bool go_on = true;
	int count;

	if (!visit_file(path, optional ? OPTIONAL_MAIN_FILE : MAIN_FILE, visit, context))
		return false;
	snprintf(name, sizeof(name), "%s.d", path);
	count = scandir(name, &entries, is_drop_in, by_name);
	if (count < 0)
		return errno == ENOENT || errno == ENOTDIR || visit(context, name, -errno);
	for (int i = 0; i < count; i++) {
		snprintf(name, sizeof(name), "%s.d/%s", path, entries[i]->d_name);
		go_on = go_on && visit_file(name, DROP_IN, visit, context);
		free(entries[i]);
	}
	free(entries);
	return go_on;
}

struct load {
	struct config *config;
	const char *path;
	struct config_error *error;
};

static bool load_file(void *context, const char *name, int fd)
{
	const struct load *load = context;

	load->config->has_main_file |= strcmp(name, load->path) == 0;
	return config_read(load->config, name, fd, load->error);
}

bool config_load(struct config *config, const char *path, bool optional, struct config_error *error)
{
	return config_walk(path, optional, load_file, &(struct load){ config, path, error });
}
