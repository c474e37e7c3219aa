/* The shell's compound commands, which nest: lists, conditions, `case`, loops and functions. */
#include "tools/import/shell.h"

#include <fnmatch.h>
#include <stdlib.h>

typedef void runner(struct shell *shell, enum mode mode);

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

static bool goes_deeper(struct shell *shell)
{
	if (++shell->depth > DRAFT_DEPTH_MAX)
		draft_fail(shell->draft, shell->at->line, "the script nests more than %d deep",
			   DRAFT_DEPTH_MAX);
	return draft_step(shell->draft, shell->at->line);
}

static enum truth run_condition(struct shell *shell, enum mode mode)
{
	shell->tested++;
	run_list(shell, mode);
	shell->tested--;
	return shell->status;
}

/* An `elif` is an `if` within the other branch. */
static void run_if(struct shell *shell, const struct token *opener, enum mode mode)
{
	int line = shell->at[-1].line;
	enum truth holds = run_condition(shell, mode);
	struct branch branch = branch_begin(shell, line, holds, mode);
	enum truth status;

	expect(shell, opener, "then");
	run_list(shell, branch.mode);
	branch_end(shell, branch, TRUTH_TRUE);
	if (holds == TRUTH_FALSE && mode == MODE_TAKE && !shell->left)
		shell->status = TRUTH_TRUE;
	if (take_word(shell, "fi"))
		return;
	status = shell->status;
	branch = branch_begin(shell, line, truth_not(holds), mode);
	if (take_word(shell, "elif") && goes_deeper(shell)) {
		run_if(shell, opener, branch.mode);
		shell->depth--;
	} else {
		if (take_word(shell, "else"))
			run_list(shell, branch.mode);
		expect(shell, opener, "fi");
	}
	branch_end(shell, branch, status);
}

/* Appends an arm's patterns. False if there is no further arm. */
static bool take_arm(struct shell *shell, const struct token *opener, json_t *patterns)
{
	skip_breaks(shell);
	if (shell->draft->failed || shell->at->kind == TOKEN_END || token_is(shell->at, "esac"))
		return false;
	take_kind(shell, TOKEN_OPEN);
	do {
		if (shell->at->kind == TOKEN_WORD)
			shell_expand(shell, shell->at++, false, patterns);
	} while (take_kind(shell, TOKEN_PIPE));
	expect(shell, opener, ")");
	return true;
}

/* A dispatcher script is called once for each port, so an arm is for the ports that it names. */
static void run_arms(struct shell *shell, const struct token *opener, const char *subject)
{
	enum truth remains = TRUTH_TRUE; /* whether no arm has been taken so far */
	json_t *patterns = json_array();

	shell->status = TRUTH_TRUE;
	for (; take_arm(shell, opener, patterns); json_array_clear(patterns)) {
		enum truth holds = TRUTH_FALSE;
		enum truth status = shell->status;
		struct text ports = { 0 };
		struct branch branch;

		for (size_t i = 0; i < json_array_size(patterns); i++) {
			holds = truth_or(holds, shell_matches(subject, word_at(patterns, i), true));
			text_add(&ports, " %s ", word_at(patterns, i));
		}
		shell->asked = true;
		shell->about = draft_plain(subject, SIZE_MAX);
		branch = branch_begin(shell, opener->line, truth_and(remains, holds), MODE_TAKE);
		if (branch.before && shell_is_argument(subject))
			shell->draft->conditions[branch.index].ports = ports;
		run_list(shell, branch.mode);
		branch_end(shell, branch, status);
		remains = truth_and(remains, truth_not(holds));
		if (take_kind(shell, TOKEN_ARM_END) && branch.mode == MODE_TAKE &&
		    memchr(shell->at[-1].text, '&', shell->at[-1].len))
			draft_refuse(shell->draft, shell->at[-1].line,
				     "an arm that goes on into the next is not followed");
	}
	json_decref(patterns);
}

/* The first word is the subject, and the rest are the patterns of all the arms. */
static const char *subject_at_boot(const json_t *words)
{
	const char *subject = word_at(words, 0);

	for (size_t i = 1; i < json_array_size(words) && shell_is_argument(subject); i++) {
		if (shell_is_boot_word(word_at(words, i)) == TRUTH_TRUE)
			return word_at(words, i);
	}
	return subject;
}

static void run_case(struct shell *shell, const struct token *opener, enum mode mode)
{
	json_t *words = json_array();
	const struct token *first;

	if (shell->at->kind == TOKEN_WORD)
		shell_expand(shell, shell->at++, false, words);
	skip_breaks(shell);
	expect(shell, opener, "in");
	for (first = shell->at; take_arm(shell, opener, words); take_kind(shell, TOKEN_ARM_END))
		run_list(shell, MODE_SKIM);
	if (mode == MODE_TAKE && !shell->draft->failed) {
		shell->at = first;
		run_arms(shell, opener, subject_at_boot(words));
	}
	expect(shell, opener, "esac");
	json_decref(words);
}

/* One round of a loop. If it is not sure to run, it stands for all the loop's rounds alike. */
static void run_body(struct shell *shell, int line, enum truth holds, enum mode mode)
{
	struct branch branch = branch_begin(shell, line, holds, mode);
	size_t first = shell->draft->condition_count;

	if (branch.before)
		shell->draft->conditions[branch.index].id = 0;
	shell->loops++;
	run_list(shell, branch.mode);
	shell->loops--;
	branch_rejoin(shell, first, branch.mode == MODE_TAKE ? LEFT_BY_CONTINUE : LEFT_NOTHING);
	branch_end(shell, branch, TRUTH_TRUE);
}

static bool is_running(const struct shell *shell, enum mode mode)
{
	return mode == MODE_TAKE && !shell->left && !shell->draft->failed;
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

/* A word that is not known stands for any number of rounds. Two show whether they differ. */
static void run_rounds(struct shell *shell, int line, const char *word)
{
	const struct token *body = shell->at;
	enum truth holds = strstr(word, "/sys/") ? TRUTH_LIKELY : TRUTH_UNKNOWN;

	for (int round = is_known(word); round < 2; round++) {
		shell->at = body;
		shell->about = draft_plain(word, SIZE_MAX);
		run_body(shell, line, is_known(word) ? TRUTH_TRUE : holds, MODE_TAKE);
	}
}

static void run_for(struct shell *shell, const struct token *opener, enum mode mode)
{
	const struct token *head = shell->at;
	const char *start = head->text + strspn(head->text, "( ");
	struct text name = text_of("%.*s", (int)shell_name_length(start), start);
	size_t first = shell->draft->condition_count;
	const struct token *body;
	json_t *values;

	take_kind(shell, TOKEN_WORD);
	values = take_values(shell, opener);
	if (start != head->text) {
		json_decref(values);
		values = shell_unknown_value(name.s);
	}
	expect(shell, opener, "do");
	body = shell->at;
	run_list(shell, MODE_SKIM);
	shell->status = mode == MODE_TAKE ? TRUTH_TRUE : shell->status;
	for (size_t i = 0; i < json_array_size(values) && is_running(shell, mode); i++) {
		shell->at = body;
		shell_set(shell, opener->line, name.s, json_pack("[O]", json_array_get(values, i)),
			  NULL);
		run_rounds(shell, opener->line, word_at(values, i));
	}
	branch_rejoin(shell, first, mode == MODE_TAKE ? LEFT_BY_BREAK : LEFT_NOTHING);
	expect(shell, opener, "done");
	json_decref(values);
}

/* A round that changes no variable would only repeat itself. */
static void run_while(struct shell *shell, const struct token *opener, enum mode mode)
{
	size_t first = shell->draft->condition_count;
	const struct token *condition = shell->at;
	enum truth status = mode == MODE_TAKE ? TRUTH_TRUE : shell->status;

	for (bool again = true; again;) {
		json_t *before = json_copy(mode == MODE_TAKE ? shell->variables : NULL);
		enum truth holds;

		shell->draft->steps += json_object_size(before);
		shell->at = condition;
		holds = run_condition(shell, mode);
		holds = token_is(opener, "until") ? truth_not(holds) : holds;
		expect(shell, opener, "do");
		run_body(shell, opener->line, holds == TRUTH_LIKELY ? TRUTH_UNKNOWN : holds, mode);
		status = shell->status = holds == TRUTH_FALSE ? status : shell->status;
		again = holds != TRUTH_FALSE && is_running(shell, mode) &&
			!json_equal(before, shell->variables);
		if (!again && holds == TRUTH_TRUE && is_running(shell, mode) &&
		    shell->draft->condition_count == first)
			shell->left = LEFT_SCRIPT; /* the loop never ends */
		json_decref(before);
	}
	branch_rejoin(shell, first, mode == MODE_TAKE ? LEFT_BY_BREAK : LEFT_NOTHING);
	expect(shell, opener, "done");
}

static void run_group(struct shell *shell, const struct token *opener, enum mode mode)
{
	run_list(shell, mode);
	expect(shell, opener, "}");
}

/* What `run` assigns, and its `exit`, end with it. */
static void run_apart(struct shell *shell, enum mode mode, runner *run)
{
	size_t first = shell->draft->condition_count;
	struct shell outer = *shell;

	shell->variables = mode == MODE_TAKE ? json_copy(outer.variables) : json_object();
	shell->draft->steps += json_object_size(shell->variables);
	shell->loops = 0;
	run(shell, mode);
	branch_rejoin(shell, first, LEFT_SCRIPT);
	json_decref(shell->variables);
	shell->variables = outer.variables;
	shell->loops = outer.loops;
	shell->left = outer.left;
}

/* The token behind what `run` would read, which says how that runs. */
static const struct token *look_behind(struct shell *shell, runner *run)
{
	const struct token *start = shell->at;
	const struct token *behind;

	run(shell, MODE_SKIM);
	behind = shell->at;
	shell->at = shell->draft->failed ? behind : start;
	return behind;
}

static void define(struct shell *shell, const struct token *opener, enum mode mode)
{
	struct text name = text_of("%.*s", (int)shell->at->len, shell->at->text);

	take_kind(shell, TOKEN_WORD);
	if (take_kind(shell, TOKEN_OPEN))
		expect(shell, opener, ")");
	skip_breaks(shell);
	if (mode == MODE_TAKE) {
		const char *body = shell->at->text;
		size_t len = (size_t)(look_behind(shell, run_command)->text - body);

		if (shell->branches &&
		    (json_object_get(shell->functions, name.s) || tool_mentions_setting(body, len)))
			draft_refuse(shell->draft, opener->line,
				     "whether this function is defined is only known when the "
				     "script runs");
		json_object_set_new_nocheck(shell->functions, name.s,
					    json_integer(shell->at - shell->tokens));
		shell->status = TRUTH_TRUE;
	}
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
	if (take_kind(shell, TOKEN_OPEN)) {
		run_apart(shell, mode, run_list);
		expect(shell, opener, ")");
	} else if (opener->kind == TOKEN_WORD && opener[1].kind == TOKEN_OPEN &&
		   opener[2].kind == TOKEN_CLOSE) {
		define(shell, opener, mode);
	}
	return shell->at != opener;
}

static void run_command(struct shell *shell, enum mode mode)
{
	mode = shell->left ? MODE_SKIM : mode;
	shell->skimming = mode == MODE_SKIM;
	if (goes_deeper(shell) && !run_compound(shell, mode)) {
		shell_run_simple(shell, mode);
	} else if (shell->at->kind >= TOKEN_OUTPUT) {
		enum truth status = shell->status;

		shell_run_simple(shell, mode);
		shell->status = status;
	}
	shell->depth--;
}

static bool is_link(const struct token *token)
{
	return token->kind == TOKEN_AND || token->kind == TOKEN_OR;
}

static void run_stages(struct shell *shell, enum mode mode)
{
	bool piped = mode == MODE_TAKE && look_behind(shell, run_command)->kind == TOKEN_PIPE;
	enum truth worst = TRUTH_TRUE;

	do {
		skip_breaks(shell);
		if (piped)
			run_apart(shell, mode, run_command);
		else
			run_command(shell, mode);
		worst = truth_and(worst, shell->status);
	} while (!shell->draft->failed && take_kind(shell, TOKEN_PIPE));
	if (piped && json_object_get(shell->variables, OPTION_PIPEFAIL))
		shell->status = worst;
}

/* `set -e` passes over a tested status, and over a compound command, whose parts it has judged. */
static void run_pipeline(struct shell *shell, enum mode mode)
{
	const struct token *start = shell->at;
	bool negated = take_word(shell, "!");
	bool tested =
		is_running(shell, mode) && (negated || is_link(look_behind(shell, run_stages)));

	shell->tested += tested;
	run_stages(shell, shell->left ? MODE_SKIM : mode);
	shell->tested -= tested;
	if (!is_running(shell, mode))
		return;
	if (negated)
		shell->status = truth_not(shell->status);
	if (!tested && !shell->tested && json_object_get(shell->variables, OPTION_ERREXIT) &&
	    !among(" if case for while until { ", text_of("%.*s", (int)start->len, start->text).s))
		branch_errexit(shell, start->line);
	free(shell->echoed);
	shell->echoed = NULL;
}

static void run_links(struct shell *shell, enum mode mode)
{
	if (mode == MODE_TAKE) {
		shell->about = (struct text){ 0 };
		shell->asked = false;
	}
	run_pipeline(shell, mode);
	while (!shell->draft->failed && is_link(shell->at)) {
		/* "a || b" is the negative of "!a && !b". */
		int sign = shell->at->kind == TOKEN_AND ? 1 : -1;
		enum truth holds = (enum truth)(sign * shell->status);
		struct branch branch = branch_begin(shell, shell->at++->line, holds, mode);
		enum truth own;
		struct text about;

		skip_breaks(shell);
		run_pipeline(shell, branch.mode);
		own = shell->left ? TRUTH_FALSE : (enum truth)(sign * shell->status);
		about = shell->about;
		branch_end(shell, branch, TRUTH_UNKNOWN);
		shell->about = about;
		if (branch.before)
			shell->status = (enum truth)(sign * truth_and(holds, own));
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
	for (skip_breaks(shell); !shell->draft->failed && !ends_list(shell->at);
	     skip_breaks(shell)) {
		if (is_running(shell, mode) && *look_behind(shell, run_links)->text == '&') {
			run_apart(shell, mode, run_links);
			shell->status = TRUTH_TRUE;
		} else {
			run_links(shell, mode);
		}
	}
}

static bool call(struct shell *shell, const char *name, json_t *arguments)
{
	size_t first = shell->draft->condition_count;
	const struct shell *owner = shell;
	struct shell caller = *shell;

	while (owner && !json_object_get(owner->functions, name))
		owner = owner->outer;
	if (!owner)
		return false;
	shell->tokens = owner->tokens;
	shell->functions = owner->functions;
	shell->at = owner->tokens + json_integer_value(json_object_get(owner->functions, name));
	shell->locals = json_object();
	shell->loops = 0;
	shell_declare_local(shell, "@");
	json_object_set(shell->variables, "@", arguments);
	run_command(shell, MODE_TAKE);
	branch_rejoin(shell, first, LEFT_FUNCTION);
	shell_restore(shell, shell->locals);
	json_decref(shell->locals);
	shell->tokens = caller.tokens;
	shell->functions = caller.functions;
	shell->at = caller.at;
	shell->locals = caller.locals;
	shell->loops = caller.loops;
	return true;
}

/* Only `eval` runs a script on the caller's own variables, and then its `exit` counts there. */
static void run_script(struct shell *outer, const char *text, int line, json_t *variables)
{
	size_t first = outer->draft->condition_count;
	bool is_eval = variables == outer->variables;
	struct shell shell = *outer;

	shell.outer = outer;
	shell.tokens = shell_tokens(outer->draft, text, line);
	shell.variables = variables;
	shell.functions = json_object();
	shell.echoed = NULL;
	shell.locals = is_eval ? outer->locals : NULL;
	shell.at = shell.tokens;
	shell_take_first_line(&shell, text, line);
	run_list(&shell, MODE_TAKE);
	if (shell.at->kind != TOKEN_END)
		draft_fail(shell.draft, shell.at->line, "this '%s' closes nothing",
			   draft_quote(shell.at->text, shell.at->len).s);
	if (!is_eval)
		branch_rejoin(&shell, first, LEFT_SCRIPT);
	outer->left = shell.left;
	outer->status = shell.status;
	outer->asked |= shell.asked;
	free(shell.echoed);
	json_decref(shell.variables);
	json_decref(shell.functions);
	free(shell.tokens);
}

void read_script(struct draft *draft, const char *text, int line, const char *argument)
{
	run_script(&(struct shell){ draft, .run_script = run_script, .call = call }, text, line,
		   json_pack("{s[o*] s[s] s[s]}", "@",
			     argument ? json_string_nocheck(argument) : NULL, "EUID", "0", "UID",
			     "0"));
}
