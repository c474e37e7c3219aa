/*
 * Escapes untrusted octets as printable ASCII. Logs, terminals, JSON and metrics all show a peer's
 * or a user's text through this one function, so none of them can be handed a control character.
 */
#ifndef UTIL_ESCAPE_H
#define UTIL_ESCAPE_H

#include "util/cursor.h"

/* Room for any `len` octets, escaped and terminated. */
#define ESCAPED_SIZE(len) (4 * (len) + 1)

/* Writes \\, \n, \r, \t and \xNN. Stops at a whole character if `room` runs out. Returns `out`. */
char *escape(struct bytes text, char *out, size_t room);

#endif
