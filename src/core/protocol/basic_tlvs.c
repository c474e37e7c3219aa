#include "core/protocol/basic_tlvs.h"

#include "core/model/describe.h"

/* Header, one VLAN tag and FCS. */
#define FRAME_OVERHEAD (ETHER_HEADER_LEN + ETHER_TAG_LEN + ETHER_FCS_LEN)

static struct identifier identifier_of(uint8_t subtype, struct bytes value)
{
	struct identifier id = { subtype, (uint8_t)smaller(value.len, sizeof(id.octet)) };

	memcpy(id.octet, value.data, id.len);
	return id;
}

/* By default both are addresses: a name can change while we run, and make us a new neighbour. */
struct lldp_identity basic_tlvs_identity(const struct local_system *system,
					 const struct link_info *link, const char *chassis_id,
					 bool by_name)
{
	struct mac chassis = system->chassis;
	bool is_address = !*chassis_id || parse_mac(chassis_id, &chassis);

	return (struct lldp_identity){
		is_address ? identifier_of(CHASSIS_ID_MAC, (struct bytes){ chassis.octet, MAC_LEN })
			   : identifier_of(CHASSIS_ID_LOCAL, bytes_of_string(chassis_id)),
		by_name ? identifier_of(PORT_ID_NAME, bytes_of_string(link->name))
			: identifier_of(PORT_ID_MAC, (struct bytes){ link->mac.octet, MAC_LEN }),
	};
}

static struct lldp_id id_of(const struct identifier *id)
{
	return (struct lldp_id){ id->subtype, { id->octet, id->len } };
}

void basic_tlvs_begin(struct lldpdu *pdu, const struct lldp_identity *identity,
		      const struct link_info *link)
{
	lldpdu_clear(pdu);
	pdu->ether.source = link->mac;
	pdu->chassis_id = id_of(&identity->chassis);
	pdu->port_id = id_of(&identity->port);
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
