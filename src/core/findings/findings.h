/*
 * What is wrong with a port, with the evidence and the fix. A finding's id is stable: programs
 * and alert rules match on it. Each is one check function and one row in the table of its topic.
 */
#ifndef CORE_FINDINGS_FINDINGS_H
#define CORE_FINDINGS_FINDINGS_H

#include "core/status/view.h"
#include "util/time.h"

/* A fix may end in one line that is to be taken as it is. */
enum fix_line {
	LINE_NONE,
	LINE_POLICY,  /* a section that clears the finding once it is loaded */
	LINE_COMMAND, /* a command that clears it */
	LINE_LOOK,    /* a command that only shows more */
};

struct finding {
	const char *id;
	enum level severity; /* an error is something that hurts lossless traffic now */
	struct text evidence, fix, line;
	enum fix_line line_kind;
	bool accepted;	   /* the policy ignores it, so it is listed but counts for nothing */
	const char *cause; /* the id of the finding that this one follows from, or NULL */
};

struct finding_rule {
	const char *id;
	enum level severity;
	/* Fills in the evidence and the fix, and may change the severity. */
	bool (*check)(const struct port_view *port, msec_t now, struct finding *finding);
	bool without_dcbx; /* it also applies to a port that speaks plain LLDP */
};

struct finding_topic {
	const struct finding_rule *rules;
	size_t count;
	bool (*applies)(const struct port_view *port); /* NULL for every port */
};

extern const struct finding_topic findings_of_peer, findings_of_offer, findings_of_roce,
	findings_of_marks, findings_of_nic, findings_of_gate, findings_of_counters,
	findings_of_path, findings_of_host;

struct finding_list {
	struct finding *finding;
	size_t count;
};

struct raised {
	uint64_t set;
	uint8_t errors; /* how many of them count as errors */
};

/* A willing peer gets this long to follow us before a difference counts. */
#define PFC_CONVERGE_TIME SECONDS(5)
/* How long a repaired drift is still reported. */
#define DRIFT_MEMORY SECONDS(60)

/* Every rule in turn, then NULL. */
const struct finding_rule *finding_rule_at(size_t index);
/* The bit that stands for a finding in a set of them, or 0 if there is no such id. */
uint64_t finding_bit(const char *id);
/* As the policy writes it: "{link-down, no-dcb}". */
struct text describe_finding_set(uint64_t set);
bool finding_ignored(const struct port_policy *policy, const char *id);
/* Steps to the port's next finding, in the order of the tables. Start with *index at 0. */
bool findings_next(const struct port_view *port, msec_t now, size_t *index,
		   struct finding *finding);
/* All of them: the gravest cause first, and each followed by its consequences. free() the list. */
struct finding_list findings_by_cause(const struct port_view *port, msec_t now);

/* Inside core/: tells how those that are raised differ from `before`. */
struct raised findings_update(struct raised before, const struct port_view *port,
			      const struct event_sink *events, msec_t now);
/* Inside core/: when time alone may raise or clear one. */
msec_t findings_deadline(const struct port_view *port, msec_t now);

/* Adds to the fix in words. It returns true, for the last line of a check. */
bool finding_fix(struct finding *finding, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
