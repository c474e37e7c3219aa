/*
 * A port for reading only: what the status, the findings and the reports are made from. It
 * borrows from the port, and is valid until the port is next told anything.
 */
#ifndef CORE_FINDINGS_VIEW_H
#define CORE_FINDINGS_VIEW_H

#include "core/findings/symptoms.h"
#include "core/protocol/cee.h"
#include "core/reconcile/upkeep.h"

/* A port that ought to be set like this one: in the same bond, or another RoCE rail. */
struct sibling {
	char name[LINK_NAME_SIZE]; /* empty for none */
	uint8_t pfc, priority, dscp;
	bool same_jobs; /* a job would use both ports, and no one set of marks serves them */
	uint8_t share;	/* of RoCE's class */
	uint32_t best_speed, best_mtu; /* of all such ports, where this one has less; otherwise 0 */
	struct lookup way;	       /* such a port's route or IP version that this one lacks */
};

struct port_view {
	struct endpoint self;
	const struct neighbors *neighbors;
	const struct peer *peer;
	const struct cee_machine *cee;
	const struct negotiation *negotiation;
	struct upkeep upkeep;
	const struct symptoms *symptoms;
	const struct faults *faults;
	const struct counters *counters; /* NULL until they have been read */
	const struct sibling *sibling;	 /* one that differs from this port */
	const char *restore_routes; /* a shell line for what our writes have deleted, or NULL */
	bool transmitting;
	uint8_t errors; /* the findings that were errors at the last poll, and not accepted */
};

#endif
