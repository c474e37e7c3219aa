/* `counters --since`: how much each counter has grown since an earlier `dcbctl --json counters`. */
#ifndef DCBCTL_SINCE_H
#define DCBCTL_SINCE_H

#include "dcbctl/cli.h"

enum status since_load(const char *path, json_t **before);
/*
 * Gives each port of the reply its `seconds`, and each counter its `delta`. That is null if the
 * file lacks the counter. If the counter was reset in between, it is the total and `reset` is true.
 */
enum status since_subtract(json_t *reply, const json_t *before);

#endif
