/*
 * Inside import/: as much of the shell as boot scripts use, read and never run. Loops, functions
 * and variables are followed. Conditions cannot be tested, so the first branch that sets anything
 * is taken, and the others are listed.
 */
#ifndef IMPORT_SHELL_H
#define IMPORT_SHELL_H

#include "import/draft.h"

/* In a word, these enclose the source of a part that is only known when the script runs. */
#define UNKNOWN_BEGIN '\1'
#define UNKNOWN_END '\2'

enum token_kind {
	TOKEN_END,
	TOKEN_WORD,
	TOKEN_BREAK, /* a newline, ; or & */
	TOKEN_AND,
	TOKEN_OR,
	TOKEN_PIPE,
	TOKEN_OPEN,
	TOKEN_CLOSE,
	TOKEN_ARM_END,
	/* These are followed by a word. */
	TOKEN_OUTPUT,
	TOKEN_REDIRECT, /* of anything but standard output */
	TOKEN_HERE,
};

struct token {
	enum token_kind kind;
	int line, body_line;
	const char *text, *body; /* as written; the body is a here-document's */
	size_t len, body_len;
};

enum mode {
	MODE_TAKE,
	MODE_LIST, /* a branch that is not taken */
	MODE_SKIM, /* only to find where it ends */
};

struct shell {
	struct draft *draft;
	struct token *tokens;
	const struct token *at;
	json_t *variables; /* lists of strings by name; "@" holds the arguments */
	json_t *functions; /* the index of each one's body by name */
	json_t *uncalled;  /* the functions that have not been called yet */
	char *echoed;	   /* the last command's output, for the next one in a pipe */
	json_t *locals;	   /* the old values of the running function's local variables */
	unsigned depth, conditions, conditions_at_call;
	enum { LEFT_NOTHING, LEFT_FUNCTION, LEFT_SCRIPT } left;
	bool taking; /* the words being expanded are those of a command that is taken */
};

/* One simple command, expanded, without `sudo` and the like. */
struct invocation {
	struct draft *draft;
	int line;
	const char *name; /* without its folder */
	const char *const *args;
	size_t count;
	const char *input; /* what an echo pipes into it, or NULL */
	struct text source;
};

/* shell_tokens.c. The list ends in TOKEN_END; free() it. */
struct token *shell_tokens(struct draft *draft, const char *text, int line);
/* Skips one character, or a whole quotation or substitution. NULL if that is never closed. */
const char *shell_skip(const char *at);
/* The length of a backslash and newline, or 0. */
size_t shell_continuation(const char *at);
bool token_is(const struct token *token, const char *word);

/* shell_words.c. Appends the word's fields; without `split` there is exactly one. */
void shell_expand(struct shell *shell, const struct token *word, bool split, json_t *fields);
size_t shell_name_length(const char *text);

/* shell_variables.c. `saved`, unless NULL, gets the old values for shell_restore(). */
void shell_set(struct shell *shell, int line, const char *name, json_t *values, json_t *saved);
/* False if the word is no assignment. */
bool shell_assign(struct shell *shell, struct token word, enum mode mode, json_t *saved);
void shell_declare_local(struct shell *shell, const char *name);
void shell_restore(struct shell *shell, json_t *saved);

/* shell_flow.c */
void shell_run_script(struct shell *outer, const char *text, int line, json_t *arguments);
/* False if there is no such function. */
bool shell_call(struct shell *shell, const char *name, json_t *arguments);

/* shell_simple.c */
void shell_run_simple(struct shell *shell, enum mode mode);

/* tools.c: what the commands mean. */
void tool_run(const struct invocation *call);
void tool_write(const struct invocation *call, const char *path, const char *value);
void tool_leave(const struct invocation *call, const char *why);
/* False, after a note, if the word has a part that is not known. */
bool tool_knows(const struct invocation *call, const char *word);
struct draft_port *tool_port(const struct invocation *call, const char *word);
/* False after a note or an error. `what` names the number in it. */
bool tool_number(const struct invocation *call, const char *what, const char *word, uint32_t max,
		 uint32_t *value);
/* `word` must be a number. One outside the policy's range is dropped with a note. */
void tool_wish(const struct invocation *call, struct draft_port *port, enum wish wish,
	       const char *word);

/* mlnx_qos.c, tools_link.c, tools_roce.c */
void run_mlnx_qos(const struct invocation *call);
void run_ethtool(const struct invocation *call);
void run_ip(const struct invocation *call);
void run_ifconfig(const struct invocation *call);
void run_dcb(const struct invocation *call);
void run_cma_roce(const struct invocation *call);

#endif
