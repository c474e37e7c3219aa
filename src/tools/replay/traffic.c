#include "tools/replay/traffic.h"

#include "core/findings/qos_path.h"
#include "core/findings/status.h"

#define OPCODE_CNP 0x81
#define VXLAN_PORT 4789
#define VXLAN_PORT_OF_LINUX 8472
#define VXLAN_HEADER_LEN 8
#define GENEVE_PORT 6081
#define GENEVE_ETHERNET 0x6558

/* Returns the type of what follows. */
static uint16_t take_geneve(struct cursor *payload)
{
	size_t options = 4 * (size_t)(take_u16(payload) >> 8 & 0x3f);
	uint16_t type = take_u16(payload);

	take_bytes(payload, 4 + options);
	return type;
}

/* Steps into a tunnel, or else over the UDP header, whose port stays 0 if there is none. */
static bool enter_tunnel(struct ether_header *frame, struct cursor *payload, struct udp_header *ip)
{
	struct cursor inner = *payload;

	if (tunnel_decode(&inner, ip)) {
		*payload = inner;
		return true;
	}
	udp_decode(payload, ip);
	switch (ip->destination_port) {
	case VXLAN_PORT:
	case VXLAN_PORT_OF_LINUX:
		take_bytes(payload, VXLAN_HEADER_LEN);
		ether_decode(payload, frame);
		return true;
	case GENEVE_PORT:
		frame->type = take_geneve(payload);
		if (frame->type == GENEVE_ETHERNET)
			ether_decode(payload, frame);
		return true;
	default:
		return false;
	}
}

/* A mirrored frame has its own marks. In a tunnel, the outer ones decide its priority on a link. */
enum roce_sighting roce_packet_decode(const struct ether_header *ether, struct cursor payload,
				      struct roce_packet *packet)
{
	struct ether_header frame = *ether;
	bool in_tunnel = false;
	uint16_t port = 0;

	while (!payload.overrun && ether_type_is_ip(frame.type)) {
		uint8_t vlan_priority = frame.tagged ? frame.vlan_priority : UNTAGGED;
		struct cursor mirrored = payload;
		bool is_outermost = !in_tunnel;
		struct udp_header ip;

		if (mirror_decode(&mirrored)) {
			payload = mirrored;
			ether_decode(&payload, &frame);
			in_tunnel = false;
			continue;
		}
		in_tunnel = enter_tunnel(&frame, &payload, &ip);
		if (is_outermost)
			*packet = (struct roce_packet){ ip.dscp, ip.ecn, vlan_priority };
		if (!in_tunnel) {
			port = ip.destination_port;
			break;
		}
	}
	if (port != ROCE_V2_PORT)
		return port == 0 && payload.overrun ? ROCE_PERHAPS : ROCE_NOT;
	packet->cnp = take_u8(&payload) == OPCODE_CNP;
	return payload.overrun ? ROCE_WITHOUT_OPCODE : ROCE_DECODED;
}

void traffic_count(struct traffic *traffic, struct roce_packet packet)
{
	traffic->packets[packet.dscp][packet.ecn][packet.vlan_priority]++;
	traffic->cnps[packet.dscp][packet.ecn][packet.vlan_priority] += packet.cnp;
}

static void report_marks(const struct traffic *traffic, int dscp, enum ecn ecn, json_t *rows)
{
	static const char *const names[ECN_COUNT] = { "not-ect", "ect1", "ect0", "ce" };

	for (int p = 0; p <= UNTAGGED; p++) {
		if (traffic->packets[dscp][ecn][p])
			json_array_append_new(
				rows,
				json_pack("{si ss so sI sI}", "dscp", dscp, "ecn", names[ecn],
					  "vlan_priority",
					  p == UNTAGGED ? json_null() : json_integer(p), "packets",
					  (json_int_t)traffic->packets[dscp][ecn][p], "cnps",
					  (json_int_t)traffic->cnps[dscp][ecn][p]));
	}
}

json_t *traffic_report(const struct traffic *traffic)
{
	json_t *rows = json_array();

	for (int dscp = 0; dscp < DSCP_COUNT; dscp++) {
		for (enum ecn ecn = 0; ecn < ECN_COUNT; ecn++)
			report_marks(traffic, dscp, ecn, rows);
	}
	return rows;
}

void traffic_render(struct page *page, const json_t *rows)
{
	const json_t *row;
	size_t i;

	if (json_array_size(rows) == 0)
		return;
	page_newline(page);
	page_print(page, STYLE_HEADING, "%-18s %-10s %-14s %16s %17s", "ROCEV2 WITH", "ECN",
		   "VLAN PRIORITY", "PACKETS", "CNPS AMONG THEM");
	page_newline(page);
	json_array_foreach(rows, i, row) {
		page_print(page, STYLE_PLAIN, "DSCP %-13lld %-10s %-14s %16lld %17lld",
			   number_of(row, "dscp"), string_of(row, "ecn"),
			   member(row, "vlan_priority")
				   ? text_of("%lld", number_of(row, "vlan_priority")).s
				   : "untagged",
			   number_of(row, "packets"), number_of(row, "cnps"));
		page_newline(page);
	}
}

/* A host's capture often lacks tags, so an untagged packet gets its DSCP's usual priority. */
static uint8_t priority_of(const struct port_view *port, uint8_t dscp, uint8_t vlan_priority)
{
	if (port_trusts_dscp(port))
		return priority_of_dscp(port, dscp);
	return vlan_priority == UNTAGGED ? dscp / 8 : vlan_priority;
}

static void judge_marks(struct traffic_verdict *verdict, uint8_t dscp, uint8_t vlan_priority,
			uint64_t count, const struct port_view *port)
{
	uint8_t priority = priority_of(port, dscp, vlan_priority);

	verdict->judged += count;
	if (port->self.nic->values.pfc & BIT(priority))
		return;
	verdict->lossy += count;
	if (count > verdict->most)
		*verdict = (struct traffic_verdict){ verdict->judged, verdict->lossy, count, dscp,
						     vlan_priority,   priority };
}

bool traffic_judge(struct traffic_verdict *verdict, const struct marked *marked,
		   const struct port_view *port)
{
	if (policy_is_lossy(port->self.policy))
		return true;
	if (link_lacks_dcb(port->self.link) ||
	    !(port->negotiation->oper.has[FEATURE_PFC] || port->self.nic->values.pfc))
		return false;
	for (uint8_t dscp = 0; dscp < DSCP_COUNT; dscp++) {
		for (uint8_t p = 0; p <= UNTAGGED; p++) {
			if (marked->count[dscp][p])
				judge_marks(verdict, dscp, p, marked->count[dscp][p], port);
		}
	}
	return true;
}

void traffic_add_finding(json_t *json, const struct traffic_verdict *verdict,
			 const struct port_view *port)
{
	struct finding finding = { FINDING_PACKETS_LOSSY, LEVEL_ERROR };
	struct roce roce = port_roce(port);

	if (!verdict->lossy)
		return;
	text_add(&finding.evidence,
		 "%ju of %ju RoCE packets are on a lossy priority, such as those with DSCP %u%s, "
		 "which go to priority %u.",
		 (uintmax_t)verdict->lossy, (uintmax_t)verdict->judged, verdict->dscp,
		 verdict->vlan_priority == UNTAGGED
			 ? ""
			 : text_of(" and VLAN priority %u", verdict->vlan_priority).s,
		 verdict->priority);
	finding_fix(&finding,
		    "Make their sender use DSCP %u, which is ToS %u, and on a VLAN priority %u; "
		    "'dcbctl export nccl' prints the variables for a job. If it does so already, "
		    "'dcbctl probe' finds the switch that changes the marks.",
		    roce.dscp, roce_tos(roce.dscp), roce.priority);
	json_array_append_new(member(json, "findings"), report_finding(&finding));
	put(json, "ready", json_false());
}
