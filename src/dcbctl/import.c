/*
 * `dcbctl import`: prints the policy on standard output, and repeats its notes on standard error.
 */
#include "tools/import/import.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "config/source.h"
#include "dcbctl/cli.h"
#include "util/suggest.h"

static enum status check_format(const char *typed)
{
	struct suggestion likely = { .typed = typed };
	const char *name;

	for (size_t i = 0; (name = import_format_at(i)); i++) {
		if (strcmp(name, typed) == 0)
			return STATUS_DONE;
		suggest(&likely, name);
	}
	return cli_unknown("format", typed, "", likely.best);
}

static enum status convert(const struct cli *cli, const struct import_request *request)
{
	struct import_result result;
	bool done = import_run(request, &result);
	size_t shown = done ? import_notes_shown(result.notes) : 0;

	if (done && cli->flag[FLAG_JSON])
		cli_print_new(json_pack("{ss ss sO}", "format", request->format, "text",
					result.policy, "notes", result.notes));
	else if (done)
		fputs(result.policy, stdout);
	fflush(stdout);
	for (size_t i = 0; i < shown; i++)
		fprintf(stderr, "%s:%lld: note: %s\n", text_escaped(request->name).s,
			number_of(json_array_get(result.notes, i), "line"),
			string_of(json_array_get(result.notes, i), "message"));
	if (done && shown < json_array_size(result.notes))
		cli_fail(STATUS_DONE, "note: " IMPORT_MORE_NOTES,
			 json_array_size(result.notes) - shown);
	if (!done)
		fprintf(stderr, "%s\n", result.error.message);
	import_clear(&result);
	return done ? STATUS_DONE : STATUS_FAILED;
}

enum status run_import(struct cli *cli)
{
	bool piped = strcmp(cli->args[1], "-") == 0;
	struct import_request request = { cli->args[0], piped ? "standard input" : cli->args[1],
					  cli->flag[FLAG_PORT] };
	enum status status = check_format(request.format);
	uint8_t *buffer = NULL;
	int error;
	int fd;

	if (status != STATUS_DONE)
		return status;
	fd = piped ? STDIN_FILENO : open(request.name, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	error = fd < 0 ? errno : source_read(fd, CONFIG_FILE_MAX, &request.content, &buffer);
	status = error ? cli_fail(STATUS_FAILED, "cannot read %s: %s", text_escaped(request.name).s,
				  strerror(error))
		       : convert(cli, &request);
	if (fd > STDIN_FILENO)
		close(fd);
	free(buffer);
	return status;
}
