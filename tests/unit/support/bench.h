/* One port on a simulated clock, with a card behind it and a scripted switch in front. */
#ifndef TESTS_BENCH_H
#define TESTS_BENCH_H

#include "core/findings/status.h"
#include "core/port.h"
#include "core/reconcile/reconcile.h"
#include "support/card.h"
#include "util/time.h"

/* Stations are named by the last octet of their address. */
enum { SWITCH = 1, HOST = 2, OTHER = 3 };

struct bench {
	/* May be changed between bench_new() and bench_start(). */
	struct link_info link;
	struct nic_state nic; /* what the card shows */
	struct card card;
	unsigned failures; /* the next writes fail before they reach the card */
	unsigned failure;  /* with this errno */
	/* What a survey finds. The port carries `octets_per_ms` from the last bench_traffic() on.
	 */
	struct users users;
	bool last_member;
	uint64_t octets, octets_per_ms;
	msec_t octets_at;

	/* Where two benches are cabled together: */
	struct bench *far;
	void (*on_frame)(struct bench *b, struct bytes frame);
	void *context;

	struct port *port; /* NULL while no daemon runs */
	struct text keys;  /* of its policy */
	struct host_info host;
	msec_t now, deadline, link_returns_at;
	bool driven; /* its owner makes its reads and writes, when these ask for them */
	bool wants_read, wants_survey, wants_count, wants_turn;
	bool verbose;
	unsigned writes, flaps, frames, surveys;
	unsigned findings_told;		    /* raised and not cleared since, by the events */
	unsigned forbidden;		    /* writes of PFC that broke a guard */
	msec_t written_at[64], sent_at[64]; /* of the first ones */
	uint8_t frame[LLDP_TX_FRAME_MAX];
	struct lldpdu sent; /* the last frame */
	char *saved;	    /* the state file */
	struct saved_state *unflushed;
};

/* The port as it is at this moment, until the end of the block. */
#define VIEW(b) ((struct port_view[]){ port_view((b)->port) })

struct mac station(uint8_t number);
/* `keys` is the inside of a port section. policy_clear() the result. */
struct port_policy policy_from(const char *keys);

/* `driver` is NULL for a veth. */
struct bench *bench_new(const char *driver);
void bench_start(struct bench *b, const char *keys);
struct bench *bench_up(const char *driver, const char *keys);
void bench_free(struct bench *b);

void bench_wait(struct bench *b, msec_t duration);
void bench_poll(struct bench *b);
/* Gives the port a reading of the card, and polls it. */
void bench_read(struct bench *b, bool announced);
/* Answers a request for a survey or for the counters, if there is one. */
bool bench_survey(struct bench *b);
void bench_traffic(struct bench *b, uint64_t octets_per_ms);
/* As the NIC process does just before a write: the port hears of what makes this false. */
bool bench_proviso_holds(struct bench *b, const struct nic_write *write);
/* The two halves of a write. The second polls the port. */
unsigned bench_call_card(struct bench *b, const struct nic_write *write);
void bench_answer_write(struct bench *b, unsigned error);
/* Making JSON of every save would take most of a driven bench's time, so `saved` waits for this. */
void bench_flush(struct bench *b);
void bench_apply(struct bench *b);
void bench_link(struct bench *b, bool up);
void bench_reload(struct bench *b, const char *keys);
/* As after SIGKILL: only what was saved is left. Follow a stop with bench_start(). */
void bench_stop(struct bench *b, msec_t duration);
void bench_restart(struct bench *b, const char *keys);

/* A frame from a station with only the mandatory TLVs, and ways to add to it. */
struct lldpdu *frame_from(struct lldpdu *pdu, uint8_t sender);
struct lldpdu *with_pfc(struct lldpdu *pdu, unsigned enable);
struct lldpdu *with_ets(struct lldpdu *pdu, struct ets_tables recommendation);
struct lldpdu *with_app(struct lldpdu *pdu, struct app_entry entry);
struct lldpdu *with_ttl(struct lldpdu *pdu, uint16_t ttl);
/* Turns the frame into CEE, enabled and unwilling, with PFC, groups and one entry for RoCEv2. */
struct lldpdu *with_cee(struct lldpdu *pdu, unsigned pfc, uint32_t seq_no, uint32_t ack_no);
#define FROM(sender) frame_from(&(struct lldpdu){ .ttl = 0 }, sender)
void bench_hear(struct bench *b, const struct lldpdu *pdu);
/* Repeats it every second. */
void bench_hear_for(struct bench *b, const struct lldpdu *pdu, msec_t duration);

/* A number below `limit` from a seeded sequence. */
uint32_t chance(uint64_t *seed, uint32_t limit);

bool bench_finds(const struct bench *b, const char *id);
/* "ready" or "blocked", and then each finding; those that are errors end in "!". */
struct text bench_verdict(const struct bench *b);

static inline bool port_settled(const struct port_view *port, msec_t now)
{
	return !port_waits_for(port, now);
}

#endif
