/*
 * Whose write goes next. The kernel makes one write at a time whatever the port, so only one is
 * handed out at a time, and the ports take turns: a slow NIC delays another by one write.
 */
#ifndef CORE_HOST_TURNS_H
#define CORE_HOST_TURNS_H

#include "util/cursor.h"

struct host_port;

/* Zeroed, nobody waits. */
struct turns {
	struct host_port **waiting; /* the longest first */
	size_t count;
};

/* Puts the port at the end of the line, unless it is in it already. */
void turns_join(struct turns *turns, struct host_port *port);
void turns_leave(struct turns *turns, const struct host_port *port);
/* Takes the first port out of the line; NULL if there is none. */
struct host_port *turns_next(struct turns *turns);
void turns_clear(struct turns *turns);

#endif
