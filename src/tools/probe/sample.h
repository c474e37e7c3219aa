/* Inside probe/: sending enough probes to each hop to show random loss, or to rule it out. */
#ifndef TOOLS_PROBE_SAMPLE_H
#define TOOLS_PROBE_SAMPLE_H

#include "tools/probe/trials.h"

/*
 * A fabric passes only if so many probes in a row arrive. Where 5 % are lost, that happens once in
 * 28,000 times.
 */
#define STREAK_NEEDED 200

/* Takes a probe for each flow that is known to reach the far host. */
void sample_loss(struct trials *trials, const struct probe *probes, size_t count,
		 bool show_progress);

#endif
