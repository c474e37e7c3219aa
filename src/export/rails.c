/* Which of a host's ports carry its RoCE. */
#include "export/export.h"

static bool is_managed(const json_t *port)
{
	return flag_of(member(port, "roce"), "managed");
}

static bool has_device(const json_t *port)
{
	return member(member(port, "roce"), "rdma_device");
}

/* Those for which it holds, or all if it holds for none. */
static json_t *prefer(const json_t *ports, bool (*holds)(const json_t *port))
{
	json_t *chosen = json_array();
	json_t *port;
	size_t i;

	json_array_foreach(ports, i, port) {
		if (holds(port))
			json_array_append(chosen, port);
	}
	if (json_array_size(chosen) == 0) {
		json_array_foreach(ports, i, port)
			json_array_append(chosen, port);
	}
	return chosen;
}

json_t *rails_among(const json_t *ports)
{
	json_t *managed = prefer(ports, is_managed);
	json_t *rails = prefer(managed, has_device);

	json_decref(managed);
	return rails;
}
