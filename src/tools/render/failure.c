#include "tools/render/failure.h"

#include <stdio.h>

enum status cli_fail(enum status status, const char *format, ...)
{
	va_list args;

	fflush(stdout);
	fputs("dcbctl: ", stderr);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	return status;
}
