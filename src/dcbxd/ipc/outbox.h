/* The engine's messages to the NIC process, queued while that process is busy with a driver. */
#ifndef DCBXD_IPC_OUTBOX_H
#define DCBXD_IPC_OUTBOX_H

#include <event2/event.h>

#include "dcbxd/ipc/message.h"

struct outbox {
	int channel;
	struct event *writable;
	/*
	 * What waits is kept in one block. Blocks of their own would lie between those of the ports
	 * that start meanwhile, and libc could not give their pages back.
	 */
	uint8_t *backlog;
	size_t len, room;
};

void outbox_init(struct outbox *outbox, struct event_base *base, int channel);
/* Never blocks. A save or a read replaces a queued one of its type for the same attachment. */
void outbox_send(struct outbox *outbox, struct message message);
/* Blocks until all is sent or the other end is gone, then frees the outbox. */
void outbox_finish(struct outbox *outbox);

#endif
