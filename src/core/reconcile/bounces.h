/*
 * The interruptions that our writes cause: telling them from other losses of the link, and counting
 * them against the limit. Every time in here is a deadline, so that it can be saved and moved to
 * another clock.
 */
#ifndef CORE_RECONCILE_BOUNCES_H
#define CORE_RECONCILE_BOUNCES_H

#include "core/model/items.h"
#include "util/time.h"

#define BOUNCE_LIMIT 5
#define BOUNCE_WINDOW SECONDS(600)
/* How long after a write the driver may take to report that the link has gone. */
#define BOUNCE_DELAY_MAX SECONDS(5)
/* A link that stays down for longer than this after our write is reported as down. */
#define BOUNCE_TIME_MAX SECONDS(30)
/* A first set-up is the policy's values, its MTU, and a first offer that may come in two parts. */
#define SETUP_CHANGES 4

/* Only the functions below change these. */
struct bounces {
	msec_t expected_until;	 /* a loss of the link before then is our last write's doing */
	msec_t suspected_until;	 /* the same, although that write was taken to be harmless */
	uint8_t suspect;	 /* its item */
	msec_t recovering_until; /* BOUNCE_TIME_MAX after our last interruption */
	bool lost_by_us;	 /* the last loss of the link was our write's doing */
	bool link_down;	   /* and the link is still down, for no longer than that should take */
	bool was_carrying; /* its bond used the port before we interrupted it */

	bool in_setup;			    /* the present change belongs to the first set-up */
	uint8_t setup_changes;		    /* those made so far; at SETUP_CHANGES it is over */
	msec_t counted_until[BOUNCE_LIMIT]; /* when each stops counting, oldest first */
	msec_t stopped_until;
	bool may_restore; /* the link was lost, and the PFC that went with it may be put back */
};

void bounces_before_write(struct bounces *bounces, bool carrying, msec_t now);
/* After a write that has not taken the link yet: it is likely to, or it was taken to be harmless.
 */
void bounces_expect(struct bounces *bounces, msec_t until);
void bounces_suspect(struct bounces *bounces, enum nic_item item, msec_t now);
bool bounces_expect_loss(const struct bounces *bounces, msec_t now);
/* The item that a loss of the link at this moment shows to be not harmless, if any. */
item_set bounces_suspects(const struct bounces *bounces, msec_t now);
void bounces_link_lost(struct bounces *bounces, bool by_us, bool carrying);
void bounces_link_back(struct bounces *bounces);
void bounces_pfc_restored(struct bounces *bounces);
void bounces_pass_time(struct bounces *bounces, bool writing, msec_t now);

/* Our write has interrupted traffic. In the first set-up that counts only if it has failed. */
void bounces_add(struct bounces *bounces, bool failed, msec_t now);
/* The stop ends after ten minutes in which nothing asks for a write, and this starts them anew. */
void bounces_prolong_stop(struct bounces *bounces, msec_t now);
/* Forgets what has been counted, for a new policy or `dcbctl apply`. */
void bounces_lift_limit(struct bounces *bounces);

static inline bool bounces_stopped(const struct bounces *bounces, msec_t now)
{
	return now < bounces->stopped_until;
}

/* Call these before and after the first write of a harmful change. `last` ends the set-up. */
void bounces_admit_change(struct bounces *bounces);
void bounces_begin_change(struct bounces *bounces, bool last);
/* Ends a first set-up that has begun, or that a port `at_rest` has not needed. */
void bounces_end_setup(struct bounces *bounces, bool at_rest);

#endif
