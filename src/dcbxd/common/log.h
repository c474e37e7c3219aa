/*
 * Logs to standard error, with a priority prefix if that is the journal. Logging never blocks: a
 * line that the reader has no room for is dropped, and the number of dropped lines is logged later.
 */
#ifndef DCBXD_COMMON_LOG_H
#define DCBXD_COMMON_LOG_H

#include "core/model/event.h"

struct log {
	bool verbose, journal;
	struct log_sink *sink; /* NULL until log_stop_waiting() */
};

struct log log_for_stderr(void);
/* Makes logging non-blocking. Before this call it blocks, so that no start-up error is lost. */
void log_stop_waiting(struct log *log);
void log_clear(struct log *log);
/* The arguments must be printable already: see text_escaped(). */
void log_line(const struct log *log, enum level level, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
