/* Prometheus's text format, made from our JSON. docs/formats.md lists the families. */
#ifndef REPORT_METRICS_H
#define REPORT_METRICS_H

#include "report/json.h"

struct metrics;

struct metrics *metrics_new(void);
/* One port as report_port() gives it. */
void metrics_add(struct metrics *metrics, const json_t *json);
/* Frees `metrics`; free() the result. */
char *metrics_finish(struct metrics *metrics, const json_t *findings, const char *policy_hash,
		     bool reload_failed);

#endif
