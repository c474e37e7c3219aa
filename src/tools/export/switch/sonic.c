/*
 * SONiC: a fragment of config_db.json for one switch. A traffic class is a priority. JSON has no
 * comments, so the cautions go to standard error.
 */
#include "tools/export/switch/switch.h"

#define NAME "DCBXD"
#define MTU "9216"
#define WATCHDOG_MS "200"

static json_t *entry(json_t *db, const char *table, const char *key)
{
	if (!member(db, table))
		put(db, table, json_object());
	if (!member(member(db, table), key))
		put(member(db, table), key, json_object());
	return member(member(db, table), key);
}

/* The database has only strings. */
static void put_number_at(json_t *map, unsigned key, unsigned value)
{
	put(map, text_of("%u", key).s, json_sprintf("%u", value));
}

static void add_maps(json_t *db, const struct switch_port *port)
{
	const struct reported_goal *host = port->host;

	for (uint8_t dscp = 0; host->trusts_dscp && dscp < DSCP_COUNT; dscp++)
		put_number_at(entry(db, "DSCP_TO_TC_MAP", NAME), dscp,
			      reported_goal_priority(host, dscp));
	for_each_priority(p) {
		if (!host->trusts_dscp)
			put_number_at(entry(db, "DOT1P_TO_TC_MAP", NAME), p, p);
		put_number_at(entry(db, "TC_TO_QUEUE_MAP", NAME), p, port->queues.prio_tc[p]);
		put_number_at(entry(db, "TC_TO_PRIORITY_GROUP_MAP", NAME), p,
			      host->values.pfc & BIT(p) ? p : 0);
		put_number_at(entry(db, "MAP_PFC_PRIORITY_TO_QUEUE", NAME), p,
			      port->queues.prio_tc[p]);
	}
	json_object_update_new(entry(db, "PORT_QOS_MAP", port->name),
			       json_pack("{ss ss ss ss ss ss}",
					 host->trusts_dscp ? "dscp_to_tc_map" : "dot1p_to_tc_map",
					 NAME, "tc_to_queue_map", NAME, "tc_to_pg_map", NAME,
					 "pfc_to_queue_map", NAME, "pfc_enable",
					 comma_list(host->values.pfc).s, "pfcwd_sw_enable",
					 comma_list(host->values.pfc).s));
}

static json_t *queue(json_t *db, const struct switch_port *port, unsigned number)
{
	return entry(db, "QUEUE", text_of("%s|%u", port->name, number).s);
}

static void add_scheduler(json_t *db, const struct switch_port *port, uint8_t q)
{
	struct text name = text_of(NAME ".%u", q);
	json_t *scheduler = entry(db, "SCHEDULER", name.s);
	bool strict = port->queues.tc_tsa[q] == TSA_STRICT;

	put(scheduler, "type", json_string(strict ? "STRICT" : "DWRR"));
	if (!strict)
		put(scheduler, "weight",
		    json_sprintf("%u", (unsigned)larger(port->queues.tc_bw[q], 1)));
	put(queue(db, port, q), "scheduler", json_string(name.s));
}

static void add_ecn(json_t *db, const struct switch_port *port)
{
	json_object_update_new(
		entry(db, "WRED_PROFILE", NAME),
		json_pack("{ss ss so so ss}", "ecn", "ecn_all", "wred_green_enable", "true",
			  "green_min_threshold", json_sprintf("%u", ECN_MIN_KB * 1000),
			  "green_max_threshold", json_sprintf("%u", ECN_MAX_KB * 1000),
			  "green_drop_probability", "5"));
	put(queue(db, port, port->roce_queue), "wred_profile", json_string(NAME));
}

static void add_port(json_t *db, const struct switch_port *port)
{
	if (strncmp(port->name, "Ethernet", strlen("Ethernet")) != 0)
		cli_fail(STATUS_DONE,
			 "warning: replace %s with the name that SONiC has for that port",
			 port->name);
	add_maps(db, port);
	for_each_class(q) {
		if (port->schedules && port->used & BIT(q))
			add_scheduler(db, port, q);
	}
	if (port->host->ecn)
		add_ecn(db, port);
	if (port->jumbo)
		put(entry(db, "PORT", port->name), "mtu", json_string(MTU));
	if (!port->host->values.pfc)
		return;
	put(entry(db, "PFC_WD", "GLOBAL"), "POLL_INTERVAL", json_string(WATCHDOG_MS));
	json_object_update_new(entry(db, "PFC_WD", port->name),
			       json_pack("{ss ss ss}", "action", "drop", "detection_time",
					 WATCHDOG_MS, "restoration_time", WATCHDOG_MS));
}

/* SONiC sends a port's alias as its ID, and may have the name in the description. */
static void export_port(json_t *db, const struct reported_port *reported)
{
	struct reported_port named = *reported;
	struct switch_port port;

	if (strncmp(named.neighbor.port_description, "Ethernet", strlen("Ethernet")) == 0 &&
	    !strchr(named.neighbor.port_description, ' '))
		named.neighbor.port_id = named.neighbor.port_description;
	port = switch_port_of(&named, false);
	add_port(db, &port);
}

enum status export_sonic(FILE *out, const struct export_request *request)
{
	const struct reported_port *first = NULL;
	json_t *db;

	for_each_port(port, request->ports) {
		if (!port->plain && first &&
		    strcmp(port->neighbor.chassis_id, first->neighbor.chassis_id) != 0)
			return cli_fail(
				STATUS_FAILED,
				"%s and %s face different switches, and the fragment is for one; "
				"name its ports",
				first->name, port->name);
		first = first || port->plain ? first : port;
	}
	if (switch_ports_agree(request->ports) != STATUS_DONE)
		return STATUS_FAILED;
	db = json_object();
	for_each_port(port, request->ports) {
		if (!port->plain)
			export_port(db, port);
	}
	json_dumpf(db, out, JSON_INDENT(2));
	fputc('\n', out);
	json_decref(db);
	return cli_fail(
		STATUS_DONE,
		"note: review this before 'config load': it was not tried on SONiC. It leaves "
		"out the buffer tables, which depend on the ASIC, and each lossless priority "
		"needs a BUFFER_PG entry. The ECN thresholds are only a start.");
}
