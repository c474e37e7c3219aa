/* The shell's `case`. */
#include <fnmatch.h>

#include "tools/import/shell_flow.h"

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

void run_case(struct shell *shell, const struct token *opener, enum mode mode)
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
