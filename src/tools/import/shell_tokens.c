/* Splits a script into words and operators. A word keeps its quotes until it is expanded. */
#include "tools/import/shell.h"
#include "util/alloc.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

/* Longer operators come first, because the first match wins. */
static const struct {
	const char *text;
	enum token_kind kind;
} operators[] = {
	{ ";;&", TOKEN_OPERATOR }, { "&>>", TOKEN_OUTPUT },  { "<<<", TOKEN_REDIRECT },
	{ "<<-", TOKEN_HERE },	   { ";;", TOKEN_OPERATOR }, { ";&", TOKEN_OPERATOR },
	{ "&&", TOKEN_OPERATOR },  { "||", TOKEN_OPERATOR }, { "|&", TOKEN_OPERATOR },
	{ "&>", TOKEN_OUTPUT },	   { ">>", TOKEN_OUTPUT },   { ">|", TOKEN_OUTPUT },
	{ ">&", TOKEN_REDIRECT },  { "<&", TOKEN_REDIRECT }, { "<>", TOKEN_REDIRECT },
	{ "<<", TOKEN_HERE },	   { ">", TOKEN_OUTPUT },    { "<", TOKEN_REDIRECT },
	{ ";", TOKEN_OPERATOR },   { "&", TOKEN_OPERATOR },  { "\n", TOKEN_OPERATOR },
	{ "|", TOKEN_OPERATOR },   { "(", TOKEN_OPERATOR },  { ")", TOKEN_OPERATOR },
};

struct lexer {
	struct draft *draft;
	const char *at;
	int line;
	struct token *tokens;
	size_t count, line_start; /* the first token of this line */
};

bool token_among(const struct token *token, const char *list)
{
	return token->len < strlen(list) &&
	       among(list, text_of("%.*s", (int)token->len, token->text).s);
}

/* Unlike a shell, this accepts blanks after the backslash, since they are never intended. */
size_t shell_continuation(const char *at)
{
	size_t len = *at == '\\' ? 1 + strspn(at + 1, " \t") : 0;

	return len && at[len] == '\n' ? len + 1 : 0;
}

static const char *skip_one(const char *at, unsigned depth);

static const char *skip_until(const char *at, char closer, unsigned depth)
{
	while (at && *at && *at != closer && depth < DRAFT_DEPTH_MAX) {
		if (closer == ')' && *at == '(')
			at = skip_until(at + 1, ')', depth + 1);
		else if (closer == ')' && *at == '#' && strchr(" \t\n", at[-1]))
			at += strcspn(at, "\n");
		else if (closer == '\'' || (closer == '"' && *at == '\''))
			at++;
		else
			at = skip_one(at, depth + 1);
	}
	return at && *at == closer ? at + 1 : NULL;
}

static const char *skip_one(const char *at, unsigned depth)
{
	if (shell_continuation(at))
		return at + shell_continuation(at);
	if (*at == '\\' && at[1])
		return at + 2;
	if (*at == '\'' || *at == '"' || *at == '`')
		return skip_until(at + 1, *at, depth);
	if (*at == '$' && (at[1] == '(' || at[1] == '{'))
		return skip_until(at + 2, at[1] == '(' ? ')' : '}', depth);
	return at + 1;
}

const char *shell_skip(const char *at)
{
	return skip_one(at, 0);
}

static void advance(struct lexer *lexer, const char *to)
{
	for (; lexer->at < to; lexer->at++)
		lexer->line += *lexer->at == '\n';
}

static void add(struct lexer *lexer, enum token_kind kind, const char *end)
{
	size_t count = lexer->count++;

	lexer->tokens = grow(lexer->tokens, count, sizeof(struct token));
	lexer->tokens[count] = (struct token){ kind, lexer->line, .text = lexer->at,
					       .len = (size_t)(end - lexer->at) };
	advance(lexer, end);
}

static bool ends_body(const char *line, size_t len, const struct token *delimiter)
{
	size_t at = strspn(line, " \t");

	for (size_t i = 0; i < delimiter->len; i++) {
		if (!strchr("'\"\\", delimiter->text[i]) &&
		    (at >= len || line[at++] != delimiter->text[i]))
			return false;
	}
	return at + strspn(line + at, " \t") == len;
}

static void take_body(struct lexer *lexer, struct token *here)
{
	bool ended = false;

	here->body = lexer->at;
	here->body_line = lexer->line;
	while (*lexer->at && !ended) {
		size_t len = strcspn(lexer->at, "\n");

		ended = ends_body(lexer->at, len, here + 1);
		advance(lexer, lexer->at + len + (lexer->at[len] != '\0'));
		here->body_len = ended ? here->body_len : (size_t)(lexer->at - here->body);
	}
}

static void end_line(struct lexer *lexer)
{
	for (size_t i = lexer->line_start; i + 1 < lexer->count; i++) {
		if (lexer->tokens[i].kind == TOKEN_HERE && lexer->tokens[i + 1].kind == TOKEN_WORD)
			take_body(lexer, &lexer->tokens[i]);
	}
	lexer->line_start = lexer->count;
}

static bool take_operator(struct lexer *lexer)
{
	size_t digits = strspn(lexer->at, DIGITS);
	const char *at = lexer->at + digits;

	if (digits && *at != '<' && *at != '>')
		return false;
	for (size_t i = 0; i < COUNT_OF(operators); i++) {
		size_t len = strlen(operators[i].text);
		bool other_stream = digits && (digits > 1 || *lexer->at != '1');

		if (strncmp(at, operators[i].text, len) != 0)
			continue;
		add(lexer, other_stream ? TOKEN_REDIRECT : operators[i].kind, at + len);
		if (*at == '\n')
			end_line(lexer);
		return true;
	}
	return false;
}

/* Tests, arithmetic and process substitutions have their own syntax, so each is one word. */
static const char *skip_special(const char *at)
{
	const char *end;

	if (strncmp(at, "[[", 2) == 0 && (at[2] == ' ' || at[2] == '\t')) {
		end = strstr(at, " ]]");
		return end ? end + strlen(" ]]") : NULL;
	}
	if (strncmp(at, "((", 2) == 0)
		return skip_until(at + 1, ')', 0);
	return (*at == '<' || *at == '>') && at[1] == '(' ? skip_until(at + 2, ')', 0) : at;
}

static void take_word(struct lexer *lexer, const char *at)
{
	while (at && *at && !strchr(" \t\n;&|<>()", *at))
		at = *at == '=' && at[1] == '(' ? skip_until(at + 2, ')', 0) : shell_skip(at);
	if (at)
		add(lexer, TOKEN_WORD, at);
	else
		draft_fail(lexer->draft, lexer->line, "a quote or bracket is never closed: %s",
			   draft_quote(lexer->at, strcspn(lexer->at, "\n")).s);
}

struct token *shell_tokens(struct draft *draft, const char *text, int line)
{
	struct lexer lexer = { draft, text, line };

	while (*lexer.at && !draft->failed) {
		size_t blank = strspn(lexer.at, " \t") + shell_continuation(lexer.at);
		const char *special = skip_special(lexer.at);

		if (blank)
			advance(&lexer, lexer.at + blank);
		else if (*lexer.at == '#')
			advance(&lexer, lexer.at + strcspn(lexer.at, "\n"));
		else if (special != lexer.at || !take_operator(&lexer))
			take_word(&lexer, special);
	}
	add(&lexer, TOKEN_END, lexer.at);
	return lexer.tokens;
}

size_t shell_name_length(const char *text)
{
	return strspn(text, DIGITS) ? 0 : strspn(text, LETTERS DIGITS);
}
