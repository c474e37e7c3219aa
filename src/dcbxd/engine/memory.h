/* A port's two files: its state, which outlives a restart, and what it keeps across reboots. */
#ifndef DCBXD_ENGINE_MEMORY_H
#define DCBXD_ENGINE_MEMORY_H

#include "dcbxd/engine/links.h"

struct memory memory_read(const struct link_info *link, const struct message *reply);
/* The same for a port that starts, which also deals with a file that is not used. */
struct memory memory_recall(struct link *link, const struct message *attached);
void memory_save(struct engine_port *managed);

#endif
