/* LLDP's timers and neighbour table, on a simulated clock. */
#include "core/protocol/txtimer.h"
#include "support/bench.h"
#include "support/unit.h"

static void assert_sent_at(const struct bench *b, const unsigned *seconds, size_t count)
{
	assert_int_equal(b->frames, count);
	for (size_t i = 0; i < count; i++)
		assert_int_equal(b->sent_at[i] - b->sent_at[0], SECONDS(seconds[i]));
}

TEST(fast_start_at_link_up_and_for_a_new_neighbour_only)
{
	static const unsigned expected[] = { 0, 1, 2, 3, 33, 40, 41, 42, 43, 73, 103 };
	struct bench *b = bench_up(NULL, "");

	bench_wait(b, SECONDS(40));
	bench_hear_for(b, FROM(SWITCH), SECONDS(70));
	assert_sent_at(b, expected, COUNT_OF(expected));
	assert_int_equal(b->sent.ttl, 121);
	bench_free(b);
}

TEST(credit_allows_five_frames_then_one_a_second)
{
	struct bench *b = bench_up(NULL, "");
	unsigned before;

	bench_hear_for(b, with_pfc(FROM(SWITCH), 0), SECONDS(20));
	before = b->frames;
	for (unsigned enable = 1; enable <= 100; enable++)
		bench_hear(b, with_pfc(FROM(SWITCH), enable));
	assert_int_equal(b->frames - before, 5);
	bench_wait(b, SECONDS(10));
	assert_int_equal(b->frames - before, 6);
	assert_int_equal(b->sent.pfc.enable, 100);
	bench_free(b);
}

TEST(the_ttl_saturates)
{
	assert_int_equal(tx_ttl(10, 3), 31);
	assert_int_equal(tx_ttl(3600, 100), 65535);
}

TEST(nothing_is_sent_while_the_link_is_down)
{
	struct bench *b = bench_up(NULL, "");

	bench_link(b, false);
	bench_wait(b, SECONDS(100));
	assert_int_equal(b->frames, 1);
	bench_link(b, true);
	assert_int_equal(b->frames, 2);
	bench_free(b);
}

TEST(turning_transmission_off_says_goodbye_then_keeps_quiet_for_two_seconds)
{
	struct bench *b = bench_up(NULL, "");

	bench_reload(b, "observe = true");
	assert_true(b->frames == 2 && b->sent.ttl == 0 && b->sent.present == 0);
	bench_reload(b, "");
	bench_wait(b, 1999);
	assert_int_equal(b->frames, 2);
	bench_wait(b, 1);
	assert_true(b->frames == 3 && b->sent.ttl == 121);
	bench_free(b);
}

TEST(a_repeat_restarts_the_timer_and_a_bad_frame_does_not)
{
	static const uint8_t bad[] = { 1,    0x80, 0xc2, 0, 0,	  0x0e, 0, 0,
				       0x5e, 0,	   0x53, 1, 0x88, 0xcc, 0, 0 };
	struct bench *b = bench_up(NULL, "");
	const struct lldp_stats *stats = &VIEW(b)->neighbors->stats;

	bench_hear(b, FROM(SWITCH));
	bench_wait(b, SECONDS(100));
	bench_hear(b, FROM(SWITCH));
	bench_wait(b, SECONDS(119));
	port_receive(b->port, (struct bytes){ bad, sizeof(bad) }, b->now);
	assert_int_equal(VIEW(b)->neighbors->count, 1);
	bench_wait(b, SECONDS(1));
	assert_int_equal(VIEW(b)->neighbors->count, 0);
	assert_true(stats->frames_in == 3 && stats->frames_discarded == 1 &&
		    stats->frames_in_errors == 1);
	assert_true(stats->ageouts == 1 && stats->inserts == 1 && stats->deletes == 1);
	/*
	 * As reported in:
	 * https://github.com/lldpd/lldpd/issues/455
	 */
	assert_true(bench_finds(b, "frames-discarded") && !bench_finds(b, "nothing-received"));
	bench_hear(b, FROM(SWITCH));
	assert_true(bench_finds(b, "peer-without-dcbx") && !bench_finds(b, "frames-discarded"));
	bench_free(b);
}

TEST(a_goodbye_deletes_its_sender_alone_and_is_no_ageout)
{
	struct bench *b = bench_up(NULL, "");

	bench_hear(b, FROM(SWITCH));
	bench_hear(b, with_ttl(FROM(OTHER), 0));
	assert_int_equal(VIEW(b)->neighbors->count, 1);
	bench_hear(b, with_ttl(FROM(SWITCH), 0));
	assert_true(VIEW(b)->neighbors->count == 0 && VIEW(b)->neighbors->stats.ageouts == 0);
	bench_free(b);
}

TEST(the_key_is_both_ids_with_their_subtypes_and_not_the_source)
{
	struct bench *b = bench_up(NULL, "");
	struct mac chassis = station(SWITCH);
	struct lldpdu *pdu = FROM(OTHER);

	bench_hear(b, FROM(SWITCH));
	pdu->chassis_id.value.data = chassis.octet;
	bench_hear(b, pdu);
	bench_hear(b, FROM(HOST));
	assert_int_equal(VIEW(b)->neighbors->count, 1);
	pdu->port_id.subtype = 7;
	bench_hear(b, pdu);
	assert_int_equal(VIEW(b)->neighbors->count, 2);
	bench_free(b);
}

TEST(link_up_deletes_only_those_heard_before_it_fell)
{
	uint8_t buffer[LLDP_TX_FRAME_MAX];
	struct writer early = writer_into(buffer, sizeof(buffer));
	struct bench *b = bench_up(NULL, "");

	bench_hear(b, FROM(OTHER));
	bench_link(b, false);
	lldpdu_encode(FROM(SWITCH), &early);
	port_receive(b->port, (struct bytes){ buffer, early.len }, b->now);
	bench_link(b, true);
	assert_int_equal(VIEW(b)->neighbors->count, 1);
	assert_text(describe_neighbor(VIEW(b)->neighbors->list), "00:00:5e:00:53:01 swp1");
	bench_free(b);
}

TEST(a_full_table_admits_the_switch_and_never_evicts_it)
{
	struct bench *b = bench_up(NULL, "");

	for (uint8_t sender = 10; sender < 110; sender++)
		bench_hear(b, FROM(sender));
	assert_int_equal(VIEW(b)->neighbors->count, NEIGHBORS_MAX);
	assert_int_equal(VIEW(b)->neighbors->stats.drops, 100 - NEIGHBORS_MAX);
	assert_int_equal(VIEW(b)->neighbors->too_many_until, b->now + SECONDS(120));
	bench_hear(b, with_pfc(FROM(SWITCH), BIT(3)));
	for (uint8_t sender = 110; sender < 250; sender++)
		bench_hear(b, with_pfc(FROM(sender), BIT(5)));
	assert_true(VIEW(b)->peer->present && b->sent.pfc.enable != BIT(5));
	assert_int_equal(VIEW(b)->negotiation->oper.pfc, BIT(3));
	bench_free(b);
}

RUN_TESTS(CASE(fast_start_at_link_up_and_for_a_new_neighbour_only),
	  CASE(credit_allows_five_frames_then_one_a_second), CASE(the_ttl_saturates),
	  CASE(nothing_is_sent_while_the_link_is_down),
	  CASE(turning_transmission_off_says_goodbye_then_keeps_quiet_for_two_seconds),
	  CASE(a_repeat_restarts_the_timer_and_a_bad_frame_does_not),
	  CASE(a_goodbye_deletes_its_sender_alone_and_is_no_ageout),
	  CASE(the_key_is_both_ids_with_their_subtypes_and_not_the_source),
	  CASE(link_up_deletes_only_those_heard_before_it_fell),
	  CASE(a_full_table_admits_the_switch_and_never_evicts_it))
