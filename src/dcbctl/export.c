#include "tools/export/export.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "dcbctl/client.h"
#include "kernel/files.h"
#include "util/suggest.h"

#define WATCH_SECONDS 2

static const struct format {
	const char *name;
	enum status (*write)(FILE *out, const struct export_request *request);
	bool takes_none; /* it has its own answer to a host without ports */
} formats[] = {
	{ "nccl", export_nccl, true }, { "conf", export_conf },	  { "mlnx_qos", export_mlnx_qos },
	{ "esxi", export_esxi },       { "nxos", export_nxos },	  { "eos", export_eos },
	{ "cumulus", export_cumulus }, { "onyx", export_onyx },	  { "nicctl", export_nicctl },
	{ "sonic", export_sonic },     { "lldpd", export_lldpd }, { "nfd", export_nfd, true },
};

static enum status deliver(const struct cli *cli, const struct format *format, const char *text)
{
	const char *path = cli->flag[FLAG_WRITE];
	struct stat status;
	unsigned error;

	/* It is renamed into place, which would do away with a link or a device. */
	if (path && lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return cli_fail(STATUS_FAILED, "cannot replace %s: it is not a plain file",
				text_escaped(path).s);
	error = path ? file_replace(path, bytes_of_string(text)) : 0;
	if (error)
		return cli_fail(STATUS_FAILED, "cannot write %s: %s", text_escaped(path).s,
				strerror((int)error));
	if (!path && cli->flag[FLAG_JSON])
		cli_print_new(json_pack("{ss ss}", "format", format->name, "text", text));
	else if (!path)
		fputs(text, stdout);
	return STATUS_DONE;
}

/* Through a buffer, since half an answer must never reach an `eval`. `last` was delivered last. */
static enum status export_once(const struct cli *cli, const struct format *format,
			       const json_t *reply, char **last)
{
	struct reported_ports ports = reported_ports_read(reply);
	const struct export_request request = { &ports, cli->arg_count > 1,
						cli->flag[FLAG_NO_GID_INDEX], reply };
	char *text = NULL;
	size_t len = 0;
	FILE *out = open_text(&text, &len);
	enum status status = ports.count || format->takes_none
				     ? format->write(out, &request)
				     : cli_fail(STATUS_FAILED, "dcbxd manages no port");

	fclose(out);
	reported_ports_clear(&ports);
	if (status != STATUS_DONE || (*last && strcmp(*last, text) == 0)) {
		free(text);
		return status;
	}
	free(*last);
	*last = text;
	return deliver(cli, format, text);
}

/* Asked for and not left to their defaults, which a container's first process does not have. */
static bool await_stop(void)
{
	sigset_t stops;

	sigemptyset(&stops);
	sigaddset(&stops, SIGTERM);
	sigaddset(&stops, SIGINT);
	sigaddset(&stops, SIGUSR2);
	sigprocmask(SIG_BLOCK, &stops, NULL);
	return sigtimedwait(&stops, NULL, &(struct timespec){ WATCH_SECONDS }) > 0;
}

/* A watch outlasts the daemon's restarts, and says once that it is away. */
static enum status run_format(const struct cli *cli, const struct format *format)
{
	bool watch = cli->flag[FLAG_WATCH];
	enum status status = STATUS_DONE;
	bool answers = true;
	char *last = NULL;

	do {
		json_t *request = client_request("show", cli->args + 1, cli->arg_count - 1);
		json_t *reply;
		enum status asked;

		put(request, "fresh", json_boolean(!watch));
		asked = (answers ? client_call : client_try)(cli, request, &reply);

		answers = asked == STATUS_DONE;
		if (answers) {
			status = export_once(cli, format, reply, &last);
			json_decref(reply);
		} else if (!watch) {
			status = asked;
		}
	} while (watch && status == STATUS_DONE && fflush(stdout) == 0 && !await_stop());
	free(last);
	return status;
}

enum status run_export(struct cli *cli)
{
	struct suggestion likely = { .typed = cli->args[0] };

	if (cli->flag[FLAG_WRITE] && strcmp(cli->flag[FLAG_WRITE], "-") == 0)
		cli->flag[FLAG_WRITE] = NULL;
	for (const struct format *format = formats; format < formats + COUNT_OF(formats);
	     format++) {
		if (strcmp(format->name, likely.typed) == 0)
			return run_format(cli, format);
		suggest(&likely, format->name);
	}
	return cli_unknown("format", likely.typed, "", likely.best);
}
