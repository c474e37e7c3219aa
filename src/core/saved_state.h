/*
 * What a port must remember across a restart so that nothing is written, no peer notices, and the
 * verdict stays as it was.
 */
#ifndef CORE_SAVED_STATE_H
#define CORE_SAVED_STATE_H

#include "core/evidence.h"
#include "core/reconcile/saved.h"

struct saved_state {
	struct mac chassis;
	struct saved_peer peer;
	struct saved_negotiation negotiation;
	struct saved_reconcile reconcile;
	struct evidence evidence;
};

/* Changes whenever the state does, but not with time alone. */
uint64_t saved_state_fingerprint(const struct saved_state *saved);
void saved_state_clear(struct saved_state *saved);

#endif
