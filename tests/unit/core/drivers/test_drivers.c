/* What each driver is sent, and in which order. */
#include <errno.h>

#include "core/drivers/fit.h"
#include "support/bench.h"
#include "support/unit.h"

#define NVIDIA_AS_IS "tc0 50% (prio 0-2,4,5,7), tc3 50% (prio 3), tc6 strict (prio 6)"
#define NVIDIA_COMPACT "tc0 50% (prio 0-2,4,5,7), tc1 50% (prio 3), tc2 strict (prio 6)"

/* "+dscp26:3 ets~ pfc!": '!' is foretold to interrupt traffic, and '~' may. */
static void summarise(struct text *text, const struct nic_write *w)
{
	static const char *const marks[] = {
		[BOUNCE_NONE] = "", [BOUNCE_POSSIBLE] = "~", [BOUNCE_SURE] = "!"
	};

	text_separate(text, " ");
	if (w->item == ITEM_APP)
		text_add(text, "%c%s%u:%u", w->remove ? '-' : '+',
			 selector_name(w->app.selector, w->app.protocol), w->app.protocol,
			 w->app.priority);
	else
		text_add(text, "%s", nic_item_name(w->item));
	text_add(text, "%s", marks[w->bounce]);
}

/* Writes to the card until nothing is left to do, and frees what is wanted. */
static struct text converge_on(struct card *card, const char *driver, struct nic_want want,
			       struct ledger *ledger)
{
	struct planning plan = { &want, driver_for(driver), card->shown, ledger };
	struct nic_state before = { 0 };
	struct nic_write write;
	struct text text = { 0 };

	want.sets_mode = true;
	for (unsigned writes = 0; plan_next(&plan, &write); writes++) {
		assert_true(writes < 20);
		nic_copy(&before, card->shown);
		assert_int_equal(card_write(card, &write), 0);
		assert_true(card->harm == HARM_NONE || write.bounce != BOUNCE_NONE);
		if (plan.driver->correct_readback)
			plan.driver->correct_readback(card->shown);
		ledger_note(ledger, plan.driver,
			    &(struct attempt){ &write, &before, card->shown, true, true });
		summarise(&text, &write);
	}
	nic_clear(&before);
	values_clear(&want.values);
	return text;
}

/* Each is wanted in turn of a new card that shows `nic`. Returns the writes for the last. */
static struct text converge_in_turn(const char *driver, const struct nic_want *wants, size_t count,
				    struct nic_state nic)
{
	struct ledger ledger = { 0 };
	struct text text = { 0 };
	struct card card;

	card_init(&card, driver, &nic);
	for (size_t i = 0; i < count; i++)
		text = converge_on(&card, driver, wants[i], &ledger);
	ledger_clear(&ledger);
	nic_clear(&nic);
	return text;
}

static struct text converge(const char *driver, struct nic_want want, struct nic_state nic)
{
	return converge_in_turn(driver, &want, 1, nic);
}

static struct nic_want want_roce(void)
{
	struct nic_want want = { .values = { { true, true, true }, BIT(3), ETS_NVIDIA } };

	app_set_add(&want.values.app, DSCP(48, 6));
	app_set_add(&want.values.app, DSCP(26, 3));
	app_set_add(&want.values.app, UDP(4791, 3));
	return want;
}

TEST(each_driver_gets_its_own_writes)
{
	static const struct {
		const char *driver;
		uint8_t mode;
		const char *writes;
	} cases[] = {
		{ "mlx5_core", 0x0d, "+dscp26:3~ +dscp48:6 ets pfc!" },
		{ "mlx5_core", 0x0c, "" },
		{ "mlx4_en", 0x0d, "+udp4791:3 +dscp26:3 +dscp48:6 ets pfc" },
		{ "bnxt_en", 0x09, "+udp4791:3 +dscp26:3 +dscp48:6 ets! pfc~" },
		{ "bnxt_en", 0x08, "" },
		{ "ice", 0x09, "+dscp26:3! +dscp48:6! ets! pfc!" },
		{ "i40e", 0x09, "+udp4791:3! ets! pfc!" },
		{ "i40e", 0x0a, "" },
		{ "ixgbe", 0x05, "dcbx-mode! +udp4791:3 +dscp26:3 +dscp48:6 ets! pfc" },
		{ "qede", 0x08, "" },
		{ "hns3", 0x09, "+dscp26:3 +dscp48:6 ets! pfc!" },
		{ "new", 0x09, "+udp4791:3~ +dscp26:3~ +dscp48:6~ ets~ pfc~" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct nic_state nic = nic_blank();

		nic.mode = cases[i].mode;
		assert_text(converge(cases[i].driver, want_roce(), nic), cases[i].writes);
	}
}

TEST(tables_are_fitted)
{
	const struct ets_tables cumulus = { { 0, 0, 0, 3, 0, 0, 6, 0 },
					    { 48, 0, 0, 50, 0, 2 },
					    { E, 0, 0, E, 0, E } };
	const struct ets_tables starved = { { 0, 0, 0, 1 }, { 0, 100 }, { E, E } };
	const struct ets_tables above = { { 0, 0, 0, 1 }, { 40, 40, 20 }, { E, E, E } };
	const struct {
		const char *driver;
		uint8_t cap;
		bool dscp;
		struct ets_tables ets;
		const char *fitted;
	} cases[] = {
		{ "mlx5_core", 8, true, ETS_NVIDIA, NVIDIA_AS_IS },
		{ "mlx5_core", 8, false, cumulus,
		  "tc0 48% (prio 0-2,4,5,7), tc3 50% (prio 3), tc5 2% (prio none), tc6 strict "
		  "(prio 6)" },
		{ "ixgbe", 4, false, ETS_NVIDIA, NVIDIA_COMPACT },
		{ "i40e", 8, false, ETS_NVIDIA, NVIDIA_COMPACT },
		{ "ice", 8, false, cumulus,
		  "tc0 49% (prio 0-2,4,5,7), tc1 51% (prio 3), tc2 strict (prio 6)" },
		{ "ice", 8, true, starved,
		  "tc0 1% (prio 0), tc1 1% (prio 1), tc2 1% (prio 2), tc3 93% (prio 3), tc4 1% "
		  "(prio 4), tc5 1% (prio 5), tc6 1% (prio 6), tc7 1% (prio 7)" },
		{ "hns3", 8, false, starved, "tc0 1% (prio 0-2,4-7), tc1 99% (prio 3)" },
		{ "hns3", 8, false, above, "tc0 50% (prio 0-2,4-7), tc1 50% (prio 3)" },
		{ "new", 8, false, starved, "tc0 0% (prio 0-2,4-7), tc1 100% (prio 3)" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct nic_state nic = nic_blank();
		struct ets_tables fitted;

		nic.ets_cap = cases[i].cap;
		if (cases[i].dscp)
			app_set_add(&nic.values.app, DSCP(26, 3));
		fitted = fit_ets(&cases[i].ets, BIT(3), &nic, driver_for(cases[i].driver));
		assert_text(describe_ets(&fitted), cases[i].fitted);
		nic_clear(&nic);
	}
}

TEST(what_cannot_be_fitted_is_objected_to)
{
	const struct ets_tables shaper = { { 0, 0, 0, 1 }, { 100 }, { E, TSA_CBS } };
	struct nic_state nic = nic_blank();

	assert_int_equal(check_ets_fits(&shaper, &nic, driver_for("mlx5_core")).kind,
			 OBJECTION_TSA);
	assert_false(objects(check_ets_fits(&shaper, &nic, driver_for("new"))));
	nic.ets_cap = nic.pfc_cap = 2;
	assert_int_equal(check_ets_fits(&ETS_NVIDIA, &nic, driver_for("new")).kind,
			 OBJECTION_CLASS_LIMIT);
	assert_false(objects(check_pfc_fits(0x0f, &ETS_NVIDIA, &nic)));
	assert_int_equal(check_pfc_fits(0x4f, &ETS_NVIDIA, &nic).kind, OBJECTION_PFC_LIMIT);
	nic.values.has[FEATURE_ETS] = false;
	assert_int_equal(check_ets_fits(&ETS_NVIDIA, &nic, driver_for("mlx4_en")).kind,
			 OBJECTION_UNSUPPORTED);
}

TEST(class_numbers_alone_cause_no_write_but_the_order_of_strict_classes_does)
{
	struct nic_want want = { .values = { .has[FEATURE_ETS] = true, .ets = ETS_NVIDIA } };
	struct nic_state nic = nic_blank();

	nic.values.ets =
		(struct ets_tables){ { 2, 2, 2, 0, 2, 2, 1, 2 }, { 50, 0, 50 }, { E, 0, E } };
	assert_text(converge("mlx5_core", want, nic), "");
	want.values.ets = (struct ets_tables){ .prio_tc[7] = 1 };
	nic.values.ets = (struct ets_tables){ .prio_tc = { 1, 1, 1, 1, 1, 1, 1, 0 } };
	assert_text(converge("mlx5_core", want, nic), "ets");
}

/* We have put DSCP 26 on priority 4, and made priority 3 lossless. */
static struct text move_dscp(const char *driver, const struct app_entry *to)
{
	struct nic_want wants[2] = { { .values = { { true, true, true }, BIT(3), ETS_10_80_10 } } };

	wants[1] = wants[0];
	app_set_add(&wants[0].values.app, DSCP(26, 4));
	if (to)
		app_set_add(&wants[1].values.app, *to);
	return converge_in_turn(driver, wants, 2, nic_blank());
}

TEST(a_dscp_is_remapped_as_each_driver_needs)
{
	assert_text(move_dscp("mlx5_core", &DSCP(26, 5)), "+dscp26:5");
	assert_text(move_dscp("bnxt_en", &DSCP(26, 5)), "-dscp26:4 +dscp26:5");
	assert_text(move_dscp("ice", &DSCP(26, 5)), "+dscp0:0! -dscp26:4! +dscp26:5! -dscp0:0!");
	assert_text(move_dscp("mlx5_core", &DSCP(34, 4)), "+dscp34:4 +dscp26:3");
	assert_text(move_dscp("ice", &DSCP(34, 4)), "+dscp34:4! -dscp26:4! +dscp26:3!");
	assert_text(move_dscp("mlx5_core", NULL), "-dscp26:4~");
	assert_text(move_dscp("ice", NULL), "-dscp26:4! ets! pfc~");
}

TEST(entries_that_mlx5_lists_unasked_are_accepted)
{
	struct nic_state nic = nic_blank();

	for (uint8_t dscp = 0; dscp < DSCP_COUNT; dscp++)
		app_set_add(&nic.values.app, DSCP(dscp, dscp / 8));
	assert_text(converge("mlx5_core", want_roce(), nic), "ets pfc!");
}

TEST(bnxt_gets_a_table_for_pfc_unless_it_has_one_of_its_own)
{
	struct nic_want wants[] = { { .values = { .has[FEATURE_PFC] = true, .pfc = BIT(3) } },
				    { .values = { .has[FEATURE_PFC] = true, .pfc = BIT(4) } } };

	assert_text(converge("bnxt_en", wants[1], nic_blank()), "ets! pfc~");
	assert_text(converge_in_turn("bnxt_en", wants, 2, nic_blank()), "ets pfc~");
	wants[0].values.has[FEATURE_ETS] = true;
	wants[0].values.ets = ETS_10_80_10;
	assert_text(converge_in_turn("bnxt_en", wants, 2, nic_blank()), "pfc~");
}

static unsigned drop_pfc(struct card *card, uint8_t pfc, uint16_t delay)
{
	return 0;
}

static unsigned show_pfc_and_fail(struct card *card, uint8_t pfc, uint16_t delay)
{
	card->shown->values.pfc = pfc;
	return EIO;
}

TEST(a_write_is_judged_by_its_status_and_its_readback)
{
	static const struct card_kind liars[] = { { .set_pfc = drop_pfc },
						  { .set_pfc = show_pfc_and_fail } };

	for (size_t i = 0; i < COUNT_OF(liars); i++) {
		struct bench *b = bench_new("plain");
		const struct card_kind *honest = b->card.kind;

		b->card.kind = &liars[i];
		bench_start(b, "willing = false pfc { priorities = {3} }");
		bench_wait(b, SECONDS(2));
		assert_true(b->writes == 2 && bench_finds(b, "write-failed"));
		b->card.kind = honest;
		bench_wait(b, SECONDS(60));
		assert_true(b->writes == 3 && !bench_finds(b, "write-failed"));
		bench_free(b);
	}
}

RUN_TESTS(CASE(each_driver_gets_its_own_writes), CASE(tables_are_fitted),
	  CASE(what_cannot_be_fitted_is_objected_to),
	  CASE(class_numbers_alone_cause_no_write_but_the_order_of_strict_classes_does),
	  CASE(a_dscp_is_remapped_as_each_driver_needs),
	  CASE(entries_that_mlx5_lists_unasked_are_accepted),
	  CASE(bnxt_gets_a_table_for_pfc_unless_it_has_one_of_its_own),
	  CASE(a_write_is_judged_by_its_status_and_its_readback))
