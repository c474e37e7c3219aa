/* The shell's lists, conditions, loops and functions. */
#include <fnmatch.h>
#include <stdlib.h>

#include "import/shell.h"

/* The branches of one condition. */
struct choice {
	enum mode mode;
	int line;
	bool made;
};

static void run_list(struct shell *shell, enum mode mode);
static void run_command(struct shell *shell, enum mode mode);

static bool take_word(struct shell *shell, const char *word)
{
	bool found = token_is(shell->at, word);

	shell->at += found;
	return found;
}

static bool take_kind(struct shell *shell, enum token_kind kind)
{
	bool found = shell->at->kind == kind;

	shell->at += found;
	return found;
}

static void skip_breaks(struct shell *shell)
{
	while (take_kind(shell, TOKEN_BREAK))
		continue;
}

static void expect(struct shell *shell, const struct token *opener, const char *word)
{
	if (*word == ')' ? !take_kind(shell, TOKEN_CLOSE) : !take_word(shell, word))
		draft_fail(shell->draft, opener->line, "this '%s' has no '%s'",
			   draft_quote(opener->text, opener->len).s, word);
}

static enum mode untaken(enum mode mode)
{
	return mode == MODE_TAKE ? MODE_LIST : mode;
}

static void run_branch(struct shell *shell, struct choice *choice,
		       void (*run)(struct shell *, enum mode))
{
	size_t before = shell->draft->changes;

	shell->conditions++;
	run(shell, choice->made ? untaken(choice->mode) : choice->mode);
	shell->conditions--;
	if (shell->draft->changes == before)
		return;
	choice->made = true;
	draft_note(shell->draft, choice->line,
		   "cannot evaluate this condition; its branch is assumed to run, so check the "
		   "result");
}

static void run_if(struct shell *shell, const struct token *opener, enum mode mode)
{
	struct choice choice = { mode };

	do {
		choice.line = shell->at[-1].line;
		run_list(shell, choice.made ? untaken(mode) : mode);
		expect(shell, opener, "then");
		run_branch(shell, &choice, run_list);
	} while (!shell->draft->failed && take_word(shell, "elif"));
	choice.line = shell->at->line;
	if (take_word(shell, "else"))
		run_branch(shell, &choice, run_list);
	expect(shell, opener, "fi");
}

static json_t *take_patterns(struct shell *shell)
{
	json_t *patterns = json_array();

	take_kind(shell, TOKEN_OPEN);
	do {
		if (shell->at->kind == TOKEN_WORD)
			shell_expand(shell, shell->at++, false, patterns);
	} while (take_kind(shell, TOKEN_PIPE));
	return patterns;
}

static bool any_matches(const json_t *patterns, const char *subject)
{
	for (size_t i = 0; i < json_array_size(patterns); i++) {
		if (fnmatch(json_string_value(json_array_get(patterns, i)), subject, 0) == 0)
			return true;
	}
	return false;
}

/* An init or dispatcher script is read as at boot: an arm for "stop" or "down" is never taken. */
static void run_arms(struct shell *shell, const struct token *opener, enum mode mode,
		     const char *subject)
{
	bool known = !strchr(subject, UNKNOWN_BEGIN);
	struct choice choice = { mode };

	for (skip_breaks(shell);
	     !shell->draft->failed && shell->at->kind != TOKEN_END && !token_is(shell->at, "esac");
	     skip_breaks(shell)) {
		int line = shell->at->line;
		json_t *patterns = take_patterns(shell);
		bool matches = any_matches(patterns, subject);
		bool ending = (any_matches(patterns, "stop") && !any_matches(patterns, "start")) ||
			      (any_matches(patterns, "down") && !any_matches(patterns, "up"));

		json_decref(patterns);
		choice.line = line;
		expect(shell, opener, ")");
		if (known)
			run_list(shell, matches && !choice.made ? mode : MODE_SKIM);
		else if (ending)
			run_list(shell, untaken(mode));
		else
			run_branch(shell, &choice, run_list);
		choice.made |= known && matches;
		take_kind(shell, TOKEN_ARM_END);
	}
}

static void run_case(struct shell *shell, const struct token *opener, enum mode mode)
{
	json_t *subject = json_array();

	if (shell->at->kind == TOKEN_WORD)
		shell_expand(shell, shell->at++, false, subject);
	skip_breaks(shell);
	expect(shell, opener, "in");
	if (json_array_size(subject))
		run_arms(shell, opener, mode, json_string_value(json_array_get(subject, 0)));
	expect(shell, opener, "esac");
	json_decref(subject);
}

static void run_for(struct shell *shell, const struct token *opener, enum mode mode)
{
	struct text name = text_of("%.*s", (int)shell->at->len, shell->at->text);
	json_t *values = json_array();
	const struct token *body;
	size_t i = 0;

	take_kind(shell, TOKEN_WORD);
	skip_breaks(shell);
	if (!take_word(shell, "in"))
		shell_expand(shell, &(struct token){ .line = opener->line, .text = "$@", .len = 2 },
			     true, values);
	while (shell->at->kind == TOKEN_WORD && !token_is(shell->at, "do"))
		shell_expand(shell, shell->at++, true, values);
	if (mode == MODE_TAKE && name.s[0] == '(')
		draft_note(shell->draft, opener->line, "cannot evaluate this loop's counter");
	skip_breaks(shell);
	expect(shell, opener, "do");
	body = shell->at;
	do {
		shell->at = body;
		if (mode == MODE_TAKE && i < json_array_size(values))
			json_object_set_new_nocheck(shell->variables, name.s,
						    json_pack("[O]", json_array_get(values, i)));
		run_list(shell, json_array_size(values) ? mode : MODE_SKIM);
	} while (mode == MODE_TAKE && ++i < json_array_size(values) && !shell->draft->failed);
	expect(shell, opener, "done");
	json_decref(values);
}

static void run_while(struct shell *shell, const struct token *opener, enum mode mode)
{
	run_list(shell, mode);
	expect(shell, opener, "do");
	run_branch(shell, &(struct choice){ mode, opener->line }, run_list);
	expect(shell, opener, "done");
}

static void run_group(struct shell *shell, const struct token *opener, enum mode mode)
{
	run_list(shell, mode);
	expect(shell, opener, "}");
}

static void run_subshell(struct shell *shell, const struct token *opener, enum mode mode)
{
	struct shell outer = *shell;

	shell->variables = json_copy(outer.variables);
	run_list(shell, mode);
	expect(shell, opener, ")");
	json_decref(shell->variables);
	shell->variables = outer.variables;
	shell->left = outer.left;
}

static void define(struct shell *shell, const struct token *opener, enum mode mode)
{
	struct text name = text_of("%.*s", (int)shell->at->len, shell->at->text);
	json_t *body;

	take_kind(shell, TOKEN_WORD);
	if (take_kind(shell, TOKEN_OPEN))
		expect(shell, opener, ")");
	skip_breaks(shell);
	body = json_integer(shell->at - shell->tokens);
	if (mode != MODE_SKIM && !json_equal(json_object_get(shell->functions, name.s), body)) {
		json_object_set_nocheck(shell->functions, name.s, body);
		json_object_set_nocheck(shell->uncalled, name.s, body);
	}
	json_decref(body);
	run_command(shell, MODE_SKIM);
}

static const struct {
	const char *word;
	void (*run)(struct shell *shell, const struct token *opener, enum mode mode);
} compounds[] = {
	{ "if", run_if },	{ "case", run_case },	{ "for", run_for },
	{ "while", run_while }, { "until", run_while }, { "{", run_group },
	{ "function", define },
};

static bool run_compound(struct shell *shell, enum mode mode)
{
	const struct token *opener = shell->at;

	for (size_t i = 0; i < COUNT_OF(compounds); i++) {
		if (take_word(shell, compounds[i].word)) {
			compounds[i].run(shell, opener, mode);
			return true;
		}
	}
	if (take_kind(shell, TOKEN_OPEN))
		run_subshell(shell, opener, mode);
	else if (opener->kind == TOKEN_WORD && opener[1].kind == TOKEN_OPEN &&
		 opener[2].kind == TOKEN_CLOSE)
		define(shell, opener, mode);
	return shell->at != opener;
}

static void run_command(struct shell *shell, enum mode mode)
{
	if (++shell->depth > DRAFT_DEPTH_MAX)
		draft_fail(shell->draft, shell->at->line, "the script nests more than %d deep",
			   DRAFT_DEPTH_MAX);
	mode = shell->left ? untaken(mode) : mode;
	take_word(shell, "!");
	if (draft_step(shell->draft, shell->at->line) &&
	    (!run_compound(shell, mode) || shell->at->kind >= TOKEN_OUTPUT))
		shell_run_simple(shell, mode);
	shell->depth--;
}

static void run_pipeline(struct shell *shell, enum mode mode)
{
	run_command(shell, mode);
	while (!shell->draft->failed && take_kind(shell, TOKEN_PIPE)) {
		skip_breaks(shell);
		run_command(shell, mode);
	}
	free(shell->echoed);
	shell->echoed = NULL;
}

/* A command that sets something is assumed to succeed: its && branch runs, and its || does not. */
static void run_chain(struct shell *shell, enum mode mode)
{
	struct choice choice = { mode, shell->at->line };
	size_t before = shell->draft->changes;

	run_pipeline(shell, mode);
	while (!shell->draft->failed &&
	       (take_kind(shell, TOKEN_AND) || take_kind(shell, TOKEN_OR))) {
		bool both = shell->at[-1].kind == TOKEN_AND;

		skip_breaks(shell);
		choice.made = shell->draft->changes != before;
		if (choice.made && both)
			run_pipeline(shell, mode);
		else
			run_branch(shell, &choice, run_pipeline);
	}
}

static bool ends_list(const struct token *token)
{
	static const char *const words[] = {
		"then", "elif", "else", "fi", "do", "done", "esac", "}"
	};

	for (size_t i = 0; i < COUNT_OF(words); i++) {
		if (token_is(token, words[i]))
			return true;
	}
	return token->kind == TOKEN_END || token->kind == TOKEN_CLOSE ||
	       token->kind == TOKEN_ARM_END;
}

static void run_list(struct shell *shell, enum mode mode)
{
	for (skip_breaks(shell); !shell->draft->failed && !ends_list(shell->at); skip_breaks(shell))
		run_chain(shell, mode);
}

static void run_function(struct shell *shell, const json_t *body, enum mode mode)
{
	const struct token *caller = shell->at;

	shell->at = shell->tokens + json_integer_value(body);
	run_command(shell, mode);
	shell->at = caller;
}

bool shell_call(struct shell *shell, const char *name, json_t *arguments)
{
	const json_t *body = json_object_get(shell->functions, name);
	struct shell caller = *shell;

	if (!body)
		return false;
	json_object_del(shell->uncalled, name);
	shell->locals = json_object();
	shell->conditions_at_call = shell->conditions;
	shell_declare_local(shell, "@");
	json_object_set(shell->variables, "@", arguments);
	run_function(shell, body, MODE_TAKE);
	shell_restore(shell, shell->locals);
	json_decref(shell->locals);
	shell->locals = caller.locals;
	shell->conditions_at_call = caller.conditions_at_call;
	shell->left = shell->left == LEFT_SCRIPT ? LEFT_SCRIPT : LEFT_NOTHING;
	return true;
}

static void list_uncalled(struct shell *shell)
{
	json_t *uncalled = json_copy(shell->uncalled);
	const char *name;
	json_t *body;

	json_object_foreach(uncalled, name, body)
		run_function(shell, body, MODE_LIST);
	json_decref(uncalled);
}

void shell_run_script(struct shell *outer, const char *text, int line, json_t *arguments)
{
	struct shell shell = {
		.draft = outer->draft,
		.tokens = shell_tokens(outer->draft, text, line),
		.variables = outer->variables ? json_copy(outer->variables) : json_object(),
		.functions = json_object(),
		.uncalled = json_object(),
		.depth = outer->depth,
	};

	shell.at = shell.tokens;
	json_object_set(shell.variables, "@", arguments);
	run_list(&shell, MODE_TAKE);
	if (shell.at->kind != TOKEN_END)
		draft_fail(shell.draft, shell.at->line, "this '%s' closes nothing",
			   draft_quote(shell.at->text, shell.at->len).s);
	list_uncalled(&shell);
	json_decref(shell.variables);
	json_decref(shell.functions);
	json_decref(shell.uncalled);
	free(shell.tokens);
}

void read_script(struct draft *draft, const char *text, int line, const char *argument)
{
	json_t *arguments = json_array();

	if (argument)
		json_array_append_new(arguments, json_string_nocheck(argument));
	shell_run_script(&(struct shell){ .draft = draft }, text, line, arguments);
	json_decref(arguments);
}
