/* Counters as they are at this moment, and what has grown since earlier ones. */
#ifndef DCBCTL_SINCE_H
#define DCBCTL_SINCE_H

#include "dcbctl/cli.h"

/* Repeats a request for `counters` until the reply holds all that happened before this call. */
enum status since_ask_fresh(const struct cli *cli, const json_t *request, json_t **reply);
/* Reads a saved reply; "-" is standard input. The caller owns `*before`, whatever is returned. */
enum status since_load(const char *path, json_t **before);
/* The reply's port that has the same name as this one, or NULL. */
const json_t *since_port(const json_t *reply, const json_t *port);
/* Adds `delta` and `reset` to each row. With `all_ports`, a port that has gone since is noted. */
enum status since_subtract(json_t *reply, const json_t *before, bool all_ports);

#endif
