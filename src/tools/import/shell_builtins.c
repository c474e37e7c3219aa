/* The commands that the shell itself carries out. */
#include <stdlib.h>

#include "report/json.h"
#include "tools/import/shell_simple.h"

/* Each builtin returns its status. By now `words` holds only the arguments. */
static enum truth leave(const struct simple *simple)
{
	const struct invocation *call = &simple->call;
	uint64_t number;

	simple->shell->left = strcmp(call->name, "return") == 0 ? LEFT_FUNCTION : LEFT_SCRIPT;
	if (call->count == 0)
		return simple->shell->status;
	if (!parse_number(call->args[0], &number))
		return TRUTH_UNKNOWN;
	return number ? TRUTH_FALSE : TRUTH_TRUE;
}

static enum truth leave_loop(const struct simple *simple)
{
	const struct invocation *call = &simple->call;
	struct shell *shell = simple->shell;
	uint64_t levels = 1;

	if (call->count && (!parse_number(call->args[0], &levels) || levels == 0))
		tool_lose(call, "it is not known which loop this leaves");
	shell->levels = (unsigned)smaller(levels, shell->loops);
	if (shell->levels > 0)
		shell->left = strcmp(call->name, "break") == 0 ? LEFT_BY_BREAK : LEFT_BY_CONTINUE;
	return TRUTH_TRUE;
}

static enum truth change_arguments(const struct simple *simple)
{
	const struct invocation *call = &simple->call;
	bool shifts = strcmp(call->name, "shift") == 0;
	json_t *arguments;
	uint64_t count = 1;

	if (!shifts && *arg(call, 0) == '-' && strchr(arg(call, 0), 'a'))
		shell_export(simple->shell, call->line, "-a");
	if (!shifts && !arg_is(call, 0, "--"))
		return TRUTH_TRUE;
	arguments =
		json_copy(shifts ? json_object_get(simple->shell->variables, "@") : simple->words);
	if (shifts && call->count && !parse_number(call->args[0], &count))
		tool_leave(call, "a value is only known when the script runs");
	for (; count > 0 && json_array_size(arguments); count--)
		json_array_remove(arguments, 0);
	json_object_set_new(simple->shell->variables, "@", arguments);
	return TRUTH_TRUE;
}

/* What these give a variable must not pass for its earlier value. */
static enum truth change_variables(const struct simple *simple)
{
	const struct invocation *call = &simple->call;
	bool unsets = strcmp(call->name, "unset") == 0;

	for (size_t i = 0; i < call->count; i++) {
		struct text name =
			text_of("%.*s", (int)shell_name_length(call->args[i]), call->args[i]);

		if (name.len)
			shell_set(simple->shell, call->line, name.s,
				  unsets ? json_pack("[s]", "")
					 : shell_unknown_value(name.s,
							       strcmp(call->name, "let") == 0),
				  NULL);
	}
	return unsets ? TRUTH_TRUE : TRUTH_UNKNOWN;
}

static enum truth test(const struct simple *simple)
{
	const struct invocation *call = &simple->call;

	if (strcmp(call->name, "[[") == 0)
		return simple->status;
	return shell_test(simple->shell, call->line, call->args,
			  call->count - (call->count > 0 && strcmp(call->name, "[") == 0));
}

static enum truth run_text(const struct simple *simple)
{
	const struct invocation *call = &simple->call;
	bool evaluates = strcmp(call->name, "eval") == 0;
	json_t *own;
	char *text;
	size_t len;
	FILE *out;

	if (!evaluates && (call->count < 2 || !among(" -c -ec -lc -xc ", call->args[0]))) {
		tool_run(call);
		return TRUTH_UNKNOWN;
	}
	out = open_text(&text, &len);
	for (size_t i = !evaluates; i < (evaluates ? call->count : 2); i++)
		fprintf(out, "%s ", call->args[i]);
	fclose(out);
	/* An assignment by eval would outlast it, which here it cannot. */
	if (evaluates && text[shell_name_length(text)] == '=')
		shell_forget_names(simple->shell, call->line, text, shell_name_length(text));
	own = simple->shell->variables;
	simple->shell->variables =
		evaluates ? json_incref(own) : shell_environment(simple->shell, simple->given);
	simple->shell->run_script(simple->shell, text, call->line, json_object_get(own, "@"));
	json_decref(simple->shell->variables);
	simple->shell->variables = own;
	free(text);
	return simple->shell->status;
}

/* The system's own files are trusted to leave the script's variables alone. */
static enum truth source(const struct simple *simple)
{
	static const char *const harmless[] = { "/lib/",       "/usr/lib",  "/etc/profile",
						"/etc/init.d", "/etc/rc.d", "/etc/os-release" };
	const struct invocation *call = &simple->call;

	tool_run(call);
	for (size_t i = 0; i < COUNT_OF(harmless); i++) {
		if (strncmp(arg(call, 0), harmless[i], strlen(harmless[i])) == 0)
			return TRUTH_UNKNOWN;
	}
	shell_forget_all(simple->shell, call->line);
	return TRUTH_UNKNOWN;
}

static enum truth trap(const struct simple *simple)
{
	const char *action = arg(&simple->call, 0);

	if (tool_mentions_setting(action, strlen(action)))
		tool_lose(&simple->call, "it is not known whether this runs");
	return TRUTH_TRUE;
}

static const struct {
	const char *names;
	enum truth (*run)(const struct simple *simple);
} builtins[] = {
	{ " exit return ", leave },
	{ " break continue ", leave_loop },
	{ " shift set ", change_arguments },
	{ " read unset let getopts mapfile readarray ", change_variables },
	{ " [ [[ test ", test },
	{ " eval sh bash dash ", run_text },
	{ " source . ", source },
	{ " trap ", trap },
};

bool run_builtin(const struct simple *simple, enum truth *status)
{
	for (size_t i = 0; i < COUNT_OF(builtins); i++) {
		if (among(builtins[i].names, simple->call.name)) {
			*status = builtins[i].run(simple);
			return true;
		}
	}
	return false;
}
