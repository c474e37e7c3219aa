/* Expands a word into fields: quotes, variables and their defaults, arrays, braces and `seq`. */
#include <ctype.h>
#include <stdlib.h>

#include "report/json.h"
#include "tools/import/shell.h"
#include "util/alloc.h"

#define FIELD_MAX 4096
#define FIELDS_MAX 4096
#define BLANKS " \t\n"

struct expansion {
	struct shell *shell;
	int line;
	bool split, started, is_body;
	json_t *fields;
	size_t len;
	char field[FIELD_MAX + 1];
};

static void expand(struct expansion *e, const char *at, const char *end, bool quoted);

static void end_field(struct expansion *e)
{
	if (json_array_size(e->fields) == FIELDS_MAX)
		draft_fail(e->shell->draft, e->line, "a command has at most %d words", FIELDS_MAX);
	else if (e->started && draft_step(e->shell->draft, e->line))
		json_array_append_new(e->fields, json_stringn_nocheck(e->field, e->len));
	e->started = false;
	e->len = 0;
}

static void put_char(struct expansion *e, char c)
{
	e->started = true;
	if (e->len < FIELD_MAX)
		e->field[e->len++] = c;
	else
		draft_fail(e->shell->draft, e->line, "a word has at most %d characters", FIELD_MAX);
}

static void put_value(struct expansion *e, const char *value, bool quoted)
{
	const json_t *ifs = json_object_get(e->shell->variables, "IFS");
	bool may_split = !quoted && e->split;
	bool has_ifs = may_split && json_array_size(ifs) && is_known(word_at(ifs, 0));

	for (; *value; value++) {
		/* IFS=$'\n\t' is kept as written, so letters, $ and \ split nothing. */
		if (has_ifs && !isalnum((unsigned char)*value) && !strchr("$\\\t\n", *value) &&
		    (*value == ' ') == !strchr(word_at(ifs, 0), *value))
			draft_refuse(e->shell->draft, e->line,
				     "splitting by this IFS is not followed");
		if (may_split && strchr(BLANKS, *value))
			end_field(e);
		else
			put_char(e, *value);
	}
}

static void put_unknown(struct expansion *e, const char *at, const char *end)
{
	struct text inputs = shell_inputs(e->shell, at, (size_t)(end - at));

	put_char(e, UNKNOWN_BEGIN);
	for (size_t len = 0; at + len < end && len < TEXT_SIZE; len++) {
		if ((unsigned char)at[len] > ' ')
			put_char(e, at[len]);
		else
			put_char(e, UNKNOWN_BLANK);
	}
	put_char(e, UNKNOWN_INPUTS);
	for (size_t i = 0; i < inputs.len; i++) {
		if (isalnum((unsigned char)inputs.s[i]) || strchr("/*,._", inputs.s[i]))
			put_char(e, inputs.s[i]);
	}
	put_char(e, UNKNOWN_END);
}

static void put_list(struct expansion *e, const json_t *list, bool quoted, bool separately)
{
	for (size_t i = 0; i < json_array_size(list) && !e->shell->draft->failed; i++) {
		if (i > 0 && e->split && (separately || !quoted))
			end_field(e);
		else if (i > 0)
			put_char(e, ' ');
		put_value(e, word_at(list, i), quoted);
	}
}

/* Parses up to nine digits without a leading zero. Returns the position after them, or NULL. */
static const char *take_count(const char *at, unsigned long *value)
{
	size_t len = at ? strspn(at, "0123456789") : 0;

	*value = len ? strtoul(at, NULL, 10) : 0;
	return len == 1 || (len > 1 && len < 10 && *at != '0') ? at + len : NULL;
}

static const char *after(const char *text, const char *start)
{
	return text && strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

/* The numbers of a text that is FIRST, `between`, LAST and `closer`. NULL for any other. */
static json_t *range(const char *text, const char *between, char closer)
{
	unsigned long first;
	unsigned long last;
	const char *end = take_count(after(take_count(text, &first), between), &last);
	json_t *list = end && *end == closer && first <= last ? json_array() : NULL;

	for (; list && first <= last && json_array_size(list) <= FIELDS_MAX; first++)
		json_array_append_new(list, json_string(text_of("%lu", first).s));
	return list;
}

/* NULL for any command but `which`, `command -v`, `seq` and `id -u`. Only root can set a NIC. */
static json_t *output_of(const char *command)
{
	const char *program =
		after(command, "which ") ? after(command, "which ") : after(command, "command -v ");

	if (strcmp(command, "id -u") == 0)
		return json_pack("[s]", "0");
	if (program && !program[shell_name_length(program)])
		return json_pack("[s]", program);
	return range(after(command, "seq "), " ", '\0');
}

/*
 * $(...), `...`, <(...) or >(...). A script may capture a tool's output only to log it, and the
 * tool's settings still count.
 */
static void substitute_command(struct expansion *e, const char *at, const char *end, bool quoted)
{
	const char *inner = at + (*at == '`' ? 1 : 2);
	size_t len = (size_t)(end - 1 - inner);
	char *command = memcpy(allocate(len + 1), inner, len);
	json_t *list = strchr("<>", *at) ? json_pack("[s]", "/dev/fd/63") : output_of(command);
	struct shell child = *e->shell;

	if (list)
		put_list(e, list, quoted, false);
	else
		put_unknown(e, at, end);
	child.asked = false;
	child.run_script(&child, command, e->line, json_copy(child.variables));
	e->shell->capture_status = child.status;
	e->shell->capture_asked = child.asked;
	json_decref(list);
	free(command);
}

void shell_expand_arithmetic(struct shell *shell, int line, const char *text, size_t len)
{
	struct expansion e = { shell, line };

	expand(&e, text, text + len, true);
	shell_arithmetic(shell, line, e.field);
}

static size_t parameter_length(const char *at, bool braced)
{
	if (isdigit((unsigned char)*at))
		return braced ? strspn(at, "0123456789") : 1;
	return *at && strchr("@*#?$!-", *at) ? 1 : shell_name_length(at);
}

/* What follows a dollar, without braces: [#!]NAME[INDEX][:]SIGN WORD. */
struct parameter {
	struct text name;
	unsigned long index; /* $1 has 0 */
	bool positional, followed, colon;
	char whole, sign; /* the first is the @ or * for all elements; each may be 0 */
	const char *start, *word, *last;
};

static struct parameter parameter_at(const char *start, const char *last)
{
	const char *name = start + (start + 1 < last && strchr("#!", *start));
	const char *at = name + parameter_length(name, start[-1] == '{');
	const char *closer = at < last && *at == '[' ? memchr(at, ']', (size_t)(last - at)) : NULL;
	struct parameter p = { text_of("%.*s", (int)(at - name), name), .start = start,
			       .last = last };
	const char *selector = closer ? at + 1 : name;

	p.positional = isdigit((unsigned char)*name);
	p.index = p.positional ? strtoul(name, NULL, 10) - 1 : 0;
	p.whole = (char)(strchr("@*", *selector) ? *selector : 0);
	p.followed =
		name == start && (!closer || p.whole || take_count(at + 1, &p.index) == closer);
	at = closer ? closer + 1 : at;
	p.colon = at + 1 < last && *at == ':';
	p.sign = (char)(at < last ? at[p.colon] : 0);
	p.word = at + p.colon + 1;
	return p;
}

static void take_default(struct expansion *e, const struct parameter *p, bool quoted)
{
	size_t start = e->len;

	if (!(e->shell->locals && p->positional))
		draft_note(e->shell->draft, e->line,
			   "the script is read as run without arguments or environment, so ${%s} "
			   "has its default",
			   draft_quote(p->start, (size_t)(p->last - p->start)).s);
	expand(e, p->word, p->last, quoted || p->sign == '=');
	if (p->sign == '=' && shell_name_length(p->name.s) && e->len >= start)
		shell_set(e->shell, e->line, p->name.s,
			  json_pack("[o]", json_stringn_nocheck(e->field + start, e->len - start)),
			  NULL);
}

/* An unknown element may stand for any number of them. */
static bool has_known_length(const json_t *list)
{
	for (size_t i = 0; i < json_array_size(list); i++) {
		if (!is_known(word_at(list, i)))
			return false;
	}
	return true;
}

/* False if it is not known. */
static bool substitute_parameter(struct expansion *e, struct parameter p, bool quoted)
{
	const json_t *variables = e->shell->variables;
	bool is_variable = shell_name_length(p.name.s);
	const json_t *list = json_object_get(
		variables, p.positional || (p.whole && !is_variable) ? "@" : p.name.s);
	const char *value = json_string_value(json_array_get(list, p.index));
	/* A function's arguments are all known, and so is the lack of one. */
	bool is_sure = value || (list && !is_variable && e->shell->locals && p.index != SIZE_MAX);
	bool may_be_unset = p.sign && strchr("-=+", p.sign);

	if ((p.sign == '?' || (json_object_get(variables, OPTION_NOUNSET) && !may_be_unset)) &&
	    !p.whole && (p.positional || is_variable))
		shell_require(e->shell, e->line, p.name.s, p.index, p.sign == '?' && p.colon);
	if (*p.name.s == '?' && e->shell->status == TRUTH_TRUE)
		value = "0";
	value = value && !*value && p.colon ? NULL : value;
	if (!p.followed || !strchr("-=?", p.sign) || (!value && !has_known_length(list)) ||
	    (!is_sure && is_variable && json_object_get(variables, HAS_SOURCED)))
		return false;
	/* "${1:-}" only keeps `set -u` quiet, and says nothing of the value. */
	if (!value && (p.sign == '?' || (!is_sure && p.word >= p.last)))
		return false;
	if (value && p.whole)
		put_list(e, list, quoted, p.whole == '@');
	else if (value)
		put_value(e, value, quoted);
	else if (p.sign)
		take_default(e, &p, quoted);
	else if (p.whole == '@')
		e->started = e->len > 0;
	return true;
}

static const char *substitute(struct expansion *e, const char *at, const char *limit, bool quoted)
{
	bool nested = *at == '`' || at[1] == '(' || at[1] == '{';
	const char *end = nested ? shell_skip(at) : at + 1 + parameter_length(at + 1, false);

	if (!end || end > limit || end == at + 1) {
		put_char(e, *at);
		return at + 1;
	}
	if (after(at, "$((")) {
		put_unknown(e, at, end);
		shell_expand_arithmetic(e->shell, e->line, at + 1, (size_t)(end - at - 1));
	} else if (*at == '`' || at[1] == '(') {
		substitute_command(e, at, end, quoted);
	} else if (!substitute_parameter(e, parameter_at(at + 1 + nested, end - nested), quoted)) {
		put_unknown(e, at, end);
	}
	return end;
}

static const char *take_quotation(struct expansion *e, const char *at, const char *limit)
{
	const char *end = shell_skip(at);

	if (!end || end > limit)
		return limit;
	e->started = true;
	if (*at == '"')
		expand(e, at + 1, end - 1, true);
	for (const char *c = at + 1; *at == '\'' && c < end - 1; c++)
		put_char(e, *c);
	return end;
}

static void expand(struct expansion *e, const char *at, const char *end, bool quoted)
{
	while (at < end && !e->shell->draft->failed) {
		if (shell_continuation(at)) {
			at += shell_continuation(at);
		} else if (*at == '\\' && at + 1 < end && (!quoted || strchr("$`\"\\", at[1]))) {
			put_char(e, at[1]);
			at += 2;
		} else if ((*at == '"' && !e->is_body) || (*at == '\'' && !quoted)) {
			at = take_quotation(e, at, end);
		} else if (*at == '$' || *at == '`') {
			at = substitute(e, at, end, quoted);
		} else {
			put_value(e, (char[]){ *at++, '\0' }, quoted);
		}
	}
}

/* What {0..7} or {a,b} at `open` stands for, or NULL if it is neither. */
static json_t *alternatives(const struct expansion *e, const char *open, const char *close)
{
	json_t *list = range(open + 1, "..", '}');

	if (list)
		return list;
	if (memmem(open, (size_t)(close - open), "..", 2) &&
	    !memchr(open, '/', (size_t)(close - open)))
		draft_refuse(e->shell->draft, e->line, "only a range such as {0..7} is followed");
	if (!memchr(open, ',', (size_t)(close - open)))
		return NULL;
	list = json_array();
	for (const char *at = open + 1; at <= close; at += strcspn(at, ",}") + 1)
		json_array_append_new(list, json_stringn_nocheck(at, strcspn(at, ",}")));
	return list;
}

static void expand_braces(struct expansion *e, const char *word, unsigned depth)
{
	const char *open = word;
	const char *close;
	json_t *list;

	/* A brace within quotes is text. */
	while (*open && *open != '{')
		open = shell_skip(open) ? shell_skip(open) : "";
	close = e->split && depth < DRAFT_DEPTH_MAX ? strchr(open, '}') : NULL;
	list = close ? alternatives(e, open, close) : NULL;
	if (!list) {
		expand(e, word, word + strlen(word), false);
		e->started |= !e->split;
		end_field(e);
	}
	for (size_t i = 0; i < json_array_size(list) && draft_step(e->shell->draft, e->line); i++) {
		char *each;

		if (asprintf(&each, "%.*s%s%s", (int)(open - word), word, word_at(list, i),
			     close + 1) < 0)
			abort();
		expand_braces(e, each, depth + 1);
		free(each);
	}
	json_decref(list);
}

static void expand_process(struct expansion *e, const char *text, size_t len)
{
	substitute_command(e, text, text + len, true);
	end_field(e);
}

void shell_expand(struct shell *shell, const struct token *word, bool split, json_t *fields)
{
	struct expansion e = { shell, word->line, split, .fields = fields };
	char *text = memcpy(allocate(word->len + 1), word->text, word->len);

	if (word->len > FIELD_MAX)
		draft_fail(shell->draft, word->line, "a word has at most %d characters", FIELD_MAX);
	else if (!shell->left && (after(text, "<(") || after(text, ">(")))
		expand_process(&e, text, word->len);
	else if (!shell->left)
		expand_braces(&e, text, 0);
	free(text);
}

char *shell_expand_body(struct shell *shell, const struct token *here)
{
	struct expansion e = { shell, here->body_line, .is_body = true };
	bool is_quoted = strcspn(here[1].text, "'\"\\") < here[1].len;
	char *text;
	size_t len;
	FILE *out = open_text(&text, &len);

	for (const char *at = here->body, *end; at < here->body + here->body_len; at = end + 1) {
		end = at + strcspn(at, "\n");
		e.len = 0;
		if (!is_quoted)
			expand(&e, at, end, true);
		fprintf(out, "%.*s\n", (int)(is_quoted ? (size_t)(end - at) : e.len),
			is_quoted ? at : e.field);
		e.line++;
	}
	fclose(out);
	return text;
}

/* Appends what stands between an array's brackets. */
static void expand_elements(struct shell *shell, struct token array, json_t *values)
{
	char *text = memcpy(allocate(array.len), array.text + 1, array.len - 2);
	struct token *tokens = shell_tokens(shell->draft, text, array.line);

	for (const struct token *token = tokens; token->kind != TOKEN_END; token++) {
		if (token->kind == TOKEN_WORD)
			shell_expand(shell, token, true, values);
	}
	free(tokens);
	free(text);
}

bool shell_assign(struct shell *shell, struct token word, json_t *saved)
{
	size_t len = shell_name_length(word.text);
	struct text name = text_of("%.*s", (int)len, word.text);
	bool appends = word.text[len] == '+';
	const json_t *before = appends ? json_object_get(shell->variables, name.s) : NULL;
	struct expansion e = { shell, word.line };

	if (len && word.text[len] == '[' && memmem(word.text, word.len, "]=", 2)) {
		shell_forget(shell, word.line, word.text);
		return true;
	}
	if (len == 0 || word.text[len + appends] != '=')
		return false;
	word.text += len + appends + 1;
	word.len -= len + appends + 1;
	if (word.len >= 2 && *word.text == '(') {
		e.fields = before ? json_deep_copy(before) : json_array();
		expand_elements(shell, word, e.fields);
	} else {
		put_value(&e, word_at(before, 0), true);
		expand(&e, word.text, word.text + word.len, false);
		e.fields = json_pack("[o]", json_stringn_nocheck(e.field, e.len));
	}
	shell_set(shell, word.line, name.s, e.fields, saved);
	return true;
}
