/*
 * Keeping the NIC at the wanted goal without hurting a job. To learn how that is decided, read
 * goal.h, harm.c, gate.c, decision.c and commitment.h, in that order. Five files share the struct
 * below and carry the decisions out; its declarations are grouped by file, lowest first.
 */
#ifndef CORE_RECONCILE_RECONCILE_H
#define CORE_RECONCILE_RECONCILE_H

#include "core/reconcile/pace.h"
#include "core/reconcile/saved.h"
#include "core/reconcile/upkeep.h"

#define READ_INTERVAL SECONDS(60)
#define READ_INTERVAL_FIRMWARE SECONDS(10)
/* A switch that speaks every 30 s, or that loads its settings late, is heard within this time. */
#define FIRST_OFFER_TIME SECONDS(35)

/* What only a port with a NIC has. */
struct nic_work {
	struct nic_state reading;
	struct ledger ledger;
	struct commitment commitment;
	struct decision decision;
	struct round round;
	struct pace pace;
	struct bounces bounces;
	struct nic_stats stats;
	struct nic_errors errors;
};

struct reconcile {
	struct nic_work *work; /* NULL without a NIC */
	/* The last reading. Without a NIC, a stand-in from the pool, which each update may replace.
	 */
	const struct nic_state *nic;
	struct pool *pool;
	struct use use;
	struct way_back *way_back; /* NULL until a write, or one to another member of the bond */
	struct bond_view bond;
	struct roce roce; /* where the NIC has RoCE, which lags while a move is pending */

	item_set reported; /* what every readback must go on showing */
	uint8_t hands;	   /* enum hands */
	uint8_t cause;	   /* enum cause: what called for the round that is due or under way */

	uint16_t frame_size;   /* the last that the neighbours advertised; 0 for none */
	msec_t listen_until;   /* until then, a larger MTU waits for their first frame */
	msec_t window_until;   /* under `hold`; NEVER while the link is down or the NIC is lossy */
	msec_t rolled_back_at; /* when a rollback that has nothing left to write ends; or 0 */
	msec_t held_since;     /* 0 unless a change is held */

	bool survey_due, survey_asked;
	bool headroom_unknown; /* no state file says whether a write has left it short */
	bool reset_suspected;  /* the link has been down since the last read */
	bool save_urgent;      /* a write is about to go, or a round has ended */
	msec_t read_at;
	msec_t drifted_at;
	item_set drifted; /* what was changed then; none once a new policy has forgiven it */
};

struct reconcile_inputs {
	struct endpoint self;
	const struct negotiation *negotiation;
	struct event_sink events;
	struct frame_size frame_size;
	bool carries_roce;
	bool accepts_oversize; /* the policy accepts an MTU above the peer's frame size */
};

/* review.c asks the planner and the gate. Its results borrow from the reconciler. */
/* Without a NIC, this is work that has not begun. */
const struct nic_work *reconcile_work(const struct reconcile *r);
struct upkeep reconcile_upkeep(const struct reconcile *r, const struct endpoint *self);
struct planning reconcile_planning(const struct reconcile *r, const struct endpoint *self);
struct goal reconcile_wanted(const struct reconcile *r, const struct reconcile_inputs *in);
struct conditions reconcile_conditions(const struct reconcile *r, const struct reconcile_inputs *in,
				       msec_t now);
/* Brings the commitment and the decision up to date. An admitted round keeps its decision. */
void reconcile_review(struct reconcile *r, const struct reconcile_inputs *in, msec_t now);
/* Gives the admitted round's next write, with its proviso. False if there is none that may go. */
bool reconcile_next_write(const struct reconcile *r, const struct reconcile_inputs *in,
			  struct nic_write *write, msec_t now);
bool reconcile_may_write(const struct reconcile *r, const struct reconcile_inputs *in,
			 const struct nic_write *write, msec_t now);

/* reconcile.c takes the inputs, and starts and ends the rounds of writes. */
/* `nic` is the first reading, or NULL. Call reconcile_start() next. */
void reconcile_init(struct reconcile *r, const struct nic_state *nic, struct pool *pool);
void reconcile_start(struct reconcile *r, const struct endpoint *self, msec_t now);
/* `changed`: the values in force or the peer's offer moved. */
void reconcile_update(struct reconcile *r, const struct reconcile_inputs *in, bool changed,
		      msec_t now);
/* Whether a neighbour, with or without DCBX, has told us something that bears on the MTU. */
bool reconcile_frame_size_is_news(const struct reconcile *r, const struct endpoint *self,
				  struct frame_size size);
/* Starts a round if one is due. */
void reconcile_poll(struct reconcile *r, const struct endpoint *self, msec_t now);
void reconcile_end_round(struct reconcile *r, msec_t now);
/* Ends the round, after the write that is under way if there is one. */
void reconcile_drop_round(struct reconcile *r, msec_t now);
/* Something that a peer or another tool has done calls for a new round. */
void reconcile_overtake(struct reconcile *r, const struct reconcile_inputs *in, msec_t now);
void reconcile_reload(struct reconcile *r, const struct reconcile_inputs *in, bool policy_changed,
		      msec_t now);
void reconcile_apply(struct reconcile *r, const struct reconcile_inputs *in, msec_t now);
/* A round that has begun is finished. A rollback with nothing to put back is a pause. */
void reconcile_set_hands(struct reconcile *r, const struct reconcile_inputs *in, enum hands hands,
			 msec_t now);
/* Remembers what the NIC has now, unless that is known already. */
void reconcile_keep_way_back(struct reconcile *r);
/* For the end of a replay: a round that is due goes now. */
void reconcile_hurry(struct reconcile *r, msec_t now);
/* Each of these two returns true only once for each request. */
bool reconcile_take_save_request(struct reconcile *r);
bool reconcile_take_survey_request(struct reconcile *r, const struct endpoint *self, msec_t now);
/* Somebody wants to know who uses the port. Returns whether that takes a new survey. */
bool reconcile_want_survey(struct reconcile *r, msec_t now);
void reconcile_take_survey(struct reconcile *r, const struct survey *survey, msec_t now);
/* In a replay: the result of a survey that the daemon has recorded. */
void reconcile_recall_use(struct reconcile *r, const struct use *use);
/* Whether a loss of the link at this moment would be our own write's doing. */
bool reconcile_expects_bounce(const struct reconcile *r, const struct link_info *link, msec_t now);
/* `losses`: how often the carrier has gone since the last call. */
void reconcile_link_down(struct reconcile *r, const struct endpoint *self, uint32_t losses,
			 msec_t now);
void reconcile_link_up(struct reconcile *r, msec_t now);
/* When a round, a read or a survey is due, and when time alone next calls for an update. */
msec_t reconcile_deadline(const struct reconcile *r, const struct endpoint *self);
msec_t reconcile_update_at(const struct reconcile *r, const struct endpoint *self, msec_t now);
void reconcile_clear(struct reconcile *r);

/* Whether another tool has lately undone a write of ours. */
static inline bool reconcile_contested(const struct reconcile *r, msec_t now)
{
	return r->work && r->work->stats.drifts && now < r->drifted_at + FIRST_OFFER_TIME;
}

/* drift.c reads the NIC again. */
bool reconcile_read_due(struct reconcile *r, const struct endpoint *self, msec_t now);
/* ERROR_INCOMPLETE_READ if the state lacks what the driver has reported before, otherwise 0. */
unsigned reconcile_check_readback(struct reconcile *r, const struct endpoint *self,
				  const struct nic_state *state);
/* `announced`: the kernel reported that someone wrote to the NIC. */
enum cause reconcile_cause_of_readback(const struct reconcile *r, const struct endpoint *self,
				       const struct nic_state *state, bool announced);
/* The cause of the inputs' events must be what reconcile_cause_of_readback() gave. */
void reconcile_readback(struct reconcile *r, const struct reconcile_inputs *in,
			const struct nic_state *state, msec_t now);
void reconcile_read_failed(struct reconcile *r, unsigned error, msec_t now);

/* writes.c is the executor: it commits, makes one write, reads it back, and starts again. */
bool reconcile_take_turn(struct reconcile *r, const struct reconcile_inputs *in,
			 struct nic_write *write, msec_t now);
void reconcile_write_done(struct reconcile *r, const struct reconcile_inputs *in,
			  const struct write_result *result, msec_t now);
/* Completes the write as the planner predicts. With `bounces`, it also loses the link. */
void reconcile_write_as_forecast(struct reconcile *r, const struct reconcile_inputs *in,
				 bool bounces, msec_t now);
/* Skips to the end of the round that takes DCBX from the firmware. False if there is none. */
bool reconcile_take_over_as_forecast(struct reconcile *r, const struct reconcile_inputs *in);
/* Takes note of a write that was under way when an earlier daemon stopped. */
void reconcile_recall_write(struct reconcile *r, const struct endpoint *self,
			    struct nic_write write);

/* saved.c has what outlives a restart. The saved state borrows from `r`. */
struct saved_reconcile reconcile_save(const struct reconcile *r, const struct endpoint *self,
				      msec_t now);
void reconcile_recall(struct reconcile *r, const struct reconcile_inputs *in,
		      const struct saved_reconcile *file, msec_t now);

#endif
