/* Which offers are adopted. */
#include "support/bench.h"
#include "support/unit.h"

#define LOCAL_4 "pfc { priorities = {4} }"

static struct text in_force(const struct bench *b, enum feature f)
{
	return describe_value(port_operational(VIEW(b), f), f);
}

TEST(pfc_follows_willingness_and_the_lower_address)
{
	static const struct {
		const char *keys;
		uint8_t sender;
		bool peer_willing;
		const char *result, *state;
	} cases[] = {
		{ LOCAL_4, OTHER, false, "3", "agreed" },
		{ LOCAL_4, SWITCH, true, "3", "agreed" },
		{ LOCAL_4, OTHER, true, "4", "mismatch" },
		{ "willing = false " LOCAL_4, SWITCH, false, "4", "mismatch" },
		{ "willing = false " LOCAL_4, SWITCH, true, "4", "mismatch" },
		{ "willing = false pfc { willing = true }", SWITCH, false, "3", "agreed" },
		{ "pfc { priorities = {4} require = {4} }", SWITCH, false, "4", "refused" },
		{ "pfc { priorities = {4} allow = {4, 5} }", SWITCH, false, "4", "refused" },
		{ "pfc { require = {3} allow = {3, 4} }", SWITCH, false, "3", "agreed" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct bench *b = bench_up(NULL, cases[i].keys);
		struct lldpdu *offer = with_pfc(FROM(cases[i].sender), BIT(3));

		offer->pfc.willing = cases[i].peer_willing;
		bench_hear_for(b, offer, SECONDS(10));
		assert_text(describe_priorities(b->sent.pfc.enable), cases[i].result);
		assert_string_equal(port_state(VIEW(b)), cases[i].state);
		assert_int_equal(bench_finds(b, "pfc-mismatch"), cases[i].result[0] == '4');
		bench_free(b);
	}
}

TEST(our_own_value_coming_back_is_followed_only_if_it_lasts)
{
	struct bench *b = bench_up(NULL, LOCAL_4);
	struct lldpdu *offer = with_pfc(FROM(SWITCH), BIT(3));

	offer->pfc.willing = true;
	bench_hear(b, offer);
	bench_hear_for(b, with_pfc(offer, BIT(4)), SECONDS(4));
	assert_text(in_force(b, FEATURE_PFC), "3");
	bench_wait(b, SECONDS(1));
	assert_text(in_force(b, FEATURE_PFC), "4");
	bench_free(b);
}

TEST(an_invalid_table_is_refused_and_the_last_good_one_stays)
{
	static const struct {
		struct ets_tables ets;
		const char *why;
	} cases[] = {
		{ { { 0, 0, 0, 1 }, { 10, 80 }, { E, E } }, "its shares total 90, not 100" },
		{ { { 0, 0, 0, 1 }, { 200, 156 }, { E, E } }, "its shares total 356, not 100" },
		{ { { 0, 0, 0, 1 }, { 50, 50 }, { E, 0 } }, "its shares total 50, not 100" },
		{ { { 0, 0, 0, 9 }, { 100 }, { E } }, "the reserved class 9" },
		{ { { 0 }, { 100 }, { E, 7 } }, "the reserved algorithm 7" },
		{ { { 15 }, { 30, 10, 10, 10, 10, 10, 10, 10 }, { E, E, E, E, E, E, E, E } },
		  "no class free" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct bench *b = bench_up(NULL, "");

		bench_hear(b, with_ets(FROM(SWITCH), ETS_10_80_10));
		bench_hear_for(b, with_pfc(with_ets(FROM(SWITCH), cases[i].ets), BIT(3)),
			       SECONDS(200));
		assert_text(in_force(b, FEATURE_ETS),
			    "tc0 10% (prio 0-2,4,5,7), tc1 80% (prio 3), tc2 10% (prio 6)");
		assert_text(in_force(b, FEATURE_PFC), "3");
		assert_contains(
			describe_reason(VIEW(b)->negotiation, &VIEW(b)->self, FEATURE_ETS).s,
			cases[i].why);
		assert_true(bench_finds(b, "offer-refused"));
		bench_hear(b, with_ets(FROM(SWITCH), ETS_NVIDIA));
		assert_false(bench_finds(b, "offer-refused"));
		bench_free(b);
	}
}

TEST(class_15_becomes_a_strict_class_and_all_strict_is_valid)
{
	struct bench *b = bench_up(NULL, "");

	bench_hear(b, with_ets(FROM(SWITCH), (struct ets_tables){ { 0, 0, 0, 1, 0, 0, 15, 15 },
								  { 50, 50 },
								  { E, E } }));
	assert_text(in_force(b, FEATURE_ETS),
		    "tc0 50% (prio 0-2,4,5), tc1 50% (prio 3), tc2 strict (prio 6,7)");
	bench_hear(b, with_ets(FROM(SWITCH), (struct ets_tables){ .prio_tc[7] = 1 }));
	assert_text(in_force(b, FEATURE_ETS), "tc0 strict (prio 0-6), tc1 strict (prio 7)");
	bench_free(b);
}

TEST(a_configuration_alone_is_adopted_only_on_request)
{
	struct bench *b = bench_up(NULL, "");
	struct lldpdu *offer = FROM(SWITCH);

	offer->present = BIT(TLV_ETS_CONFIG);
	offer->ets_config.tables = ETS_NVIDIA;
	bench_hear(b, offer);
	assert_text(in_force(b, FEATURE_ETS), "unset");
	assert_contains(describe_reason(VIEW(b)->negotiation, &VIEW(b)->self, FEATURE_ETS).s,
			"no Recommendation");
	bench_reload(b, "ets { follow-configuration = true }");
	assert_text(in_force(b, FEATURE_ETS),
		    "tc0 50% (prio 0-2,4,5,7), tc3 50% (prio 3), tc6 strict (prio 6)");
	bench_free(b);
}

TEST(the_recommendation_is_the_policys_even_after_adopting)
{
	struct bench *b = bench_up(NULL, "ets { recommend = true class 0 { bandwidth = 100 } }");

	bench_hear(b, with_ets(FROM(SWITCH), ETS_10_80_10));
	assert_int_equal(b->sent.ets_config.tables.tc_bw[1], 80);
	assert_text(describe_ets(&b->sent.ets_recommendation), "tc0 100% (prio 0-7)");
	bench_free(b);
}

TEST(local_entries_win_and_invalid_ones_are_skipped)
{
	struct bench *b = bench_up(NULL, "app { priority 5 { dscp = {26} } }");
	struct lldpdu *offer = with_app(with_app(FROM(SWITCH), DSCP(26, 3)), UDP(4791, 3));

	with_app(with_app(offer, UDP(4791, 3)), DSCP(64, 1));
	with_app(offer, (struct app_entry){ 6, 1, 80 });
	bench_hear(b, with_app(offer, (struct app_entry){ SELECTOR_ETHERTYPE, 1, 0x05ff }));
	assert_text(in_force(b, FEATURE_APP), "udp 4791 (RoCEv2) -> 3, dscp 26 (AF31) -> 5");
	assert_int_equal(b->sent.app_count, 2);
	/* A willing peer would learn its own entries back from us. */
	with_pfc(offer, 0)->pfc.willing = true;
	bench_hear(b, offer);
	assert_int_equal(b->sent.app_count, 1);
	bench_reload(b, "app { willing = false }");
	assert_text(in_force(b, FEATURE_APP), "empty");
	bench_free(b);
}

/*
 * As reported in:
 * https://github.com/intel/openlldp/issues/56
 */
TEST(with_two_peers_nothing_new_is_adopted)
{
	struct bench *b = bench_up(NULL, LOCAL_4);

	bench_hear(b, FROM(9));
	bench_hear(b, with_pfc(FROM(SWITCH), BIT(3)));
	assert_string_equal(port_state(VIEW(b)), "agreed");
	bench_hear(b, with_ttl(with_pfc(FROM(OTHER), BIT(5)), 10));
	/* Not even while the first drops its TLVs for a moment. */
	bench_hear(b, FROM(SWITCH));
	bench_hear(b, with_pfc(FROM(SWITCH), BIT(2)));
	assert_text(in_force(b, FEATURE_PFC), "3");
	assert_true(VIEW(b)->neighbors->count == 3 && bench_finds(b, "several-peers"));
	bench_wait(b, SECONDS(10));
	assert_text(in_force(b, FEATURE_PFC), "2");
	assert_false(bench_finds(b, "several-peers"));
	bench_free(b);
}

RUN_TESTS(CASE(pfc_follows_willingness_and_the_lower_address),
	  CASE(our_own_value_coming_back_is_followed_only_if_it_lasts),
	  CASE(an_invalid_table_is_refused_and_the_last_good_one_stays),
	  CASE(class_15_becomes_a_strict_class_and_all_strict_is_valid),
	  CASE(a_configuration_alone_is_adopted_only_on_request),
	  CASE(the_recommendation_is_the_policys_even_after_adopting),
	  CASE(local_entries_win_and_invalid_ones_are_skipped),
	  CASE(with_two_peers_nothing_new_is_adopted))
