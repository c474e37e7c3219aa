/*
 * One quote-aware pass ahead of libconfuse 3.3, whose lexer miscounts lines after a comment,
 * rejects comments inside lists, expands ${VARIABLES}, drops an unquoted '*', lets a repeated key
 * win, and accepts a file that ends inside a section, a comment or a string. Version 3.4 treats
 * comments differently, so neither version sees one. Names and titles are checked here too, because
 * libconfuse reports those faults only as sentences, which change with its version and the locale.
 */
#include <stdlib.h>

#include "config/keys.h"
#include "config/section.h"
#include "util/alloc.h"
#include "util/suggest.h"

#define DEPTH_MAX 8
#define NAMES_MAX KEYS_MAX

struct token {
	const char *text;
	int len, line;
};

struct block {
	struct token opener;
	bool is_list;
	enum scope scope; /* SCOPE_COUNT in a list, and in a section that a policy does not have */
	size_t key_count;
	struct token keys[NAMES_MAX];
};

enum position { BETWEEN, AFTER_NAME, AFTER_EQUALS, AFTER_VALUE };

struct scanner {
	struct reader *reader;
	char *at;
	int line;
	enum position position;
	struct token name, word; /* the statement's first word, and the latest */
	struct token unknown;	 /* the first name that its section does not have */
	enum scope unknown_in;
	size_t depth;
	struct block blocks[DEPTH_MAX];
};

static struct text quoted(struct token token)
{
	return text_escaped(text_of("%.*s", token.len < 60 ? token.len : 60, token.text).s);
}

static bool fail(const struct scanner *s, const char *message)
{
	return reader_fail(s->reader, s->line, "%s", message);
}

static void blank_to(struct scanner *s, const char *end)
{
	for (; s->at < end; s->at++) {
		if (*s->at == '\n')
			s->line++;
		else
			*s->at = ' ';
	}
}

static bool starts_comment(const char *at)
{
	return at[0] == '#' || (at[0] == '/' && (at[1] == '/' || at[1] == '*'));
}

static bool scan_comment(struct scanner *s)
{
	const char *end;

	if (s->at[0] == '#' || s->at[1] == '/') {
		blank_to(s, s->at + strcspn(s->at, "\n"));
		return true;
	}
	end = strstr(s->at + 2, "*/");
	if (!end)
		return fail(s, "this comment is never closed with '*/'");
	blank_to(s, end + 2);
	return true;
}

static bool fail_no_value(const struct scanner *s)
{
	return reader_fail(s->reader, s->name.line, "'%s' has no value", quoted(s->name).s);
}

static bool take_word(struct scanner *s, size_t len)
{
	s->word = (struct token){ s->at, (int)len, s->line };
	s->at += len;
	if (memchr(s->word.text, '$', len))
		return fail(s,
			    "variables such as ${NAME} are not expanded; write the value itself");
	if (s->blocks[s->depth].is_list)
		return true;
	if (s->position == AFTER_EQUALS) {
		s->position = AFTER_VALUE;
	} else if (s->position != AFTER_NAME) {
		s->name = s->word;
		s->position = AFTER_NAME;
	}
	return true;
}

static bool scan_string(struct scanner *s)
{
	size_t len = 1 + strcspn(s->at + 1, (char[]){ *s->at, '\n', '\\', '\0' });

	if (s->at[len] == '\\')
		return fail(s, "a backslash has no meaning in a string");
	if (s->at[len] != *s->at)
		return fail(s, "this quote is not closed on its line");
	return take_word(s, len + 1);
}

static bool scan_bare_word(struct scanner *s)
{
	size_t len = 0;

	while (!strchr(" \t\n{}=,;\"'", s->at[len]) && !starts_comment(s->at + len))
		len++;
	if (memchr(s->at, '*', len))
		return reader_fail(s->reader, s->line, "a '*' needs quotes; write \"%s\"",
				   quoted((struct token){ s->at, (int)len, 0 }).s);
	if (s->at[len - 1] == '+' && s->at[len] == '=')
		return fail(s, "there is no '+='; give the whole list with '='");
	/* '|' would make libconfuse look the name up as a path into other sections. */
	for (size_t i = 0; i < len; i++) {
		if (strchr("()+|", s->at[i]))
			return reader_fail(s->reader, s->line, "unexpected '%c' in '%s'", s->at[i],
					   quoted((struct token){ s->at, (int)len, 0 }).s);
	}
	return take_word(s, len);
}

static bool token_is(struct token token, const char *word, size_t len)
{
	return (size_t)token.len == len && memcmp(token.text, word, len) == 0;
}

/* Returns the line on which the section has had this key or title before, or 0. */
static int note_once(struct block *block, struct token token)
{
	for (size_t i = 0; i < block->key_count; i++) {
		if (token_is(token, block->keys[i].text, (size_t)block->keys[i].len))
			return block->keys[i].line;
	}
	if (block->key_count < NAMES_MAX)
		block->keys[block->key_count++] = token;
	return 0;
}

/* Notes a name that its section does not have. Returns the section that the name opens, if any. */
static enum scope look_up(struct scanner *s)
{
	enum scope within = s->blocks[s->depth].scope;
	struct key_walk walk = { 0 };

	for (enum scope scope = SCOPE_PORT; scope < SCOPE_COUNT; scope++) {
		const struct scope_info *info = scope_info(scope);

		if (info->parent == within && token_is(s->name, info->name, strlen(info->name)))
			return scope;
	}
	for_each_key(key, &walk) {
		if (key->scope == within && token_is(s->name, key->name, strlen(key->name)))
			return SCOPE_COUNT;
	}
	if (!s->unknown.text && within != SCOPE_COUNT) {
		s->unknown = s->name;
		s->unknown_in = within;
	}
	return SCOPE_COUNT;
}

static bool note_key(struct scanner *s)
{
	int first = note_once(&s->blocks[s->depth], s->name);

	look_up(s);
	return !first || reader_fail(s->reader, s->name.line,
				     "'%s' is given twice in this section; first on line %d",
				     quoted(s->name).s, first);
}

/* Sections for ports may repeat a title. */
static bool note_title(struct scanner *s, enum scope scope)
{
	int quotes = *s->word.text == '"' || *s->word.text == '\'';
	struct token title = { s->word.text + quotes, s->word.len - 2 * quotes, s->line };

	return scope == SCOPE_COUNT || scope == SCOPE_PORT || s->word.text == s->name.text ||
	       !note_once(&s->blocks[s->depth], title) ||
	       reader_fail(s->reader, s->line, DUPLICATE_TITLE, quoted(title).s);
}

static const char *home_of(const char *name)
{
	struct key_walk walk = { 0 };

	for (enum scope scope = SCOPE_PORT; scope < SCOPE_COUNT; scope++) {
		if (strcmp(scope_info(scope)->name, name) == 0)
			return scope_info(scope_info(scope)->parent)->name;
	}
	for_each_key(key, &walk) {
		if (strcmp(key->name, name) == 0)
			return scope_info(key->scope)->name;
	}
	return NULL;
}

static struct text describe_place(const char *section)
{
	return strcmp(section, scope_info(SCOPE_TOP)->name) == 0 ? text_of("outside any section")
								 : text_of("in '%s'", section);
}

static bool fail_unknown(const struct scanner *s)
{
	const struct text name = quoted(s->unknown);
	struct suggestion likely = { .typed = name.s };
	struct key_walk walk = { 0 };
	struct text hint = { 0 };

	for (enum scope scope = SCOPE_PORT; scope < SCOPE_COUNT; scope++) {
		if (scope_info(scope)->parent == s->unknown_in)
			suggest(&likely, scope_info(scope)->name);
	}
	for_each_key(key, &walk) {
		if (key->scope == s->unknown_in)
			suggest(&likely, key->name);
	}
	if (likely.best)
		text_add(&hint, "; did you mean '%s'?", likely.best);
	else if (home_of(name.s))
		text_add(&hint, "; it belongs %s", describe_place(home_of(name.s)).s);
	return reader_fail(s->reader, s->unknown.line, "unknown key '%.60s' %s%s", name.s,
			   describe_place(scope_info(s->unknown_in)->name).s, hint.s);
}

static bool fail_unclosed(const struct scanner *s)
{
	const struct block *block = &s->blocks[s->depth];

	return reader_fail(s->reader, block->opener.line, "the '{' of '%s' is never closed",
			   quoted(block->opener).s);
}

static bool check_name(const struct scanner *s)
{
	return (*s->name.text != '"' && *s->name.text != '\'') ||
	       reader_fail(s->reader, s->name.line,
			   "%s is in quotes, but key and section names take no quotes",
			   quoted(s->name).s);
}

static bool scan_equals(struct scanner *s)
{
	s->at++;
	if (s->blocks[s->depth].is_list)
		return fail_unclosed(s);
	if (s->position == AFTER_VALUE)
		return fail_no_value(s);
	if (s->position != AFTER_NAME)
		return fail(s, "unexpected '='");
	s->position = AFTER_EQUALS;
	return check_name(s) && note_key(s);
}

static bool scan_open(struct scanner *s)
{
	enum scope scope;

	s->at++;
	if (s->blocks[s->depth].is_list)
		return fail_unclosed(s);
	if (s->position == AFTER_VALUE && s->word.line > s->name.line)
		return fail_no_value(s);
	if (s->position != AFTER_NAME && s->position != AFTER_EQUALS)
		return fail(s, "unexpected '{'");
	if (s->depth == DEPTH_MAX - 1)
		return fail(s, "sections are nested too deeply");
	scope = s->position == AFTER_EQUALS ? SCOPE_COUNT : look_up(s);
	if (!note_title(s, scope))
		return false;
	s->blocks[++s->depth] = (struct block){ s->name, s->position == AFTER_EQUALS, scope };
	s->position = BETWEEN;
	return check_name(s);
}

static bool check_complete(const struct scanner *s)
{
	if (s->position == AFTER_NAME && s->word.text != s->name.text)
		return reader_fail(s->reader, s->name.line, "'%s' needs '=' and a value, or '{'",
				   quoted(s->name).s);
	return (s->position != AFTER_EQUALS && s->position != AFTER_NAME) || fail_no_value(s);
}

static bool scan_close(struct scanner *s)
{
	const struct block *block = &s->blocks[s->depth];
	struct reader *reader = s->reader;

	s->at++;
	if (s->depth == 0)
		return fail(s, "this '}' closes nothing");
	if (!check_complete(s))
		return false;
	if (!block->is_list) {
		reader->section_lines = resize(reader->section_lines, reader->section_count + 1,
					       sizeof(*reader->section_lines));
		reader->section_lines[reader->section_count++] = block->opener.line;
	}
	s->depth--;
	s->position = BETWEEN;
	return true;
}

/* A semicolon or comma after a statement is a habit from other formats, and means nothing. */
static bool scan_separator(struct scanner *s)
{
	const char *next = s->at + 1 + strspn(s->at + 1, " \t");

	if (s->blocks[s->depth].is_list)
		return *s->at++ == ',' || fail(s, "a list is separated by commas, not semicolons");
	if (s->position == AFTER_VALUE && *s->at == ',' && *next >= '0' && *next <= '9')
		return reader_fail(s->reader, s->line, "a list needs braces, as in '%s = {1, 2}'",
				   quoted(s->name).s);
	*s->at++ = ' ';
	return check_complete(s);
}

static bool scan_token(struct scanner *s)
{
	if (starts_comment(s->at))
		return scan_comment(s);
	switch (*s->at) {
	case ' ':
	case '\t':
	case '\n':
		blank_to(s, s->at + 1);
		return true;
	case '"':
	case '\'':
		return scan_string(s);
	case '=':
		return scan_equals(s);
	case '{':
		return scan_open(s);
	case '}':
		return scan_close(s);
	case ',':
	case ';':
		return scan_separator(s);
	default:
		return scan_bare_word(s);
	}
}

bool scan_source(struct reader *reader, char *text)
{
	struct scanner *s = allocate(sizeof(*s));
	bool ok = true;

	s->reader = reader;
	s->at = text;
	s->line = 1;
	while (ok && *s->at)
		ok = scan_token(s);
	ok = ok && check_complete(s) && (s->depth == 0 || fail_unclosed(s)) &&
	     (!s->unknown.text || fail_unknown(s));
	free(s);
	return ok;
}
