#include "config/source.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "config/reader.h"
#include "util/alloc.h"

/*
 * The plain character for each sequence, or 0 to drop it. A row stands for `more` further sequences
 * that count up in their last byte. The first match wins.
 */
static const struct {
	const char *bytes;
	char plain;
	uint8_t more;
} lookalikes[] = {
	{ "\r\r\n", '\n' },    { "\r\n", '\n' },  { "\r", '\n' },    { "\f", ' ' },
	{ "\x1a", 0 },	    /* DOS's end of file */
	{ "\ufeff", 0 },    /* the byte order mark, also where files were joined */
	{ "\u200b", 0, 4 }, /* spaces and marks without width */
	{ "\u2060", 0 },       { "\u00ad", 0 }, /* the soft hyphen */
	{ "\u00a0", ' ' },			/* spaces of every width */
	{ "\u2000", ' ', 10 }, { "\u202f", ' ' }, { "\u205f", ' ' }, { "\u3000", ' ' },
	{ "\u2018", '\'', 3 }, /* typographic quotes and dashes */
	{ "\u201c", '"', 3 },  { "\u00ab", '"' }, { "\u00bb", '"' }, { "\u2010", '-', 5 },
};

/*
 * Windows PowerShell writes UTF-16. We decode it as UCS-2, which is built into libc; the UTF-16
 * converter is a module that the sandbox could not load. Surrogate pairs are lost, but only a
 * comment can hold them.
 */
static bool from_utf16(struct bytes content, struct writer *w)
{
	struct cursor c = cursor_over(content);
	uint16_t mark = take_u16(&c);
	char *in = (char *)c.at;
	char *out = (char *)w->start;
	size_t room = w->room;
	iconv_t converter;

	if (mark != 0xfeff && mark != 0xfffe)
		return false;
	converter = iconv_open("UTF-8//IGNORE", mark == 0xfeff ? "UCS-2BE" : "UCS-2LE");
	if ((intptr_t)converter == -1)
		return false;
	while (iconv(converter, &in, &c.left, &out, &room) == (size_t)-1 && errno == EILSEQ)
		continue;
	iconv_close(converter);
	w->len = w->room - room;
	return true;
}

static char take_plain(struct cursor *c)
{
	for (size_t i = 0; i < COUNT_OF(lookalikes); i++) {
		const uint8_t *bytes = (const uint8_t *)lookalikes[i].bytes;
		struct bytes stem = { bytes, strlen(lookalikes[i].bytes) - 1 };
		struct cursor ahead = *c;

		if (c->left > stem.len && bytes_equal(take_bytes(&ahead, stem.len), stem) &&
		    (uint8_t)(take_u8(&ahead) - bytes[stem.len]) <= lookalikes[i].more) {
			*c = ahead;
			return lookalikes[i].plain;
		}
	}
	return (char)take_u8(c);
}

char *source_decode(const char *name, struct bytes content, struct config_error *error)
{
	size_t room = content.len / 2 * 3 + 2;
	char *text = allocate(room);
	struct writer utf8 = writer_into((uint8_t *)text, room);
	struct cursor c = cursor_over(content);
	size_t len = 0;
	int line = 1;

	/* The plain text is never longer than its source, so both can share one buffer. */
	if (from_utf16(content, &utf8))
		c = cursor_over((struct bytes){ utf8.start, utf8.len });
	while (c.left > 0 && *c.at != '\0') {
		char plain = take_plain(&c);

		line += plain == '\n';
		if (plain)
			text[len++] = plain;
	}
	text[len] = '\0';
	if (c.left == 0)
		return text;
	free(text);
	source_blame(error, name, line, "this is not a text file: it has a NUL byte");
	return NULL;
}

int source_read(int fd, size_t max, struct bytes *content, uint8_t **buffer)
{
	size_t room = 0;
	ssize_t got = 1;

	while (got != 0 && content->len <= max) {
		if (content->len == room) {
			room = room ? 2 * room : 4096;
			*buffer = resize(*buffer, room, 1);
		}
		got = read(fd, *buffer + content->len, room - content->len);
		if (got < 0 && errno != EINTR)
			return errno;
		content->len += got > 0 ? (size_t)got : 0;
	}
	content->data = *buffer;
	return 0;
}

void source_blame(struct config_error *error, const char *name, int line, const char *cause)
{
	snprintf(error->message, sizeof(error->message), "%s%.12s: %s", text_escaped(name).s,
		 line > 0 ? text_of(":%d", line).s : "", cause);
}

bool parse_number(const char *text, uint64_t *value)
{
	bool hex = strncasecmp(text, "0x", 2) == 0;
	const char *digits = hex ? text + 2 : text;

	if (!*digits || digits[strspn(digits, hex ? "0123456789abcdefABCDEF" : "0123456789")])
		return false;
	/* On overflow strtoull() returns its maximum, which every range check rejects. */
	*value = strtoull(digits, NULL, hex ? 16 : 10);
	return true;
}

bool parse_switch(const char *text, bool *value)
{
	static const char *const words[] = { "false", "true", "no", "yes", "off", "on", "0", "1" };

	for (size_t i = 0; i < COUNT_OF(words); i++) {
		if (strcasecmp(text, words[i]) == 0) {
			*value = i % 2;
			return true;
		}
	}
	return false;
}

bool reader_fail(struct reader *reader, int line, const char *format, ...)
{
	struct text cause = { 0 };
	va_list args;

	if (reader->failed)
		return false;
	va_start(args, format);
	text_addv(&cause, format, args);
	va_end(args);
	source_blame(reader->error, reader->name, line, cause.s);
	reader->failed = true;
	return false;
}

void reader_warn(struct reader *reader, int line, const char *cause)
{
	struct config *config = reader->config;

	if (config->warning_count == CONFIG_WARNINGS_MAX)
		return;
	config->warnings =
		resize(config->warnings, config->warning_count + 1, sizeof(*config->warnings));
	source_blame(&config->warnings[config->warning_count++], reader->name, line, cause);
}
