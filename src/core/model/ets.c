#include "core/model/ets.h"

unsigned ets_classes_of(const struct ets_tables *ets, unsigned priorities)
{
	unsigned classes = 0;

	for_each_priority(p) {
		if (priorities & BIT(p) && ets->prio_tc[p] < CLASS_COUNT)
			classes |= BIT(ets->prio_tc[p]);
	}
	return classes;
}

unsigned ets_used_classes(const struct ets_tables *ets)
{
	return ets_classes_of(ets, UINT8_MAX);
}

unsigned priorities_mapped_to(const uint8_t map[PRIORITY_COUNT], uint8_t target)
{
	unsigned priorities = 0;

	for_each_priority(p) {
		if (map[p] == target)
			priorities |= BIT(p);
	}
	return priorities;
}

unsigned ets_priorities_in(const struct ets_tables *ets, uint8_t tc)
{
	return priorities_mapped_to(ets->prio_tc, tc);
}

unsigned ets_sharing_classes(const struct ets_tables *ets)
{
	unsigned classes = 0;

	for_each_class(tc) {
		if (ets->tc_tsa[tc] == TSA_ETS)
			classes |= BIT(tc);
	}
	return classes;
}

unsigned ets_total(const struct ets_tables *ets)
{
	unsigned total = 0;

	for_each_class(tc) {
		if (ets->tc_tsa[tc] == TSA_ETS)
			total += ets->tc_bw[tc];
	}
	return total;
}

struct ets_tables ets_single_class(void)
{
	return (struct ets_tables){ .tc_bw = { ETS_TOTAL }, .tc_tsa = { TSA_ETS } };
}

bool ets_is_blank(const struct ets_tables *ets)
{
	return memcmp(ets, &(struct ets_tables){ 0 }, sizeof(*ets)) == 0;
}

bool ets_starves(const struct ets_tables *ets, uint8_t priority)
{
	uint8_t tc = ets->prio_tc[priority];

	return tc < CLASS_COUNT && ets->tc_tsa[tc] == TSA_ETS && ets->tc_bw[tc] == 0;
}

/* The priorities served before class `tc`. Only among non-ETS classes does the number matter. */
static unsigned served_before(const struct ets_tables *ets, uint8_t tc)
{
	unsigned priorities = 0;

	for (uint8_t above = tc + 1; above < CLASS_COUNT; above++) {
		if (ets->tc_tsa[above] != TSA_ETS)
			priorities |= ets_priorities_in(ets, above);
	}
	return priorities;
}

static bool same_service(const struct ets_tables *a, const struct ets_tables *b, uint8_t priority)
{
	uint8_t in_a = a->prio_tc[priority];
	uint8_t in_b = b->prio_tc[priority];

	if (in_a >= CLASS_COUNT || in_b >= CLASS_COUNT)
		return in_a == in_b;
	if (ets_priorities_in(a, in_a) != ets_priorities_in(b, in_b) ||
	    a->tc_tsa[in_a] != b->tc_tsa[in_b])
		return false;
	if (a->tc_tsa[in_a] == TSA_ETS)
		return a->tc_bw[in_a] == b->tc_bw[in_b];
	return served_before(a, in_a) == served_before(b, in_b);
}

bool ets_equivalent(const struct ets_tables *a, const struct ets_tables *b)
{
	for_each_priority(p) {
		if (!same_service(a, b, p))
			return false;
	}
	return true;
}

/* Prefers the first class above all used ones, since a higher strict class is served first. */
static int free_class(const struct ets_tables *ets)
{
	unsigned used = ets_used_classes(ets);
	int best = -1;

	for (int tc = CLASS_COUNT - 1; tc >= 0; tc--) {
		if (used & BIT(tc) && best >= 0)
			break;
		if (!(used & BIT(tc)) && (ets->tc_tsa[tc] != TSA_ETS || ets->tc_bw[tc] == 0))
			best = tc;
	}
	return best;
}

bool ets_resolve_unlimited(struct ets_tables *ets)
{
	unsigned unlimited = ets_priorities_in(ets, CLASS_UNLIMITED);
	int tc = free_class(ets);

	if (!unlimited || tc < 0)
		return !unlimited;
	for_each_priority(p) {
		if (unlimited & BIT(p))
			ets->prio_tc[p] = (uint8_t)tc;
	}
	ets->tc_tsa[tc] = TSA_STRICT;
	ets->tc_bw[tc] = 0;
	return true;
}

static uint8_t largest_share(const struct ets_tables *ets)
{
	uint8_t largest = lowest_bit(ets_sharing_classes(ets));

	for_each_class(tc) {
		if (ets->tc_tsa[tc] == TSA_ETS && ets->tc_bw[tc] > ets->tc_bw[largest])
			largest = tc;
	}
	return largest;
}

void ets_rescale(struct ets_tables *ets)
{
	unsigned classes = count_bits(ets_sharing_classes(ets));
	unsigned total = ets_total(ets);

	if (classes == 0)
		return;
	for_each_class(tc) {
		if (ets->tc_tsa[tc] == TSA_ETS)
			ets->tc_bw[tc] =
				(uint8_t)(total ? (ets->tc_bw[tc] * ETS_TOTAL + total / 2) / total
						: ETS_TOTAL / classes);
	}
	ets->tc_bw[largest_share(ets)] += (uint8_t)(ETS_TOTAL - ets_total(ets));
}

void ets_drop_unused(struct ets_tables *ets)
{
	unsigned used = ets_used_classes(ets);

	for_each_class(tc) {
		if (!(used & BIT(tc)))
			ets->tc_tsa[tc] = TSA_STRICT;
		if (ets->tc_tsa[tc] != TSA_ETS)
			ets->tc_bw[tc] = 0;
	}
	ets_rescale(ets);
}

static void copy_class(struct ets_tables *to, uint8_t number, const struct ets_tables *from,
		       uint8_t tc)
{
	to->tc_bw[number] = from->tc_bw[tc];
	to->tc_tsa[number] = from->tc_tsa[tc];
	for_each_priority(p) {
		if (from->prio_tc[p] == tc)
			to->prio_tc[p] = number;
	}
}

void ets_renumber(struct ets_tables *ets, const unsigned *groups, size_t group_count)
{
	unsigned left = ets_used_classes(ets);
	struct ets_tables renumbered = { 0 };
	uint8_t number = 0;

	ets_drop_unused(ets);
	for (size_t i = 0; i < group_count; i++) {
		for_each_class(tc) {
			if (groups[i] & left & BIT(tc))
				copy_class(&renumbered, number++, ets, tc);
		}
		left &= ~groups[i];
	}
	*ets = renumbered;
}

void ets_compact(struct ets_tables *ets)
{
	ets_renumber(ets, &(unsigned){ UINT8_MAX }, 1);
}

void ets_feed_starved(struct ets_tables *ets)
{
	for_each_class(tc) {
		if (ets->tc_tsa[tc] == TSA_ETS && ets->tc_bw[tc] == 0) {
			ets->tc_bw[largest_share(ets)]--;
			ets->tc_bw[tc] = 1;
		}
	}
}

void ets_merge_two(struct ets_tables *ets, uint8_t pfc)
{
	unsigned lossless = ets_classes_of(ets, pfc);
	unsigned lossy = ets_used_classes(ets) & ~lossless;
	unsigned alike = count_bits(lossy) > 1 ? lossy : lossless;
	uint8_t into = alike & BIT(ets->prio_tc[0]) ? ets->prio_tc[0] : lowest_bit(alike);
	uint8_t from = highest_bit(alike & ~BIT(into));

	ets_drop_unused(ets);
	for_each_class(tc) {
		if (alike & ~BIT(into) & BIT(tc) && ets->tc_bw[tc] < ets->tc_bw[from])
			from = tc;
	}
	for_each_priority(p)
		ets->prio_tc[p] = ets->prio_tc[p] == from ? into : ets->prio_tc[p];
	if (ets->tc_tsa[from] == TSA_ETS)
		ets->tc_tsa[into] = TSA_ETS;
	ets->tc_bw[into] += ets->tc_bw[from];
	ets_drop_unused(ets);
}
