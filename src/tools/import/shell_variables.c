/* Variables, and how long their values last. */
#include <ctype.h>
#include <stdlib.h>

#include "tools/import/shell.h"

#define VARIABLES_MAX 4096
/* UNKNOWN_INPUTS and UNKNOWN_BLANK. They only meet in a variable that may be unset. */
#define UNSURE "\3\4"

void shell_set(struct shell *shell, int line, const char *name, json_t *values, json_t *saved)
{
	json_t *before = json_object_get(shell->variables, name);

	if (json_object_size(shell->variables) > VARIABLES_MAX)
		draft_fail(shell->draft, line, "a script has at most %d variables and functions",
			   VARIABLES_MAX);
	if (saved && !json_object_get(saved, name))
		json_object_set_new_nocheck(saved, name,
					    before ? json_incref(before) : json_array());
	json_object_set_new_nocheck(shell->variables, name, values);
}

json_t *shell_unknown_value(const char *name, bool may_be_unset)
{
	struct text value =
		text_of("%c$%s%s%c", UNKNOWN_BEGIN, name, may_be_unset ? UNSURE : "", UNKNOWN_END);

	return json_pack("[o]", json_string_nocheck(value.s));
}

bool shell_may_be_unset(const json_t *values)
{
	return !json_array_size(values) || strstr(word_at(values, 0), UNSURE);
}

void shell_forget(struct shell *shell, int line, const char *text)
{
	struct text name = text_of("%.*s", (int)shell_name_length(text), text);

	if (name.len)
		shell_set(shell, line, name.s, shell_unknown_value(name.s, false), NULL);
}

/* A script may be called with a port and a boot's word, but a function's arguments are known. */
static bool has_value(const struct shell *shell, const char *name, size_t index, bool filled)
{
	static const char preset[] =
		" BASH BASHPID BASH_REMATCH BASH_SOURCE BASH_VERSINFO BASH_VERSION "
		"EUID FUNCNAME HOSTNAME IFS LINENO OPTARG OPTIND OSTYPE PATH PIPESTATUS PPID PWD "
		"RANDOM SECONDS SHELL UID ";
	bool positional = isdigit((unsigned char)*name);
	const json_t *values = json_object_get(shell->variables, positional ? "@" : name);

	if (index < json_array_size(values))
		return (positional || !shell_may_be_unset(values)) &&
		       (!filled || *word_at(values, index));
	if (!positional)
		return among(preset, name);
	return index == SIZE_MAX ||
	       (index < 2 && !shell->locals && !json_object_get(shell->variables, HAS_SOURCED));
}

void shell_require(struct shell *shell, int line, const char *name, size_t index, bool filled)
{
	if (!has_value(shell, name, index, filled))
		draft_refuse(shell->draft, line,
			     text_of("%sthe script ends here if $%s has no value, and it is not "
				     "sure to have one",
				     json_object_get(shell->variables, OPTION_NOUNSET)
					     ? "under 'set -u' "
					     : "",
				     draft_quote(name, SIZE_MAX).s)
				     .s);
}

/* In arithmetic, a name needs no dollar. Any of them may be the one that is assigned to. */
void shell_arithmetic(struct shell *shell, int line, const char *expanded)
{
	bool assigns = strchr(expanded, '=') || strstr(expanded, "++") || strstr(expanded, "--");

	for (const char *at = expanded; *at && draft_step(shell->draft, line);) {
		struct text name = text_of("%.*s", (int)shell_name_length(at), at);
		const char *next = at + name.len + strspn(at + name.len, " ");

		if (name.len && json_object_get(shell->variables, OPTION_NOUNSET) &&
		    (*next != '=' || next[1] == '='))
			shell_require(shell, line, name.s, 0, false);
		if (assigns)
			shell_forget(shell, line, name.s);
		/* The letters in an unknown part, or in a number such as 0x1f, name nothing. */
		at += larger(1, *at == UNKNOWN_BEGIN	      ? strcspn(at, "\2")
				: isdigit((unsigned char)*at) ? 1 + shell_name_length(at + 1)
							      : name.len);
	}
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
