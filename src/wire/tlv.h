/*
 * Inside wire/: TLV framing, and the table through which a family of TLVs plugs into
 * lldpdu_decode() and lldpdu_encode().
 */
#ifndef WIRE_TLV_H
#define WIRE_TLV_H

#include "wire/lldpdu.h"

#define TLV_HEADER_LEN 2
#define TLV_LENGTH_MAX 511
#define TLV_TYPE_ORGANIZATION 127

#define OUI_DOT1 0x0080c2U
#define OUI_DOT3 0x00120fU
#define OUI_INTEL 0x001b21U

/* What tells one TLV from another: its type, or for type 127 its OUI and subtype. */
#define TLV_ORG(oui, subtype) ((uint64_t)1 << 32 | (uint64_t)(oui) << 8 | (subtype))

struct tlv {
	uint8_t type;
	struct bytes value;
};

struct tlv_codec {
	enum tlv_kind kind;
	uint64_t key;
	/* False, or an overrun cursor, discards this TLV alone. Excess octets are ignored. */
	bool (*decode)(struct cursor *value, struct lldpdu *pdu);
	void (*encode)(struct writer *value, const struct lldpdu *pdu, size_t instance);
	/* Set only for a TLV that a frame may hold several times. */
	size_t (*instances)(const struct lldpdu *pdu);
};

struct tlv_family {
	const struct tlv_codec *codecs;
	size_t count;
};

extern const struct tlv_family tlv_family_ieee, tlv_family_cee, tlv_family_basic, tlv_family_link;

static inline struct tlv take_tlv(struct cursor *c)
{
	uint16_t header = take_u16(c);

	return (struct tlv){ (uint8_t)(header >> 9), take_bytes(c, header & TLV_LENGTH_MAX) };
}

/* Reserves a header. Returns the mark for tlv_close(), which fills it in. */
static inline size_t tlv_open(struct writer *w)
{
	size_t mark = w->len;

	put_u16(w, 0);
	return mark;
}

static inline void tlv_close(struct writer *w, size_t mark, unsigned type)
{
	size_t len = w->len - mark - TLV_HEADER_LEN;
	struct writer header = writer_into(w->start + mark, TLV_HEADER_LEN);

	if (w->overrun || len > TLV_LENGTH_MAX)
		w->overrun = true;
	else
		put_u16(&header, type << 9 | (unsigned)len);
}

/* A class or group per priority, four bits each, priority 0 in the top nibble. */
static inline void take_priority_map(struct cursor *c, uint8_t map[PRIORITY_COUNT])
{
	uint32_t nibbles = take_u32(c);

	for_each_priority(p)
		map[p] = nibbles >> (28 - 4 * p) & 0x0f;
}

static inline void put_priority_map(struct writer *w, const uint8_t map[PRIORITY_COUNT])
{
	uint32_t nibbles = 0;

	for_each_priority(p)
		nibbles = nibbles << 4 | (map[p] & 0x0fU);
	put_u32(w, nibbles);
}

#endif
