/* Starts and stops ports as the links and the policy change, and tells them of those changes. */
#ifndef DCBXD_ENGINE_PORTS_H
#define DCBXD_ENGINE_PORTS_H

#include "dcbxd/engine/links.h"

void ports_take_link(struct engine *engine, const struct link_info *info);
/* `moved`: the link went to another network namespace. */
void ports_take_link_gone(struct engine *engine, uint32_t index, bool moved);
void ports_take_addresses(struct engine *engine, struct bytes addresses);
void ports_begin_dump(struct engine *engine);
void ports_end_dump(struct engine *engine, bool complete);
/* Tries again each port that could not be attached. */
void ports_retry(struct engine *engine);
/* After a change of policy. Returns whether that has changed anything for any port. */
bool ports_reconsider(struct engine *engine);
void ports_clear(struct engine *engine);

#endif
