#include "report/metrics.h"

#include <stdlib.h>

#include "report/reader.h"
#include "util/alloc.h"

struct family;

struct series {
	FILE *out;
	const struct family *family;
	const struct reported_port *port;
	const struct counter_sample *counted;
	const json_t *json; /* for the families that pass a number or a row on as it is */
};

struct family {
	const char *name, *help; /* a name that ends in _total is a counter */
	void (*emit)(const struct series *s);
	const char *path[3]; /* into the port's JSON */
	double scale;
	enum counter counter;
};

/* Our strings are printable ASCII already, which leaves only these two to escape. */
static struct text label(const char *name, const char *value)
{
	struct text text = text_of(",%s=\"", name);

	for (size_t i = 0; value[i] && i < 100; i++)
		text_add(&text, "%s%c", strchr("\\\"", value[i]) ? "\\" : "", value[i]);
	text_add(&text, "\"");
	return text;
}

static struct text index_label(const char *name, long long number)
{
	return text_of(",%s=\"%lld\"", name, number);
}

static void sample(const struct series *s, const char *first, const char *second, double value)
{
	fprintf(s->out, "%s{%s%s%s%s} %.15g\n", s->family->name, label("port", s->port->name).s + 1,
		*s->port->role ? label("role", s->port->role).s : "", first, second, value);
}

static const json_t *at_path(const struct series *s)
{
	const json_t *json = s->json;

	for (size_t i = 0; i < COUNT_OF(s->family->path) && s->family->path[i]; i++)
		json = member(json, s->family->path[i]);
	return json;
}

static void number(const struct series *s)
{
	const json_t *json = at_path(s);

	if (json)
		sample(s, "", "",
		       json_is_array(json) ? (double)json_array_size(json)
					   : json_number_value(json) + json_is_true(json));
}

static void port_info(const struct series *s)
{
	sample(s, label("driver", s->port->driver).s,
	       text_of("%s%s", label("state", s->port->state).s,
		       label("dialect", s->port->dialect).s)
		       .s,
	       1);
}

static void peer_info(const struct series *s)
{
	const struct reported_neighbor *peer = &s->port->neighbor;

	if (peer->present)
		sample(s, label("system_name", peer->system_name).s,
		       label("port_id", peer->port_id).s, 1);
}

static void nic_info(const struct series *s)
{
	const json_t *path = member(s->json, "path");

	if (path)
		sample(s, label("firmware_version", string_of(path, "firmware_version")).s,
		       label("driver_version", string_of(path, "driver_version")).s, 1);
}

static void scaled(const struct series *s)
{
	if (at_path(s))
		sample(s, "", "", json_number_value(at_path(s)) * s->family->scale);
}

static void link_up(const struct series *s)
{
	sample(s, "", "", s->port->link_up);
}

static void pfc_mask(const struct series *s)
{
	sample(s, "", "", reported_running(s->port)->pfc);
}

static void pfc_peer_mask(const struct series *s)
{
	if (s->port->peer.has[FEATURE_PFC])
		sample(s, "", "", s->port->peer.pfc);
}

static void pfc_enabled(const struct series *s)
{
	for_each_priority(p)
		sample(s, index_label("priority", p).s, "",
		       reported_running(s->port)->pfc >> p & 1);
}

static void ets_bandwidth(const struct series *s)
{
	const struct dcb_values *running = reported_running(s->port);

	for_each_class(tc) {
		if (running->has[FEATURE_ETS] && running->ets.tc_tsa[tc] == TSA_ETS)
			sample(s, index_label("class", tc).s, "", running->ets.tc_bw[tc] / 100.0);
	}
}

static void finding_counts(const struct series *s)
{
	sample(s, label("severity", level_name(LEVEL_ERROR)).s, "", (double)s->port->errors);
	sample(s, label("severity", level_name(LEVEL_WARNING)).s, "", (double)s->port->warnings);
}

static void one_finding(const struct series *s, struct reported_finding f)
{
	if (!f.accepted)
		sample(s, label("id", f.id).s, label("severity", level_name(f.severity)).s, 1);
}

static void finding(const struct series *s)
{
	for_each_finding(f, s->port->findings)
		one_finding(s, f);
}

static void chain_link(const struct series *s)
{
	for_each_chain_link(link, s->port)
		sample(s, label("link", link.name).s, label("state", link.state).s, 1);
}

/* A pid would make a new series of every job, so users with one name share theirs. */
static void user_info(const struct series *s)
{
	const json_t *users = member(member(s->json, "use"), "users");
	json_t *seen = json_object();
	const json_t *user;
	size_t i;

	json_array_foreach(users, i, user) {
		struct text labels = text_of("%s%s", label("kind", string_of(user, "kind")).s,
					     label("name", string_of(user, "name")).s);

		if (!member(seen, labels.s))
			sample(s, labels.s, "", 1);
		put(seen, labels.s, json_true());
	}
	json_decref(seen);
}

static void nic_counter(const struct series *s)
{
	const struct counter_sample *counted = s->counted;

	for (unsigned slot = 0; slot < COUNTER_SLOTS; slot++) {
		struct text priority =
			slot < WHOLE_PORT
				? index_label("priority", slot)
				: label("priority", slot == WHOLE_PORT ? "all" : "global");

		if (counted->has[s->family->counter] & BIT(slot))
			sample(s, priority.s, "",
			       (double)counted->value[s->family->counter][slot] * s->family->scale);
	}
}

static void optics_gauge(const struct series *s)
{
	if (at_path(s))
		sample(s, "", "", json_number_value(member(at_path(s), "lowest")));
}

static const struct family families[] = {
	{ "dcbxd_port_info", "The port's driver, state and DCBX dialect.", port_info },
	{ "dcbxd_peer_info", "The neighbour in use.", peer_info },
	{ "dcbxd_link_up", "Whether the link has carrier.", link_up },
	{ "dcbxd_nic_info", "The versions of the NIC's firmware and driver.", nic_info },
	{ "dcbxd_link_speed_bytes",
	  "The link's speed, in bytes a second.",
	  scaled,
	  { "path", "speed_mbit" },
	  125000 },
	{ "dcbxd_link_flaps_total",
	  "Losses of the link that dcbxd's writes did not cause.",
	  number,
	  { "path", "flaps" } },
	{ "dcbxd_pcie_width",
	  "The lanes of the NIC's PCIe link.",
	  number,
	  { "path", "pcie", "width" } },
	{ "dcbxd_pcie_transfers_per_second",
	  "The speed of each lane.",
	  scaled,
	  { "path", "pcie", "gt_per_second" },
	  1e9 },
	{ "dcbxd_rdma_active",
	  "Whether the port has an active RoCE device.",
	  number,
	  { "path", "rdma_active" } },
	{ "dcbxd_rdma_gid",
	  "Whether that device has a RoCEv2 GID for an address.",
	  number,
	  { "path", "has_gid" } },
	{ "dcbxd_rdma_mtu_bytes",
	  "The largest payload of a RoCE packet.",
	  number,
	  { "path", "rdma_mtu" } },
	{ "dcbxd_port_ready", "Whether the port can carry a job.", number, { "ready" } },
	{ "dcbxd_chain_link", "A link of the port's chain of evidence, while it is not proven.",
	  chain_link },
	{ "dcbxd_port_settled",
	  "Whether no write is due and no first offer is awaited.",
	  number,
	  { "settled" } },
	{ "dcbxd_port_in_use",
	  "Whether a job may be using the port.",
	  number,
	  { "use", "in_use" } },
	{ "dcbxd_port_user_info", "A process or a module that uses the port.", user_info },
	{ "dcbxd_change_pending_seconds",
	  "How long a change has been held, or 0.",
	  number,
	  { "pending_s" } },
	{ "dcbxd_mtu_bytes", "The port's MTU.", number, { "mtu" } },
	{ "dcbxd_neighbors", "LLDP neighbours.", number, { "neighbors" } },
	{ "dcbxd_pfc_mask", "The lossless priorities; bit n is priority n.", pfc_mask },
	{ "dcbxd_pfc_peer_mask", "The peer's lossless priorities; bit n is priority n.",
	  pfc_peer_mask },
	{ "dcbxd_pfc_enabled", "Whether the priority is lossless.", pfc_enabled },
	{ "dcbxd_ets_bandwidth_ratio", "The class's share of the link.", ets_bandwidth },
	{ "dcbxd_roce_priority",
	  "The priority that RoCE runs on.",
	  number,
	  { "roce", "priority" } },
	{ "dcbxd_roce_dscp", "The DSCP that RoCE is to carry.", number, { "roce", "dscp" } },
	{ "dcbxd_roce_lossless",
	  "Whether RoCE's priority is lossless.",
	  number,
	  { "roce", "lossless" } },
	{ "dcbxd_roce_lossy_on_purpose",
	  "Whether the policy has RoCE run without PFC.",
	  number,
	  { "roce", "lossy_on_purpose" } },
	{ "dcbxd_roce_pfc_unverified",
	  "Whether PFC belongs to a vendor's tool, and cannot be read.",
	  number,
	  { "roce", "pfc_unverified" } },
	{ "dcbxd_findings", "How many findings there are.", finding_counts },
	{ "dcbxd_finding", "A finding, while it is raised.", finding },
	{ "dcbxd_lldp_frames_received_total",
	  "LLDP frames received, good or bad.",
	  number,
	  { "lldp", "frames_in" } },
	{ "dcbxd_lldp_frames_sent_total", "LLDP frames sent.", number, { "lldp", "frames_out" } },
	{ "dcbxd_lldp_frames_discarded_total",
	  "LLDP frames discarded.",
	  number,
	  { "lldp", "frames_discarded" } },
	{ "dcbxd_lldp_ageouts_total", "Neighbours that aged out.", number, { "lldp", "ageouts" } },
	{ "dcbxd_nic_writes_total", "Writes to the NIC.", number, { "nic", "writes" } },
	{ "dcbxd_nic_write_failures_total", "Writes that failed.", number, { "nic", "failures" } },
	{ "dcbxd_nic_link_bounces_total",
	  "Link bounces that dcbxd's writes caused.",
	  number,
	  { "nic", "bounces" } },
	{ "dcbxd_nic_drifts_total",
	  "Times that something else changed a managed setting.",
	  number,
	  { "nic", "drifts" } },
	{ "dcbxd_nic_resets_total",
	  "Times that the NIC lost its settings.",
	  number,
	  { "nic", "resets" } },
	{ "dcbxd_pauses_received_total", "PFC frames received.", nic_counter, .scale = 1,
	  COUNTER_PAUSES_RECEIVED },
	{ "dcbxd_pauses_sent_total", "PFC frames sent.", nic_counter, .scale = 1,
	  COUNTER_PAUSES_SENT },
	{ "dcbxd_paused_seconds_total", "Time for which the peer paused this port.", nic_counter,
	  .scale = 1e-6, COUNTER_PAUSED_US },
	{ "dcbxd_pausing_seconds_total", "Time for which this port paused the peer.", nic_counter,
	  .scale = 1e-6, COUNTER_PAUSING_US },
	{ "dcbxd_discards_total", "Received frames that the NIC discarded.", nic_counter,
	  .scale = 1, COUNTER_DISCARDS },
	{ "dcbxd_received_bytes_total", "Bytes received.", nic_counter, .scale = 1,
	  COUNTER_BYTES_RECEIVED },
	{ "dcbxd_sent_bytes_total", "Bytes sent.", nic_counter, .scale = 1, COUNTER_BYTES_SENT },
	{ "dcbxd_rdma_received_bytes_total", "RDMA bytes received.", nic_counter, .scale = 1,
	  COUNTER_RDMA_BYTES_RECEIVED },
	{ "dcbxd_rdma_sent_bytes_total", "RDMA bytes sent.", nic_counter, .scale = 1,
	  COUNTER_RDMA_BYTES_SENT },
	{ "dcbxd_pcie_corrected_errors_total", "Corrected errors on the PCIe links up to the root.",
	  nic_counter, .scale = 1, COUNTER_PCIE_CORRECTED },
	{ "dcbxd_pcie_uncorrected_errors_total", "Uncorrected errors on those links.", nic_counter,
	  .scale = 1, COUNTER_PCIE_UNCORRECTED },
	{ "dcbxd_optics_temperature_celsius",
	  "The transceiver's temperature.",
	  optics_gauge,
	  { "path", "optics", "temperature" } },
	{ "dcbxd_optics_received_dbm",
	  "The light on the transceiver's weakest lane in use.",
	  optics_gauge,
	  { "path", "optics", "received_light" } },
	{ "dcbxd_cnp_sent_total", "Congestion notifications sent.", nic_counter, .scale = 1,
	  COUNTER_CNP_SENT },
	{ "dcbxd_cnp_received_total", "Congestion notifications received.", nic_counter, .scale = 1,
	  COUNTER_CNP_RECEIVED },
	{ "dcbxd_cnp_ignored_total",
	  "Congestion notifications that arrived and slowed nothing down.", nic_counter, .scale = 1,
	  COUNTER_CNP_IGNORED },
	{ "dcbxd_ecn_marked_total", "RoCE packets that arrived with a congestion mark.",
	  nic_counter, .scale = 1, COUNTER_ECN_MARKED },
	{ "dcbxd_rdma_retransmissions_total", "Sequence errors that made RoCE send again.",
	  nic_counter, .scale = 1, COUNTER_RETRANSMISSIONS },
	{ "dcbxd_rdma_ack_timeouts_total", "Timeouts that made RoCE send again.", nic_counter,
	  .scale = 1, COUNTER_ACK_TIMEOUTS },
	{ "dcbxd_rdma_out_of_sequence_total", "RoCE packets that arrived out of sequence.",
	  nic_counter, .scale = 1, COUNTER_OUT_OF_SEQUENCE },
	{ "dcbxd_crc_errors_total", "Frames that arrived with a wrong checksum.", nic_counter,
	  .scale = 1, COUNTER_CRC_ERRORS },
	{ "dcbxd_fec_uncorrectable_total", "Blocks that FEC could not correct.", nic_counter,
	  .scale = 1, COUNTER_FEC_UNCORRECTABLE },
};

/* The format wants each family's lines together, and we get the ports one at a time. */
struct metrics {
	struct {
		FILE *out;
		char *text;
		size_t len;
	} lines[COUNT_OF(families)];
	size_t ports, ready_ports;
};

struct metrics *metrics_new(void)
{
	struct metrics *metrics = allocate(sizeof(*metrics));

	for (size_t i = 0; i < COUNT_OF(families); i++)
		metrics->lines[i].out = open_text(&metrics->lines[i].text, &metrics->lines[i].len);
	return metrics;
}

void metrics_add(struct metrics *metrics, const json_t *json)
{
	struct reported_port port = reported_port_read(json);
	const struct counter_sample counted = reported_counters(json);

	for (size_t i = 0; i < COUNT_OF(families); i++)
		families[i].emit(&(struct series){ metrics->lines[i].out, &families[i], &port,
						   &counted, json });
	metrics->ports++;
	metrics->ready_ports += port.ready;
	reported_port_clear(&port);
}

/* A consequence has the labels of its cause, and would repeat its series. */
static void add_host_findings(struct metrics *metrics, const json_t *findings)
{
	size_t family = 0;

	while (families[family].emit != finding)
		family++;
	for_each_finding(f, findings) {
		const struct reported_port port = { f.port, f.role };

		if (!f.follows)
			one_finding(&(struct series){ metrics->lines[family].out, &families[family],
						      &port },
				    f);
	}
}

static void print_host_counts(FILE *out, const json_t *findings)
{
	fputs("# HELP dcbxd_host_findings How many findings belong to no port that exists.\n"
	      "# TYPE dcbxd_host_findings gauge\n",
	      out);
	fprintf(out,
		"dcbxd_host_findings{severity=\"error\"} "
		"%zu\ndcbxd_host_findings{severity=\"warning\"} %zu\n",
		count_findings(findings, LEVEL_ERROR), count_findings(findings, LEVEL_WARNING));
}

char *metrics_finish(struct metrics *metrics, const json_t *findings, const char *policy_hash,
		     bool reload_failed)
{
	char *text;
	size_t len;
	FILE *out = open_text(&text, &len);

	fputs("# HELP dcbxd_build_info The daemon's version.\n# TYPE dcbxd_build_info gauge\n"
	      "dcbxd_build_info{version=\"" PACKAGE_VERSION "\"} 1\n",
	      out);
	fprintf(out,
		"# HELP dcbxd_policy_info The hash of the policy that runs.\n"
		"# TYPE dcbxd_policy_info gauge\ndcbxd_policy_info{hash=\"%s\"} 1\n",
		policy_hash);
	fprintf(out,
		"# HELP dcbxd_reload_failed Whether the last reload was refused.\n# TYPE "
		"dcbxd_reload_failed gauge\n"
		"dcbxd_reload_failed %d\n",
		reload_failed);
	fprintf(out,
		"# HELP dcbxd_ready Whether 'dcbctl check --fail-on error' passes.\n"
		"# TYPE dcbxd_ready gauge\ndcbxd_ready %d\n",
		host_is_ready(metrics->ports, metrics->ready_ports, findings));
	print_host_counts(out, findings);
	add_host_findings(metrics, findings);
	for (size_t i = 0; i < COUNT_OF(families); i++) {
		const struct family *f = &families[i];

		fclose(metrics->lines[i].out);
		if (metrics->lines[i].len > 0)
			fprintf(out, "# HELP %s %s\n# TYPE %s %s\n%s", f->name, f->help, f->name,
				strstr(f->name, "_total") ? "counter" : "gauge",
				metrics->lines[i].text);
		free(metrics->lines[i].text);
	}
	fclose(out);
	free(metrics);
	return text;
}
