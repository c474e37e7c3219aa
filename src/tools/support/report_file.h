/*
 * The support report: one JSON object that holds the daemon's replies, each port's frames and its
 * raw readings. docs/formats.md has the format.
 */
#ifndef TOOLS_SUPPORT_REPORT_FILE_H
#define TOOLS_SUPPORT_REPORT_FILE_H

#include "report/json.h"

#define REPORT_KEY "dcbxd_report"
#define REPORT_VERSION 1

/* The frames of a reply to `capture`, with each note as JSON. */
json_t *report_frames(const json_t *reply);
/* Asks the kernel about a port of `show`. NULL if it has no NIC here. */
json_t *report_raw(const json_t *port);
/* Empty unless the JSON is no whole report of a version that we read. */
struct text report_problem(const json_t *report);
/* What the daemon replied, cut down to the request's ports. NULL, with the reason, if that cannot
 * be said. */
json_t *report_answer(const json_t *report, const json_t *request, struct text *why);

#endif
