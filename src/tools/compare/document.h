/*
 * Inside compare/: collects one JSON object from pieces of text, and tells where it ends. Parsing
 * is most of what a comparison costs, so members that are never compared are replaced by null.
 */
#ifndef TOOLS_COMPARE_DOCUMENT_H
#define TOOLS_COMPARE_DOCUMENT_H

#include <stdbool.h>
#include <stddef.h>

/* A zeroed document is empty. */
struct document {
	char *text; /* not terminated */
	size_t len, room;
	size_t taken; /* the octets of input, whether they were kept or not */
	size_t depth; /* 0 before the first brace, and after the last */
	bool in_string, escaped;
	size_t string_at;		/* where the last string began */
	size_t unread_at, unread_depth; /* of the value that is being passed over, or 0 */
};

/* The first piece starts with a brace. Returns what follows the object's end, or else "". */
const char *document_take(struct document *document, const char *piece);
/* Whether the last thing in it is a brace that opens an object, or stands in a broken string. */
bool document_ends_in_brace(const struct document *document);
void document_clear(struct document *document);

#endif
