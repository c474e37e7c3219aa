/* A state file, and a port that starts from it. */
#include "fuzz.h"
#include "record/state_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct port_policy policy = policy_default();
	struct saved_state saved = { 0 };
	struct port *port;

	if (!state_parse((struct bytes){ data, size }, &saved)) {
		port = port_start(&policy, (unsigned)size, &saved);
		port_show(port, 1);
		port_free(port);
	}
	saved_state_clear(&saved);
	return 0;
}
