/* The commands that the shell itself carries out. */
#include <stdlib.h>

#include "report/json.h"
#include "tools/import/shell.h"

#define FIRST_LINE_WORDS 32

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

	if (call->count && !arg_is(call, 0, "1"))
		tool_lose(call, "leaving several loops at once is not followed");
	if (simple->shell->loops)
		simple->shell->left =
			among(" break ", call->name) ? LEFT_BY_BREAK : LEFT_BY_CONTINUE;
	return TRUTH_TRUE;
}

static enum truth shift(const struct simple *simple)
{
	json_t *arguments = json_copy(json_object_get(simple->shell->variables, "@"));
	uint64_t count = 1;

	if (simple->call.count && !parse_number(arg(&simple->call, 0), &count))
		tool_lose(&simple->call, "it is not known how far this shifts");
	for (; count > 0 && json_array_size(arguments); count--)
		json_array_remove(arguments, 0);
	json_object_set_new(simple->shell->variables, "@", arguments);
	return TRUTH_TRUE;
}

/* An option that is not listed is refused, as is one that is turned the way that `refused` says. */
static const struct shell_option {
	const char *name, *variable;
	char letter, refused;
} options[] = {
	{ "errexit", OPTION_ERREXIT, 'e' }, { "nounset", OPTION_NOUNSET, 'u' },
	{ "pipefail", OPTION_PIPEFAIL },    { "noexec", NULL, 'n', '-' },
	{ "onecmd", NULL, 't', '-' },	    { "noglob", NULL, 'f', '-' },
	{ "noclobber", NULL, 'C', '-' },    { "keyword", NULL, 'k', '-' },
	{ "braceexpand", NULL, 'B', '+' },
};

/* These change nothing that a script sets. */
static const char idle_letters[] = "abchilmpsvxEHPT";
static const char idle_names[] =
	" allexport errtrace functrace hashall histexpand history monitor "
	"notify physical posix privileged verbose xtrace login noprofile norc ";

/* The option is given by its letter, or else by its name. */
static void take_option(const struct invocation *call, json_t *variables, char sign, char letter,
			const char *name)
{
	const struct shell_option *option = options;
	const struct shell_option *end = options + COUNT_OF(options);

	if (letter ? strchr(idle_letters, letter) != NULL : !*name || among(idle_names, name))
		return;
	while (option < end &&
	       (letter ? option->letter != letter : strcmp(option->name, name) != 0))
		option++;
	if (option == end || option->refused == sign) {
		if (!call->draft->tracing)
			tool_lose(call, "this option of the shell is not followed");
	} else if (option->variable && sign == '-') {
		json_object_set_new(variables, option->variable, json_true());
	} else if (option->variable) {
		json_object_del(variables, option->variable);
	}
}

static json_t *words_from(const struct simple *simple, size_t first)
{
	json_t *words = json_array();

	for (size_t i = first; i < simple->call.count; i++)
		json_array_append(words, json_array_get(simple->words, i));
	return words;
}

/* Takes the options of `set` or of a shell, and returns the index of the word after them. */
static size_t take_options(const struct invocation *call, json_t *variables)
{
	size_t i = 0;

	for (; strspn(arg(call, i), "-+") && !arg_is(call, i, "--"); i++) {
		const char *word = arg(call, i);

		if (word[1] == '-')
			take_option(call, variables, '-', 0, word + 2);
		for (const char *c = word + 1; word[1] != '-' && *c; c++) {
			if (*c == 'o')
				take_option(call, variables, *word, 0, arg(call, ++i));
			else
				take_option(call, variables, *word, *c, "");
		}
	}
	return i;
}

void shell_take_first_line(struct shell *shell, const char *text, int line)
{
	size_t len = strcspn(text, "\n");
	const char *args[FIRST_LINE_WORDS];
	struct invocation call = { shell->draft, line, "sh", args };
	struct text words;
	bool found = false;
	char *rest;

	if (strncmp(text, "#!", 2) != 0)
		return;
	words = text_of("%.*s", (int)len, text);
	call.source = draft_quote(text, len);
	/* The shell's name ends in "sh", and `env` with its own options may come before it. */
	for (char *word = strtok_r(words.s, " \t", &rest); word && call.count < COUNT_OF(args);
	     word = strtok_r(NULL, " \t", &rest)) {
		if (found)
			args[call.count++] = word;
		found |= strlen(word) >= 2 && strcmp(word + strlen(word) - 2, "sh") == 0;
	}
	take_options(&call, shell->variables);
}

static enum truth shopt(const struct simple *simple)
{
	const struct invocation *call = &simple->call;

	for (size_t i = 0; i < call->count && !call->draft->tracing; i++) {
		if (!among(" -s -u -q dotglob extglob globstar inherit_errexit nullglob ",
			   call->args[i]))
			tool_lose(call, "this option of the shell is not followed");
	}
	return TRUTH_UNKNOWN;
}

static enum truth set(const struct simple *simple)
{
	json_t *variables = simple->shell->variables;
	size_t i = take_options(&simple->call, variables);

	if (*arg(&simple->call, i) == UNKNOWN_BEGIN)
		tool_lose(&simple->call, "it is not known which options of the shell this sets");
	if (i < simple->call.count)
		json_object_set_new(variables, "@",
				    words_from(simple, i + arg_is(&simple->call, i, "--")));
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

		if (unsets)
			json_object_del(simple->shell->variables, name.s);
		else
			shell_forget_names(simple->shell, call->line, name.s, name.len);
	}
	return unsets ? TRUTH_TRUE : TRUTH_UNKNOWN;
}

static enum truth test(const struct simple *simple)
{
	const struct invocation *call = &simple->call;

	if (strcmp(call->name, "[[") == 0)
		return simple->status;
	return shell_test(call->args,
			  call->count - (call->count > 0 && strcmp(call->name, "[") == 0));
}

static enum truth eval(const struct simple *simple)
{
	struct shell *shell = simple->shell;
	char *text;
	size_t len;
	FILE *out = open_text(&text, &len);

	for (size_t i = 0; i < simple->call.count; i++)
		fprintf(out, "%s ", simple->call.args[i]);
	fclose(out);
	shell->run_script(shell, text, simple->call.line, json_incref(shell->variables));
	free(text);
	return shell->status;
}

/* The import does not follow what is exported, so the new shell's variables are not known. */
static enum truth run_shell(const struct simple *simple)
{
	const struct invocation *call = &simple->call;
	json_t *variables = json_pack("{sb}", HAS_SOURCED, true);
	size_t i = take_options(call, variables);
	bool has_text = i > 0 && *arg(call, i - 1) == '-' && strchr(arg(call, i - 1), 'c');
	bool has_body = !has_text && i >= call->count && simple->here && simple->here->body;
	char *body = has_body ? shell_expand_body(simple->shell, simple->here) : NULL;

	json_object_set_new(variables, "@", words_from(simple, i + 2));
	simple->shell->status = TRUTH_UNKNOWN;
	if (has_text || body)
		simple->shell->run_script(simple->shell, body ? body : arg(call, i),
					  body ? simple->here->body_line : call->line,
					  json_incref(variables));
	else if (i < call->count)
		tool_run(call);
	else
		tool_lose(call, "what this shell reads is only known when the script runs");
	free(body);
	json_decref(variables);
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
	struct shell *shell = simple->shell;
	const char *action = arg(&simple->call, 0);
	struct branch branch = branch_begin(shell, simple->call.line, TRUTH_UNKNOWN, MODE_TAKE);

	/* A bare name may be that of a function which is defined further down. */
	if (tool_mentions_setting(action, strlen(action)) ||
	    (*action && !action[shell_name_length(action)] && !among(" exit true ", action) &&
	     !json_object_get(shell->functions, action)))
		tool_lose(&simple->call, "it is not known whether this runs, or what it sets");
	shell->run_script(shell, action, simple->call.line, json_copy(shell->variables));
	branch_end(shell, branch, TRUTH_TRUE);
	return TRUTH_TRUE;
}

static const struct {
	const char *names;
	enum truth (*run)(const struct simple *simple);
} builtins[] = {
	{ " exit return ", leave },
	{ " break continue ", leave_loop },
	{ " shift ", shift },
	{ " set ", set },
	{ " shopt ", shopt },
	{ " read unset let getopts mapfile readarray ", change_variables },
	{ " [ [[ test ", test },
	{ " eval ", eval },
	{ " sh bash dash ", run_shell },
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
