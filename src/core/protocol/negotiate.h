/*
 * What is in force, and why (IEEE 802.1Q clause 38). Two steps per feature: whether the peer's
 * value is learned, kept or forgotten; then which of learned, local and nothing applies. The
 * standard's result is a pure function of the two ends; ours also keeps a learned value for a
 * while, because going back to the local one can bounce the link under a running job.
 */
#ifndef CORE_PROTOCOL_NEGOTIATE_H
#define CORE_PROTOCOL_NEGOTIATE_H

#include "core/drivers/fit.h"
#include "core/protocol/grace.h"
#include "core/protocol/peer.h"
#include "core/protocol/roce.h"
#include "util/time.h"

/* The wait for a first offer; the long one covers a switch that speaks every 30 s. */
#define START_WAIT SECONDS(5)
#define START_WAIT_LONG SECONDS(35)

enum reason {
	REASON_NO_PEER,
	REASON_NOT_OFFERED,
	REASON_CONFIG_ONLY,
	REASON_UNWILLING,
	REASON_WAITING,
	REASON_ADOPTED,
	REASON_TIE_WON,
	REASON_TIE_LOST,
	REASON_ECHO,
	REASON_UNACKNOWLEDGED,
	REASON_BOTH_WILLING, /* CEE has no tie-break */
	REASON_REFUSED,
	REASON_SEVERAL_PEERS,
	REASON_SILENT,
	REASON_WITHDRAWN,
	REASON_FIRMWARE,
	REASON_NO_DCB,
};

enum source { SOURCE_NONE, SOURCE_LOCAL, SOURCE_PEER };

struct feature_state {
	uint8_t reason, source;
	struct objection refusal; /* to the peer's value */
	struct objection unfit;	  /* to the policy's */
	bool kept;		  /* the grace is over, but the policy has nothing to return to */
	struct grace grace;
	msec_t wait_until;
};

struct negotiation {
	struct roce roce;
	struct dcb_values local;   /* the policy's, and what it implies with RoCE there */
	struct dcb_values learned; /* the peer's last good values */
	struct dcb_values oper;	   /* in force; absent where the NIC is left as it is */
	struct feature_state feature[FEATURE_COUNT];
	/* A restart or our bounce may explain the silence, so wait even if the grace is 0. */
	bool patient;
	bool vetted;	    /* the learned values have passed the guards of this policy */
	uint8_t pfc_before; /* what we advertised until we last adopted */
	msec_t echo_until;
};

struct negotiation_inputs {
	struct endpoint self;
	const struct peer *peer;
	struct event_sink events;
	bool acknowledged; /* a CEE peer has seen what we want, so its offer may be acted on */
	bool limited;	   /* the limit on bounces stops new changes */
};

struct saved_negotiation {
	struct dcb_values learned; /* in force, from the peer */
	struct dcb_values local;   /* in force, from the policy */
};

/* Starts the wait for a first offer. */
void negotiation_begin(struct negotiation *n, const struct endpoint *self, msec_t now);
void negotiation_stop_waiting(struct negotiation *n);
/* We have restarted or bounced the link, so the peer gets time to speak even without a grace. */
void negotiation_excuse_silence(struct negotiation *n);
/* After a change of policy. */
void negotiation_reload(struct negotiation *n, const struct endpoint *self);
/* Ends the grace of a learned value. Without a local value to return to, it is kept. */
void negotiation_let_go(struct negotiation *n, enum feature f);
/* Locates RoCE and works out `local` again. Returns whether RoCE moved. */
bool negotiation_derive(struct negotiation *n, const struct endpoint *self);
/* Returns whether a value in force changed. */
bool negotiate(struct negotiation *n, const struct negotiation_inputs *in, msec_t now);
msec_t negotiation_deadline(const struct negotiation *n, const struct endpoint *self, msec_t now);
/* Whether some feature has this reason. */
bool negotiation_has_reason(const struct negotiation *n, enum reason reason);
/* Whether an offer that decides if RoCE is lossless is awaited. The shares of ETS do not. */
bool negotiation_awaits_priorities(const struct negotiation *n);
void negotiation_clear(struct negotiation *n);

/* The result borrows from the negotiation. */
struct saved_negotiation negotiation_save(const struct negotiation *n, const struct endpoint *self);
/* Takes back what today's policy and this NIC still allow. */
void negotiation_recall(struct negotiation *n, const struct endpoint *self,
			const struct saved_negotiation *saved);

/* What the policy's `require` and `allow` have against these lossless priorities. */
struct objection check_guards(const struct port_policy *policy, uint8_t pfc);
/* Validity, guards and limits. May normalise the value. */
struct objection judge_value(const struct negotiation *n, const struct endpoint *self,
			     struct dcb_values *values, enum feature f);

/* One sentence on why the value in force is what it is. */
struct text describe_reason(const struct negotiation *n, const struct endpoint *self,
			    enum feature feature);

/* How long a feature's present grace may last, or NEVER. */
static inline msec_t grace_limit(const struct negotiation *n, const struct endpoint *self,
				 enum grace_kind kind)
{
	msec_t grace = policy_peer_grace(self->policy);

	if (kind == GRACE_WITHDRAWN)
		return withdrawn_grace(self->policy);
	return n->patient ? later(grace, START_WAIT_LONG) : grace;
}

#endif
