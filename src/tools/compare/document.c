#include "tools/compare/document.h"

#include <stdlib.h>

#include "util/alloc.h"
#include "util/cursor.h"

/* A piece is copied whole, and a null can be longer than the value that it replaces. */
#define GROWTH 2

/* `rest` follows the colon. The NIC's `settings` are an object, and the policy's a list. */
static bool is_unread(const char *key, size_t len, const char *rest)
{
	static const char unread[][12] = { "local",  "reason",	    "rate",	  "lldp",     "use",
					   "chain",  "fix",	    "frames",	  "evidence", "raw",
					   "optics", "unsupported", "lldp_policy" };

	if (len >= sizeof(unread[0]))
		return false;
	for (size_t i = 0; i < COUNT_OF(unread); i++) {
		if (unread[i][0] == key[0] && !unread[i][len] && memcmp(unread[i], key, len) == 0)
			return true;
	}
	return len == strlen("settings") && memcmp(key, "settings", len) == 0 &&
	       rest[strspn(rest, " ")] == '[';
}

/* No string of JSON goes on in the next line, so a line that was cut spoils no later one. */
static const char *take_string(struct document *d, const char *c)
{
	char *out = d->text + d->len;
	bool escaped = d->escaped;

	for (; *c && *c != '\n' && (escaped || *c != '"'); *out++ = *c++)
		escaped = !escaped && *c == '\\';
	d->escaped = escaped && !*c;
	d->in_string = !*c;
	if (*c)
		*out++ = *c++;
	d->len = (size_t)(out - d->text);
	return c;
}

static void end_value(struct document *d)
{
	static const char null[4] = { 'n', 'u', 'l', 'l' };

	if (!d->unread_at || d->depth != d->unread_depth)
		return;
	memcpy(d->text + d->unread_at, null, sizeof(null));
	d->len = d->unread_at + sizeof(null);
	d->unread_at = 0;
}

static void end_key(struct document *d, const char *rest)
{
	if (d->unread_at || d->len <= d->string_at ||
	    !is_unread(d->text + d->string_at, d->len - 1 - d->string_at, rest))
		return;
	d->unread_at = d->len + 1;
	d->unread_depth = d->depth;
}

static void take_character(struct document *d, const char *c)
{
	switch (*c) {
	case '"':
		d->in_string = true;
		d->string_at = d->len + 1;
		break;
	case ':':
		end_key(d, c + 1);
		break;
	case '{':
	case '[':
		d->depth++;
		break;
	case ',':
		end_value(d);
		break;
	case '}':
	case ']':
		end_value(d);
		d->depth--;
		break;
	default:
		break;
	}
	d->text[d->len++] = *c;
}

const char *document_take(struct document *d, const char *piece)
{
	const char *c = d->in_string ? piece : piece + strspn(piece, " \t");
	size_t needed = d->len + GROWTH * strlen(c) + sizeof("null");

	if (needed > d->room) {
		d->room = 2 * needed;
		d->text = resize(d->text, d->room, 1);
	}
	while (*c && (d->depth > 0 || d->len == 0)) {
		if (d->in_string)
			c = take_string(d, c);
		else
			take_character(d, c++);
	}
	d->taken += (size_t)(c - piece);
	return c;
}

bool document_ends_in_brace(const struct document *d)
{
	size_t len = d->len;

	while (len > 0 && strchr(" \t\r\n", d->text[len - 1]))
		len--;
	return len > 0 && d->text[len - 1] == '{';
}

void document_clear(struct document *d)
{
	free(d->text);
	*d = (struct document){ 0 };
}
