/* What stays in force through silence, withdrawal, link loss and restarts. */
#include "core/findings/findings.h"
#include "support/bench.h"
#include "support/unit.h"

#define LOCAL_4 "pfc { priorities = {4} } "
#define OFFER_3 with_app(with_pfc(FROM(SWITCH), BIT(3)), DSCP(26, 3))

static struct bench *agreed_on_3(const char *driver, const char *keys)
{
	struct bench *b = bench_up(driver, keys);

	bench_hear_for(b, OFFER_3, SECONDS(10));
	assert_string_equal(port_state(VIEW(b)), "agreed");
	b->writes = 0;
	return b;
}

/* Asserts that the NIC keeps PFC 3 for just this long, and has 4 once that has settled. */
static void assert_held_for(struct bench *b, msec_t time)
{
	bench_wait(b, time);
	assert_int_equal(b->writes, 0);
	bench_wait(b, DEBOUNCE_TIME);
	assert_int_equal(b->nic.values.pfc, BIT(4));
}

TEST(silence_is_held_for_ever_by_default)
{
	struct bench *b = agreed_on_3("mlx5_core", LOCAL_4);

	bench_wait(b, SECONDS(86400));
	assert_true(b->writes == 0 && b->sent.pfc.enable == BIT(3) &&
		    bench_finds(b, "peer-silent"));
	bench_hear(b, OFFER_3);
	assert_false(bench_finds(b, "peer-silent"));
	bench_free(b);
}

TEST(silence_is_no_finding_until_the_switch_has_had_its_interval)
{
	struct bench *b = agreed_on_3("plain", "");

	for (int restarted = 0; restarted <= 1; restarted++) {
		if (restarted) {
			bench_stop(b, SECONDS(200));
			bench_start(b, "");
		} else {
			bench_link(b, false);
			bench_link(b, true);
		}
		bench_wait(b, SECONDS(34));
		assert_int_equal(b->findings_told, 0);
		bench_wait(b, SECONDS(2));
		assert_true(b->findings_told == 1 && bench_finds(b, "peer-silent"));
		bench_hear(b, OFFER_3);
	}
	bench_free(b);
}

TEST(an_observer_waits_a_whole_interval_for_the_first_frame)
{
	struct bench *b = bench_up("mlx5_core", "observe = true  profile = roce");
	struct finding finding;

	bench_wait(b, SECONDS(30));
	assert_false(bench_finds(b, "nothing-received") || port_settled(VIEW(b), b->now));
	bench_wait(b, SECONDS(6));
	assert_true(bench_finds(b, "nothing-received") && port_settled(VIEW(b), b->now));
	bench_hear_for(b, OFFER_3, SECONDS(2));
	assert_true(bench_finds(b, "roce-lossy"));
	for (size_t i = 0; findings_next(VIEW(b), b->now, &i, &finding);) {
		if (strcmp(finding_name(finding.id), "roce-lossy") == 0)
			assert_non_null(strstr(finding.line.s, "{ observe = false }"));
	}
	bench_free(b);
}

TEST(grace_counts_only_while_the_link_is_up)
{
	struct bench *b = agreed_on_3("plain", LOCAL_4 "peer-grace = 60");

	bench_hear(b, with_ttl(FROM(SWITCH), 0));
	bench_wait(b, SECONDS(20));
	bench_link(b, false);
	bench_wait(b, SECONDS(500));
	bench_link(b, true);
	assert_held_for(b, SECONDS(40));
	bench_free(b);
}

TEST(a_withdrawal_is_held_for_90_seconds_or_the_grace)
{
	static const struct {
		const char *keys;
		unsigned seconds;
	} cases[] = { { LOCAL_4, 90 },
		      { LOCAL_4 "peer-grace = 7", 7 },
		      { LOCAL_4 "peer-grace = 0", 0 } };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct bench *b = agreed_on_3("plain", cases[i].keys);
		struct lldpdu *empty_table = FROM(SWITCH);

		empty_table->present = BIT(TLV_APP);
		bench_hear(b, empty_table);
		assert_int_equal(bench_finds(b, "offer-withdrawn"), cases[i].seconds > 0);
		assert_held_for(b, SECONDS(cases[i].seconds));
		assert_false(bench_finds(b, "offer-withdrawn"));
		bench_free(b);
	}
}

TEST(without_a_local_value_the_last_one_is_kept_and_an_empty_list_is_a_value)
{
	struct bench *b = agreed_on_3("ice", "peer-grace = 0");

	bench_hear_for(b, FROM(SWITCH), SECONDS(200));
	assert_true(b->writes == 0 && !bench_finds(b, "offer-withdrawn"));
	assert_string_equal(port_source(VIEW(b), FEATURE_PFC), "previous");
	bench_reload(b, "app { priority 3 { dscp = {} } }");
	assert_true(b->nic.values.app.count == 0 && b->nic.values.pfc == BIT(3));
	bench_free(b);
}

TEST(a_rival_does_not_win_by_speaking_first_after_a_link_down_or_a_restart)
{
	struct bench *b = agreed_on_3("mlx5_core", LOCAL_4);
	struct lldpdu *rival = with_pfc(FROM(OTHER), BIT(5));

	bench_hear(b, rival);
	bench_link(b, false);
	bench_link(b, true);
	bench_hear_for(b, rival, SECONDS(30));
	bench_restart(b, LOCAL_4);
	bench_hear_for(b, rival, SECONDS(89));
	assert_true(b->writes == 0 && bench_finds(b, "several-peers"));
	bench_hear_for(b, rival, SECONDS(2));
	assert_int_equal(b->nic.values.pfc, BIT(5));
	bench_free(b);
}

TEST(a_different_neighbour_after_link_down_ends_the_hold_but_a_known_one_does_not)
{
	struct bench *b = agreed_on_3("plain", LOCAL_4);

	bench_hear(b, FROM(OTHER));
	bench_hear(b, with_ttl(FROM(SWITCH), 0));
	bench_link(b, false);
	bench_link(b, true);
	bench_hear_for(b, FROM(OTHER), SECONDS(100));
	bench_hear(b, FROM(9));
	assert_held_for(b, 0);
	bench_free(b);

	b = agreed_on_3("plain", LOCAL_4);
	bench_link(b, false);
	bench_link(b, true);
	bench_hear(b, with_ets(FROM(OTHER), ETS_NVIDIA));
	assert_held_for(b, 0);
	bench_free(b);
}

TEST(the_wait_at_start)
{
	static const struct {
		const char *keys;
		bool up;
		uint8_t nic_pfc;
		msec_t first_write;
	} cases[] = {
		{ LOCAL_4, true, 0, SECONDS(5) + DEBOUNCE_TIME },
		{ LOCAL_4, true, BIT(3), SECONDS(35) + DEBOUNCE_TIME },
		{ LOCAL_4, false, BIT(3), 0 },
		{ LOCAL_4 "willing = false", true, BIT(3), 0 },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct bench *b = bench_new("plain");
		msec_t start = b->now;

		b->link.up = cases[i].up;
		b->nic.values.pfc = cases[i].nic_pfc;
		bench_start(b, cases[i].keys);
		if (cases[i].up)
			assert_int_equal(b->sent.pfc.enable,
					 cases[i].first_write ? cases[i].nic_pfc : BIT(4));
		bench_wait(b, SECONDS(100));
		assert_int_equal(b->writes, 1);
		assert_int_equal(b->written_at[0] - start, cases[i].first_write);
		bench_free(b);
	}
}

TEST(a_restart_writes_nothing_even_without_grace_and_keeps_ownership)
{
	struct bench *b = agreed_on_3("ice", LOCAL_4 "peer-grace = 0");
	struct lldpdu *offer = with_app(OFFER_3, DSCP(35, 3));

	bench_hear_for(b, offer, SECONDS(10));
	b->writes = 0;
	bench_restart(b, LOCAL_4 "peer-grace = 0");
	assert_true(b->sent.pfc.enable == BIT(3) && b->sent.app_count == 2);
	bench_hear(b, FROM(OTHER));
	bench_wait(b, SECONDS(30));
	bench_hear_for(b, offer, SECONDS(100));
	assert_int_equal(b->writes, 0);
	bench_hear_for(b, with_app(with_pfc(FROM(SWITCH), BIT(3)), DSCP(24, 3)), SECONDS(5));
	assert_true(app_set_has(&b->nic.values.app, DSCP(24, 3)));
	assert_false(app_set_has(&b->nic.values.app, DSCP(35, 3)));
	bench_free(b);
}

TEST(a_restart_during_the_wait_waits_again_and_after_it_does_not)
{
	struct bench *b = bench_up("plain", LOCAL_4);

	bench_restart(b, LOCAL_4);
	assert_string_equal(port_state(VIEW(b)), "waiting");
	bench_wait(b, SECONDS(6));
	assert_true(bench_finds(b, "nothing-received"));
	bench_restart(b, LOCAL_4);
	assert_string_equal(port_state(VIEW(b)), "local");
	bench_free(b);
}

TEST(our_own_bounce_does_not_start_a_loop)
{
	struct bench *b = bench_up("mlx5_core", LOCAL_4 "peer-grace = 0");

	for (int i = 0; i < 20; i++) {
		bench_hear(b, OFFER_3);
		bench_wait(b, SECONDS(30));
	}
	assert_true(b->flaps == 1 && b->nic.values.pfc == BIT(3));
	bench_free(b);
}

RUN_TESTS(CASE(silence_is_held_for_ever_by_default),
	  CASE(silence_is_no_finding_until_the_switch_has_had_its_interval),
	  CASE(an_observer_waits_a_whole_interval_for_the_first_frame),
	  CASE(grace_counts_only_while_the_link_is_up),
	  CASE(a_withdrawal_is_held_for_90_seconds_or_the_grace),
	  CASE(without_a_local_value_the_last_one_is_kept_and_an_empty_list_is_a_value),
	  CASE(a_rival_does_not_win_by_speaking_first_after_a_link_down_or_a_restart),
	  CASE(a_different_neighbour_after_link_down_ends_the_hold_but_a_known_one_does_not),
	  CASE(the_wait_at_start),
	  CASE(a_restart_writes_nothing_even_without_grace_and_keeps_ownership),
	  CASE(a_restart_during_the_wait_waits_again_and_after_it_does_not),
	  CASE(our_own_bounce_does_not_start_a_loop))
