/* The shell's loops, with `break` and `continue`. */
#include "tools/import/shell_flow.h"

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

void run_for(struct shell *shell, const struct token *opener, enum mode mode)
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

void run_while(struct shell *shell, const struct token *opener, enum mode mode)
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
