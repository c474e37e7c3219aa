#include "kernel/former.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/bits.h"

static void append(struct former *former, struct former_value value)
{
	former->list = grow(former->list, former->count, sizeof(value));
	former->list[former->count++] = value;
}

static void print(FILE *file, const struct former_value *value)
{
	fprintf(file, "%s %u %u %u\n", nic_item_name(value->item), value->device, value->mask,
		value->value);
}

static bool parse(char *line, struct former_value *value)
{
	uint32_t *const numbers[] = { &value->device, &value->mask, &value->value };

	value->item = item_named(strsep(&line, " "));
	for (size_t i = 0; line && i < COUNT_OF(numbers); i++)
		*numbers[i] = (uint32_t)strtoul(line, &line, 10);
	return value->item != ITEM_COUNT && line && *line == '\n';
}

void former_open(struct former *former, const char *path)
{
	FILE *file = fopen(path, "re");
	struct former_value value;
	char line[128];

	former->path = copy_string(path);
	while (file && fgets(line, sizeof(line), file)) {
		if (parse(line, &value))
			append(former, value);
	}
	if (file)
		fclose(file);
}

/* The state file is in the same folder, so a failure to write there has been logged. */
void former_note(struct former *former, struct former_value value)
{
	FILE *file;

	for (size_t i = 0; i < former->count; i++) {
		const struct former_value *v = &former->list[i];

		if (v->device == value.device &&
		    item_at(v->item)->via == item_at(value.item)->via &&
		    item_at(v->item)->of_port == item_at(value.item)->of_port)
			value.mask &= ~v->mask;
	}
	if (!value.mask)
		return;
	append(former, value);
	file = former->path ? fopen(former->path, "ae") : NULL;
	if (!file)
		return;
	print(file, &value);
	fclose(file);
}

static void save(const struct former *former)
{
	FILE *file = former->count > 0 ? fopen(former->path, "we") : NULL;

	for (size_t i = 0; file && i < former->count; i++)
		print(file, &former->list[i]);
	if (file)
		fclose(file);
	else
		unlink(former->path);
}

unsigned former_restore(struct former *former, enum nic_item undo,
			unsigned (*put_back)(void *context, const struct former_value *value),
			void *context)
{
	unsigned first_error = 0;
	size_t kept = 0;

	for (size_t i = 0; i < former->count; i++) {
		bool due = item_undone_by(former->list[i].item) == undo;
		unsigned error = due ? put_back(context, &former->list[i]) : 0;

		error = error == ENODEV ? 0 : error;
		first_error = first_error ? first_error : error;
		if (!due || error)
			former->list[kept++] = former->list[i];
	}
	former->count = kept;
	if (former->path)
		save(former);
	return first_error;
}

void former_clear(struct former *former)
{
	free(former->path);
	free(former->list);
	*former = (struct former){ 0 };
}
