/*
 * Arista EOS. Its queue maps apply to the whole switch and put priority 0 on queue 1. They are left
 * as they are, and the host's shares go to the queues that those maps select.
 */
#include "core/model/ets.h"
#include "tools/export/switch/switch.h"

#define MTU 9214

/* Priorities 0 and 1 are swapped, as in IEEE 802.1Q's own default. */
static unsigned traffic_class(uint8_t priority)
{
	return priority < 2 ? !priority : priority;
}

static void print_maps(FILE *out, const struct switch_port *port)
{
	const struct reported_goal *host = port->host;

	for_each_app(e, &host->values.app) {
		if (host->trusts_dscp && e->selector == SELECTOR_DSCP)
			fprintf(out, "qos map dscp %u to traffic-class %u\n", e->protocol,
				traffic_class(e->priority));
	}
}

/* EOS advertises only what these lines say, whatever its queues do. */
static void print_dcbx(FILE *out, const struct reported_goal *host)
{
	const struct ets_tables *ets = &host->values.ets;

	for_each_priority(p)
		fprintf(out, "dcbx ets qos map cos %u traffic-class %u\n", p, ets->prio_tc[p]);
	for_each_class(tc) {
		if (ets->tc_tsa[tc] == TSA_ETS && ets->tc_bw[tc])
			fprintf(out, "dcbx ets traffic-class %u bandwidth %u\n", tc,
				ets->tc_bw[tc]);
	}
}

static void print_queue(FILE *out, const struct switch_port *port, uint8_t queue)
{
	bool marks = port->host->ecn && queue == port->host->roce.priority;
	bool schedules = port->schedules && port->used & BIT(queue);

	if (schedules || marks)
		fprintf(out, "   uc-tx-queue %u\n", traffic_class(queue));
	if (schedules && port->queues.tc_tsa[queue] == TSA_STRICT)
		fputs("      priority strict\n", out);
	else if (schedules)
		fputs("      no priority\n", out);
	if (schedules && port->queues.tc_bw[queue])
		fprintf(out, "      bandwidth percent %u\n", port->queues.tc_bw[queue]);
	if (marks)
		fprintf(out,
			"      random-detect ecn minimum-threshold %u kbytes maximum-threshold %u "
			"kbytes max-mark-probability 100\n",
			ECN_MIN_KB, ECN_MAX_KB);
}

static void print_port(FILE *out, const struct switch_port *port)
{
	const struct reported_goal *host = port->host;

	fputs("! Maps apply to the whole switch. Each share goes to the queue of one priority in\n"
	      "! its class. Some platforms say tx-queue for uc-tx-queue.\n",
	      out);
	print_maps(out, port);
	if (port->schedules)
		print_dcbx(out, host);
	if (host->values.pfc)
		fputs("priority-flow-control pause watchdog default timeout 0.20\n"
		      "priority-flow-control pause watchdog action drop\n",
		      out);
	fprintf(out, "interface %s\n", port->name);
	if (port->jumbo)
		fprintf(out, "   mtu %u\n", MTU);
	fprintf(out, "   dcbx mode ieee\n   qos trust %s\n", host->trusts_dscp ? "dscp" : "cos");
	if (host->values.pfc)
		fputs("   priority-flow-control on\n", out);
	for_each_priority(p) {
		if (host->values.pfc & BIT(p))
			fprintf(out, "   priority-flow-control priority %u no-drop\n", p);
	}
	for_each_class(q)
		print_queue(out, port, q);
}

enum status export_eos(FILE *out, const struct export_request *request)
{
	return export_switch(out, request->ports,
			     &(struct vendor){ "EOS", '!', "Et", false, print_port });
}
