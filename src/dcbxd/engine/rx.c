#include "dcbxd/engine/rx.h"

#include "dcbxd/engine/recording.h"
#include "kernel/packet.h"

#define TURN_FRAMES 64
#define REST_MICROSECONDS 4000

/* Returns whether any frame was news. */
static bool take_batch(struct engine_port *managed, const struct packet_batch *batch, msec_t now)
{
	bool changed = false;

	for (const struct packet *p = batch->packet; p < batch->packet + batch->count; p++) {
		bool news = p->outgoing || port_receive(managed->port, p->frame, now);

		if (p->outgoing)
			port_overhear(managed->port, p->frame, now);
		else
			recording_frame(
				managed, RECORD_IN, p->frame,
				news && port_view(managed->port).neighbors->changed_at == now, now);
		changed |= news;
	}
	return changed;
}

static void on_turn(evutil_socket_t fd, short what, void *context);

static void rest(struct engine_port *managed)
{
	if (!managed->rested)
		managed->rested = evtimer_new(managed->engine->base, on_turn, managed);
	if (managed->rested &&
	    event_add(managed->rested, &(struct timeval){ 0, REST_MICROSECONDS }) == 0)
		event_del(managed->readable);
}

static void on_turn(evutil_socket_t fd, short what, void *context)
{
	struct engine_port *managed = context;
	struct packet_batch *batch = managed->engine->batch;
	msec_t now = clock_now();
	bool fast = what & EV_TIMEOUT || now <= managed->read_at + 1;
	bool changed;
	size_t taken = 0;

	do {
		packet_receive(managed->packet_fd, batch);
		changed = take_batch(managed, batch, now);
		taken += batch->count;
	} while (!changed && batch->count == PACKET_BATCH && taken < TURN_FRAMES);
	managed->read_at = now;
	if (fast && !changed && taken > 0 && taken < TURN_FRAMES)
		rest(managed);
	else if (what & EV_TIMEOUT)
		event_add(managed->readable, NULL);
	if (changed)
		engine_port_touch(managed);
}

void rx_start(struct engine_port *managed)
{
	managed->readable = event_new(managed->engine->base, managed->packet_fd,
				      EV_READ | EV_PERSIST, on_turn, managed);
	event_add(managed->readable, NULL);
}

void rx_stop(struct engine_port *managed)
{
	event_free(managed->readable);
	if (managed->rested)
		event_free(managed->rested);
	managed->rested = NULL;
}
