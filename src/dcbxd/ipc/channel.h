/* Messages, each with at most one descriptor, over one end of a SOCK_SEQPACKET pair. */
#ifndef DCBXD_IPC_CHANNEL_H
#define DCBXD_IPC_CHANNEL_H

#include "dcbxd/ipc/message.h"

#define NO_FD (-1)

struct delivery {
	struct message message;
	int fd; /* NO_FD if none came. To keep the descriptor, copy it and set this to NO_FD. */
	uint8_t *datagram;
};

/* All return 0 or an errno: EAGAIN if the socket would block, EPIPE if the other end is gone. */
unsigned channel_send(int channel, const struct message *message, int fd);
unsigned channel_send_datagram(int channel, struct bytes datagram, int fd);
/* Returns EBADMSG if the message does not decode. After success, call delivery_clear(). */
unsigned channel_receive(int channel, struct delivery *delivery);
void delivery_clear(struct delivery *delivery);

#endif
