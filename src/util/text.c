#include "util/text.h"

#include <stdio.h>

#include "util/escape.h"

void text_addv(struct text *text, const char *format, va_list args)
{
	size_t room = sizeof(text->s) - text->len;
	int wanted = vsnprintf(text->s + text->len, room, format, args);

	if (wanted < 0)
		return;
	if ((size_t)wanted < room) {
		text->len += (size_t)wanted;
		return;
	}
	text->len = sizeof(text->s) - 1;
	memset(text->s + text->len - 3, '.', 3);
}

void text_add(struct text *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text_addv(text, format, args);
	va_end(args);
}

struct text text_of(const char *format, ...)
{
	struct text text = { 0 };
	va_list args;

	va_start(args, format);
	text_addv(&text, format, args);
	va_end(args);
	return text;
}

void text_separate(struct text *text, const char *separator)
{
	if (text->len > 0)
		text_add(text, "%s", separator);
}

struct text text_escaped(const char *string)
{
	struct text text;

	text.len = strlen(escape(bytes_of_string(string), text.s, sizeof(text.s)));
	return text;
}

struct text text_quoted(const char *word)
{
	struct text text = text_of("'");

	if (!word[strspn(word, PLAIN_CHARACTERS)])
		return text_of("%s", word);
	for (; *word; word++)
		text_add(&text, *word == '\'' ? "'\\%c'" : "%c", *word);
	text_add(&text, "'");
	return text;
}

void set_string(char *field, size_t size, const char *string)
{
	size_t len = strnlen(string, size - 1);

	memcpy(field, string, len);
	memset(field + len, 0, size - len);
}
