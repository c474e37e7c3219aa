/* What each control request does. These are the handlers of control.c and http.c. */
#ifndef DCBXD_ENGINE_COMMANDS_H
#define DCBXD_ENGINE_COMMANDS_H

#include "dcbxd/engine/engine.h"

/* Answers one line. */
void command_run(void *engine, struct client *client, struct bytes line);
/* Looks up what a scrape tells. True if the scrape should wait for that. */
bool metrics_must_wait(void *engine);
/* free() the result. */
char *engine_metrics(void *engine);

#endif
