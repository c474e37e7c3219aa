/*
 * Keeping the NIC at the values in force. The work is split:
 *   permit.c   what differs, and which of it the gate lets through
 *   reconcile.c when a round is due, and what the link does meanwhile
 *   writes.c   a round's writes, one at a time
 *   drift.c    reading the NIC again
 *   saved.c    what outlives a restart
 */
#ifndef CORE_RECONCILE_RECONCILE_H
#define CORE_RECONCILE_RECONCILE_H

#include "core/dcbx/negotiate.h"
#include "core/reconcile/bounces.h"
#include "core/reconcile/forecast.h"
#include "core/reconcile/gate.h"
#include "core/reconcile/move.h"
#include "core/reconcile/pace.h"
#include "util/time.h"

#define READ_INTERVAL SECONDS(60)
#define READ_INTERVAL_FIRMWARE SECONDS(10)

struct nic_stats {
	uint32_t rounds, writes, failures, bounces, drifts, resets;
};

/* What permit_review() has found. */
struct verdict {
	item_set differences;
	item_set held[HINDRANCE_COUNT]; /* with whatever belongs to the same move */
	item_set withheld;		/* all of those together */
	item_set ready;			/* to be written now */
	bool finishing;	   /* an overtaken move is finished, in place of what is wanted now */
	bool finish_waits; /* but not yet, for the port's routes or its bond */
};

/* The rest of its bond, as one member sees it. Zeroed, it is no hindrance. */
struct bond_view {
	msec_t busy_until; /* one is being interrupted, or does not carry traffic again yet */
	bool mtu_differs;  /* another one has an MTU that is not this member's */
};

struct reconcile {
	struct nic_state nic; /* as last read; without a NIC, a stand-in that takes everything */
	struct ledger ledger;
	struct gate gate;
	struct move move;
	struct verdict verdict;
	struct round round;
	struct pace pace;
	struct bounces bounces;
	struct bond_view bond;
	struct nic_stats stats;
	struct roce roce; /* where the NIC has RoCE, which lags while a move is pending */

	uint16_t error[ITEM_COUNT], read_error;
	char *reason; /* the last that the kernel gave for an error, made printable; or NULL */
	uint8_t reason_item;
	item_set reported; /* what every readback must go on showing */
	uint8_t cause;	   /* enum cause: what called for the round that is due or under way */

	uint16_t frame_size; /* the last that the neighbours advertised; 0 for none */
	msec_t listen_until; /* until then, a larger MTU waits for their first frame */

	bool was_carrying;    /* its bond used the port before we interrupted it */
	bool reset_suspected; /* the link has been down since the last read */
	bool lost_by_us;      /* and that was by our own write */
	bool save_urgent;     /* a write is about to go, or a round has ended */
	msec_t read_at;
	msec_t drifted_at;
	item_set drifted; /* what was changed then; none once a reload has forgiven it */
};

/* What only describes the NIC's wanted values needs no more than the first two of these. */
struct reconcile_inputs {
	struct endpoint self;
	const struct negotiation *negotiation;
	const struct event_sink *events;
	struct frame_size frame_size;
	bool carries_roce;
	bool accepts_oversize; /* the policy accepts an MTU above the peer's frame size */
};

/* The answer to a write. */
struct write_result {
	uint16_t error, read_error;
	struct nic_state state; /* read back afterwards; counts only without a read error */
	char reason[KERNEL_REASON_SIZE]; /* the kernel's own for the error; may be empty */
};

/* permit.c. Each want borrows from the port until its next call. */
/* What is in force, with the ETS and PFC that our entries would wipe, so that they are put back. */
struct target reconcile_target(const struct reconcile *reconcile,
			       const struct reconcile_inputs *in);
/* All that is wanted of the NIC, held or not. */
struct nic_want reconcile_want(const struct reconcile *reconcile,
			       const struct reconcile_inputs *in);
/* What may be written now, as of the last review. */
struct target permitted_target(const struct reconcile *reconcile,
			       const struct reconcile_inputs *in);
struct nic_want permitted_want(const struct reconcile *reconcile,
			       const struct reconcile_inputs *in);
struct plan reconcile_plan(const struct reconcile *reconcile, const struct endpoint *self,
			   const struct nic_want *want);
/* Whether the forecast writes take lossless traffic off its place. */
bool moves_lossless_traffic(const struct reconcile *reconcile, const struct reconcile_inputs *in,
			    const struct forecast *forecast);
void permit_review(struct reconcile *reconcile, const struct reconcile_inputs *in, msec_t now);
/* The differences that this hindrance keeps back. */
item_set reconcile_held(const struct reconcile *reconcile, enum hindrance hindrance);
/* Those that wait for an operator or a link-down, as opposed to a moment. */
item_set reconcile_held_for_long(const struct reconcile *reconcile);

/* reconcile.c */
/* `nic` is the first reading, or NULL. Call reconcile_start() next. */
void reconcile_init(struct reconcile *reconcile, const struct nic_state *nic);
void reconcile_start(struct reconcile *reconcile, const struct endpoint *self, msec_t now);
/* `changed`: the values in force or the peer's offer moved. */
void reconcile_update(struct reconcile *reconcile, const struct reconcile_inputs *in, bool changed,
		      msec_t now);
/* Whether a neighbour, with or without DCBX, has told us something that bears on the MTU. */
bool reconcile_frame_size_is_news(const struct reconcile *reconcile, const struct endpoint *self,
				  struct frame_size size);
/* Starts a round if one is due. */
void reconcile_poll(struct reconcile *reconcile, const struct endpoint *self, msec_t now);
/* Ends the round, after the write that is under way if there is one. */
void reconcile_drop_round(struct reconcile *reconcile, msec_t now);
/* Something that a peer or another tool has done calls for a new round. */
void reconcile_overtake(struct reconcile *reconcile, const struct reconcile_inputs *in, msec_t now);
/* After a reload or `dcbctl apply`: the limits are lifted, and a round goes at once. */
void reconcile_restart(struct reconcile *reconcile, const struct reconcile_inputs *in, msec_t now);
void reconcile_reload(struct reconcile *reconcile, const struct reconcile_inputs *in,
		      bool policy_changed, msec_t now);
void reconcile_apply(struct reconcile *reconcile, const struct reconcile_inputs *in, msec_t now);
void reconcile_set_bond(struct reconcile *reconcile, struct bond_view bond);
/* For the end of a replay: no first frame is waited for, and a round that is due goes now. */
void reconcile_stop_listening(struct reconcile *reconcile);
void reconcile_hurry(struct reconcile *reconcile, msec_t now);
/* Whether the state must be saved at once. Each request is answered only once. */
bool reconcile_take_save_request(struct reconcile *reconcile);
/* Takes a loss of the link at this moment for our own write's doing. */
void reconcile_expect_bounce(struct reconcile *reconcile, msec_t now);
/* Whether a loss of the link at this moment would be our own write's doing. */
bool reconcile_expects_bounce(const struct reconcile *reconcile, msec_t now);
/* `losses`: how often the carrier has gone since the last call. */
void reconcile_link_down(struct reconcile *reconcile, const struct endpoint *self, uint32_t losses,
			 msec_t now);
void reconcile_link_up(struct reconcile *reconcile, msec_t now);
void reconcile_count_bounce(struct reconcile *reconcile, bool counted, msec_t now);
/* Whether a change that comes now may have to wait for more than a moment. */
bool reconcile_may_hold(const struct reconcile *reconcile, const struct endpoint *self, msec_t now);
/* Whether another tool has lately undone a write of ours. */
bool reconcile_contested(const struct reconcile *reconcile, msec_t now);
/* When a round or a read is due, and when time alone next matters to reconcile_update(). */
msec_t reconcile_deadline(const struct reconcile *reconcile, const struct endpoint *self);
msec_t reconcile_update_at(const struct reconcile *reconcile, const struct endpoint *self,
			   msec_t now);
/* Gives a copy that was made by assignment entries of its own, and no round. */
void reconcile_unshare(struct reconcile *reconcile);
void reconcile_clear(struct reconcile *reconcile);

/* writes.c */
bool reconcile_take_turn(struct reconcile *reconcile, const struct reconcile_inputs *in,
			 struct nic_write *write, msec_t now);
void reconcile_write_done(struct reconcile *reconcile, const struct reconcile_inputs *in,
			  const struct write_result *result, msec_t now);
/* Answers the write that was handed out as the forecast would. `bounces`: with its loss of link. */
void reconcile_write_as_forecast(struct reconcile *reconcile, const struct reconcile_inputs *in,
				 bool bounces, msec_t now);
/* Skips to the end of the round that takes DCBX from the firmware. False if there is none. */
bool reconcile_take_over_as_forecast(struct reconcile *reconcile,
				     const struct reconcile_inputs *in);
/* Takes note of a write that was under way when an earlier daemon stopped. */
void reconcile_recall_write(struct reconcile *reconcile, const struct reconcile_inputs *in,
			    struct nic_write write);
/* Why the last write of this item failed, with the kernel's own reason if it gave one. */
struct text describe_write_error(const struct reconcile *reconcile, enum nic_item item);
/* Ends the round if it has nothing more to write. */
void reconcile_check_round(struct reconcile *reconcile, const struct reconcile_inputs *in,
			   msec_t now);
void reconcile_end_round(struct reconcile *reconcile, msec_t now);

/* drift.c */
bool reconcile_read_due(struct reconcile *reconcile, const struct endpoint *self, msec_t now);
void reconcile_read_soon(struct reconcile *reconcile, msec_t now);
/* ERROR_INCOMPLETE_READ if the state lacks what the driver has reported before, otherwise 0. */
unsigned reconcile_check_readback(struct reconcile *reconcile, const struct endpoint *self,
				  const struct nic_state *state);
/* `announced`: the kernel reported that someone wrote to the NIC. */
enum cause reconcile_cause_of_readback(const struct reconcile *reconcile,
				       const struct endpoint *self, const struct nic_state *state,
				       bool announced);
/* The cause of the inputs' events must be what reconcile_cause_of_readback() gave. */
void reconcile_readback(struct reconcile *reconcile, const struct reconcile_inputs *in,
			const struct nic_state *state, msec_t now);
void reconcile_read_failed(struct reconcile *reconcile, unsigned error, msec_t now);

#endif
