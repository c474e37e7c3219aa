/*
 * Judging an offer as a whole. Each feature may be valid alone and the three together still break
 * RoCE, and a feature that is refused may leave the other two as half a move.
 */
#ifndef CORE_PROTOCOL_GUARD_H
#define CORE_PROTOCOL_GUARD_H

#include "core/drivers/fit.h"
#include "core/protocol/roce.h"

/* The port on which the offer would be in force. */
struct guard_inputs {
	const struct port_policy *policy;
	const struct nic_state *nic;
	const struct driver *driver; /* NULL if there is no NIC to program */
};

struct refusal {
	struct objection objection;
	enum feature culprit;
};

/* What is wrong with learning `after` in place of `before`, as far as the offer is to blame. */
struct refusal guard_change(const struct guard_inputs *in, const struct dcb_values *before,
			    const struct dcb_values *after);
/* Whether `whole` would move RoCE, so that no part of it may be taken without feature `refused`. */
bool guard_binds_move(const struct guard_inputs *in, const struct dcb_values *before,
		      const struct dcb_values *whole, enum feature refused);

#endif
