#include "dcbxd/ipc/outbox.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "dcbxd/ipc/channel.h"
#include "util/alloc.h"

struct letter {
	STAILQ_ENTRY(letter) next;
	uint8_t type;
	uint32_t serial;
	struct bytes datagram;
};

static void flush(struct outbox *outbox)
{
	struct letter *letter;

	while ((letter = STAILQ_FIRST(&outbox->letters))) {
		if (channel_send_datagram(outbox->channel, letter->datagram, NO_FD) == EAGAIN) {
			event_add(outbox->writable, NULL);
			return;
		}
		STAILQ_REMOVE_HEAD(&outbox->letters, next);
		free((void *)letter->datagram.data);
		free(letter);
	}
}

static void on_writable(evutil_socket_t fd, short what, void *outbox)
{
	flush(outbox);
}

void outbox_init(struct outbox *outbox, struct event_base *base, int channel)
{
	outbox->channel = channel;
	outbox->writable = event_new(base, channel, EV_WRITE, on_writable, outbox);
	STAILQ_INIT(&outbox->letters);
}

/* This bounds the queue however long a driver hangs: timers cause only saves and reads. */
static struct letter *outdated_by(const struct outbox *outbox, const struct message *message)
{
	struct letter *letter;

	if (message->type != MESSAGE_SAVE && message->type != MESSAGE_READ &&
	    message->type != MESSAGE_COUNT)
		return NULL;
	STAILQ_FOREACH(letter, &outbox->letters, next) {
		if (letter->type == message->type && letter->serial == message->serial)
			return letter;
	}
	return NULL;
}

void outbox_send(struct outbox *outbox, struct message message)
{
	struct letter *letter = outdated_by(outbox, &message);
	bool idle = STAILQ_EMPTY(&outbox->letters);

	if (!letter) {
		letter = allocate(sizeof(*letter));
		letter->type = message.type;
		letter->serial = message.serial;
		STAILQ_INSERT_TAIL(&outbox->letters, letter, next);
	}
	free((void *)letter->datagram.data);
	letter->datagram = message_encode(&message);
	if (idle)
		flush(outbox);
}

void outbox_finish(struct outbox *outbox)
{
	fcntl(outbox->channel, F_SETFL, 0);
	flush(outbox);
	event_free(outbox->writable);
}
