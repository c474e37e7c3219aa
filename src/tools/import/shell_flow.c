/* The shell's compound commands, which nest: lists, conditions, `case`, loops and functions. */
#include "tools/import/shell.h"

#include <stdlib.h>

typedef void runner(struct shell *shell);

static void run_command(struct shell *shell);
static void run_list(struct shell *shell);

/* Passes the next token if it is in the list. */
static bool take(struct shell *shell, const char *list)
{
	bool found = token_among(shell->at, list);

	shell->at += found;
	return found;
}

static void skip_breaks(struct shell *shell)
{
	while (take(shell, " \n ; & "))
		continue;
}

static void expect(struct shell *shell, const struct token *opener, const char *word)
{
	if (!take(shell, text_of(" %s ", word).s))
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

static bool is_running(const struct shell *shell)
{
	return !shell->left && !shell->draft->failed;
}

/* Passes over what `run` reads. */
static void skim(struct shell *shell, runner *run)
{
	struct branch branch = branch_begin(shell, shell->at->line, TRUTH_FALSE);

	run(shell);
	branch_end(shell, branch, branch.status);
}

static enum truth run_condition(struct shell *shell)
{
	shell->tested++;
	run_list(shell);
	shell->tested--;
	return shell->status;
}

/* An `elif` is an `if` within the other branch. */
static void run_if(struct shell *shell, const struct token *opener)
{
	int line = shell->at[-1].line;
	enum truth holds = run_condition(shell);
	struct branch branch = branch_begin(shell, line, holds);

	expect(shell, opener, "then");
	run_list(shell);
	branch_end(shell, branch, TRUTH_TRUE);
	if (take(shell, " fi "))
		return;
	branch = branch_begin(shell, line, truth_not(holds));
	shell->status = TRUTH_FALSE;
	if (take(shell, " elif ") && goes_deeper(shell)) {
		run_if(shell, opener);
		shell->depth--;
	} else {
		if (take(shell, " else "))
			run_list(shell);
		expect(shell, opener, "fi");
	}
	branch_end(shell, branch, branch.status);
}

/* Appends an arm's patterns. False if there is no further arm. */
static bool take_arm(struct shell *shell, const struct token *opener, json_t *patterns)
{
	skip_breaks(shell);
	if (shell->draft->failed || shell->at->kind == TOKEN_END ||
	    token_among(shell->at, " esac "))
		return false;
	take(shell, " ( ");
	do {
		if (shell->at->kind == TOKEN_WORD)
			shell_expand(shell, shell->at++, false, patterns);
	} while (take(shell, " | "));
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
		struct text ports = { 0 };
		struct branch branch;

		for (size_t i = 0; i < json_array_size(patterns); i++) {
			holds = truth_or(holds, shell_matches(subject, word_at(patterns, i), true));
			text_add(&ports, " %s ", word_at(patterns, i));
		}
		shell->asked = true;
		shell->about = draft_plain(subject, SIZE_MAX);
		branch = branch_begin(shell, opener->line, truth_and(remains, holds));
		if (branch.before && shell_is_argument(subject))
			shell->draft->conditions[branch.index].ports = ports;
		run_list(shell);
		if (!take(shell, " ;; ") && take(shell, " ;& ;;& ") && shell->left != SKIMMING)
			draft_refuse(shell->draft, shell->at[-1].line,
				     "an arm that goes on into the next is not followed");
		branch_end(shell, branch, branch.status);
		remains = truth_and(remains, truth_not(holds));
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

static void run_case(struct shell *shell, const struct token *opener)
{
	json_t *words = json_array();
	const struct token *first;

	if (shell->at->kind == TOKEN_WORD)
		shell_expand(shell, shell->at++, false, words);
	skip_breaks(shell);
	expect(shell, opener, "in");
	for (first = shell->at; take_arm(shell, opener, words); take(shell, " ;; ;& ;;& "))
		skim(shell, run_list);
	if (is_running(shell)) {
		shell->at = first;
		run_arms(shell, opener, subject_at_boot(words));
	}
	expect(shell, opener, "esac");
	json_decref(words);
}

/* One round of a loop. If it is not sure to run, it stands for all the loop's rounds alike. */
static void run_body(struct shell *shell, int line, enum truth holds)
{
	struct branch branch = branch_begin(shell, line, holds);
	size_t first = shell->draft->condition_count;

	if (branch.before)
		shell->draft->conditions[branch.index].id = 0;
	shell->loops++;
	run_list(shell);
	shell->loops--;
	branch_rejoin(shell, first, LEFT_BY_CONTINUE);
	branch_end(shell, branch, TRUTH_TRUE);
}

/* The head of `for ((i = 0; ...))` gives its first variable one word that is not known. */
static json_t *take_values(struct shell *shell, const struct token *head, const char *name)
{
	json_t *values = *head->text == '(' ? shell_unknown_value(name, false) : json_array();

	skip_breaks(shell);
	if (*head->text == '(' && is_running(shell))
		shell_expand_arithmetic(shell, head->line, head->text, head->len);
	else if (!take(shell, " in "))
		shell_expand(shell, &(struct token){ .line = head->line, .text = "$@", .len = 2 },
			     true, values);
	while (shell->at->kind == TOKEN_WORD && !token_among(shell->at, " do "))
		shell_expand(shell, shell->at++, true, values);
	skip_breaks(shell);
	return values;
}

static void run_for(struct shell *shell, const struct token *opener)
{
	const struct token *head = shell->at;
	const char *start = head->text + strspn(head->text, "( ");
	struct text name = text_of("%.*s", (int)shell_name_length(start), start);
	size_t first = shell->draft->condition_count;
	const struct token *body;
	json_t *values;

	shell->at += shell->at->kind == TOKEN_WORD;
	values = take_values(shell, head, name.s);
	expect(shell, opener, "do");
	body = shell->at;
	skim(shell, run_list);
	shell->status = TRUTH_TRUE;
	for (size_t i = 0; i < json_array_size(values) && is_running(shell); i++) {
		const char *word = word_at(values, i);
		enum truth holds = strstr(word, "/sys/") ? TRUTH_LIKELY : TRUTH_UNKNOWN;

		shell_set(shell, opener->line, name.s, json_pack("[O]", json_array_get(values, i)),
			  NULL);
		/* An unknown word stands for any number of rounds. Two show if they differ. */
		for (int round = is_known(word); round < 2; round++) {
			shell->at = body;
			shell->about = draft_plain(word, SIZE_MAX);
			run_body(shell, opener->line, is_known(word) ? TRUTH_TRUE : holds);
		}
	}
	branch_rejoin(shell, first, LEFT_BY_BREAK);
	expect(shell, opener, "done");
	json_decref(values);
}

/* A round that changes no variable would only repeat itself. */
static void run_while(struct shell *shell, const struct token *opener)
{
	size_t first = shell->draft->condition_count;
	const struct token *condition = shell->at;
	enum truth status = TRUTH_TRUE;

	for (bool again = true; again;) {
		json_t *before = json_copy(shell->left ? NULL : shell->variables);
		enum truth holds;

		shell->draft->steps += json_object_size(before);
		shell->at = condition;
		holds = run_condition(shell);
		holds = token_among(opener, " until ") ? truth_not(holds) : holds;
		expect(shell, opener, "do");
		run_body(shell, opener->line, holds == TRUTH_LIKELY ? TRUTH_UNKNOWN : holds);
		status = shell->status = holds == TRUTH_FALSE ? status : shell->status;
		again = holds != TRUTH_FALSE && is_running(shell) &&
			!json_equal(before, shell->variables);
		if (!again && holds == TRUTH_TRUE && is_running(shell) &&
		    shell->draft->condition_count == first)
			shell->left = LEFT_SCRIPT; /* the loop never ends */
		json_decref(before);
	}
	branch_rejoin(shell, first, LEFT_BY_BREAK);
	expect(shell, opener, "done");
}

/* What `run` assigns, and its `exit`, end with it. */
static void run_apart(struct shell *shell, runner *run)
{
	size_t first = shell->draft->condition_count;
	struct shell outer = *shell;

	shell->variables = shell->left ? json_object() : json_copy(outer.variables);
	shell->draft->steps += json_object_size(shell->variables);
	shell->loops = 0;
	run(shell);
	branch_rejoin(shell, first, LEFT_SCRIPT);
	json_decref(shell->variables);
	shell->variables = outer.variables;
	shell->loops = outer.loops;
	shell->left = outer.left;
}

static void run_group(struct shell *shell, const struct token *opener)
{
	if (*opener->text == '(')
		run_apart(shell, run_list);
	else
		run_list(shell);
	expect(shell, opener, *opener->text == '(' ? ")" : "}");
}

/* Whether what `run` would read is going to run, and has one of these operators behind it. */
static bool stands_behind(struct shell *shell, runner *run, const char *operators)
{
	struct shell ahead = *shell;

	if (!is_running(shell))
		return false;
	ahead.left = SKIMMING;
	run(&ahead);
	return token_among(ahead.at, operators);
}

/* A function is kept as a variable is, so that it ends with a subshell and may be unknown. */
static void define(struct shell *shell, const struct token *opener)
{
	struct text key = text_of(FUNCTION_KEY "%.*s", (int)shell->at->len, shell->at->text);
	const struct token *body;
	size_t len;

	if (is_running(shell) && token_among(shell->at, shell->draft->trapped.s))
		draft_refuse(shell->draft, opener->line,
			     "a trap further up calls this function, which is not followed");
	shell->at += shell->at->kind == TOKEN_WORD;
	if (take(shell, " ( "))
		expect(shell, opener, ")");
	skip_breaks(shell);
	body = shell->at;
	skim(shell, run_command);
	len = (size_t)(shell->at->text - body->text);
	shell->draft->steps += len / TEXT_SIZE;
	if (is_running(shell))
		shell_set(shell, opener->line, key.s,
			  json_pack("[oi]", json_stringn_nocheck(body->text, len), body->line),
			  NULL);
	shell->status = TRUTH_TRUE;
}

static const struct {
	const char *openers;
	void (*run)(struct shell *shell, const struct token *opener);
} compounds[] = {
	{ " if ", run_if },	{ " case ", run_case },
	{ " for ", run_for },	{ " while until ", run_while },
	{ " { ( ", run_group }, { " function ", define },
};

static bool run_compound(struct shell *shell)
{
	const struct token *opener = shell->at;

	for (size_t i = 0; i < COUNT_OF(compounds) && shell->at == opener; i++) {
		if (take(shell, compounds[i].openers))
			compounds[i].run(shell, opener);
	}
	if (shell->at == opener && opener->kind == TOKEN_WORD && token_among(opener + 1, " ( ") &&
	    token_among(opener + 2, " ) "))
		define(shell, opener);
	return shell->at != opener;
}

static void run_command(struct shell *shell)
{
	if (shell->left && shell->left != SKIMMING) {
		skim(shell, run_command);
		return;
	}
	if (goes_deeper(shell) && !run_compound(shell)) {
		shell_run_simple(shell);
	} else if (shell->at->kind >= TOKEN_OUTPUT) {
		enum truth status = shell->status;

		shell_run_simple(shell);
		shell->status = status;
	}
	shell->depth--;
}

static void run_stages(struct shell *shell)
{
	bool piped = stands_behind(shell, run_command, " | |& ");
	const json_t *pipefail = json_object_get(shell->variables, OPTION_PIPEFAIL);
	enum truth worst = TRUTH_TRUE;

	do {
		skip_breaks(shell);
		if (piped)
			run_apart(shell, run_command);
		else
			run_command(shell);
		worst = truth_and(worst, shell->status);
	} while (!shell->draft->failed && take(shell, " | |& "));
	if (piped && pipefail && shell->status != worst)
		shell->status = json_is_true(pipefail) ? worst : TRUTH_UNKNOWN;
}

/* `set -e` passes over a tested status, and over a compound command, whose parts it has judged. */
static void run_pipeline(struct shell *shell)
{
	const struct token *start = shell->at;
	bool negated = take(shell, " ! ");
	bool tested = negated || stands_behind(shell, run_stages, " && || ");

	shell->tested += tested;
	run_stages(shell);
	shell->tested -= tested;
	if (!is_running(shell))
		return;
	if (negated)
		shell->status = truth_not(shell->status);
	if (!tested && !shell->tested && json_object_get(shell->variables, OPTION_ERREXIT) &&
	    !token_among(start, " if case for while until { "))
		branch_errexit(shell, start->line);
	shell->echoed.len = 0;
}

static void run_links(struct shell *shell)
{
	if (is_running(shell)) {
		shell->about = (struct text){ 0 };
		shell->asked = false;
	}
	run_pipeline(shell);
	while (!shell->draft->failed && token_among(shell->at, " && || ")) {
		/* "a || b" is the negative of "!a && !b". */
		int sign = *shell->at->text == '&' ? 1 : -1;
		enum truth holds = (enum truth)(sign * shell->status);
		struct branch branch = branch_begin(shell, shell->at++->line, holds);
		enum truth own;
		struct text about;

		skip_breaks(shell);
		run_pipeline(shell);
		own = shell->left ? TRUTH_FALSE : (enum truth)(sign * shell->status);
		about = shell->about;
		branch_end(shell, branch, branch.status);
		shell->about = about;
		if (branch.before)
			shell->status = (enum truth)(sign * truth_and(holds, own));
	}
}

static void run_list(struct shell *shell)
{
	static const char closers[] = " then elif else fi do done esac } ) ;; ;& ;;& ";

	for (skip_breaks(shell); !shell->draft->failed && shell->at->kind != TOKEN_END &&
				 !token_among(shell->at, closers);
	     skip_breaks(shell)) {
		if (stands_behind(shell, run_links, " & ")) {
			run_apart(shell, run_links);
			shell->status = TRUTH_TRUE;
		} else {
			run_links(shell);
		}
	}
}

/* A function or `eval` runs on the caller's own variables, and then its `exit` counts there. */
static void run_script(struct shell *outer, const char *text, int line, json_t *variables)
{
	size_t first = outer->draft->condition_count;
	struct token *tokens = shell_tokens(outer->draft, text, line);
	struct text head = draft_quote(text, strncmp(text, "#!", 2) == 0 ? strcspn(text, "\n") : 0);
	const char *options = strstr(head.s, "sh ");
	bool shares = variables == outer->variables;
	struct shell shell = *outer;

	shell.draft->steps += strlen(text) / TEXT_SIZE + (shares ? 0 : json_object_size(variables));
	shell.at = tokens;
	shell.variables = variables;
	shell.locals = shares ? outer->locals : NULL;
	/* On the #! line, the shell's name ends in "sh", and its options are those of `set`. */
	if (options)
		run_script(&shell, text_of("set%s", options + 2).s, line, json_incref(variables));
	run_list(&shell);
	if (shell.at->kind != TOKEN_END)
		draft_fail(shell.draft, shell.at->line, "this '%s' closes nothing",
			   draft_quote(shell.at->text, shell.at->len).s);
	if (shares)
		outer->about = shell.about;
	else
		branch_rejoin(&shell, first, LEFT_SCRIPT);
	outer->left = shell.left;
	outer->status = shell.status;
	outer->asked |= shell.asked;
	json_decref(variables);
	free(tokens);
}

void read_script(struct draft *draft, const char *text, int line, const char *argument)
{
	run_script(&(struct shell){ draft, run_script }, text, line,
		   json_pack("{s[o*] s[s] s[s]}", "@",
			     argument ? json_string_nocheck(argument) : NULL, "EUID", "0", "UID",
			     "0"));
}
