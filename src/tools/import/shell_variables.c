/* Variables, and how long their values last. */
#include "tools/import/shell.h"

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

void shell_declare_local(struct shell *shell, const char *name)
{
	save(shell->locals, name, json_object_get(shell->variables, name));
}
