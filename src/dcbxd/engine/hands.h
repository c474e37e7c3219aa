/* The commands `pause`, `resume` and `rollback`. */
#ifndef DCBXD_ENGINE_HANDS_H
#define DCBXD_ENGINE_HANDS_H

#include "core/reconcile/way_back.h"
#include "dcbxd/engine/choice.h"
#include "dcbxd/engine/control.h"

struct engine;

/* Answers the client, with the warnings, which it takes over and which may be NULL. A rollback that
 * cannot be made on every chosen port is made on none. */
void hands_set(const struct choice *chosen, enum hands hands, struct client *client,
	       json_t *warnings);
/* A new list of warnings, for the ports that a rollback can no longer reach. */
json_t *hands_left_behind(const struct engine *engine);

#endif
