#include "tools/import/draft.h"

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
	draft_fail(draft, line, "%.260s. Use " EXPORT_CONF "%s", cause,
		   draft->tracing ? "" : ", or import " A_TRACE);
}

void draft_note(struct draft *draft, int line, const char *format, ...)
{
	struct text message = { 0 };
	size_t count = draft->note_count;
	va_list args;

	if (!draft_step(draft, line))
		return;
	va_start(args, format);
	text_addv(&message, format, args);
	va_end(args);
	draft->notes = grow(draft->notes, count, sizeof(struct note));
	draft->notes[draft->note_count++] = (struct note){ line, count, copy_string(message.s) };
}

void draft_aside(struct draft *draft, int line, const char *source)
{
	draft_note(draft, line, "not carried over: %s", source);
	if (!draft->failed)
		draft->notes[draft->note_count - 1].aside = true;
}

/* Joins continued lines, and drops the shell's marks on unknown parts. */
struct text draft_quote(const char *text, size_t len)
{
	char plain[QUOTE_MAX + sizeof("...")] = "";
	bool hidden = false;
	size_t used = 0;
	size_t i = 0;

	for (; i < len && text[i] && used < QUOTE_MAX; i++) {
		bool blank = strchr(" \t\n\4", text[i]) ||
			     (text[i] == '\\' && text[i + 1 + strspn(text + i + 1, " \t")] == '\n');

		hidden = text[i] == '\3' || (hidden && text[i] != '\2');
		if (hidden || (text[i] >= '\1' && text[i] <= '\3'))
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

struct text draft_plain(const char *word, size_t len)
{
	struct text plain = { 0 };

	for (size_t i = 0; i < len && word[i] && plain.len + 1 < sizeof(plain.s); i++) {
		if (!strchr("\1\2\3\4{}:-", word[i]))
			plain.s[plain.len++] = word[i];
	}
	return plain;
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

/* A member's section is printed last and wins, so it needs a copy of each setting for its bond. */
static bool covers(const struct draft_port *many, const struct draft_port *one)
{
	return one == many || one->bond == many;
}

struct draft_port *draft_port(struct draft *draft, int line, const char *title, const char *key)
{
	struct draft_port *port;

	for (size_t i = 0; i < draft->port_count; i++) {
		port = draft->ports[i];
		if (strcmp(port->title, title) == 0 &&
		    strcmp(port->key ? port->key : "", key ? key : "") == 0)
			return port;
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
	port->named_at = line;
	port->key = key ? copy_string(key) : NULL;
	for (enum wish wish = 0; wish < WISH_COUNT; wish++)
		port->value[wish] = row_of(0, UNSET);
	return draft->ports[draft->port_count++] = port;
}

/* Such a condition only picks the ports, and --port or its own patterns say which they are. */
static bool picks(const struct condition *condition, const struct draft_port *port)
{
	if (port->key)
		return port->subject.len && strstr(condition->about.s, port->subject.s);
	return strstr(condition->ports.s, text_of(" %s ", port->title).s);
}

/* A test for a tool, a port or a file may guard a new setting, but not choose between two. */
static void judge_change(struct draft *draft, const struct condition *condition,
			 const struct draft_port *port, int line, bool replaces)
{
	const char *cause = condition->is_set_e
				    ? "under 'set -e' the script ends if this fails, which"
				    : "this condition is only known when the script runs, and";

	if (replaces || (condition->reached < TRUTH_LIKELY && !picks(condition, port)))
		draft_refuse(draft, condition->line,
			     text_of("%s decides whether line %d counts", cause, line).s);
	if (condition->reached == TRUTH_LIKELY && condition->id)
		draft_note(draft, condition->line,
			   "what this line tests for is taken to be there, and to work");
}

/* `cell` is WISH_COUNT for the entries. */
static void judge_setting(struct draft *draft, struct draft_port *port, int line, size_t cell,
			  bool replaces, bool adds)
{
	if (draft->changes && draft->set_by != draft->script_at)
		draft_refuse(draft, draft->set_by ? draft->set_by : draft->script_at,
			     "this writes a script with settings to a file, beside other settings, "
			     "and it is not known whether that file ever runs");
	draft->set_by = draft->script_at;
	draft->steps += draft->condition_count;
	for (size_t i = draft->condition_count; i-- > 0 && (replaces || adds);)
		judge_change(draft, &draft->conditions[i], port, line,
			     replaces && port->set_at[cell] <= draft->conditions[i].began_at);
	draft->changes++;
	if (replaces || adds)
		port->set_at[cell] = draft->changes;
}

static bool would_replace(const struct draft_port *port, enum wish wish, struct row row, bool *adds)
{
	bool replaces = false;

	for_each_priority(i) {
		uint32_t value = port->value[wish].at[i];

		replaces |= row.at[i] != UNSET && value != UNSET && value != row.at[i];
		*adds |= row.at[i] != UNSET && value == UNSET;
	}
	return replaces;
}

void draft_wish(struct draft *draft, struct draft_port *port, int line, enum wish wish,
		struct row row)
{
	bool adds = false;
	bool replaces;

	if (!port || draft->failed)
		return;
	replaces = would_replace(port, wish, row, &adds);
	judge_setting(draft, port, line, wish, replaces, adds);
	for (size_t i = 0; i < draft->port_count; i++) {
		struct draft_port *one = draft->ports[i];

		if (!covers(port, one))
			continue;
		if (would_replace(one, wish, row, &adds))
			draft_note(draft, one->line[wish],
				   "%s: line %d overrides this value for %s", one->title, line,
				   wish_name(wish));
		for_each_priority(p)
			one->value[wish].at[p] =
				row.at[p] == UNSET ? one->value[wish].at[p] : row.at[p];
		one->line[wish] = line;
	}
}

static void entry_of_one(struct draft *draft, struct draft_port *port, int line,
			 struct app_entry entry)
{
	const struct app_entry *other = app_set_find(&port->apps, entry.selector, entry.protocol);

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
	const struct app_entry *other;

	if (!port || draft->failed)
		return;
	other = app_set_find(&port->apps, entry.selector, entry.protocol);
	judge_setting(draft, port, line, WISH_COUNT, other && other->priority != entry.priority,
		      !other);
	for (size_t i = 0; i < draft->port_count; i++) {
		if (covers(port, draft->ports[i]))
			entry_of_one(draft, draft->ports[i], line, entry);
	}
}

bool draft_remove(struct draft *draft, struct draft_port *port, int line, struct app_entry entry)
{
	if (!app_set_has(&port->apps, entry))
		return false;
	judge_setting(draft, port, line, WISH_COUNT, true, false);
	app_set_remove(&port->apps, entry);
	return true;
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
		free(draft->ports[i]->key);
		free(draft->ports[i]);
	}
	for (size_t i = 0; i < draft->note_count; i++)
		free(draft->notes[i].message);
	free(draft->notes);
	free(draft->conditions);
	json_decref(draft->pool);
}
