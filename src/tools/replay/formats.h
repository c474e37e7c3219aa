/* Names what a file is that is no capture, and the command that makes one of it. */
#ifndef TOOLS_REPLAY_FORMATS_H
#define TOOLS_REPLAY_FORMATS_H

#include "util/text.h"

/* Takes the file's first octets. Empty if they are of no known kind. */
struct text describe_other_format(struct bytes head, const char *path);

#endif
