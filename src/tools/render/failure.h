/* How a command of dcbctl ends, and what it says when it fails. */
#ifndef TOOLS_RENDER_FAILURE_H
#define TOOLS_RENDER_FAILURE_H

#include "util/text.h"

/* The exit status. */
enum status { STATUS_DONE, STATUS_FAILED, STATUS_USAGE, STATUS_NO_DAEMON };

/* Prints "dcbctl: ..." on standard error and returns `status`. The arguments must be printable. */
enum status cli_fail(enum status status, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
