/* Variables, and how long their values last. */
#include "tools/import/shell.h"

#define VARIABLES_MAX 4096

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
	json_object_set_new_nocheck(shell->variables, name, values);
}

json_t *shell_unknown_value(const char *name)
{
	return json_pack(
		"[o]", json_string_nocheck(text_of("%c$%s%c", UNKNOWN_BEGIN, name, UNKNOWN_END).s));
}

void shell_forget_names(struct shell *shell, int line, const char *text, size_t len)
{
	for (size_t at = 0; at < len; at++) {
		struct text name = text_of("%.*s", (int)shell_name_length(text + at), text + at);

		if (name.len)
			shell_set(shell, line, name.s, shell_unknown_value(name.s), NULL);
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
			shell_set(shell, line, name, shell_unknown_value(name), NULL);
	}
	shell_set(shell, line, HAS_SOURCED, json_true(), NULL);
}

struct text shell_inputs(const struct shell *shell, const char *text, size_t len)
{
	struct text inputs = { 0 };

	for (size_t at = 0; at < len && inputs.len < TEXT_SIZE / 2; at++) {
		size_t name = shell_name_length(text + at);
		bool positional =
			at && strchr("${", text[at - 1]) && strchr("123456789@", text[at]);
		const json_t *values =
			json_object_get(shell->variables,
					positional ? "@" : text_of("%.*s", (int)name, text + at).s);

		for (size_t i = 0; i < json_array_size(values) && inputs.len < TEXT_SIZE / 2; i++)
			text_add(&inputs, "%s,", draft_plain(word_at(values, i), SIZE_MAX).s);
		at += name;
	}
	return inputs;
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

void shell_declare_local(struct shell *shell, const char *name)
{
	save(shell->locals, name, json_object_get(shell->variables, name));
}
