#include "tools/import/draft.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "core/model/describe.h"
#include "util/alloc.h"

#define QUOTE_MAX 100

struct note {
	int line;
	size_t order;
	char *message;
	bool aside;
};

const char *wish_name(enum wish wish)
{
	static const char *const names[WISH_COUNT] = {
		[WISH_PFC] = "PFC",
		[WISH_PRIO_TC] = "the priorities' classes",
		[WISH_TSA] = "the classes' algorithms",
		[WISH_TC_BW] = "the classes' shares",
		[WISH_RATES] = "the rate limits",
		[WISH_PRIO_BUFFER] = "the priorities' buffers",
		[WISH_BUFFER_SIZE] = "the buffers' sizes",
		[WISH_ECN_NP] = "ECN notification",
		[WISH_ECN_RP] = "ECN reaction",
		[WISH_CNP_DSCP] = "CNP's DSCP",
		[WISH_CNP_PRIORITY] = "CNP's priority",
		[WISH_ROCE_MODE] = "rdma_cm's RoCE mode",
		[WISH_TOS] = "rdma_cm's ToS",
		[WISH_FORCED_CLASS] = "the forced traffic class",
		[WISH_TRUST] = "trust",
		[WISH_CABLE] = "the cable length",
		[WISH_TAKE_OVER] = "the DCBX mode",
		[WISH_STORM_GUARD] = "the storm guard",
		[WISH_WILLING] = "willing",
		[WISH_MTU] = "the MTU",
		[WISH_PAUSE] = "global pause",
	};

	return names[wish];
}

bool draft_fail(struct draft *draft, int line, const char *format, ...)
{
	struct text cause = { 0 };
	va_list args;

	va_start(args, format);
	text_addv(&cause, format, args);
	va_end(args);
	if (!draft->failed)
		source_blame(draft->error, draft->request->name, line, cause.s);
	draft->failed = true;
	return false;
}

bool draft_step(struct draft *draft, int line)
{
	if (++draft->steps > DRAFT_STEPS_MAX)
		draft_fail(draft, line,
			   "expanding the file's loops and aliases takes more than %d steps",
			   DRAFT_STEPS_MAX);
	return !draft->failed;
}

void draft_refuse(struct draft *draft, int line, const char *cause)
{
	draft_fail(draft, line,
		   "%s. Take the result from 'dcbctl export conf' on a host that has run it, or "
		   "import "
		   "the trace that 'bash -x' prints",
		   cause);
}

PRINTF_LIKE(4, 0)
static void add_note(struct draft *draft, int line, bool aside, const char *format, va_list args)
{
	struct text message = { 0 };
	size_t count = draft->note_count;

	if (!draft_step(draft, line))
		return;
	text_addv(&message, format, args);
	draft->notes = grow(draft->notes, count, sizeof(struct note));
	draft->notes[draft->note_count++] =
		(struct note){ line, count, copy_string(message.s), aside };
}

void draft_note(struct draft *draft, int line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_note(draft, line, false, format, args);
	va_end(args);
}

void draft_aside(struct draft *draft, int line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_note(draft, line, true, format, args);
	va_end(args);
}

/* Joins continued lines, and drops the shell's marks on unknown parts. */
struct text draft_quote(const char *text, size_t len)
{
	char plain[QUOTE_MAX + sizeof("...")] = "";
	size_t used = 0;
	size_t i = 0;

	for (; i < len && text[i] && used < QUOTE_MAX; i++) {
		bool blank = strchr(" \t\n", text[i]) ||
			     (text[i] == '\\' && text[i + 1 + strspn(text + i + 1, " \t")] == '\n');

		if (text[i] >= '\1' && text[i] <= '\3')
			continue;
		if (!blank)
			plain[used++] = text[i];
		else if (used > 0 && plain[used - 1] != ' ')
			plain[used++] = ' ';
	}
	if (i < len && text[i])
		memcpy(plain + used, "...", sizeof("..."));
	return text_escaped(plain);
}

struct row row_of(size_t index, uint32_t value)
{
	struct row row;

	for_each_priority(i)
		row.at[i] = i == index ? value : UNSET;
	return row;
}

static bool fits_a_title(const char *title)
{
	for (const char *c = title; *c; c++) {
		if (*c < ' ' || *c > '~' || strchr("\"\\$/{}", *c))
			return false;
	}
	return title[strspn(title, " ,")] && strlen(title) < SETTING_SIZE;
}

struct draft_port *draft_port(struct draft *draft, int line, const char *title, bool guessed)
{
	struct draft_port *port;

	for (size_t i = 0; i < draft->port_count; i++) {
		port = draft->ports[i];
		if (strcmp(port->title, title) == 0 && port->guessed == guessed)
			return draft->latest = port;
	}
	if (!fits_a_title(title))
		draft_fail(draft, line, "'%s' cannot be a port's name in a policy",
			   draft_quote(title, SIZE_MAX).s);
	if (draft->port_count == DRAFT_PORTS_MAX)
		draft_fail(draft, line, "a file names at most %d ports", DRAFT_PORTS_MAX);
	if (draft->failed)
		return NULL;
	port = allocate(sizeof(*port));
	set_string(port->title, sizeof(port->title), title);
	port->guessed = guessed;
	draft->ports[draft->port_count++] = port;
	return draft->latest = port;
}

bool draft_is_broad(const struct draft_port *port)
{
	return port->is_bond || port->guessed || strpbrk(port->title, "*?[");
}

/*
 * A single port's section is printed last and wins, so a later setting for its bond, or for a glob
 * that matches it, must be copied into it.
 */
static bool covers(const struct draft_port *many, const struct draft_port *one)
{
	return one->bond == many ||
	       (!draft_is_broad(one) && fnmatch(many->title, one->title, 0) == 0);
}

/* `cell` is WISH_COUNT for the entries. A change that hangs on a condition fails the import. */
static void note_setting(struct draft *draft, struct draft_port *port, int line, size_t cell,
			 bool replaces, bool adds)
{
	const struct branch *latest =
		draft->guard.began_at > draft->branch.began_at ? &draft->guard : &draft->branch;

	if (replaces && latest->line && port->set_at[cell] <= latest->began_at)
		draft_refuse(
			draft, latest->line,
			text_of("this condition is only known when the script runs, and decides "
				"which value line %d leaves on %s",
				line, port->title)
				.s);
	if ((replaces || adds) && draft->left_at)
		draft_refuse(
			draft, draft->left_at,
			text_of("this condition is only known when the script runs, and decides "
				"whether line %d counts",
				line)
				.s);
	port->set_at[cell] = ++draft->changes;
}

static void journal(struct draft *draft, const struct draft_port *port, const char *cell,
		    uint32_t value)
{
	json_t *settings = draft->branch.settings;

	if (!settings || !*port->title)
		return;
	if (!json_object_get(settings, port->title))
		json_object_set_new(settings, port->title, json_object());
	json_object_set_new(json_object_get(settings, port->title), cell, json_integer(value));
}

static void wish_of_one(struct draft *draft, struct draft_port *port, int line, enum wish wish,
			struct row row)
{
	bool replaces = false;
	bool adds = false;

	if (!port->line[wish])
		port->value[wish] = row_of(0, UNSET);
	for_each_priority(i) {
		uint32_t *value = &port->value[wish].at[i];

		replaces |= row.at[i] != UNSET && *value != UNSET && *value != row.at[i];
		adds |= row.at[i] != UNSET && *value == UNSET;
		*value = row.at[i] == UNSET ? *value : row.at[i];
		if (row.at[i] != UNSET)
			journal(draft, port, text_of("%u %u", wish, i).s, row.at[i]);
	}
	if (replaces)
		draft_note(draft, port->line[wish], "%s: line %d overrides this value for %s",
			   port->title, line, wish_name(wish));
	port->line[wish] = line;
	note_setting(draft, port, line, wish, replaces, adds);
}

void draft_wish(struct draft *draft, struct draft_port *port, int line, enum wish wish,
		struct row row)
{
	if (!port || draft->failed)
		return;
	wish_of_one(draft, port, line, wish, row);
	for (size_t i = 0; draft_is_broad(port) && i < draft->port_count; i++) {
		if (covers(port, draft->ports[i]))
			wish_of_one(draft, draft->ports[i], line, wish, row);
	}
}

static void entry_of_one(struct draft *draft, struct draft_port *port, int line,
			 struct app_entry entry)
{
	const struct app_entry *other = app_set_find(&port->apps, entry.selector, entry.protocol);

	journal(draft, port, describe_protocol(entry.selector, entry.protocol).s, entry.priority);
	note_setting(draft, port, line, WISH_COUNT, other && other->priority != entry.priority,
		     !other);
	if (other && other->priority != entry.priority)
		draft_note(draft, line, "%s: this replaces %s", port->title,
			   describe_app(*other).s);
	if (other)
		app_set_remove(&port->apps, *other);
	if (port->apps.count >= APP_TLV_MAX)
		draft_fail(draft, line, "a table has at most %d application entries", APP_TLV_MAX);
	app_set_add(&port->apps, entry);
}

void draft_entry(struct draft *draft, struct draft_port *port, int line, struct app_entry entry)
{
	if (!port || draft->failed)
		return;
	entry_of_one(draft, port, line, entry);
	for (size_t i = 0; draft_is_broad(port) && i < draft->port_count; i++) {
		if (covers(port, draft->ports[i]))
			entry_of_one(draft, draft->ports[i], line, entry);
	}
}

static int by_line(const void *first, const void *second)
{
	const struct note *a = first;
	const struct note *b = second;

	if (a->aside != b->aside)
		return a->aside ? 1 : -1;
	if (a->line != b->line)
		return a->line < b->line ? -1 : 1;
	return a->order < b->order ? -1 : a->order > b->order;
}

json_t *draft_notes(struct draft *draft)
{
	json_t *list = json_array();
	json_t *seen = json_object();

	if (draft->note_count)
		qsort(draft->notes, draft->note_count, sizeof(struct note), by_line);
	for (size_t i = 0; i < draft->note_count; i++) {
		const struct note *note = &draft->notes[i];
		struct text key = text_of("%d %s", note->line, note->message);

		if (!json_object_get(seen, key.s))
			json_array_append_new(list,
					      json_pack("{si ss sb}", "line", note->line, "message",
							note->message, "aside", note->aside));
		json_object_set_new(seen, key.s, json_true());
	}
	json_decref(seen);
	return list;
}

void draft_clear(struct draft *draft)
{
	for (size_t i = 0; i < draft->port_count; i++) {
		app_set_clear(&draft->ports[i]->apps);
		policy_clear(&draft->ports[i]->policy);
		free(draft->ports[i]);
	}
	for (size_t i = 0; i < draft->note_count; i++)
		free(draft->notes[i].message);
	free(draft->notes);
	json_decref(draft->unknown_ports);
}
