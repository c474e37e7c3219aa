/* Where RoCE runs, what a profile comes to, and what moves with it. */
#include "core/protocol/buffers.h"
#include "core/reconcile/settings.h"
#include "support/bench.h"
#include "support/unit.h"

#define ETHERTYPE(type, priority) ((struct app_entry){ SELECTOR_ETHERTYPE, priority, type })
#define ROCE_ON(priority) with_app(with_pfc(FROM(SWITCH), BIT(priority)), UDP(4791, priority))

TEST(roces_priority_and_dscp)
{
	const struct {
		const char *keys;
		struct app_entry entries[3];
		uint8_t lossless, priority, dscp;
	} cases[] = {
		{ "", { UDP(4791, 4), ETHERTYPE(0x8915, 5), DSCP(26, 2) }, 0x3c, 4, 34 },
		{ "", { UDP(4791, 4), ETHERTYPE(0x8915, 5), DSCP(26, 2) }, 0x2c, 5, 42 },
		{ "", { UDP(4791, 4), ETHERTYPE(0x8915, 5), DSCP(26, 2) }, 0x0c, 2, 26 },
		{ "", { { SELECTOR_PORT, 1, 4791 }, DSCP(59, 1) }, 0x0a, 1, 59 },
		{ "", { DSCP(24, 3), DSCP(26, 3) }, 0x18, 3, 26 },
		{ "", { { 0 } }, 0x20, 5, 42 },
		{ "", { UDP(4791, 1) }, 0x30, 3, 26 },
		{ "roce { priority = 4 dscp = cs3 }", { { 0 } }, 0x18, 4, 24 },
		{ "app { priority 5 { udp = 4791 } }", { UDP(4791, 4) }, 0x30, 5, 42 },
		{ "", { DSCP(100, 3), DSCP(48, 200) }, 0x08, 3, 26 },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct port_policy policy = policy_from(cases[i].keys);
		struct app_set learned = { 0 };
		struct roce roce;

		for (size_t n = 0; n < COUNT_OF(cases[i].entries); n++)
			app_set_add(&learned, cases[i].entries[n]);
		roce = roce_locate(&policy, &learned, cases[i].lossless);
		assert_int_equal(roce.priority, cases[i].priority);
		assert_int_equal(roce.dscp, cases[i].dscp);
		assert_int_equal(roce.cnp_priority, 6);
		app_set_clear(&learned);
		policy_clear(&policy);
	}
}

TEST(a_profile_gives_its_share_and_any_key_beats_it)
{
	static const char *const cases[][3] = {
		{ "profile = roce", "3",
		  "tc0 50% (prio 0-2,4,5,7), tc1 50% (prio 3), tc2 strict (prio 6)" },
		{ "profile = roce-mixed roce { cnp-priority = 7 }", "3",
		  "tc0 70% (prio 0-2,4-6), tc1 30% (prio 3), tc2 strict (prio 7)" },
		{ "pfc { priorities = 5 } profile = roce-training", "5",
		  "tc0 20% (prio 0-4,7), tc1 80% (prio 5), tc2 strict (prio 6)" },
		{ "profile = roce ets { class 0 { bandwidth = 100 } }", "3",
		  "tc0 100% (prio 0-7)" },
		{ "roce {}", "unset", "unset" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct bench *b = bench_up(NULL, cases[i][0]);

		assert_text(describe_value(&VIEW(b)->negotiation->oper, FEATURE_PFC), cases[i][1]);
		assert_text(describe_value(&VIEW(b)->negotiation->oper, FEATURE_ETS), cases[i][2]);
		assert_int_equal(VIEW(b)->negotiation->oper.app.count, 4);
		bench_free(b);
	}
}

static struct bench *mlx5_with_rdma(const char *keys)
{
	struct bench *b = bench_new("mlx5_core");

	b->nic.settings.has = ITEM_BIT(ITEM_ECN_NP) | ITEM_BIT(ITEM_ECN_RP) | ITEM_BIT(ITEM_TOS) |
			      ITEM_BIT(ITEM_PAUSE);
	b->nic.settings.number[ITEM_PAUSE] = PAUSE_RX | PAUSE_TX;
	b->nic.settings.number[ITEM_ECN_NP] = b->nic.settings.number[ITEM_ECN_RP] = BIT(3) | BIT(0);
	bench_start(b, keys);
	return b;
}

TEST(ecn_is_turned_off_only_where_we_turned_it_on_even_after_a_restart)
{
	struct bench *b = mlx5_with_rdma("profile = roce");

	bench_hear_for(b, ROCE_ON(3), SECONDS(10));
	bench_hear_for(b, ROCE_ON(4), SECONDS(10));
	assert_int_equal(b->nic.settings.number[ITEM_ECN_RP], BIT(0) | BIT(3) | BIT(4));
	b->writes = 0;
	bench_restart(b, "profile = roce");
	assert_string_equal(port_state(VIEW(b)), "agreed");
	assert_int_equal(b->writes, 0);
	bench_hear_for(b, ROCE_ON(3), SECONDS(10));
	assert_int_equal(b->nic.settings.number[ITEM_ECN_RP], BIT(0) | BIT(3));
	bench_free(b);
}

TEST(nothing_of_roce_is_managed_without_the_section_but_pause_goes_off)
{
	struct bench *b = mlx5_with_rdma("");

	bench_hear_for(b, ROCE_ON(4), SECONDS(10));
	assert_true(b->writes == 2 && b->nic.settings.number[ITEM_PAUSE] == 0 &&
		    b->nic.values.pfc == BIT(4));
	bench_free(b);
}

TEST(under_hold_roce_stays_whole_where_it_is)
{
	const char *keys = "profile = roce disruptive = hold";
	struct bench *b = mlx5_with_rdma(keys);
	struct lldpdu *both = with_pfc(ROCE_ON(4), BIT(3) | BIT(4));

	bench_hear_for(b, with_pfc(ROCE_ON(3), BIT(3) | BIT(4)), SECONDS(40));
	b->writes = 0;
	bench_hear_for(b, both, SECONDS(10));
	bench_restart(b, keys);
	bench_hear_for(b, both, SECONDS(10));
	assert_true(b->writes == 0 && port_roce(VIEW(b)).dscp == 26 &&
		    bench_finds(b, "change-pending"));
	bench_apply(b);
	assert_true(b->nic.settings.number[ITEM_TOS] == 138 && port_roce(VIEW(b)).dscp == 34);
	bench_free(b);
}

#define HARMS_UNMARKED(priority) \
	"it puts RoCE on priority " #priority ", where all unmarked traffic would be paused with " \
	"it"

static void assert_refused_whole(const char *keys, const struct lldpdu *offer, enum feature culprit,
				 const char *reason)
{
	struct bench *b = mlx5_with_rdma(keys);

	bench_hear_for(b, ROCE_ON(3), SECONDS(40));
	b->writes = 0;
	for (int restarts = 0; restarts < 2; restarts++) {
		bench_hear_for(b, offer, SECONDS(40));
		assert_text(describe_objection(VIEW(b)->negotiation->feature[culprit].refusal),
			    reason);
		assert_true(bench_finds(b, "offer-refused"));
		assert_true(b->writes == 0 && b->nic.values.pfc == BIT(3));
		assert_int_equal(port_roce(VIEW(b)).priority, 3);
		bench_restart(b, keys);
	}
	bench_free(b);
}

TEST(an_offer_that_puts_roce_among_unmarked_traffic_is_refused_as_a_whole)
{
	assert_refused_whole("profile = roce", ROCE_ON(0), FEATURE_APP, HARMS_UNMARKED(0));
	assert_refused_whole("profile = roce",
			     with_app(with_pfc(FROM(SWITCH), BIT(0) | BIT(3)), DSCP(26, 0)),
			     FEATURE_APP, HARMS_UNMARKED(0));
	assert_refused_whole("profile = roce",
			     with_app(with_pfc(FROM(SWITCH), BIT(0)), UDP(4791, 3)), FEATURE_PFC,
			     HARMS_UNMARKED(0));
	assert_refused_whole("profile = roce  app { priority 1 { dscp = 0 } }", ROCE_ON(1),
			     FEATURE_APP, HARMS_UNMARKED(1));
}

TEST(roce_may_be_on_priority_0_by_the_policy_or_where_no_unmarked_traffic_is_paused)
{
	const struct {
		const char *keys;
		const struct lldpdu *offer;
	} cases[] = {
		{ "profile = roce  roce { priority = 0 }", ROCE_ON(0) },
		{ "profile = roce  pfc { priorities = 0 }", ROCE_ON(0) },
		{ "profile = roce", with_app(ROCE_ON(0), DSCP(0, 1)) },
		{ "profile = roce-lossy", ROCE_ON(0) },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct bench *b = mlx5_with_rdma(cases[i].keys);

		bench_hear_for(b, cases[i].offer, SECONDS(40));
		assert_false(bench_finds(b, "offer-refused"));
		assert_int_equal(port_roce(VIEW(b)).priority, 0);
		bench_free(b);
	}
}

TEST(headroom_at_100g_over_100_m_with_jumbo_frames)
{
	struct bench *b = bench_new("plain");

	b->nic.speed = 100000;
	bench_start(b, "mtu = 9000 pfc { cable-length = 100 }");
	assert_int_equal(headroom_for(&VIEW(b)->self), 9042 + 84 + 12500 + 25216 + 9042);
	bench_free(b);
}

RUN_TESTS(CASE(roces_priority_and_dscp), CASE(a_profile_gives_its_share_and_any_key_beats_it),
	  CASE(ecn_is_turned_off_only_where_we_turned_it_on_even_after_a_restart),
	  CASE(nothing_of_roce_is_managed_without_the_section_but_pause_goes_off),
	  CASE(under_hold_roce_stays_whole_where_it_is),
	  CASE(an_offer_that_puts_roce_among_unmarked_traffic_is_refused_as_a_whole),
	  CASE(roce_may_be_on_priority_0_by_the_policy_or_where_no_unmarked_traffic_is_paused),
	  CASE(headroom_at_100g_over_100_m_with_jumbo_frames))
