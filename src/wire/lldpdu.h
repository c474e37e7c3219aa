/*
 * An LLDP frame (IEEE 802.1AB) as a struct, and the two conversions. Nothing here allocates:
 * identifiers and texts are views into the frame, which must outlive the struct. They are arbitrary
 * octets chosen by the peer; pass them through util/escape.h before showing them.
 */
#ifndef WIRE_LLDPDU_H
#define WIRE_LLDPDU_H

#include "wire/cee.h"
#include "wire/dcb.h"
#include "wire/ether.h"
#include "wire/ip.h"

/* We send at most a standard frame, but read jumbo ones: switches with many VLANs send them. */
#define LLDP_TX_FRAME_MAX 1514
#define LLDP_RX_FRAME_MAX 9216

#define LLDP_MANAGEMENT_MAX 16
#define LLDP_VLAN_NAME_MAX 256
#define LLDP_UNKNOWN_MAX 32
#define LLDP_APP_VLAN_MAX 126

enum { CHASSIS_ID_MAC = 4, CHASSIS_ID_ADDRESS = 5, CHASSIS_ID_LOCAL = 7 };
enum { PORT_ID_MAC = 3, PORT_ID_ADDRESS = 4, PORT_ID_NAME = 5 };
enum { CAPABILITY_ROUTER = 0x0010, CAPABILITY_STATION = 0x0080 };
enum { AGGREGATION_CAPABLE = 0x01, AGGREGATION_ACTIVE = 0x02, AGGREGATION_MEMBER = 0x04 };
enum { INTERFACE_NUMBER_IFINDEX = 2 };

/* The optional TLVs that we understand. */
enum tlv_kind {
	TLV_ETS_CONFIG,
	TLV_ETS_RECOMMENDATION,
	TLV_PFC,
	TLV_APP,
	TLV_APP_VLAN,
	TLV_CONGESTION,
	TLV_CEE,
	TLV_CIN,
	TLV_PORT_DESCRIPTION,
	TLV_SYSTEM_NAME,
	TLV_SYSTEM_DESCRIPTION,
	TLV_CAPABILITIES,
	TLV_MANAGEMENT,
	TLV_PORT_VLAN,
	TLV_VLAN_NAME,
	TLV_AGGREGATION,
	TLV_AGGREGATION_DOT3,
	TLV_MAC_PHY,
	TLV_FRAME_SIZE,
	TLV_KIND_COUNT
};

_Static_assert(TLV_KIND_COUNT <= 32, "a set of TLVs is a mask of 32 bits");

#define TLVS_IEEE_DCBX \
	(BIT(TLV_ETS_CONFIG) | BIT(TLV_ETS_RECOMMENDATION) | BIT(TLV_PFC) | BIT(TLV_APP))

#define TLVS_DCBX (TLVS_IEEE_DCBX | BIT(TLV_CEE))

struct lldp_id {
	uint8_t subtype;
	struct bytes value;
};

struct management_address {
	uint8_t family;
	struct bytes address;
	uint8_t interface_subtype;
	uint32_t interface_number;
	struct bytes oid;
};

struct vlan_name {
	uint16_t id;
	struct bytes name;
};

struct aggregation {
	uint8_t status;
	uint32_t port_id;
};

struct mac_phy {
	uint8_t autoneg;
	uint16_t advertised, mau_type;
};

struct app_vlan {
	uint8_t selector;
	uint16_t protocol, vlan_id;
};

/* IEEE 802.1Qau, which has nothing to do with RoCE's ECN. Bit n is priority n. */
struct congestion {
	uint8_t enabled, ready;
};

struct unknown_tlv {
	uint8_t type;
	struct bytes value; /* begins with the OUI and subtype if the type is 127 */
};

struct lldpdu {
	struct ether_header ether;
	struct lldp_id chassis_id, port_id;
	uint16_t ttl;
	bool ended; /* by an End TLV or a TTL of 0, and not by the end of the frame */

	uint32_t present; /* BIT(enum tlv_kind); a field below counts only if its bit is set */
	uint16_t tlvs_discarded, tlvs_unrecognized;

	struct ets_config ets_config;
	struct ets_tables ets_recommendation;
	struct pfc_config pfc;
	struct bytes port_description, system_name, system_description;
	uint16_t capabilities_supported, capabilities_enabled;
	uint16_t port_vlan, frame_size;
	struct aggregation aggregation, aggregation_dot3;
	struct mac_phy mac_phy;
	struct congestion congestion;
	size_t app_count, app_vlan_count, management_count, vlan_name_count, unknown_count;

	/* The lists stay last: lldpdu_clear() does not spend time on them. */
	struct app_entry app[APP_TLV_MAX];
	struct app_vlan app_vlan[LLDP_APP_VLAN_MAX];
	struct cee cee;
	struct management_address management[LLDP_MANAGEMENT_MAX];
	struct vlan_name vlan_name[LLDP_VLAN_NAME_MAX];
	struct unknown_tlv unknown[LLDP_UNKNOWN_MAX];
};

enum lldp_verdict {
	LLDP_OK,
	LLDP_NOT_LLDP,
	LLDP_OTHER_AGENT, /* LLDP, but not sent to the nearest-bridge address */
	/* From here on the frame is discarded and counted. */
	LLDP_BAD_ORDER,
	LLDP_BAD_ID,
	LLDP_REPEATED_ID,
	LLDP_TRUNCATED,
	LLDP_TOO_LONG,
};

static inline bool lldpdu_has(const struct lldpdu *pdu, enum tlv_kind kind)
{
	return pdu->present & BIT(kind);
}

void lldpdu_clear(struct lldpdu *pdu);
enum lldp_verdict lldpdu_decode(struct bytes frame, struct lldpdu *pdu);
const char *lldp_verdict_text(enum lldp_verdict verdict);

/*
 * Writes the whole frame, DCBX first, ended and padded. An optional TLV that does not fit is left
 * out and the others still go; the result is then false.
 */
bool lldpdu_encode(const struct lldpdu *pdu, struct writer *frame);

#endif
