/*
 * A port's verdict. Each thing that a job needs is one link of a chain, and the port is ready only
 * if every link was seen to be there, or is out of this host's sight. A link for which there is
 * neither evidence nor a finding blocks the port, so a fault that no check names cannot pass.
 */
#ifndef CORE_FINDINGS_CHAIN_H
#define CORE_FINDINGS_CHAIN_H

#include "core/findings/findings.h"

enum link_state {
	STATE_NOT_NEEDED, /* as a route is on a port that carries no RoCE */
	STATE_PROVEN,
	STATE_FAILED,
	STATE_UNKNOWN,
};

struct judged_link {
	enum link_state state;
	bool blocks; /* a failed link does not if the policy ignores its findings, or only warns */
	struct text evidence;
};

struct chain {
	struct judged_link link[CHAIN_LENGTH];
	bool ready; /* no link blocks */
};

/* `findings` are those of the port, from findings_by_cause(). */
void chain_judge(struct chain *chain, const struct port_view *port,
		 const struct finding_list *findings, msec_t now);
const char *chain_link_name(enum chain_link link);
const char *link_state_name(enum link_state state);

#endif
