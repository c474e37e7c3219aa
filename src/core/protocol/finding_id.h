/*
 * The findings' identifiers, and sets of them. A name is stable, since policies, programs and alert
 * rules match on it. The numbers and their order are not, and are never stored.
 */
#ifndef CORE_PROTOCOL_FINDING_ID_H
#define CORE_PROTOCOL_FINDING_ID_H

#include "util/text.h"

#define FINDING_IDS(ID) \
	ID(PORT_MISSING, "port-missing") \
	ID(PORT_LENT, "port-lent") \
	ID(PORT_UNMANAGED, "port-unmanaged") \
	ID(NO_ROCE_PORT, "no-roce-port") \
	ID(AGENT_STALLED, "agent-stalled") \
	ID(POLICY_STALE, "policy-stale") \
	ID(STATE_UNSAVED, "state-unsaved") \
	ID(WRONG_FIRMWARE, "wrong-firmware") \
	ID(WRONG_DRIVER, "wrong-driver") \
	ID(PCIE_DEGRADED, "pcie-degraded") \
	ID(PCIE_ERRORS, "pcie-errors") \
	ID(OPTICS_FAILING, "optics-failing") \
	ID(LINK_DOWN, "link-down") \
	ID(LINK_FLAPPING, "link-flapping") \
	ID(LINK_ERRORS, "link-errors") \
	ID(LINK_SLOW, "link-slow") \
	ID(LOSSLESS_DISCARDS, "lossless-discards") \
	ID(PAUSE_STORM, "pause-storm") \
	ID(BACK_PRESSURE, "back-pressure") \
	ID(RETRANSMISSIONS, "retransmissions") \
	ID(PAUSES_WITHOUT_CNP, "pauses-without-cnp") \
	ID(WRONG_PEER, "wrong-peer") \
	ID(SEVERAL_PEERS, "several-peers") \
	ID(FRAMES_DISCARDED, "frames-discarded") \
	ID(NOTHING_RECEIVED, "nothing-received") \
	ID(PEER_SILENT, "peer-silent") \
	ID(SECOND_AGENT, "second-agent") \
	ID(VLAN_UNLISTED, "vlan-unlisted") \
	ID(PEER_AGGREGATED, "peer-aggregated") \
	ID(DIALECT_MISMATCH, "dialect-mismatch") \
	ID(CEE_UNACKNOWLEDGED, "cee-unacknowledged") \
	ID(PEER_WITHOUT_DCBX, "peer-without-dcbx") \
	ID(OFFER_WITHDRAWN, "offer-withdrawn") \
	ID(PFC_WITHDRAWN, "pfc-withdrawn") \
	ID(PFC_MISMATCH, "pfc-mismatch") \
	ID(OFFER_REFUSED, "offer-refused") \
	ID(PEER_UNSTABLE, "peer-unstable") \
	ID(BOTH_WILLING, "both-willing") \
	ID(DSCP_MISMATCH, "dscp-mismatch") \
	ID(MTU_MISMATCH, "mtu-mismatch") \
	ID(LOSSY_PAUSES, "lossy-pauses") \
	ID(NO_DCB, "no-dcb") \
	ID(PFC_UNVERIFIED, "pfc-unverified") \
	ID(FIRMWARE_AGENT, "firmware-agent") \
	ID(POLICY_UNFIT, "policy-unfit") \
	ID(WRITE_FAILED, "write-failed") \
	ID(KERNEL_LOCKDOWN, "kernel-lockdown") \
	ID(TRUST_UNKNOWN, "trust-unknown") \
	ID(PFC_UNRELIABLE, "pfc-unreliable") \
	ID(NIC_DRIFT, "nic-drift") \
	ID(WRITES_LIMITED, "writes-limited") \
	ID(BOUNCES_STOPPED, "bounces-stopped") \
	ID(PAUSED, "paused") \
	ID(CHANGE_PENDING, "change-pending") \
	ID(REPAIR_PENDING, "repair-pending") \
	ID(UNFORESEEN_BOUNCE, "unforeseen-bounce") \
	ID(ROCE_NO_BANDWIDTH, "roce-no-bandwidth") \
	ID(OTHERS_STARVED, "others-starved") \
	ID(EXTRA_LOSSLESS, "extra-lossless") \
	ID(GLOBAL_PAUSE, "global-pause") \
	ID(RDMA_MISSING, "rdma-missing") \
	ID(RDMA_INACTIVE, "rdma-inactive") \
	ID(IWARP_DEVICE, "iwarp-device") \
	ID(ECN_OFF, "ecn-off") \
	ID(ECN_UNAVAILABLE, "ecn-unavailable") \
	ID(ECN_UNVERIFIED, "ecn-unverified") \
	ID(ROCE_LOSSY, "roce-lossy") \
	ID(PCP_WITHOUT_VLAN, "pcp-without-vlan") \
	ID(TOS_LOSSY, "tos-lossy") \
	ID(TOS_UNKNOWN, "tos-unknown") \
	ID(DSCP_IGNORED, "dscp-ignored") \
	ID(TRAFFIC_LOSSY, "traffic-lossy") \
	ID(TOS_OVERRIDDEN, "tos-overridden") \
	ID(VLAN_MAP_LOSSY, "vlan-map-lossy") \
	ID(ROCE_V1, "roce-v1") \
	ID(HEADROOM_SHORT, "headroom-short") \
	ID(BUFFER_EMPTY, "buffer-empty") \
	ID(BUFFER_SHARED, "buffer-shared") \
	ID(PORTS_DISAGREE, "ports-disagree") \
	ID(NO_ADDRESS, "no-address") \
	ID(NO_GID, "no-gid") \
	ID(MTU_SMALL, "mtu-small") \
	ID(BOND_INACTIVE, "bond-inactive") \
	ID(NO_ROUTE, "no-route") \
	ID(ARP_FLUX, "arp-flux") \
	ID(GATEWAY_SILENT, "gateway-silent") \
	ID(ROUTES_LOST, "routes-lost")

#define FINDING_CONSTANT(constant, name) FINDING_##constant,

enum finding_id {
	FINDING_NONE,
	FINDING_IDS(FINDING_CONSTANT)
	/* Only one command raises each of these, so a policy cannot name them. */
	FINDING_DSCP_LOSSY,
	FINDING_PACKETS_LOSSY,
	FINDING_COUNT
};

/* Steps through those that a policy can name. */
#define for_each_finding_id(id) \
	for (enum finding_id id = FINDING_NONE + 1; (id) < FINDING_DSCP_LOSSY; (id)++)

struct finding_set {
	uint8_t octet[(FINDING_COUNT + 7) / 8];
};

static inline bool finding_set_has(const struct finding_set *set, enum finding_id id)
{
	return set->octet[id / 8] >> id % 8 & 1;
}

static inline bool finding_set_empty(const struct finding_set *set)
{
	return memcmp(set, &(struct finding_set){ 0 }, sizeof(*set)) == 0;
}

static inline void finding_set_put(struct finding_set *set, enum finding_id id, bool member)
{
	set->octet[id / 8] = (uint8_t)((set->octet[id / 8] & ~(1U << id % 8)) | member << id % 8);
}

/* NULL for FINDING_NONE. */
const char *finding_name(enum finding_id id);
/* FINDING_NONE if a policy can name no such finding. */
enum finding_id finding_named(const char *name);
/* As the policy writes it: "{link-down, no-dcb}". */
struct text describe_finding_set(struct finding_set set);

#endif
