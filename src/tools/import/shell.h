/*
 * Inside import/: as much of the shell as boot scripts use, read and never run. Loops, functions
 * and variables are followed, and so are tests on known values. A branch whose condition is not
 * known is taken for a guard, unless the result would depend on it; then the import fails.
 */
#ifndef TOOLS_IMPORT_SHELL_H
#define TOOLS_IMPORT_SHELL_H

#include "tools/import/draft.h"

/* In a word, these enclose the source of a part that is only known when the script runs. */
#define UNKNOWN_BEGIN '\1'
#define UNKNOWN_END '\2'
/* After UNKNOWN_BEGIN: the script gives the value, but we cannot work it out. */
#define UNDECIDED '\3'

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
	MODE_LIST, /* lines that a boot does not reach, which get a note each */
	MODE_SKIM, /* only to find where it ends */
};

enum truth { TRUTH_UNKNOWN, TRUTH_FALSE, TRUTH_TRUE };

/* What the commands that are being passed over have been left by. */
enum leaving { LEFT_NOTHING, LEFT_BY_CONTINUE, LEFT_BY_BREAK, LEFT_FUNCTION, LEFT_SCRIPT };

struct shell {
	struct draft *draft;
	/* A word or a simple command may hold a script, or call a function; false if there is none.
	 */
	void (*run_script)(struct shell *outer, const char *text, int line, json_t *arguments);
	bool (*call)(struct shell *shell, const char *name, json_t *arguments);
	struct token *tokens;
	const struct token *at;
	json_t *variables; /* lists of strings by name; "@" holds the arguments */
	json_t *functions; /* the index of each one's body by name */
	json_t *uncalled;  /* the functions that have not been called yet */
	char *echoed;	   /* the last command's output, for the next one in a pipe */
	json_t *locals;	   /* the old values of the running function's local variables */
	json_t *journal; /* the old values of what has been assigned, in case this is a subshell */
	unsigned depth, loops;
	enum truth status; /* whether the last command succeeded */
	enum leaving left;
	json_t *deferred; /* how each branch that may have left did so, and its variables */
	unsigned levels;  /* the loops that a break or continue has yet to leave */
	bool taking;	  /* the words being expanded are those of a command that is taken */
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
size_t shell_name_length(const char *text);
bool token_is(const struct token *token, const char *word);

/* shell_words.c. Appends the word's fields; without `split` there is exactly one. */
void shell_expand(struct shell *shell, const struct token *word, bool split, json_t *fields);
/* False if the word is no assignment. */
bool shell_assign(struct shell *shell, struct token word, enum mode mode, json_t *saved);

/* shell_variables.c. `saved`, unless NULL, gets the old values for shell_restore(). */
void shell_set(struct shell *shell, int line, const char *name, json_t *values, json_t *saved);
void shell_declare_local(struct shell *shell, const char *name);
void shell_restore(struct shell *shell, json_t *saved);

/* Makes undecided each variable that `text` names, as after arithmetic that may assign to it. */
void shell_forget_names(struct shell *shell, int line, const char *text, size_t len);
/* After a file that may assign to any of them has been read. */
void shell_forget_all(struct shell *shell, int line);
/* `name` is "-a" for all. */
void shell_export(struct shell *shell, int line, const char *name);
/* Returns a new object of what a child process gets: the exported variables and `given`. */
json_t *shell_environment(struct shell *shell, const json_t *given);
/* A value that stands for whatever the variable may hold. Returns a list for shell_set(). */
json_t *shell_unknown_value(const char *name, bool undecided);

/* shell_test.c. The first takes the arguments of `test`, and the second a word in [[ ]]. */
enum truth shell_test(struct shell *shell, int line, const char *const *args, size_t count);
enum truth shell_test_word(struct shell *shell, struct token word);
enum truth truth_not(enum truth truth);
/* An init or dispatcher script is read as at boot, so its argument is "start" or "up". */
enum truth shell_is_boot_word(const char *word);

/* shell_simple.c */
void shell_run_simple(struct shell *shell, enum mode mode);

/* tools.c: what the commands mean. */
void tool_run(const struct invocation *call);
void tool_write(const struct invocation *call, const char *path, const char *value);

/* invocation.c */
/* Notes that the command is left out. Without `why` it has nothing to do with DCB. */
void tool_leave(const struct invocation *call, const char *why);
/* Fails the import, since a policy without this command would be wrong. */
void tool_lose(const struct invocation *call, const char *why);
/* False, after tool_lose(), if the word has a part that is not known. */
bool tool_knows(const struct invocation *call, const char *word);
/* Whether a text looks as if it sets PFC, ETS or a mark. */
bool tool_mentions_setting(const char *text, size_t len);
/* The script acts on a port that is only known when it runs if that is one of `title`. */
void tool_bind_port(struct draft *draft, const char *unknown, const char *title);
/* The script compares such a port with `name`, and we cannot follow what comes of that. */
void tool_filter_port(struct draft *draft, int line, const char *unknown, const char *name);
struct draft_port *tool_port(const struct invocation *call, const char *word);
/* For a tool or a file that only mlx5 has. */
struct draft_port *tool_mlx5_port(const struct invocation *call, const char *word);
/* False after a note or an error. `what` names the number in it. */
bool tool_number(const struct invocation *call, const char *what, const char *word, uint32_t max,
		 uint32_t *value);
/* `word` must be a number. One outside the policy's range is dropped with a note. */
void tool_wish(const struct invocation *call, struct draft_port *port, enum wish wish,
	       const char *word);

static inline const char *arg(const struct invocation *call, size_t index)
{
	return index < call->count ? call->args[index] : "";
}

static inline bool arg_is(const struct invocation *call, size_t index, const char *word)
{
	return strcmp(arg(call, index), word) == 0;
}

/* Whether a word is in a list such as " cat ls ". */
static inline bool among(const char *list, const char *word)
{
	return !strchr(word, ' ') && strstr(list, text_of(" %s ", word).s);
}

/* One file for each tool or family of tools. */
void run_mlnx_qos(const struct invocation *call);
void run_ethtool(const struct invocation *call);
void run_ip(const struct invocation *call);
void run_ifconfig(const struct invocation *call);
void run_dcb(const struct invocation *call);
void run_lldptool(const struct invocation *call);
void run_cma_roce(const struct invocation *call);

#endif
