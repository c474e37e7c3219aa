/* The parameters of NVIDIA's native ESXi drivers. They hold for every port of the driver. */
#include <stdlib.h>

#include "core/model/describe.h"
#include "tools/export/export.h"

#define SET "esxcli system module parameters set"

enum { TRUST_STATE_PCP = 1, TRUST_STATE_DSCP };

static void print_marking(FILE *out, const struct reported_goal *port, const char *module)
{
	struct roce roce = port->roce;

	if (!port->trusts_dscp) {
		fprintf(out, SET " -m %s -p \"pcp_force=%u\" --append\n", module, roce.priority);
		fputs("# PCP travels in the VLAN tag, so RoCE's port group needs a VLAN.\n", out);
		return;
	}
	fprintf(out, SET " -m %s -p \"dscp_force=%u\" --append\n", module, roce.dscp);
	if (roce.dscp / 8 != roce.priority)
		fprintf(out,
			"# WARNING: ESXi puts DSCP %u on priority %u, not %u. Use one of %u to "
			"%u.\n",
			roce.dscp, roce.dscp / 8, roce.priority, roce.priority * 8,
			roce.priority * 8 + 7);
}

static void print_host(FILE *out, const struct reported_goal *port, const char *driver)
{
	bool mlx4 = strncmp(driver, "mlx4", strlen("mlx4")) == 0;

	print_caution(out, '#', "ESXi");
	fprintf(out, "# %s mode. Reboot after the two parameter lines.\n",
		port->trusts_dscp ? "DSCP" : "PCP");
	fprintf(out, SET " -m %s -p \"pfctx=0x%02x pfcrx=0x%02x trust_state=%d\" --append\n",
		mlx4 ? "nmlx4_en" : "nmlx5_core", port->values.pfc, port->values.pfc,
		port->trusts_dscp ? TRUST_STATE_DSCP : TRUST_STATE_PCP);
	print_marking(out, port, mlx4 ? "nmlx4_rdma" : "nmlx5_rdma");
	if (port->ecn)
		fputs("# With NVIDIA's esxcli extension, and each uplink's name for VMNIC:\n"
		      "esxcli mellanox uplink ecn rRoceNp enable -u VMNIC\n"
		      "esxcli mellanox uplink ecn rRoceRp enable -u VMNIC\n",
		      out);
	fprintf(out, "# Give the virtual switch and the VMkernel adapter an MTU of %u.\n",
		port->mtu);
	if (port->values.has[FEATURE_ETS])
		fprintf(out, "# No parameter sets ETS: %s\n", describe_ets(&port->values.ets).s);
}

static char *commands_for(const struct reported_port *reported)
{
	char *text = NULL;
	size_t len = 0;
	FILE *out = open_text(&text, &len);

	print_host(out, &reported->goal, reported->driver);
	fclose(out);
	return text;
}

enum status export_esxi(FILE *out, const struct export_request *request)
{
	char *first = commands_for(&request->ports->list[0]);
	enum status status = STATUS_DONE;

	for (size_t i = 1; i < request->ports->count && status == STATUS_DONE; i++) {
		char *other = commands_for(&request->ports->list[i]);

		if (strcmp(first, other) != 0)
			status = cli_fail(
				STATUS_FAILED,
				"%s and %s differ, and ESXi sets all ports alike; name one",
				request->ports->list[0].name, request->ports->list[i].name);
		free(other);
	}
	fputs(first, out);
	free(first);
	return status;
}
