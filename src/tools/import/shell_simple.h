/* Inside the shell: one simple command, once its words have been expanded. */
#ifndef TOOLS_IMPORT_SHELL_SIMPLE_H
#define TOOLS_IMPORT_SHELL_SIMPLE_H

#include "tools/import/shell.h"

struct simple {
	struct shell *shell;
	struct invocation call;
	json_t *words, *outputs;
	json_t *saved; /* what the assignments in front of it replaced */
	json_t *given; /* and what they give it, which its own words do not see */
	bool replaces_shell;
	const struct token *here;
	enum truth status; /* of a command that is one word with its own syntax */
	size_t changes;	   /* the draft's count before it */
};

/* False if the command is not one that the shell itself carries out. */
bool run_builtin(const struct simple *simple, enum truth *status);

#endif
