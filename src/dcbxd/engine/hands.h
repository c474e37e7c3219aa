/* The commands `pause`, `resume` and `rollback`. */
#ifndef DCBXD_ENGINE_HANDS_H
#define DCBXD_ENGINE_HANDS_H

#include "core/reconcile/way_back.h"
#include "dcbxd/engine/choice.h"
#include "dcbxd/engine/control.h"

/* Answers the client. A rollback that cannot be made on every chosen port is made on none. */
void hands_set(const struct choice *chosen, enum hands hands, struct client *client);

#endif
