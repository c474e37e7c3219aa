#include "core/protocol/lldp_text.h"

#include <arpa/inet.h>
#include <stdio.h>

struct label label_text(struct bytes text)
{
	struct label label;

	/* Some senders count a C string's terminator. */
	while (text.len > 1 && text.data[text.len - 1] == '\0')
		text.len--;
	escape(text, label.s, sizeof(label.s));
	return label;
}

struct label label_octets(struct bytes octets)
{
	struct label label = { "" };
	size_t len = 0;

	for (size_t i = 0; i < octets.len && len + sizeof(":00") <= sizeof(label.s); i++)
		len += (size_t)snprintf(label.s + len, sizeof(":00"), i ? ":%02x" : "%02x",
					octets.data[i]);
	return label;
}

struct label label_address(uint8_t family, struct bytes address)
{
	struct label label;

	if (family == IANA_FAMILY_IPV4 && address.len == 4)
		inet_ntop(AF_INET, address.data, label.s, sizeof(label.s));
	else if (family == IANA_FAMILY_IPV6 && address.len == 16)
		inet_ntop(AF_INET6, address.data, label.s, sizeof(label.s));
	else
		return label_octets(address);
	return label;
}

static struct label label_id(struct lldp_id id, uint8_t mac_subtype, uint8_t address_subtype)
{
	struct cursor c = cursor_over(id.value);
	uint8_t family = take_u8(&c);

	if (id.subtype == mac_subtype && id.value.len == MAC_LEN)
		return label_octets(id.value);
	if (id.subtype == address_subtype && c.left > 0)
		return label_address(family, take_bytes(&c, c.left));
	return label_text(id.value);
}

struct label label_chassis_id(struct lldp_id id)
{
	return label_id(id, CHASSIS_ID_MAC, CHASSIS_ID_ADDRESS);
}

struct label label_port_id(struct lldp_id id)
{
	return label_id(id, PORT_ID_MAC, PORT_ID_ADDRESS);
}

struct text describe_sender(const struct lldpdu *pdu)
{
	bool named = lldpdu_has(pdu, TLV_SYSTEM_NAME) && pdu->system_name.len > 0;
	bool described = pdu->port_id.subtype == PORT_ID_MAC &&
			 lldpdu_has(pdu, TLV_PORT_DESCRIPTION) && pdu->port_description.len > 0;
	struct label system =
		named ? label_text(pdu->system_name) : label_chassis_id(pdu->chassis_id);
	struct label port =
		described ? label_text(pdu->port_description) : label_port_id(pdu->port_id);

	return text_of("%.48s %.32s", system.s, port.s);
}
