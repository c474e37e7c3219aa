/* The gate's rules G1 to G9, each by the cases that have gone wrong. */
#include <errno.h>

#include "core/host/bond.h"
#include "core/model/ranges.h"
#include "support/bench.h"
#include "support/unit.h"

#define PROFILE "profile = roce "
#define HOLD PROFILE "disruptive = hold "
#define ROCE_ON(p) with_app(with_app(with_pfc(FROM(SWITCH), BIT(p)), UDP(4791, p)), DSCP(26, p))
#define LONG_AFTER SECONDS(60)

static struct bench *equipped(const char *driver)
{
	struct bench *b = bench_new(driver);

	card_equip(&b->card);
	return b;
}

/* A job runs on priority 3, and the counts start anew. */
static struct bench *running_on_3(const char *driver, const char *keys)
{
	struct bench *b = equipped(driver);

	bench_start(b, keys);
	bench_hear_for(b, ROCE_ON(3), LONG_AFTER);
	assert_int_equal(card_hardware(&b->card).lossless, BIT(3));
	b->writes = b->flaps = 0;
	return b;
}

static void assert_roce_on(const struct bench *b, uint8_t priority)
{
	struct hardware hw = card_hardware(&b->card);

	assert_int_equal(hw.lossless, BIT(priority));
	assert_true(hw.trusts_dscp);
	assert_int_equal(hw.dscp[b->nic.settings.number[ITEM_TOS] >> 2], priority);
	assert_true(b->nic.settings.number[ITEM_ECN_NP] & BIT(priority));
}

static void assert_left_alone(struct bench *b, const char *finding)
{
	assert_int_equal(b->writes, 0);
	assert_true(bench_finds(b, finding));
	bench_free(b);
}

static void lose_state(struct bench *b)
{
	free(b->saved);
	b->saved = NULL;
}

/* From here on the test makes the writes. Returns the first of the round that `offer` starts. */
static struct nic_write first_write_for(struct bench *b, const struct lldpdu *offer)
{
	struct nic_write write;

	b->driven = true;
	if (offer)
		bench_hear_for(b, offer, DEBOUNCE_TIME);
	bench_read(b, false);
	assert_true(port_take_turn(b->port, &write, b->now));
	bench_poll(b);
	return write;
}

TEST(g1_a_write_that_waits_is_withdrawn_with_its_offer_and_for_an_observer)
{
	for (int observe = 0; observe <= 1; observe++) {
		struct bench *b = running_on_3("mlx5_core", PROFILE);

		first_write_for(b, ROCE_ON(4));
		assert_false(port_write_withdrawn(b->port));
		if (observe)
			bench_reload(b, PROFILE "observe = true");
		else
			bench_hear(b, ROCE_ON(3));
		assert_true(port_write_withdrawn(b->port));
		b->driven = false;
		bench_answer_write(b, ERROR_WITHDRAWN);
		bench_wait(b, LONG_AFTER);
		assert_int_equal(b->writes, 0);
		bench_free(b);
	}
}

TEST(g2_a_guard_that_refuses_pfc_refuses_the_dscp_too)
{
	struct bench *b = running_on_3("mlx5_core", PROFILE "pfc { require = {3} }");

	bench_hear_for(b, ROCE_ON(4), LONG_AFTER);
	assert_roce_on(b, 3);
	assert_left_alone(b, "offer-refused");
}

TEST(g2_a_move_outlasts_einval)
{
	static const char *const drivers[] = { "mlx5_core", "ice", "bnxt_en", "plain" };

	for (size_t i = 0; i < COUNT_OF(drivers); i++) {
		struct bench *b = running_on_3(drivers[i], PROFILE);

		b->failures = 1000;
		b->failure = EINVAL;
		bench_hear_for(b, ROCE_ON(4), SECONDS(6));
		assert_true(bench_finds(b, "write-failed"));
		b->failures = 0;
		bench_hear_for(b, ROCE_ON(4), LONG_AFTER);
		assert_roce_on(b, 4);
		bench_free(b);
	}
}

TEST(g2_the_buffer_follows_roce_although_the_wanted_one_does_not_fit_the_card)
{
	struct bench *b = equipped("mlx5_core");

	b->nic.buffer_total = 262144;
	bench_start(b, PROFILE "pfc { cable-length = 100 }");
	bench_hear_for(b, ROCE_ON(3), LONG_AFTER);
	bench_reload(b, PROFILE "pfc { cable-length = 999 }");
	bench_hear_for(b, ROCE_ON(4), LONG_AFTER);
	assert_roce_on(b, 4);
	assert_int_equal(buffer_priorities(&b->nic.settings.buffers, 1), BIT(4));
	assert_true(bench_finds(b, "headroom-short"));
	bench_free(b);
}

TEST(g2_a_restart_in_the_middle_of_apply_finishes_the_move)
{
	struct bench *b = running_on_3("mlx5_core", HOLD);
	struct nic_write write;

	bench_hear_for(b, ROCE_ON(4), LONG_AFTER);
	b->driven = true;
	bench_apply(b);
	write = first_write_for(b, NULL);
	assert_int_equal(bench_call_card(b, &write), 0);
	bench_flush(b);
	b->driven = false;
	bench_restart(b, HOLD);
	bench_wait(b, LONG_AFTER);
	assert_roce_on(b, 4);
	bench_free(b);
}

TEST(g2_a_setting_that_is_missing_from_the_readback_is_not_written)
{
	struct bench *b = running_on_3("mlx5_core", PROFILE);

	b->driven = true;
	bench_reload(b, PROFILE "mtu = 1400");
	assert_int_equal(first_write_for(b, NULL).item, ITEM_MTU);
	b->nic.settings.has &= ~ITEM_BIT(ITEM_MTU);
	bench_answer_write(b, 0);
	assert_string_equal(port_state(VIEW(b)), "failed");
	assert_int_equal(VIEW(b)->upkeep.stats->failures, 1);
	b->nic.settings.has |= ITEM_BIT(ITEM_MTU);
	b->driven = false;
	bench_wait(b, LONG_AFTER);
	assert_int_equal(b->link.mtu, 1400);
	bench_free(b);
}

TEST(g3_an_offer_that_would_ruin_roce_is_refused)
{
	const struct ets_tables starving = { { [3] = 1 }, { 100, 0 }, { E, E } };
	const struct ets_tables others_first = { { [3] = 1 }, { 0, 100 }, { TSA_STRICT, E } };
	struct lldpdu *all_dscps = with_pfc(FROM(SWITCH), BIT(3));
	const struct lldpdu *offers[] = { with_pfc(ROCE_ON(3), 0), with_ets(ROCE_ON(3), starving),
					  with_ets(ROCE_ON(3), others_first), all_dscps };

	for (uint16_t dscp = 0; dscp < DSCP_COUNT; dscp++)
		with_app(all_dscps, DSCP(dscp, 3));
	for (size_t i = 0; i < COUNT_OF(offers); i++) {
		struct bench *b = running_on_3("mlx5_core", PROFILE);

		bench_hear_for(b, offers[i], LONG_AFTER);
		assert_left_alone(b, "offer-refused");
	}
}

TEST(g4_hold_needs_no_dcbx_peer_and_covers_a_late_first_offer)
{
	for (int reloads = 0; reloads <= 1; reloads++) {
		struct bench *b = equipped("mlx5_core");

		bench_start(b, HOLD);
		bench_hear_for(b, FROM(SWITCH), LONG_AFTER);
		b->writes = 0;
		if (reloads)
			bench_reload(b, HOLD "roce { priority = 4 }");
		bench_hear_for(b, reloads ? FROM(SWITCH) : ROCE_ON(4), LONG_AFTER);
		assert_left_alone(b, "change-pending");
	}
}

TEST(g4_hold_holds_while_another_item_fails)
{
	struct bench *b = running_on_3("mlx5_core", HOLD "mtu = 10000");

	bench_hear_for(b, ROCE_ON(4), SECONDS(300));
	assert_int_equal(b->flaps, 0);
	assert_roce_on(b, 3);
	bench_free(b);
}

TEST(g4_hold_needs_no_state_file)
{
	struct bench *b = running_on_3("mlx5_core", HOLD);

	lose_state(b);
	bench_restart(b, HOLD);
	bench_hear_for(b, ROCE_ON(4), LONG_AFTER);
	assert_left_alone(b, "change-pending");
}

TEST(g4_a_failed_apply_does_not_cover_a_later_offer)
{
	struct bench *b = running_on_3("bnxt_en", HOLD);

	bench_hear_for(b, ROCE_ON(4), LONG_AFTER);
	b->failures = 1000;
	bench_apply(b);
	bench_hear(b, ROCE_ON(5));
	b->failures = 0;
	bench_hear_for(b, ROCE_ON(5), LONG_AFTER);
	assert_roce_on(b, 3);
	assert_true(bench_finds(b, "change-pending"));
	bench_free(b);
}

TEST(g4_a_switch_that_loads_its_settings_late_is_followed)
{
	struct bench *b = running_on_3("mlx5_core", HOLD);

	bench_link(b, false);
	bench_wait(b, LONG_AFTER);
	bench_link(b, true);
	bench_hear_for(b, ROCE_ON(5), SECONDS(20));
	bench_hear_for(b, ROCE_ON(3), LONG_AFTER);
	assert_roce_on(b, 3);
	bench_free(b);
}

TEST(g5_restarts_do_not_renew_the_limit)
{
	struct bench *b = running_on_3("mlx5_core", PROFILE);

	for (uint8_t i = 0; i < 12; i++) {
		bench_hear_for(b, ROCE_ON(4 + i % 2), SECONDS(40));
		bench_restart(b, PROFILE);
	}
	assert_int_equal(b->flaps, 5);
	bench_free(b);
}

TEST(g5_every_close_of_an_ice_port_counts_and_no_move_is_left_half_done)
{
	struct bench *b = running_on_3("ice", PROFILE);

	for (uint8_t i = 0; i < 10; i++)
		bench_hear_for(b, ROCE_ON(4 + i % 2), SECONDS(40));
	assert_in_range(b->flaps, 5, 10);
	assert_roce_on(b, lowest_bit(b->nic.values.pfc));
	assert_true(bench_finds(b, "bounces-stopped"));
	bench_free(b);
}

TEST(g5_a_nic_that_was_reset_gets_its_pfc_back_during_the_stop)
{
	struct bench *b = running_on_3("i40e", PROFILE);

	bench_hear_for(b, ROCE_ON(4), LONG_AFTER);
	assert_true(bench_finds(b, "bounces-stopped"));
	b->driven = true;
	bench_link(b, false);
	bench_link(b, true);
	bench_read(b, false);
	first_write_for(b, NULL);
	bench_hear(b, ROCE_ON(4));
	assert_false(port_write_withdrawn(b->port));
	bench_free(b);
}

TEST(g5_a_fight_over_the_mtu_that_drops_the_link_ends)
{
	struct bench *b = running_on_3("bouncy", PROFILE "mtu = 9000");

	for (int i = 0; i < 25; i++) {
		if (b->link.mtu == 9000) {
			b->link.mtu = b->nic.settings.number[ITEM_MTU] = 1500;
			bench_link(b, false);
			b->link_returns_at = b->now + 500;
		}
		bench_hear_for(b, ROCE_ON(3), SECONDS(1));
	}
	assert_in_range(b->writes, 1, 6);
	bench_free(b);
}

TEST(g6_hold_keeps_back_every_write_to_an_unknown_driver)
{
	struct bench *b = running_on_3("bouncy", HOLD);

	bench_hear_for(b, with_app(ROCE_ON(3), DSCP(10, 1)), LONG_AFTER);
	assert_left_alone(b, "change-pending");
}

TEST(g7_a_member_waits_while_another_is_interrupted)
{
	struct bench *b = running_on_3("mlx5_core", PROFILE);

	port_set_bond(b->port, (struct bond_view){ .busy_until = b->now + SECONDS(30) }, b->now);
	bench_hear_for(b, ROCE_ON(4), SECONDS(29));
	assert_int_equal(b->writes, 0);
	bench_hear_for(b, ROCE_ON(4), SECONDS(10));
	assert_roce_on(b, 4);
	bench_free(b);
}

static msec_t keeps_bond_busy_until(const struct bench *b)
{
	struct bond_view view = { 0 };

	bond_view_add(&view, b->port, b->port, b->now);
	return view.busy_until;
}

TEST(g7_a_member_whose_cable_is_pulled_after_it_has_recovered_keeps_nobody_waiting)
{
	struct bench *b = running_on_3("mlx5_core", PROFILE);

	b->link.bonded = b->link.carrying = true;
	bench_link(b, true);
	bench_hear_for(b, ROCE_ON(4), SECONDS(1));
	assert_true(keeps_bond_busy_until(b) > b->now);
	bench_hear_for(b, ROCE_ON(4), SECONDS(10));
	bench_link(b, false);
	assert_int_equal(keeps_bond_busy_until(b), 0);
	bench_free(b);
}

TEST(g8_a_default_route_on_ice_is_kept_until_apply)
{
	struct bench *b = equipped("ice");

	b->nic.routes.of[LOSS_DEFAULT_ROUTE].count = 1;
	bench_start(b, PROFILE);
	bench_hear_for(b, ROCE_ON(3), LONG_AFTER);
	assert_true(b->writes == 0 && bench_finds(b, "change-pending"));
	bench_apply(b);
	assert_roce_on(b, 3);
	bench_free(b);
}

TEST(g9_an_mtu_above_the_peers_frame_size_is_held_unless_the_policy_ignores_that)
{
	struct lldpdu *offer = ROCE_ON(3);
	struct bench *b = equipped("mlx5_core");

	offer->present |= BIT(TLV_FRAME_SIZE);
	offer->frame_size = 1518;
	bench_start(b, PROFILE "mtu = 9000");
	bench_hear_for(b, offer, LONG_AFTER);
	assert_true(b->link.mtu == 1500 && bench_finds(b, "change-pending"));
	assert_roce_on(b, 3);
	bench_reload(b, PROFILE "mtu = 9000 ignore = {mtu-mismatch}");
	assert_int_equal(b->link.mtu, 9000);
	bench_free(b);
}

TEST(g9_a_plain_neighbours_frame_size_counts_at_once_and_after_a_restart)
{
	struct lldpdu *plain = FROM(SWITCH);
	struct bench *b = equipped("mlx5_core");

	plain->present = BIT(TLV_FRAME_SIZE);
	plain->frame_size = 1518;
	bench_start(b, PROFILE "mtu = 9000");
	bench_hear(b, plain);
	bench_restart(b, PROFILE "mtu = 9000");
	bench_wait(b, LONG_AFTER);
	assert_int_equal(b->link.mtu, 1500);
	plain->frame_size = 9216;
	bench_hear_for(b, plain, SECONDS(1));
	assert_int_equal(b->link.mtu, 9000);
	bench_free(b);
}

/* That release gave up on this entry after three errors of any kind, and kept no more than this. */
TEST(a_state_file_from_before_the_gate_is_read_and_its_refusals_are_tried_again)
{
	static const char released[] =
		"{\"version\":1,\"chassis\":\"00:00:5e:00:53:02\",\"peer\":\"0000000000000000\","
		"\"dialect\":null,\"agreed\":true,\"contested\":false,\"stopped\":true,\"index\":2,"
		"\"rejected\":[{\"selector\":\"dscp\",\"protocol\":10,\"priority\":1}],\"ecn_"
		"owned\":[],"
		"\"roce_priority\":3,\"roce_dscp\":26,\"learned\":{\"pfc\":[3],\"ets\":null,"
		"\"app\":null},"
		"\"local\":{\"pfc\":null,\"ets\":null,\"app\":null},\"owned\":[]}";
	struct bench *b = running_on_3("mlx5_core", "");

	lose_state(b);
	b->saved = strdup(released);
	bench_restart(b, "");
	assert_int_equal(b->writes, 0);
	bench_hear_for(b, with_app(ROCE_ON(3), DSCP(10, 1)), LONG_AFTER);
	assert_int_equal(card_hardware(&b->card).dscp[10], 1);
	assert_true(app_set_has(&b->nic.values.app, DSCP(10, 1)));
	bench_hear_for(b, ROCE_ON(4), LONG_AFTER);
	assert_true(b->flaps == 0 && bench_finds(b, "bounces-stopped"));
	bench_free(b);
}

TEST(the_root_process_takes_no_value_that_no_policy_could_lead_to)
{
	static const struct nic_write outside[] = {
		{ .item = ITEM_COUNT },
		{ .item = ITEM_MTU, .number = 67 },
		{ .item = ITEM_CABLE, .number = 1000 },
		{ .item = ITEM_MODE, .mode = MODE_FIRMWARE },
		{ .item = ITEM_APP, .app = { SELECTOR_DSCP, 3, DSCP_COUNT } },
		{ .item = ITEM_APP, .app = { SELECTOR_UDP, PRIORITY_COUNT, 4791 } },
		{ .item = ITEM_ETS, .ets = { .prio_tc = { 200 } } },
	};
	struct bench *b = equipped("mlx5_core");

	for (size_t i = 0; i < COUNT_OF(outside); i++)
		assert_false(write_in_range(&outside[i], &b->nic));
	assert_true(
		write_in_range(&(struct nic_write){ .item = ITEM_MTU, .number = 9000 }, &b->nic));
	bench_free(b);
}

TEST(a_function_that_arrives_during_a_write_is_no_failure_of_it)
{
	for (uint32_t arrivals = 0; arrivals <= 1; arrivals++) {
		struct bench *b = bench_up("mlx5_core", "profile = roce  functions = true");

		bench_wait(b, SECONDS(40));
		b->nic.function_count = 1;
		setting_store_number(&b->nic.settings, ITEM_FUNCTION_TOS, 0);
		b->driven = true;
		bench_read(b, false);
		bench_wait(b, SECONDS(1));
		assert_int_equal(first_write_for(b, NULL).item, ITEM_FUNCTION_TOS);
		b->nic.function_set += arrivals;
		setting_store_number(&b->nic.settings, ITEM_FUNCTION_TOS, MIXED);
		bench_answer_write(b, 0);
		assert_int_equal(bench_finds(b, "write-failed"), !arrivals);
		assert_int_equal(b->wants_turn, arrivals);
		bench_free(b);
	}
}

RUN_TESTS(CASE(a_function_that_arrives_during_a_write_is_no_failure_of_it),
	  CASE(g1_a_write_that_waits_is_withdrawn_with_its_offer_and_for_an_observer),
	  CASE(g2_a_guard_that_refuses_pfc_refuses_the_dscp_too), CASE(g2_a_move_outlasts_einval),
	  CASE(g2_the_buffer_follows_roce_although_the_wanted_one_does_not_fit_the_card),
	  CASE(g2_a_restart_in_the_middle_of_apply_finishes_the_move),
	  CASE(g2_a_setting_that_is_missing_from_the_readback_is_not_written),
	  CASE(g3_an_offer_that_would_ruin_roce_is_refused),
	  CASE(g4_hold_needs_no_dcbx_peer_and_covers_a_late_first_offer),
	  CASE(g4_hold_holds_while_another_item_fails), CASE(g4_hold_needs_no_state_file),
	  CASE(g4_a_failed_apply_does_not_cover_a_later_offer),
	  CASE(g4_a_switch_that_loads_its_settings_late_is_followed),
	  CASE(g5_restarts_do_not_renew_the_limit),
	  CASE(g5_every_close_of_an_ice_port_counts_and_no_move_is_left_half_done),
	  CASE(g5_a_nic_that_was_reset_gets_its_pfc_back_during_the_stop),
	  CASE(g5_a_fight_over_the_mtu_that_drops_the_link_ends),
	  CASE(g6_hold_keeps_back_every_write_to_an_unknown_driver),
	  CASE(g7_a_member_waits_while_another_is_interrupted),
	  CASE(g7_a_member_whose_cable_is_pulled_after_it_has_recovered_keeps_nobody_waiting),
	  CASE(g8_a_default_route_on_ice_is_kept_until_apply),
	  CASE(g9_an_mtu_above_the_peers_frame_size_is_held_unless_the_policy_ignores_that),
	  CASE(g9_a_plain_neighbours_frame_size_counts_at_once_and_after_a_restart),
	  CASE(a_state_file_from_before_the_gate_is_read_and_its_refusals_are_tried_again),
	  CASE(the_root_process_takes_no_value_that_no_policy_could_lead_to))
