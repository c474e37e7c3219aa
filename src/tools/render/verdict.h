/* The outcome of `check` in one line, for the health checks of schedulers. */
#ifndef TOOLS_RENDER_VERDICT_H
#define TOOLS_RENDER_VERDICT_H

#include "report/reader.h"

struct verdict_counts {
	size_t ports, errors, warnings, unsettled;
	bool ready;
};

struct verdict_counts verdict_count(const json_t *reply);
bool verdict_passes(struct verdict_counts counts, enum level fail_on);
/*
 * "rail0:link-down,peer-silent rail1:wrong-peer", errors and causes first, or "ok". It has only
 * ids, port names and the policy's globs. None of its characters can quote, substitute or end a
 * shell's command.
 */
void verdict_print(FILE *out, const json_t *reply, enum level fail_on);
struct text verdict_text(const json_t *reply, enum level fail_on);

#endif
