/* The shell's lists, conditions and functions. */
#include "tools/import/shell_flow.h"

#include <stdlib.h>

static void run_command(struct shell *shell, enum mode mode);

void expect(struct shell *shell, const struct token *opener, const char *word)
{
	if (*word == ')' ? !take_kind(shell, TOKEN_CLOSE) : !take_word(shell, word))
		draft_fail(shell->draft, opener->line, "this '%s' has no '%s'",
			   draft_quote(opener->text, opener->len).s, word);
}

/* `holds` is what is known of the branch's own condition. True if no later branch can be taken. */
static bool run_branch(struct shell *shell, struct choice *choice, enum truth holds)
{
	if (holds == TRUTH_FALSE)
		run_list(shell, MODE_SKIM);
	else if (holds == TRUTH_TRUE && !choice->outcomes)
		run_list(shell, MODE_TAKE);
	else
		choice_run(shell, choice, run_list);
	return holds == TRUTH_TRUE;
}

static void run_if(struct shell *shell, const struct token *opener, enum mode mode)
{
	struct choice choice = { 0 };
	bool last = false;

	while (!last && !shell->draft->failed) {
		bool taking = mode == MODE_TAKE;

		choice.line = shell->at[-1].line;
		last = token_is(shell->at - 1, "else");
		if (!last) {
			run_list(shell, mode);
			expect(shell, opener, "then");
		}
		if (!taking)
			run_list(shell, mode);
		else if (run_branch(shell, &choice,
				    last || shell->left ? TRUTH_TRUE : shell->status))
			mode = MODE_SKIM;
		else
			shell->status = TRUTH_TRUE;
		last = last || !(take_word(shell, "elif") || take_word(shell, "else"));
	}
	shell->status = choice.outcomes ? TRUTH_UNKNOWN : shell->status;
	choice_end(shell, &choice, mode == MODE_SKIM);
	expect(shell, opener, "fi");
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
	shell->loops = 0;
	run_list(shell, mode);
	shell->loops = outer.loops;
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
	shell->status = mode == MODE_TAKE ? TRUTH_TRUE : shell->status;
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
	if (shell->left && mode == MODE_TAKE)
		mode = shell->left == LEFT_SCRIPT ? MODE_LIST : MODE_SKIM;
	if (draft_step(shell->draft, shell->at->line) && !run_compound(shell, mode)) {
		shell_run_simple(shell, mode);
	} else if (shell->at->kind >= TOKEN_OUTPUT) {
		enum truth status = shell->status;

		shell_run_simple(shell, mode);
		shell->status = status;
	}
	shell->depth--;
}

/* Only the | or & behind a command shows that it ran in a subshell. Then its assignments are
 * undone. */
static void run_perhaps_apart(struct shell *shell, enum mode mode, bool piped)
{
	struct shell outer = *shell;

	shell->journal = json_object();
	run_command(shell, mode);
	if (piped || shell->at->kind == TOKEN_PIPE ||
	    (shell->at->kind == TOKEN_BREAK && *shell->at->text == '&')) {
		shell_restore(shell, shell->journal);
		shell->left = outer.left;
	} else if (outer.journal) {
		json_object_update_missing(outer.journal, shell->journal);
	}
	json_decref(shell->journal);
	shell->journal = outer.journal;
}

static void run_pipeline(struct shell *shell, enum mode mode)
{
	bool negated = take_word(shell, "!");

	run_perhaps_apart(shell, mode, false);
	while (!shell->draft->failed && take_kind(shell, TOKEN_PIPE)) {
		skip_breaks(shell);
		run_perhaps_apart(shell, mode, true);
	}
	if (negated && mode == MODE_TAKE && !shell->left)
		shell->status = truth_not(shell->status);
	free(shell->echoed);
	shell->echoed = NULL;
}

static void run_links(struct shell *shell, enum mode mode, enum token_kind only);

/* The status after which the link that is next runs its command. */
static enum truth status_to_go_on(const struct shell *shell)
{
	return shell->at->kind == TOKEN_AND ? TRUTH_TRUE : TRUTH_FALSE;
}

static void run_assumed_links(struct shell *shell, enum mode mode)
{
	shell->status = status_to_go_on(shell);
	if (++shell->depth > DRAFT_DEPTH_MAX)
		draft_fail(shell->draft, shell->at->line, "the script nests more than %d deep",
			   DRAFT_DEPTH_MAX);
	run_links(shell, mode, shell->at->kind);
	shell->depth--;
}

/* Runs the && and || that follow a command; with `only`, just while they are of that kind. */
static void run_links(struct shell *shell, enum mode mode, enum token_kind only)
{
	struct choice choice = { shell->at->line };

	while (!shell->draft->failed &&
	       (only ? shell->at->kind == only
		     : shell->at->kind == TOKEN_AND || shell->at->kind == TOKEN_OR)) {
		enum truth wanted = status_to_go_on(shell);

		if (mode != MODE_TAKE || shell->left || shell->status != TRUTH_UNKNOWN) {
			shell->at++;
			skip_breaks(shell);
			run_pipeline(shell, mode == MODE_TAKE && shell->status != wanted ? MODE_SKIM
											 : mode);
		} else if (!choice_run(shell, &choice, run_assumed_links)) {
			shell->status = truth_not(wanted);
		} else if (shell->status == wanted) {
			shell->status = TRUTH_UNKNOWN;
		}
	}
	choice_end(shell, &choice, false);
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

void run_list(struct shell *shell, enum mode mode)
{
	for (skip_breaks(shell); !shell->draft->failed && !ends_list(shell->at);
	     skip_breaks(shell)) {
		run_pipeline(shell, mode);
		run_links(shell, mode, TOKEN_END);
	}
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
	size_t first = json_array_size(shell->deferred);
	struct shell caller = *shell;

	if (!body)
		return false;
	json_object_del(shell->uncalled, name);
	shell->locals = json_object();
	shell->loops = 0;
	shell_declare_local(shell, "@");
	json_object_set(shell->variables, "@", arguments);
	run_function(shell, body, MODE_TAKE);
	shell->left = shell->left == LEFT_SCRIPT ? LEFT_SCRIPT : LEFT_NOTHING;
	choice_rejoin(shell, first, LEFT_FUNCTION);
	shell_restore(shell, shell->locals);
	json_decref(shell->locals);
	shell->locals = caller.locals;
	shell->loops = caller.loops;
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
		.deferred = json_array(),
		.depth = outer->depth,
	};

	shell.at = shell.tokens;
	json_object_set(shell.variables, "@", arguments);
	run_list(&shell, MODE_TAKE);
	if (shell.at->kind != TOKEN_END)
		draft_fail(shell.draft, shell.at->line, "this '%s' closes nothing",
			   draft_quote(shell.at->text, shell.at->len).s);
	outer->status = shell.status;
	list_uncalled(&shell);
	json_decref(shell.variables);
	json_decref(shell.functions);
	json_decref(shell.uncalled);
	json_decref(shell.deferred);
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
