/* Running another program as if it stood in our place. */
#ifndef DCBCTL_CHILD_H
#define DCBCTL_CHILD_H

#include "util/time.h"

/*
 * Runs the program with our standard streams, passes signals on to it, and calls `tick` at each
 * `interval` meanwhile. Returns its status as wait() gives it.
 */
int child_run(char *const *program, msec_t interval, void (*tick)(void *context), void *context);
/* The exit status to end with. If a signal ended the program, it ends us too. */
int child_exit_like(int status);

#endif
