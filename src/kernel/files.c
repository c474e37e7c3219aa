#include "kernel/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/alloc.h"

#define CONFIGFS_TRIES 5

unsigned make_directories(const char *path)
{
	char *partial = copy_string(path);
	unsigned error = 0;

	for (size_t end = 1; !error && end <= strlen(path); end++) {
		if (path[end] != '/' && path[end] != '\0')
			continue;
		partial[end] = '\0';
		if (mkdir(partial, 0755) < 0 && errno != EEXIST)
			error = (unsigned)errno;
		partial[end] = path[end];
	}
	free(partial);
	return error;
}

unsigned file_read(const char *path, struct writer *content)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	unsigned error = 0;
	ssize_t got = 1;

	if (fd < 0)
		return (unsigned)errno;
	while (!error && got > 0) {
		got = read(fd, content->start + content->len, content->room - content->len);
		if (got < 0)
			error = (unsigned)errno;
		else if ((content->len += (size_t)got) == content->room)
			error = EFBIG;
	}
	close(fd);
	return error;
}

static unsigned write_file(const char *path, int flags, struct bytes content)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC | flags, 0644);
	unsigned error = 0;
	ssize_t written;

	if (fd < 0)
		return (unsigned)errno;
	written = write(fd, content.data, content.len);
	if (written != (ssize_t)content.len)
		error = written < 0 ? (unsigned)errno : ENOSPC;
	if (close(fd) < 0 && !error)
		error = (unsigned)errno;
	return error;
}

/* The temporary name starts with a dot, so that readers of the whole folder skip it. */
static unsigned replace(const char *path, int flags, struct bytes content)
{
	const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	char temporary[PATH_MAX];
	unsigned error;

	if (snprintf(temporary, sizeof(temporary), "%.*s.%s.new", (int)(name - path), path, name) >=
	    (int)sizeof(temporary))
		return ENAMETOOLONG;
	unlink(temporary);
	error = write_file(temporary, O_CREAT | O_EXCL | flags, content);
	if (!error && rename(temporary, path) < 0)
		error = (unsigned)errno;
	if (error)
		unlink(temporary);
	return error;
}

unsigned file_replace(const char *path, struct bytes content)
{
	return replace(path, 0, content);
}

static unsigned sync_folder_of(const char *path)
{
	char *copy = copy_string(path);
	int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	unsigned error = folder < 0 || (fsync(folder) < 0 && errno != EINVAL) ? (unsigned)errno : 0;

	if (folder >= 0)
		close(folder);
	free(copy);
	return error;
}

unsigned file_replace_durably(const char *path, struct bytes content)
{
	unsigned error = replace(path, O_SYNC, content);

	return error ? error : sync_folder_of(path);
}

bool file_exists(const char *path)
{
	return access(path, F_OK) == 0;
}

struct text file_line(const char *path)
{
	struct text line = { 0 };
	struct writer content = writer_into((uint8_t *)line.s, sizeof(line.s) - 1);

	file_read(path, &content);
	line.len = strcspn(line.s, "\n");
	line.s[line.len] = '\0';
	return line;
}

/* The kernel gives a file with one number in one read, and these are read often. */
bool file_number_at(int folder, const char *path, uint64_t *value)
{
	int fd = openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char digits[32] = "";
	char *end;

	if (fd >= 0 && read(fd, digits, sizeof(digits) - 1) < 0)
		*digits = '\0';
	if (fd >= 0)
		close(fd);
	*value = strtoull(digits, &end, strncmp(digits, "0x", 2) == 0 ? 16 : 10);
	return end != digits;
}

bool file_number(const char *path, uint64_t *value)
{
	return file_number_at(AT_FDCWD, path, value);
}

unsigned file_set(const char *path, const char *value)
{
	return write_file(path, O_TRUNC, bytes_of_string(value));
}

struct text folder_entry(const char *path)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;
	struct text name = { 0 };

	if (!folder)
		return name;
	while (!name.len && (entry = readdir(folder))) {
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			text_add(&name, "%s", entry->d_name);
	}
	closedir(folder);
	return name;
}

uint32_t file_identity(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 ? (uint32_t)status.st_ino : 0;
}

unsigned configfs_use(const char *folder, unsigned (*use)(void *context), void *context)
{
	unsigned error = 0;
	bool lost = true;

	for (int tries = 0; lost && tries < CONFIGFS_TRIES; tries++) {
		bool made = mkdir(folder, 0755) == 0;
		bool existed = !made && errno == EEXIST;
		uint32_t identity = file_identity(folder);

		error = use(context);
		lost = (made || existed) && (!identity || file_identity(folder) != identity);
		if (made && !lost)
			rmdir(folder);
	}
	return error;
}

bool interface_rests_on(const char *interface, const char *port)
{
	struct text path = text_of("/sys/class/net/%s/", interface);
	bool on = strcmp(interface, port) == 0;

	for (int depth = 0; !on && depth < STACK_DEPTH_MAX; depth++) {
		glob_t found;

		on = glob(text_of("%slower_%s", path.s, port).s, 0, NULL, &found) == 0;
		globfree(&found);
		text_add(&path, "lower_*/");
	}
	return on;
}

/* The folder `net` exists if the device has an interface anywhere, but lists only ours. */
enum device_place device_place(const char *bus)
{
	struct text folder = text_of("/sys/bus/*/devices/%s/{,virtio*/}net", bus);
	enum device_place place = DEVICE_NOT_FOUND;
	glob_t found;

	if (!*bus || bus[strspn(bus, PLAIN_CHARACTERS ":")] ||
	    glob(text_of("%s{,/*}", folder.s).s, GLOB_BRACE, NULL, &found) != 0)
		return place;
	for (size_t i = 0; place != DEVICE_HERE && i < found.gl_pathc; i++)
		place = if_nametoindex(strrchr(found.gl_pathv[i], '/') + 1) ? DEVICE_HERE
									    : DEVICE_ELSEWHERE;
	globfree(&found);
	return place;
}
