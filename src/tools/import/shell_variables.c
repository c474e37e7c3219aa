/* Variables, and how long their values last. */
#include <ctype.h>
#include <stdlib.h>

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

json_t *shell_unsure_value(const char *name)
{
	return json_pack(
		"[o]",
		json_string_nocheck(
			text_of("%c$%s%c%c", UNKNOWN_BEGIN, name, UNKNOWN_INPUTS, UNKNOWN_END).s));
}

bool shell_may_be_unset(const json_t *variables, const char *name)
{
	const json_t *values = json_object_get(variables, name);
	json_t *unsure = shell_unsure_value(name);
	bool may = !values || json_equal(values, unsure);

	json_decref(unsure);
	return may;
}

/* A script may be called with a port and a boot's word, but a function's arguments are known. */
static bool has_value(const struct shell *shell, const char *name, size_t index, bool filled)
{
	static const char preset[] =
		" BASH BASHPID BASH_REMATCH BASH_SOURCE BASH_VERSINFO BASH_VERSION "
		"EUID FUNCNAME HOSTNAME IFS LINENO OPTARG OPTIND OSTYPE PATH PIPESTATUS PPID PWD "
		"RANDOM "
		"SECONDS SHELL UID ";
	bool positional = isdigit((unsigned char)*name);
	size_t at = positional ? strtoul(name, NULL, 10) - 1 : index;
	const json_t *values = json_object_get(shell->variables, positional ? "@" : name);

	if (at < json_array_size(values))
		return (positional || !shell_may_be_unset(shell->variables, name)) &&
		       (!filled || *word_at(values, at));
	if (!positional)
		return among(preset, name);
	return at == SIZE_MAX ||
	       (at < 2 && !shell->locals && !json_object_get(shell->variables, HAS_SOURCED));
}

void shell_require(struct shell *shell, int line, const char *name, const char *last)
{
	const char *start = name + (name + 1 < last && strchr("#!", *name));
	size_t len = smaller(isdigit((unsigned char)*start) ? strspn(start, "0123456789")
							    : shell_name_length(start),
			     (size_t)(last - start));
	struct text variable = text_of("%.*s", (int)len, start);
	struct text rest = text_of("%.*s", (int)(last - start) - (int)len, start + len);
	bool indexed = *rest.s == '[' && strchr(rest.s, ']');
	const char *form = indexed ? strchr(rest.s, ']') + 1 : rest.s;
	char sign = form[*form == ':'];

	if (shell->skimming || len == 0 || (indexed && strchr("@*", rest.s[1])) ||
	    (sign && strchr("-=+", sign)) ||
	    (sign != '?' && !json_object_get(shell->variables, OPTION_NOUNSET)) ||
	    has_value(shell, variable.s, indexed ? strtoul(rest.s + 1, NULL, 10) : 0,
		      sign == '?' && *form == ':'))
		return;
	draft_refuse(shell->draft, line,
		     text_of("%sthe script ends here if $%s has no value, and it is not sure to "
			     "have one",
			     sign == '?' ? "" : "under 'set -u' ", draft_quote(start, len).s)
			     .s);
}

/* Whether the text itself gives the variable a value, as an assignment or a loop does. */
static bool assigns(const char *text, size_t len, struct text name)
{
	static const char *const forms[] = { "=", " = ", " in " };

	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		struct text sought = text_of("%s%s", name.s, forms[i]);
		const char *at = memmem(text, len, sought.s, sought.len);

		if (at && (at == text || at[-1] != '$') && at[sought.len] != '=')
			return true;
	}
	return false;
}

/* Of a name, or of a number such as 0x1f. */
static size_t word_length(const char *text)
{
	size_t digits = strspn(text, "0123456789");

	return digits + shell_name_length(text + digits);
}

/* In arithmetic, a name needs no dollar. */
void shell_require_all(struct shell *shell, int line, const char *text, size_t len)
{
	bool is_arithmetic = strncmp(text + (*text == '$'), "((", 2) == 0;
	const char *end = text + len;
	bool quoted = false;

	if (!json_object_get(shell->variables, OPTION_NOUNSET))
		return;
	for (const char *at = text; at && at < end && draft_step(shell->draft, line);) {
		bool braced = *at == '$' && at[1] == '{';
		const char *name = at + (*at == '$') + braced;
		size_t size = shell_name_length(name);
		const char *last = braced ? memchr(name, '}', (size_t)(end - name)) : name + size;

		quoted ^= *at == '"';
		/* Each name has the whole text searched. */
		shell->draft->steps += size ? len / TEXT_SIZE : 0;
		if (size && last && (*at == '$' || is_arithmetic) &&
		    !assigns(text, len, text_of("%.*s", (int)size, name)))
			shell_require(shell, line, name, last);
		if (*at == '\\' || (*at == '\'' && !quoted))
			at = shell_skip(at);
		else
			at = name + larger(word_length(name), name == at);
	}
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
