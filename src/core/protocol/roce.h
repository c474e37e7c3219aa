/*
 * Where RoCE runs, and what the policy comes to once that is known. A switch names RoCE's priority
 * as UDP port 4791, while NICs classify by DSCP and applications mark by ToS; everything on the
 * host that names a priority is therefore derived from this one answer, and moves with it.
 */
#ifndef CORE_PROTOCOL_ROCE_H
#define CORE_PROTOCOL_ROCE_H

#include "core/protocol/endpoint.h"
#include "util/text.h"

#define ROCE_V2_PORT 4791
#define ROCE_V1_ETHERTYPE 0x8915
#define ROCE_USUAL_DSCP 26

enum roce_basis {
	BASIS_PORT_ENTRY,
	BASIS_ETHERTYPE_ENTRY,
	BASIS_DSCP_ENTRY,
	BASIS_POLICY,
	BASIS_ONLY_LOSSLESS,
	BASIS_NONE_LOSSLESS,
	BASIS_HOST_MARK,
	BASIS_PARENT,
};

struct roce {
	uint8_t priority, dscp, cnp_priority;
	uint8_t basis;
};

/*
 * `learned` are the peer's entries or the NIC's, and `lossless` the PFC in force. Invalid entries
 * are passed over: the kernel keeps whatever numbers another tool gave it.
 */
struct roce roce_locate(const struct port_policy *policy, const struct app_set *learned,
			uint8_t lossless);
/* For a port in particular. A VF has RoCE where its physical port has, unless it names a DSCP. */
struct roce roce_locate_on(const struct endpoint *self, const struct app_set *learned,
			   uint8_t lossless);
/* The policy's own PFC or table, or else its profile's. False if it has neither. */
bool roce_local_pfc(const struct port_policy *policy, uint8_t *pfc);
bool roce_local_ets(const struct port_policy *policy, struct roce roce, struct ets_tables *ets);
/* Replaces `local` with the policy's own values and those that its profile and `roce` imply. */
void roce_derive(struct dcb_values *local, const struct port_policy *policy, struct roce roce);
/* Whether there is any sign of RoCE: the policy, an RDMA device or an application entry. */
bool roce_is_carried(const struct endpoint *self, const struct app_set *in_force,
		     const struct app_set *offered);
struct text describe_roce_basis(const struct endpoint *self, struct roce roce);

static inline bool entry_names_roce(struct app_entry entry)
{
	return entry.selector == SELECTOR_ETHERTYPE
		       ? entry.protocol == ROCE_V1_ETHERTYPE
		       : entry.selector != SELECTOR_TCP && entry.protocol == ROCE_V2_PORT;
}

static inline bool roce_same_place(struct roce a, struct roce b)
{
	return a.priority == b.priority && a.dscp == b.dscp;
}

/* With ECT(0), so that switches may mark it. */
static inline uint8_t roce_tos(uint8_t dscp)
{
	return (uint8_t)(dscp << 2 | 2);
}

uint8_t socket_priority_of_tos(uint8_t tos);
/*
 * The socket priority that is looked up in a VLAN's egress map for RoCE. Under PCP trust rdma_cm
 * derives it from the ToS. A driver that uses the map under DSCP trust takes the DSCP's priority.
 */
uint8_t roce_vlan_map_key(struct roce roce, bool trusts_dscp);

#endif
