/* The TLVs of IEEE 802.1AB that a port sends: who we are, and what the link is like. */
#ifndef CORE_PROTOCOL_BASIC_TLVS_H
#define CORE_PROTOCOL_BASIC_TLVS_H

#include "core/model/link.h"
#include "wire/lldpdu.h"

/* What a port says of the host that it belongs to. */
struct local_system {
	const struct host_info *host;
	struct ip_address address;
	struct mac chassis;
};

/* The two identifiers by which a neighbour knows a port. A zeroed one is none. */
struct lldp_identity {
	struct identifier {
		uint8_t subtype, len;
		uint8_t octet[64];
	} chassis, port;
};

/* `chassis_id` is an address, another text, or empty for the system's own. */
struct lldp_identity basic_tlvs_identity(const struct local_system *system,
					 const struct link_info *link, const char *chassis_id,
					 bool by_name);
/* Starts a frame with the mandatory TLVs and a TTL of 0. It borrows from the arguments. */
void basic_tlvs_begin(struct lldpdu *pdu, const struct lldp_identity *identity,
		      const struct link_info *link);
/* Adds all the optional ones. */
void basic_tlvs_add(struct lldpdu *pdu, const struct local_system *system,
		    const struct link_info *link);

#endif
