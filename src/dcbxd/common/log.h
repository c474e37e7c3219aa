/*
 * Lines on standard error, with a priority in front where that is the journal. Logging never
 * waits: a line that the reader has no room for is dropped, and the next one says how many were.
 */
#ifndef DCBXD_COMMON_LOG_H
#define DCBXD_COMMON_LOG_H

#include "core/events/event.h"

struct log {
	bool verbose, journal;
	struct log_sink *sink; /* NULL until log_stop_waiting() */
};

struct log log_for_stderr(void);
/* Until this is called a line may wait, as the messages of a program that only starts should. */
void log_stop_waiting(struct log *log);
void log_clear(struct log *log);
/* The arguments must be printable already: see text_escaped(). */
void log_line(const struct log *log, enum level level, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
