/* Hardware that has failed under load stays failed, and planned work is not taken for a failure. */
#include "core/findings/findings.h"
#include "record/faults_json.h"
#include "support/bench.h"
#include "support/unit.h"

/* A port whose switch has PFC on `pfc`, and whose counters the test moves. */
struct rail {
	struct bench *b;
	uint8_t pfc;
	struct counter_sample sample;
};

static void pass(struct rail *r, unsigned seconds)
{
	for (unsigned second = 1; second <= seconds; second++) {
		if (r->b->link.up)
			bench_hear(r->b, with_pfc(FROM(SWITCH), r->pfc));
		bench_wait(r->b, SECONDS(1));
		if (second % 5 == 0)
			port_set_counters(r->b->port, &(struct counter_reading){ r->sample },
					  r->b->now);
		bench_poll(r->b);
	}
}

static void grow(struct rail *r, enum counter counter, unsigned slot, uint64_t by)
{
	counter_sample_set(&r->sample, counter, slot, r->sample.value[counter][slot] + by);
}

static struct rail rail(const char *keys)
{
	struct rail r = { bench_up("mlx5_core", keys), BIT(3) };

	grow(&r, COUNTER_CRC_ERRORS, WHOLE_PORT, 123456);
	grow(&r, COUNTER_FEC_UNCORRECTABLE, WHOLE_PORT, 0);
	grow(&r, COUNTER_ACK_TIMEOUTS, WHOLE_PORT, 0);
	for (unsigned priority = 0; priority < PRIORITY_COUNT; priority++)
		grow(&r, COUNTER_DISCARDS, priority, 99);
	pass(&r, 60);
	assert_false(faults_any(VIEW(r.b)->faults));
	return r;
}

static void flap(struct rail *r, unsigned times, unsigned seconds_between)
{
	for (unsigned i = 0; i < times; i++) {
		bench_link(r->b, false);
		bench_link(r->b, true);
		pass(r, seconds_between);
	}
}

TEST(each_fault_outlasts_idle_time_a_reload_and_the_link_until_it_is_cleared)
{
	static const char *const ids[] = { "link-errors", "lossless-discards", "link-flapping" };
	struct rail r = rail("");

	grow(&r, COUNTER_CRC_ERRORS, WHOLE_PORT, 5000);
	grow(&r, COUNTER_DISCARDS, 3, 1);
	pass(&r, 10);
	flap(&r, 4, 10);
	pass(&r, 3600);
	bench_reload(r.b, "");
	flap(&r, 1, 10);
	for (size_t i = 0; i < COUNT_OF(ids); i++)
		assert_true(bench_finds(r.b, ids[i]));
	port_clear_faults(r.b->port);
	flap(&r, 3, 10);
	for (size_t i = 0; i < COUNT_OF(ids); i++)
		assert_false(bench_finds(r.b, ids[i]));
	bench_free(r.b);
}

TEST(rare_errors_and_flaps_do_not_add_up_and_a_trickle_does)
{
	struct rail r = rail("");

	for (unsigned i = 0; i < 20; i++) {
		grow(&r, COUNTER_FEC_UNCORRECTABLE, WHOLE_PORT, 9);
		grow(&r, COUNTER_CRC_ERRORS, WHOLE_PORT, 9);
		pass(&r, 65);
	}
	flap(&r, 10, 305);
	assert_false(faults_any(VIEW(r.b)->faults));
	for (unsigned i = 0; i < 10; i++) {
		grow(&r, COUNTER_FEC_UNCORRECTABLE, WHOLE_PORT, 1);
		pass(&r, 30);
	}
	assert_true(bench_finds(r.b, "link-errors"));
	bench_free(r.b);
}

TEST(a_reboot_of_the_switch_leaves_no_fault)
{
	struct rail r = rail("");

	/* The reading falls between the loss of the signal and the kernel's word of it. */
	grow(&r, COUNTER_FEC_UNCORRECTABLE, WHOLE_PORT, 100000);
	grow(&r, COUNTER_DISCARDS, 3, 7);
	bench_wait(r.b, SECONDS(5));
	port_set_counters(r.b->port, &(struct counter_reading){ r.sample }, r.b->now);
	bench_wait(r.b, 900);
	bench_link(r.b, false);
	for (unsigned i = 0; i < 3; i++) {
		grow(&r, COUNTER_FEC_UNCORRECTABLE, WHOLE_PORT, 100000);
		pass(&r, 60);
		bench_link(r.b, true);
		grow(&r, COUNTER_CRC_ERRORS, WHOLE_PORT, 500);
		pass(&r, 10);
		bench_link(r.b, i == 2);
	}
	pass(&r, 60);
	assert_false(faults_any(VIEW(r.b)->faults));
	grow(&r, COUNTER_CRC_ERRORS, WHOLE_PORT, 500);
	pass(&r, 10);
	assert_true(bench_finds(r.b, "link-errors"));
	bench_free(r.b);
}

TEST(what_an_operator_does_to_the_link_is_no_flap)
{
	struct rail r = rail("observe = true");

	for (unsigned i = 0; i < 6; i++) {
		r.b->link.disabled = true;
		bench_link(r.b, false);
		r.b->link.disabled = false;
		bench_link(r.b, true);
		pass(&r, 10);
		/* The kernel may tell of the loss before it tells of the MTU that caused it. */
		bench_link(r.b, false);
		r.b->link.mtu += 100;
		bench_link(r.b, true);
		pass(&r, 10);
	}
	assert_false(faults_any(VIEW(r.b)->faults));
	bench_free(r.b);
}

TEST(only_discards_on_a_priority_that_is_lossless_at_both_ends_are_a_fault)
{
	struct rail r = rail("disruptive = hold pfc { priorities = 3 willing = false }");

	grow(&r, COUNTER_DISCARDS, 0, 1000);
	pass(&r, 10);
	r.pfc = BIT(4);
	grow(&r, COUNTER_DISCARDS, 3, 1000);
	pass(&r, 10);
	grow(&r, COUNTER_DISCARDS, 3, 1000);
	r.pfc = BIT(3);
	pass(&r, 10);
	assert_false(faults_any(VIEW(r.b)->faults));
	grow(&r, COUNTER_DISCARDS, 3, 1);
	pass(&r, 10);
	assert_true(bench_finds(r.b, "lossless-discards"));
	bench_free(r.b);
}

static void suffer(struct rail *r, unsigned more)
{
	grow(r, COUNTER_CRC_ERRORS, WHOLE_PORT, 49 + more);
	grow(r, COUNTER_DISCARDS, 3, 19 + more);
	grow(r, COUNTER_ACK_TIMEOUTS, WHOLE_PORT, 5 * 30 + more);
	pass(r, 10);
	flap(r, 6 + more, 2);
}

TEST(each_limit_can_be_set)
{
	static const char *const ids[] = { "link-errors", "lossless-discards", "link-flapping",
					   "retransmissions" };

	for (unsigned more = 0; more < 2; more++) {
		struct rail r = rail(
			"limits { link-errors = 50 discards = 20 flaps = 7 retransmissions = 30 }");

		suffer(&r, more);
		for (size_t i = 0; i < COUNT_OF(ids); i++)
			assert_int_equal(bench_finds(r.b, ids[i]), more);
		bench_free(r.b);
	}
}

TEST(a_fault_keeps_its_age_through_a_reboot)
{
	const struct faults before = { { [FAULT_DISCARDS] = { 7, 5000, BIT(3) } } };
	struct rail r = rail("");
	json_t *json = faults_to_json(&before, 1700000000000);
	struct finding finding;
	struct faults after;
	size_t index = 0;

	assert_true(
		faults_from_json(json, 1700000000000 + (int64_t)SECONDS(3 * 86400 + 5), &after));
	after.fault[FAULT_DISCARDS].at += (int64_t)r.b->now;
	port_recall_faults(r.b->port, &after);
	while (findings_next(VIEW(r.b), r.b->now, &index, &finding) &&
	       finding.id != FINDING_LOSSLESS_DISCARDS)
		continue;
	assert_text(finding.evidence,
		    "Priority 3 is lossless, yet the NIC discarded 7 frames on it 3 days ago.");
	json_object_set_new(json, "link-errors", json_string("many"));
	assert_false(faults_from_json(json, 0, &after));
	json_decref(json);
	bench_free(r.b);
}

RUN_TESTS(CASE(each_fault_outlasts_idle_time_a_reload_and_the_link_until_it_is_cleared),
	  CASE(rare_errors_and_flaps_do_not_add_up_and_a_trickle_does),
	  CASE(a_reboot_of_the_switch_leaves_no_fault),
	  CASE(what_an_operator_does_to_the_link_is_no_flap),
	  CASE(only_discards_on_a_priority_that_is_lossless_at_both_ends_are_a_fault),
	  CASE(each_limit_can_be_set), CASE(a_fault_keeps_its_age_through_a_reboot))
