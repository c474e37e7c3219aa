#include "record/faults_json.h"

#include "report/json.h"

/* Some 30,000 years, so that no sum of times overflows. */
#define TIME_MAX ((int64_t)1 << 50)

json_t *faults_to_json(const struct faults *faults, int64_t epoch)
{
	json_t *json = json_object();

	for (enum fault kind = 0; kind < FAULT_COUNT; kind++) {
		const struct raised_fault *fault = &faults->fault[kind];

		if (fault->count)
			put(json, fault_name(kind),
			    json_pack("{sI sI so}", "count",
				      (json_int_t)smaller(fault->count, INT64_MAX), "time_ms",
				      (json_int_t)epoch + fault->at, "priorities",
				      report_priorities(fault->priorities)));
	}
	return json;
}

bool faults_from_json(const json_t *json, int64_t epoch, struct faults *faults)
{
	*faults = (struct faults){ 0 };
	for (enum fault kind = 0; kind < FAULT_COUNT; kind++) {
		const json_t *stored = member(json, fault_name(kind));
		struct raised_fault *fault = &faults->fault[kind];
		int64_t time = number_of(stored, "time_ms");

		if (!stored)
			continue;
		if (number_of(stored, "count") <= 0 || time < -TIME_MAX || time > TIME_MAX ||
		    !read_priorities(member(stored, "priorities"), &fault->priorities))
			return false;
		fault->count = (uint64_t)number_of(stored, "count");
		fault->at = time - epoch;
	}
	return json_is_object(json);
}
