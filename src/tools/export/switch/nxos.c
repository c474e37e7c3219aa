/* Cisco Nexus 9000, with eight queues. A class is a QoS group, and the queue of the same number. */
#include "core/model/ets.h"
#include "tools/export/switch/switch.h"

#define MTU 9216

static struct text queue_name(const char *prefix, uint8_t queue)
{
	return queue ? text_of("%s%u", prefix, queue) : text_of("%s-default", prefix);
}

static bool goes_to(const struct switch_port *port, unsigned dscp, uint8_t queue)
{
	return dscp < DSCP_COUNT &&
	       port->queues.prio_tc[reported_goal_priority(port->host, (uint8_t)dscp)] == queue;
}

/* NX-OS has no default map, so every DSCP is listed. Empty if nothing maps to the queue. */
static struct text match_of(const struct switch_port *port, uint8_t queue)
{
	struct text list = { 0 };

	if (!port->host->trusts_dscp)
		return comma_list(ets_priorities_in(&port->queues, queue));
	for (unsigned dscp = 0; dscp < DSCP_COUNT; dscp++) {
		unsigned first = dscp;

		if (!goes_to(port, dscp, queue))
			continue;
		while (goes_to(port, dscp + 1, queue))
			dscp++;
		text_separate(&list, ",");
		text_add(&list, first == dscp ? "%u" : "%u-%u", first, dscp);
	}
	return list;
}

static void print_classification(FILE *out, const struct switch_port *port)
{
	for (uint8_t q = 1; q < CLASS_COUNT; q++) {
		if (match_of(port, q).len)
			fprintf(out, "class-map type qos match-any DCBXD-Q%u\n  match %s %s\n", q,
				port->host->trusts_dscp ? "dscp" : "cos", match_of(port, q).s);
	}
	fputs("policy-map type qos DCBXD-IN\n", out);
	for (uint8_t q = 1; q < CLASS_COUNT; q++) {
		if (match_of(port, q).len)
			fprintf(out, "  class DCBXD-Q%u\n    set qos-group %u\n", q, q);
	}
	fputs("  class class-default\n    set qos-group 0\n", out);
}

static void print_lossless(FILE *out, const struct switch_port *port)
{
	fputs("policy-map type network-qos DCBXD-NQ\n", out);
	for_each_class(q) {
		unsigned lossless = ets_priorities_in(&port->queues, q) & port->host->values.pfc;

		if (!(port->used & BIT(q)))
			continue;
		fprintf(out, "  class type network-qos %s\n    mtu %u\n",
			queue_name("c-8q-nq", q).s, port->jumbo ? MTU : port->host->mtu);
		if (lossless)
			fprintf(out, "    pause pfc-cos %s\n", comma_list(lossless).s);
	}
}

static void print_queuing(FILE *out, const struct switch_port *port)
{
	unsigned level = 0;

	fputs("policy-map type queuing DCBXD-OUT\n", out);
	for (uint8_t q = CLASS_COUNT; q-- > 0;) {
		fprintf(out, "  class type queuing %s\n", queue_name("c-out-8q-q", q).s);
		if (port->used & BIT(q) && port->queues.tc_tsa[q] == TSA_STRICT)
			fprintf(out, "    priority level %u\n", ++level);
		else
			fprintf(out, "    bandwidth remaining percent %u\n", port->queues.tc_bw[q]);
		if (port->host->ecn && q == port->roce_queue)
			fprintf(out,
				"    random-detect minimum-threshold %u kbytes maximum-threshold "
				"%u "
				"kbytes drop-probability 7 weight 0 ecn\n",
				ECN_MIN_KB, ECN_MAX_KB);
	}
}

static void print_port(FILE *out, const struct switch_port *port)
{
	fputs("feature lldp\n", out);
	print_classification(out, port);
	print_lossless(out, port);
	if (port->schedules)
		print_queuing(out, port);
	else
		fputs("! The host has no ETS shares, so queuing and ECN are left as they are.\n",
		      out);
	fputs("! This replaces the network-qos policy of the whole switch.\n"
	      "system qos\n  service-policy type network-qos DCBXD-NQ\n",
	      out);
	if (port->host->values.pfc)
		fputs("priority-flow-control watch-dog-interval on\n", out);
	fprintf(out, "interface %s\n", port->name);
	if (port->jumbo)
		fprintf(out, "  mtu %u\n", MTU);
	/* Without send-tlv, "mode on" stops advertising PFC. */
	fputs(port->host->values.pfc ? "  priority-flow-control mode on send-tlv\n"
				       "  priority-flow-control watch-dog-interval on\n"
				     : "  priority-flow-control mode off\n",
	      out);
	fputs("  service-policy type qos input DCBXD-IN\n", out);
	if (port->schedules)
		fputs("  service-policy type queuing output DCBXD-OUT\n", out);
}

enum status export_nxos(FILE *out, const struct export_request *request)
{
	return export_switch(out, request->ports,
			     &(struct vendor){ "NX-OS", '!', "Eth", true, print_port });
}
