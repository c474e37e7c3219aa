/* Each file that the daemon stores, and a port or an engine that starts from it. */
#include <stdlib.h>

#include "dcbxd/engine/commands.h"
#include "fuzz.h"
#include "record/kept_file.h"
#include "record/state_file.h"

static void as_kept_file(struct bytes file)
{
	const struct link_info link = { .driver = "mlx5_core",
					.mac = { { 0, 0, 0x5e, 0, 0x53, 2 } } };
	struct saved_state saved = { 0 };

	kept_parse(file, &link, &saved);
	saved_state_clear(&saved);
}

static void as_roster(struct bytes file)
{
	struct known_ports ports;
	struct rig rig;

	if (roster_parse(file, (struct machine){ 0 }, &ports))
		return;
	known_ports_clear(&ports);
	rig_start_from(&rig, file);
	free(engine_metrics(&rig.engine));
	rig_stop(&rig);
}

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
	as_kept_file((struct bytes){ data, size });
	as_roster((struct bytes){ data, size });
	return 0;
}
