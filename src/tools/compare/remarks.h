/*
 * Inside compare/: the lines of one input that are no part of a report. Most are noise, such as a
 * banner or a launcher's progress. A line stands for a host that gave no report if it is all that
 * was said under that host's prefix, or if it is a known failure of ssh, kubectl or dcbctl itself.
 */
#ifndef TOOLS_COMPARE_REMARKS_H
#define TOOLS_COMPARE_REMARKS_H

#include "tools/compare/fleet.h"

/* Set `fleet` and `path`, and zero the rest. */
struct remarks {
	struct fleet *fleet;
	const char *path;
	json_t *early; /* the lines before the first report, which shows what a prefix looks like */
	bool has_report;
	struct text prefix; /* of that report */
	json_t *hosts;	    /* by label: true after a report, or else what the host said */
	size_t unechoed;    /* failures whose exit status the launcher has yet to repeat */
	size_t told_line;   /* the line after the last heading that told of a failure */
	size_t failed, skipped;
	struct text first_place, first_text; /* of the first that was skipped */
};

/* What a prefix calls the host: "gpu1" for "gpu1: ", and "[1,0]" for "[1,0]<stdout>:". */
struct text prefix_label(const char *prefix);
/* "FILE, line 7", where a person finds it. */
struct text remarks_place(const struct remarks *remarks, size_t line);
void remarks_add(struct remarks *remarks, size_t line, const char *text);
/* A report came under this prefix, readable or not. */
void remarks_add_report(struct remarks *remarks, const char *prefix);
/* Counts the hosts that gave no report, and frees all. `problem` ended the input, or is NULL. */
void remarks_finish(struct remarks *remarks, const char *problem);

#endif
