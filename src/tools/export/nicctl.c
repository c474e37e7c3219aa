/* The commands that set PFC, classes and DCQCN on AMD's Pollara, whose driver cannot. */
#include "core/model/ets.h"
#include "tools/export/export.h"

#define DRIVER "ionic"
/* A strict queue needs a rate limit, in Gbit/s. */
#define CNP_RATE_LIMIT 10

static void print_scheduling(FILE *out, const struct reported_goal *port, uint8_t cnp_priority)
{
	const struct ets_tables *ets = &port->values.ets;
	uint8_t tc = ets->prio_tc[port->roce.priority];

	if (port->values.has[FEATURE_ETS] && ets->tc_tsa[tc] == TSA_ETS && tc != ets->prio_tc[0])
		fprintf(out,
			"nicctl update qos scheduling --priority %u,0,%u --dwrr %u,%u,0 "
			"--rate-limit 0,0,%u\n",
			port->roce.priority, cnp_priority, ets->tc_bw[tc],
			ETS_TOTAL - ets->tc_bw[tc], CNP_RATE_LIMIT);
}

static void print_qos(FILE *out, const struct reported_port *reported)
{
	const struct reported_goal *port = &reported->goal;
	uint32_t cnp_dscp = reported->managed.number[ITEM_CNP_DSCP];
	unsigned pfc =
		port->values.pfc | (reported->roce.lossy_on_purpose ? 0 : BIT(port->roce.priority));

	if (pfc)
		fputs("nicctl update port --all --pause-type pfc --rx-pause enable --tx-pause "
		      "enable\n",
		      out);
	fprintf(out, "nicctl update qos --classification-type %s\n",
		port->trusts_dscp ? "dscp" : "pcp");
	for_each_app(e, &port->values.app) {
		if (e->selector == SELECTOR_DSCP && port->trusts_dscp)
			fprintf(out, "nicctl update qos dscp-to-priority --dscp %u --priority %u\n",
				e->protocol, e->priority);
	}
	for_each_priority(p) {
		if (pfc & BIT(p))
			fprintf(out, "nicctl update qos pfc --priority %u --no-drop enable\n", p);
	}
	print_scheduling(out, port, reported_goal_priority(port, (uint8_t)cnp_dscp));
	fprintf(out, "nicctl update qos dscp-to-purpose --dscp %u --purpose rdma-ack\n", cnp_dscp);
}

static void print_dcqcn(FILE *out, const struct reported_port *port)
{
	const char *device = port->roce.rdma_device;

	if (*device && !device[strspn(device, PLAIN_CHARACTERS)])
		fprintf(out, "nicctl update dcqcn -r %s -i 1 --cnp-dscp %u\n", device,
			port->managed.number[ITEM_CNP_DSCP]);
}

static bool is_pollara(const struct reported_port *port)
{
	return strcmp(port->driver, DRIVER) == 0 && port->managed.has & ITEM_BIT(ITEM_CNP_DSCP);
}

/* Without an option that names a port, nicctl sets all of them alike. */
enum status export_nicctl(FILE *out, const struct export_request *request)
{
	const struct reported_port *first = NULL;

	for_each_port(port, request->ports) {
		if (!is_pollara(port))
			continue;
		first = first ? first : port;
		if (!roce_same_place(first->roce.place, port->roce.place))
			return cli_fail(STATUS_FAILED,
					"%s and %s have RoCE in different places; name the ports",
					first->name, port->name);
	}
	if (!first)
		return cli_fail(STATUS_FAILED, "no settled port has the driver " DRIVER
					       " and a profile or a 'roce' section");
	fputs("#!/bin/sh\n", out);
	print_caution(out, '#', "a Pollara NIC");
	fputs("# The syntax varies by release, and the lines apply to all of the host's cards.\n",
	      out);
	print_qos(out, first);
	fputs("# Add AMD's DCQCN parameters for your fabric to the following lines.\n", out);
	for_each_port(port, request->ports) {
		if (is_pollara(port))
			print_dcqcn(out, port);
	}
	return STATUS_DONE;
}
