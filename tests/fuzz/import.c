/* The same text through every reader. None may come to a policy that dcbxd would refuse. */
#include "tools/import/import.h"

#include <stdlib.h>

#include "fuzz.h"

#define INVALID "fuzz: it does not come to a valid policy"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct import_request request = { .name = "fuzz", .content = { data, size } };
	struct import_result result;

	for (size_t i = 0; (request.format = import_format_at(i)); i++) {
		if (!import_run(&request, &result) &&
		    strncmp(result.error.message, INVALID, strlen(INVALID)) == 0)
			abort();
		import_clear(&result);
	}
	return 0;
}
