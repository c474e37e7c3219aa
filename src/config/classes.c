/* Converts the `class` sections of `ets` to one table. */
#include "config/keys.h"
#include "core/model/ets.h"

struct table {
	struct ets_tables ets;
	uint32_t max_rate[CLASS_COUNT];
	bool has_rates;
	unsigned classes, priorities; /* given so far */
};

static bool read_class(struct reader *reader, cfg_t *cfg, struct table *table)
{
	struct class_values class = { 0 };
	unsigned taken;
	uint8_t tc;

	if (!read_title(reader, cfg, &table->classes, &tc) ||
	    !read_keys(reader, cfg, SCOPE_CLASS, &class, NULL))
		return false;
	if (class.strict && class.bandwidth > 0)
		return reader_fail(reader, cfg->line,
				   "class %u is strict, so it takes no 'bandwidth'", tc);
	if (class.vendor && (class.strict || class.has_bandwidth))
		return reader_fail(
			reader, cfg->line,
			"class %u is the vendor's, so it takes no 'bandwidth' or 'strict'", tc);
	if (!class.strict && !class.vendor && !class.has_bandwidth)
		return reader_fail(reader, cfg->line,
				   "class %u needs 'bandwidth = PERCENT' or 'strict = true'", tc);
	taken = class.priorities & table->priorities;
	if (taken)
		return reader_fail(reader, cfg->line,
				   "priority %u is in both class %u and class %u",
				   lowest_bit(taken), table->ets.prio_tc[lowest_bit(taken)], tc);
	table->priorities |= class.priorities;
	for_each_priority(p) {
		if (class.priorities & BIT(p))
			table->ets.prio_tc[p] = tc;
	}
	table->max_rate[tc] = class.max_rate;
	table->has_rates |= class.has_max_rate;
	table->ets.tc_tsa[tc] = class.vendor ? TSA_VENDOR : class.strict ? TSA_STRICT : TSA_ETS;
	table->ets.tc_bw[tc] = (uint8_t) class.bandwidth;
	return true;
}

/* Unlisted priorities go to class 0, which would starve the others if it were left strict. */
static void imply_class_0(struct table *table)
{
	if (table->classes & BIT(0) || table->priorities == UINT8_MAX)
		return;
	table->ets.tc_bw[0] = ets_sharing_classes(&table->ets) ? 0 : ETS_TOTAL;
	table->ets.tc_tsa[0] = TSA_ETS;
}

bool read_classes(struct reader *reader, cfg_t *ets, struct section_values *section)
{
	struct dcb_values *local = &section->values.policy.local;
	struct table table = { 0 };
	unsigned total;

	if (cfg_size(ets, "class") == 0)
		return true;
	for (unsigned i = 0; i < cfg_size(ets, "class"); i++) {
		if (!read_class(reader, cfg_getnsec(ets, "class", i), &table))
			return false;
	}
	imply_class_0(&table);
	total = ets_total(&table.ets);
	if (ets_sharing_classes(&table.ets) && total != ETS_TOTAL)
		return reader_fail(
			reader, ets->line, "the classes' bandwidths total %u, not 100%s", total,
			total < ETS_TOTAL && !(table.classes & BIT(0))
				? text_of("; add 'class 0 { bandwidth = %u }'", ETS_TOTAL - total).s
				: "");
	local->has[FEATURE_ETS] = true;
	local->ets = table.ets;
	section->values.policy.has_rates = table.has_rates;
	for_each_priority(p)
		section->values.policy.rates.mbit[p] = table.max_rate[table.ets.prio_tc[p]];
	return true;
}
