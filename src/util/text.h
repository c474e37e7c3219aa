/*
 * A sentence built by value: no allocation, always terminated, cut with "..." if it overflows.
 * The `.s` of a returned text lives until the end of the full expression, so it can be handed
 * straight to a format.
 */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <stdarg.h>

#include "util/cursor.h"

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define TEXT_SIZE 400
/* These mean nothing to any shell. */
#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

struct text {
	size_t len;
	char s[TEXT_SIZE];
};

struct text text_of(const char *format, ...) PRINTF_LIKE(1, 2);
void text_add(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_addv(struct text *text, const char *format, va_list args) PRINTF_LIKE(2, 0);
/* Adds `separator` unless the text is still empty. */
void text_separate(struct text *text, const char *separator);
/* Escapes an untrusted string as printable ASCII. */
struct text text_escaped(const char *string);
/* One word for a shell, in quotes unless it is plain. */
struct text text_quoted(const char *word);

/* Copies as much as fits into a fixed field. */
void set_string(char *field, size_t size, const char *string);

#endif
