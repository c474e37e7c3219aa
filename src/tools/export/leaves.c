#include "tools/export/leaves.h"

#include <stdlib.h>

#include "util/hash.h"

static int compare_ids(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct text leaves_name(const char **chassis_ids, size_t count)
{
	uint64_t hash = 0;

	qsort(chassis_ids, count, sizeof(*chassis_ids), compare_ids);
	for (size_t i = 0; i < count; i++) {
		uint64_t leaf = fingerprint(bytes_of_string(chassis_ids[i]));

		if (i == 0 || strcmp(chassis_ids[i], chassis_ids[i - 1]) != 0)
			hash = fingerprint_numbers(hash, &leaf, 1);
	}
	return text_of("leaves-%016jx", (uintmax_t)hash);
}

void roles_count(json_t *roles, const char *role)
{
	put(roles, role, json_integer(number_of(roles, role) + 1));
}

const char *roles_main(json_t *roles)
{
	const char *main = NULL;
	const char *role;
	json_t *count;

	json_object_foreach(roles, role, count) {
		long long lead = main ? json_integer_value(count) - number_of(roles, main) : 1;

		if (lead > 0 || (lead == 0 && strcmp(role, main) < 0))
			main = role;
	}
	return main ? main : "";
}
