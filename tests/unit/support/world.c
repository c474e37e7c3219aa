#include "support/world.h"

#include <stdio.h>

#include "support/unit.h"

#define TROUBLE SECONDS(500)
/* Longer than the stop on bounces, with the longest back-off before and after it. */
#define CALM SECONDS(800)
#define BOND_INDEX 9
#define JOB_OCTETS_PER_MS 100000

bool one_in(struct world *w, uint32_t n)
{
	return chance(&w->seed, n) == 0;
}

void trace(const struct world *w, const struct member *m, const char *format, ...)
{
	va_list args;

	if (!w->verbose)
		return;
	printf("%9.3f %s: ", (double)w->now / 1000, m ? m->bench->link.name : "host");
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
}

bool is_running(const struct world *w)
{
	return w->returns_at == NEVER;
}

struct text keys_of(const struct world *w)
{
	static const char *const disruptive[] = { [DISRUPTIVE_IDLE] = "",
						  [DISRUPTIVE_HOLD] = "disruptive = hold",
						  [DISRUPTIVE_ALLOW] = "disruptive = allow" };
	const struct settings_chosen *s = &w->settings;

	return text_of(
		"%s %s observe = %d %s %s %s %s %s", s->profile ? "profile = roce-training" : "",
		disruptive[s->disruptive], s->observe, s->require_3 ? "pfc { require = {3} }" : "",
		s->ignores_mtu ? "ignore = {mtu-mismatch}" : "", s->buffers ? "buffers = auto" : "",
		s->mtu ? text_of("mtu = %u", s->mtu).s : "",
		s->cnp_dscp ? text_of("marks { cnp-dscp = %u }", s->cnp_dscp).s : "");
}

uint16_t choose_mtu(struct world *w)
{
	static const uint16_t mtus[] = { 0, 0, 1500, 4200, 9000, 9000, 10000 };

	return mtus[chance(&w->seed, COUNT_OF(mtus))];
}

struct switch_offer choose_offer(struct world *w, bool good)
{
	struct switch_offer offer = { OFFER_GOOD, (uint8_t)(2 + chance(&w->seed, 4)) };

	offer.dscp = one_in(w, 2) ? 26 : (uint8_t)(offer.priority * 8 + 2);
	offer.share = (uint8_t)(50 + 10 * chance(&w->seed, 3));
	offer.class = (uint8_t)(1 + 2 * chance(&w->seed, 2));
	offer.extra_dscp = one_in(w, 2) ? 0 : (uint8_t)(11 + 8 * chance(&w->seed, 2));
	if (!good && one_in(w, 3))
		offer.kind = 1 + chance(&w->seed, OFFER_SILENT);
	return offer;
}

static void add_dcbx(struct lldpdu *pdu, struct switch_offer o)
{
	struct ets_tables ets = { .tc_tsa = { E } };
	uint8_t share = o.kind == OFFER_STARVED ? 0 : o.share;

	ets.prio_tc[o.priority] = o.class;
	ets.tc_tsa[o.class] = E;
	ets.tc_bw[o.class] = share;
	ets.tc_bw[0] = 100 - share;
	with_ets(with_pfc(pdu, o.kind == OFFER_NO_PFC ? 0 : BIT(o.priority)), ets);
	with_app(with_app(pdu, UDP(4791, o.priority)), DSCP(o.dscp, o.priority));
	if (o.extra_dscp)
		with_app(pdu, DSCP(o.extra_dscp, 1));
	if (o.kind == OFFER_DSCP_0)
		with_app(pdu, DSCP(0, o.priority));
}

void speak(struct world *w, struct member *m)
{
	struct lldpdu pdu;

	m->speaks_at = w->now + (w->now < w->calm_from ? SECONDS(3) : SECONDS(30));
	if (m->offer.kind == OFFER_SILENT || !m->bench->link.up || !is_running(w))
		return;
	frame_from(&pdu, SWITCH)->present |= BIT(TLV_FRAME_SIZE);
	pdu.frame_size = m->small_frames ? SMALL_FRAMES : 10240;
	if (m->offer.kind != OFFER_NO_DCBX)
		add_dcbx(&pdu, m->offer);
	if (w->by_hand)
		pdu.present &= ~(BIT(TLV_PFC) | BIT(TLV_ETS_RECOMMENDATION));
	rules_hear(w, m);
	bench_hear(m->bench, &pdu);
}

static void tell_link(struct world *w, struct member *m)
{
	if (!is_running(w))
		return;
	port_set_link(m->bench->port, &m->bench->link, w->now);
	bench_poll(m->bench);
}

static void set_link(struct world *w, struct member *m, bool up)
{
	struct bench *b = m->bench;

	bench_traffic(b, b->octets_per_ms);
	m->up_since = w->now;
	b->link.carrier_downs += b->link.up && !up;
	b->link.up = up;
	b->link.carrying = false;
	m->carries_at = up && w->bonded ? w->now + 200 + chance(&w->seed, 4000) : NEVER;
	m->speaks_at = w->now + 100 + chance(&w->seed, 900);
	card_set_link(&b->card, up);
	trace(w, m, "link %s", up ? "up" : "down");
	tell_link(w, m);
}

void pull_cable(struct world *w, struct member *m, msec_t duration)
{
	m->plugged_at = w->now + duration;
	rules_link_lost(w, m);
	m->cable_out = true;
	set_link(w, m, false);
}

void announce(struct world *w, struct member *m)
{
	if (is_running(w))
		bench_read(m->bench, true);
}

/* Some jobs never end, as on a storage node. A port without one still has a little traffic. */
void start_job(struct world *w, struct member *m)
{
	static const uint8_t user_kinds[JOB_KIND_COUNT] = {
		[JOB_PROCESS] = USER_PROCESS, [JOB_KERNEL] = USER_KERNEL, [JOB_GUEST] = USER_UNKNOWN
	};
	struct bench *b = m->bench;

	if (m->job.kind != JOB_NONE)
		return;
	m->job = (struct job){ 1 + chance(&w->seed, JOB_KIND_COUNT - 1), w->now,
			       one_in(w, 12) ? NEVER : w->now + 1 + chance(&w->seed, 120000),
			       (uint8_t)(b->nic.settings.number[ITEM_TOS] >> 2) };
	b->users = (struct users){ m->job.kind != JOB_TCP,
				   { { 4711, user_kinds[m->job.kind], "job" } } };
	if (m->job.kind == JOB_TCP)
		bench_traffic(b, JOB_OCTETS_PER_MS);
	w->coverage->jobs++;
	trace(w, m, "job %d starts, with DSCP %u", m->job.kind, m->job.dscp);
}

static void end_job(struct world *w, struct member *m)
{
	trace(w, m, "the job ends");
	m->job.kind = JOB_NONE;
	m->bench->users.count = 0;
	bench_traffic(m->bench, one_in(w, 2) ? 0 : 20);
}

/* Sets what a survey of this port will find. */
static void prepare_survey(struct world *w, struct member *m)
{
	m->bench->last_member = m->bench->link.carrying;
	for_each_member(other, w)
		m->bench->last_member &= other == m || !other->bench->link.carrying;
}

static void note_surveys(struct world *w, struct member *m, unsigned surveys)
{
	if (m->bench->surveys > surveys && m->bench->users.count)
		m->record.seen_at = w->now;
}

static bool serve_survey(struct world *w, struct member *m)
{
	unsigned surveys = m->bench->surveys;

	prepare_survey(w, m);
	if (!bench_survey(m->bench))
		return false;
	note_surveys(w, m, surveys);
	bench_poll(m->bench);
	return true;
}

static bool proviso_fails(struct world *w, struct member *m)
{
	unsigned surveys = m->bench->surveys;
	bool fails;

	prepare_survey(w, m);
	fails = !bench_proviso_holds(m->bench, &w->write);
	note_surveys(w, m, surveys);
	w->coverage->stopped_by_proviso += fails;
	return fails;
}

static void suffer_harm(struct world *w, struct member *m)
{
	struct bench *b = m->bench;

	if (b->card.closed)
		b->nic.routes = (struct routes){ 0 };
	if (b->card.harm != HARM_NONE)
		b->nic.routes.of[LOSS_NEXTHOP].count = 0;
	b->link.mtu = b->nic.settings.number[ITEM_MTU];
	if (b->card.harm == HARM_STALL && b->link.up) {
		b->link.carrier_downs++;
		b->link.carrying = false;
		m->carries_at = w->bonded ? w->now + 200 + chance(&w->seed, 4000) : NEVER;
	}
	if (b->card.harm != HARM_DROP || m->cable_out) {
		tell_link(w, m);
		return;
	}
	m->plugged_at = w->now + 500 + chance(&w->seed, 6000) + (m->slow_link ? SECONDS(35) : 0);
	set_link(w, m, false);
}

/* A bond hands its MTU to every member that has another. */
static unsigned set_bond_mtu(struct world *w, uint32_t mtu)
{
	for_each_member(m, w) {
		if (m->bench->nic.settings.number[ITEM_MTU] != mtu)
			fail_msg("seed %ju: G7: the bond's MTU interrupts %s", (uintmax_t)w->number,
				 m->bench->link.name);
		m->bench->nic.settings.number[ITEM_BOND_MTU] = mtu;
	}
	return 0;
}

static void start_write(struct world *w)
{
	struct member *m = w->writer;
	struct bench *b = m->bench;
	struct before before = { b->nic, card_hardware(&b->card), b->link.up };

	w->starts_at = NEVER;
	w->ends_at = w->now + m->write_time;
	if (w->orphaned || port_write_withdrawn(b->port) || proviso_fails(w, m)) {
		w->error = ERROR_WITHDRAWN;
		w->ends_at = w->now;
		w->coverage->withdrawn++;
		return;
	}
	rules_before_write(w, m);
	before.nic.values.app = (struct app_set){ 0 };
	b->card.harm = HARM_NONE;
	b->card.closed = b->card.firmware_failed = b->card.harm_meant = false;
	w->error = w->write.item == ITEM_BOND_MTU ? set_bond_mtu(w, w->write.number)
						  : bench_call_card(b, &w->write);
	trace(w, m, "write %s: error %u, harm %d", describe_write(&w->write).s, w->error,
	      b->card.harm);
	rules_after_write(w, m, &before);
	suffer_harm(w, m);
}

static void end_write(struct world *w)
{
	struct member *m = w->writer;

	w->writer = NULL;
	w->ends_at = NEVER;
	if (!w->orphaned)
		bench_answer_write(m->bench, w->error);
	for_each_member(other, w) {
		if (w->write.item == ITEM_BOND_MTU && other != m)
			announce(w, other);
	}
}

static void tell_bond(void *owner, struct bond_view view)
{
	struct bench *b = ((struct member *)owner)->bench;

	port_set_bond(b->port, view, b->now);
	bench_poll(b);
}

static void tell_sibling(void *owner, struct sibling sibling)
{
	struct bench *b = ((struct member *)owner)->bench;

	port_set_sibling(b->port, sibling);
	bench_poll(b);
}

static void give_turn(struct world *w)
{
	struct member *m = host_next_turn(&w->host);

	rules_turn_given(w, m);
	if (port_take_turn(m->bench->port, &w->write, w->now)) {
		w->writer = m;
		w->orphaned = false;
		w->starts_at = w->now + (one_in(w, 10) ? chance(&w->seed, 3000) : 0);
	}
	bench_poll(m->bench);
}

/* Does what the engine and the NIC process would, until both have to wait. */
static void serve(struct world *w)
{
	bool more = true;

	while (more && is_running(w)) {
		more = false;
		for_each_member(m, w) {
			more |= !w->writer && serve_survey(w, m);
			if (m->bench->wants_read && !w->writer) {
				bench_read(m->bench, false);
				more = true;
			}
			host_note(&w->host, &m->in_host, m->bench->wants_turn, w->now);
		}
		if (w->host.bonds_changed) {
			host_share_bonds(&w->host, tell_bond, w->now);
			more = true;
		}
		if (w->host.compare_at && w->now >= w->host.compare_at)
			host_compare(&w->host, tell_sibling);
		if (!more && !w->writer && w->host.in_line > 0) {
			give_turn(w);
			more = true;
		}
	}
}

static void start_daemon(struct world *w)
{
	w->returns_at = NEVER;
	trace(w, NULL, "start: %s", keys_of(w).s);
	for_each_member(m, w) {
		rules_started(w, m);
		bench_start(m->bench, keys_of(w).s);
		m->in_host = (struct host_port){ m->bench->port, m };
		host_add(&w->host, &m->in_host);
		m->speaks_at = w->now + chance(&w->seed, 3000);
	}
}

static void step_member(struct world *w, struct member *m)
{
	struct bench *b = m->bench;

	if (w->now >= m->plugged_at) {
		m->plugged_at = NEVER;
		if (m->cable_out)
			rules_link_back(w, m);
		m->cable_out = false;
		set_link(w, m, true);
	}
	if (w->now >= m->carries_at) {
		m->carries_at = NEVER;
		b->link.carrying = true;
		tell_link(w, m);
	}
	if (w->now >= m->loads_at) {
		trace(w, m, "the switch has loaded its settings");
		m->loads_at = NEVER;
		m->offer = m->saved_offer;
		m->speaks_at = w->now;
	}
	if (m->job.kind != JOB_NONE && w->now >= m->job.until)
		end_job(w, m);
	if (w->now >= m->speaks_at)
		speak(w, m);
	if (w->now >= b->deadline)
		bench_poll(b);
}

static void step(struct world *w)
{
	for_each_member(m, w)
		m->bench->now = w->now;
	if (w->now >= w->returns_at)
		start_daemon(w);
	if (w->now >= w->trouble_at)
		make_trouble(w);
	for_each_member(m, w)
		step_member(w, m);
	if (w->writer && w->now >= w->starts_at)
		start_write(w);
	if (w->writer && w->now >= w->ends_at)
		end_write(w);
	serve(w);
	for_each_member(m, w) {
		if (is_running(w))
			rules_step(w, m);
	}
}

static msec_t next_event(const struct world *w)
{
	msec_t next =
		earlier(earlier(w->trouble_at, w->returns_at), earlier(w->starts_at, w->ends_at));

	for (const struct member *m = w->member; m < w->member + w->members; m++) {
		next = earlier(next, m->job.kind != JOB_NONE ? m->job.until : NEVER);
		next = earlier(next, earlier(m->speaks_at, m->bench->deadline));
		next = earlier(next, earlier(m->plugged_at, earlier(m->loads_at, m->carries_at)));
	}
	return later(next, w->now);
}

static void set_up_by_hand(struct card *card)
{
	const struct nic_write ets = { ITEM_ETS, .ets = { { [3] = 1 }, { 30, 70 }, { E, E } } };

	assert_int_equal(card_write(card, &ets), 0);
	assert_int_equal(card_write(card, &(struct nic_write){ ITEM_PFC, .pfc = BIT(3) }), 0);
}

static void add_member(struct world *w, const char *driver, struct switch_offer offer)
{
	struct member *m = &w->member[w->members];
	struct bench *b = bench_new(driver);

	*m = (struct member){ b,
			      offer,
			      .small_frames = one_in(w, 5),
			      .slow_link = one_in(w, 10),
			      .plugged_at = NEVER,
			      .loads_at = NEVER,
			      .carries_at = NEVER };
	m->write_time = one_in(w, 4) ? 1 + chance(&w->seed, 2000) : 1 + chance(&w->seed, 50);
	m->record.wanted = POLICY_PRIORITY;
	b->link.index += (uint32_t)w->members;
	b->link.name[3] = (char)('0' + w->members++);
	b->link.bonded = b->link.carrying = w->bonded;
	b->link.master = w->bonded ? BOND_INDEX : 0;
	b->driven = true;
	b->verbose = w->verbose;
	b->deadline = NEVER;
	b->now = w->now;
	b->nic.ets_cap = b->nic.pfc_cap = one_in(w, 4) ? 4 : CLASS_COUNT;
	card_init(&b->card, driver, &b->nic);
	card_equip(&b->card);
	if (w->by_hand)
		set_up_by_hand(&b->card);
	b->card.fragile = strcmp(driver, "mlx5_core") == 0 && one_in(w, 8);
	setting_store_number(&b->nic.settings, ITEM_CNP_DSCP, 48);
	b->nic.settings.has |= w->bonded ? ITEM_BIT(ITEM_BOND_MTU) : 0;
	b->nic.settings.number[ITEM_BOND_MTU] = 1500;
	trace(w, m, "%s with %u classes; offer %d on %u", driver, b->card.classes, offer.kind,
	      offer.priority);
	if (one_in(w, 3))
		pull_cable(w, m, chance(&w->seed, 20000));
	if (one_in(w, 8))
		start_job(w, m);
}

static void create(struct world *w)
{
	static const char *const drivers[] = { "mlx5_core", "mlx5_core", "ice",	   "ice",
					       "bnxt_en",   "i40e",	 "bouncy", "plain" };
	struct switch_offer offer = choose_offer(w, false);
	size_t members = 1 + chance(&w->seed, MEMBERS_MAX);

	w->settings.profile = !one_in(w, 5);
	w->settings.observe = one_in(w, 10);
	w->settings.require_3 = one_in(w, 6);
	w->settings.ignores_mtu = one_in(w, 4);
	w->settings.buffers = one_in(w, 3);
	w->settings.disruptive = one_in(w, 3) ? DISRUPTIVE_IDLE : (uint8_t)chance(&w->seed, 3);
	w->settings.mtu = choose_mtu(w);
	w->by_hand = !w->settings.profile && one_in(w, 3);
	w->bonded = members > 1 && one_in(w, 2);
	while (w->members < members)
		add_member(w, drivers[chance(&w->seed, COUNT_OF(drivers))], offer);
}

static void run_until(struct world *w, msec_t end)
{
	for (msec_t next; (next = next_event(w)) <= end;) {
		w->now = next;
		step(w);
	}
	w->now = end;
	step(w);
}

void world_run(uint64_t number, struct coverage *coverage, bool verbose)
{
	struct world w = {
		number,		  number * 2654435761U, SECONDS(1000),	   .starts_at = NEVER,
		.ends_at = NEVER, .coverage = coverage, .verbose = verbose
	};

	w.returns_at = w.now;
	w.calm_from = w.now + TROUBLE;
	w.trouble_at = w.now + chance(&w.seed, 60000);
	create(&w);
	run_until(&w, w.calm_from + SECONDS(70));
	for_each_member(m, &w) {
		m->bench->failures = m->bench->card.failures = 0;
		m->record.troubled_at = w.now;
	}
	run_until(&w, w.now + CALM);
	/* A hold that ends during a stop prolongs it. */
	for_each_member(m, &w) {
		if (w.now <= m->record.last_attempt + SECONDS(60))
			run_until(&w, w.now + SECONDS(120));
	}
	for_each_member(m, &w)
		rules_at_end(&w, m);
	for_each_member(m, &w)
		bench_free(m->bench);
	host_clear(&w.host);
}
