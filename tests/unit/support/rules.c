/*
 * The gate's rules as docs/behaviour.md gives them, apart from those on jobs. They are judged by
 * the cards, by what the world did, and by what `dcbctl` would print; never by the state of the
 * gate itself. Where a rule leaves room, the judge allows all of it.
 */
#include "core/findings/qos_path.h"
#include "core/model/ets.h"
#include "report/json.h"
#include "support/unit.h"
#include "support/world.h"

#define FIRST_TIME SECONDS(35)
#define LIMIT_TIME SECONDS(600)
#define BOND_TIME SECONDS(30)
/* The longest back-off, a wait for the bond and one for a first offer, with slow writes between. */
#define PATIENCE SECONDS(200)

static bool shows(const struct member *m, const char *state)
{
	return strcmp(port_state(VIEW(m->bench)), state) == 0;
}

static bool is_card(const struct member *m, const char *driver)
{
	return strcmp(m->bench->link.driver, driver) == 0;
}

static bool can_take(const struct world *w, const struct member *m)
{
	const struct switch_offer *o = &m->offer;
	bool out_of_reach = is_card(m, "ice") && o->priority >= m->bench->card.classes;

	if (o->kind >= OFFER_NO_DCBX || w->by_hand ||
	    (w->settings.require_3 && (o->priority != 3 || o->kind == OFFER_NO_PFC)))
		return false;
	/* A card that takes no DSCP entry cannot be harmed by one. */
	return !w->settings.profile ||
	       ((o->kind == OFFER_GOOD || (o->kind == OFFER_DSCP_0 && is_card(m, "i40e"))) &&
		!out_of_reach);
}

void rules_hear(struct world *w, struct member *m)
{
	m->record.heard_frame_size = true;
	if (w->by_hand && m->offer.kind < OFFER_NO_DCBX)
		m->record.wanted = m->offer.priority;
	else if (can_take(w, m))
		m->record.wanted =
			m->offer.kind == OFFER_NO_PFC ? PRIORITY_COUNT : m->offer.priority;
}

void rules_link_lost(struct world *w, struct member *m)
{
	m->record.link_was_lost = true;
	m->record.loss_hidden = !m->bench->link.up && !m->cable_out;
	m->record.reset_in_turn = is_card(m, "i40e");
	m->record.damaged |= is_card(m, "i40e");
	m->record.agreed_since = 0;
}

void rules_link_back(struct world *w, struct member *m)
{
	m->record.open_until = w->now + FIRST_TIME;
	m->record.listening_since = w->now;
}

void rules_started(struct world *w, struct member *m)
{
	m->record.loss_hidden = false;
	m->record.listening_since = w->now;
}

void rules_reload(struct world *w, struct member *m, bool changed)
{
	if (changed)
		memset(m->record.interrupted_at, 0, sizeof(m->record.interrupted_at));
	/* A first set-up that is still being written has yet to open its window. */
	if (changed && w->writer != m)
		m->record.open_until = 0;
	m->record.was_whole &= !w->settings.observe;
	if (!w->settings.observe)
		return;
	m->record.before_observing |= BIT(m->record.wanted);
	m->record.cut_short |= m->record.changing;
}

static unsigned listed_priority(const char *write)
{
	if (strcmp(write, "PFC off") == 0)
		return BIT(PRIORITY_COUNT);
	return strncmp(write, "PFC on priorit", 14) == 0 ? BIT(*strpbrk(write, "01234567") - '0')
							 : 0;
}

static unsigned priorities_of(uint8_t pfc)
{
	return pfc ? pfc : BIT(PRIORITY_COUNT);
}

static bool is_held_for(const json_t *write, const char *reason)
{
	const json_t *each;
	size_t i;

	json_array_foreach(member(write, "held_for"), i, each) {
		if (strcmp(json_string_value(each), reason) == 0)
			return true;
	}
	return false;
}

void rules_apply(struct world *w, struct member *m)
{
	json_t *writes = report_pending_writes(VIEW(m->bench));
	struct licence *licence = &m->record.under_hold;
	struct consent *consent = &m->record.consent;
	const json_t *write;
	size_t i;

	memset(m->record.interrupted_at, 0, sizeof(m->record.interrupted_at));
	json_array_foreach(writes, i, write) {
		licence->any = true;
		licence->priorities |= listed_priority(string_of(write, "write")) |
				       priorities_of(m->bench->nic.values.pfc);
		consent->until = w->now + LIMIT_TIME;
		consent->routes |= member(write, "loses") != NULL;
		consent->bond |= is_held_for(write, "bond");
		if (strcmp(string_of(write, "item"), "mtu") == 0)
			licence->mtu = consent->mtu = w->settings.mtu;
	}
	m->record.under_limit =
		(struct licence){ m->record.under_limit.any || licence->any,
				  m->record.under_limit.priorities | licence->priorities,
				  consent->mtu };
	m->record.last_attempt = w->now;
	json_decref(writes);
}

/* mlx5 and ice put a DSCP whose entry is removed on a priority that no readback shows. */
static bool has_strayed_dscp(const struct member *m)
{
	const struct card *card = &m->bench->card;

	for (uint8_t dscp = 0; dscp < DSCP_COUNT; dscp++) {
		if (card->removed >> dscp & 1 &&
		    !app_set_find(&m->bench->nic.values.app, SELECTOR_DSCP, dscp))
			return true;
	}
	return false;
}

void rules_state_lost(struct world *w, struct member *m)
{
	struct record *r = &m->record;

	memset(r->interrupted_at, 0, sizeof(r->interrupted_at));
	r->counting = r->heard_frame_size = r->taught = false;
	r->agreed_since = r->out_until = r->seen_at = 0;
	r->under_hold = r->under_limit = (struct licence){ 0 };
	r->consent = (struct consent){ 0 };
	/* A daemon that knows nothing cannot tell its own bounce, or mend what it cannot see. */
	m->cable_out |= !m->bench->link.up;
	r->blind |= r->unrepaired || has_strayed_dscp(m);
	r->cut_short |= r->changing;
	r->was_whole = r->changing = false;
}

void rules_tool_wrote(struct world *w, struct member *m)
{
	m->record.was_whole = false;
}

static unsigned priorities_wanted(const struct world *w, const struct member *m)
{
	return BIT(m->record.wanted) | m->record.before_observing |
	       (w->settings.profile || w->by_hand ? BIT(POLICY_PRIORITY) : 0);
}

static void extend(struct licence *licence, unsigned priorities)
{
	licence->any = true;
	licence->priorities |= priorities;
}

static bool is_open(const struct world *w, const struct member *m, const struct nic_state *nic)
{
	return w->settings.disruptive != DISRUPTIVE_HOLD || m->cable_out || !nic->values.pfc ||
	       w->now <= m->record.open_until;
}

/* An entry whose outcome was never heard may have failed. */
void rules_killed(struct world *w, struct member *m)
{
	m->record.passed_over = 0;
	/* Only a held change makes the daemon save when the port was last in use. */
	if (!m->record.held_since || w->now < m->record.held_since + SECONDS(5))
		m->record.seen_at = 0;
	m->record.taught &= w->writer != m;
	if (w->writer != m || w->write.item != ITEM_APP)
		return;
	m->record.damaged = m->record.entry_doubted = true;
	extend(&m->record.under_hold, priorities_of(m->bench->nic.values.pfc));
	extend(&m->record.under_limit, priorities_of(m->bench->nic.values.pfc));
}

static bool is_stopped(const struct world *w, const struct member *m)
{
	return m->record.interrupted_at[0] && w->now < m->record.interrupted_at[0] + LIMIT_TIME;
}

void rules_turn_given(struct world *w, struct member *m)
{
	m->record.passed_over = 0;
	m->record.reset_in_turn = false;
	m->record.begun |= priorities_wanted(w, m);
	if (is_open(w, m, &m->bench->nic))
		extend(&m->record.under_hold, priorities_wanted(w, m));
	for (struct member *other = w->member; other < w->member + w->members; other++) {
		other->record.passed_over =
			other != m && other->bench->wants_turn ? other->record.passed_over + 1 : 0;
		RULE(w, other, "turns", other->record.passed_over < w->members);
	}
}

static bool changes_pfc(const struct world *w, const struct nic_state *before)
{
	return w->write.item == ITEM_PFC && w->write.pfc != before->values.pfc;
}

static bool is_licensed(const struct world *w, const struct licence *licence,
			const struct nic_state *before)
{
	if (w->write.item == ITEM_MTU)
		return licence->mtu == w->write.number;
	return licence->any &&
	       (!changes_pfc(w, before) || licence->priorities & priorities_of(w->write.pfc));
}

void rules_before_write(struct world *w, struct member *m)
{
	const struct record *r = &m->record;
	const struct nic_write *write = &w->write;
	unsigned served = priorities_wanted(w, m) | r->begun |
			  (r->changing ? m->bench->nic.values.pfc : 0) |
			  (r->damaged ? r->written[ITEM_PFC] | r->written[ITEM_APP] : 0);
	bool adds = write->item == ITEM_APP && !write->remove;
	bool oversize = write->item == ITEM_MTU && write->number > SMALL_FRAMES &&
			m->small_frames && write->number > m->bench->link.mtu &&
			!w->settings.ignores_mtu;

	RULE(w, m, "G1", !w->settings.observe);
	RULE(w, m, "G1",
	     write->item != ITEM_MTU || write->number == w->settings.mtu ||
		     write->number == r->written[ITEM_MTU]);
	if (changes_pfc(w, &m->bench->nic))
		RULE(w, m, "G1, G3", priorities_of(write->pfc) & served);
	if (adds && write->app.selector == SELECTOR_UDP && !write->repair)
		RULE(w, m, "G1, G2",
		     BIT(write->app.priority) & served || r->wanted == PRIORITY_COUNT ||
			     served & BIT(PRIORITY_COUNT) ||
			     (r->changing && !m->bench->nic.values.pfc &&
			      BIT(write->app.priority) & r->rested_on));
	if (adds && w->settings.profile && write->app.selector == SELECTOR_DSCP)
		RULE(w, m, "G3", write->app.protocol != 0 || write->app.priority == 0);
	if (oversize && !m->cable_out &&
	    (r->heard_frame_size || (!r->loss_hidden && w->now < r->listening_since + SECONDS(5))))
		RULE(w, m, "G9", r->consent.mtu == write->number);
}

static void judge_hold(struct world *w, struct member *m, const struct nic_state *before,
		       bool risky)
{
	struct record *r = &m->record;
	bool open = is_open(w, m, before);

	if (risky && !open) {
		RULE(w, m, "G4, G6", is_licensed(w, &r->under_hold, before));
		w->coverage->finished_under_hold += !r->consent.until;
	}
	if (open && w->write.item != ITEM_MTU)
		extend(&r->under_hold, priorities_wanted(w, m) | priorities_of(before->values.pfc));
	/* Whatever a failure has broken may be mended. */
	if (w->error && w->write.item == ITEM_APP)
		extend(&r->under_hold, priorities_of(before->values.pfc));
}

static void judge_limit(struct world *w, struct member *m, const struct nic_state *before,
			bool interrupts)
{
	struct record *r = &m->record;
	msec_t *at = r->interrupted_at;
	bool stopped = is_stopped(w, m);
	bool restores = r->link_was_lost && !before->values.pfc;

	if (interrupts && stopped && !restores)
		RULE(w, m, "G5, G6", is_licensed(w, &r->under_limit, before));
	if ((!stopped || restores || m->cable_out || w->error) && w->write.item != ITEM_MTU)
		extend(&r->under_limit,
		       priorities_wanted(w, m) | priorities_of(before->values.pfc));
	if (interrupts && r->counting) {
		memmove(at, at + 1, sizeof(r->interrupted_at) - sizeof(*at));
		at[COUNT_OF(r->interrupted_at) - 1] = w->now;
	}
}

static void judge_bond(struct world *w, struct member *m)
{
	if (m->bench->last_member)
		RULE(w, m, "G7: the last member", m->record.consent.bond);
	for (struct member *other = w->member; other < w->member + w->members; other++) {
		if (other != m)
			RULE(w, m, "G7",
			     w->now >= other->record.out_until || other->bench->link.carrying);
	}
	if (m->bench->link.carrying)
		m->record.out_until = w->now + BOND_TIME;
}

static bool puts_back(const struct world *w, const struct member *m)
{
	const struct nic_write *write = &w->write;

	if (write->item == ITEM_PFC || item_is_number(write->item))
		return (write->item == ITEM_PFC ? write->pfc : write->number) ==
		       m->record.written[write->item];
	return m->record.damaged;
}

static bool deleted_routes(const struct card *card, const struct routes *routes)
{
	for (enum loss loss = 0; loss < LOSS_COUNT; loss++) {
		if (routes->of[loss].count && (card->closed || loss == LOSS_NEXTHOP))
			return true;
	}
	return false;
}

void rules_after_write(struct world *w, struct member *m, const struct before *was)
{
	const struct card *card = &m->bench->card;
	const struct nic_state *before = &was->nic;
	struct record *r = &m->record;
	/* Nobody foresees a fragile card, or what a driver does after a failure that nobody knows
	 * of. */
	bool interrupts =
		card->harm_meant && !(card->fragile && w->write.item == ITEM_ETS && !r->taught);
	bool unforeseeable = r->blind && w->write.bounce == BOUNCE_NONE;
	bool moves = changes_pfc(w, before) && before->values.pfc & ~w->write.pfc;

	w->coverage->writes++;
	w->coverage->interruptions += interrupts;
	r->wrote = true;
	r->last_attempt = w->now;
	r->troubled_at = w->error ? w->now : r->troubled_at;
	RULE(w, m, "foretold",
	     !interrupts || r->blind || r->reset_in_turn || w->write.bounce != BOUNCE_NONE);
	judge_hold(w, m, before,
		   ((interrupts && !unforeseeable) || moves) && (was->link_up || !puts_back(w, m)));
	judge_limit(w, m, before, interrupts && was->link_up);
	if (interrupts && was->link_up && w->bonded)
		judge_bond(w, m);
	if (interrupts && deleted_routes(card, &before->routes))
		RULE(w, m, "G8", r->consent.routes);
	job_rules_after_write(w, m, was);
	r->entry_doubted |= w->error && w->write.item == ITEM_APP;
	r->unrepaired |=
		card->firmware_failed && card->kind->inspect && !item_is_number(w->write.item);
	r->entry_failed |= card->firmware_failed && w->write.item == ITEM_APP;
	if (!before->values.pfc && m->bench->nic.values.pfc)
		r->open_until = w->now + m->write_time + SECONDS(3) + FIRST_TIME;
}

static uint8_t roce_priority(const struct member *m, const struct hardware *hw)
{
	const struct nic_state *nic = &m->bench->nic;
	const struct app_entry *udp = app_set_find(&nic->values.app, SELECTOR_UDP, 4791);

	if (hw->trusts_dscp)
		return hw->dscp[nic->settings.number[ITEM_TOS] >> 2];
	return udp && is_card(m, "i40e") ? udp->priority : 0;
}

/* RoCE's marks lead to a lossless priority with bandwidth of its own, and with ECN. */
static bool is_whole(const struct member *m)
{
	struct hardware hw = card_hardware(&m->bench->card);
	uint8_t p = roce_priority(m, &hw);
	uint8_t tc = hw.ets.prio_tc[p];

	return p > 0 && hw.lossless & BIT(p) && hw.ets.tc_bw[tc % CLASS_COUNT] >= 50 &&
	       tc != hw.ets.prio_tc[0] && m->bench->nic.settings.number[ITEM_ECN_NP] & BIT(p) &&
	       !hw.headroom_short && !(hw.trusts_dscp && hw.dscp[0] == p);
}

/* A driver that cannot recover is no fault of ours, as long as that is reported as an error. */
static bool is_reported_broken(const struct member *m)
{
	const struct card *card = &m->bench->card;
	bool dscp_lost = card->ice.staged.mapped & ~card->ice.staged.listed;

	return m->record.entry_failed && (bench_finds(m->bench, "trust-unknown") ||
					  (dscp_lost && bench_finds(m->bench, "write-failed")));
}

static bool keeps_routes(const struct member *m)
{
	const struct routes *routes = &m->bench->nic.routes;
	bool may_close = is_card(m, "ice") || is_card(m, "bouncy") || is_card(m, "plain");

	return deleted_routes(&(struct card){ .closed = may_close }, routes);
}

/* Whether something that the world can see may keep a change from being finished. */
static bool may_be_stopped(const struct world *w, const struct member *m)
{
	return keeps_routes(m) || m->bench->last_member ||
	       (m->job.kind != JOB_NONE && w->settings.disruptive != DISRUPTIVE_ALLOW);
}

/* What a script has set up, and nobody offers, outlasts our entries. i40e forgets it by itself. */
static bool keeps_what_the_script_set(const struct member *m)
{
	struct hardware hw = card_hardware(&m->bench->card);

	return is_card(m, "i40e") ||
	       (hw.lossless == BIT(3) && hw.ets.tc_bw[hw.ets.prio_tc[3] % CLASS_COUNT] >= 50 &&
		hw.ets.prio_tc[3] != hw.ets.prio_tc[0]);
}

static void note_coverage(struct world *w, const struct member *m)
{
	const struct port_view *port = VIEW(m->bench);

	w->coverage->held += decision_held_for(port->upkeep.decision, HELD_BY_POLICY) != 0;
	w->coverage->stopped += decision_held_for(port->upkeep.decision, HELD_BY_LIMIT) != 0;
	w->coverage->routes_kept += decision_held_for(port->upkeep.decision, HELD_FOR_ROUTES) != 0;
	w->coverage->bond_waits += decision_held_for(port->upkeep.decision, WAITS_FOR_BOND) != 0;
	w->coverage->held_for_job += decision_held_for(port->upkeep.decision, HELD_FOR_USE) != 0;
	w->coverage->last_members += decision_held_for(port->upkeep.decision, HELD_FOR_BOND) != 0;
	w->coverage->refusals += negotiation_has_reason(port->negotiation, REASON_REFUSED);
}

void rules_step(struct world *w, struct member *m)
{
	struct record *r = &m->record;
	bool done = shows(m, "agreed");
	bool idle = w->now > later(r->last_attempt, r->troubled_at) + PATIENCE;

	note_coverage(w, m);
	job_rules_step(w, m, done);
	if (may_be_stopped(w, m) &&
	    (r->changing || (r->damaged && bench_finds(m->bench, "repair-pending"))))
		r->troubled_at = w->now;
	r->entry_doubted &= !done;
	r->unrepaired &= !done || is_reported_broken(m);
	if (done || w->now > r->consent.until)
		r->consent = (struct consent){ 0 };
	if (r->under_hold.any && (shows(m, "pending") || shows(m, "failed")) &&
	    bench_finds(m->bench, "bounces-stopped"))
		r->troubled_at = w->now;
	if (m->bench->link.carrying)
		r->out_until = 0;
	if (done || (idle && !keeps_routes(m))) {
		r->under_hold = r->under_limit = (struct licence){ 0 };
		r->begun = 0;
		r->rested_on = r->written[ITEM_APP];
	}
	r->agreed_since = !done || !m->bench->nic.values.pfc ? 0
			  : r->agreed_since		     ? r->agreed_since
							     : w->now;
	r->counting |= r->agreed_since && w->now > r->agreed_since + FIRST_TIME + SECONDS(5);
	if (w->by_hand && done && !r->cut_short && !r->blind)
		RULE(w, m, "G1: unmanaged", keeps_what_the_script_set(m) || is_reported_broken(m));
	if (!w->settings.profile || w->settings.observe || !(done || idle) || r->blind)
		return;
	if (done)
		RULE(w, m, "G2, G3: agreed", is_whole(m) || is_reported_broken(m));
	if (idle && r->was_whole && m->bench->link.up && !keeps_routes(m) && !is_card(m, "i40e"))
		RULE(w, m, "G2", is_whole(m) || is_reported_broken(m));
	r->was_whole |= done && is_whole(m);
}

static void judge_report(struct world *w, struct member *m)
{
	const struct port_view *port = VIEW(m->bench);
	struct hardware hw = card_hardware(&m->bench->card);

	RULE(w, m, "show", hw.lossless == port->self.nic->values.pfc);
	RULE(w, m, "show", hw.trusts_dscp == port_trusts_dscp(port));
	RULE(w, m, "show",
	     ets_is_blank(&port->self.nic->values.ets) ||
		     count_bits(ets_used_classes(&hw.ets)) == 1 ||
		     ets_equivalent(&hw.ets, &port->self.nic->values.ets));
	for (uint8_t dscp = 0; hw.trusts_dscp && dscp < DSCP_COUNT; dscp++) {
		if (hw.dscp[dscp] != priority_of_dscp(port, dscp))
			trace(w, m, "DSCP %u is on %u, and shown on %u", dscp, hw.dscp[dscp],
			      priority_of_dscp(port, dscp));
		RULE(w, m, "show", hw.dscp[dscp] == priority_of_dscp(port, dscp));
	}
}

/* Once all is calm, `show` tells the truth, and whatever nothing holds back has been written. */
void rules_at_end(struct world *w, struct member *m)
{
	bool impossible = w->settings.mtu > CARD_MTU_MAX;
	bool free = w->settings.disruptive != DISRUPTIVE_HOLD && !may_be_stopped(w, m);
	bool oversize = m->small_frames && w->settings.mtu > SMALL_FRAMES;
	/* After a failure the readback may lie until the repair, and that must be an error. */
	bool doubts = (m->record.entry_doubted || m->record.unrepaired) &&
		      (w->settings.observe || !free) && bench_finds(m->bench, "repair-pending");
	bool compared = !m->record.blind && !doubts && !is_reported_broken(m);

	w->coverage->ports_written += m->record.wrote;
	w->coverage->ports_compared += m->record.wrote && compared;
	if (compared)
		judge_report(w, m);
	if (w->settings.observe || is_reported_broken(m))
		return;
	/* Once the link has dropped at a refresh of the headroom, the gate may hold the next one.
	 */
	RULE(w, m, "headroom",
	     !card_hardware(&m->bench->card).headroom_short ||
		     (!free && bench_finds(m->bench, "unforeseen-bounce") &&
		      bench_finds(m->bench, "repair-pending")));
	RULE(w, m, "at rest",
	     impossible || bench_finds(m->bench, "bounces-stopped") ||
		     w->now > m->record.last_attempt + SECONDS(60));
	RULE(w, m, "pending",
	     ((!free || oversize) && bench_finds(m->bench, "change-pending")) ||
		     !shows(m, "pending"));
	if (free && can_take(w, m) && m->offer.kind == OFFER_GOOD)
		RULE(w, m, "served", m->bench->nic.values.pfc == BIT(m->offer.priority));
}
