/* The commands that the shell itself carries out, and the script's functions. */
#include <stdlib.h>

#include "tools/import/shell.h"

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

static json_t *words_from(const json_t *all, size_t first)
{
	json_t *words = json_array();

	for (size_t i = first; i < json_array_size(all); i++)
		json_array_append(words, json_array_get(all, i));
	return words;
}

static enum truth shift(const struct simple *simple)
{
	json_t *variables = simple->shell->variables;
	uint64_t count = 1;

	if (simple->call.count && !parse_number(arg(&simple->call, 0), &count))
		tool_lose(&simple->call, "it is not known how far this shifts");
	json_object_set_new(variables, "@", words_from(json_object_get(variables, "@"), count));
	return TRUTH_TRUE;
}

/* An option comes by its letter or by its name. One that is not listed here is refused. */
static void take_option(const struct invocation *call, json_t *variables, char sign,
			const char *name)
{
	/* These change nothing that a script sets. */
	static const char idle[] =
		" a b c h i l m p s v x E H P T allexport errtrace functrace hashall histexpand "
		"history monitor notify physical posix privileged verbose xtrace login noprofile "
		"norc -s -u -q dotglob extglob globstar inherit_errexit nullglob ";
	/* These only say what holds anyway. */
	static const char usual[] =
		" +n +noexec +t +onecmd +f +noglob +C +noclobber +k +keyword -B -braceexpand ";
	const char *variable = among(" e errexit ", name)   ? OPTION_ERREXIT
			       : among(" u nounset ", name) ? OPTION_NOUNSET
			       : among(" pipefail ", name)  ? OPTION_PIPEFAIL
							    : NULL;

	if (variable && sign == '-')
		json_object_set_new(variables, variable, json_true());
	else if (variable && sign == '+')
		json_object_del(variables, variable);
	else if (*name && !among(idle, name) && !among(usual, text_of("%c%s", sign, name).s))
		tool_lose(call, "this option of the shell is not followed");
}

/* Takes the options of `set` or of a shell, and returns the index of the word after them. */
static size_t take_options(const struct invocation *call, json_t *variables)
{
	size_t i = 0;

	for (; strspn(arg(call, i), "-+") && !arg_is(call, i, "--"); i++) {
		const char *word = arg(call, i);

		if (word[1] == '-')
			take_option(call, variables, '-', word + 2);
		for (const char *c = word + 1; word[1] != '-' && *c; c++)
			take_option(call, variables, *word,
				    *c == 'o' ? arg(call, ++i) : (char[]){ *c, '\0' });
	}
	return i;
}

static enum truth set(const struct simple *simple)
{
	if (take_options(&simple->call, simple->shell->variables) < simple->call.count)
		tool_lose(&simple->call, "'set' is only followed with options that are known");
	return TRUTH_TRUE;
}

static enum truth shopt(const struct simple *simple)
{
	for (size_t i = 0; i < simple->call.count; i++)
		take_option(&simple->call, NULL, '\0', simple->call.args[i]);
	return TRUTH_UNKNOWN;
}

/* What these give a variable must not pass for its earlier value. */
static enum truth change_variables(const struct simple *simple)
{
	const struct invocation *call = &simple->call;
	bool unsets = among(" unset ", call->name);
	const char *key = arg_is(call, 0, "-f") ? FUNCTION_KEY : "";

	for (size_t i = 0; i < call->count; i++) {
		if (unsets && !strchr(call->args[i], '['))
			json_object_del(simple->shell->variables,
					text_of("%s%s", key, call->args[i]).s);
		else if (among(" let ", call->name))
			shell_arithmetic(simple->shell, call->line, call->args[i]);
		else
			shell_forget(simple->shell, call->line, call->args[i]);
	}
	return unsets ? TRUTH_TRUE : TRUTH_UNKNOWN;
}

static enum truth eval(const struct simple *simple)
{
	struct shell *shell = simple->shell;
	struct text text = tool_words(&simple->call, 0);

	if (text.len + 1 >= TEXT_SIZE)
		tool_lose(&simple->call, "a text of this length is not followed");
	shell->run_script(shell, text.s, simple->call.line, json_incref(shell->variables));
	return shell->status;
}

/* The import does not follow what is exported, so the new shell's variables are not known. */
static enum truth run_shell(const struct simple *simple)
{
	const struct invocation *call = &simple->call;
	struct shell child = *simple->shell;
	json_t *variables = json_pack("{sb}", HAS_SOURCED, true);
	size_t i = take_options(call, variables);
	bool has_text = i > 0 && *arg(call, i - 1) == '-' && strchr(arg(call, i - 1), 'c');
	bool has_body = !has_text && i >= call->count && simple->here;
	char *body = has_body ? shell_expand_body(simple->shell, simple->here) : NULL;

	json_object_set_new(variables, "@", words_from(simple->words, i + 2));
	child.tested = 0;
	child.status = TRUTH_UNKNOWN;
	if (has_text || body)
		child.run_script(&child, body ? body : arg(call, i),
				 body ? simple->here->body_line : call->line,
				 json_incref(variables));
	else if (i < call->count)
		tool_run(call);
	else
		tool_lose(call, "what this shell reads is only known when the script runs");
	simple->shell->asked |= child.asked;
	free(body);
	json_decref(variables);
	return child.status;
}

/* The file may assign to any variable. */
static enum truth source(const struct simple *simple)
{
	const struct invocation *call = &simple->call;
	struct shell *shell = simple->shell;
	const char *name;
	json_t *values;

	tool_run(call);
	call->draft->steps += json_object_size(shell->variables);
	json_object_foreach(shell->variables, name, values) {
		if (json_array_size(values))
			shell_forget(shell, call->line, name);
	}
	shell_set(shell, call->line, HAS_SOURCED, json_true(), NULL);
	return TRUTH_UNKNOWN;
}

static json_t *function_of(const struct shell *shell, const char *name)
{
	return json_object_get(shell->variables, text_of(FUNCTION_KEY "%s", name).s);
}

static enum truth call_function(const struct simple *simple)
{
	struct shell *shell = simple->shell;
	json_t *function = json_incref(function_of(shell, simple->call.name));
	int line = (int)json_integer_value(json_array_get(function, 1));
	size_t first = shell->draft->condition_count;
	json_t *locals = shell->locals;
	unsigned loops = shell->loops;

	if (!line)
		tool_lose(&simple->call,
			  "what this function is defined as is only known when the script runs");
	shell->locals = json_object();
	shell->loops = 0;
	shell_set(shell, line, "@", json_incref(simple->words), shell->locals);
	shell->run_script(shell, word_at(function, 0), line, json_incref(shell->variables));
	branch_rejoin(shell, first, LEFT_FUNCTION);
	json_object_update(shell->variables, shell->locals);
	json_decref(shell->locals);
	json_decref(function);
	shell->locals = locals;
	shell->loops = loops;
	return shell->status;
}

/* The action is read at once, as a branch that may or may not run. */
static enum truth trap(const struct simple *simple)
{
	struct shell child = *simple->shell;
	const char *action = arg(&simple->call, 0);
	struct branch branch = branch_begin(&child, simple->call.line, TRUTH_UNKNOWN);

	if (tool_mentions_setting(action, strlen(action)))
		tool_lose(&simple->call, "it is not known whether this runs, or what it sets");
	child.in_trap = true;
	child.run_script(&child, action, simple->call.line, json_copy(child.variables));
	branch_end(&child, branch, TRUTH_TRUE);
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
	{ " [ test ", shell_test },
	{ " eval ", eval },
	{ " sh bash dash ", run_shell },
	{ " source . ", source },
	{ " trap ", trap },
};

bool run_builtin(const struct simple *simple, enum truth *status)
{
	if (function_of(simple->shell, simple->call.name)) {
		*status = call_function(simple);
		return true;
	}
	for (size_t i = 0; i < COUNT_OF(builtins); i++) {
		if (among(builtins[i].names, simple->call.name)) {
			*status = builtins[i].run(simple);
			return true;
		}
	}
	return false;
}
