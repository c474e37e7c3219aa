/* The lines that make lldpd only listen on the ports where dcbxd sends. */
#include "tools/export/export.h"

enum status export_lldpd(FILE *out, const struct export_request *request)
{
	size_t count = 0;

	fputs("# From dcbctl, for /etc/lldpd.d. dcbxd sends LLDP on these ports, so lldpd only "
	      "listens.\n",
	      out);
	for_each_port(port, request->ports) {
		if (!port->transmits && !request->named)
			continue;
		if (port->name[strspn(port->name, PLAIN_CHARACTERS)])
			return cli_fail(STATUS_FAILED, "lldpd cannot name the port '%s'; rename it",
					port->name);
		fprintf(out, "configure ports %s lldp status rx-only\n", port->name);
		count++;
	}
	return count ? STATUS_DONE
		     : cli_fail(STATUS_FAILED, "dcbxd sends LLDP on no port yet; name the ports on "
					       "which it is going to");
}
