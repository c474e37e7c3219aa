/*
 * A host of the gate's simulation: ports on cards, a switch for each, jobs, an operator, other
 * tools, and one NIC process that is slow, fails and gets killed. world.c plays it from a seed, and
 * rules.c and job_rules.c judge it by what the cards, the switches, the jobs and the operator could
 * see.
 */
#ifndef TESTS_WORLD_H
#define TESTS_WORLD_H

#include "core/host/host.h"
#include "support/bench.h"
#include "util/time.h"

#define MEMBERS_MAX 3
#define POLICY_PRIORITY 3
#define SMALL_FRAMES 1518

enum offer_kind {
	OFFER_GOOD,
	OFFER_NO_PFC,
	OFFER_STARVED,
	OFFER_DSCP_0,
	OFFER_NO_DCBX,
	OFFER_SILENT
};

struct switch_offer {
	enum offer_kind kind;
	uint8_t priority, dscp, share;
	uint8_t class;	    /* the number that the switch gives RoCE's class */
	uint8_t extra_dscp; /* on priority 1; 0 for none */
};

struct settings_chosen {
	bool profile, observe, require_3, ignores_mtu, buffers;
	uint8_t disruptive; /* enum disruptive */
	uint8_t cnp_dscp;   /* 0 for the usual one */
	uint16_t mtu;	    /* 0 for none */
};

enum job_kind { JOB_NONE, JOB_PROCESS, JOB_KERNEL, JOB_GUEST, JOB_TCP, JOB_KIND_COUNT };

struct job {
	enum job_kind kind;
	msec_t since, until;
	uint8_t dscp; /* it keeps the one that it started with */
};

/* What may still interrupt or move, once the rule that allowed it has lapsed. */
struct licence {
	bool any;
	unsigned priorities;
	uint16_t mtu;
};

/* What the operator saw listed, and accepted, at the last `dcbctl apply`. */
struct consent {
	msec_t until;
	bool routes, bond;
	uint16_t mtu;
};

/* The judge's notes on one port. */
struct record {
	uint8_t wanted; /* the priority of the last offer that the policy could take */
	msec_t open_until;
	struct licence under_hold, under_limit;
	struct consent consent;
	msec_t last_attempt, troubled_at, agreed_since;
	bool counting;
	msec_t interrupted_at[5];
	unsigned begun;	    /* the priorities that have had a turn, since all was last agreed */
	unsigned rested_on; /* RoCE's priority then, to which a move from a lossy NIC goes back */
	unsigned before_observing; /* those that an observer's state file may still have */
	bool link_was_lost, was_whole, heard_frame_size;
	msec_t listening_since; /* when the daemon started, or the cable was last plugged in */
	/* The cable was last pulled while a write had the link down, which no daemon can see. */
	bool loss_hidden;
	bool reset_in_turn; /* the card has been reset under the write that waited */
	msec_t out_until;   /* our write took it out of its bond, and the others wait until then */
	unsigned passed_over;

	bool unrepaired; /* a table has failed on a card with hidden state, since the port was last
			    agreed */
	bool entry_doubted; /* the daemon has not heard that an entry succeeded, since then */
	bool entry_failed;  /* the firmware has failed an entry at some time */
	bool blind;	    /* the state was lost with damage in the card that no readback shows */
	bool cut_short;	    /* the state was lost in the middle of a change */
	bool wrote;

	/* For job_rules.c. */
	bool changing;	/* a change began while that was allowed, and the port has not rested since
			 */
	bool damaged;	/* a failure or a reset has taken something from the card since then */
	bool taught;	/* the daemon has seen this fragile card drop the link under a job */
	msec_t seen_at; /* when a survey last found the job */
	msec_t held_since;
	uint32_t written[ITEM_COUNT]; /* what the daemon last gave each setting, PFC and RoCE's
					 entry */
};

struct member {
	struct bench *bench;
	struct switch_offer offer;
	struct job job;
	bool small_frames, cable_out, slow_link;
	msec_t up_since;
	msec_t speaks_at, plugged_at, loads_at, carries_at;
	struct switch_offer saved_offer; /* what the switch loads after its reboot */
	msec_t write_time;
	struct record record;
	struct host_port in_host;
};

struct world {
	uint64_t number, seed;
	msec_t now, trouble_at, calm_from;
	msec_t kill_in; /* the next trouble is a kill, after this time; or 0 */
	struct settings_chosen settings;
	bool bonded;
	bool by_hand; /* a script has set PFC and ETS up, and the switches offer only entries */
	struct member member[MEMBERS_MAX];
	size_t members;

	/* The NIC process. A write waits until `starts_at`, and is answered at `ends_at`. */
	struct host host;
	struct member *writer;
	struct nic_write write;
	msec_t starts_at, ends_at;
	unsigned error;
	bool orphaned;	   /* the daemon that asked for it has been killed */
	msec_t returns_at; /* NEVER while a daemon runs */

	/* What all runs have come across, which shows that they reach the hard cases. */
	struct coverage *coverage;
	bool verbose;
};

struct coverage {
	uint64_t writes, interruptions, withdrawn, killed_in_write, held, stopped,
		finished_under_hold, routes_kept, bond_waits, refusals;
	uint64_t jobs, held_for_job, stopped_by_proviso, last_members, written_under_job, lessons;
	uint64_t ports_written, ports_compared;
};

void world_run(uint64_t number, struct coverage *coverage, bool verbose);

#define for_each_member(m, w) \
	for (struct member *m = (w)->member; (m) < (w)->member + (w)->members; (m)++)

#define RULE(w, m, rule, condition) \
	do { \
		if (!(condition)) \
			fail_msg("seed %ju, %s at %.3f s: %s: %s", (uintmax_t)(w)->number, \
				 (m)->bench->link.name, (double)(w)->now / 1000, rule, \
				 #condition); \
	} while (0)

/* A card and its link, just before a write. The entries are left out. */
struct before {
	struct nic_state nic;
	struct hardware hw;
	bool link_up;
};

/* world.c, for troubles.c */
bool one_in(struct world *w, uint32_t n);
PRINTF_LIKE(3, 4)
void trace(const struct world *w, const struct member *m, const char *format, ...);
bool is_running(const struct world *w);
struct text keys_of(const struct world *w);
uint16_t choose_mtu(struct world *w);
struct switch_offer choose_offer(struct world *w, bool good);
void speak(struct world *w, struct member *m);
void pull_cable(struct world *w, struct member *m, msec_t duration);
void announce(struct world *w, struct member *m);
void start_job(struct world *w, struct member *m);

/* troubles.c */
void make_trouble(struct world *w);

/* rules.c. Each fails the test with the seed and the rule. */
void rules_before_write(struct world *w, struct member *m);
void rules_after_write(struct world *w, struct member *m, const struct before *before);
void rules_turn_given(struct world *w, struct member *m);
void rules_step(struct world *w, struct member *m);
void rules_at_end(struct world *w, struct member *m);

void rules_hear(struct world *w, struct member *m);
void rules_link_lost(struct world *w, struct member *m);
void rules_link_back(struct world *w, struct member *m);
void rules_reload(struct world *w, struct member *m, bool changed);
void rules_apply(struct world *w, struct member *m);
void rules_killed(struct world *w, struct member *m);
void rules_state_lost(struct world *w, struct member *m);
void rules_started(struct world *w, struct member *m);
void rules_tool_wrote(struct world *w, struct member *m);

/* job_rules.c, for rules.c */
void job_rules_after_write(struct world *w, struct member *m, const struct before *before);
void job_rules_step(struct world *w, struct member *m, bool at_rest);

#endif
