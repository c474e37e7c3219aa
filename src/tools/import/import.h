/*
 * Converts another tool's settings to a policy. Nothing in the input is ever run. Whatever the
 * policy leaves out or changes becomes a note. A new format needs a reader and a row in import.c's
 * `formats`.
 */
#ifndef TOOLS_IMPORT_IMPORT_H
#define TOOLS_IMPORT_IMPORT_H

#include <jansson.h>

#include "config/config.h"

struct import_request {
	const char *format, *name;
	const char *port; /* for a script that only finds its ports when it runs; or NULL */
	struct bytes content;
};

struct import_result {
	char *policy;  /* with the notes as comments; NULL after an error */
	json_t *notes; /* a list of {"line", "message", "aside"}, in printable ASCII */
	struct config_error error;
};

/* Returns a format's name, or NULL past the last format. */
const char *import_format_at(size_t index);
/* Call import_clear() afterwards, whatever it returns. */
bool import_run(const struct import_request *request, struct import_result *result);
/* A person is shown so many of the notes, and then this sentence with the number of the rest. */
size_t import_notes_shown(const json_t *notes);
#define IMPORT_MORE_NOTES "%zu more lines that set nothing of DCB are left out; --json lists them."
void import_clear(struct import_result *result);

#endif
