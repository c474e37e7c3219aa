/* The frame's structure and the receive rules of IEEE 802.1AB 9.2.7.7. */
#include "wire/lldpdu.h"

#include "wire/tlv.h"

enum { TYPE_END, TYPE_CHASSIS_ID, TYPE_PORT_ID, TYPE_TTL };

#define ID_LENGTH_MAX 256

/* The families are sent in this order, so that a frame that overflows keeps its DCBX TLVs. */
static const struct tlv_family *const families[] = {
	&tlv_family_ieee,
	&tlv_family_cee,
	&tlv_family_basic,
	&tlv_family_link,
};

void lldpdu_clear(struct lldpdu *pdu)
{
	memset(pdu, 0, offsetof(struct lldpdu, app));
}

const char *lldp_verdict_text(enum lldp_verdict verdict)
{
	static const char *const texts[] = {
		[LLDP_OK] = "it is valid",
		[LLDP_NOT_LLDP] = "it is not LLDP",
		[LLDP_OTHER_AGENT] = "it is not sent to the nearest-bridge address",
		[LLDP_BAD_ORDER] = "it does not begin with Chassis ID, Port ID and TTL",
		[LLDP_BAD_ID] = "its Chassis ID, Port ID or TTL has an impossible length",
		[LLDP_REPEATED_ID] = "it repeats the Chassis ID, Port ID or TTL",
		[LLDP_TRUNCATED] = "a TLV runs past the end of the frame",
		[LLDP_TOO_LONG] = "it is longer than 9216 octets",
	};

	return texts[verdict];
}

static const struct tlv_codec *find_codec(uint64_t key)
{
	for (size_t f = 0; f < COUNT_OF(families); f++) {
		for (size_t i = 0; i < families[f]->count; i++) {
			if (families[f]->codecs[i].key == key)
				return &families[f]->codecs[i];
		}
	}
	return NULL;
}

static bool decode_id(struct bytes value, struct lldp_id *id)
{
	struct cursor c = cursor_over(value);

	id->subtype = take_u8(&c);
	id->value = take_bytes(&c, c.left);
	return id->value.len > 0 && value.len <= ID_LENGTH_MAX;
}

static enum lldp_verdict decode_mandatory(struct cursor *c, struct lldpdu *pdu)
{
	struct tlv chassis = take_tlv(c);
	struct tlv port = take_tlv(c);
	struct tlv ttl = take_tlv(c);
	struct cursor seconds = cursor_over(ttl.value);

	if (c->overrun || chassis.type != TYPE_CHASSIS_ID || port.type != TYPE_PORT_ID ||
	    ttl.type != TYPE_TTL)
		return LLDP_BAD_ORDER;
	pdu->ttl = take_u16(&seconds);
	if (seconds.overrun || !decode_id(chassis.value, &pdu->chassis_id) ||
	    !decode_id(port.value, &pdu->port_id))
		return LLDP_BAD_ID;
	return LLDP_OK;
}

static void keep_unknown(struct tlv tlv, struct lldpdu *pdu)
{
	pdu->tlvs_unrecognized++;
	if (pdu->unknown_count < LLDP_UNKNOWN_MAX)
		pdu->unknown[pdu->unknown_count++] = (struct unknown_tlv){ tlv.type, tlv.value };
}

/* Only the bad optional TLV is discarded, so that a cosmetic one cannot stop DCBX. */
static bool decode_optional(struct tlv tlv, struct lldpdu *pdu)
{
	struct cursor value = cursor_over(tlv.value);
	uint64_t key = tlv.type == TLV_TYPE_ORGANIZATION ? TLV_ORG(0, take_u32(&value)) : tlv.type;
	const struct tlv_codec *codec = find_codec(key);

	if (value.overrun)
		return false;
	if (!codec) {
		keep_unknown(tlv, pdu);
		return true;
	}
	if (lldpdu_has(pdu, codec->kind) && !codec->instances)
		return false;
	if (!codec->decode(&value, pdu) || value.overrun)
		return false;
	pdu->present |= BIT(codec->kind);
	return true;
}

/* The End TLV is optional, so a frame may also stop at an odd octet or at a kept FCS. */
static bool out_of_tlvs(struct cursor c, struct bytes frame)
{
	return c.left < TLV_HEADER_LEN || (c.left == ETHER_FCS_LEN && ether_ends_in_fcs(frame));
}

enum lldp_verdict lldpdu_decode(struct bytes frame, struct lldpdu *pdu)
{
	struct cursor c = cursor_over(frame);
	enum lldp_verdict verdict;

	lldpdu_clear(pdu);
	if (!ether_decode(&c, &pdu->ether) || pdu->ether.type != ETHER_TYPE_LLDP)
		return LLDP_NOT_LLDP;
	if (mac_compare(pdu->ether.destination, MAC_NEAREST_BRIDGE) != 0)
		return LLDP_OTHER_AGENT;
	if (frame.len > LLDP_RX_FRAME_MAX)
		return LLDP_TOO_LONG;
	verdict = decode_mandatory(&c, pdu);
	if (verdict != LLDP_OK)
		return verdict;
	pdu->ended = pdu->ttl == 0;
	while (!pdu->ended && !out_of_tlvs(c, frame)) {
		struct tlv tlv = take_tlv(&c);

		pdu->ended = tlv.type == TYPE_END;
		if (pdu->ended)
			break;
		/* The standard keeps the earlier TLVs, but the rest would look withdrawn. */
		if (c.overrun)
			return LLDP_TRUNCATED;
		if (tlv.type <= TYPE_TTL)
			return LLDP_REPEATED_ID;
		if (!decode_optional(tlv, pdu))
			pdu->tlvs_discarded++;
	}
	return LLDP_OK;
}

static void encode_id(struct writer *w, unsigned type, struct lldp_id id)
{
	size_t mark = tlv_open(w);

	put_u8(w, id.subtype);
	put_bytes(w, id.value.data, id.value.len);
	tlv_close(w, mark, type);
}

static bool encode_instance(struct writer *w, const struct tlv_codec *codec,
			    const struct lldpdu *pdu, size_t instance)
{
	struct writer attempt = *w;
	size_t mark = tlv_open(&attempt);
	bool organization = codec->key > TLV_TYPE_ORGANIZATION;

	if (organization)
		put_u32(&attempt, (uint32_t)codec->key);
	codec->encode(&attempt, pdu, instance);
	tlv_close(&attempt, mark, organization ? TLV_TYPE_ORGANIZATION : (unsigned)codec->key);
	if (attempt.overrun || attempt.room - attempt.len < TLV_HEADER_LEN)
		return false;
	*w = attempt;
	return true;
}

static bool encode_family(struct writer *w, const struct tlv_family *family,
			  const struct lldpdu *pdu)
{
	bool complete = true;

	for (size_t i = 0; i < family->count; i++) {
		const struct tlv_codec *codec = &family->codecs[i];
		size_t instances = codec->instances ? codec->instances(pdu) : 1;

		if (!codec->encode || !lldpdu_has(pdu, codec->kind))
			continue;
		for (size_t n = 0; n < instances; n++)
			complete &= encode_instance(w, codec, pdu, n);
	}
	return complete;
}

bool lldpdu_encode(const struct lldpdu *pdu, struct writer *frame)
{
	bool complete = true;
	size_t mark;

	ether_encode(frame, MAC_NEAREST_BRIDGE, pdu->ether.source, ETHER_TYPE_LLDP);
	encode_id(frame, TYPE_CHASSIS_ID, pdu->chassis_id);
	encode_id(frame, TYPE_PORT_ID, pdu->port_id);
	mark = tlv_open(frame);
	put_u16(frame, pdu->ttl);
	tlv_close(frame, mark, TYPE_TTL);
	for (size_t f = 0; f < COUNT_OF(families); f++)
		complete &= encode_family(frame, families[f], pdu);
	/* The End TLV is optional since 2016, but lldpad and lldpd both need it. */
	tlv_close(frame, tlv_open(frame), TYPE_END);
	ether_pad(frame);
	return complete && !frame->overrun;
}
