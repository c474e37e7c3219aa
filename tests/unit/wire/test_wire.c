/* wire/ against literal octets. */
#include "core/protocol/lldp_text.h"
#include "support/unit.h"
#include "util/alloc.h"

#define ETHER "0180c200000e 020000000001 88cc "
#define IDS "0207 04020000000001  0405 0565746830 "
#define HEAD ETHER IDS "0602 0079 "
#define PFC_3 "fe06 0080c20b 8808 "
#define TABLES "00010020 283c000000000000 0202000000000000 "

/* In a block of exactly its size, so that ASan sees any read past the end. */
static struct bytes from_hex(const char *hex)
{
	uint8_t *data = allocate(strlen(hex));
	size_t len = 0;

	for (hex += strspn(hex, " "); *hex; hex += 2 + strspn(hex + 2, " "))
		data[len++] = (uint8_t)strtoul((char[]){ hex[0], hex[1], '\0' }, NULL, 16);
	return (struct bytes){ resize(data, len, 1), len };
}

static void release(struct bytes bytes)
{
	free((void *)bytes.data);
}

TEST(receive_rules)
{
	static const struct {
		const char *hex;
		enum lldp_verdict verdict;
		unsigned present, discarded, unrecognized;
	} cases[] = {
		{ "0180c200000e 020000000001 0800 4500", LLDP_NOT_LLDP },
		{ "0180c2000003 020000000001 88cc " IDS "0602 0079", LLDP_OTHER_AGENT },
		{ ETHER "0405 0565746830 0207 04020000000001 0602 0079", LLDP_BAD_ORDER },
		{ ETHER IDS "0602 00", LLDP_BAD_ORDER },
		{ ETHER "0201 04 0405 0565746830 0602 0079", LLDP_BAD_ID },
		{ ETHER IDS "0601 79", LLDP_BAD_ID },
		{ HEAD "0602 0079", LLDP_REPEATED_ID },
		{ HEAD PFC_3 "fe19 0080c209 80", LLDP_TRUNCATED },
		{ HEAD "fe06 0080", LLDP_TRUNCATED },
		{ ETHER IDS "0602 0000 ffff", LLDP_OK },
		{ ETHER IDS "0603 007900 " PFC_3, LLDP_OK, BIT(TLV_PFC) },
		{ HEAD PFC_3 "0000 ffffff", LLDP_OK, BIT(TLV_PFC) },
		{ HEAD PFC_3 "0009", LLDP_OK, BIT(TLV_PFC) },
		{ HEAD PFC_3 "ff", LLDP_OK, BIT(TLV_PFC) },
		{ HEAD "fe08 0080c20b 8808 aaaa", LLDP_OK, BIT(TLV_PFC) },
		{ HEAD PFC_3 "fe06 0080c20b 0810", LLDP_OK, BIT(TLV_PFC), 1 },
		{ HEAD "fe05 0080c20b 88 fe02 0080 0e02 0080", LLDP_OK, 0, 3 },
		{ HEAD "0e04 0080 0084 " PFC_3, LLDP_OK, BIT(TLV_PFC), 1 },
		{ HEAD "1008 0101 02 00000002 00", LLDP_OK, 0, 1 },
		{ HEAD "1202 abcd fe05 00000c01ff " PFC_3, LLDP_OK, BIT(TLV_PFC), 0, 2 },
	};
	struct lldpdu pdu;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct bytes frame = from_hex(cases[i].hex);

		if (lldpdu_decode(frame, &pdu) != cases[i].verdict)
			fail_msg("wrong verdict on %s", cases[i].hex);
		if (cases[i].verdict == LLDP_OK) {
			assert_int_equal(pdu.present, cases[i].present);
			assert_int_equal(pdu.tlvs_discarded, cases[i].discarded);
			assert_int_equal(pdu.tlvs_unrecognized, cases[i].unrecognized);
			assert_int_equal(pdu.pfc.enable, lldpdu_has(&pdu, TLV_PFC) ? 0x08 : 0);
		}
		release(frame);
	}
}

static const char everything[] =
	HEAD "fe19 0080c209 80" TABLES "fe19 0080c20a 00" TABLES PFC_3
	     "fe14 0080c20c 00 618915 6312b7 65001a c50030 010000"
	     "0806 75706c696e6b  0a05 686f737431  0e04 00800080"
	     "100c 0501c0000201 0200000002 00  100c 0501c0000202 0200000003 00"
	     "fe06 0080c201 0064  fe09 0080c207 0700000005  fe09 00120f01 0300010036"
	     "fe06 00120f04 233a  fe0b 0080c203 0064 04726f6365  0000";

TEST(every_tlv_decodes)
{
	struct bytes frame = from_hex(everything);
	struct lldpdu pdu;

	assert_int_equal(lldpdu_decode(frame, &pdu), LLDP_OK);
	assert_text(describe_sender(&pdu), "host1 eth0");
	assert_text(label_chassis_id(pdu.chassis_id), "02:00:00:00:00:01");
	assert_true(pdu.ttl == 121 && pdu.ets_config.willing && pdu.ets_config.max_tcs == 8);
	assert_text(describe_ets(&pdu.ets_recommendation),
		    "tc0 40% (prio 0-2,4,5,7), tc1 60% (prio 3), tc2 strict (prio 6)");
	assert_true(pdu.pfc.willing && !pdu.pfc.mbc && pdu.pfc.cap == 8);
	assert_int_equal(pdu.app_count, 5);
	assert_text(describe_app(pdu.app[0]), "ethertype 0x8915 (RoCEv1) -> 3");
	assert_text(describe_app(pdu.app[3]), "dscp 48 (CS6) -> 6");
	assert_text(describe_app(pdu.app[4]), "default -> 0");
	/*
	 * A second address must not cost the TLVs after it. As reported in:
	 * https://github.com/intel/openlldp/pull/130
	 */
	assert_text(label_address(pdu.management[1].family, pdu.management[1].address),
		    "192.0.2.2");
	assert_true(pdu.port_vlan == 100 && pdu.frame_size == 9018 && pdu.mac_phy.mau_type == 54);
	assert_true(pdu.aggregation.status == 7 && pdu.aggregation.port_id == 5);
	assert_text(label_text(pdu.vlan_name[0].name), "roce");
	release(frame);
}

TEST(every_tlv_encodes_to_the_same_octets)
{
	struct bytes frame = from_hex(everything);
	uint8_t buffer[LLDP_TX_FRAME_MAX];
	struct writer out = writer_into(buffer, sizeof(buffer));
	struct lldpdu pdu;

	lldpdu_decode(frame, &pdu);
	assert_true(lldpdu_encode(&pdu, &out));
	assert_int_equal(out.len, frame.len);
	assert_memory_equal(buffer, frame.data, frame.len);
	release(frame);
}

TEST(a_frame_cut_anywhere_is_never_read_past_its_end)
{
	struct bytes whole = from_hex(everything);
	size_t accepted = 0;
	struct lldpdu pdu;

	for (size_t len = 0; len < whole.len; len++) {
		struct bytes cut = { memcpy(allocate(len), whole.data, len), len };

		accepted += lldpdu_decode(cut, &pdu) == LLDP_OK;
		release(cut);
	}
	/* After the TTL and after each of 14 TLVs, and one octet later. */
	assert_int_equal(accepted, 2 * 15);
	release(whole);
}

/*
 * As reported in:
 * https://github.com/intel/openlldp/issues/82
 */
TEST(a_tlv_that_does_not_fit_costs_only_itself)
{
	struct bytes frame = from_hex(everything);
	uint8_t text[255] = { 0 };
	uint8_t buffer[300];
	struct writer out = writer_into(buffer, sizeof(buffer));
	struct lldpdu pdu;
	uint32_t others;

	lldpdu_decode(frame, &pdu);
	others = pdu.present;
	pdu.present |= BIT(TLV_SYSTEM_DESCRIPTION);
	pdu.system_description = (struct bytes){ text, sizeof(text) };
	assert_false(lldpdu_encode(&pdu, &out));
	assert_int_equal(lldpdu_decode((struct bytes){ buffer, out.len }, &pdu), LLDP_OK);
	assert_true(pdu.present == others && pdu.ended);
	release(frame);
}

TEST(cee_decodes_and_encodes_to_the_same_octets)
{
	struct bytes frame =
		from_hex(HEAD "fe3d 001b2102 020a 0000 00000001 00000000 0411 00008000 000100f0 "
			      "283c000000000000 08"
			      "0606 00008000 0808 0810 00008000 8915001b2108 12b7011b2108 0000");
	uint8_t buffer[LLDP_TX_FRAME_MAX];
	struct writer out = writer_into(buffer, sizeof(buffer));
	struct lldpdu pdu;

	assert_int_equal(lldpdu_decode(frame, &pdu), LLDP_OK);
	assert_true(pdu.cee.control.seq_no == 1 && pdu.cee.control.ack_no == 0);
	assert_true(pdu.cee.groups.pgid[3] == 1 && pdu.cee.groups.pgid[6] == 15 &&
		    pdu.cee.groups.percent[1] == 60);
	assert_true(pdu.cee.pfc.enable == 8 && pdu.cee.pfc.flags.enable &&
		    !pdu.cee.pfc.flags.willing);
	assert_true(pdu.cee.app[1].protocol == 4791 &&
		    pdu.cee.app[1].selector == CEE_SELECTOR_PORT);
	assert_true(lldpdu_encode(&pdu, &out));
	assert_true(bytes_equal(frame, (struct bytes){ buffer, out.len }));
	release(frame);
}

TEST(escaping_leaves_only_printable_ascii)
{
	const uint8_t text[] = { 'a', 0, 0x1b, '\n', '\\', 0x7f, 0xc3, 0xa9 };
	char out[64];

	assert_string_equal(escape((struct bytes){ text, sizeof(text) }, out, sizeof(out)),
			    "a\\x00\\x1b\\n\\\\\\x7f\\xc3\\xa9");
	assert_string_equal(escape((struct bytes){ text, sizeof(text) }, out, 8), "a\\x00");
}

RUN_TESTS(CASE(receive_rules), CASE(every_tlv_decodes),
	  CASE(cee_decodes_and_encodes_to_the_same_octets),
	  CASE(every_tlv_encodes_to_the_same_octets),
	  CASE(a_frame_cut_anywhere_is_never_read_past_its_end),
	  CASE(a_tlv_that_does_not_fit_costs_only_itself),
	  CASE(escaping_leaves_only_printable_ascii))
