/*
 * Two agents on the real core/, under loss, duplication, reordering, restarts and the link bounces
 * of their own writes. Each run is two minutes of trouble and then calm. SIMULATION_RUNS says how
 * many there are, and a failure names its seed.
 */
#include <inttypes.h>
#include <stdio.h>

#include "support/bench.h"
#include "support/unit.h"

#define TROUBLE SECONDS(120)
/* Longer than every hold, and than the stop on bounces. */
#define CALM SECONDS(1000)
#define REST SECONDS(300)
#define IN_FLIGHT_MAX 64
/* Five rounds and the refills of the troubled time, and one for each restart, of eight writes. */
#define WRITES_MAX ((5 + 4 + 3) * 8)

struct end {
	struct bench *bench;
	struct text keys;
	bool willing, has_local, guarded;
	enum dialect dialect;
	uint8_t local;
};

struct flight {
	msec_t arrives_at;
	struct bench *to; /* NULL for the model of lldpad */
	size_t len;
	uint8_t frame[256];
};

/* lldpad's PFC: it sends on a one-second tick, and when both are willing the lower address adopts.
 */
struct lldpad {
	uint8_t station, admin, oper;
	msec_t tick;
};

struct world {
	uint64_t number, seed;
	msec_t now, calm_from, restart_at;
	struct end end[2];
	size_t ends;
	struct lldpad lldpad;
	struct flight flight[IN_FLIGHT_MAX];
	size_t flights;
};

#define EXPECT(w, condition) \
	do { \
		if (!(condition)) \
			fail_msg("seed %" PRIu64 ": %s\n  %s\n  %s", (w)->number, #condition, \
				 (w)->end[0].keys.s, (w)->end[1].keys.s); \
	} while (0)

static void launch(struct world *w, struct bench *to, struct bytes frame)
{
	bool trouble = w->now < w->calm_from;
	uint32_t copies = trouble ? chance(&w->seed, 3) : 1;

	for (; copies > 0 && w->flights < IN_FLIGHT_MAX; copies--) {
		struct flight *f = &w->flight[w->flights++];

		*f = (struct flight){ w->now + 1 + (trouble ? chance(&w->seed, 2500) : 0), to,
				      frame.len };
		assert_true(frame.len <= sizeof(f->frame));
		memcpy(f->frame, frame.data, frame.len);
	}
}

static void on_frame(struct bench *b, struct bytes frame)
{
	launch(b->context, b->far, frame);
}

static void choose_policy(struct world *w, struct end *e)
{
	static const char *const dialects[] = { "auto", "ieee", "cee" };
	static const char *const graces[] = { "forever", "0", "10" };
	static const char *const tables[] = { "", "class 0 { bandwidth = 100 }",
					      "recommend = yes class 0 { bandwidth = 50 } class 3 "
					      "{ priorities = 3 bandwidth = 50 }",
					      "recommend = yes class 0 { bandwidth = 100 } class 6 "
					      "{ priorities = 6 strict = yes }" };
	unsigned priority = 3 + chance(&w->seed, 3);

	e->willing = chance(&w->seed, 3);
	e->has_local = chance(&w->seed, 4);
	e->guarded = chance(&w->seed, 4) == 0;
	e->dialect = w->ends == 2 ? chance(&w->seed, 4) % 3 : DIALECT_AUTO;
	e->local = (uint8_t)BIT(priority);
	e->keys = text_of("willing = %d dialect = %s peer-grace = %s pfc { %s %s } ets { %s }",
			  e->willing, dialects[e->dialect], graces[chance(&w->seed, 3)],
			  e->has_local ? text_of("priorities = %u", priority).s : "",
			  e->guarded ? text_of("require = %u", priority).s : "",
			  tables[chance(&w->seed, 4)]);
	text_add(&e->keys, " /* %s */", e->bench->link.driver);
	if (chance(&w->seed, 2))
		text_add(&e->keys, " app { priority %u { dscp = 26 udp = 4791 } }", priority);
}

static void create(struct world *w, uint64_t number, size_t ends)
{
	static const char *const drivers[] = {
		NULL, "plain", "mlx5_core", "ice", "bnxt_en", "i40e"
	};

	*w = (struct world){ .number = number, .seed = number, .ends = ends, .now = SECONDS(1000) };
	w->calm_from = w->now + TROUBLE;
	w->restart_at = w->now + chance(&w->seed, 60000);
	w->lldpad = (struct lldpad){ chance(&w->seed, 2) ? SWITCH : 9, BIT(3), BIT(3),
				     ends == 1 ? w->now : NEVER };
	for (size_t i = 0; i < ends; i++) {
		struct bench *b = w->end[i].bench =
			bench_new(drivers[chance(&w->seed, COUNT_OF(drivers))]);

		b->link.mac = station((uint8_t)(HOST + i));
		b->link.up = false;
		choose_policy(w, &w->end[i]);
		bench_start(b, w->end[i].keys.s);
		b->on_frame = on_frame;
		b->context = w;
	}
	for (size_t i = 0; ends == 2 && i < ends; i++)
		w->end[i].bench->far = w->end[!i].bench;
	bench_link(w->end[0].bench, true);
}

static void lldpad_hears(struct lldpad *l, struct bytes frame)
{
	struct lldpdu pdu;

	if (lldpdu_decode(frame, &pdu) != LLDP_OK || !lldpdu_has(&pdu, TLV_PFC))
		return;
	l->oper = !pdu.pfc.willing || mac_compare(station(l->station), pdu.ether.source) < 0
			  ? pdu.pfc.enable
			  : l->admin;
}

static void lldpad_speaks(struct world *w)
{
	struct lldpdu *pdu = with_pfc(FROM(w->lldpad.station), w->lldpad.oper);
	uint8_t buffer[LLDP_TX_FRAME_MAX];
	struct writer frame = writer_into(buffer, sizeof(buffer));

	pdu->pfc.willing = true;
	lldpdu_encode(pdu, &frame);
	launch(w, w->end[0].bench, (struct bytes){ buffer, frame.len });
	w->lldpad.tick += SECONDS(1);
}

static void land(struct world *w, size_t index)
{
	struct flight f = w->flight[index];

	memmove(&w->flight[index], &w->flight[index + 1], (--w->flights - index) * sizeof(f));
	if (!w->end[0].bench->link.up)
		return;
	if (!f.to)
		lldpad_hears(&w->lldpad, (struct bytes){ f.frame, f.len });
	else if (port_receive(f.to->port, (struct bytes){ f.frame, f.len }, w->now))
		bench_poll(f.to);
}

static msec_t next_event(const struct world *w)
{
	msec_t next = earlier(w->restart_at, w->lldpad.tick);

	for (size_t i = 0; i < w->ends; i++)
		next = earlier(
			next, earlier(w->end[i].bench->deadline, w->end[i].bench->link_returns_at));
	for (size_t i = 0; i < w->flights; i++)
		next = earlier(next, w->flight[i].arrives_at);
	return later(next, w->now);
}

static void step(struct world *w)
{
	for (size_t i = 0; i < w->ends; i++)
		w->end[i].bench->now = w->now;
	for (size_t i = 0; i < w->ends; i++)
		bench_wait(w->end[i].bench, 0);
	for (size_t i = 0; i < w->flights; i++) {
		if (w->flight[i].arrives_at <= w->now)
			land(w, i--);
	}
	if (w->now >= w->lldpad.tick)
		lldpad_speaks(w);
	if (w->now >= w->restart_at) {
		struct end *e = &w->end[chance(&w->seed, (uint32_t)w->ends)];

		bench_restart(e->bench, e->keys.s);
		w->restart_at = w->now + SECONDS(40) + chance(&w->seed, 60000);
		w->restart_at = w->restart_at < w->calm_from ? w->restart_at : NEVER;
	}
}

static void run_until(struct world *w, msec_t end)
{
	for (msec_t next; (next = next_event(w)) <= end;) {
		w->now = next;
		step(w);
	}
	w->now = end;
}

/* Runs until it must be at rest, and checks that it is: no write, and only the periodic frames. */
static void come_to_rest(struct world *w)
{
	unsigned writes[2] = { 0 };
	unsigned frames[2] = { 0 };

	run_until(w, w->calm_from + CALM);
	for (size_t i = 0; i < w->ends; i++) {
		writes[i] = w->end[i].bench->writes;
		frames[i] = w->end[i].bench->frames;
	}
	run_until(w, w->now + REST);
	for (size_t i = 0; i < w->ends; i++) {
		const struct bench *b = w->end[i].bench;

		EXPECT(w, b->writes == writes[i]);
		EXPECT(w, b->frames - frames[i] == REST / SECONDS(30));
		EXPECT(w, b->writes <= WRITES_MAX && b->forbidden == 0);
		EXPECT(w, VIEW(b)->upkeep.decision->differences == 0);
	}
}

static uint8_t pfc_of(const struct end *e)
{
	return e->bench->link.can_dcb ? e->bench->nic.values.pfc
				      : VIEW(e->bench)->self.nic->values.pfc;
}

/* The end that the rules tell to follow, or NULL. End 1 has the higher address. */
static const struct end *follower(const struct world *w)
{
	const struct end *a = &w->end[0];
	const struct end *b = &w->end[1];
	bool cee = a->dialect == DIALECT_CEE || b->dialect == DIALECT_CEE;

	if (cee &&
	    (a->dialect == DIALECT_IEEE || b->dialect == DIALECT_IEEE || a->willing == b->willing))
		return NULL;
	return b->willing ? b : a->willing ? a : NULL;
}

static uint64_t runs(void)
{
	const char *setting = getenv("SIMULATION_RUNS");

	return setting ? strtoull(setting, NULL, 10) : 2000;
}

TEST(two_agents_come_to_rest_and_agree_whenever_the_rules_allow)
{
	uint64_t agreements = 0;

	for (uint64_t number = 0; number < runs(); number++) {
		struct world w;
		const struct end *follows;

		create(&w, number, 2);
		come_to_rest(&w);
		follows = follower(&w);
		if (follows) {
			uint8_t led = pfc_of(&w.end[follows == w.end]);

			EXPECT(&w, pfc_of(follows) == led ||
					   (follows->guarded && !(led & follows->local)));
			agreements += pfc_of(follows) == led;
		}
		bench_free(w.end[0].bench);
		bench_free(w.end[1].bench);
	}
	printf("%" PRIu64 " runs, %" PRIu64 " of them with an agreement due\n", runs(), agreements);
	assert_true(agreements > runs() / 3);
}

TEST(a_peer_with_lldpads_tie_break_comes_to_rest_too)
{
	for (uint64_t number = 0; number < runs() / 10; number++) {
		struct world w;

		create(&w, number, 1);
		come_to_rest(&w);
		/* With the lower address we both keep our own, and then only say so. */
		if (pfc_of(w.end) != w.lldpad.oper) {
			EXPECT(&w, w.end[0].willing && w.lldpad.station > HOST);
			EXPECT(&w, bench_finds(w.end[0].bench, "pfc-mismatch"));
		}
		bench_free(w.end[0].bench);
	}
}

RUN_TESTS(CASE(two_agents_come_to_rest_and_agree_whenever_the_rules_allow),
	  CASE(a_peer_with_lldpads_tie_break_comes_to_rest_too))
