/* NVIDIA Cumulus Linux 5, through NVUE. Each profile is called "dcbxd". */
#include "core/model/ets.h"
#include "tools/export/switch/switch.h"

#define MTU 9216

static void attach(FILE *out, const struct switch_port *port, const char *kind)
{
	fprintf(out, "nv set interface %s qos %s profile dcbxd\n", port->name, kind);
}

static void print_mapping(FILE *out, const struct switch_port *port)
{
	const struct reported_goal *host = port->host;

	fprintf(out, "nv set qos mapping dcbxd trust %s\n", host->trusts_dscp ? "l3" : "l2");
	for_each_app(e, &host->values.app) {
		if (host->trusts_dscp && e->selector == SELECTOR_DSCP)
			fprintf(out, "nv set qos mapping dcbxd dscp %u switch-priority %u\n",
				e->protocol, e->priority);
	}
	for_each_priority(p) {
		if (!host->trusts_dscp)
			fprintf(out, "nv set qos mapping dcbxd pcp %u switch-priority %u\n", p, p);
	}
	attach(out, port, "mapping");
}

static void print_pfc(FILE *out, const struct switch_port *port)
{
	fputs("# The pools apply to the whole switch. Leave them out if it has 'qos roce'.\n"
	      "nv set qos traffic-pool default-lossy memory-percent 50\n"
	      "nv set qos traffic-pool default-lossless memory-percent 50\n",
	      out);
	fprintf(out, "nv set qos pfc dcbxd switch-priority %s\n",
		comma_list(port->host->values.pfc).s);
	attach(out, port, "pfc");
}

static void print_scheduler(FILE *out, const struct switch_port *port)
{
	fputs("# The queue mapping applies to the whole switch.\n", out);
	for_each_priority(p)
		fprintf(out,
			"nv set qos egress-queue-mapping default-global switch-priority %u "
			"traffic-class %u\n",
			p, port->queues.prio_tc[p]);
	for_each_class(q) {
		struct text queue =
			text_of("nv set qos egress-scheduler dcbxd traffic-class %u", q);

		if (port->used & BIT(q))
			fprintf(out, "%s mode %s\n", queue.s,
				port->queues.tc_tsa[q] == TSA_STRICT ? "strict" : "dwrr");
		if (port->queues.tc_bw[q])
			fprintf(out, "%s bw-percent %u\n", queue.s, port->queues.tc_bw[q]);
	}
	attach(out, port, "egress-scheduler");
}

static void print_ecn(FILE *out, const struct switch_port *port)
{
	struct text queue =
		text_of("nv set qos congestion-control dcbxd traffic-class %u", port->roce_queue);

	fprintf(out, "%s ecn enable\n", queue.s);
	fprintf(out, "%s min-threshold %u\n", queue.s, ECN_MIN_KB * 1000);
	fprintf(out, "%s max-threshold %u\n", queue.s, ECN_MAX_KB * 1000);
	attach(out, port, "congestion-control");
}

static bool has_usual_entries(const struct reported_goal *host)
{
	for_each_app(e, &host->values.app) {
		if (e->selector == SELECTOR_DSCP && e->priority != e->protocol / 8)
			return false;
	}
	return host->trusts_dscp;
}

/* "qos roce" has RoCE on priority 3 with ECN and half of the link, and priority 6 strict. */
static bool fits_roce_mode(const struct switch_port *port)
{
	static const struct ets_tables usual = { .prio_tc = { [3] = 3, [6] = 6 },
						 .tc_bw = { [0] = 50, [3] = 50 },
						 .tc_tsa = { [0] = TSA_ETS, [3] = TSA_ETS } };
	const struct reported_goal *host = port->host;

	return host->roce.priority == 3 && !(host->values.pfc & ~BIT(3)) && host->ecn &&
	       has_usual_entries(host) &&
	       (!port->schedules || ets_equivalent(&host->values.ets, &usual));
}

static void print_profiles(FILE *out, const struct switch_port *port)
{
	print_mapping(out, port);
	if (port->host->values.pfc)
		print_pfc(out, port);
	if (port->schedules)
		print_scheduler(out, port);
	if (port->host->ecn)
		print_ecn(out, port);
}

static void print_port(FILE *out, const struct switch_port *port)
{
	static const char *const tlvs[] = { "pfc", "ets-config", "ets-recomm" };

	if (fits_roce_mode(port))
		fprintf(out, "# This applies to the whole switch.\nnv set qos roce mode %s\n",
			port->host->values.pfc ? "lossless" : "lossy");
	else
		print_profiles(out, port);
	if (port->host->values.pfc)
		fprintf(out, "nv set interface %s qos pfc-watchdog state enable\n", port->name);
	if (port->jumbo)
		fprintf(out, "nv set interface %s link mtu %u\n", port->name, MTU);
	fputs("# From release 5.15, write 'enabled' in place of 'on' and 'enable'.\n", out);
	for (size_t i = 0; i < COUNT_OF(tlvs); i++)
		fprintf(out, "nv set interface %s lldp dcbx-%s-tlv on\n", port->name, tlvs[i]);
	fputs("# Then read 'nv config diff', and run 'nv config apply'.\n", out);
}

enum status export_cumulus(FILE *out, const struct export_request *request)
{
	return export_switch(out, request->ports,
			     &(struct vendor){ "Cumulus Linux", '#', "swp", false, print_port });
}
