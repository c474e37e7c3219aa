/* The variables for NCCL, UCX and NVSHMEM, which ignore rdma_cm's defaults. Safe to eval. */
#include "tools/export/job.h"

enum status export_nccl(FILE *out, const struct export_request *request)
{
	struct job job;
	enum status status = job_plan(&job, request);
	const char *name;
	json_t *value;

	json_object_foreach(job.variables, name, value)
		fprintf(out, "export %s=%s\n", name, json_string_value(value));
	job_clear(&job);
	return status;
}
