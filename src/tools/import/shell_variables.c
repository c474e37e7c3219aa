/* Assignments, and how long they last. */
#include <stdlib.h>

#include "tools/import/shell.h"
#include "util/alloc.h"

#define VARIABLES_MAX 4096
/* A mark is kept among the variables, under a name that none of them can have. */
#define EXPORTED " exported "

static void save(json_t *saved, const char *name, json_t *before)
{
	if (saved && !json_object_get(saved, name))
		json_object_set_nocheck(saved, name, before ? before : json_null());
}

void shell_set(struct shell *shell, int line, const char *name, json_t *values, json_t *saved)
{
	json_t *before = json_object_get(shell->variables, name);

	if (json_object_size(shell->variables) > VARIABLES_MAX)
		draft_fail(shell->draft, line, "a script has at most %d variables", VARIABLES_MAX);
	save(saved, name, before);
	save(shell->journal, name, before);
	json_object_set_new_nocheck(shell->variables, name, values);
}

json_t *shell_unknown_value(const char *name, bool undecided)
{
	return json_pack("[o]",
			 json_string_nocheck(text_of("%c%s$%s%c", UNKNOWN_BEGIN,
						     undecided ? (char[]){ UNDECIDED, 0 } : "",
						     name, UNKNOWN_END)
						     .s));
}

void shell_forget_names(struct shell *shell, int line, const char *text, size_t len)
{
	for (size_t at = 0; at < len; at++) {
		struct text name = text_of("%.*s", (int)shell_name_length(text + at), text + at);

		if (name.len)
			shell_set(shell, line, name.s, shell_unknown_value(name.s, true), NULL);
		at += name.len;
	}
}

void shell_forget_all(struct shell *shell, int line)
{
	const char *name;
	json_t *values;

	shell->draft->steps += json_object_size(shell->variables);
	json_object_foreach(shell->variables, name, values) {
		if (shell_name_length(name))
			shell_set(shell, line, name, shell_unknown_value(name, true), NULL);
	}
}

void shell_export(struct shell *shell, int line, const char *name)
{
	shell_set(shell, line, text_of(EXPORTED "%s", name).s, json_pack("[s]", ""), NULL);
}

json_t *shell_environment(struct shell *shell, const json_t *given)
{
	json_t *environment = json_object();
	const char *name;
	json_t *values;

	shell->draft->steps += json_object_size(shell->variables);
	json_object_foreach(shell->variables, name, values) {
		if (!shell_name_length(name) || json_object_get(given, name) ||
		    json_object_get(shell->variables, EXPORTED "-a") ||
		    json_object_get(shell->variables, text_of(EXPORTED "%s", name).s))
			json_object_set_nocheck(environment, name, values);
	}
	return environment;
}

void shell_restore(struct shell *shell, json_t *saved)
{
	const char *name;
	json_t *values;

	json_object_foreach(saved, name, values) {
		if (json_is_null(values))
			json_object_del(shell->variables, name);
		else
			json_object_set_nocheck(shell->variables, name, values);
	}
}

/* What stands between an array's brackets. */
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

static json_t *value_of(struct shell *shell, struct token word, json_t *before)
{
	json_t *values = json_array();
	const char *start = json_string_value(json_array_get(before, 0));

	if (word.len >= 2 && *word.text == '(') {
		json_array_extend(values, before);
		expand_elements(shell, word, values);
		return values;
	}
	shell_expand(shell, &word, false, values);
	if (start && json_array_size(values)) {
		struct text joined =
			text_of("%s%s", start, json_string_value(json_array_get(values, 0)));

		if (joined.len == sizeof(joined.s) - 1)
			draft_fail(shell->draft, word.line,
				   "the result of += has at most %zu characters", joined.len - 1);
		json_array_set_new(values, 0, json_string_nocheck(joined.s));
	}
	return values;
}

bool shell_assign(struct shell *shell, struct token word, enum mode mode, json_t *saved)
{
	size_t len = shell_name_length(word.text);
	struct text name = text_of("%.*s", (int)len, word.text);
	bool appends = len && word.text[len] == '+';
	json_t *before;

	if (len && word.text[len] == '[' && memmem(word.text, word.len, "]=", 2)) {
		if (mode == MODE_TAKE)
			shell_forget_names(shell, word.line, word.text, len);
		return true;
	}
	if (len == 0 || word.text[len + appends] != '=')
		return false;
	if (mode != MODE_TAKE)
		return true;
	word.text += len + appends + 1;
	word.len -= len + appends + 1;
	before = json_incref(appends ? json_object_get(shell->variables, name.s) : NULL);
	shell_set(shell, word.line, name.s, value_of(shell, word, before), saved);
	json_decref(before);
	return true;
}

void shell_declare_local(struct shell *shell, const char *name)
{
	save(shell->locals, name, json_object_get(shell->variables, name));
}
