/* The RoCEv2 packets in a capture, summed up by their marks, and judged by what a port runs. */
#ifndef TOOLS_REPLAY_TRAFFIC_H
#define TOOLS_REPLAY_TRAFFIC_H

#include "tools/render/render.h"
#include "tools/replay/capture_file.h"
#include "wire/ip.h"

/* In place of a VLAN priority. */
#define UNTAGGED PRIORITY_COUNT

struct roce_packet {
	uint8_t dscp, ecn, vlan_priority;
	bool cnp;
};

/* Packets other than CNPs, by what gives them their priority. */
struct marked {
	struct capture_link link;
	uint64_t total;
	uint64_t count[DSCP_COUNT][UNTAGGED + 1];
};

/* A zeroed struct is empty. */
struct traffic {
	uint64_t packets[DSCP_COUNT][ECN_COUNT][UNTAGGED + 1];
	uint64_t cnps[DSCP_COUNT][ECN_COUNT][UNTAGGED + 1];
};

/* What a port made of the packets that it has judged. */
struct traffic_verdict {
	uint64_t judged, lossy;
	uint64_t most; /* of the lossy ones, judged together, with these marks: */
	uint8_t dscp, vlan_priority, priority;
};

enum roce_sighting {
	ROCE_NOT,
	ROCE_PERHAPS,	     /* the packet ends before its UDP port */
	ROCE_WITHOUT_OPCODE, /* so it may be data or a CNP */
	ROCE_DECODED,
};

enum roce_sighting roce_packet_decode(const struct ether_header *ether, struct cursor payload,
				      struct roce_packet *packet);
void traffic_count(struct traffic *traffic, struct roce_packet packet);
json_t *traffic_report(const struct traffic *traffic);
void traffic_render(struct page *page, const json_t *report);

/* False where the port's PFC is not known. Nothing is wrong where RoCE is lossy on purpose. */
bool traffic_judge(struct traffic_verdict *verdict, const struct marked *marked,
		   const struct port_view *port);
/* Adds the finding to a port's JSON, if there is one. */
void traffic_add_finding(json_t *json, const struct traffic_verdict *verdict,
			 const struct port_view *port);

#endif
