/* Policy text, and a port that runs on whatever it comes to. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct link_info link = { .name = "eth0", .driver = "mlx5_core", .can_dcb = true };
	struct config config = { 0 };
	struct config_error error;
	struct port_policy policy;
	struct port *port;

	if (config_parse(&config, "fuzz", (struct bytes){ data, size }, &error) &&
	    config_resolve(&config, &(struct port_query){ .link = &link }, &policy)) {
		port = port_start(&policy, (unsigned)size, NULL);
		port_run(port, SECONDS(40));
		port_run(port, SECONDS(41));
		port_show(port, SECONDS(41));
		port_free(port);
		policy_clear(&policy);
	}
	config_clear(&config);
	return 0;
}
