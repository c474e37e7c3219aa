/*
 * What is in force, and why (IEEE 802.1Q clause 38). Two steps per feature: whether the peer's
 * value is learned, kept or forgotten; then which of learned, local and nothing applies. The
 * standard's result is a pure function of the two ends; ours also holds a learned value for a
 * while, because going back to the local one can bounce the link under a running job.
 */
#ifndef CORE_DCBX_NEGOTIATE_H
#define CORE_DCBX_NEGOTIATE_H

#include "core/dcbx/grace.h"
#include "core/drivers/fit.h"
#include "core/roce/roce.h"
#include "util/time.h"

/* The wait for a first offer; the long one covers a switch that speaks every 30 s. */
#define START_WAIT SECONDS(5)
#define START_WAIT_LONG SECONDS(35)

struct port;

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
	bool kept;		  /* the hold is over, but the policy has nothing to return to */
	struct grace grace;
	msec_t wait_until;
};

struct negotiation {
	struct roce roce;
	struct dcb_values local;   /* the policy's, and what it implies with RoCE there */
	struct dcb_values learned; /* the peer's last good values */
	struct dcb_values oper;	   /* in force; absent where the NIC is left as it is */
	struct feature_state feature[FEATURE_COUNT];
	/* The silence may be our own doing, a restart or a write, so even no grace must wait. */
	bool patient;
	bool vetted;	    /* the learned values have passed the guards of this policy */
	uint8_t pfc_before; /* what we advertised until we last adopted */
	msec_t echo_until;
};

/* Starts the wait for a first offer. */
void negotiation_begin(struct port *port, msec_t now);
/* Ends the hold on a learned value. Without a local value to return to, it is kept. */
void negotiation_let_go(struct port *port, enum feature f);
/* Locates RoCE and works out `local` again. Returns whether RoCE moved. */
bool negotiation_derive(struct port *port);
/* Returns whether a value in force changed. */
bool negotiate(struct port *port, msec_t now);
msec_t negotiation_deadline(const struct port *port, msec_t now);
void negotiation_clear(struct negotiation *negotiation);

/* What the policy's `require` and `allow` have against these lossless priorities. */
struct objection check_guards(const struct port_policy *policy, uint8_t pfc);
/* Validity, guards and limits. May normalise the value. */
struct objection judge_value(const struct port *port, struct dcb_values *values, enum feature f);
/* How long a feature's present hold may last, or NEVER. */
msec_t grace_limit(const struct port *port, enum grace_kind kind);

/* One sentence on why the value in force is what it is. */
struct text describe_reason(const struct port *port, enum feature feature);

#endif
