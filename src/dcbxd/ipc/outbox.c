#include "dcbxd/ipc/outbox.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>

#include "dcbxd/ipc/channel.h"
#include "util/alloc.h"

/* In the backlog, each datagram follows one of these. Neither is aligned. */
struct envelope {
	size_t len;
	uint32_t serial;
	uint8_t type;
};

static struct envelope envelope_at(const struct outbox *outbox, size_t at)
{
	struct envelope envelope;

	memcpy(&envelope, outbox->backlog + at, sizeof(envelope));
	return envelope;
}

/* Where the next message begins. The end of the backlog is followed by itself. */
static size_t after(const struct outbox *outbox, size_t at)
{
	return at < outbox->len ? at + sizeof(struct envelope) + envelope_at(outbox, at).len : at;
}

/* Replaces the bytes from `from` up to `to` by a gap of this size, and returns the gap. */
static uint8_t *make_gap(struct outbox *outbox, size_t from, size_t to, size_t size)
{
	size_t behind = outbox->len - to;

	outbox->len = from + size + behind;
	if (outbox->len > outbox->room) {
		outbox->room = 2 * outbox->len;
		outbox->backlog = resize(outbox->backlog, outbox->room, 1);
	}
	memmove(outbox->backlog + from + size, outbox->backlog + to, behind);
	return outbox->backlog + from;
}

/* False if the channel is full. It is then watched. */
static bool try_to_send(struct outbox *outbox, struct bytes datagram)
{
	bool full = channel_send_datagram(outbox->channel, datagram, NO_FD) == EAGAIN;

	if (full)
		event_add(outbox->writable, NULL);
	return !full;
}

static void flush(struct outbox *outbox)
{
	for (size_t at = 0; at < outbox->len; at = after(outbox, at)) {
		struct bytes datagram = { outbox->backlog + at + sizeof(struct envelope),
					  envelope_at(outbox, at).len };

		if (!try_to_send(outbox, datagram)) {
			make_gap(outbox, 0, at, 0);
			return;
		}
	}
	free(outbox->backlog);
	outbox->backlog = NULL;
	outbox->len = outbox->room = 0;
	/* libc would otherwise keep the backlog's memory, which may be megabytes. */
	malloc_trim(0);
}

static void on_writable(evutil_socket_t fd, short what, void *outbox)
{
	flush(outbox);
}

void outbox_init(struct outbox *outbox, struct event_base *base, int channel)
{
	*outbox =
		(struct outbox){ channel, event_new(base, channel, EV_WRITE, on_writable, outbox) };
}

/*
 * A save or a read replaces the queued one for the same attachment. Timers send nothing else, so
 * the backlog stays bounded however long a driver hangs. Any other message goes to the end.
 */
static size_t place_for(const struct outbox *outbox, const struct message *message)
{
	if (message->type != MESSAGE_SAVE && message->type != MESSAGE_READ &&
	    message->type != MESSAGE_READ_COUNTERS)
		return outbox->len;
	for (size_t at = 0; at < outbox->len; at = after(outbox, at)) {
		struct envelope queued = envelope_at(outbox, at);

		if (queued.type == message->type && queued.serial == message->serial)
			return at;
	}
	return outbox->len;
}

static void enqueue(struct outbox *outbox, const struct message *message, struct bytes datagram)
{
	const struct envelope envelope = { datagram.len, message->serial, message->type };
	size_t at = place_for(outbox, message);
	uint8_t *gap = make_gap(outbox, at, after(outbox, at), sizeof(envelope) + datagram.len);

	memcpy(gap, &envelope, sizeof(envelope));
	memcpy(gap + sizeof(envelope), datagram.data, datagram.len);
}

void outbox_send(struct outbox *outbox, struct message message)
{
	struct bytes datagram = message_encode(&message);

	if (outbox->len > 0 || !try_to_send(outbox, datagram))
		enqueue(outbox, &message, datagram);
	free((void *)datagram.data);
}

void outbox_finish(struct outbox *outbox)
{
	fcntl(outbox->channel, F_SETFL, 0);
	flush(outbox);
	event_free(outbox->writable);
}
