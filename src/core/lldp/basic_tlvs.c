#include "core/lldp/basic_tlvs.h"

/* Header, one VLAN tag and FCS. */
#define FRAME_OVERHEAD (ETHER_HEADER_LEN + ETHER_TAG_LEN + ETHER_FCS_LEN)

/* Both identifiers are addresses: a name can change while we run, and make us a new neighbour. */
void basic_tlvs_begin(struct lldpdu *pdu, const struct local_system *system,
		      const struct link_info *link)
{
	lldpdu_clear(pdu);
	pdu->ether.source = link->mac;
	pdu->chassis_id = (struct lldp_id){ CHASSIS_ID_MAC, { system->chassis.octet, MAC_LEN } };
	pdu->port_id = (struct lldp_id){ PORT_ID_MAC, { link->mac.octet, MAC_LEN } };
}

static void add_system(const struct local_system *system, struct lldpdu *pdu)
{
	const struct ip_address *address = &system->address;

	pdu->present |= BIT(TLV_SYSTEM_NAME) | BIT(TLV_SYSTEM_DESCRIPTION) | BIT(TLV_CAPABILITIES);
	pdu->system_name = bytes_of_string(system->host->name);
	pdu->system_description = bytes_of_string(system->host->description);
	pdu->capabilities_supported = pdu->capabilities_enabled = CAPABILITY_STATION;
	if (!address->family)
		return;
	pdu->present |= BIT(TLV_MANAGEMENT);
	pdu->management[pdu->management_count++] = (struct management_address){
		.family = address->family,
		.address = { address->octet, address->family == IANA_FAMILY_IPV4 ? 4 : 16 },
		.interface_subtype = INTERFACE_NUMBER_IFINDEX,
		.interface_number = address->index,
	};
}

static void add_link(const struct link_info *link, struct lldpdu *pdu)
{
	uint32_t frame_size = link->mtu + FRAME_OVERHEAD;

	pdu->present |= BIT(TLV_PORT_DESCRIPTION) | BIT(TLV_FRAME_SIZE) | BIT(TLV_AGGREGATION);
	pdu->port_description = bytes_of_string(link->name);
	pdu->frame_size = frame_size < UINT16_MAX ? (uint16_t)frame_size : UINT16_MAX;
	pdu->aggregation.status = AGGREGATION_CAPABLE;
	if (link->bonded) {
		pdu->aggregation.status |= AGGREGATION_ACTIVE | AGGREGATION_MEMBER;
		pdu->aggregation.port_id = link->master;
	}
}

void basic_tlvs_add(struct lldpdu *pdu, const struct local_system *system,
		    const struct link_info *link)
{
	add_system(system, pdu);
	add_link(link, pdu);
}
