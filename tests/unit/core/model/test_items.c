/* No descriptor lacks a part, and whatever one promises is there. */
#include "core/model/ranges.h"
#include "support/bench.h"
#include "support/unit.h"

#define NEEDS(item, part) \
	do { \
		if (!(part)) \
			fail_msg("the descriptor of item %d fails: %s", item, #part); \
	} while (0)

TEST(every_descriptor_is_whole)
{
	for_each_item(item) {
		const struct item *d = item_at(item);

		NEEDS(item, d->name && d->title && item_named(d->name) == item);
		NEEDS(item, d->type && d->origin && d->roce && d->changes && d->via);
		NEEDS(item, item_is_number(item) == (d->range.max > 0));
		NEEDS(item, d->range.min <= d->range.max && d->range.max < UNSET);
		NEEDS(item, (d->origin == FROM_KEY) == (d->section != 0));
		NEEDS(item, d->origin == FROM_RULE || item_is_number(item));
		NEEDS(item, (d->origin == FROM_PORT) == (d->of_port && d->via == VIA_FUNCTIONS));
		NEEDS(item, !d->constant || number_in_range(item, d->constant));
		NEEDS(item, d->origin < FROM_CONSTANT || (d->roce == ROCE_MARK && d->reason));
		NEEDS(item, *describe_write(&(struct nic_write){ .item = (uint8_t)item }).s);
	}
}

static item_set check_knobs(const struct knob_folder *folder)
{
	item_set reached = 0;

	for_each_knob(knob, folder) {
		NEEDS(knob->item, item_at(knob->item)->via == VIA_KNOB);
		NEEDS(knob->item,
		      knob->per_priority == (item_at(knob->item)->type == TYPE_PRIORITIES));
		NEEDS(knob->item, folder->commit || !(knob->in_commit || knob->only_with));
		reached |= ITEM_BIT(knob->item);
	}
	return reached;
}

TEST(a_knob_has_a_driver_and_a_drivers_knob_a_descriptor)
{
	const struct driver *driver;
	item_set reached = 0;

	for (size_t i = 0; (driver = driver_at(i)); i++) {
		for_each_folder(folder, driver) reached |= check_knobs(folder);
	}
	for_each_item(item)
		NEEDS(item, item_at(item)->via != VIA_KNOB || reached & ITEM_BIT(item));
}

static struct text key_with(enum nic_item item, uint32_t value)
{
	static const char *const sections[] = { [SECTION_PFC] = "pfc", [SECTION_ROCE] = "roce" };
	const char *section = sections[item_at(item)->section];
	struct text key = text_of("%s = %u", nic_item_name(item), value);

	return section ? text_of("%s { %s }", section, key.s) : key;
}

TEST(each_key_reaches_the_card_and_the_root_process_takes_nothing_beyond_its_range)
{
	for_each_item(item) {
		struct nic_write beyond = { (uint8_t)item, .number = item_at(item)->range.max + 1 };
		struct bench *b;

		if (item_at(item)->origin != FROM_KEY)
			continue;
		b = bench_new("plain");
		setting_store(&b->nic.settings, &(struct nic_write){ (uint8_t)item, .number = 0 });
		bench_start(b, key_with(item, item_at(item)->range.min + 1).s);
		bench_wait(b, SECONDS(40));
		assert_int_equal(b->nic.settings.number[item], item_at(item)->range.min + 1);
		assert_false(write_in_range(&beyond, &b->nic));
		bench_free(b);
	}
}

TEST(a_write_reads_as_the_object_of_a_sentence)
{
	const struct app_entry entry = { SELECTOR_DSCP, 3, 26 };
	const struct {
		struct nic_write write;
		const char *words;
	} cases[] = {
		{ { ITEM_NO_PRIORITY_TAG, .number = 1 }, "VLAN 0 tag suppression on" },
		{ { ITEM_NO_PRIORITY_TAG, .number = 0 }, "VLAN 0 tag suppression off" },
		{ { ITEM_HEADROOM },
		  "the same PFC (off), so that the driver recomputes its headroom" },
		{ { ITEM_PFC, .pfc = 0x18 }, "PFC on priorities 3,4" },
		{ { ITEM_ECN_RP, .number = 0x08 }, "ECN reaction on priority 3" },
		{ { ITEM_BOND_MTU, .number = 9000 }, "MTU 9000 for the bond" },
		{ { ITEM_APP, .remove = true, .app = entry },
		  "the removal of the entry for dscp 26 (AF31) on priority 3" },
		{ { ITEM_ETS, .ets = { .prio_tc = { 1 }, .tc_tsa = { TSA_VENDOR, TSA_VENDOR } } },
		  "ETS: vendor-specific scheduling of priorities 0-7 in classes 1,0,0,0,0,0,0,0" },
		{ { ITEM_ETS, .ets = { .prio_tc = { 1 }, .tc_tsa = { TSA_STRICT, TSA_VENDOR } } },
		  "ETS: tc0 strict (prio 1-7), tc1 vendor-specific (prio 0)" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_text(describe_write(&cases[i].write), cases[i].words);
}

RUN_TESTS(CASE(every_descriptor_is_whole), CASE(a_write_reads_as_the_object_of_a_sentence),
	  CASE(a_knob_has_a_driver_and_a_drivers_knob_a_descriptor),
	  CASE(each_key_reaches_the_card_and_the_root_process_takes_nothing_beyond_its_range))
