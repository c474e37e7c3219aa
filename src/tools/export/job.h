/* The rails that a job is to use, and the variables that tell NCCL, UCX and NVSHMEM so. */
#ifndef TOOLS_EXPORT_JOB_H
#define TOOLS_EXPORT_JOB_H

#include "tools/export/export.h"
#include "tools/export/job_devices.h"

struct job {
	struct reported_ports rails; /* borrows from the request */
	struct job_devices devices;
	json_t *variables; /* their values, which are safe in a shell, by name */
	struct roce place;
};

/* Says on standard error what it leaves out. Call job_clear() afterwards, whatever it returns. */
enum status job_plan(struct job *job, const struct export_request *request);
void job_clear(struct job *job);

#endif
