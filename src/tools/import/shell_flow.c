/* The shell's compound commands, which nest: lists, conditions, `case`, loops and functions. */
#include "tools/import/shell_choice.h"

#include <fnmatch.h>
#include <stdlib.h>

static void run_command(struct shell *shell, enum mode mode);
static void run_list(struct shell *shell, enum mode mode);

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

static json_t *take_patterns(struct shell *shell, const struct token *opener)
{
	json_t *patterns = json_array();

	take_kind(shell, TOKEN_OPEN);
	do {
		if (shell->at->kind == TOKEN_WORD)
			shell_expand(shell, shell->at++, false, patterns);
	} while (take_kind(shell, TOKEN_PIPE));
	expect(shell, opener, ")");
	return patterns;
}

static const char *word_at(const json_t *words, size_t index)
{
	return json_string_value(json_array_get(words, index));
}

static bool any_matches(const json_t *patterns, const char *subject)
{
	for (size_t i = 0; i < json_array_size(patterns); i++) {
		if (fnmatch(word_at(patterns, i), subject, 0) == 0)
			return true;
	}
	return false;
}

static bool has_arm(struct shell *shell)
{
	skip_breaks(shell);
	return !shell->draft->failed && shell->at->kind != TOKEN_END &&
	       !token_is(shell->at, "esac");
}

/* Passes over the arms, and returns the patterns of them all. */
static json_t *pass_arms(struct shell *shell, const struct token *opener, enum mode mode)
{
	json_t *all = json_array();

	while (has_arm(shell)) {
		json_t *patterns = take_patterns(shell, opener);

		json_array_extend(all, patterns);
		json_decref(patterns);
		run_list(shell, mode);
		take_kind(shell, TOKEN_ARM_END);
	}
	return all;
}

/* After ";&" the next arm runs too, and after ";;&" the next patterns are tried. */
static void run_known_arms(struct shell *shell, const struct token *opener, const char *subject)
{
	bool falls = false;
	bool done = false;

	shell->status = TRUTH_TRUE;
	while (has_arm(shell)) {
		json_t *patterns = take_patterns(shell, opener);
		bool runs = falls || (!done && any_matches(patterns, subject));
		const struct token *end;

		json_decref(patterns);
		run_list(shell, runs ? MODE_TAKE : MODE_SKIM);
		end = shell->at;
		if (!take_kind(shell, TOKEN_ARM_END) || !runs)
			continue;
		falls = end->text[1] == '&';
		done = end->len == 2;
	}
}

static struct text join(const json_t *words)
{
	struct text text = { 0 };

	for (size_t i = 0; i < json_array_size(words); i++) {
		text_separate(&text, " ");
		text_add(&text, "%s", word_at(words, i));
	}
	return text;
}

/* If the subject is a port, each arm is for the ports that its patterns name. */
static void run_unknown_arms(struct shell *shell, const struct token *opener, const char *subject,
			     const json_t *all)
{
	struct choice choice = { 0 };
	struct text passing = { 0 };
	bool exhaustive = false;
	bool others_pass = true;

	while (has_arm(shell)) {
		int line = shell->at->line;
		json_t *patterns = take_patterns(shell, opener);
		struct text ports = join(patterns);
		bool rest = strcmp(ports.s, "*") == 0;

		json_decref(patterns);
		choice.line = line;
		choice.ports = rest ? NULL : ports.s;
		tool_bind_port(shell->draft, subject, choice.ports);
		for (size_t i = 0; rest && i < json_array_size(all); i++)
			tool_filter_port(shell->draft, opener->line, subject, word_at(all, i));
		if (!choice_run(shell, &choice, run_list))
			others_pass &= !rest;
		else if (!rest)
			text_add(&passing, "%s%s", passing.len ? " " : "", ports.s);
		exhaustive |= rest;
		take_kind(shell, TOKEN_ARM_END);
	}
	tool_bind_port(shell->draft, subject, others_pass || !passing.len ? NULL : passing.s);
	for (size_t i = 0; others_pass && choice.left && i < json_array_size(all); i++)
		tool_filter_port(shell->draft, opener->line, subject, word_at(all, i));
	choice.ports = NULL;
	choice_end(shell, &choice, exhaustive);
	shell->status = TRUTH_UNKNOWN;
}

static void run_arms(struct shell *shell, const struct token *opener, const char *subject)
{
	const struct token *first = shell->at;
	json_t *all = pass_arms(shell, opener, MODE_SKIM);
	bool known = !strpbrk(subject, "\1*");
	bool patterns_known = true;

	for (size_t i = 0; i < json_array_size(all); i++) {
		patterns_known &= !strchr(word_at(all, i), UNKNOWN_BEGIN);
		if (!known && shell_is_boot_word(word_at(all, i)) != TRUTH_UNKNOWN) {
			known = shell_is_boot_word(word_at(all, i)) == TRUTH_TRUE;
			subject = known ? word_at(all, i) : "start";
		}
	}
	shell->at = shell->draft->failed ? shell->at : first;
	if (!strpbrk(subject, "\1*") && patterns_known)
		run_known_arms(shell, opener, subject);
	else
		run_unknown_arms(shell, opener, subject, all);
	json_decref(all);
}

static void run_case(struct shell *shell, const struct token *opener, enum mode mode)
{
	json_t *subject = json_array();

	if (shell->at->kind == TOKEN_WORD)
		shell_expand(shell, shell->at++, false, subject);
	skip_breaks(shell);
	expect(shell, opener, "in");
	if (json_array_size(subject) && mode == MODE_TAKE)
		run_arms(shell, opener, word_at(subject, 0));
	else
		json_decref(pass_arms(shell, opener, mode));
	expect(shell, opener, "esac");
	json_decref(subject);
}

/* Ends a `break` or `continue` that is meant for this loop. */
static void take_leaving(struct shell *shell, enum leaving way)
{
	if (shell->left == way && shell->levels == 1)
		shell->left = LEFT_NOTHING;
}

static void run_body(struct shell *shell, enum mode mode)
{
	size_t first = json_array_size(shell->deferred);

	shell->loops++;
	run_list(shell, mode);
	shell->loops--;
	if (mode != MODE_TAKE)
		return;
	take_leaving(shell, LEFT_BY_CONTINUE);
	choice_rejoin(shell, first, LEFT_BY_CONTINUE);
}

static bool goes_round(const struct shell *shell)
{
	return !shell->left && !shell->draft->failed;
}

static void end_loop(struct shell *shell, size_t first)
{
	take_leaving(shell, LEFT_BY_BREAK);
	shell->levels -= shell->left == LEFT_BY_BREAK || shell->left == LEFT_BY_CONTINUE;
	choice_rejoin(shell, first, LEFT_BY_BREAK);
}

static json_t *take_values(struct shell *shell, const struct token *opener)
{
	json_t *values = json_array();

	skip_breaks(shell);
	if (!take_word(shell, "in"))
		shell_expand(shell, &(struct token){ .line = opener->line, .text = "$@", .len = 2 },
			     true, values);
	while (shell->at->kind == TOKEN_WORD && !token_is(shell->at, "do"))
		shell_expand(shell, shell->at++, true, values);
	skip_breaks(shell);
	return values;
}

static void run_for(struct shell *shell, const struct token *opener, enum mode mode)
{
	struct text name = text_of("%.*s", (int)shell->at->len, shell->at->text);
	size_t first = json_array_size(shell->deferred);
	const struct token *body;
	json_t *values;
	size_t i = 0;

	take_kind(shell, TOKEN_WORD);
	values = take_values(shell, opener);
	if (mode == MODE_TAKE && name.s[0] == '(') {
		shell_forget_names(shell, opener->line, name.s, strcspn(name.s, ";"));
		draft_note(shell->draft, opener->line,
			   "this loop counts, and it is assumed to run at least once");
		json_decref(values);
		values = json_pack("[s]", "");
	}
	expect(shell, opener, "do");
	body = shell->at;
	if (mode == MODE_TAKE)
		shell->status = TRUTH_TRUE;
	do {
		shell->at = body;
		if (mode == MODE_TAKE && i < json_array_size(values))
			shell_set(shell, opener->line, name.s,
				  json_pack("[O]", json_array_get(values, i)), NULL);
		run_body(shell, json_array_size(values) ? mode : MODE_SKIM);
	} while (mode == MODE_TAKE && goes_round(shell) && ++i < json_array_size(values));
	if (mode == MODE_TAKE)
		end_loop(shell, first);
	expect(shell, opener, "done");
	json_decref(values);
}

/* False once the loop has ended. A round that changes no variable would only repeat itself. */
static bool run_round(struct shell *shell, const struct token *opener, enum mode mode,
		      enum truth *status)
{
	json_t *before = json_copy(mode == MODE_TAKE ? shell->variables : NULL);
	struct choice choice = { opener->line };
	bool again = false;
	enum truth holds;

	shell->draft->steps += json_object_size(before);
	run_list(shell, mode);
	holds = token_is(opener, "until") ? truth_not(shell->status) : shell->status;
	expect(shell, opener, "do");
	if (mode != MODE_TAKE || shell->left || holds == TRUTH_FALSE) {
		run_list(shell, mode == MODE_TAKE ? MODE_SKIM : mode);
	} else if (holds == TRUTH_UNKNOWN) {
		choice_run(shell, &choice, run_body);
		choice_end(shell, &choice, false);
		*status = TRUTH_UNKNOWN;
	} else {
		run_body(shell, mode);
		*status = shell->status;
		again = goes_round(shell) && !json_equal(before, shell->variables);
	}
	json_decref(before);
	return again;
}

static void run_while(struct shell *shell, const struct token *opener, enum mode mode)
{
	size_t first = json_array_size(shell->deferred);
	const struct token *condition = shell->at;
	enum truth status = TRUTH_TRUE;

	while (run_round(shell, opener, mode, &status))
		shell->at = condition;
	if (mode == MODE_TAKE) {
		shell->status = status;
		end_loop(shell, first);
	}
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

static void run_list(struct shell *shell, enum mode mode)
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

static bool call(struct shell *shell, const char *name, json_t *arguments)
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

static void run_script(struct shell *outer, const char *text, int line, json_t *arguments)
{
	struct shell shell = {
		.draft = outer->draft,
		.run_script = run_script,
		.call = call,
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
	run_script(&(struct shell){ .draft = draft }, text, line, arguments);
	json_decref(arguments);
}
