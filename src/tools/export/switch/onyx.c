/* NVIDIA Onyx, formerly MLNX-OS, in configuration mode. */
#include "core/model/ets.h"
#include "tools/export/switch/switch.h"

#define MTU 9216

/* The port that Onyx shows as Eth1/1 is "ethernet 1/1" in a command. */
static struct text interface_of(const struct switch_port *port)
{
	bool shown = strncasecmp(port->name, "Eth", strlen("Eth")) == 0;

	return text_of("interface ethernet %s",
		       port->name + (shown ? strcspn(port->name, "0123456789") : 0));
}

static void print_pfc(FILE *out, const struct switch_port *port, const char *interface)
{
	struct text lossless = { 0 };

	fputs("# The lossless priorities and their pool apply to the whole switch.\n"
	      "dcb priority-flow-control enable force\n",
	      out);
	for_each_priority(p) {
		if (!(port->host->values.pfc & BIT(p)))
			continue;
		fprintf(out, "dcb priority-flow-control priority %u enable\n", p);
		text_add(&lossless, " %u", p);
	}
	fprintf(out, "traffic pool roce type lossless\ntraffic pool roce map switch-priority%s\n",
		lossless.s);
	fprintf(out, "%s dcb priority-flow-control mode on force\n", interface);
	fputs("# This sets no PFC watchdog. Turn one on if your release has it.\n", out);
}

static void print_scheduler(FILE *out, const struct switch_port *port, const char *interface)
{
	for_each_priority(p) {
		if (port->queues.prio_tc[p] != p)
			fprintf(out, "%s traffic-class %u bind switch-priority %u\n", interface,
				port->queues.prio_tc[p], p);
	}
	for_each_class(q) {
		if (port->used & BIT(q))
			fprintf(out, "%s traffic-class %u dcb ets %s\n", interface, q,
				port->queues.tc_tsa[q] == TSA_STRICT
					? "strict"
					: text_of("wrr %u", port->queues.tc_bw[q]).s);
	}
}

static void print_port(FILE *out, const struct switch_port *port)
{
	const struct reported_goal *host = port->host;
	struct text interface = interface_of(port);

	if (host->values.pfc)
		print_pfc(out, port, interface.s);
	fprintf(out, "%s qos trust %s\n", interface.s, host->trusts_dscp ? "L3" : "L2");
	for_each_app(e, &host->values.app) {
		if (host->trusts_dscp && e->selector == SELECTOR_DSCP)
			fprintf(out, "%s qos map dscp %u to switch-priority %u\n", interface.s,
				e->protocol, e->priority);
	}
	if (port->schedules)
		print_scheduler(out, port, interface.s);
	if (host->ecn)
		fprintf(out,
			"%s traffic-class %u congestion-control ecn minimum-absolute %u "
			"maximum-absolute %u\n",
			interface.s, port->roce_queue, ECN_MIN_KB, ECN_MAX_KB);
	if (port->jumbo)
		fprintf(out, "%s mtu %u force\n", interface.s, MTU);
}

enum status export_onyx(FILE *out, const struct export_request *request)
{
	return export_switch(out, request->ports,
			     &(struct vendor){ "Onyx", '#', "Eth", false, print_port });
}
