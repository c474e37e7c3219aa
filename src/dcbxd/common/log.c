#include "dcbxd/common/log.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/alloc.h"

/* A line is shorter than PIPE_BUF, so that a pipe takes all of it or none. */
#define LINE_SIZE 1024

struct log_sink {
	int fd;
	bool is_socket;
	unsigned long dropped;
};

struct log log_for_stderr(void)
{
	const char *stream = getenv("JOURNAL_STREAM");
	struct stat ours;

	if (!stream || fstat(STDERR_FILENO, &ours) < 0)
		return (struct log){ 0 };
	return (struct log){
		.journal = strcmp(stream,
				  text_of("%ju:%ju", (uintmax_t)ours.st_dev, (uintmax_t)ours.st_ino)
					  .s) == 0,
	};
}

/*
 * Setting O_NONBLOCK on standard error would affect every program that shares it, so a pipe or a
 * terminal is opened a second time. A socket cannot be reopened, and gets MSG_DONTWAIT instead.
 */
void log_stop_waiting(struct log *log)
{
	struct stat status = { 0 };
	int own = -1;

	fstat(STDERR_FILENO, &status);
	if (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode))
		own = open("/proc/self/fd/2", O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	log->sink = allocate(sizeof(*log->sink));
	*log->sink = (struct log_sink){ own < 0 ? STDERR_FILENO : own, S_ISSOCK(status.st_mode) };
}

void log_clear(struct log *log)
{
	if (log->sink && log->sink->fd != STDERR_FILENO)
		close(log->sink->fd);
	free(log->sink);
	log->sink = NULL;
}

static bool put_line(const struct log *log, enum level level, const char *text)
{
	static const char *const priorities[] = { "<3>", "<4>", "<6>", "<7>" };
	static const char *const words[] = { "error: ", "warning: ", "", "" };
	const struct log_sink *sink = log->sink ? log->sink : &(struct log_sink){ STDERR_FILENO };
	char line[LINE_SIZE + sizeof("warning: \n")];
	size_t len = (size_t)snprintf(line, sizeof(line), "%s%s\n",
				      (log->journal ? priorities : words)[level], text);

	return (sink->is_socket ? send(sink->fd, line, len, MSG_DONTWAIT | MSG_NOSIGNAL)
				: write(sink->fd, line, len)) > 0;
}

void log_line(const struct log *log, enum level level, const char *format, ...)
{
	struct log_sink *sink = log->sink;
	char text[LINE_SIZE];
	va_list args;

	if (level == LEVEL_DEBUG && !log->verbose)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (sink && sink->dropped &&
	    put_line(log, LEVEL_WARNING,
		     text_of("%lu log lines were dropped, because nothing was reading standard "
			     "error",
			     sink->dropped)
			     .s))
		sink->dropped = 0;
	if (((sink && sink->dropped) || !put_line(log, level, text)) && sink)
		sink->dropped++;
}
