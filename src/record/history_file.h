/*
 * The history that outlives restarts and reboots: a line of JSON for each event, after one that has
 * the version. It is only appended to, so a power cut can spoil no more than its last lines. A full
 * file takes the place of the one before it.
 */
#ifndef RECORD_HISTORY_FILE_H
#define RECORD_HISTORY_FILE_H

#include <jansson.h>
#include <stdbool.h>

#include "util/cursor.h"

#define HISTORY_NAME "history"
#define HISTORY_ENDING "jsonl"

/* Returns errno. With `durably` it waits for the disk. */
unsigned history_file_append(const char *path, struct bytes line, bool durably);

struct history_reading {
	json_t *events; /* the oldest first */
	size_t damaged; /* lines that were left out */
	int error;	/* errno for a file that exists, or EPROTO if a later release wrote it */
};

struct history_reading history_file_read(const char *path);

#endif
