/* What a reload would do, worked out on copies of the ports. */
#ifndef DCBXD_ENGINE_DRY_RUN_H
#define DCBXD_ENGINE_DRY_RUN_H

#include "dcbxd/engine/links.h"

/* Takes the config over, and answers the clients that wait for `token` once the NICs are read. */
void dry_run_begin(struct engine *engine, struct config config, uint64_t token);
/* `link` is NULL if it has gone meanwhile. */
void dry_run_take_reading(struct engine *engine, struct link *link, const struct message *message);
void dry_run_take_sync(struct engine *engine);

#endif
