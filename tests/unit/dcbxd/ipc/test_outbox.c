/* The messages that wait while the NIC process does not read. */
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "dcbxd/ipc/channel.h"
#include "dcbxd/ipc/outbox.h"
#include "support/unit.h"

/* Far more than the socket holds. */
#define PORTS 2000

struct line {
	struct event_base *base;
	struct outbox outbox;
	int end[2];
};

static void open_line(struct line *line)
{
	assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, line->end), 0);
	setsockopt(line->end[0], SOL_SOCKET, SO_SNDBUF, &(int){ 16384 }, sizeof(int));
	line->base = event_base_new();
	outbox_init(&line->outbox, line->base, line->end[0]);
}

static void post(struct line *line, enum message_type type, uint32_t serial, const char *text)
{
	outbox_send(&line->outbox, (struct message){ (uint8_t)type, .serial = serial,
						     .data = bytes_of_string(text) });
}

static void take(struct line *line, enum message_type type, uint32_t serial, const char *text)
{
	struct delivery delivery;

	event_base_loop(line->base, EVLOOP_NONBLOCK);
	assert_int_equal(channel_receive(line->end[1], &delivery), 0);
	assert_int_equal(delivery.message.type, type);
	assert_int_equal(delivery.message.serial, serial);
	assert_true(bytes_equal(delivery.message.data, bytes_of_string(text)));
	delivery_clear(&delivery);
}

static void close_line(struct line *line)
{
	struct delivery delivery;

	outbox_finish(&line->outbox);
	assert_int_equal(channel_receive(line->end[1], &delivery), EAGAIN);
	event_base_free(line->base);
	close(line->end[0]);
	close(line->end[1]);
}

TEST(messages_keep_their_order_while_more_are_sent)
{
	struct line line;

	open_line(&line);
	for (uint32_t n = 0; n < 2 * PORTS; n++) {
		if (n < PORTS * 3 / 2)
			post(&line, MESSAGE_EVENT, 1, text_of("event %u", n).s);
		if (n >= PORTS / 2)
			take(&line, MESSAGE_EVENT, 1, text_of("event %u", n - PORTS / 2).s);
	}
	close_line(&line);
}

TEST(a_save_takes_the_place_of_the_same_ports_earlier_one)
{
	struct line line;

	open_line(&line);
	for (uint32_t n = 0; n < PORTS; n++)
		post(&line, MESSAGE_SAVE, n, "first");
	post(&line, MESSAGE_SAVE, PORTS - 3, "a longer one");
	post(&line, MESSAGE_READ, PORTS - 2, "");
	post(&line, MESSAGE_SAVE, PORTS - 1, "no");
	for (uint32_t n = 0; n < PORTS - 3; n++)
		take(&line, MESSAGE_SAVE, n, "first");
	take(&line, MESSAGE_SAVE, PORTS - 3, "a longer one");
	take(&line, MESSAGE_SAVE, PORTS - 2, "first");
	take(&line, MESSAGE_SAVE, PORTS - 1, "no");
	take(&line, MESSAGE_READ, PORTS - 2, "");
	close_line(&line);
}

RUN_TESTS(CASE(messages_keep_their_order_while_more_are_sent),
	  CASE(a_save_takes_the_place_of_the_same_ports_earlier_one))
