/* `test`, `[` and `[[`, on strings and counts. A file is likely to be there; no more is known. */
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
static bool parse_integer(const char *word, uint64_t *value)
{
	return (*word != '0' || !word[1]) && parse_number(word, value);
}

static enum truth binary(const char *const *args)
{
	/* The comparisons that hold for less, for equal and for greater. */
	static const char *const orders[] = { " -lt -le -ne ", " -le -eq -ge ", " -ne -ge -gt " };
	bool glob = *args[1] == *MATCHES;
	uint64_t a;
	uint64_t b;

	if (among(" = == " MATCHES " ", args[1]))
		return shell_matches(args[0], args[2], glob);
	if (among(" != " DOES_NOT_MATCH " ", args[1]))
		return truth_not(shell_matches(args[0], args[2], glob));
	if (among(" -lt -le -eq -ne -ge -gt ", args[1]) && parse_integer(args[0], &a) &&
	    parse_integer(args[2], &b))
		return truth_of(among(orders[(a >= b) + (a > b)], args[1]));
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

enum truth shell_test(const struct simple *simple)
{
	const struct invocation *call = &simple->call;
	size_t count = call->count - (call->count > 0 && strcmp(call->name, "[") == 0);

	for (size_t i = 0; i < count; i++) {
		if (among(" ( ) ", call->args[i]) || count > TEST_WORDS_MAX)
			return TRUTH_UNKNOWN;
	}
	return joined(call->args, count, true);
}

/* What only [[ ]] has and we do not follow becomes a bracket, which leaves the result unknown. */
static void add_operand(struct shell *shell, const struct token *token, json_t *words)
{
	const struct token *right = token + 1;
	const char *sign = token_among(token, " && ")	? "-a"
			   : token_among(token, " || ") ? "-o"
							: "(";

	if (token->kind != TOKEN_WORD)
		json_array_append_new(words, json_string(sign));
	else if (token_among(token, " == = != ") && right->kind == TOKEN_WORD &&
		 !strchr("'\"", right->text[right->len - 1]))
		json_array_append_new(words,
				      json_string(*token->text == '!' ? DOES_NOT_MATCH : MATCHES));
	else
		shell_expand(shell, token, false, words);
}

void shell_test_words(struct shell *shell, struct token word, json_t *words)
{
	size_t len = word.len - smaller(word.len, strlen("[[ ]]"));
	char *text = memcpy(allocate(len + 1), word.text + strlen("[["), len);
	/* A regular expression is not made of the shell's words. */
	bool is_regular = strstr(text, "=~");
	struct token *tokens = shell_tokens(shell->draft, is_regular ? "(" : text, word.line);

	json_array_append_new(words, json_string("test"));
	if (is_regular)
		shell_expand(shell, &word, false, words);
	for (const struct token *token = tokens; token->kind != TOKEN_END; token++)
		add_operand(shell, token, words);
	free(tokens);
	free(text);
}
