/*
 * Hardware that has failed under load: link errors, flaps, and discards on a lossless priority.
 * An idle link shows none of them however bad its cable is, so each stays raised until the operator
 * clears it. What planned work causes is excused and never counted.
 */
#ifndef CORE_FINDINGS_FAULTS_H
#define CORE_FINDINGS_FAULTS_H

#include "core/model/link.h"
#include "core/protocol/policy.h"

enum fault { FAULT_LINK_ERRORS, FAULT_FLAPS, FAULT_DISCARDS, FAULT_COUNT };

struct raised_fault {
	uint64_t count;	    /* when it was raised; 0 if it is not */
	int64_t at;	    /* on the port's clock, and so negative if it was in an earlier boot */
	uint8_t priorities; /* of discards */
};

/* What outlives the port. */
struct faults {
	struct raised_fault fault[FAULT_COUNT];
};

/* The count towards a fault's limit. */
struct burst {
	uint64_t count;
	uint64_t doubtful; /* is added at `sure_at`, unless an excuse comes first */
	uint8_t priorities;
	msec_t sure_at, ends_at, excused_until;
};

struct fault_watch {
	struct faults raised;
	struct burst burst[FAULT_COUNT];
	uint8_t lossless; /* at the last reading */
	bool changed;	  /* `raised` has, since the owner last took note */
};

enum finding_id fault_finding(enum fault fault);
const char *fault_name(enum fault fault);
bool faults_any(const struct faults *faults);

/* Call it before `before` is replaced. `flaps` are the losses that no write of ours has caused. */
void faults_note_link(struct fault_watch *watch, const struct link_info *before,
		      const struct link_info *link, uint32_t flaps, msec_t now);
/* `lossless` are the priorities on which the switch is to obey our pauses; none on a dead link. */
void faults_note_counters(struct fault_watch *watch, const struct counters *counters, bool up,
			  uint8_t lossless, msec_t now);
/* The moment from which readings count again, if that is still to come. Otherwise NEVER. */
msec_t faults_settled_at(const struct fault_watch *watch, msec_t now);
/* Raises what has reached its limit. Returns when it is to be called again. */
msec_t faults_poll(struct fault_watch *watch, const struct limits *limits, msec_t now);
/* Replaces those that are raised, and counts from nothing again. */
void faults_set(struct fault_watch *watch, const struct faults *faults);

#endif
