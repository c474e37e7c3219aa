#include "core/dcbx/advert.h"

#include "core/port.h"

/* Header, one VLAN tag and FCS. */
#define FRAME_OVERHEAD (ETHER_HEADER_LEN + ETHER_TAG_LEN + ETHER_FCS_LEN)

/* Both identifiers are addresses: a name can change while we run, and make us a new neighbour. */
static void add_identity(const struct port *port, struct lldpdu *pdu)
{
	lldpdu_clear(pdu);
	pdu->ether.source = port->link.mac;
	pdu->chassis_id = (struct lldp_id){ CHASSIS_ID_MAC, { port->chassis.octet, MAC_LEN } };
	pdu->port_id = (struct lldp_id){ PORT_ID_MAC, { port->link.mac.octet, MAC_LEN } };
}

static void add_system(const struct port *port, struct lldpdu *pdu)
{
	const struct ip_address *address = &port->address;

	pdu->present |= BIT(TLV_SYSTEM_NAME) | BIT(TLV_SYSTEM_DESCRIPTION) | BIT(TLV_CAPABILITIES);
	pdu->system_name = bytes_of_string(port->host->name);
	pdu->system_description = bytes_of_string(port->host->description);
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

/*
 * The policy's entries always go out, since a lab switch must announce what its own NIC may not
 * take. Learned ones go out once the NIC has them, and only from the end that follows: echoed
 * both ways, an entry could never be withdrawn.
 */
static void add_apps(const struct port *port, struct lldpdu *pdu)
{
	bool echo = port->policy.willing[FEATURE_PFC] && !port->peer.offer.pfc_willing;

	for_each_app(e, &port->negotiation.oper.app) {
		bool own = app_set_has(&port->negotiation.local.app, *e) ||
			   !app_set_has(&port->negotiation.learned.app, *e);

		if (pdu->app_count < APP_TLV_MAX &&
		    (own || (echo && app_set_has(&port->nic.values.app, *e))))
			pdu->app[pdu->app_count++] = *e;
	}
	if (pdu->app_count > 0)
		pdu->present |= BIT(TLV_APP);
}

static void add_ieee(const struct port *port, struct lldpdu *pdu)
{
	const struct port_policy *policy = &port->policy;
	const struct nic_state *nic = &port->nic;
	bool pretend = !link_has_nic(&port->link);

	if (pretend || nic->values.has[FEATURE_PFC]) {
		pdu->present |= BIT(TLV_PFC);
		pdu->pfc = (struct pfc_config){ policy->willing[FEATURE_PFC], nic->mbc,
						nic->pfc_cap ? nic->pfc_cap : CLASS_COUNT,
						nic->values.pfc };
	}
	if (pretend || nic->values.has[FEATURE_ETS]) {
		pdu->present |= BIT(TLV_ETS_CONFIG);
		pdu->ets_config =
			(struct ets_config){ policy->willing[FEATURE_ETS], nic->cbs,
					     (uint8_t)nic_class_limit(nic), nic->values.ets };
	}
	if (policy->ets_recommend && port->negotiation.local.has[FEATURE_ETS]) {
		pdu->present |= BIT(TLV_ETS_RECOMMENDATION);
		pdu->ets_recommendation = port->negotiation.local.ets;
	}
	add_apps(port, pdu);
}

static void add_cee(const struct port *port, struct lldpdu *pdu)
{
	pdu->present |= BIT(TLV_CEE);
	cee_advertise(port, &pdu->cee);
}

bool advert_build(const struct port *port, struct writer *frame)
{
	struct lldpdu pdu;

	add_identity(port, &pdu);
	pdu.ttl = tx_ttl(port->policy.tx_interval, port->policy.tx_hold);
	add_system(port, &pdu);
	add_link(&port->link, &pdu);
	if (port->link.can_dcb || !link_has_nic(&port->link))
		(port->peer.cee ? add_cee : add_ieee)(port, &pdu);
	for (unsigned kind = 0; kind < TLV_KIND_COUNT; kind++) {
		if (!port->policy.advertise[kind])
			pdu.present &= ~BIT(kind);
	}
	return lldpdu_encode(&pdu, frame);
}

void advert_build_shutdown(const struct port *port, struct writer *frame)
{
	struct lldpdu pdu;

	add_identity(port, &pdu);
	lldpdu_encode(&pdu, frame);
}
