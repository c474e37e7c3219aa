/* `test`, `[` and `[[`, on strings and integers. A file is likely to be there; no more is known. */
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "tools/import/shell.h"
#include "util/alloc.h"

/* Inside [[ ]], this stands for == where its right side is a pattern. */
#define MATCHES "\4="
#define DOES_NOT_MATCH "\4!"
#define TEST_WORDS_MAX 64

static enum truth truth_of(bool holds)
{
	return holds ? TRUTH_TRUE : TRUTH_FALSE;
}

enum truth shell_is_boot_word(const char *word)
{
	if (among(" start up pre-up post-up ", word))
		return TRUTH_TRUE;
	return among(" stop down pre-down post-down ", word) ? TRUTH_FALSE : TRUTH_UNKNOWN;
}

bool shell_is_argument(const char *word)
{
	return *word == UNKNOWN_BEGIN && word[1] == '$' &&
	       strspn(word + 2 + (word[2] == '{'), "123456789");
}

enum truth shell_matches(const char *a, const char *b, bool glob)
{
	const char *unknown = is_known(a) ? b : a;
	const char *other = is_known(a) ? a : b;

	if (glob && strcmp(b, "*") == 0)
		return TRUTH_TRUE;
	if (is_known(a) && !strchr(b, UNKNOWN_BEGIN))
		return truth_of(glob ? fnmatch(b, a, 0) == 0 : strcmp(a, b) == 0);
	return shell_is_argument(unknown) ? shell_is_boot_word(other) : TRUTH_UNKNOWN;
}

/* [[ ]] takes a leading zero for octal, and `test` does not. */
static bool parse_integer(const char *word, long long *value)
{
	char *end;

	errno = 0;
	*value = strtoll(word, &end, 10);
	return end != word && !*end && !errno && (*word != '0' || !word[1]);
}

static enum truth binary(const char *const *args)
{
	/* Whether each holds for less, equal and greater. */
	static const struct {
		const char *name;
		bool holds[3];
	} orders[] = {
		{ "-lt", { 1, 0, 0 } }, { "-le", { 1, 1, 0 } }, { "-eq", { 0, 1, 0 } },
		{ "-ne", { 1, 0, 1 } }, { "-ge", { 0, 1, 1 } }, { "-gt", { 0, 0, 1 } },
	};
	bool glob = *args[1] == *MATCHES;
	long long a;
	long long b;

	if (among(" = == " MATCHES " ", args[1]))
		return shell_matches(args[0], args[2], glob);
	if (among(" != " DOES_NOT_MATCH " ", args[1]))
		return truth_not(shell_matches(args[0], args[2], glob));
	for (size_t i = 0; i < COUNT_OF(orders); i++) {
		if (strcmp(orders[i].name, args[1]) == 0 && parse_integer(args[0], &a) &&
		    parse_integer(args[2], &b))
			return truth_of(orders[i].holds[(a >= b) + (a > b)]);
	}
	return TRUTH_UNKNOWN;
}

static enum truth is_filled(const char *word)
{
	return *word == UNKNOWN_BEGIN ? TRUTH_UNKNOWN : truth_of(*word);
}

static enum truth primary(const char *const *args, size_t count)
{
	if (count <= 1)
		return count ? is_filled(args[0]) : TRUTH_FALSE;
	if (strcmp(args[0], "!") == 0 && !(count == 3 && among(" = == != ", args[1])))
		return truth_not(primary(args + 1, count - 1));
	if (count == 2 && among(" -n -z ", args[0]))
		return args[0][1] == 'n' ? is_filled(args[1]) : truth_not(is_filled(args[1]));
	if (count == 2 && among(" -e -f -d -r -w -x -s -c -h -L -S ", args[0]))
		return TRUTH_LIKELY;
	return count == 3 ? binary(args) : TRUTH_UNKNOWN;
}

/* Joins the parts between "-o", or within those between "-a". */
static enum truth joined(const char *const *args, size_t count, bool any)
{
	enum truth result = truth_of(!any);

	for (size_t start = 0, end = 0; end <= count; start = ++end) {
		while (end < count && (end == start || strcmp(args[end], any ? "-o" : "-a") != 0))
			end++;
		result = any ? truth_or(result, joined(args + start, end - start, false))
			     : truth_and(result, primary(args + start, end - start));
	}
	return result;
}

enum truth shell_test(const char *const *args, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (among(" ( ) ", args[i]) || count > TEST_WORDS_MAX)
			return TRUTH_UNKNOWN;
	}
	return joined(args, count, true);
}

/* False for what only [[ ]] has and we do not follow. */
static bool add_operand(struct shell *shell, const struct token *token, json_t *words)
{
	bool compares = token_is(token, "==") || token_is(token, "=") || token_is(token, "!=");
	const struct token *right = token + 1;

	if (token->kind == TOKEN_AND || token->kind == TOKEN_OR)
		json_array_append_new(words, json_string(token->kind == TOKEN_AND ? "-a" : "-o"));
	else if (compares && right->kind == TOKEN_WORD &&
		 !strchr("'\"", right->text[right->len - 1]))
		json_array_append_new(words,
				      json_string(*token->text == '!' ? DOES_NOT_MATCH : MATCHES));
	else if (token->kind == TOKEN_WORD)
		shell_expand(shell, token, false, words);
	return token->kind == TOKEN_WORD || token->kind == TOKEN_AND || token->kind == TOKEN_OR;
}

enum truth shell_test_word(struct shell *shell, struct token word)
{
	size_t len = word.len - smaller(word.len, strlen("[[ ]]"));
	char *text = memcpy(allocate(len + 1), word.text + strlen("[["), len);
	/* A regular expression is not made of the shell's words. */
	struct token *tokens =
		shell_tokens(shell->draft, strstr(text, "=~") ? "(" : text, word.line);
	const char *args[TEST_WORDS_MAX];
	json_t *words = json_array();
	bool followed = true;
	size_t count = 0;
	enum truth truth;

	for (const struct token *token = tokens; followed && token->kind != TOKEN_END; token++)
		followed =
			add_operand(shell, token, words) && json_array_size(words) < COUNT_OF(args);
	for (; followed && count < json_array_size(words); count++)
		args[count] = word_at(words, count);
	truth = followed ? shell_test(args, count) : TRUTH_UNKNOWN;
	json_decref(words);
	free(tokens);
	free(text);
	return truth;
}
