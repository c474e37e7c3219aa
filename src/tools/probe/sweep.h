/*
 * Tries many flows to one address with RoCE's and the CNP's marks, and walks the TTL of each bad
 * flow to the hops between which it goes wrong. Then it counts the probes that are lost at
 * random. The result is the JSON of `dcbctl --json probe`.
 */
#ifndef TOOLS_PROBE_SWEEP_H
#define TOOLS_PROBE_SWEEP_H

#include "tools/probe/prober.h"
#include "tools/render/render.h"

struct sweep_plan {
	const struct route *route;
	size_t flows;
	uint8_t dscp, cnp_dscp;
	bool show_progress; /* on standard error */
};

json_t *sweep_run(struct prober *prober, const struct sweep_plan *plan);
/* Whether every flow was judged, none has a fault, and enough probes arrived to rule out loss. */
bool sweep_passed(const json_t *result);
void sweep_render(struct page *page, const json_t *result);

#endif
