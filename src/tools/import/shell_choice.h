/* Inside the shell: running branches whose condition is not known. */
#ifndef TOOLS_IMPORT_SHELL_CHOICE_H
#define TOOLS_IMPORT_SHELL_CHOICE_H

#include "tools/import/shell.h"

typedef void shell_runner(struct shell *shell, enum mode mode);

/* The branches of one condition, of which the script takes at most one. Start with it zeroed. */
struct choice {
	int line;
	const char *ports; /* the next branch is taken for just these ports, or NULL */
	json_t *outcomes;  /* the variables after each branch that does not leave */
	json_t *settings;  /* what the first branch that set anything has set */
	enum leaving left; /* the nearest way in which one has left */
	unsigned levels;
};

/* Runs one branch that may or may not be taken. False if it leaves by exit, return or the like. */
bool choice_run(struct shell *shell, struct choice *choice, shell_runner *run);
/* `exhaustive`: one of the branches is sure to be taken. */
void choice_end(struct shell *shell, struct choice *choice, bool exhaustive);
/*
 * Here the branches that left by `way` come out again, so what they knew is merged with what the
 * script knows now. `first` is the size that `deferred` had where this loop or function began.
 */
void choice_rejoin(struct shell *shell, size_t first, enum leaving way);

#endif
