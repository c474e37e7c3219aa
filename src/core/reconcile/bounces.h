/*
 * The interruptions that our writes cause: telling them from other losses of the link, and counting
 * them against the limit. Every time in here is a deadline, so that it can be saved and moved to
 * another clock.
 */
#ifndef CORE_RECONCILE_BOUNCES_H
#define CORE_RECONCILE_BOUNCES_H

#include "util/cursor.h"
#include "util/time.h"

#define BOUNCE_LIMIT 5
#define BOUNCE_WINDOW SECONDS(600)
/* How long after a write the driver may take to report that the link has gone. */
#define BOUNCE_DELAY_MAX SECONDS(5)
/* A link that stays down for longer than this is no longer taken to be down by our write. */
#define BOUNCE_TIME_MAX SECONDS(30)
/* A first set-up is the policy's values, its MTU, and a first offer that may come in two parts. */
#define SETUP_CHANGES 4

struct bounces {
	msec_t expected_until;	 /* a loss of the link before then is our last write's doing */
	msec_t recovering_until; /* BOUNCE_TIME_MAX after our last interruption */
	bool link_down;		 /* the link is down, and by our write */
	bool uncounted;		 /* the expected loss belongs to the first set-up */

	uint8_t setup_changes;		    /* those made so far; at SETUP_CHANGES it is over */
	msec_t counted_until[BOUNCE_LIMIT]; /* when each stops counting, oldest first */
	msec_t stopped_until;
	bool may_restore; /* the link was lost, and the PFC that went with it may be put back */
};

/* Our write has interrupted traffic. Only counted interruptions lead to the stop. */
void bounces_add(struct bounces *bounces, bool counted, msec_t now);
/* The stop ends after ten minutes in which nothing asks for a write, and this starts them anew. */
void bounces_prolong_stop(struct bounces *bounces, msec_t now);
/* Forgets what has been counted, for a reload or `dcbctl apply`. */
void bounces_lift_limit(struct bounces *bounces);

static inline bool bounces_stopped(const struct bounces *bounces, msec_t now)
{
	return now < bounces->stopped_until;
}

/* Whether the change that starts now belongs to the first set-up, which it ends if `last`. */
bool bounces_take_setup_change(struct bounces *bounces, bool last);
/* Ends a first set-up that has begun. */
void bounces_end_setup(struct bounces *bounces);

#endif
