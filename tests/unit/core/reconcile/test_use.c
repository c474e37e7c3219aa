/* While a port is in use, only harmless changes are made. */
#include "core/findings/findings.h"
#include "record/kept_file.h"
#include "report/json.h"
#include "support/bench.h"
#include "support/unit.h"
#include <errno.h>

#define PROFILE "profile = roce "
#define HOLD PROFILE "disruptive = hold "
#define LONG_AFTER SECONDS(100)
#define TOS(b) ((b)->nic.settings.number[ITEM_TOS])
#define OFFER(priority, share) offer(FROM(SWITCH), priority, share)

static const char *const drivers[] = { "mlx5_core", "ice", "bnxt_en", "i40e", "plain" };

static struct lldpdu *offer(struct lldpdu *pdu, uint8_t priority, uint8_t share)
{
	struct ets_tables ets = { .tc_bw = { 100 - share, share }, .tc_tsa = { E, E } };

	ets.prio_tc[priority] = 1;
	with_ets(with_pfc(pdu, BIT(priority)), ets);
	return with_app(with_app(pdu, UDP(4791, priority)), DSCP(26, priority));
}

static void start_job(struct bench *b)
{
	b->users = (struct users){ 1, { { 4711, USER_PROCESS, "train" } } };
}

static struct bench *equipped(const char *driver)
{
	struct bench *b = bench_new(driver);

	card_equip(&b->card);
	setting_store_number(&b->nic.settings, ITEM_CNP_DSCP, 48);
	return b;
}

static struct bench *agreed_on_3(const char *driver, const char *keys)
{
	struct bench *b = equipped(driver);

	bench_start(b, keys);
	bench_hear_for(b, OFFER(3, 50), LONG_AFTER);
	assert_string_equal(port_state(VIEW(b)), "agreed");
	b->writes = b->flaps = b->surveys = 0;
	return b;
}

static struct bench *under_a_job(const char *driver, const char *keys)
{
	struct bench *b = agreed_on_3(driver, keys);

	start_job(b);
	return b;
}

static void assert_held(const struct bench *b, const char *evidence)
{
	struct finding finding = { FINDING_NONE };

	assert_int_equal(b->writes, 0);
	for (size_t i = 0; finding.id != FINDING_CHANGE_PENDING;)
		assert_true(findings_next(VIEW(b), b->now, &i, &finding));
	assert_contains(finding.evidence.s, evidence);
}

static void restart_without_state(struct bench *b, const char *keys)
{
	free(b->saved);
	b->saved = NULL;
	bench_restart(b, keys);
}

/* From here on the test makes the writes. */
static struct nic_write next_write(struct bench *b)
{
	struct nic_write write;

	b->driven = true;
	bench_survey(b);
	bench_read(b, false);
	assert_true(port_take_turn(b->port, &write, b->now));
	bench_poll(b);
	return write;
}

TEST(a_move_waits_for_the_job_and_follows_30_s_after_its_end)
{
	for (size_t i = 0; i < COUNT_OF(drivers); i++) {
		struct bench *b = under_a_job(drivers[i], PROFILE);

		bench_hear_for(b, OFFER(4, 50), LONG_AFTER);
		bench_reload(b, PROFILE "mtu = 9000");
		bench_hear_for(b, OFFER(4, 50), LONG_AFTER);
		assert_held(b, "in use by train (pid 4711)");
		b->users.count = 0;
		bench_hear_for(b, OFFER(4, 50), SECONDS(10));
		bench_restart(b, PROFILE "mtu = 9000");
		bench_hear_for(b, OFFER(4, 50), SECONDS(20) - 1);
		assert_held(b, "until less than 30 s ago");
		bench_hear_for(b, OFFER(4, 50), SECONDS(5));
		assert_true(b->nic.values.pfc == BIT(4) && b->link.mtu == 9000);
		bench_free(b);
	}
}

TEST(an_idle_port_follows_at_once_and_is_asked_only_then)
{
	struct bench *b = agreed_on_3("mlx5_core", PROFILE);

	bench_traffic(b, 100);
	bench_hear_for(b, OFFER(3, 50), SECONDS(600));
	assert_int_equal(b->surveys, 0);
	bench_hear_for(b, OFFER(4, 50), DEBOUNCE_TIME);
	assert_int_equal(b->nic.values.pfc, BIT(4));
	bench_free(b);
}

TEST(traffic_holds_a_change_also_straight_after_a_start)
{
	for (int restarts = 0; restarts <= 1; restarts++) {
		struct bench *b = agreed_on_3("mlx5_core", PROFILE);

		bench_traffic(b, 200);
		bench_hear_for(b, OFFER(3, 50), SECONDS(10));
		if (restarts)
			bench_restart(b, PROFILE "mtu = 1400");
		else
			bench_reload(b, PROFILE "mtu = 1400");
		bench_hear_for(b, OFFER(3, 50), LONG_AFTER);
		assert_held(b, "traffic of more than 1 Mbit/s");
		bench_traffic(b, 0);
		bench_hear_for(b, OFFER(3, 50), SECONDS(40));
		assert_int_equal(b->link.mtu, 1400);
		bench_free(b);
	}
}

TEST(only_the_short_list_is_harmless)
{
	struct lldpdu *strict = OFFER(3, 100);
	const struct {
		const char *driver, *keys;
		const struct lldpdu *offer;
		bool harmless;
	} changes[] = {
		{ "mlx5_core", "", OFFER(3, 70), true },
		{ "bnxt_en", "", OFFER(3, 70), true },
		{ "ice", "", OFFER(3, 70), false },
		{ "mlx5_core", "", with_app(OFFER(3, 50), DSCP(10, 2)), true },
		{ "bnxt_en", "", with_app(OFFER(3, 50), UDP(53, 2)), true },
		{ "mlx5_core", "", with_app(OFFER(3, 50), DSCP(10, 3)), false },
		{ "mlx5_core", "", with_app(OFFER(3, 50), DSCP(24, 1)), false },
		{ "mlx5_core", "", with_app(OFFER(3, 50), DSCP(48, 7)), false },
		{ "mlx5_core", "", strict, false },
		{ "mlx5_core", "roce { ecn = false }", OFFER(3, 50), false },
		{ "mlx5_core", "marks { cnp-dscp = 46 }", OFFER(3, 50), false },
		{ "mlx5_core", "buffers = auto", OFFER(3, 50), false },
	};

	strict->ets_recommendation = (struct ets_tables){ { [3] = 1 }, { 100 }, { E, TSA_STRICT } };
	for (size_t i = 0; i < COUNT_OF(changes); i++) {
		struct bench *b = under_a_job(changes[i].driver, PROFILE);

		bench_reload(b, text_of(PROFILE "%s", changes[i].keys).s);
		bench_hear_for(b, changes[i].offer, LONG_AFTER);
		if ((b->writes > 0) != changes[i].harmless ||
		    bench_finds(b, "change-pending") == changes[i].harmless)
			fail_msg("change %zu has had %u writes", i, b->writes);
		bench_free(b);
	}
}

TEST(shares_do_not_wait_with_marks_that_a_new_version_wants)
{
	struct bench *b = under_a_job("mlx5_core", PROFILE);

	setting_store_number(&b->nic.settings, ITEM_CC, 0);
	restart_without_state(b, PROFILE);
	bench_hear_for(b, OFFER(3, 50), LONG_AFTER);
	assert_held(b, "congestion-control");
	bench_hear_for(b, OFFER(3, 70), LONG_AFTER);
	assert_true(b->writes == 1 && b->nic.values.ets.tc_bw[1] == 70);
	bench_free(b);
}

TEST(a_file_that_comes_into_view_under_a_job_is_not_written)
{
	struct bench *b = equipped("mlx5_core");

	b->nic.rdma = (struct rdma_port){ "roce0", 1 };
	bench_start(b, PROFILE);
	bench_hear_for(b, OFFER(3, 50), LONG_AFTER);
	start_job(b);
	b->writes = 0;
	setting_store_number(&b->nic.settings, ITEM_CC, 0);
	bench_hear_for(b, OFFER(3, 50), LONG_AFTER);
	assert_held(b, "congestion-control");
	bench_free(b);
}

TEST(what_is_lost_is_put_back_unless_that_interrupts_the_job)
{
	struct bench *b = under_a_job("mlx5_core", PROFILE);

	TOS(b) = 0;
	bench_hear_for(b, OFFER(3, 50), LONG_AFTER);
	assert_int_equal(TOS(b), 106);
	b->writes = b->nic.values.pfc = 0;
	bench_hear_for(b, OFFER(3, 50), LONG_AFTER);
	assert_held(b, "pfc");
	assert_true(bench_finds(b, "repair-pending"));
	bench_free(b);
}

TEST(a_nic_that_forgets_with_its_link_gets_the_jobs_values_back_before_it_returns)
{
	unsigned writes[2];

	for (uint8_t held = 0; held <= 1; held++) {
		struct bench *b = under_a_job("i40e", PROFILE);

		bench_hear_for(b, OFFER(3 + held, 50), LONG_AFTER);
		bench_link(b, false);
		bench_wait(b, SECONDS(1));
		assert_int_equal(b->nic.values.pfc, BIT(3));
		writes[held] = b->writes;
		bench_free(b);
	}
	/* The entries that are still listed are written again too. */
	assert_int_equal(writes[0], writes[1]);
}

TEST(hold_is_not_opened_by_a_bounce_or_a_lossy_nic_under_a_job)
{
	struct bench *b = under_a_job("mlx5_core", HOLD);

	bench_hear_for(b, OFFER(4, 50), LONG_AFTER);
	bench_link(b, false);
	bench_wait(b, SECONDS(2));
	bench_link(b, true);
	bench_hear_for(b, OFFER(4, 50), LONG_AFTER);
	assert_held(b, "train");
	bench_free(b);

	b = equipped("mlx5_core");
	start_job(b);
	bench_start(b, HOLD);
	bench_hear_for(b, OFFER(3, 50), LONG_AFTER);
	assert_held(b, "train");
	bench_free(b);
}

TEST(allow_and_apply_do_not_wait_for_the_job)
{
	for (int applies = 0; applies <= 1; applies++) {
		struct bench *b =
			under_a_job("ice", applies ? PROFILE : PROFILE "disruptive = allow");

		bench_hear_for(b, OFFER(4, 50), SECONDS(1));
		if (applies)
			bench_apply(b);
		assert_int_equal(card_hardware(&b->card).lossless, BIT(4));
		bench_free(b);
	}
}

TEST(an_apply_that_keeps_failing_does_not_hurt_a_job_hours_later)
{
	struct bench *b = under_a_job("mlx5_core", PROFILE);

	b->failures = 1000;
	bench_reload(b, PROFILE "mtu = 1400");
	bench_apply(b);
	bench_hear_for(b, OFFER(3, 50), SECONDS(700));
	b->failures = b->writes = 0;
	bench_hear_for(b, OFFER(3, 50), LONG_AFTER);
	assert_held(b, "mtu");
	bench_free(b);
}

TEST(an_apply_covers_only_the_change_that_it_has_listed)
{
	struct bench *b = under_a_job("mlx5_core", PROFILE);
	struct nic_write write;

	bench_hear_for(b, OFFER(4, 50), SECONDS(1));
	b->driven = true;
	bench_apply(b);
	write = next_write(b);
	bench_hear(b, OFFER(5, 50));
	b->driven = false;
	bench_answer_write(b, bench_call_card(b, &write));
	b->users.count = 0;
	b->failures = 1000;
	bench_hear_for(b, OFFER(5, 50), LONG_AFTER);
	start_job(b);
	b->failures = 0;
	bench_hear_for(b, OFFER(5, 50), LONG_AFTER);
	assert_int_equal(b->flaps, 0);
	bench_free(b);
}

TEST(a_move_is_taken_back_for_a_job_that_starts_before_its_interruption)
{
	struct bench *b = agreed_on_3("mlx5_core", PROFILE);
	struct nic_write write;

	b->driven = true;
	bench_hear_for(b, OFFER(4, 50), DEBOUNCE_TIME);
	while ((write = next_write(b)).item != ITEM_PFC)
		bench_answer_write(b, bench_call_card(b, &write));
	assert_int_equal(card_hardware(&b->card).dscp[26], 4);
	start_job(b);
	assert_false(bench_proviso_holds(b, &write));
	b->driven = false;
	bench_answer_write(b, ERROR_WITHDRAWN);
	assert_true(b->flaps == 0 && card_hardware(&b->card).dscp[26] == 3 &&
		    b->nic.values.ets.prio_tc[3] == 1 && bench_finds(b, "change-pending"));
	bench_free(b);
}

static struct lldpdu *on_dscp(struct lldpdu *pdu, uint8_t priority, uint8_t dscp)
{
	with_pfc(pdu, BIT(priority));
	return with_app(with_app(pdu, UDP(4791, priority)), DSCP(dscp, priority));
}

TEST(a_job_that_starts_at_any_entry_of_a_move_keeps_a_lossless_mark)
{
	for (unsigned n = 0; n < 2 * 8; n++) {
		const struct lldpdu *moved = on_dscp(FROM(SWITCH), 3 + n % 2, 24);
		struct bench *b = equipped("bnxt_en");
		struct hardware hw;

		bench_start(b, PROFILE);
		bench_hear_for(b, on_dscp(FROM(SWITCH), 3, 26), LONG_AFTER);
		b->driven = true;
		bench_hear_for(b, moved, DEBOUNCE_TIME);
		for (unsigned made = 0; b->driven; made++) {
			struct nic_write write = next_write(b);

			b->driven = made < n / 2 && write.item == ITEM_APP;
			if (!b->driven)
				start_job(b);
			bench_answer_write(b, bench_proviso_holds(b, &write)
						      ? bench_call_card(b, &write)
						      : ERROR_WITHDRAWN);
		}
		bench_hear_for(b, moved, SECONDS(5));
		hw = card_hardware(&b->card);
		if (!(hw.lossless & BIT(hw.dscp[26])) || TOS(b) != 106)
			fail_msg("case %u leaves the job's mark lossy", n);
		bench_free(b);
	}
}

TEST(any_route_nexthop_or_address_waits_for_apply)
{
	static const struct {
		const char *driver;
		enum loss loss;
	} cases[] = { { "ice", LOSS_ROUTE },
		      { "ice", LOSS_IPV6_ADDRESS },
		      { "mlx5_core", LOSS_NEXTHOP } };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct bench *b = agreed_on_3(cases[i].driver, PROFILE "disruptive = allow");

		b->nic.routes.of[cases[i].loss].count = 1;
		bench_hear_for(b, OFFER(4, 50), LONG_AFTER);
		assert_held(b, "would delete");
		bench_apply(b);
		assert_int_equal(b->nic.values.pfc, BIT(4));
		bench_free(b);
	}
}

TEST(a_bonds_last_member_waits_however_long_the_other_is_away)
{
	struct bench *b = agreed_on_3("mlx5_core", PROFILE "disruptive = allow");

	b->last_member = true;
	bench_hear_for(b, OFFER(4, 50), SECONDS(3600));
	assert_held(b, "last working member");
	b->last_member = false;
	bench_hear_for(b, OFFER(4, 50), SECONDS(3));
	assert_int_equal(b->nic.values.pfc, BIT(4));
	bench_free(b);
}

TEST(a_link_that_is_slow_to_return_from_our_bounce_is_not_a_link_down)
{
	struct bench *b = agreed_on_3("mlx5_core", HOLD);

	bench_hear_for(b, OFFER(4, 50), SECONDS(1));
	bench_apply(b);
	b->link_returns_at = b->now + SECONDS(40);
	bench_wait(b, SECONDS(45));
	b->writes = 0;
	bench_hear_for(b, OFFER(5, 50), SECONDS(10));
	assert_held(b, "disruptive = hold");
	bench_free(b);
}

TEST(a_write_that_has_dropped_the_link_once_is_not_harmless_again)
{
	for (int late = 0; late <= 1; late++) {
		struct bench *b = under_a_job("mlx5_core", PROFILE);

		b->card.fragile = !late;
		bench_hear_for(b, OFFER(3, 70), DEBOUNCE_TIME + 100);
		if (late)
			bench_link(b, false);
		bench_wait(b, SECONDS(2));
		bench_link(b, true);
		bench_restart(b, PROFILE);
		assert_true(bench_finds(b, "unforeseen-bounce"));
		b->writes = 0;
		bench_hear_for(b, OFFER(3, 60), LONG_AFTER);
		assert_held(b, "ets");
		bench_free(b);
	}
}

TEST(the_time_that_a_change_has_waited_outlives_a_restart)
{
	struct bench *b = under_a_job("mlx5_core", PROFILE);
	json_t *json;

	bench_hear_for(b, OFFER(4, 50), SECONDS(500));
	bench_restart(b, PROFILE);
	bench_hear_for(b, OFFER(4, 50), SECONDS(500));
	json = report_port(VIEW(b), b->now);
	assert_in_range(number_of(json, "pending_s"), 999, 1000);
	json_decref(json);
	bench_free(b);
}

TEST(headroom_is_written_again_when_nothing_says_that_it_is_right)
{
	struct bench *b = agreed_on_3("mlx5_core", PROFILE "buffers = auto");

	bench_hear_for(b, OFFER(4, 50), DEBOUNCE_TIME);
	restart_without_state(b, PROFILE "buffers = auto");
	assert_true(card_hardware(&b->card).headroom_short);
	bench_hear_for(b, OFFER(4, 50), LONG_AFTER);
	assert_false(card_hardware(&b->card).headroom_short);
	bench_free(b);
}

TEST(a_kept_file_is_read_only_whole_and_for_its_own_nic)
{
	struct bench *b = agreed_on_3("mlx5_core", PROFILE);
	struct saved_state saved = port_saved_state(b->port, b->now);
	json_t *json = kept_to_json(&saved, &b->link, false);
	char *text = json_dumps(json, 0);
	struct link_info other = b->link;

	other.mac = station(OTHER);
	for (size_t len = 0; len <= strlen(text); len++) {
		struct saved_state read = { 0 };
		struct bytes file = { (const uint8_t *)text, len };

		assert_non_null(kept_parse(file, &other, &read));
		assert_int_equal(kept_parse(file, &b->link, &read) == NULL, len == strlen(text));
		assert_true(len < strlen(text) ||
			    values_equal(&read.negotiation.learned, &saved.negotiation.learned));
		saved_state_clear(&read);
	}
	free(text);
	json_decref(json);
	bench_free(b);
}

static void upset(struct bench *b, uint64_t *seed)
{
	uint32_t what = chance(seed, 4);

	b->failure = EIO;
	b->failures = what == 0 ? 1 + chance(seed, 3) : 0;
	if (what == 1)
		bench_restart(b, PROFILE);
	if (what == 2) {
		bench_link(b, false);
		bench_link(b, true);
	}
	bench_hear_for(b, OFFER(chance(seed, 2) ? 2 : 3, chance(seed, 2) ? 30 : 50),
		       SECONDS(1 + chance(seed, 40)));
}

static void roll_back_among_upsets(const char *driver, uint64_t seed)
{
	struct bench *b = equipped(driver);
	struct nic_settings first = b->nic.settings;
	unsigned writes;

	bench_start(b, PROFILE);
	bench_hear_for(b, OFFER(3, 50), LONG_AFTER);
	upset(b, &seed);
	port_set_hands(b->port, HANDS_ROLLING_BACK, b->now);
	bench_poll(b);
	for (int i = 0; i < 3; i++)
		upset(b, &seed);
	b->failures = 0;
	bench_hear_for(b, OFFER(3, 50), SECONDS(700));
	assert_int_equal(VIEW(b)->upkeep.hands, HANDS_ROLLED_BACK);
	assert_int_equal(b->nic.values.pfc, 0);
	assert_int_equal(b->nic.values.app.count, 0);
	assert_memory_equal(b->nic.settings.number, first.number, sizeof(first.number));
	writes = b->writes;
	for (int i = 0; i < 3; i++)
		upset(b, &seed);
	assert_int_equal(b->writes, writes);
	bench_free(b);
}

TEST(a_rollback_is_finished_through_failures_restarts_and_new_offers_and_nothing_follows_it)
{
	for (size_t i = 0; i < COUNT_OF(drivers); i++) {
		for (uint64_t seed = 1; seed <= 20; seed++)
			roll_back_among_upsets(drivers[i], seed);
	}
}

RUN_TESTS(
	CASE(a_rollback_is_finished_through_failures_restarts_and_new_offers_and_nothing_follows_it),
	CASE(a_move_waits_for_the_job_and_follows_30_s_after_its_end),
	CASE(an_idle_port_follows_at_once_and_is_asked_only_then),
	CASE(traffic_holds_a_change_also_straight_after_a_start),
	CASE(only_the_short_list_is_harmless),
	CASE(shares_do_not_wait_with_marks_that_a_new_version_wants),
	CASE(a_file_that_comes_into_view_under_a_job_is_not_written),
	CASE(what_is_lost_is_put_back_unless_that_interrupts_the_job),
	CASE(a_nic_that_forgets_with_its_link_gets_the_jobs_values_back_before_it_returns),
	CASE(hold_is_not_opened_by_a_bounce_or_a_lossy_nic_under_a_job),
	CASE(allow_and_apply_do_not_wait_for_the_job),
	CASE(an_apply_that_keeps_failing_does_not_hurt_a_job_hours_later),
	CASE(an_apply_covers_only_the_change_that_it_has_listed),
	CASE(a_move_is_taken_back_for_a_job_that_starts_before_its_interruption),
	CASE(a_job_that_starts_at_any_entry_of_a_move_keeps_a_lossless_mark),
	CASE(any_route_nexthop_or_address_waits_for_apply),
	CASE(a_bonds_last_member_waits_however_long_the_other_is_away),
	CASE(a_link_that_is_slow_to_return_from_our_bounce_is_not_a_link_down),
	CASE(a_write_that_has_dropped_the_link_once_is_not_harmless_again),
	CASE(the_time_that_a_change_has_waited_outlives_a_restart),
	CASE(headroom_is_written_again_when_nothing_says_that_it_is_right),
	CASE(a_kept_file_is_read_only_whole_and_for_its_own_nic))
