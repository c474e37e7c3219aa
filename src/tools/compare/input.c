#include "tools/compare/input.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#include "config/source.h"
#include "tools/compare/stream.h"

/* "gpu7" for "out/gpu7.json". A host's name may have dots of its own. */
static struct text name_of_file(const char *path)
{
	static const char *const endings[] = { ".json", ".txt", ".out", ".log" };
	struct text name = text_escaped(basename(path));
	const char *dot = strrchr(name.s, '.');

	for (size_t i = 0; dot && i < COUNT_OF(endings); i++) {
		if (strcasecmp(dot, endings[i]) == 0)
			return text_of("%.*s", (int)(dot - name.s), name.s);
	}
	return name;
}

static void read_utf16(struct fleet *fleet, FILE *in, const char *path, const char *name)
{
	struct config_error error;
	char *raw;
	size_t len;
	FILE *copy = open_text(&raw, &len);
	char *text;

	for (int c; (c = getc(in)) != EOF;)
		putc(c, copy);
	fclose(copy);
	text = source_decode(path, (struct bytes){ (uint8_t *)raw, len }, &error);
	copy = text ? fmemopen(text, strlen(text), "r") : NULL;
	if (copy) {
		stream_read(fleet, copy, path, name);
		fclose(copy);
	} else {
		fleet_add_unreadable(fleet, path, "it is not a text file");
	}
	free(text);
	free(raw);
}

static void read_open_file(struct fleet *fleet, FILE *in, const char *path, const char *name)
{
	int first = ungetc(getc(in), in);

	if (ferror(in))
		fleet_add_unreadable(fleet, path, strerror(errno));
	else if (first == 0xfe || first == 0xff)
		read_utf16(fleet, in, path, name);
	else
		stream_read(fleet, in, path, name);
}

static void read_file(struct fleet *fleet, const char *path)
{
	struct text printable = text_escaped(path);
	FILE *in = fopen(path, "re");

	if (!in) {
		fleet_add_unreadable(fleet, printable.s, strerror(errno));
		return;
	}
	read_open_file(fleet, in, printable.s, name_of_file(path).s);
	fclose(in);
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
		read_open_file(fleet, stdin, "standard input", "input");
	else if ((count = scandir(path, &entries, is_visible, versionsort)) >= 0)
		read_folder(fleet, path, entries, count);
	else
		read_file(fleet, path);
}
