/*
 * Physical functions that share one socket for a cable, as on a Socket Direct or partitioned card.
 * One of them leads: it speaks DCBX and writes the DCB tables. The others follow it as a VF follows
 * its port, since two agents on a wire make some switches turn PFC off.
 */
#ifndef DCBXD_ENGINE_WIRES_H
#define DCBXD_ENGINE_WIRES_H

#include "dcbxd/engine/engine.h"

struct link;

/* The index of the link's leader under this policy, or 0 if it follows nobody. */
uint32_t wire_leader(const struct engine *engine, const struct config *config,
		     const struct link *link);
/* Makes the link's `info` say so. Its port must not be running if that is news. */
void wire_follow(struct link *link, uint32_t leader);
bool wire_is_shared(const struct engine *engine, const struct link_info *info);
/* Sets apart each follower that hears another neighbour than its leader. True if there was one. */
bool wires_review(struct engine *engine);

#endif
