/* A state file, and a port that starts from it. */
#include "fuzz.h"
#include "record/state_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct port_policy policy = policy_default();
	struct port_memory memory = { 0 };
	struct port port;

	if (!state_parse((struct bytes){ data, size }, &memory)) {
		port_start(&port, &policy, (unsigned)size, &memory);
		port_show(&port, 1);
		port_clear(&port);
	}
	memory_clear(&memory);
	return 0;
}
