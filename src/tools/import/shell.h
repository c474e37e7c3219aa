/*
 * Inside import/: as much of the shell as boot scripts use, read and never run. Loops, functions
 * and variables are followed, and so are tests on known values. A branch whose condition is not
 * known is read under a `struct condition`, so that a setting which hangs on it fails the import.
 */
#ifndef TOOLS_IMPORT_SHELL_H
#define TOOLS_IMPORT_SHELL_H

#include "tools/import/draft.h"

/* In a word, these enclose the source of a part that is only known when the script runs. */
#define UNKNOWN_BEGIN '\1'
#define UNKNOWN_END '\2'
/* Between the source and UNKNOWN_END: the values of the variables that the source names. */
#define UNKNOWN_INPUTS '\3'
/* A blank in that source, at which the word must not be split. */
#define UNKNOWN_BLANK '\4'

/* The shell's own state is kept among the variables, under names that none of them can have. */
#define OPTION_ERREXIT " errexit"
#define OPTION_NOUNSET " nounset"
#define OPTION_PIPEFAIL " pipefail"
#define HAS_SOURCED " sourced"
/* In front of a function's name. The value is the text of its body and the line of that. */
#define FUNCTION_KEY "()"

enum token_kind {
	TOKEN_END,
	TOKEN_WORD,
	TOKEN_OPERATOR,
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

struct shell {
	struct draft *draft;
	/* A word or a command may hold a script. This takes `variables`, and sets the status. */
	void (*run_script)(struct shell *outer, const char *text, int line, json_t *variables);
	const struct token *at;
	json_t *variables;  /* lists of strings by name; "@" holds the arguments */
	json_t *locals;	    /* the old values of the running function's local variables */
	struct text echoed; /* the last command's output, for the next one in a pipe */
	unsigned depth, loops;
	unsigned tested;   /* the conditions being worked out, within which `set -e` does nothing */
	struct text about; /* what the last list of commands has named */
	bool asked;	   /* whether a test in that list had no known result */
	enum truth status; /* whether the last command succeeded */
	bool capture_asked;	   /* `asked` of the last $(...) in the present command */
	enum truth capture_status; /* and its `status` */
	enum leaving left;
	bool in_trap; /* the commands are those of a trap's action */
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

/* The same command as the shell has it. */
struct simple {
	struct shell *shell;
	struct invocation call;
	json_t *words, *outputs;
	json_t *saved; /* what the assignments in front of it replaced */
	bool replaces_shell;
	const struct token *here;
};

/* shell_tokens.c. The list ends in TOKEN_END; free() it. */
struct token *shell_tokens(struct draft *draft, const char *text, int line);
/* Skips one character, or a whole quotation or substitution. NULL if that is never closed. */
const char *shell_skip(const char *at);
/* The length of a backslash and newline, or 0. */
size_t shell_continuation(const char *at);
size_t shell_name_length(const char *text);
/* Whether it is written as one of a list such as " do && ". */
bool token_among(const struct token *token, const char *list);

/*
 * shell_words.c. Appends the word's fields; without `split` there is exactly one. A word that is
 * being passed over has none. `fields` may be NULL.
 */
void shell_expand(struct shell *shell, const struct token *word, bool split, json_t *fields);
/* Takes the effects of a text in (( )). */
void shell_expand_arithmetic(struct shell *shell, int line, const char *text, size_t len);
/* A here-document's text as its command gets it; free() it. */
char *shell_expand_body(struct shell *shell, const struct token *here);
/* False if the word is no assignment. */
bool shell_assign(struct shell *shell, struct token word, json_t *saved);

/*
 * shell_variables.c. An empty list is as good as no variable. `saved`, unless NULL, gets the old
 * value, so that json_object_update() brings it back.
 */
void shell_set(struct shell *shell, int line, const char *name, json_t *values, json_t *saved);
/* Makes unknown the variable whose name starts `text`, if any does. */
void shell_forget(struct shell *shell, int line, const char *text);
/* The values of the variables that `text` names, in the form of draft_plain(). */
struct text shell_inputs(const struct shell *shell, const char *text, size_t len);
/* A value that stands for whatever the variable may hold. Returns a list for shell_set(). */
json_t *shell_unknown_value(const char *name, bool may_be_unset);
bool shell_may_be_unset(const json_t *values);
/* Refuses the script unless that element is sure to be set, and with `filled` not to be empty. */
void shell_require(struct shell *shell, int line, const char *name, size_t index, bool filled);
/* Arithmetic is not worked out, but it needs its variables and may assign to them. */
void shell_arithmetic(struct shell *shell, int line, const char *expanded);

/* shell_test.c. The first is the builtin. The second turns a [[ ]] into a call of it. */
enum truth shell_test(const struct simple *simple);
void shell_test_words(struct shell *shell, struct token word, json_t *words);
enum truth shell_matches(const char *a, const char *b, bool glob);
bool shell_is_argument(const char *word);
/* An init or dispatcher script is read as at boot, so its argument is "start" or "up". */
enum truth shell_is_boot_word(const char *word);

static inline enum truth truth_not(enum truth truth)
{
	return (enum truth)(-truth);
}

static inline enum truth truth_and(enum truth a, enum truth b)
{
	return a < b ? a : b;
}

static inline enum truth truth_or(enum truth a, enum truth b)
{
	return a > b ? a : b;
}

/* A glob stands for names that are not known. */
static inline bool is_known(const char *word)
{
	return !strpbrk(word, "\1*?");
}

/* shell_choice.c. Read the branch between these two. One that does not run is skimmed. */
struct branch {
	enum leaving left; /* this and the next two are the shell's, before the branch */
	enum truth status;
	bool asked;
	json_t *before; /* the variables; NULL if it is known whether the branch runs */
	size_t index;	/* of its condition in the draft */
};

struct branch branch_begin(struct shell *shell, int line, enum truth holds);
/* `otherwise` is the status if the branch has not run. */
void branch_end(struct shell *shell, struct branch branch, enum truth otherwise);
/* Under `set -e`, what follows hangs on the last command's status. */
void branch_errexit(struct shell *shell, int line);
/* Ends each `way` of leaving, and each nearer one, since the draft had `first` conditions. */
void branch_rejoin(struct shell *shell, size_t first, enum leaving way);

/* shell_simple.c */
void shell_run_simple(struct shell *shell);

/* shell_builtins.c. False if the command is neither a function nor one of the shell's own. */
bool run_builtin(const struct simple *simple, enum truth *status);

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
/* The arguments from `first` on, with blanks between them. */
struct text tool_words(const struct invocation *call, size_t first);
/* Takes the next item off a list with commas or blanks. False at its end. */
bool take_item(const char **list, struct text *item);
/* False after a note or an error. `what` names the number in it. */
bool tool_number(const struct invocation *call, const char *what, const char *word, uint32_t max,
		 uint32_t *value);
/* `word` must be a number. One outside the policy's range is dropped with a note. */
void tool_wish(const struct invocation *call, struct draft_port *port, enum wish wish,
	       const char *word);

static inline const char *word_at(const json_t *words, size_t index)
{
	const char *word = json_string_value(json_array_get(words, index));

	return word ? word : "";
}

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

/* unnamed.c. Each is NULL on error. The second is for a tool or a file that only mlx5 has. */
struct draft_port *tool_port(const struct invocation *call, const char *word);
struct draft_port *tool_mlx5_port(const struct invocation *call, const char *word);
/* Holds the wishes for the port that `word` stands for, until draft_place_unnamed(). */
struct draft_port *tool_unnamed(const struct invocation *call, const char *word,
				enum port_kind kind);

/* One file for each tool or family of tools. */
void run_mlnx_qos(const struct invocation *call);
void run_ethtool(const struct invocation *call);
void run_ip(const struct invocation *call);
void run_ifconfig(const struct invocation *call);
void run_dcb(const struct invocation *call);
void run_lldptool(const struct invocation *call);
void run_cma_roce(const struct invocation *call);

#endif
