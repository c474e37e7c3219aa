/*
 * When a round of writes may go. A round that a peer or another tool has caused is "paid": it waits
 * until things have settled, and takes a token from the rate limit's bucket. One that the operator,
 * a reset or a retry causes is "free" of both.
 */
#ifndef CORE_RECONCILE_PACE_H
#define CORE_RECONCILE_PACE_H

#include "util/cursor.h"
#include "util/time.h"
#include "util/token_bucket.h"

#define DEBOUNCE_TIME 200
#define DEBOUNCE_TIME_MAX SECONDS(1)
#define ROUND_BUCKET_DEPTH 5
#define ROUND_BUCKET_REFILL SECONDS(30)
#define RETRY_MAX SECONDS(60)

struct pace {
	bool free_due, paid_due;
	bool starved; /* a paid round is waiting for the rate limit */
	uint8_t failures;
	msec_t free_at;
	msec_t first_change_at, last_change_at;
	struct bucket bucket;
};

/* A peer or another tool has caused a change, so a round is due under the rate limit. */
void pace_change(struct pace *pace, msec_t now);
void pace_free_round(struct pace *pace, msec_t at);
/* Whatever is due goes now, without waiting for things to settle or for the rate limit. */
void pace_hurry(struct pace *pace, msec_t now);
/* Nothing is left to write. */
void pace_idle(struct pace *pace);
/* Refills the bucket and ends the back-off, on a new policy or `dcbctl apply`. */
void pace_reset(struct pace *pace);

msec_t pace_round_due(const struct pace *pace);
/* If the rate limit allows no round, a free one starts and the paid one stays due. */
void pace_start_round(struct pace *pace, msec_t now);
/* After a failure, schedules a retry in 1, 2, 4 ... 60 s. */
void pace_end_round(struct pace *pace, bool failed, msec_t now);

static inline bool pace_is_due(const struct pace *pace)
{
	return pace->free_due || pace->paid_due;
}

#endif
