/* What befalls the hosts of the gate's simulation. */
#include <errno.h>

#include "support/unit.h"
#include "support/world.h"

#define WEIGHT_MAX 4

static void kill_daemon(struct world *w, struct member *any)
{
	bool loses_state = one_in(w, 5);

	trace(w, NULL, "killed%s", loses_state ? ", and its state is lost" : "");
	w->coverage->killed_in_write += w->writer != NULL;
	w->orphaned = true;
	w->returns_at =
		later(w->now, w->ends_at == NEVER ? 0 : w->ends_at) + 100 + chance(&w->seed, 3000);
	if (w->starts_at != NEVER)
		w->starts_at = w->now;
	host_clear(&w->host);
	for_each_member(m, w) {
		m->bench->deadline = NEVER;
		m->bench->wants_turn = false;
		rules_killed(w, m);
		port_free(m->bench->port);
		m->bench->port = NULL;
		bench_flush(m->bench);
		if (!loses_state)
			continue;
		free(m->bench->saved);
		m->bench->saved = NULL;
		rules_state_lost(w, m);
	}
}

static void reload(struct world *w, struct member *any)
{
	struct settings_chosen *s = &w->settings;
	struct text before = keys_of(w);

	s->observe = !s->observe && one_in(w, 4);
	s->mtu = one_in(w, 3) ? choose_mtu(w) : s->mtu;
	s->disruptive = one_in(w, 6) ? (uint8_t)chance(&w->seed, 3) : s->disruptive;
	s->cnp_dscp = s->profile && one_in(w, 3) ? 46 - s->cnp_dscp : s->cnp_dscp;
	trace(w, NULL, "reload: %s", keys_of(w).s);
	for_each_member(m, w) {
		rules_reload(w, m, strcmp(before.s, keys_of(w).s) != 0);
		bench_reload(m->bench, keys_of(w).s);
	}
}

static void apply(struct world *w, struct member *m)
{
	trace(w, m, "apply");
	rules_apply(w, m);
	port_apply(m->bench->port, w->now);
	bench_poll(m->bench);
}

static void change_offer(struct world *w, struct member *m)
{
	m->offer = choose_offer(w, false);
	m->loads_at = NEVER;
	trace(w, m, "offer %d: priority %u, DSCP %u, share %u, extra %u", m->offer.kind,
	      m->offer.priority, m->offer.dscp, m->offer.share, m->offer.extra_dscp);
	speak(w, m);
}

static void change_all_offers(struct world *w, struct member *first)
{
	change_offer(w, first);
	for_each_member(m, w) {
		m->offer = first->offer;
		speak(w, m);
	}
}

static void reboot_switch(struct world *w, struct member *m)
{
	if (m->loads_at == NEVER)
		m->saved_offer = m->offer;
	m->offer = choose_offer(w, false);
	trace(w, m, "the switch reboots, to offer %d on %u at first", m->offer.kind,
	      m->offer.priority);
	pull_cable(w, m, SECONDS(5) + chance(&w->seed, 40000));
	m->loads_at = m->plugged_at + SECONDS(20);
}

static void flap_cable(struct world *w, struct member *m)
{
	pull_cable(w, m, 300 + chance(&w->seed, 3000));
}

static void refuse_writes(struct world *w, struct member *m)
{
	m->bench->failures = 1 + chance(&w->seed, 12);
	m->bench->failure = one_in(w, 2) ? EINVAL : EBUSY;
	trace(w, m, "the next %u writes are refused", m->bench->failures);
}

static void fail_firmware(struct world *w, struct member *m)
{
	m->bench->card.spared = one_in(w, 2) ? 0 : chance(&w->seed, 6);
	m->bench->card.failures = 1 + chance(&w->seed, 4);
	trace(w, m, "%u commands fail after %u", m->bench->card.failures, m->bench->card.spared);
}

/* The daemon does not hear of it while the NIC process waits with a write. */
static void add_route(struct world *w, struct member *m)
{
	static const enum loss kinds[] = { LOSS_DEFAULT_ROUTE, LOSS_ROUTE, LOSS_NEXTHOP,
					   LOSS_IPV6_ADDRESS };
	enum loss kind = kinds[chance(&w->seed, COUNT_OF(kinds))];

	if (w->bonded || (w->writer && w->starts_at == NEVER) || !m->bench->link.up)
		return;
	trace(w, m, "route of kind %d", kind);
	m->bench->nic.routes.of[kind].count = 1;
	if (!w->writer)
		announce(w, m);
}

static void undo_tos(struct world *w, struct member *m)
{
	if (w->writer)
		return;
	trace(w, m, "a tool clears the ToS");
	m->bench->nic.settings.number[ITEM_TOS] = 0;
	rules_tool_wrote(w, m);
	announce(w, m);
}

static void undo_mtu(struct world *w, struct member *m)
{
	struct bench *b = m->bench;

	if (w->writer || b->link.mtu == 1500)
		return;
	trace(w, m, "a tool sets the MTU, which drops the link");
	b->link.mtu = b->nic.settings.number[ITEM_MTU] = 1500;
	rules_tool_wrote(w, m);
	pull_cable(w, m, 300);
}

static void apply_and_die(struct world *w, struct member *m)
{
	apply(w, m);
	w->kill_in = 1 + chance(&w->seed, 4 * (uint32_t)m->write_time);
}

static const struct trouble {
	void (*befall)(struct world *w, struct member *m);
	unsigned weight;
} troubles[] = {
	{ change_offer, 4 },  { change_all_offers, 3 }, { reboot_switch, 1 }, { flap_cable, 1 },
	{ refuse_writes, 1 }, { fail_firmware, 2 },	{ kill_daemon, 2 },   { reload, 1 },
	{ apply, 1 },	      { apply_and_die, 1 },	{ add_route, 1 },     { undo_tos, 1 },
	{ undo_mtu, 1 },      { start_job, 4 },
};

static const struct trouble *choose_trouble(struct world *w)
{
	const struct trouble *t;

	do
		t = &troubles[chance(&w->seed, COUNT_OF(troubles))];
	while (chance(&w->seed, WEIGHT_MAX) >= t->weight);
	return t;
}

/* Troubles come in bursts, since faults live in combinations. */
static msec_t choose_pause(struct world *w)
{
	if (one_in(w, 2))
		return 1 + chance(&w->seed, 1200);
	return 1 + chance(&w->seed, one_in(w, 8) ? 250000 : 40000);
}

void make_trouble(struct world *w)
{
	struct member *m = &w->member[chance(&w->seed, (uint32_t)w->members)];
	bool kills = w->kill_in > 0;

	w->kill_in = 0;
	if (is_running(w))
		(kills ? kill_daemon : choose_trouble(w)->befall)(w, m);
	for_each_member(each, w)
		each->record.troubled_at = w->now;
	w->trouble_at = w->now + (w->kill_in ? w->kill_in : choose_pause(w));
	if (w->trouble_at >= w->calm_from)
		w->trouble_at = NEVER;
}
