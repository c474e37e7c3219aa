#include "dcbxd/engine/recording.h"

#include <stdlib.h>

#include "record/notes.h"
#include "util/alloc.h"
#include "util/hash.h"

/* A frame in a recording, at the time when it is to be played. */
struct playing {
	msec_t time;
	size_t order;
	const struct record *record;
	bool again;
};

static void add_note(struct engine_port *managed, enum record_kind kind, json_t *note, msec_t now)
{
	char *text = json_dumps(note, JSON_COMPACT);

	recorder_add(&managed->recorder, kind, bytes_of_string(text), now);
	free(text);
	json_decref(note);
}

void recording_begin(struct engine_port *managed, const struct saved_state *saved, msec_t now)
{
	const struct engine *engine = managed->engine;
	const struct port_view port = port_view(managed->port);
	struct port_query query = link_query(engine, port.self.link);
	struct recorded_place place = { query.bond,
					link_bond_mtu(engine, &engine->config, port.self.link),
					query.named };
	struct saved_state noted = saved ? *saved : (struct saved_state){ 0 };

	/* A recording gives the neighbours as frames below, so the saved evidence is left out. */
	noted.peer = peer_save(port.peer);
	noted.evidence.given = false;
	add_note(managed, RECORD_CHECKPOINT, note_start(&port, saved ? &noted : NULL, place), now);
	if (port.sibling->name[0] || port.sibling->best_speed || port.sibling->best_mtu ||
	    port.sibling->way.outcome)
		add_note(managed, RECORD_NOTE, note_sibling(port.sibling), now);
	if (port.self.parent && port.self.parent->told)
		add_note(managed, RECORD_NOTE, note_parent(port.self.parent), now);
	if (port.upkeep.use->surveyed_at)
		add_note(managed, RECORD_NOTE, note_use(port.upkeep.use, now), now);
	if (faults_any(port.faults))
		add_note(managed, RECORD_NOTE, note_faults(port.faults, now), now);
	if (port.restore_routes)
		add_note(managed, RECORD_NOTE, note_lost_routes(port.restore_routes), now);
	/* The peer in use goes first, or another would be taken for it. */
	for (int in_use = 1; in_use >= 0; in_use--) {
		for_each_neighbor(n, port.neighbors) {
			if (!n->stale && (n->id == port.peer->id) == in_use)
				recorder_add(&managed->recorder, RECORD_IN,
					     (struct bytes){ n->frame, n->frame_len }, now);
		}
	}
	recorder_begin_segment(&managed->recorder);
}

static void turn_over(struct engine_port *managed, msec_t now)
{
	struct saved_state saved;

	if (!recorder_is_full(&managed->recorder))
		return;
	saved = port_saved_state(managed->port, now);
	recording_begin(managed, &saved, now);
}

void recording_note(struct engine_port *managed, json_t *note)
{
	msec_t now = clock_now();

	turn_over(managed, now);
	add_note(managed, RECORD_NOTE, note, now);
}

/* A replay needs to know the port's use only while a change is due, and at each round's start. */
void recording_use(struct engine_port *managed, bool surveyed)
{
	const struct upkeep upkeep = port_view(managed->port).upkeep;
	const struct use *use = upkeep.use;
	uint64_t seen;

	if (!upkeep.decision->differences || port_policy(managed->port)->observe)
		return;
	seen = fingerprint(bytes_of_string(describe_use(use).s)) + 2 * use->unsure_until +
	       use->last_member;
	if (seen != managed->use_noted || (surveyed && upkeep.reading))
		recording_note(managed, note_use(use, clock_now()));
	managed->use_noted = seen;
}

void recording_frame(struct engine_port *managed, enum record_kind kind, struct bytes frame,
		     bool news, msec_t now)
{
	(news ? recorder_add : recorder_add_repeat)(&managed->recorder, kind, frame, now);
	turn_over(managed, now);
}

static int by_time(const void *a, const void *b)
{
	const struct playing *x = a;
	const struct playing *y = b;

	if (x->time != y->time)
		return x->time < y->time ? -1 : 1;
	return x->order > y->order ? -1 : 1;
}

/* A repeated frame is played twice: when it first came, and when it last did. */
static size_t schedule(const struct recorder *recorder, struct playing **list)
{
	size_t count = 0;

	for (const struct record *r = recorder->newest; r; r = r->older) {
		*list = resize(*list, count + 2, sizeof(**list));
		if (r->last != r->first) {
			(*list)[count] = (struct playing){ r->last, count, r, true };
			count++;
		}
		if (r->kind != RECORD_CHECKPOINT || !r->older) {
			(*list)[count] = (struct playing){ r->first, count, r, false };
			count++;
		}
	}
	if (count > 0)
		qsort(*list, count, sizeof(**list), by_time);
	return count;
}

struct export
{
	struct client *client;
	struct mac self;
	json_int_t epoch; /* the wall clock in milliseconds when ours was 0 */
};

static void export_frame(const struct export *e, msec_t time, const char *kind, struct bytes frame)
{
	client_add(e->client, json_pack("{sI ss so}", "time_ms", e->epoch + (json_int_t)time,
					"kind", kind, "data", report_hex(frame)));
}

static void export_text(const struct export *e, msec_t time, struct bytes text)
{
	size_t room = ETHER_MIN_FRAME + text.len;
	struct writer frame = writer_into(allocate(room), room);

	ether_encode(&frame, e->self, e->self, ETHER_TYPE_NOTE);
	put_bytes(&frame, text.data, text.len);
	export_frame(e, time, "note", (struct bytes){ frame.start, frame.len });
	free(frame.start);
}

static void export_note(const struct export *e, msec_t time, json_t *note)
{
	char *text = json_dumps(note, JSON_COMPACT);

	export_text(e, time, bytes_of_string(text));
	free(text);
	json_decref(note);
}

static void export_playing(const struct export *e, const struct playing *p)
{
	const struct record *r = p->record;
	struct bytes data = { r->data, r->len };
	json_t *note;

	if (r->kind == RECORD_NOTE || r->kind == RECORD_CHECKPOINT) {
		export_text(e, p->time, data);
		return;
	}
	/* Without this note, the neighbour would age out between the two copies of its frame. */
	if (r->kind == RECORD_IN && r->last != r->first && !p->again) {
		note = note_new("repeats");
		put(note, "for_ms", json_integer((json_int_t)(r->last - r->first)));
		export_note(e, p->time, note);
	}
	export_frame(e, p->time, r->kind == RECORD_IN ? "in" : "out", data);
}

void recording_export(const struct engine_port *managed, struct client *client)
{
	msec_t now = clock_now();
	struct export e = { client, port_link(managed->port)->mac,
			    (json_int_t)(clock_wall() - now) };
	struct playing *list = NULL;
	size_t count = schedule(&managed->recorder, &list);

	client_begin_list(client, "frames");
	for (size_t i = 0; i < count; i++)
		export_playing(&e, &list[i]);
	export_note(&e, now, note_new("end"));
	client_end_list(client, NULL);
	free(list);
}
