/*
 * What is wrong with a port, with the evidence and the fix. Each finding is one check function and
 * one row in the table of its topic.
 *
 * A finding's level follows from whose fault it is. It is an error if this host cannot carry a job,
 * or if its hardware has failed. Somebody else's trouble, and what cannot be known, is a warning.
 */
#ifndef CORE_FINDINGS_FINDINGS_H
#define CORE_FINDINGS_FINDINGS_H

#include "core/findings/view.h"
#include "util/time.h"

/* The things that a job needs, in order. Each finding is about one of them; see chain.h. */
enum chain_link {
	CHAIN_PORT,
	CHAIN_LINK,
	CHAIN_NEIGHBOR,
	CHAIN_SWITCH,
	CHAIN_NIC,
	CHAIN_RDMA,
	CHAIN_MARKS,
	CHAIN_ADDRESS,
	CHAIN_BOND,
	CHAIN_ROUTE,
	CHAIN_LENGTH
};

/* A fix may end in one line that is to be taken as it is. */
enum fix_line {
	LINE_NONE,
	LINE_POLICY,  /* a section that clears the finding once it is loaded */
	LINE_COMMAND, /* a command that clears it */
	LINE_LOOK,    /* a command that only shows more */
};

struct finding {
	enum finding_id id;
	enum level severity;
	struct text evidence, fix, line;
	enum fix_line line_kind;
	enum chain_link link;
	bool breaks;	       /* it is an error, or would be one without the policy's `warn` */
	bool accepted;	       /* the policy ignores it, so it is listed but counts for nothing */
	enum finding_id cause; /* the finding that this one follows from */
	msec_t review_at;      /* when time alone may change the check's answer */
};

struct finding_rule {
	enum finding_id id;
	enum level severity;
	enum chain_link link;
	/* Fills in the evidence and the fix, and may change the severity. */
	bool (*check)(const struct port_view *port, msec_t now, struct finding *finding);
	bool without_dcbx; /* it also applies to a port that speaks plain LLDP */
};

struct finding_topic {
	const struct finding_rule *rules;
	size_t count;
	bool (*applies)(const struct port_view *port); /* NULL for every port */
	bool reads_neighbors; /* whether a rule is raised depends on the neighbour table */
};

extern const struct finding_topic findings_of_peer, findings_of_offer, findings_of_roce,
	findings_of_marks, findings_of_buffers, findings_of_rdma, findings_of_nic, findings_of_gate,
	findings_of_counters, findings_of_faults, findings_of_path, findings_of_reach,
	findings_of_routes, findings_of_parts, findings_of_switch_port;

struct finding_list {
	struct finding *finding;
	size_t count;
};

struct raised {
	struct finding_set set;
	/* How many of them count as errors, in the topics that read the neighbours and the rest. */
	uint8_t neighbor_errors, other_errors;
	msec_t review_at; /* when time alone may raise or clear one */
};

/* Whether the port needs all that a RoCE job needs, from an RDMA device to a route. */
bool findings_meant_for_roce(const struct port_view *port);
/* Steps to the port's next finding, in the order of the tables. Start with *index at 0. */
bool findings_next(const struct port_view *port, msec_t now, size_t *index,
		   struct finding *finding);
/* All of them: the gravest cause first, and each followed by its consequences. free() the list. */
struct finding_list findings_by_cause(const struct port_view *port, msec_t now);

/* How much of a port has changed since its findings were judged. */
enum news {
	NEWS_NONE,
	NEWS_OF_NEIGHBORS, /* only the neighbour table; the peer and its offer are as they were */
	NEWS_ANY,
};

/* Inside core/: judges what `news` may have touched, and tells what is raised or cleared. */
void findings_update(struct raised *raised, enum news news, const struct port_view *port,
		     struct event_sink events, msec_t now);

/* Applies the policy's `ignore`, `warn` and `fail` to a finding that has its own level. */
void finding_treat(struct finding *finding, const struct port_policy *policy);
/* Adds to the fix in words. It returns true, for the last line of a check. */
bool finding_fix(struct finding *finding, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
