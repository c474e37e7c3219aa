/* What a port knows of its switch: when that outlives the daemon, and when it must not. */
#include "record/state_file.h"
#include "support/bench.h"
#include "support/unit.h"

#define FOLLOW "profile = roce"
#define FIXED "profile = roce  willing = false"
#define LEAF FOLLOW "  expect { peer-port = swp1 }"
#define ROCE_ON(priorities) with_app(with_pfc(FROM(SWITCH), priorities), DSCP(26, 3))

#define assert_verdict(b, expected) assert_text(bench_verdict(b), expected)

static struct bench *agreed(const char *keys)
{
	struct bench *b = bench_up("mlx5_core", keys);

	bench_hear_for(b, ROCE_ON(BIT(3)), SECONDS(60));
	assert_verdict(b, "ready");
	return b;
}

static struct lldpdu *with_small_frames(struct lldpdu *pdu)
{
	pdu->present |= BIT(TLV_FRAME_SIZE);
	pdu->frame_size = 1400;
	return pdu;
}

static void replug(struct bench *b)
{
	bench_link(b, false);
	bench_link(b, true);
}

static void replug_while_stopped(struct bench *b)
{
	bench_stop(b, SECONDS(2));
	b->link.carrier_downs++;
	bench_start(b, b->keys.s);
}

static void reload_driver_while_stopped(struct bench *b)
{
	bench_stop(b, SECONDS(2));
	b->link.index++;
	bench_start(b, b->keys.s);
}

static void replug_and_restart(struct bench *b)
{
	bench_link(b, false);
	bench_restart(b, b->keys.s);
	bench_link(b, true);
	bench_restart(b, b->keys.s);
}

static void (*const link_losses[])(struct bench *b) = { replug, replug_while_stopped,
							reload_driver_while_stopped,
							replug_and_restart };

TEST(a_neighbour_from_before_the_link_went_down_does_not_pass_a_port)
{
	for (size_t i = 0; i < COUNT_OF(link_losses); i++) {
		struct bench *b = agreed(LEAF);

		link_losses[i](b);
		bench_wait(b, SECONDS(34));
		assert_verdict(b, "blocked");
		bench_wait(b, SECONDS(2));
		assert_verdict(b, "blocked wrong-peer! peer-silent");
		bench_hear(b, ROCE_ON(BIT(3)));
		assert_verdict(b, "ready");
		bench_free(b);
	}
}

TEST(nor_does_it_fail_one_but_the_port_waits_for_a_slow_switch)
{
	for (size_t i = 0; i < COUNT_OF(link_losses); i++) {
		struct bench *b = agreed(FIXED);

		bench_hear_for(
			b, with_small_frames(with_app(with_pfc(FROM(SWITCH), BIT(4)), DSCP(26, 4))),
			SECONDS(10));
		assert_verdict(b, "blocked pfc-mismatch! dscp-mismatch! mtu-mismatch!");
		link_losses[i](b);
		bench_wait(b, SECONDS(34));
		assert_verdict(b, "blocked");
		bench_wait(b, SECONDS(2));
		assert_verdict(b, "ready nothing-received");
		bench_free(b);
	}
}

TEST(a_crash_at_any_moment_leaves_the_frame_time_for_the_next_repeat)
{
	for (msec_t crash = SECONDS(1); crash < SECONDS(300); crash += SECONDS(7)) {
		struct bench *b = agreed(LEAF);

		for (msec_t time = 0; time < crash; time += SECONDS(30)) {
			bench_hear(b, ROCE_ON(BIT(3)));
			bench_wait(b, earlier(SECONDS(30), crash - time));
		}
		bench_stop(b, SECONDS(3));
		bench_start(b, LEAF);
		bench_wait(b, SECONDS(30));
		assert_verdict(b, "ready");
		/* It lasts no longer than it would have. */
		bench_wait(b, SECONDS(87) - crash % SECONDS(30));
		assert_int_equal(VIEW(b)->neighbors->count, 0);
		bench_free(b);
	}
}

TEST(a_frame_that_expired_during_the_stop_proves_nothing)
{
	struct bench *b = agreed(FOLLOW);

	bench_stop(b, SECONDS(121));
	bench_start(b, FOLLOW);
	bench_wait(b, SECONDS(29));
	assert_verdict(b, "blocked");
	bench_hear(b, ROCE_ON(BIT(3)));
	assert_verdict(b, "ready");
	bench_free(b);
}

static void replace_evidence(struct bench *b, json_t *evidence)
{
	json_t *json = json_loads(b->saved, 0, NULL);

	json_object_set_new(json, "evidence", evidence);
	json_object_del(json, "pfc_offered_by");
	free(b->saved);
	b->saved = json_dumps(json, 0);
	json_decref(json);
}

TEST(without_usable_evidence_a_port_waits_for_one_frame_and_keeps_its_values)
{
	static const char *const texts[] = { "null", "7", "{\"last_discard\": 99}",
					     "{\"neighbors\": [{\"frame\": \"0180c2zz\"}]}" };

	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		struct bench *b = agreed(FOLLOW);
		unsigned writes = b->writes;

		replace_evidence(b, json_loads(texts[i], JSON_DECODE_ANY, NULL));
		bench_restart(b, FOLLOW);
		bench_wait(b, SECONDS(29));
		assert_verdict(b, "blocked");
		bench_hear(b, i % 2 ? FROM(SWITCH) : ROCE_ON(BIT(3)));
		bench_wait(b, SECONDS(5));
		assert_verdict(b, i % 2 ? "blocked pfc-withdrawn! offer-withdrawn" : "ready");
		assert_int_equal(b->writes, writes);
		bench_free(b);
	}
}

TEST(a_port_that_hears_nobody_has_still_listened)
{
	struct bench *b = bench_up("mlx5_core", FOLLOW);

	bench_wait(b, SECONDS(60));
	assert_verdict(b, "ready nothing-received");
	bench_restart(b, FOLLOW);
	assert_verdict(b, "ready nothing-received");
	bench_free(b);
}

TEST(a_cee_switch_does_not_have_to_acknowledge_a_restart)
{
	struct bench *b = bench_up("mlx5_core", FOLLOW);

	for (unsigned i = 0; i < 20; i++) {
		if (i == 10)
			bench_reload(b, FOLLOW " ets { willing = false }");
		bench_hear_for(b, with_cee(FROM(SWITCH), BIT(3), 1, b->sent.cee.control.seq_no),
			       SECONDS(1));
	}
	assert_true(b->sent.cee.control.seq_no > 1);
	bench_restart(b, b->keys.s);
	assert_string_equal(port_state(VIEW(b)), "agreed");
	assert_int_equal(b->sent.cee.control.seq_no, VIEW(b)->cee->my_ack_no);
	bench_free(b);
}

static void count(struct bench *b, enum counter counter, unsigned slot, uint64_t value)
{
	struct counter_sample sample = { 0 };

	counter_sample_set(&sample, counter, slot, value);
	port_set_counters(b->port, &(struct counter_reading){ sample }, b->now);
	bench_poll(b);
	bench_wait(b, COUNTER_INTERVAL);
}

TEST(counting_goes_on_from_the_last_reading)
{
	struct bench *b = agreed(FOLLOW " limits { link-errors = 10 }");

	count(b, COUNTER_CRC_ERRORS, WHOLE_PORT, 1000);
	count(b, COUNTER_CRC_ERRORS, WHOLE_PORT, 1006);
	bench_restart(b, b->keys.s);
	assert_verdict(b, "ready");
	count(b, COUNTER_CRC_ERRORS, WHOLE_PORT, 1012);
	assert_verdict(b, "blocked link-errors!");
	bench_free(b);
}

TEST(the_errors_of_a_link_that_came_up_during_the_stop_are_excused)
{
	struct bench *b = agreed(FOLLOW);

	count(b, COUNTER_CRC_ERRORS, WHOLE_PORT, 0);
	replug_while_stopped(b);
	count(b, COUNTER_CRC_ERRORS, WHOLE_PORT, 5000);
	assert_false(bench_finds(b, "link-errors"));
	bench_free(b);
}

TEST(withdrawn_pfc_stays_an_error_until_it_returns_or_is_cleared)
{
	for (size_t i = 0; i < COUNT_OF(link_losses); i++) {
		struct bench *b = agreed(FOLLOW);

		bench_hear_for(b, FROM(SWITCH), SECONDS(300));
		assert_verdict(b, "blocked pfc-withdrawn! peer-without-dcbx");
		link_losses[i](b);
		bench_wait(b, SECONDS(300));
		assert_true(bench_finds(b, "pfc-withdrawn"));
		bench_restart(b, FOLLOW);
		assert_true(bench_finds(b, "pfc-withdrawn"));
		bench_hear(b, FROM(SWITCH));
		assert_verdict(b, "blocked pfc-withdrawn! peer-without-dcbx");
		bench_hear(b, ROCE_ON(BIT(3)));
		assert_verdict(b, "ready");
		bench_hear_for(b, ROCE_ON(0), SECONDS(10));
		bench_hear_for(b, FROM(SWITCH), SECONDS(300));
		assert_verdict(b, "blocked pfc-withdrawn! peer-without-dcbx");
		port_clear_faults(b->port);
		bench_poll(b);
		bench_restart(b, FOLLOW);
		assert_verdict(b, "ready peer-without-dcbx");
		bench_free(b);
	}
}

TEST(another_switch_or_another_dialect_has_withdrawn_nothing)
{
	struct bench *b = agreed(FOLLOW);

	bench_hear_for(b, FROM(SWITCH), SECONDS(1));
	assert_verdict(b, "ready offer-withdrawn");
	bench_hear_for(b, with_cee(FROM(SWITCH), BIT(3), 1, 0), SECONDS(10));
	assert_false(bench_finds(b, "pfc-withdrawn"));
	replug(b);
	bench_hear_for(b, FROM(OTHER), SECONDS(40));
	assert_verdict(b, "ready peer-without-dcbx");
	bench_free(b);
}

TEST(a_spare_lossless_priority_at_one_end_is_only_a_warning)
{
	static const struct {
		const char *keys;
		uint8_t before, after;
		const char *verdict;
	} cases[] = {
		{ FOLLOW " disruptive = hold", BIT(3), BIT(3) | BIT(4),
		  "ready change-pending pfc-mismatch" },
		{ FIXED, BIT(3), BIT(3) | BIT(4), "ready pfc-mismatch" },
		{ FOLLOW " pfc { allow = {3} }", BIT(3), BIT(3) | BIT(4),
		  "ready offer-refused pfc-mismatch" },
		{ FOLLOW " disruptive = hold", BIT(3) | BIT(4), BIT(3),
		  "ready extra-lossless change-pending pfc-mismatch" },
		{ FIXED, BIT(3), BIT(4) | BIT(5), "blocked pfc-mismatch!" },
		{ FIXED " pfc { priorities = {3, 4}  require = {3, 4} }", BIT(3) | BIT(4), BIT(3),
		  "blocked pfc-mismatch!" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct bench *b = bench_up("mlx5_core", cases[i].keys);

		bench_hear_for(b, ROCE_ON(cases[i].before), SECONDS(60));
		bench_hear_for(b, ROCE_ON(cases[i].after), SECONDS(10));
		assert_verdict(b, cases[i].verdict);
		bench_free(b);
	}
}

RUN_TESTS(CASE(a_neighbour_from_before_the_link_went_down_does_not_pass_a_port),
	  CASE(nor_does_it_fail_one_but_the_port_waits_for_a_slow_switch),
	  CASE(a_crash_at_any_moment_leaves_the_frame_time_for_the_next_repeat),
	  CASE(a_frame_that_expired_during_the_stop_proves_nothing),
	  CASE(without_usable_evidence_a_port_waits_for_one_frame_and_keeps_its_values),
	  CASE(a_port_that_hears_nobody_has_still_listened),
	  CASE(a_cee_switch_does_not_have_to_acknowledge_a_restart),
	  CASE(counting_goes_on_from_the_last_reading),
	  CASE(the_errors_of_a_link_that_came_up_during_the_stop_are_excused),
	  CASE(withdrawn_pfc_stays_an_error_until_it_returns_or_is_cleared),
	  CASE(another_switch_or_another_dialect_has_withdrawn_nothing),
	  CASE(a_spare_lossless_priority_at_one_end_is_only_a_warning))
