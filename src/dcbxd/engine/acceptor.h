/* Accepts one connection per turn of the event loop, and pauses when descriptors run out. */
#ifndef DCBXD_ENGINE_ACCEPTOR_H
#define DCBXD_ENGINE_ACCEPTOR_H

#include <event2/event.h>

struct acceptor {
	struct event *readable, *resume;
	void (*take)(void *context, int fd); /* the descriptor does not block */
	void *context;
};

/* Takes over `listen_fd`. Clients wait in its backlog until acceptor_open(). */
void acceptor_init(struct acceptor *acceptor, struct event_base *base, int listen_fd,
		   void (*take)(void *context, int fd), void *context);
void acceptor_open(struct acceptor *acceptor);
void acceptor_clear(struct acceptor *acceptor);

#endif
