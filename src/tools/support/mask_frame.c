/* An LLDP frame without its secrets. A TLV that is not known to have none keeps only its type and
 * length. */
#include <stdlib.h>
#include <string.h>

#include "core/protocol/lldp_text.h"
#include "tools/support/mask.h"
#include "util/alloc.h"
#include "wire/tlv.h"

enum {
	END,
	CHASSIS_ID,
	PORT_ID,
	TTL,
	PORT_DESCRIPTION,
	SYSTEM_NAME,
	SYSTEM_DESCRIPTION,
	CAPABILITIES,
	MANAGEMENT_ADDRESS
};

#define DOT1_VLAN_NAME 3
/* The subtypes that hold only settings: VLAN numbers, aggregation, DCBX, the PHY and the frame
 * size. */
#define DOT1_KEPT \
	(BIT(1) | BIT(2) | BIT(7) | BIT(8) | BIT(9) | BIT(10) | BIT(11) | BIT(12) | BIT(16))
#define DOT3_KEPT (BIT(1) | BIT(3) | BIT(4))
#define STAND_IN_ROOM 16

static void put_address(struct mask *mask, struct writer *out, struct bytes address)
{
	put_bytes(out, address.data, address.len);
	if (!out->overrun)
		mask_octets(mask, out->start + out->len - address.len, address.len);
}

static void put_string(struct writer *out, const char *text)
{
	put_bytes(out, text, strlen(text));
}

static void put_zeros(struct writer *out, size_t count)
{
	while (count-- > 0)
		put_u8(out, 0);
}

static void put_id(struct mask *mask, struct writer *out, struct cursor in, bool of_port)
{
	uint8_t subtype = take_u8(&in);
	bool has_family = subtype == (of_port ? PORT_ID_ADDRESS : CHASSIS_ID_ADDRESS);
	struct label text;
	struct bytes id;

	put_u8(out, subtype);
	if (has_family)
		put_u8(out, take_u8(&in));
	id = take_bytes(&in, in.left);
	text = label_text(id);
	if (has_family || subtype == (of_port ? PORT_ID_MAC : CHASSIS_ID_MAC))
		put_address(mask, out, id);
	else
		put_string(out, (of_port ? mask_port_name : mask_name)(mask, text.s));
}

/* The address is followed by the interface's number, and by an object identifier, which is dropped.
 */
static void put_management(struct mask *mask, struct writer *out, struct cursor in)
{
	uint8_t len = take_u8(&in);
	struct bytes numbering;

	put_u8(out, len);
	put_u8(out, take_u8(&in));
	put_address(mask, out, take_bytes(&in, len ? len - 1U : 0));
	numbering = take_bytes(&in, 1 + sizeof(uint32_t));
	put_bytes(out, numbering.data, numbering.len);
	put_u8(out, 0);
}

static void put_organizations(struct mask *mask, struct writer *out, struct cursor in)
{
	uint32_t oui = take_number(&in, 3);
	uint8_t subtype = take_u8(&in);
	uint32_t kept = oui == OUI_DOT1	   ? DOT1_KEPT
			: oui == OUI_DOT3  ? DOT3_KEPT
			: oui == OUI_INTEL ? BIT(1) | BIT(2)
					   : 0;
	struct text name;

	put_number(out, oui, 3);
	put_u8(out, subtype);
	if (oui == OUI_DOT1 && subtype == DOT1_VLAN_NAME) {
		put_u16(out, take_u16(&in));
		name = text_of("%s", mask_name(mask, label_text(take_bytes(&in, take_u8(&in))).s));
		put_u8(out, (uint32_t)name.len);
		put_string(out, name.s);
	} else if (subtype < 32 && kept & BIT(subtype)) {
		size_t len = in.left;

		put_bytes(out, take_bytes(&in, len).data, len);
	} else {
		put_zeros(out, in.left);
	}
}

static void put_tlv(struct mask *mask, struct writer *out, struct tlv tlv)
{
	size_t mark = tlv_open(out);
	struct cursor in = cursor_over(tlv.value);

	if (tlv.type == CHASSIS_ID || tlv.type == PORT_ID)
		put_id(mask, out, in, tlv.type == PORT_ID);
	else if (tlv.type == TTL || tlv.type == CAPABILITIES)
		put_bytes(out, tlv.value.data, smaller(tlv.value.len, sizeof(uint32_t)));
	else if (tlv.type >= PORT_DESCRIPTION && tlv.type <= SYSTEM_DESCRIPTION)
		put_string(out, (tlv.type == PORT_DESCRIPTION ? mask_port_name : mask_name)(
					mask, label_text(tlv.value).s));
	else if (tlv.type == MANAGEMENT_ADDRESS)
		put_management(mask, out, in);
	else if (tlv.type == TLV_TYPE_ORGANIZATION)
		put_organizations(mask, out, in);
	else
		put_zeros(out, tlv.value.len);
	tlv_close(out, mark, tlv.type);
}

static void put_frame(struct mask *mask, struct writer *out, struct bytes frame)
{
	struct cursor in = cursor_over(frame);
	struct ether_header ether;

	if (!ether_decode(&in, &ether) || ether.type != ETHER_TYPE_LLDP)
		return;
	if (mac_number(ether.destination) >> 8 == mac_number(MAC_NEAREST_BRIDGE) >> 8)
		put_bytes(out, ether.destination.octet, MAC_LEN);
	else
		put_address(mask, out, (struct bytes){ ether.destination.octet, MAC_LEN });
	put_address(mask, out, (struct bytes){ ether.source.octet, MAC_LEN });
	put_bytes(out, frame.data + 2 * (size_t)MAC_LEN, frame.len - in.left - 2 * (size_t)MAC_LEN);
	for (struct tlv tlv = take_tlv(&in); !in.overrun && tlv.type != END; tlv = take_tlv(&in))
		put_tlv(mask, out, tlv);
	put_u16(out, END);
}

json_t *mask_frame(struct mask *mask, const char *hex)
{
	size_t room = strlen(hex) / 2;
	struct writer frame = writer_into(allocate(room), room);
	struct writer masked = writer_into(allocate(room * STAND_IN_ROOM), room * STAND_IN_ROOM);
	json_t *json;

	read_hex(hex, &frame);
	put_frame(mask, &masked, (struct bytes){ frame.start, frame.len });
	json = report_hex((struct bytes){ masked.start, masked.len });
	free(frame.start);
	free(masked.start);
	return json;
}
