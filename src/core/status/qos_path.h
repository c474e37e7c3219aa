/* Where traffic really goes on this host: from its DSCP to a priority, a class, and PFC. */
#ifndef CORE_STATUS_QOS_PATH_H
#define CORE_STATUS_QOS_PATH_H

#include "core/status/view.h"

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

/* In a NIC that trusts DSCP. */
uint8_t priority_of_dscp(const struct port_view *port, uint8_t dscp);
struct path path_of_dscp(const struct port_view *port, uint8_t dscp);
/* Lossless at both ends, as far as they are known. */
bool path_is_lossless(struct path path);
struct text describe_path(const struct port_view *port, struct path path);

/* Whether there is any sign of RoCE: the policy, an RDMA device or an application entry. */
bool port_carries_roce(const struct port_view *port);
/* The priority that RoCE's traffic ends up on. */
uint8_t port_roce_priority(const struct port_view *port);
/* It would need a VLAN tag to get there, and the port has no VLAN device. */
bool port_roce_untagged(const struct port_view *port);
/* On a VLAN its driver would take another priority from the egress map. */
bool port_roce_mismapped(const struct port_view *port);
/* Whether the NIC, or a VF's physical port, shows us its PFC. */
bool port_shows_pfc(const struct port_view *port);
/* Whether traffic with this DSCP is lossless here. Under PCP trust, any is as RoCE is. */
bool port_dscp_lossless(const struct port_view *port, uint8_t dscp);
/* False too where that cannot be known. */
bool port_roce_lossless(const struct port_view *port);

#endif
