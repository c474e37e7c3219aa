/* CEE's control and feature machines, its conversions, and the choice of dialect. */
#include "support/bench.h"
#include "support/unit.h"

#define CEE(pfc, seq, ack) with_cee(FROM(SWITCH), pfc, seq, ack)
#define LOCAL_4 "pfc { priorities = {4} } "

static void assert_numbers(const struct bench *b, uint32_t seq_no, uint32_t ack_no)
{
	assert_int_equal(b->sent.present & TLVS_DCBX, BIT(TLV_CEE));
	assert_int_equal(b->sent.cee.control.seq_no, seq_no);
	assert_int_equal(b->sent.cee.control.ack_no, ack_no);
}

/*
 * As reported in:
 * https://bxin.cisco.com/c/en/us/support/docs/switches/nexus-5000-series-switches/116249-troubleshoot-nexus-00.html
 */
TEST(the_first_frame_is_acknowledged_and_adopted_once_we_are)
{
	struct bench *b = bench_up(NULL, LOCAL_4);

	bench_hear(b, CEE(BIT(3), 7, 0));
	assert_numbers(b, 1, 7);
	bench_wait(b, SECONDS(5));
	assert_true(VIEW(b)->self.nic->values.pfc == BIT(4) &&
		    bench_finds(b, "cee-unacknowledged"));
	bench_hear(b, CEE(BIT(3), 7, 1));
	assert_true(VIEW(b)->self.nic->values.pfc == BIT(3) &&
		    !bench_finds(b, "cee-unacknowledged"));
	assert_text(describe_apps(&VIEW(b)->self.nic->values.app), "port 4791 (RoCEv2) -> 3");
	bench_hear(b, CEE(BIT(5), 2, 1));
	assert_numbers(b, 1, 2);
	/* Unlike in IEEE, we go on advertising our own wish. */
	assert_true(VIEW(b)->self.nic->values.pfc == BIT(5) && b->sent.cee.pfc.enable == BIT(4));
	bench_free(b);
}

TEST(one_change_is_in_flight_and_a_restarted_peer_is_answered)
{
	struct bench *b = bench_up(NULL, LOCAL_4);
	unsigned frames;

	bench_hear_for(b, CEE(BIT(3), 1, 1), SECONDS(10));
	bench_reload(b, "pfc { priorities = {5} }");
	bench_reload(b, "pfc { priorities = {6} }");
	assert_true(b->sent.cee.control.seq_no == 2 && b->sent.cee.pfc.enable == BIT(5));
	bench_hear(b, CEE(BIT(3), 1, 2));
	assert_true(b->sent.cee.control.seq_no == 3 && b->sent.cee.pfc.enable == BIT(6));
	frames = b->frames;
	bench_hear_for(b, CEE(BIT(3), 1, 0), SECONDS(3));
	assert_int_equal(b->frames - frames, 3);
	bench_free(b);
}

TEST(the_feature_machine)
{
	static const struct {
		const char *keys;
		struct cee_flags peer;
		unsigned in_force;
		bool error;
	} cases[] = {
		{ LOCAL_4, { true, .enable = true }, 3, false },
		{ LOCAL_4, { false }, 4, true },
		{ LOCAL_4, { true, .enable = false }, 4, false },
		{ LOCAL_4, { true, .enable = true, .error = true }, 4, false },
		{ LOCAL_4, { true, .enable = true, .willing = true }, 4, true },
		{ LOCAL_4 "willing = no", { true, .enable = true, .willing = true }, 4, false },
		{ LOCAL_4 "willing = no", { true, .enable = true }, 4, true },
		{ "pfc { priorities = {3} willing = no }", { true, .enable = true }, 3, false },
		{ "pfc { priorities = {4} allow = {4} }", { true, .enable = true }, 4, true },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct bench *b = bench_up(NULL, cases[i].keys);
		struct lldpdu *offer = CEE(BIT(3), 1, 1);

		offer->cee.pfc.flags = cases[i].peer;
		bench_hear_for(b, offer, SECONDS(2));
		assert_int_equal(VIEW(b)->self.nic->values.pfc, BIT(cases[i].in_force));
		assert_int_equal(b->sent.cee.pfc.flags.error, cases[i].error);
		assert_false(b->sent.cee.groups.flags.error);
		bench_free(b);
	}
}

TEST(a_write_that_fails_sets_the_error_bit)
{
	struct bench *b = bench_up("plain", "");

	b->failures = 3;
	bench_hear_for(b, CEE(BIT(3), 1, 1), 500);
	bench_hear_for(b, CEE(BIT(3), 1, 2), 500);
	assert_true(b->sent.cee.pfc.flags.error);
	bench_hear_for(b, CEE(BIT(3), 1, 3), 500);
	bench_hear_for(b, CEE(BIT(3), 1, 4), SECONDS(3));
	assert_true(!b->sent.cee.pfc.flags.error && b->nic.values.pfc == BIT(3));
	bench_free(b);
}

TEST(groups_become_classes_and_back)
{
	static const struct {
		struct cee_groups groups;
		const char *classes;
	} cases[] = {
		{ { .pgid = { 2, 2, 2, 5, 2, 2, 15, 15 }, .percent = { 0, 0, 30, 0, 0, 70 } },
		  "tc0 30% (prio 0-2,4,5), tc1 70% (prio 3), tc2 strict (prio 6,7)" },
		{ { .pgid = { 0, 0, 0, 1 }, .percent = { 20, 60, 20 } },
		  "tc0 25% (prio 0-2,4-7), tc1 75% (prio 3)" },
		{ { .pgid = { 15, 15, 15, 15, 15, 15, 15, 15 } }, "tc0 strict (prio 0-7)" },
	};
	struct cee_groups groups;
	struct ets_tables ets;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		ets = ets_from_groups(&cases[i].groups);
		assert_text(describe_ets(&ets), cases[i].classes);
	}
	ets = ets_from_groups(&(struct cee_groups){ .percent = { 90 } });
	assert_int_equal(ets_validate(&ets).kind, OBJECTION_TOTAL);
	ets = ets_from_groups(&(struct cee_groups){ .pgid = { 9 }, .percent = { 100 } });
	assert_int_equal(ets_validate(&ets).kind, OBJECTION_RESERVED_CLASS);
	groups_from_ets(&groups, &ETS_NVIDIA);
	assert_memory_equal(groups.pgid, ((uint8_t[]){ 0, 0, 0, 3, 0, 0, 15, 0 }), PRIORITY_COUNT);
	assert_memory_equal(groups.percent, ((uint8_t[]){ 50, 0, 0, 50, 0, 0, 0, 0 }), CLASS_COUNT);
}

static bool speaks_cee(const struct bench *b)
{
	return lldpdu_has(&b->sent, TLV_CEE);
}

TEST(ieee_stays_while_its_offer_is_held_and_returns_with_the_peer_or_the_link)
{
	struct bench *b = bench_up(NULL, LOCAL_4);

	bench_hear(b, with_pfc(CEE(BIT(5), 1, 1), BIT(3)));
	bench_hear_for(b, CEE(BIT(5), 1, 1), SECONDS(89));
	assert_true(!speaks_cee(b) && VIEW(b)->self.nic->values.pfc == BIT(3));
	bench_hear_for(b, CEE(BIT(5), 1, 1), SECONDS(3));
	assert_true(speaks_cee(b) && VIEW(b)->self.nic->values.pfc == BIT(5));
	bench_restart(b, LOCAL_4);
	assert_true(speaks_cee(b) && VIEW(b)->self.nic->values.pfc == BIT(5));
	bench_link(b, false);
	bench_link(b, true);
	assert_false(speaks_cee(b));
	bench_hear(b, CEE(BIT(5), 1, 1));
	assert_true(speaks_cee(b));
	bench_hear(b, with_pfc(FROM(SWITCH), BIT(3)));
	assert_true(!speaks_cee(b) && b->sent.pfc.enable == BIT(3));
	bench_free(b);
}

TEST(a_forced_dialect_ignores_the_other_and_says_so)
{
	struct bench *b = bench_up(NULL, LOCAL_4 "dialect = ieee");

	bench_hear_for(b, CEE(BIT(3), 1, 1), SECONDS(2));
	assert_true(!speaks_cee(b) && VIEW(b)->self.nic->values.pfc == BIT(4) &&
		    bench_finds(b, "dialect-mismatch"));
	bench_reload(b, LOCAL_4 "dialect = cee");
	bench_hear_for(b, with_pfc(CEE(BIT(3), 1, 1), BIT(5)), SECONDS(2));
	assert_true(speaks_cee(b) && VIEW(b)->self.nic->values.pfc == BIT(3) &&
		    !bench_finds(b, "dialect-mismatch"));
	bench_free(b);
}

RUN_TESTS(CASE(the_first_frame_is_acknowledged_and_adopted_once_we_are),
	  CASE(one_change_is_in_flight_and_a_restarted_peer_is_answered), CASE(the_feature_machine),
	  CASE(a_write_that_fails_sets_the_error_bit), CASE(groups_become_classes_and_back),
	  CASE(ieee_stays_while_its_offer_is_held_and_returns_with_the_peer_or_the_link),
	  CASE(a_forced_dialect_ignores_the_other_and_says_so))
