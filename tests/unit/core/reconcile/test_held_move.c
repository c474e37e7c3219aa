/* While RoCE's move is held, the port goes on serving the place where RoCE still is. */
#include "support/bench.h"
#include "support/unit.h"

#define KEYS "profile = roce  disruptive = hold"
#define TOS(b) ((b)->nic.settings.number[ITEM_TOS])

static struct lldpdu *offer(struct lldpdu *pdu, uint8_t lossless, uint8_t named)
{
	struct ets_tables ets = { .tc_bw = { 50, 50 }, .tc_tsa = { E, E } };

	ets.prio_tc[named] = 1;
	with_ets(with_pfc(pdu, BIT(lossless)), ets);
	return with_app(with_app(pdu, UDP(4791, named)), DSCP((uint16_t)(8 * named + 2), named));
}

static struct bench *running_a_job(const char *driver)
{
	struct bench *b = bench_new(driver);

	setting_store_number(&b->nic.settings, ITEM_TOS, 0);
	bench_start(b, KEYS);
	bench_hear_for(b, offer(FROM(SWITCH), 3, 3), SECONDS(60));
	assert_true(TOS(b) == 106 && b->nic.values.pfc == BIT(3));
	return b;
}

TEST(classes_and_entries_that_come_before_the_new_pfc_are_held_with_it)
{
	static const char *const drivers[] = { "mlx5_core", "bnxt_en" };

	for (size_t i = 0; i < COUNT_OF(drivers); i++) {
		struct bench *b = running_a_job(drivers[i]);
		unsigned writes = b->writes;

		bench_hear_for(b, offer(FROM(SWITCH), 3, 4), SECONDS(5));
		bench_hear_for(b, offer(FROM(SWITCH), 4, 4), SECONDS(5));
		assert_int_equal(b->writes, writes);
		bench_apply(b);
		bench_hear_for(b, offer(FROM(SWITCH), 4, 4), SECONDS(5));
		assert_true(TOS(b) == 138 && b->nic.values.pfc == BIT(4));
		bench_free(b);
	}
}

TEST(a_reloaded_rdma_device_gets_the_marks_of_the_old_place_also_after_a_restart)
{
	struct bench *b = running_a_job("mlx5_core");

	bench_hear_for(b, offer(FROM(SWITCH), 4, 4), SECONDS(5));
	for (int restarts = 0; restarts < 2; restarts++) {
		b->nic.settings.has &= ~ITEM_BIT(ITEM_TOS);
		TOS(b) = 0;
		bench_read(b, true);
		setting_store_number(&b->nic.settings, ITEM_TOS, 0);
		bench_read(b, true);
		bench_hear_for(b, offer(FROM(SWITCH), 4, 4), SECONDS(5));
		assert_true(TOS(b) == 106 && b->nic.values.pfc == BIT(3) &&
			    bench_finds(b, "change-pending"));
		assert_int_equal(port_roce(VIEW(b)).cnp_priority, 6);
		bench_restart(b, KEYS);
		bench_hear_for(b, offer(FROM(SWITCH), 4, 4), SECONDS(5));
	}
	bench_apply(b);
	assert_true(TOS(b) == 138 && b->nic.values.pfc == BIT(4));
	bench_free(b);
}

RUN_TESTS(CASE(classes_and_entries_that_come_before_the_new_pfc_are_held_with_it),
	  CASE(a_reloaded_rdma_device_gets_the_marks_of_the_old_place_also_after_a_restart))
