#include "tools/compare/input.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "config/source.h"
#include "tools/compare/stream.h"
#include "util/alloc.h"

#define PIECE_SIZE 65536
#define NOT_TEXT "it is not a text file"

/* "gpu7" for "out/gpu7.json.gz". A host's name may have dots of its own. */
static struct text name_of_file(const char *path)
{
	static const char *const endings[] = { ".gz", ".json", ".txt", ".out", ".log" };
	struct text name = text_escaped(basename(path));

	for (size_t i = 0; i < COUNT_OF(endings); i++) {
		const char *dot = strrchr(name.s, '.');

		if (dot && strcasecmp(dot, endings[i]) == 0)
			name = text_of("%.*s", (int)(dot - name.s), name.s);
	}
	return name;
}

/* clush colours its prefixes, and jq the JSON. */
static const char *take_without_colours(struct stream *stream, char *piece, size_t len)
{
	for (char *code = memchr(piece, '\033', len); code; code = strchr(code, '\033')) {
		size_t size = code[1] == '[' ? 2 + strspn(code + 2, "0123456789;") : 0;

		if (code[size++] != 'm') {
			code++;
			continue;
		}
		len -= size;
		memmove(code, code + size, len - (size_t)(code - piece) + 1);
	}
	return len ? stream_take(stream, piece, len) : NULL;
}

/* Each of these returns what kept it from reading to the end, or NULL. */
static const char *read_plain(struct stream *stream, gzFile in)
{
	char *piece = resize(NULL, PIECE_SIZE, 1);
	const char *problem = NULL;

	for (z_off_t at = 0; !problem && gzgets(in, piece, PIECE_SIZE);) {
		size_t len = strlen(piece);

		at += (z_off_t)len;
		problem = at == gztell(in) ? take_without_colours(stream, piece, len) : NOT_TEXT;
	}
	free(piece);
	return problem;
}

static const char *read_utf16(struct stream *stream, gzFile in)
{
	uint8_t *raw = resize(NULL, REPORT_MAX + 1, 1);
	size_t len = gzfread(raw, 1, REPORT_MAX + 1, in);
	struct config_error error;
	char *text =
		len > REPORT_MAX ? NULL : source_decode("", (struct bytes){ raw, len }, &error);
	const char *problem = text		 ? NULL
			      : len > REPORT_MAX ? "it is too large for UTF-16"
						 : NOT_TEXT;

	for (const char *at = text; !problem && *at;) {
		const char *end = strchrnul(at, '\n');
		char *line = strndup(at, (size_t)(end - at) + 1);

		if (!line)
			abort();
		problem = take_without_colours(stream, line, strlen(line));
		at = end + (*end != '\0');
		free(line);
	}
	free(text);
	free(raw);
	return problem;
}

static const char *read_problem(gzFile in)
{
	int code;

	gzerror(in, &code);
	if (code == Z_ERRNO)
		return strerror(errno);
	if (code == Z_BUF_ERROR)
		return "its gzip stream is cut short";
	return code == Z_OK ? NULL : "its gzip stream is damaged";
}

/* zlib passes a file through that is not compressed. It closes the descriptor. */
static void read_descriptor(struct fleet *fleet, int fd, const char *path, const char *name)
{
	gzFile in = fd < 0 ? NULL : gzdopen(fd, "rb");
	struct stream *stream;
	const char *problem;
	int first;

	if (!in) {
		fleet_add_unreadable(fleet, path, strerror(errno));
		return;
	}
	gzbuffer(in, PIECE_SIZE);
	stream = stream_open(fleet, path, name);
	first = gzungetc(gzgetc(in), in);
	problem = first == 0xfe || first == 0xff ? read_utf16(stream, in) : read_plain(stream, in);
	stream_close(stream, problem ? problem : read_problem(in));
	gzclose(in);
}

static void read_file(struct fleet *fleet, const char *path)
{
	struct text printable = text_escaped(path);
	struct text name = name_of_file(path);

	read_descriptor(fleet, open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY), printable.s, name.s);
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static void read_folder(struct fleet *fleet, const char *path, struct dirent **entries, int count)
{
	if (count == 0)
		fleet_add_unreadable(fleet, text_escaped(path).s, "the folder is empty");
	for (int i = 0; i < count; i++) {
		char *file;

		if (asprintf(&file, "%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/",
			     entries[i]->d_name) < 0)
			abort();
		read_file(fleet, file);
		free(file);
		free(entries[i]);
	}
	free(entries);
}

void fleet_read(struct fleet *fleet, const char *path)
{
	struct dirent **entries;
	int count;

	if (strcmp(path, "-") == 0)
		read_descriptor(fleet, dup(STDIN_FILENO), "standard input", "input");
	else if ((count = scandir(path, &entries, is_visible, versionsort)) >= 0)
		read_folder(fleet, path, entries, count);
	else
		read_file(fleet, path);
}
