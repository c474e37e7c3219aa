#include "tools/export/switch/switch.h"

#include <regex.h>
#include <stdlib.h>

#include "core/model/ets.h"

#define STANDARD_MTU 1500
/* The least of what the vendors' lines set. */
#define JUMBO_MTU 9214
/* No blank, list or range: the peer chose this text, and it is pasted into a privileged shell. */
#define PORT_NAME "^[A-Za-z]{1,24}-?[0-9]{1,4}([/:.s][0-9]{1,4}){0,3}$"

struct text comma_list(unsigned mask)
{
	struct text list = { 0 };

	for_each_priority(p) {
		if (mask & BIT(p)) {
			text_separate(&list, ",");
			text_add(&list, "%u", p);
		}
	}
	return list;
}

/* Some agents send an address as the ID, and the name as the description. */
static const char *port_name_of(const struct reported_neighbor *peer)
{
	const char *const texts[] = { peer->port_id, peer->port_description };
	const char *name = NULL;
	regex_t plain;

	if (regcomp(&plain, PORT_NAME, REG_EXTENDED | REG_NOSUB) != 0)
		abort();
	for (size_t i = 0; !name && i < COUNT_OF(texts); i++) {
		if (regexec(&plain, texts[i], 0, NULL, 0) == 0)
			name = texts[i];
	}
	regfree(&plain);
	return name;
}

static void print_whereabouts(FILE *out, const struct vendor *vendor, const char *host,
			      const struct reported_neighbor *peer, const char *name)
{
	const char *system = peer->system_name;
	bool plain = *system && !system[strspn(system, PLAIN_CHARACTERS)];

	fprintf(out, "\n%c For the port that faces %s%s%.64s.\n", vendor->comment,
		host[strspn(host, PLAIN_CHARACTERS)] ? "this host" : host, plain ? ", on " : "",
		plain ? system : "");
	if (!name)
		fprintf(out, "%c %s. Replace " PLACEHOLDER " with the switch port's name.\n",
			vendor->comment,
			peer->present ? "The peer sends no plain name for its port"
				      : "No peer names its port");
	else if (strncasecmp(name, vendor->port_prefix, strlen(vendor->port_prefix)) != 0)
		fprintf(out, "%c %s is not how %s names a port. Is this the right format?\n",
			vendor->comment, name, vendor->system);
}

/* Switches have priority n on queue n, so a class takes the number of a priority in it. */
static uint8_t usual_queue(const struct reported_goal *host, unsigned members)
{
	unsigned lossless = members & host->values.pfc;

	return lowest_bit(lossless && !(members & BIT(0)) ? lossless : members);
}

static void assign(struct switch_port *port, const struct ets_tables *ets, uint8_t tc,
		   uint8_t queue)
{
	if (port->used & BIT(queue))
		queue = lowest_bit(~port->used);
	port->used |= BIT(queue);
	port->queues.tc_tsa[queue] = ets->tc_tsa[tc];
	port->queues.tc_bw[queue] = ets->tc_bw[tc];
	for_each_priority(p) {
		if (ets->prio_tc[p] == tc)
			port->queues.prio_tc[p] = queue;
	}
}

static void assign_queues(struct switch_port *port, bool strict_on_top)
{
	const struct reported_goal *host = port->host;
	struct ets_tables ets = host->values.ets;
	uint8_t top = CLASS_COUNT - 1;
	unsigned left;

	ets_drop_unused(&ets);
	port->schedules = host->values.has[FEATURE_ETS] && ets_sharing_classes(&ets);
	for_each_priority(p)
		ets.prio_tc[p] = port->schedules	     ? ets.prio_tc[p]
				 : host->values.pfc & BIT(p) ? p
							     : 0;
	left = ets_used_classes(&ets);
	for (uint8_t tc = CLASS_COUNT; port->schedules && strict_on_top && tc-- > 0;) {
		if (left & BIT(tc) && ets.tc_tsa[tc] == TSA_STRICT) {
			assign(port, &ets, tc, top--);
			left &= ~BIT(tc);
		}
	}
	for_each_class(tc) {
		if (left & BIT(tc))
			assign(port, &ets, tc, usual_queue(host, ets_priorities_in(&ets, tc)));
	}
	port->roce_queue = port->queues.prio_tc[host->roce.priority];
}

struct switch_port switch_port_of(const struct reported_port *reported, bool strict_on_top)
{
	const char *name = port_name_of(&reported->neighbor);
	struct switch_port port = { &reported->goal, name ? name : PLACEHOLDER,
				    .jumbo = reported->goal.mtu > STANDARD_MTU };

	assign_queues(&port, strict_on_top);
	return port;
}

static void export_port(FILE *out, const struct reported_port *reported,
			const struct vendor *vendor)
{
	const struct reported_neighbor *peer = &reported->neighbor;
	const struct reported_goal *host = &reported->goal;
	struct switch_port port = switch_port_of(reported, vendor->strict_on_top);

	print_whereabouts(out, vendor, reported->name, peer, port_name_of(peer));
	if (!host->values.pfc)
		fprintf(out, "%c No priority is lossless on the host.\n", vendor->comment);
	if (host->mtu > JUMBO_MTU)
		fprintf(out,
			"%c WARNING: the host's MTU of %u may be more than the switch takes.\n",
			vendor->comment, host->mtu);
	if (host->ecn)
		fprintf(out,
			"%c The ECN thresholds are only a start: tune them to the switch's "
			"buffers.\n",
			vendor->comment);
	vendor->print(out, &port);
}

/* Many lines hold for the whole switch, so the second port's would undo the first's. */
static bool clash(const struct reported_port *first, const struct reported_port *second)
{
	const struct reported_goal *a = &first->goal;
	const struct reported_goal *b = &second->goal;

	if (first->plain || second->plain || !*first->neighbor.chassis_id ||
	    strcmp(first->neighbor.chassis_id, second->neighbor.chassis_id) != 0)
		return false;
	return !values_equal(&a->values, &b->values) || a->trusts_dscp != b->trusts_dscp ||
	       a->ecn != b->ecn || a->mtu != b->mtu || a->roce.priority != b->roce.priority;
}

enum status switch_ports_agree(const struct reported_ports *ports)
{
	bool any = false;

	for (size_t i = 0; i < ports->count; i++) {
		any |= !ports->list[i].plain;
		for (size_t j = 0; j < i; j++) {
			if (clash(&ports->list[j], &ports->list[i]))
				return cli_fail(STATUS_FAILED,
						"%s and %s face one switch and differ, but many of "
						"its settings apply to all ports; name one",
						ports->list[j].name, ports->list[i].name);
		}
	}
	return any ? STATUS_DONE
		   : cli_fail(STATUS_FAILED,
			      "a port with 'dcbx = false' needs nothing of the switch");
}

enum status export_switch(FILE *out, const struct reported_ports *ports,
			  const struct vendor *vendor)
{
	if (switch_ports_agree(ports) != STATUS_DONE)
		return STATUS_FAILED;
	print_caution(out, vendor->comment, vendor->system);
	for_each_port(port, ports) {
		if (!port->plain)
			export_port(out, port, vendor);
	}
	return STATUS_DONE;
}
