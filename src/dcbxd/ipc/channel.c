#include "dcbxd/ipc/channel.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/alloc.h"

union control {
	struct cmsghdr header;
	uint8_t room[CMSG_SPACE(sizeof(int))];
};

unsigned channel_send_datagram(int channel, struct bytes datagram, int fd)
{
	struct iovec data = { (void *)datagram.data, datagram.len };
	struct msghdr header = { .msg_iov = &data, .msg_iovlen = 1 };
	union control control = { .room = { 0 } };
	ssize_t sent;

	header.msg_control = &control;
	header.msg_controllen = sizeof(control);
	control.header.cmsg_level = SOL_SOCKET;
	control.header.cmsg_type = SCM_RIGHTS;
	control.header.cmsg_len = CMSG_LEN(sizeof(fd));
	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	/* The engine, which passes no descriptor, is not allowed sendmsg(). */
	sent = TEMP_FAILURE_RETRY(fd == NO_FD
					  ? send(channel, datagram.data, datagram.len, MSG_NOSIGNAL)
					  : sendmsg(channel, &header, MSG_NOSIGNAL));
	return sent < 0 ? (unsigned)errno : 0;
}

unsigned channel_send(int channel, const struct message *message, int fd)
{
	struct bytes datagram = message_encode(message);
	unsigned error = channel_send_datagram(channel, datagram, fd);

	free((void *)datagram.data);
	return error;
}

/* Peeks at the size first, so that no buffer of the maximum size has to be kept. */
static ssize_t next_size(int channel)
{
	return TEMP_FAILURE_RETRY(recv(channel, NULL, 0, MSG_PEEK | MSG_TRUNC));
}

unsigned channel_receive(int channel, struct delivery *delivery)
{
	ssize_t len = next_size(channel);
	struct iovec data = { NULL, (size_t)len };
	union control control;
	/* Room for exactly one descriptor: the kernel closes any more. */
	struct msghdr header = { .msg_iov = &data,
				 .msg_iovlen = 1,
				 .msg_control = &control,
				 .msg_controllen = CMSG_LEN(sizeof(int)) };

	if (len <= 0)
		return len < 0 && errno == EAGAIN ? EAGAIN : EPIPE;
	if (len > MESSAGE_MAX)
		return EBADMSG;
	data.iov_base = delivery->datagram = allocate((size_t)len);
	delivery->fd = NO_FD;
	if (TEMP_FAILURE_RETRY(recvmsg(channel, &header, MSG_CMSG_CLOEXEC)) != len) {
		free(delivery->datagram);
		return EPIPE;
	}
	if (CMSG_FIRSTHDR(&header) && control.header.cmsg_type == SCM_RIGHTS)
		memcpy(&delivery->fd, CMSG_DATA(&control.header), sizeof(delivery->fd));
	if (message_decode((struct bytes){ delivery->datagram, (size_t)len }, &delivery->message))
		return 0;
	delivery_clear(delivery);
	return EBADMSG;
}

void delivery_clear(struct delivery *delivery)
{
	message_clear(&delivery->message);
	free(delivery->datagram);
	if (delivery->fd != NO_FD)
		close(delivery->fd);
	delivery->fd = NO_FD;
}
