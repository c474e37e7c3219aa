/*
 * Inside compare/: sorts the lines of one input by their prefixes, and hands each report in them to
 * the fleet. A prefix is whatever stands before a report's first brace and before its later lines.
 */
#ifndef TOOLS_COMPARE_STREAM_H
#define TOOLS_COMPARE_STREAM_H

#include "tools/compare/fleet.h"

/* No report is larger, nor is the text between two reports. */
#define REPORT_MAX_MIB 64
#define REPORT_MAX ((size_t)REPORT_MAX_MIB * 1024 * 1024)

struct stream;

/* `path` is for messages, and `name` for a host that has no other. Both are printable. */
struct stream *stream_open(struct fleet *fleet, const char *path, const char *name);
/* Takes a line, or the next piece of a long one. Returns why no more is read, or NULL. */
const char *stream_take(struct stream *stream, const char *piece, size_t len);
/* `problem` is what ended the input before its end, or NULL. */
void stream_close(struct stream *stream, const char *problem);

#endif
