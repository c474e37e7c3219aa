/*
 * What is wrong with a port, with the evidence and the fix. A finding's id is stable: programs
 * and alert rules match on it. Each is one check function and one row in the table of its topic.
 */
#ifndef CORE_FINDINGS_FINDINGS_H
#define CORE_FINDINGS_FINDINGS_H

#include "core/status/view.h"
#include "util/time.h"

struct finding {
	const char *id;
	enum level severity; /* an error is something that hurts lossless traffic now */
	struct text evidence, fix;
	bool accepted; /* the policy ignores it, so it is listed but counts for nothing */
};

struct finding_rule {
	const char *id;
	enum level severity;
	/* Fills in the evidence and the fix, and may lower the severity. */
	bool (*check)(const struct port_view *port, msec_t now, struct finding *finding);
};

struct finding_topic {
	const struct finding_rule *rules;
	size_t count;
};

extern const struct finding_topic findings_of_peer, findings_of_roce, findings_of_marks,
	findings_of_nic, findings_of_counters;

/* A willing peer gets this long to follow us before a difference counts. */
#define PFC_CONVERGE_TIME SECONDS(5)
/* How long a repaired drift is still reported. */
#define DRIFT_MEMORY SECONDS(60)

/* Every rule in turn, then NULL. */
const struct finding_rule *finding_rule_at(size_t index);
/* The bit that stands for a finding in a set of them, or 0 if there is no such id. */
uint64_t finding_bit(const char *id);
bool finding_ignored(const struct port_policy *policy, const char *id);
/* Steps to the port's next finding. Start with *index at 0. */
bool findings_next(const struct port_view *port, msec_t now, size_t *index,
		   struct finding *finding);

/* Inside core/: returns the set of those that are raised, and tells how it differs from `before`.
 */
uint64_t findings_update(uint64_t before, const struct port_view *port,
			 const struct event_sink *events, msec_t now);
/* Inside core/: when time alone may raise or clear one. */
msec_t findings_deadline(const struct port_view *port, msec_t now);

/* Inside core/. While values are awaited or being written, the NIC is not yet to be judged. */
bool findings_at_rest(const struct port_view *port);
/* Inside core/: the port is at rest, and carries RoCE. */
bool findings_judge_roce(const struct port_view *port);
/* Inside core/: whether the writes that would mend RoCE are held; and the fix that says so. */
bool findings_roce_held(const struct port_view *port);
bool finding_fix_by_releasing(struct finding *finding);
/* Inside core/: the fix for whatever a profile would set. `otherwise` is for a port that has one.
 */
bool finding_fix_by_profile(struct finding *finding, const struct port_view *port,
			    const char *otherwise);

/* Inside core/: for the last line of a check. */
bool finding_fix(struct finding *finding, const char *format, ...) PRINTF_LIKE(2, 3);
/* For a fix that ends observing, which the policy alone cannot do under --observe. */
bool finding_fix_by_writing(struct finding *finding, const struct port_view *port, const char *fix);

#endif
