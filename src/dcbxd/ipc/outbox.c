#include "dcbxd/ipc/outbox.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "dcbxd/ipc/channel.h"
#include "util/alloc.h"

struct queued_msg {
	STAILQ_ENTRY(queued_msg) next;
	uint8_t type;
	uint32_t serial;
	struct bytes datagram;
};

static void flush(struct outbox *outbox)
{
	struct queued_msg *queued;

	while ((queued = STAILQ_FIRST(&outbox->queue))) {
		if (channel_send_datagram(outbox->channel, queued->datagram, NO_FD) == EAGAIN) {
			event_add(outbox->writable, NULL);
			return;
		}
		STAILQ_REMOVE_HEAD(&outbox->queue, next);
		free((void *)queued->datagram.data);
		free(queued);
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
	STAILQ_INIT(&outbox->queue);
}

/*
 * A save or a read replaces the queued one for the same attachment. Timers send nothing else, so
 * the queue stays bounded however long a driver hangs.
 */
static struct queued_msg *outdated_by(const struct outbox *outbox, const struct message *message)
{
	struct queued_msg *queued;

	if (message->type != MESSAGE_SAVE && message->type != MESSAGE_READ &&
	    message->type != MESSAGE_READ_COUNTERS)
		return NULL;
	STAILQ_FOREACH(queued, &outbox->queue, next) {
		if (queued->type == message->type && queued->serial == message->serial)
			return queued;
	}
	return NULL;
}

void outbox_send(struct outbox *outbox, struct message message)
{
	struct queued_msg *queued = outdated_by(outbox, &message);
	bool idle = STAILQ_EMPTY(&outbox->queue);

	if (!queued) {
		queued = allocate(sizeof(*queued));
		queued->type = message.type;
		queued->serial = message.serial;
		STAILQ_INSERT_TAIL(&outbox->queue, queued, next);
	}
	free((void *)queued->datagram.data);
	queued->datagram = message_encode(&message);
	if (idle)
		flush(outbox);
}

void outbox_finish(struct outbox *outbox)
{
	fcntl(outbox->channel, F_SETFL, 0);
	flush(outbox);
	event_free(outbox->writable);
}
