/* Inside compare/: takes the lines of one file, and hands each report in them to the fleet. */
#ifndef TOOLS_COMPARE_STREAM_H
#define TOOLS_COMPARE_STREAM_H

#include "tools/compare/fleet.h"

/* `path` is for messages, and `name` for a host that has no other. Both are printable. */
void stream_read(struct fleet *fleet, FILE *in, const char *path, const char *name);

#endif
