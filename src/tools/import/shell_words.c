/* Expands a word into fields: quotes, variables and their defaults, arrays, braces and `seq`. */
#include <ctype.h>
#include <limits.h>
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
	char field[FIELD_MAX];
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
	for (; *value; value++) {
		if (!quoted && e->split && strchr(BLANKS, *value))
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

/* Parses one to nine digits. Returns the position after them, or NULL. */
static const char *take_count(const char *at, unsigned long *value)
{
	size_t len = strspn(at, "0123456789");

	*value = strtoul(at, NULL, 10);
	return len > 0 && len < 10 ? at + len : NULL;
}

static json_t *numbers(unsigned long first, unsigned long last)
{
	json_t *list = json_array();

	for (; first <= last && json_array_size(list) <= FIELDS_MAX; first++)
		json_array_append_new(list, json_string(text_of("%lu", first).s));
	return list;
}

static const char *after(const char *text, const char *start)
{
	return text && strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

/* NULL for any command but `which`, `command -v`, `seq` and `id -u`. Only root can set a NIC. */
static json_t *output_of(const char *command)
{
	const char *program =
		after(command, "which ") ? after(command, "which ") : after(command, "command -v ");
	const char *at = after(command, "seq ");
	unsigned long first;
	unsigned long last;

	if (strcmp(command, "id -u") == 0)
		return json_pack("[s]", "0");
	if (program && !program[shell_name_length(program)])
		return json_pack("[s]", program);
	at = at ? after(take_count(at, &first), " ") : NULL;
	at = at ? take_count(at, &last) : NULL;
	return at && !*at && first <= last ? numbers(first, last) : NULL;
}

/* A script may capture a tool's output only to log it, and the tool's settings still count. */
static bool may_set_something(const struct shell *shell, const char *command)
{
	static const char *const signs[] = { "mlnx_qos", "cma_roce", "ethtool",
					     "mtu",	 "/ecn/",    "rdma_cm",
					     "dcb ",	 "lldptool", "traffic_class" };
	const char *name;
	json_t *body;

	for (size_t i = 0; i < COUNT_OF(signs); i++) {
		if (strstr(command, signs[i]))
			return true;
	}
	json_object_foreach(shell->functions, name, body) {
		if (strstr(command, name))
			return true;
	}
	return false;
}

static void substitute_command(struct expansion *e, const char *at, const char *end, bool quoted)
{
	const char *inner = at + (*at == '`' ? 1 : 2);
	size_t len = (size_t)(end - 1 - inner);
	char *command = memcpy(allocate(len + 1), inner, len);
	json_t *list = output_of(command);

	if (list)
		put_list(e, list, quoted, false);
	else
		put_unknown(e, at, end);
	if (!list && e->shell->taking && at[2] != '(' && may_set_something(e->shell, command))
		e->shell->run_script(e->shell, command, e->line, json_copy(e->shell->variables));
	json_decref(list);
	free(command);
}

static size_t parameter_length(const char *at, bool braced)
{
	if (isdigit((unsigned char)*at))
		return braced ? strspn(at, "0123456789") : 1;
	return *at && strchr("@*#?$!-", *at) ? 1 : shell_name_length(at);
}

/* `sign` is the - or = before the default. */
static void take_default(struct expansion *e, const char *name, const char *sign, const char *last,
			 bool quoted)
{
	size_t start = e->len;

	if (e->shell->taking && !(e->shell->locals && isdigit((unsigned char)*name)))
		draft_note(e->shell->draft, e->line,
			   "the script is read as run without arguments or environment, so ${%s} "
			   "has its default",
			   draft_quote(name, (size_t)(last - name)).s);
	expand(e, sign + 1, last, quoted || *sign == '=');
	if (*sign == '=' && e->shell->taking && shell_name_length(name) && e->len >= start)
		shell_set(e->shell, e->line, text_of("%.*s", (int)shell_name_length(name), name).s,
			  json_pack("[o]", json_stringn_nocheck(e->field + start, e->len - start)),
			  NULL);
}

/* `name` to `last` is what follows the dollar, without braces. False if it is not known. */
static bool substitute_parameter(struct expansion *e, const char *name, const char *last,
				 bool quoted)
{
	const char *rest = name + parameter_length(name, name[-1] == '{');
	bool whole = *name == '@' || *name == '*';
	bool positional = isdigit((unsigned char)*name);
	const json_t *list = json_object_get(
		e->shell->variables,
		whole || positional ? "@" : text_of("%.*s", (int)(rest - name), name).s);
	unsigned long index = positional ? strtoul(name, NULL, 10) - 1 : 0;
	const char *closer = rest < last && *rest == '[' ? take_count(rest + 1, &index) : NULL;
	const char *value;

	if (rest + 3 <= last && (strncmp(rest, "[@]", 3) == 0 || strncmp(rest, "[*]", 3) == 0)) {
		whole = true;
		closer = rest + 2;
	}
	rest = closer && *closer == ']' ? closer + 1 : rest;
	value = json_string_value(json_array_get(list, index));
	if (*name == '?' && e->shell->status == TRUTH_TRUE)
		value = "0";
	/* A function's arguments are all known, and so is the lack of one. */
	if (positional && index != ULONG_MAX && !value && e->shell->locals && rest == last)
		value = "";
	if (rest < last && *rest == ':' && value && !*value)
		value = NULL;
	rest += rest + 1 < last && *rest == ':';
	if (*name == '@' && !value && e->shell->locals && rest == last) {
		e->started = e->len > 0;
		return true;
	}
	if (!list && json_object_get(e->shell->variables, HAS_SOURCED))
		return false;
	/* "${1:-}" only keeps `set -u` quiet, and says nothing of the value. */
	if ((rest < last && !strchr("-=?", *rest)) ||
	    (rest + 1 == last && !json_array_get(list, index) && !(positional && e->shell->locals)))
		return false;
	if (value && whole)
		put_list(e, list, quoted, true);
	else if (value)
		put_value(e, value, quoted);
	else if (rest < last && *rest != '?')
		take_default(e, name, rest, last, quoted);
	return value || (rest < last && *rest != '?');
}

static const char *substitute(struct expansion *e, const char *at, const char *limit, bool quoted)
{
	bool nested = *at == '`' || at[1] == '(' || at[1] == '{';
	const char *end = nested ? shell_skip(at) : at + 1 + parameter_length(at + 1, false);

	if (!end || end > limit || end == at + 1) {
		put_char(e, *at);
		return at + 1;
	}
	if (*at == '`' || at[1] == '(') {
		/* A command's failure ends only its own shell, unless `set -e` passes that on. */
		if (strncmp(at, "$((", 3) == 0 ||
		    json_object_get(e->shell->variables, OPTION_ERREXIT))
			shell_require_all(e->shell, e->line, at, (size_t)(end - at));
		substitute_command(e, at, end, quoted);
		return end;
	}
	shell_require(e->shell, e->line, at + 1 + nested, end - nested);
	if (!substitute_parameter(e, at + 1 + nested, end - nested, quoted))
		put_unknown(e, at, end);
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
	unsigned long first;
	unsigned long last;
	const char *at = after(take_count(open + 1, &first), "..");
	json_t *list;

	if (at && take_count(at, &last) == close && first <= last &&
	    (open[1] != '0' || open[2] == '.'))
		return numbers(first, last);
	if (memmem(open, (size_t)(close - open), "..", 2) &&
	    !memchr(open, '/', (size_t)(close - open)))
		draft_refuse(e->shell->draft, e->line, "only a range such as {0..7} is followed");
	if (!memchr(open, ',', (size_t)(close - open)))
		return NULL;
	list = json_array();
	for (at = open + 1; at <= close; at += strcspn(at, ",}") + 1)
		json_array_append_new(list, json_stringn_nocheck(at, strcspn(at, ",}")));
	return list;
}

/* Returns the first '{' that is not quoted, or else the word's end. */
static const char *find_brace(const char *at)
{
	while (*at && *at != '{') {
		const char *next = shell_skip(at);

		at = next ? next : at + strlen(at);
	}
	return at;
}

static void expand_braces(struct expansion *e, const char *word, unsigned depth)
{
	const char *open = find_brace(word);
	const char *close = open + strcspn(open, "}");
	json_t *list =
		*close && e->split && depth < DRAFT_DEPTH_MAX ? alternatives(e, open, close) : NULL;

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

void shell_expand(struct shell *shell, const struct token *word, bool split, json_t *fields)
{
	struct expansion e = { shell, word->line, split, .fields = fields };
	char *text = memcpy(allocate(word->len + 1), word->text, word->len);

	if (word->len > FIELD_MAX)
		draft_fail(shell->draft, word->line, "a word has at most %d characters", FIELD_MAX);
	else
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
		shell_forget_names(shell, word.line, word.text, len);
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
