#include "dcbctl/client.h"

#include "tools/support/report_file.h"
#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define ANSWER_SECONDS 10
#define BUSY_TRIES 20
#define REPORT_MAX ((size_t)256 * 1024 * 1024)

json_t *client_request(const char *command, char *const *ports, size_t count)
{
	json_t *names = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(names, report_string(ports[i]));
	return json_pack("{si ss so}", "version", PROTOCOL_VERSION, "command", command, "ports",
			 names);
}

static enum status unreachable(const struct connection *c, int error)
{
	bool absent = error == ENOENT || error == ECONNREFUSED;

	if (c->quiet)
		return STATUS_NO_DAEMON;
	return cli_fail(STATUS_NO_DAEMON, "cannot reach dcbxd at %s: %s%s", text_escaped(c->path).s,
			error == EAGAIN ? "it does not answer" : strerror(error),
			absent ? " (is it running?)" : "");
}

static enum status open_connection(const struct cli *cli, struct connection *c, int flags)
{
	const struct timeval patience = { ANSWER_SECONDS, 0 };
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd;

	c->path = cli->flag[FLAG_SOCKET] ? cli->flag[FLAG_SOCKET] : DEFAULT_SOCKET;
	if (strlen(c->path) >= sizeof(address.sun_path))
		return unreachable(c, ENAMETOOLONG);
	set_string(address.sun_path, sizeof(address.sun_path), c->path);
	fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
	c->stream = fd >= 0 ? fdopen(fd, "r") : NULL;
	if (!c->stream)
		return unreachable(c, errno);
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	if (connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0)
		return unreachable(c, errno);
	return STATUS_DONE;
}

/* A failed send is ignored: the daemon may have sent its reason, which the next read gets. */
static void send_request(const struct connection *c, const json_t *request)
{
	char *line = json_dumps(request, JSON_COMPACT);
	size_t len = strlen(line);

	line[len] = '\n';
	send(fileno(c->stream), line, len + 1, MSG_NOSIGNAL);
	free(line);
}

static enum status judge(struct connection *c, const json_t *reply)
{
	const json_t *error = member(reply, "error");

	c->dropped = c->may_retry && strcmp(string_of(error, "code"), "busy") == 0;
	if (c->quiet || c->dropped)
		return number_of(reply, "version") == PROTOCOL_VERSION && !error ? STATUS_DONE
										 : STATUS_FAILED;
	if (!member(reply, "version"))
		return cli_fail(STATUS_FAILED, "the program that answers at %s is not dcbxd",
				text_escaped(c->path).s);
	if (number_of(reply, "version") != PROTOCOL_VERSION)
		return cli_fail(
			STATUS_FAILED,
			"dcbxd at %s speaks protocol version %lld, and this dcbctl version %d",
			text_escaped(c->path).s, number_of(reply, "version"), PROTOCOL_VERSION);
	if (!error)
		return STATUS_DONE;
	/* Editors and scripts look for FILE:LINE: at the start of the line. */
	if (strcmp(string_of(error, "code"), "policy") == 0) {
		fprintf(stderr, "%s\n", string_of(error, "message"));
		return cli_fail(STATUS_FAILED, "nothing was changed");
	}
	return cli_fail(STATUS_FAILED, "%s", string_of(error, "message"));
}

enum status client_next(struct connection *c, json_t **reply)
{
	enum status status;
	char *line = NULL;
	size_t room = 0;
	ssize_t len;

	errno = ECONNRESET;
	len = getline(&line, &room, c->stream);
	*reply = len > 0 ? json_loadb(line, (size_t)len, 0, NULL) : NULL;
	status = len > 0 && line[len - 1] == '\n' ? judge(c, *reply) : unreachable(c, errno);
	free(line);
	if (status != STATUS_DONE) {
		json_decref(*reply);
		*reply = NULL;
	}
	return status;
}

static enum status exchange(const struct cli *cli, json_t *request, struct connection *c,
			    json_t **reply)
{
	enum status status = open_connection(cli, c, 0);

	*reply = NULL;
	if (status == STATUS_DONE) {
		send_request(c, request);
		status = client_next(c, reply);
	}
	json_decref(request);
	return status;
}

void client_close(struct connection *c)
{
	if (c->stream)
		fclose(c->stream);
}

static enum status call_report(const char *path, json_t *request, json_t **reply)
{
	json_error_t error;
	json_t *report;
	struct text why;
	char *text;

	*reply = NULL;
	if (cli_read_text(path, REPORT_MAX, &text) != STATUS_DONE) {
		json_decref(request);
		return STATUS_FAILED;
	}
	report = json_loads(text, JSON_REJECT_DUPLICATES, &error);
	if (report)
		*reply = report_answer(report, request, &why);
	else
		why = text_of("it is no report, or is damaged or cut short at line %d: %s",
			      error.line, text_escaped(error.text).s);
	free(text);
	json_decref(report);
	json_decref(request);
	return *reply ? STATUS_DONE
		      : cli_fail(STATUS_FAILED, "%s: %s", text_escaped(path).s, why.s);
}

/* dcbxd drops a user's oldest clients when a job's ranks all ask at once, so those ask again. */
static enum status call(const struct cli *cli, json_t *request, json_t **reply, bool quiet)
{
	enum status status = STATUS_FAILED;
	struct connection c = { .dropped = true };

	for (int tries = 1; c.dropped && tries <= BUSY_TRIES; tries++) {
		if (tries > 1)
			cli_pause((msec_t)tries * (10 + (msec_t)getpid() % 40));
		c = (struct connection){ .quiet = quiet, .may_retry = tries < BUSY_TRIES };
		status = exchange(cli, json_incref(request), &c, reply);
		client_close(&c);
	}
	json_decref(request);
	return status;
}

void client_tell(const struct cli *cli, json_t *request)
{
	struct connection c = { .quiet = true };

	if (open_connection(cli, &c, SOCK_NONBLOCK) == STATUS_DONE)
		send_request(&c, request);
	client_close(&c);
	json_decref(request);
}

enum status client_call(const struct cli *cli, json_t *request, json_t **reply)
{
	return cli->flag[FLAG_FROM] ? call_report(cli->flag[FLAG_FROM], request, reply)
				    : call(cli, request, reply, false);
}

enum status client_try(const struct cli *cli, json_t *request, json_t **reply)
{
	return call(cli, request, reply, true);
}

enum status client_subscribe(const struct cli *cli, json_t *request, struct connection *c)
{
	const struct timeval never = { 0 };
	enum status status;
	json_t *reply;

	*c = (struct connection){ 0 };
	status = exchange(cli, request, c, &reply);
	json_decref(reply);
	if (status == STATUS_DONE)
		setsockopt(fileno(c->stream), SOL_SOCKET, SO_RCVTIMEO, &never, sizeof(never));
	return status;
}

bool client_finds_daemon(const struct cli *cli)
{
	struct connection c = { .quiet = true };
	bool listens = open_connection(cli, &c, SOCK_NONBLOCK) == STATUS_DONE || errno == EAGAIN;

	client_close(&c);
	return listens;
}
