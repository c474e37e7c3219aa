/* What must hold for any value, tried on seeded random ones. */
#include "core/model/ets.h"
#include "core/reconcile/plan.h"
#include "support/bench.h"
#include "support/unit.h"

#define TRIALS 3000

static void fill(uint64_t *seed, uint8_t *octets, size_t len, uint32_t limit)
{
	for (size_t i = 0; i < len; i++)
		octets[i] = (uint8_t)chance(seed, limit);
}

static void random_tables(uint64_t *seed, struct ets_tables *ets)
{
	fill(seed, ets->prio_tc, PRIORITY_COUNT, 16);
	fill(seed, ets->tc_bw, CLASS_COUNT, 256);
	fill(seed, ets->tc_tsa, CLASS_COUNT, 256);
}

static struct cee_flags random_flags(uint64_t *seed)
{
	return (struct cee_flags){ true, false, chance(seed, 2), chance(seed, 2), chance(seed, 2) };
}

static void random_cee(uint64_t *seed, struct cee *cee)
{
	cee->control = (struct cee_control){ .present = true,
					     .seq_no = chance(seed, UINT32_MAX),
					     .ack_no = chance(seed, UINT32_MAX) };
	cee->groups.flags = random_flags(seed);
	fill(seed, cee->groups.pgid, PRIORITY_COUNT, 16);
	fill(seed, cee->groups.percent, CLASS_COUNT, 256);
	cee->pfc = (struct cee_pfc){ random_flags(seed), (uint8_t)chance(seed, 256), 8 };
	cee->app_flags = random_flags(seed);
	cee->app_count = chance(seed, CEE_APP_SENT_MAX + 1);
	for (size_t i = 0; i < cee->app_count; i++)
		cee->app[i] =
			(struct cee_app){ (uint16_t)chance(seed, 65536), (uint8_t)chance(seed, 4),
					  (uint8_t)chance(seed, 256) };
}

static void random_pdu(uint64_t *seed, struct lldpdu *pdu, uint8_t *text)
{
	frame_from(pdu, (uint8_t)chance(seed, 256));
	pdu->ttl = (uint16_t)(1 + chance(seed, 65535));
	pdu->present = TLVS_DCBX | BIT(TLV_SYSTEM_NAME) | BIT(TLV_FRAME_SIZE);
	pdu->ets_config = (struct ets_config){ chance(seed, 2), chance(seed, 2),
					       (uint8_t)(1 + chance(seed, 8)) };
	random_tables(seed, &pdu->ets_config.tables);
	random_tables(seed, &pdu->ets_recommendation);
	pdu->pfc = (struct pfc_config){ chance(seed, 2), chance(seed, 2), (uint8_t)chance(seed, 16),
					(uint8_t)chance(seed, 256) };
	pdu->app_count = chance(seed, APP_TLV_MAX + 1);
	for (size_t i = 0; i < pdu->app_count; i++)
		pdu->app[i] =
			(struct app_entry){ (uint8_t)chance(seed, 8), (uint8_t)chance(seed, 8),
					    (uint16_t)chance(seed, 65536) };
	random_cee(seed, &pdu->cee);
	pdu->system_name = (struct bytes){ text, chance(seed, 256) };
	fill(seed, text, pdu->system_name.len, 256);
	pdu->frame_size = (uint16_t)chance(seed, 65536);
}

#define assert_same(a, b, field) assert_memory_equal(&(a).field, &(b).field, sizeof((a).field))

TEST(encode_then_decode_is_the_identity)
{
	for (uint64_t trial = 0; trial < TRIALS; trial++) {
		uint8_t buffer[LLDP_TX_FRAME_MAX];
		struct writer frame = writer_into(buffer, sizeof(buffer));
		struct lldpdu in = { .ttl = 0 };
		struct lldpdu out = { .ttl = 0 };
		uint64_t seed = trial;
		uint8_t text[255];

		random_pdu(&seed, &in, text);
		assert_true(lldpdu_encode(&in, &frame));
		assert_int_equal(lldpdu_decode((struct bytes){ buffer, frame.len }, &out), LLDP_OK);
		assert_true(in.present == out.present && in.ttl == out.ttl &&
			    in.frame_size == out.frame_size);
		assert_true(in.app_count == out.app_count &&
			    bytes_equal(in.system_name, out.system_name));
		assert_same(in, out, ets_config);
		assert_same(in, out, ets_recommendation);
		assert_same(in, out, pfc);
		assert_same(in, out, app);
		assert_same(in, out, cee.control.seq_no);
		assert_same(in, out, cee.control.ack_no);
		assert_same(in, out, cee.groups);
		assert_same(in, out, cee.pfc);
		assert_same(in, out, cee.app_flags);
		assert_same(in, out, cee.app);
	}
}

static void random_values(uint64_t *seed, struct dcb_values *values)
{
	*values = (struct dcb_values){ { true, true, true }, (uint8_t)chance(seed, 256) };
	fill(seed, values->ets.prio_tc, PRIORITY_COUNT, 1 + chance(seed, 8));
	for_each_class(tc) {
		values->ets.tc_tsa[tc] = chance(seed, 3) ? TSA_ETS : TSA_STRICT;
		values->ets.tc_bw[tc] = values->ets.tc_tsa[tc] == TSA_ETS && chance(seed, 4)
						? (uint8_t)chance(seed, 100)
						: 0;
	}
	ets_rescale(&values->ets);
	for (uint32_t n = chance(seed, 6); n > 0; n--)
		app_set_add(&values->app,
			    (struct app_entry){ chance(seed, 3) ? SELECTOR_DSCP : SELECTOR_UDP,
						(uint8_t)chance(seed, 8),
						(uint16_t)(8 * chance(seed, 4)) });
}

static void assert_acceptable(struct ets_tables ets, const struct driver *driver)
{
	unsigned used = ets_used_classes(&ets);

	assert_false(objects(ets_validate(&ets)));
	if (has_quirk(driver, QUIRK_NO_CLASS_GAPS))
		assert_int_equal(used & (used + 1), 0);
	for_each_class(tc) {
		assert_in_range(ets.tc_bw[tc],
				has_quirk(driver, QUIRK_NO_ZERO_SHARE) && ets.tc_tsa[tc] == TSA_ETS,
				100);
	}
}

static void assert_reached(struct planning from, const struct goal *goal, const struct plan *plan)
{
	assert_in_range(plan->count, 0, 24);
	for (size_t i = 0; i < plan->count; i++) {
		if (plan->steps[i].write.item == ITEM_ETS)
			assert_acceptable(plan->steps[i].write.ets, from.driver);
	}
	from.have = &plan->outcome;
	assert_int_equal(plan_differences(from, &goal->want), 0);
}

/*
 * From whatever the last round left, on every driver. This shows that the plan comes to an end, and
 * not that a driver's file is right.
 */
TEST(one_round_reaches_any_valid_values_with_writes_that_the_driver_takes)
{
	const struct driver *driver;

	for (size_t index = 0; (driver = driver_at(index)); index++) {
		struct goal goal = { .want.sets_mode = true };
		struct nic_state nic = nic_blank();
		struct ledger ledger = { 0 };
		struct planning from = { NULL, driver, &nic, &ledger };
		uint64_t seed = index;

		for (int trial = 0; trial < TRIALS && !nic_firmware_owned(&nic, driver); trial++) {
			struct plan plan;

			values_clear(&goal.want.values);
			random_values(&seed, &goal.want.values);
			plan = plan_make(from, &goal);
			assert_reached(from, &goal, &plan);
			nic_copy(&nic, &plan.outcome);
			app_set_copy(&ledger.owned, &nic.values.app);
			plan_clear(&plan);
		}
		values_clear(&goal.want.values);
		ledger_clear(&ledger);
		nic_clear(&nic);
	}
}

RUN_TESTS(CASE(encode_then_decode_is_the_identity),
	  CASE(one_round_reaches_any_valid_values_with_writes_that_the_driver_takes))
