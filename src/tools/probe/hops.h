/* Inside probe/: what became of the probes for each hop, and where random harm to a flow begins. */
#ifndef TOOLS_PROBE_HOPS_H
#define TOOLS_PROBE_HOPS_H

#include "tools/probe/walk.h"
#include "tools/render/render.h"

struct hops;

struct hops *hops_count(const struct trials *trials, const struct route *route, size_t flows);
/* Counts as lost each answered probe with that harm, among those with `dscp` unless it is -1. */
struct hops *hops_count_marks(const struct trials *trials, const struct route *route, size_t flows,
			      enum damage harm, int dscp);
void hops_free(struct hops *hops);
/* A row for each address at each distance. The far host's is the last. */
json_t *hops_report(const struct hops *hops);
/*
 * False if the flow has lost no probe for the far host. A router's own losses are no fault, since
 * it may just be careless with ICMP, and only serve to place the far host's.
 */
bool hops_place_loss(const struct hops *hops, size_t flow, struct place *place);
/* The narrowest stretch that the counts are sure of. */
struct place hops_place(const struct hops *hops, size_t flow);

#endif
