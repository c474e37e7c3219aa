/* When writes go out: settling, limits, retries, repairs and held changes. */
#include <errno.h>

#include "support/bench.h"
#include "support/unit.h"

#define OFFER(priority) with_pfc(FROM(SWITCH), BIT(priority))
#define STATIC_3 "willing = false pfc { priorities = {3} }"

static void tool_sets_pfc(struct bench *b, uint8_t enable)
{
	b->nic.values.pfc = enable;
	port_set_nic(b->port, &b->nic, true, b->now);
	bench_poll(b);
}

TEST(a_write_waits_200_ms_of_quiet_and_a_second_at_most)
{
	struct bench *b = bench_up("plain", "");
	msec_t start = b->now;

	bench_hear(b, OFFER(3));
	bench_wait(b, 199);
	assert_true(b->writes == 0 && b->sent.pfc.enable == 0);
	bench_wait(b, 1);
	assert_true(b->writes == 1 && b->sent.pfc.enable == BIT(3));
	for (unsigned i = 0; i < 12; i++) {
		bench_hear(b, OFFER(i % 2));
		bench_wait(b, 100);
	}
	assert_true(b->writes == 2 && b->written_at[1] == start + 1200);
	bench_free(b);
}

TEST(a_change_that_is_taken_back_in_time_costs_nothing)
{
	struct bench *b = bench_up("plain", "");

	bench_hear_for(b, OFFER(3), SECONDS(1));
	bench_hear_for(b, OFFER(4), 100);
	bench_hear_for(b, OFFER(3), SECONDS(5));
	assert_int_equal(b->writes, 1);
	bench_free(b);
}

TEST(a_changing_peer_gets_five_rounds_then_one_in_30_seconds)
{
	struct bench *b = bench_up("plain", "");

	for (unsigned enable = 1; enable <= 100; enable++)
		bench_hear_for(b, with_pfc(FROM(SWITCH), enable), SECONDS(1));
	assert_int_equal(b->writes, 5 + 3);
	assert_true(bench_finds(b, "writes-limited"));
	bench_wait(b, SECONDS(30));
	assert_true(b->nic.values.pfc == 100 && !bench_finds(b, "writes-limited"));
	bench_free(b);
}

TEST(a_tool_that_keeps_undoing_is_limited_too)
{
	struct bench *b = bench_up("plain", STATIC_3);

	for (int i = 0; i < 20; i++) {
		tool_sets_pfc(b, 0);
		bench_wait(b, SECONDS(1));
	}
	assert_int_equal(b->writes, 1 + 5);
	assert_true(bench_finds(b, "writes-limited") && bench_finds(b, "nic-drift"));
	bench_wait(b, SECONDS(100));
	assert_true(b->nic.values.pfc == BIT(3) && !bench_finds(b, "nic-drift"));
	bench_free(b);
}

/* The first set-up is not counted. */
static struct bench *after_five_bounces(void)
{
	struct bench *b = bench_up("mlx5_core", "");

	bench_hear_for(b,
		       with_ets(OFFER(7), (struct ets_tables){ { [4] = 1 }, { 50, 50 }, { E, E } }),
		       SECONDS(40));
	b->flaps = 0;
	for (unsigned priority = 0; priority < 7; priority++)
		bench_hear_for(b, OFFER(priority), SECONDS(40));
	assert_true(b->flaps == 5 && b->nic.values.pfc == BIT(4) &&
		    bench_finds(b, "bounces-stopped"));
	return b;
}

TEST(five_bounces_stop_such_writes_until_ten_quiet_minutes)
{
	struct bench *b = after_five_bounces();
	struct lldpdu *offer =
		with_ets(OFFER(6), (struct ets_tables){ { [4] = 1 }, { 20, 80 }, { E, E } });

	bench_hear_for(b, offer, SECONDS(599));
	assert_true(b->flaps == 5 && b->nic.values.ets.tc_bw[1] == 80);
	bench_hear_for(b, offer, SECONDS(5));
	assert_true(b->nic.values.pfc == BIT(6) && !bench_finds(b, "bounces-stopped"));
	bench_free(b);
}

TEST(the_stop_outlives_a_restart_but_not_a_reset)
{
	struct bench *b = after_five_bounces();

	bench_restart(b, "");
	bench_hear_for(b, OFFER(6), SECONDS(60));
	assert_int_equal(b->flaps, 5);
	bench_link(b, false);
	b->nic.values.pfc = 0;
	bench_link(b, true);
	assert_int_equal(b->nic.values.pfc, BIT(6));
	bench_free(b);
}

TEST(hold_keeps_back_a_whole_move_and_lets_a_first_offer_arrive_in_pieces)
{
	const struct ets_tables on_4 = { { [4] = 1 }, { 20, 80 }, { E, E } };
	static const char *const drivers[] = { "mlx5_core", "plain" };

	for (size_t i = 0; i < COUNT_OF(drivers); i++) {
		struct bench *b = bench_up(drivers[i], "disruptive = hold");
		unsigned writes;

		bench_hear_for(b, with_ets(FROM(SWITCH), ETS_10_80_10), SECONDS(2));
		bench_hear_for(b, with_app(with_ets(OFFER(3), ETS_10_80_10), DSCP(26, 3)),
			       SECONDS(45));
		assert_string_equal(port_state(VIEW(b)), "agreed");
		writes = b->writes;
		bench_hear_for(b, with_app(with_ets(OFFER(4), on_4), DSCP(26, 4)), SECONDS(100));
		assert_true(b->writes == writes && bench_finds(b, "change-pending"));
		bench_free(b);
	}
}

TEST(an_entry_that_the_driver_cannot_take_is_not_tried_again)
{
	struct bench *b = bench_up("mlx5_core", "");

	b->failures = 100;
	b->failure = EOPNOTSUPP;
	bench_hear_for(b, with_app(FROM(SWITCH), DSCP(26, 3)), SECONDS(100));
	bench_reload(b, "");
	bench_restart(b, "");
	bench_hear_for(b, with_app(FROM(SWITCH), DSCP(26, 3)), SECONDS(100));
	assert_int_equal(b->writes, 1);
	assert_string_equal(port_state(VIEW(b)), "agreed");
	bench_free(b);
}

TEST(only_a_new_policy_lifts_the_stop)
{
	struct bench *b = after_five_bounces();

	bench_reload(b, "");
	assert_true(b->nic.values.pfc != BIT(6) && bench_finds(b, "bounces-stopped"));
	bench_reload(b, "role = compute");
	assert_int_equal(b->nic.values.pfc, BIT(6));
	bench_free(b);
}

TEST(retries_back_off_to_a_minute_and_are_free)
{
	static const unsigned gaps[] = { 1, 2, 4, 8, 16, 32, 60, 60 };
	struct bench *b = bench_new("plain");

	b->failures = COUNT_OF(gaps);
	bench_start(b, STATIC_3);
	assert_true(bench_finds(b, "write-failed") && b->sent.pfc.enable == 0);
	bench_wait(b, SECONDS(600));
	for (size_t i = 0; i < COUNT_OF(gaps); i++)
		assert_int_equal(b->written_at[i + 1] - b->written_at[i], SECONDS(gaps[i]));
	assert_true(b->writes == 9 && b->sent.pfc.enable == BIT(3) &&
		    !bench_finds(b, "write-failed"));
	bench_free(b);
}

TEST(a_silent_change_is_found_at_link_up_or_within_a_minute)
{
	struct bench *b = bench_up("plain", STATIC_3);

	for (int i = 0; i < 20; i++) {
		bench_wait(b, SECONDS(6));
		bench_link(b, false);
		b->nic.values.pfc = 0;
		bench_link(b, true);
		assert_int_equal(b->nic.values.pfc, BIT(3));
	}
	b->nic.values.pfc = 0;
	bench_wait(b, READ_INTERVAL + DEBOUNCE_TIME);
	assert_int_equal(b->nic.values.pfc, BIT(3));
	bench_free(b);
}

TEST(a_reading_that_comes_with_an_announcement_does_not_leave_a_port_applying)
{
	struct bench *b = bench_up("mlx5_core", STATIC_3);

	bench_wait(b, SECONDS(10));
	b->driven = true;
	bench_link(b, false);
	bench_link(b, true);
	b->driven = false;
	bench_read(b, true);
	assert_false(port_applying(VIEW(b)));
	bench_free(b);
}

TEST(a_nic_that_forgets_at_our_own_bounce_is_not_bounced_for_ever)
{
	struct bench *b = bench_up("mlx5_core", STATIC_3);

	for (int i = 0; i < 600; i++) {
		if (!b->link.up)
			b->nic.values.pfc = 0;
		bench_wait(b, 500);
	}
	assert_in_range(b->flaps, 5, 10);
	assert_true(bench_finds(b, "bounces-stopped"));
	bench_free(b);
}

TEST(hold_lets_the_first_agreement_through_and_keeps_the_next_even_across_a_restart)
{
	struct bench *b = bench_up("mlx5_core", "disruptive = hold");

	bench_hear_for(b, OFFER(3), SECONDS(40));
	bench_hear_for(b, OFFER(4), SECONDS(1000));
	bench_restart(b, "disruptive = hold");
	bench_hear_for(b, OFFER(4), SECONDS(10));
	assert_true(b->flaps == 1 && b->sent.pfc.enable == BIT(3) &&
		    bench_finds(b, "change-pending"));
	bench_apply(b);
	assert_true(b->nic.values.pfc == BIT(4) && !bench_finds(b, "change-pending"));
	bench_hear_for(b, OFFER(5), SECONDS(10));
	assert_int_equal(b->nic.values.pfc, BIT(4));
	bench_link(b, false);
	bench_wait(b, DEBOUNCE_TIME);
	assert_int_equal(b->nic.values.pfc, BIT(5));
	bench_free(b);
}

TEST(firmware_is_read_every_ten_seconds_and_then_the_wait_begins)
{
	struct bench *b = bench_new("ice");

	b->nic.mode = MODE_FIRMWARE | MODE_IEEE;
	bench_start(b, "take-over = true pfc { priorities = {3} }");
	bench_wait(b, SECONDS(100));
	assert_true(b->frames == 0 && b->writes == 0 && bench_finds(b, "firmware-agent"));
	b->nic.mode = MODE_HOST | MODE_IEEE;
	bench_wait(b, SECONDS(10));
	assert_true(b->frames > 0 && b->writes == 0 && !bench_finds(b, "firmware-agent"));
	bench_wait(b, SECONDS(6));
	assert_int_equal(b->nic.values.pfc, BIT(3));
	bench_free(b);
}

RUN_TESTS(CASE(a_write_waits_200_ms_of_quiet_and_a_second_at_most),
	  CASE(a_change_that_is_taken_back_in_time_costs_nothing),
	  CASE(a_changing_peer_gets_five_rounds_then_one_in_30_seconds),
	  CASE(a_tool_that_keeps_undoing_is_limited_too),
	  CASE(five_bounces_stop_such_writes_until_ten_quiet_minutes),
	  CASE(only_a_new_policy_lifts_the_stop), CASE(the_stop_outlives_a_restart_but_not_a_reset),
	  CASE(hold_keeps_back_a_whole_move_and_lets_a_first_offer_arrive_in_pieces),
	  CASE(an_entry_that_the_driver_cannot_take_is_not_tried_again),
	  CASE(retries_back_off_to_a_minute_and_are_free),
	  CASE(a_silent_change_is_found_at_link_up_or_within_a_minute),
	  CASE(a_reading_that_comes_with_an_announcement_does_not_leave_a_port_applying),
	  CASE(a_nic_that_forgets_at_our_own_bounce_is_not_bounced_for_ever),
	  CASE(hold_lets_the_first_agreement_through_and_keeps_the_next_even_across_a_restart),
	  CASE(firmware_is_read_every_ten_seconds_and_then_the_wait_begins))
