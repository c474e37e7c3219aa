/*
 * Where traffic really goes on this host: from its marks to a priority, a class, and PFC. It goes
 * by what was read from the NIC and the kernel, and never by what we mean to write.
 */
#ifndef CORE_FINDINGS_QOS_PATH_H
#define CORE_FINDINGS_QOS_PATH_H

#include "core/findings/view.h"

enum path_basis {
	PATH_ENTRY,   /* the NIC has an entry for the DSCP */
	PATH_DEFAULT, /* it trusts DSCP, and this one keeps the driver's default */
	PATH_PCP,     /* it ignores DSCP */
};

struct path {
	uint8_t dscp, priority, basis;
	bool lossless;
	bool peer_known,
		peer_lossless; /* the switch's PFC for the priority that it gives this DSCP */
};

/* Where RoCE's traffic belongs now: during a pending move, still the old place. */
struct roce port_roce(const struct port_view *port);
/* Whether the NIC classifies by DSCP, which its first DSCP entry makes it do. */
bool port_trusts_dscp(const struct port_view *port);

/* In a NIC that trusts DSCP. */
uint8_t priority_of_dscp(const struct port_view *port, uint8_t dscp);
struct path path_of_dscp(const struct port_view *port, uint8_t dscp);
/* Lossless at both ends, as far as they are known. */
bool path_is_lossless(struct path path);
struct text describe_path(const struct port_view *port, struct path path);

/* Whether the port is only observed, has the host's main route, and nothing but an RDMA device
 * speaks for RoCE. */
bool port_seems_management(const struct port_view *port);
/* False if the port is judged as plain LLDP: the policy says so, or it seems to be for management.
 */
bool port_needs_dcb(const struct port_view *port);
/* Whether there is any sign of RoCE: the policy, an RDMA device or an application entry. */
bool port_carries_roce(const struct port_view *port);
/* The priority that RoCE's traffic ends up on. */
uint8_t port_roce_priority(const struct port_view *port);
/* Whether the NIC, or a VF's physical port, shows us its PFC. */
bool port_shows_pfc(const struct port_view *port);
/* Whether a job's traffic with this DSCP is lossless here. Under PCP trust, any is as RoCE is. */
bool port_dscp_lossless(const struct port_view *port, uint8_t dscp);

/* The DSCPs with which a job would go the same way as with RoCE's own, which is among them. */
uint64_t port_roce_dscps(const struct port_view *port);
/* The service levels that a job may name: RoCE's priority, and any that is lossless at both ends.
 */
uint8_t port_roce_levels(const struct port_view *port);

/* An interface from which RDMA traffic can start. */
struct egress {
	enum { EGRESS_UNTAGGED, EGRESS_VLAN, EGRESS_UNSEEN /* a VLAN in a pod */ } kind;
	const char *name; /* of a VLAN; NULL if this stands for several */
	uint32_t map;
};

/* The last step of a path, which gives the priority. */
enum path_step {
	STEP_DSCP,
	STEP_PORT_ENTRY,
	STEP_EGRESS_MAP,
	STEP_SERVICE_LEVEL,
	STEP_SOCKET_PRIORITY,
	STEP_NO_TAG,
	STEP_NO_ENTRY,
	STEP_UNSEEN, /* it is taken by a VF's physical port, in a pod, or by no NIC at all */
};

/* The way of one sender's packets from one interface to the wire. */
struct roce_path {
	struct egress egress;
	bool by_cm;		/* the sender has rdma_cm's default ToS, and not a job's marks */
	uint8_t tos, dscp;	/* what the sender asks for, and what the packets get */
	uint8_t key;		/* what is looked up in an egress map */
	uint8_t step, priority; /* VLAN_MAP_MIXED in place of a priority on which VLANs differ */
	bool lossless;
	bool strays;		 /* it is lossless here, but not at the switch */
	bool lossless_if_marked; /* it would be with RoCE's own ToS */
	enum finding_id fault;	 /* which names the step to blame, if it is not lossless */
};

/* Each interface has a path for a job, and before it one for rdma_cm if that ToS can be read. */
struct roce_paths {
	struct roce roce;
	size_t count, interfaces;
	struct roce_path path[2 * (LISTED_VLANS + 1)];
};

#define for_each_roce_path(p, paths) \
	for (const struct roce_path *p = (paths)->path; (p) < (paths)->path + (paths)->count; (p)++)

/* Follows RDMA traffic from each interface that has an address. There is at least one path. */
void roce_paths_follow(struct roce_paths *paths, const struct port_view *port);
/* The first path with this fault, or NULL. FINDING_NONE finds one that is lossless. */
const struct roce_path *roce_path_with(const struct roce_paths *paths, enum finding_id fault);
/*
 * The path as a sentence without its full stop: "A job's ToS 106 is DSCP 26, which the NIC puts on
 * the lossless priority 3".
 */
struct text describe_roce_path(const struct port_view *port, const struct roce_path *path);
/* Whether all paths are lossless but those that the policy excuses. False if that is not known. */
bool port_roce_lossless(const struct port_view *port);

#endif
