#include "dcbxd/privileged/lost_routes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "kernel/files.h"
#include "kernel/ip_command.h"
#include "kernel/routes.h"
#include "util/alloc.h"

/* The kernel takes up to a second to act on a lost carrier, for each device of a stack. */
#define WATCH_TIME SECONDS(10)
#define LINE_LENGTH_MAX 350
/* Each line of the file ends in this, which a shell takes for a comment. */
#define KEY_FORMAT " # %016" PRIx64 "\n"
#define KEY_LENGTH 20

static void add(struct lost_routes *lost, uint64_t key, char *text)
{
	lost->command = grow(lost->command, lost->count, sizeof(*lost->command));
	lost->command[lost->count].key = key;
	lost->command[lost->count].text = text;
	lost->command[lost->count++].missing = false;
}

static void take_line(struct lost_routes *lost, char *line, size_t len)
{
	char *comment = len > KEY_LENGTH ? line + len - KEY_LENGTH : NULL;
	uint64_t key = comment ? strtoull(comment + strlen(" # "), NULL, 16) : 0;

	if (!comment || strcmp(comment, text_of(KEY_FORMAT, key).s) != 0 ||
	    key_kind(key) >= ASSET_KIND_COUNT)
		return;
	*comment = '\0';
	add(lost, key, copy_string(line));
}

void lost_routes_open(struct lost_routes *lost, const char *path, msec_t now)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t room = 0;
	ssize_t len;

	*lost = (struct lost_routes){ .path = copy_string(path), .saved = file };
	if (!file)
		return;
	while ((len = getline(&line, &room, file)) > 0)
		take_line(lost, line, (size_t)len);
	lost->watch_until = now + WATCH_TIME;
	free(line);
	fclose(file);
}

static unsigned save(struct lost_routes *lost)
{
	char *content;
	size_t len;
	FILE *out = open_memstream(&content, &len);
	unsigned error = 0;

	if (!out)
		abort();
	for (size_t i = 0; i < lost->count; i++)
		fprintf(out, "%s" KEY_FORMAT, lost->command[i].text, lost->command[i].key);
	if (fclose(out) != 0)
		abort();
	if (lost->count)
		error = file_replace(lost->path, (struct bytes){ (const uint8_t *)content, len });
	lost->saved = lost->count && !error;
	if (!lost->count)
		unlink(lost->path);
	free(content);
	return error;
}

static bool is_waived(const struct lost_routes *lost)
{
	return lost->saved && !file_exists(lost->path);
}

/* Keeps the assets that are missing and, if `patient`, those that may still go. */
static bool prune(struct lost_routes *lost, const struct inventory *inventory, bool patient)
{
	bool waived = is_waived(lost);
	size_t before = lost->count;

	lost->count = 0;
	for (size_t i = 0; i < before; i++) {
		struct lost_command command = lost->command[i];
		bool was_missing = command.missing;

		command.missing = !inventory_has(inventory, command.key);
		if (!waived && (command.missing || (patient && !was_missing)))
			lost->command[lost->count++] = command;
		else
			free(command.text);
	}
	return lost->count != before;
}

static void add_asset(void *lost, const struct stack *stack, const struct asset *asset)
{
	add(lost, asset->key, ip_command(stack, asset));
}

/* The assets of one kind keep their order, which qsort() would not promise. */
static void sort_by_kind(struct lost_routes *lost)
{
	struct lost_command *former;
	size_t count = 0;

	if (!lost->count)
		return;
	former = copy_block(lost->command, lost->count * sizeof(*former));
	for (enum asset_kind kind = 0; kind < ASSET_KIND_COUNT; kind++) {
		for (size_t i = 0; i < lost->count; i++) {
			if (key_kind(former[i].key) == kind)
				lost->command[count++] = former[i];
		}
	}
	free(former);
}

unsigned lost_routes_expect(struct lost_routes *lost, const struct inventory *inventory,
			    unsigned effects, msec_t now)
{
	lost->effects = effects | (lost->watch_until ? lost->effects : 0);
	lost->watch_until = now + WATCH_TIME;
	prune(lost, inventory, false);
	routes_visit(inventory, lost->effects, add_asset, lost);
	sort_by_kind(lost);
	return save(lost);
}

/* A device's name may have octets that no terminal should get. */
static bool fits(const struct text *line, const char *text)
{
	for (const char *c = text; *c; c++) {
		if (*c < ' ' || *c > '~')
			return false;
	}
	return line->len + strlen(line->len ? "; " : "") + strlen(text) <= LINE_LENGTH_MAX;
}

/* If the file cannot be written, the line has the first commands, and later the next ones. */
static struct text line_for(const struct lost_routes *lost)
{
	struct text line = { 0 };
	struct text script = { 0 };
	char *path;
	size_t i;

	for (i = 0; i < lost->count; i++) {
		if (!lost->command[i].missing)
			continue;
		if (!fits(&line, lost->command[i].text))
			break;
		text_separate(&line, "; ");
		text_add(&line, "%s", lost->command[i].text);
	}
	if (i == lost->count)
		return line;
	path = lost->saved ? realpath(lost->path, NULL) : NULL;
	if (path)
		script = text_of("sh %s", text_quoted(path).s);
	free(path);
	if (script.len && fits(&(struct text){ 0 }, script.s))
		return script;
	return line.len ? line : text_of("echo The commands are too long to show.");
}

bool lost_routes_review(struct lost_routes *lost, const struct inventory *inventory, msec_t now)
{
	struct text line;

	if (now >= lost->watch_until)
		lost->watch_until = 0;
	if (prune(lost, inventory, lost->watch_until))
		save(lost);
	line = line_for(lost);
	if (strcmp(line.s, lost->line ? lost->line->s : "") == 0)
		return false;
	free(lost->line);
	lost->line = line.len ? copy_block(&line, sizeof(line)) : NULL;
	return true;
}

bool lost_routes_due(const struct lost_routes *lost)
{
	return lost->count && (lost->watch_until || is_waived(lost));
}

void lost_routes_clear(struct lost_routes *lost)
{
	for (size_t i = 0; i < lost->count; i++)
		free(lost->command[i].text);
	free(lost->command);
	free(lost->path);
	free(lost->line);
	*lost = (struct lost_routes){ 0 };
}
