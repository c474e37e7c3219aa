/* CEE's TLV. Its forerunner CIN cannot describe RoCE, and is only recognised. */
#include "wire/tlv.h"

#define FLAG_ENABLE 0x80U
#define FLAG_WILLING 0x40U
#define FLAG_ERROR 0x20U
#define APP_ENTRY_LEN 6

enum { SUB_CONTROL = 1, SUB_GROUPS, SUB_PFC, SUB_APP, SUB_COUNT };

static void take_control(struct cursor *c, struct cee *cee)
{
	struct cee_control control = { .repeated = cee->control.present };

	control.oper_version = take_u8(c);
	control.max_version = take_u8(c);
	control.seq_no = take_u32(c);
	control.ack_no = take_u32(c);
	control.present = true;
	if (!c->overrun)
		cee->control = control;
}

/* False if the sub-TLV is too short for `body` more octets, and so counts as absent. */
static bool take_flags(struct cursor *c, size_t body, struct cee_flags *flags)
{
	uint32_t octet = take_u32(c) >> 8;

	if (c->overrun || c->left < body)
		return false;
	*flags = (struct cee_flags){ true, flags->present, octet & FLAG_ENABLE,
				     octet & FLAG_WILLING, octet & FLAG_ERROR };
	return true;
}

static void take_groups(struct cursor *c, struct cee *cee)
{
	if (!take_flags(c, PRIORITY_COUNT / 2 + CLASS_COUNT + 1, &cee->groups.flags))
		return;
	take_priority_map(c, cee->groups.pgid);
	take_into(c, cee->groups.percent, CLASS_COUNT);
	cee->groups.tcs_supported = take_u8(c);
}

static void take_pfc(struct cursor *c, struct cee *cee)
{
	if (!take_flags(c, 2, &cee->pfc.flags))
		return;
	cee->pfc.enable = take_u8(c);
	cee->pfc.tcs_supported = take_u8(c);
}

static void take_apps(struct cursor *c, struct cee *cee)
{
	if (!take_flags(c, 0, &cee->app_flags))
		return;
	while (c->left >= APP_ENTRY_LEN && cee->app_count < CEE_APP_MAX) {
		struct cee_app *app = &cee->app[cee->app_count++];

		app->protocol = take_u16(c);
		/* The selector sits in the low bits of the first octet of an OUI. */
		app->selector = take_number(c, 3) >> 16 & 0x03;
		app->priorities = take_u8(c);
	}
}

static bool decode_cee(struct cursor *c, struct lldpdu *pdu)
{
	static void (*const takers[SUB_COUNT])(struct cursor *, struct cee *) = {
		[SUB_CONTROL] = take_control,
		[SUB_GROUPS] = take_groups,
		[SUB_PFC] = take_pfc,
		[SUB_APP] = take_apps,
	};

	memset(&pdu->cee, 0, offsetof(struct cee, app));
	while (c->left >= TLV_HEADER_LEN) {
		struct tlv sub = take_tlv(c);
		struct cursor value = cursor_over(sub.value);

		if (sub.type < SUB_COUNT && takers[sub.type])
			takers[sub.type](&value, &pdu->cee);
	}
	return pdu->cee.control.present;
}

/* Returns the mark for tlv_close(). Both versions and the subtype are 0. */
static size_t open_feature(struct writer *w, struct cee_flags flags)
{
	size_t mark = tlv_open(w);

	put_u32(w, ((flags.enable ? FLAG_ENABLE : 0) | (flags.willing ? FLAG_WILLING : 0) |
		    (flags.error ? FLAG_ERROR : 0))
			   << 8);
	return mark;
}

static void put_apps(struct writer *w, const struct cee *cee)
{
	size_t mark = open_feature(w, cee->app_flags);

	for (size_t i = 0; i < cee->app_count; i++) {
		put_u16(w, cee->app[i].protocol);
		put_number(w, OUI_INTEL | (uint32_t)cee->app[i].selector << 16, 3);
		put_u8(w, cee->app[i].priorities);
	}
	tlv_close(w, mark, SUB_APP);
}

/* Control goes first, as Intel's parser assumes. */
static void encode_cee(struct writer *w, const struct lldpdu *pdu, size_t instance)
{
	const struct cee *cee = &pdu->cee;
	size_t mark = tlv_open(w);

	put_u8(w, cee->control.oper_version);
	put_u8(w, cee->control.max_version);
	put_u32(w, cee->control.seq_no);
	put_u32(w, cee->control.ack_no);
	tlv_close(w, mark, SUB_CONTROL);
	if (cee->groups.flags.present) {
		mark = open_feature(w, cee->groups.flags);
		put_priority_map(w, cee->groups.pgid);
		put_bytes(w, cee->groups.percent, CLASS_COUNT);
		put_u8(w, cee->groups.tcs_supported);
		tlv_close(w, mark, SUB_GROUPS);
	}
	if (cee->pfc.flags.present) {
		mark = open_feature(w, cee->pfc.flags);
		put_u8(w, cee->pfc.enable);
		put_u8(w, cee->pfc.tcs_supported);
		tlv_close(w, mark, SUB_PFC);
	}
	if (cee->app_flags.present)
		put_apps(w, cee);
}

static bool decode_cin(struct cursor *c, struct lldpdu *pdu)
{
	return true;
}

static const struct tlv_codec codecs[] = {
	{ TLV_CEE, TLV_ORG(OUI_INTEL, 2), decode_cee, encode_cee, NULL },
	{ TLV_CIN, TLV_ORG(OUI_INTEL, 1), decode_cin, NULL, NULL },
};

const struct tlv_family tlv_family_cee = { codecs, COUNT_OF(codecs) };
