#include "support/bench.h"

#include <errno.h>
#include <stdio.h>

#include "config/config.h"
#include "core/findings/chain.h"
#include "core/model/ranges.h"
#include "record/state_file.h"
#include "support/unit.h"
#include "util/alloc.h"

#define FLAP_TIME 1500

struct mac station(uint8_t number)
{
	return (struct mac){ { 0x00, 0x00, 0x5e, 0x00, 0x53, number } };
}

struct port_policy policy_from(const char *keys)
{
	struct link_info link = { .name = "eth0" };
	struct config config = { 0 };
	struct config_error error;
	struct port_policy policy;

	if (!config_parse(&config, "test", bytes_of_string(text_of("port eth0 { %s }", keys).s),
			  &error))
		fail_msg("%s", error.message);
	assert_true(config_resolve(&config, &(struct port_query){ .link = &link }, &policy));
	config_clear(&config);
	return policy;
}

struct bench *bench_new(const char *driver)
{
	struct bench *b = allocate(sizeof(*b));

	b->link = (struct link_info){ .index = 2,
				      .name = "eth0",
				      .mac = station(HOST),
				      .up = true,
				      .mtu = 1500,
				      .kind = driver ? LINK_PHYSICAL : LINK_VETH,
				      .can_dcb = driver };
	set_string(b->link.driver, sizeof(b->link.driver), driver ? driver : "veth");
	b->nic = nic_blank();
	card_init(&b->card, b->link.driver, &b->nic);
	b->failure = EIO;
	b->now = SECONDS(1000);
	b->link_returns_at = NEVER;
	return b;
}

/* Borrows the card's entries. */
static struct nic_state reading(const struct bench *b)
{
	const struct driver *driver = driver_for(b->link.driver);
	struct nic_state state = b->nic;

	if (driver->correct_readback)
		driver->correct_readback(&state);
	return state;
}

static void tell_reading(struct bench *b, bool announced)
{
	struct nic_state state = reading(b);

	b->wants_read &= announced;
	port_set_nic(b->port, &state, announced, b->now);
}

void bench_read(struct bench *b, bool announced)
{
	tell_reading(b, announced);
	bench_poll(b);
}

void bench_traffic(struct bench *b, uint64_t octets_per_ms)
{
	b->octets += b->link.up ? b->octets_per_ms * (b->now - earlier(b->octets_at, b->now)) : 0;
	b->octets_at = b->now;
	b->octets_per_ms = octets_per_ms;
}

static struct survey tell_survey(struct bench *b)
{
	struct survey survey;

	bench_traffic(b, b->octets_per_ms);
	survey = (struct survey){ b->octets, b->link.up, b->last_member, b->users };
	b->surveys++;
	port_set_survey(b->port, &survey, b->now);
	return survey;
}

/* A bench without traffic leaves the counters to the test. */
bool bench_survey(struct bench *b)
{
	bool counts = b->wants_count && (b->octets || b->octets_per_ms);
	bool surveys = b->wants_survey;

	b->wants_count = b->wants_survey = false;
	if (counts) {
		bench_traffic(b, b->octets_per_ms);
		port_set_counters(b->port, &(struct counter_reading){ .octets = b->octets },
				  b->now);
	}
	if (surveys)
		tell_survey(b);
	return counts || surveys;
}

bool bench_proviso_holds(struct bench *b, const struct nic_write *write)
{
	struct survey survey = { 0 };

	if (proviso_needs_survey(&write->proviso))
		survey = tell_survey(b);
	if (routes_cost(&b->nic.routes, write->proviso.effects))
		tell_reading(b, true);
	return proviso_holds(&write->proviso, &survey, &b->nic.routes);
}

unsigned bench_call_card(struct bench *b, const struct nic_write *write)
{
	if (b->writes < COUNT_OF(b->written_at))
		b->written_at[b->writes] = b->now;
	b->writes++;
	b->forbidden += write->item == ITEM_PFC && write->pfc != b->nic.values.pfc &&
			(VIEW(b)->self.policy->pfc_require & ~write->pfc ||
			 write->pfc & ~VIEW(b)->self.policy->pfc_allow);
	assert_true(write_in_range(write, &b->nic));
	if (b->failures == 0)
		return card_write(&b->card, write);
	b->failures--;
	b->card.harm = HARM_NONE;
	return b->failure;
}

static void tell_result(struct bench *b, unsigned error)
{
	port_write_done(b->port, &(struct write_result){ (uint16_t)error, 0, reading(b) }, b->now);
}

void bench_answer_write(struct bench *b, unsigned error)
{
	tell_result(b, error);
	bench_poll(b);
}

static void set_own_link(struct bench *b, bool up)
{
	bench_traffic(b, b->octets_per_ms);
	b->link.carrier_downs += b->link.up && !up;
	b->link.up = up;
	card_set_link(&b->card, up);
	port_set_link(b->port, &b->link, b->now);
}

static void set_link(struct bench *b, bool up)
{
	set_own_link(b, up);
	if (!b->far || b->far->link.up == up)
		return;
	b->far->now = b->far->deadline = b->now;
	set_own_link(b->far, up);
}

static void suffer_harm(struct bench *b)
{
	if (b->card.harm == HARM_NONE || !(b->link.up || b->link_returns_at != NEVER))
		return;
	b->flaps++;
	if (b->card.harm == HARM_DROP) {
		b->link_returns_at = b->now + FLAP_TIME;
		set_link(b, false);
	} else if (b->link.up) {
		b->link.carrier_downs++;
		port_set_link(b->port, &b->link, b->now);
	}
}

static void take_turn(struct bench *b)
{
	struct nic_write write;
	unsigned error;

	if (!port_take_turn(b->port, &write, b->now))
		return;
	if (!bench_proviso_holds(b, &write)) {
		tell_result(b, ERROR_WITHDRAWN);
		return;
	}
	error = bench_call_card(b, &write);
	if (b->nic.settings.has & ITEM_BIT(ITEM_MTU))
		b->link.mtu = b->nic.settings.number[ITEM_MTU];
	suffer_harm(b);
	tell_result(b, error);
}

void bench_flush(struct bench *b)
{
	json_t *json;

	if (!b->unflushed)
		return;
	json = state_to_json(b->unflushed);
	free(b->saved);
	b->saved = json_dumps(json, 0);
	json_decref(json);
	saved_state_clear(b->unflushed);
	free(b->unflushed);
	b->unflushed = NULL;
}

static void save(struct bench *b)
{
	struct saved_state saved = port_saved_state(b->port, b->now);

	if (b->unflushed)
		saved_state_clear(b->unflushed);
	else
		b->unflushed = allocate(sizeof(*b->unflushed));
	*b->unflushed = saved;
	app_set_unshare(&b->unflushed->negotiation.learned.app);
	app_set_unshare(&b->unflushed->negotiation.local.app);
	neighbors_unshare(&b->unflushed->evidence.neighbors);
	app_set_unshare(&b->unflushed->evidence.peer.last_offer.app);
	cee_unshare(&b->unflushed->evidence.cee);
	if (saved.evidence.counters)
		b->unflushed->evidence.counters =
			copy_block(saved.evidence.counters, sizeof(struct counters));
	commitment_unshare(&b->unflushed->reconcile.commitment);
	way_back_copy(&b->unflushed->reconcile.way_back, &saved.reconcile.way_back);
	ledger_copy(&b->unflushed->reconcile.ledger, &saved.reconcile.ledger);
	if (!b->driven)
		bench_flush(b);
}

static void take_frame(struct bench *b, const struct port_actions *actions)
{
	if (b->frames < COUNT_OF(b->sent_at))
		b->sent_at[b->frames] = b->now;
	b->frames++;
	if (b->on_frame)
		b->on_frame(b, (struct bytes){ actions->frame, actions->frame_len });
	memcpy(b->frame, actions->frame, actions->frame_len);
	assert_int_equal(lldpdu_decode((struct bytes){ b->frame, actions->frame_len }, &b->sent),
			 LLDP_OK);
}

void bench_poll(struct bench *b)
{
	struct port_actions actions;
	bool surveyed;

	do {
		port_poll(b->port, b->now, &actions);
		if (actions.frame_len)
			take_frame(b, &actions);
		if (actions.remember)
			save(b);
		b->wants_read |= actions.read;
		b->wants_survey |= actions.survey;
		b->wants_count |= actions.count;
		b->wants_turn = actions.write;
		if (b->driven)
			break;
		surveyed = bench_survey(b);
		if (actions.read)
			tell_reading(b, false);
		else if (actions.write)
			take_turn(b);
	} while (actions.write || actions.read || surveyed);
	/* Otherwise the daemon would spin. */
	assert_true(actions.deadline > b->now);
	b->deadline = actions.deadline;
}

static void on_event(void *context, const struct port_event *event)
{
	struct bench *b = context;

	b->findings_told += event->kind == EVENT_FINDING;
	b->findings_told -= event->kind == EVENT_CLEARED;
	if (b->verbose)
		printf("          %s says: %s\n", b->link.name, event->message);
}

void bench_start(struct bench *b, const char *keys)
{
	struct port_policy policy = policy_from(keys);
	struct saved_state saved = { 0 };
	struct nic_state nic = reading(b);

	b->wants_read = b->wants_survey = b->wants_count = false;
	b->findings_told = 0;
	b->keys = text_of("%s", keys);
	if (b->saved)
		assert_null(state_parse(bytes_of_string(b->saved), &saved));
	b->port = port_new(
		&(struct port_setup){ .link = &b->link,
				      .policy = &policy,
				      .host = &b->host,
				      .chassis = b->link.mac,
				      .nic = link_has_nic(&b->link) ? &nic : NULL,
				      .observer = { b->verbose || !b->driven ? on_event : NULL, b },
				      .saved = b->saved ? &saved : NULL },
		b->now);
	saved_state_clear(&saved);
	policy_clear(&policy);
	bench_poll(b);
}

struct bench *bench_up(const char *driver, const char *keys)
{
	struct bench *b = bench_new(driver);

	bench_start(b, keys);
	return b;
}

void bench_stop(struct bench *b, msec_t duration)
{
	port_free(b->port);
	b->port = NULL;
	b->now += duration;
}

void bench_restart(struct bench *b, const char *keys)
{
	bench_stop(b, 0);
	bench_start(b, keys);
}

void bench_reload(struct bench *b, const char *keys)
{
	struct port_policy policy = policy_from(keys);

	b->keys = text_of("%s", keys);
	port_set_policy(b->port, &policy, b->now);
	policy_clear(&policy);
	bench_poll(b);
}

void bench_apply(struct bench *b)
{
	port_apply(b->port, b->now);
	bench_poll(b);
}

void bench_free(struct bench *b)
{
	port_free(b->port);
	nic_clear(&b->nic);
	bench_flush(b);
	free(b->saved);
	free(b);
}

void bench_link(struct bench *b, bool up)
{
	b->link_returns_at = NEVER;
	set_link(b, up);
	bench_poll(b);
}

void bench_wait(struct bench *b, msec_t duration)
{
	msec_t end = b->now + duration;

	while (earlier(b->deadline, b->link_returns_at) <= end) {
		b->now = earlier(b->deadline, b->link_returns_at);
		if (b->now == b->link_returns_at)
			bench_link(b, true);
		else
			bench_poll(b);
	}
	b->now = end;
}

struct lldpdu *frame_from(struct lldpdu *pdu, uint8_t sender)
{
	lldpdu_clear(pdu);
	pdu->ether.source = station(sender);
	pdu->chassis_id = (struct lldp_id){ CHASSIS_ID_MAC, { pdu->ether.source.octet, MAC_LEN } };
	pdu->port_id = (struct lldp_id){ 5, bytes_of_string("swp1") };
	return with_ttl(pdu, 120);
}

struct lldpdu *with_ttl(struct lldpdu *pdu, uint16_t ttl)
{
	pdu->ttl = ttl;
	return pdu;
}

struct lldpdu *with_pfc(struct lldpdu *pdu, unsigned enable)
{
	pdu->present |= BIT(TLV_PFC);
	pdu->pfc.enable = (uint8_t)enable;
	return pdu;
}

struct lldpdu *with_ets(struct lldpdu *pdu, struct ets_tables recommendation)
{
	pdu->present |= BIT(TLV_ETS_RECOMMENDATION);
	pdu->ets_recommendation = recommendation;
	return pdu;
}

struct lldpdu *with_app(struct lldpdu *pdu, struct app_entry entry)
{
	pdu->present |= BIT(TLV_APP);
	pdu->app[pdu->app_count++] = entry;
	return pdu;
}

struct lldpdu *with_cee(struct lldpdu *pdu, unsigned pfc, uint32_t seq_no, uint32_t ack_no)
{
	const struct cee_flags on = { .present = true, .enable = true };

	pdu->present |= BIT(TLV_CEE);
	pdu->cee = (struct cee){
		.control = { .present = true, .seq_no = seq_no, .ack_no = ack_no },
		.groups = { on, { 0, 0, 0, 4, 0, 0, 15, 0 }, { 40, 0, 0, 0, 60 }, 8 },
		.pfc = { on, (uint8_t)pfc, 8 },
		.app_flags = on,
		.app_count = 1,
		.app = { { 4791, CEE_SELECTOR_PORT, BIT(3) } },
	};
	return pdu;
}

uint32_t chance(uint64_t *seed, uint32_t limit)
{
	*seed = *seed * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t)(*seed >> 33) % limit;
}

void bench_hear(struct bench *b, const struct lldpdu *pdu)
{
	uint8_t buffer[LLDP_TX_FRAME_MAX];
	struct writer frame = writer_into(buffer, sizeof(buffer));

	assert_true(lldpdu_encode(pdu, &frame));
	if (b->link.up && port_receive(b->port, (struct bytes){ buffer, frame.len }, b->now))
		bench_poll(b);
}

void bench_hear_for(struct bench *b, const struct lldpdu *pdu, msec_t duration)
{
	for (msec_t end = b->now + duration; b->now < end;) {
		bench_hear(b, pdu);
		bench_wait(b, earlier(SECONDS(1), end - b->now));
	}
}

bool bench_finds(const struct bench *b, const char *id)
{
	struct finding finding;

	for (size_t i = 0; findings_next(VIEW(b), b->now, &i, &finding);) {
		if (strcmp(finding_name(finding.id), id) == 0)
			return true;
	}
	return false;
}

struct text bench_verdict(const struct bench *b)
{
	struct finding_list findings = findings_by_cause(VIEW(b), b->now);
	struct chain chain;
	struct text text;

	chain_judge(&chain, VIEW(b), &findings, b->now);
	text = text_of("%s", chain.ready ? "ready" : "blocked");
	for (const struct finding *f = findings.finding; f && f < findings.finding + findings.count;
	     f++)
		text_add(&text, " %s%s", finding_name(f->id),
			 f->severity == LEVEL_ERROR ? "!" : "");
	free(findings.finding);
	return text;
}
