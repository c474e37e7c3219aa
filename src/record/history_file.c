#include "record/history_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "report/json.h"

#define HISTORY_VERSION 1
#define HEADER "{\"version\":1}\n"
#define FILE_MAX ((off_t)2 * 1024 * 1024)
#define OLDER ".1"

static int open_with_room(const char *path, off_t *size)
{
	const int flags = O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
	char older[PATH_MAX + sizeof(OLDER)];
	int fd = open(path, flags, 0644);

	*size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
	if (*size < FILE_MAX)
		return fd;
	fdatasync(fd);
	close(fd);
	*size = 0;
	snprintf(older, sizeof(older), "%s" OLDER, path);
	return rename(path, older) < 0 ? -1 : open(path, flags, 0644);
}

unsigned history_file_append(const char *path, struct bytes line, bool durably)
{
	off_t size;
	int fd = open_with_room(path, &size);
	char last = '\n';
	const char *before;
	unsigned error = 0;

	if (fd < 0)
		return (unsigned)errno;
	/* A line that a power cut has torn must not take this one along. */
	before = size == 0					      ? HEADER
		 : pread(fd, &last, 1, size - 1) == 1 && last == '\n' ? ""
								      : "\n";
	if (dprintf(fd, "%s%.*s\n", before, (int)line.len, (const char *)line.data) < 0 ||
	    (durably && fdatasync(fd) < 0))
		error = (unsigned)errno;
	close(fd);
	return error;
}

static void read_one(const char *path, struct history_reading *reading)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t room = 0;
	ssize_t len;

	if (!file && errno != ENOENT)
		reading->error = errno;
	while (file && reading->error != EPROTO && (len = getline(&line, &room, file)) > 0) {
		json_t *json = json_loadb(line, (size_t)len, 0, NULL);

		if (number_of(json, "version") > HISTORY_VERSION)
			reading->error = EPROTO;
		else if (member(json, "time_ms") && member(json, "message"))
			json_array_append(reading->events, json);
		else if (!member(json, "version"))
			reading->damaged++;
		json_decref(json);
	}
	free(line);
	if (file)
		fclose(file);
}

struct history_reading history_file_read(const char *path)
{
	struct history_reading reading = { json_array() };
	char older[PATH_MAX + sizeof(OLDER)];

	snprintf(older, sizeof(older), "%s" OLDER, path);
	read_one(older, &reading);
	read_one(path, &reading);
	return reading;
}
