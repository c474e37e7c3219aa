/* A script that does to a host without the agent what the agent does here. `import` reads it. */
#include "tools/export/export.h"

#define GBIT 1000

struct script {
	FILE *out;
	const struct reported_port *port;
	struct text name; /* quoted for the shell */
};

static bool manages(const struct script *script, enum nic_item item)
{
	return script->port->managed.has & ITEM_BIT(item);
}

static void print_link(const struct script *script)
{
	const uint32_t *number = script->port->managed.number;
	uint32_t pause = script->port->goal.pause;

	if (manages(script, ITEM_MTU))
		fprintf(script->out, "ip link set dev %s mtu %u\n", script->name.s,
			number[ITEM_MTU]);
	if (pause != UNSET)
		fprintf(script->out, "ethtool -A %s rx %s tx %s\n", script->name.s,
			pause & PAUSE_RX ? "on" : "off", pause & PAUSE_TX ? "on" : "off");
	if (manages(script, ITEM_STORM_GUARD))
		fprintf(script->out, "ethtool --set-tunable %s pfc-prevention-tout %u\n",
			script->name.s, number[ITEM_STORM_GUARD]);
}

/* These only tell a peer where RoCE is, and the rest of the script implies them. */
static bool names_roce(const struct reported_port *port, struct app_entry entry)
{
	return port->roce.managed && entry.priority == port->goal.roce.priority &&
	       ((entry.selector == SELECTOR_UDP && entry.protocol == ROCE_V2_PORT) ||
		(entry.selector == SELECTOR_ETHERTYPE && entry.protocol == ROCE_V1_ETHERTYPE));
}

static void print_other_entry(const struct script *script, struct app_entry entry)
{
	static const char *const tables[] = { [SELECTOR_ETHERTYPE] = "ethtype",
					      [SELECTOR_TCP] = "stream-port",
					      [SELECTOR_UDP] = "dgram-port",
					      [SELECTOR_PORT] = "port" };
	bool ethertype = entry.selector == SELECTOR_ETHERTYPE;

	fprintf(script->out, "dcb app replace dev %s ", script->name.s);
	if (ethertype && entry.protocol == 0)
		fprintf(script->out, "default-prio ");
	else
		fprintf(script->out,
			ethertype ? "%s-prio 0x%04x:" : "%s-prio %u:", tables[entry.selector],
			entry.protocol);
	fprintf(script->out, "%u  # mlx5 refuses this kind\n", entry.priority);
}

static void print_entries(const struct script *script)
{
	const struct reported_port *port = script->port;

	if (port->goal.trusts_dscp || port->roce.managed)
		fprintf(script->out, "mlnx_qos -i %s --trust %s\n", script->name.s,
			port->goal.trusts_dscp ? "dscp" : "pcp");
	for_each_app(e, &port->goal.values.app) {
		if (e->selector == SELECTOR_DSCP && port->goal.trusts_dscp)
			fprintf(script->out, "mlnx_qos -i %s --dscp2prio set,%u,%u\n",
				script->name.s, e->protocol, e->priority);
		else if (e->selector != SELECTOR_DSCP && app_entry_valid(*e) &&
			 !names_roce(port, *e))
			print_other_entry(script, *e);
	}
}

static void add_cell(struct text *row, unsigned value)
{
	text_separate(row, ",");
	text_add(row, "%u", value);
}

static void print_classes(const struct script *script)
{
	const struct ets_tables *ets = &script->port->goal.values.ets;
	struct text map = { 0 };
	struct text algorithms = { 0 };
	struct text shares = { 0 };

	for_each_class(i) {
		add_cell(&map, ets->prio_tc[i]);
		add_cell(&shares, ets->tc_tsa[i] == TSA_ETS ? ets->tc_bw[i] : 0);
		text_separate(&algorithms, ",");
		text_add(&algorithms, ets->tc_tsa[i] == TSA_ETS ? "ets" : "strict");
	}
	fprintf(script->out, "mlnx_qos -i %s --prio_tc %s --tcbw %s \\\n    --tsa %s\n",
		script->name.s, map.s, shares.s, algorithms.s);
}

static void print_rates(const struct script *script)
{
	const uint32_t *mbit = script->port->goal.rates.mbit;
	struct text gbit = { 0 };

	for_each_class(tc) {
		add_cell(&gbit, (mbit[tc] + GBIT - 1) / GBIT);
		if (mbit[tc] % GBIT)
			fprintf(script->out,
				"# Class %u's %s is rounded up, as mlnx_qos takes whole Gbit/s.\n",
				tc, describe_rate(mbit[tc]).s);
	}
	fprintf(script->out, "mlnx_qos -i %s --ratelimit %s\n", script->name.s, gbit.s);
}

/* In one call, since in some versions either flag clears the other's value. */
static void print_pfc(const struct script *script)
{
	const struct reported_port *port = script->port;
	struct text flags = { 0 };

	for_each_priority(p)
		add_cell(&flags, port->goal.values.pfc >> p & 1);
	if (manages(script, ITEM_CABLE))
		text_add(&flags, " --cable_len %u", port->managed.number[ITEM_CABLE]);
	fprintf(script->out, "mlnx_qos -i %s --pfc %s\n", script->name.s, flags.s);
}

/* In two calls, since with NVIDIA's own driver mlnx_qos ignores the map beside the sizes. */
static void print_buffers(const struct script *script)
{
	const struct buffers *buffers = &script->port->managed.buffers;
	struct text map = { 0 };
	struct text sizes = { 0 };

	for_each_priority(i) {
		add_cell(&map, buffers->of_priority[i]);
		add_cell(&sizes, buffers->size[i]);
	}
	fprintf(script->out, "mlnx_qos -i %s --buffer_size %s\nmlnx_qos -i %s --prio2buffer %s\n",
		script->name.s, sizes.s, script->name.s, map.s);
}

static void print_knobs(const struct script *script)
{
	const struct reported_port *port = script->port;
	const struct knob_folder *ecn = driver_for("mlx5_core")->folders;
	bool first = true;

	for_each_knob(knob, ecn) {
		uint32_t number = port->managed.number[knob->item];
		struct text path =
			driver_expand(ecn->path, (struct driver_names){ script->name.s, "" });

		if (!manages(script, knob->item))
			continue;
		if (first)
			fputs("# The ecn folder comes with NVIDIA's own driver.\n", script->out);
		first = false;
		text_add(&path, "/%s", knob->file);
		if (knob->per_priority) {
			text_add(&path, "/%u", port->goal.roce.priority);
			number = number >> port->goal.roce.priority & 1;
		}
		fprintf(script->out, "echo %u > %s\n", number, path.s);
	}
}

/* The RDMA device is looked up by the port, as another host may number its own otherwise. */
static void print_roce(const struct script *script)
{
	const struct reported_port *port = script->port;
	const uint32_t *number = port->managed.number;
	FILE *out = script->out;

	fprintf(out, "device=$(ls /sys/class/net/%s/device/infiniband)\n", script->name.s);
	fprintf(out, "cma_roce_mode -d \"$device\" -m %u\n", number[ITEM_ROCE_MODE]);
	fprintf(out, "cma_roce_tos -d \"$device\" -t %u\n", number[ITEM_TOS]);
	if (manages(script, ITEM_FORCED_CLASS))
		fprintf(out, "echo %u > /sys/class/infiniband/\"$device\"/tc/1/traffic_class\n",
			number[ITEM_FORCED_CLASS]);
	if (manages(script, ITEM_VLAN_MAP))
		fprintf(out, "# Give each of its VLAN devices 'egress-qos-map %u:%u' too.\n",
			roce_vlan_map_key(port->goal.roce, port->goal.trusts_dscp),
			port->goal.roce.priority);
}

static void print_port(FILE *out, const struct reported_port *port)
{
	struct script script = { out, port, text_quoted(port->name) };

	fputc('\n', out);
	print_link(&script);
	print_entries(&script);
	if (port->goal.values.has[FEATURE_ETS])
		print_classes(&script);
	if (manages(&script, ITEM_RATES))
		print_rates(&script);
	if (port->goal.values.has[FEATURE_PFC])
		print_pfc(&script);
	if (manages(&script, ITEM_BUFFERS))
		print_buffers(&script);
	print_knobs(&script);
	if (manages(&script, ITEM_TOS))
		print_roce(&script);
}

enum status export_mlnx_qos(FILE *out, const struct export_request *request)
{
	fputs("#!/bin/sh\n", out);
	print_caution(out, '#', "a ConnectX NIC");
	for_each_port(reported, request->ports) {
		/* A name with a backslash is our escaped form, and not the real name. */
		if (strchr(reported->name, '\\'))
			return cli_fail(STATUS_FAILED,
					"a script cannot name the port '%s'; rename it",
					reported->name);
		print_port(out, reported);
	}
	return STATUS_DONE;
}
