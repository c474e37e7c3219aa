/* Builds whole ETS and buffer tables from wishes, each of which sets only one column. */
#include "core/model/describe.h"
#include "core/model/ets.h"
#include "tools/import/draft.h"

static uint32_t cell(const struct draft_port *port, enum wish wish, size_t i, uint32_t otherwise)
{
	return port->line[wish] && port->value[wish].at[i] != UNSET ? port->value[wish].at[i]
								    : otherwise;
}

static void leave(struct draft *draft, const struct draft_port *port, enum wish wish,
		  const char *why)
{
	if (port->line[wish])
		draft_note(draft, port->line[wish], "not carried over: %s, %s", wish_name(wish),
			   why);
}

/* mlx5 starts with priorities 0 and 1 in each other's class, and the rest in their own. */
static struct ets_tables table_of(const struct draft_port *port)
{
	struct ets_tables ets;

	for_each_class(i) {
		ets.prio_tc[i] = (uint8_t)cell(port, WISH_PRIO_TC, i, i < 2 ? 1 - i : i);
		ets.tc_bw[i] = (uint8_t)cell(port, WISH_TC_BW, i, 0);
		ets.tc_tsa[i] = (uint8_t)cell(port, WISH_TSA, i, TSA_STRICT);
	}
	return ets;
}

/* Returns NULL if the file settles the whole table, and a policy can express it. */
static const char *why_inexpressible(const struct draft_port *port, const struct ets_tables *ets)
{
	if (!port->line[WISH_TC_BW] && (!port->line[WISH_TSA] || ets_sharing_classes(ets)))
		return "as a policy needs each class's share too";
	for_each_priority(i) {
		if (!port->is_mlx5 && cell(port, WISH_PRIO_TC, i, UNSET) == UNSET)
			return "as the file does not give every priority's class";
		if (cell(port, WISH_TSA, i, UNSET) == UNSET &&
		    (ets->tc_bw[i] || ets_priorities_in(ets, i)))
			return "as the file does not give every class's algorithm";
		if (ets->tc_tsa[ets->prio_tc[i]] == TSA_VENDOR)
			return "as the import does not take the 'vendor' algorithm";
	}
	return NULL;
}

static bool check_shares(struct draft *draft, int line, const struct ets_tables *ets)
{
	for_each_class(tc) {
		if (ets->tc_bw[tc] && ets->tc_tsa[tc] != TSA_ETS)
			return draft_fail(draft, line,
					  "class %u is %s, so its share must be 0, not %u", tc,
					  tsa_name(ets->tc_tsa[tc]), ets->tc_bw[tc]);
	}
	return !ets_sharing_classes(ets) || ets_total(ets) == ETS_TOTAL ||
	       draft_fail(draft, line, "the shares total %u, not 100", ets_total(ets));
}

static void derive_rates(struct draft *draft, struct draft_port *port)
{
	struct port_policy *policy = &port->policy;

	for_each_class(i) {
		policy->rates.mbit[i] = cell(port, WISH_RATES, policy->local.ets.prio_tc[i], 0);
		policy->has_rates |= policy->rates.mbit[i] > 0;
		if (cell(port, WISH_RATES, i, 0) && !ets_priorities_in(&policy->local.ets, i))
			draft_note(draft, port->line[WISH_RATES],
				   "not carried over: the rate limit of class %u, which has no "
				   "priority",
				   i);
	}
}

/* Scripts often begin by clearing the limits, or by giving the classes back to the firmware. */
static bool is_all_default(const struct draft_port *port, enum wish wish)
{
	uint32_t usual = wish == WISH_TSA ? TSA_VENDOR : 0;

	for_each_class(i) {
		if (cell(port, wish, i, usual) != usual)
			return false;
	}
	return true;
}

void derive_ets(struct draft *draft, struct draft_port *port)
{
	struct ets_tables ets = table_of(port);
	const char *why = why_inexpressible(port, &ets);
	int line = port->line[port->line[WISH_TC_BW] ? WISH_TC_BW : WISH_TSA];

	for (enum wish wish = WISH_PRIO_TC; why && wish <= WISH_RATES; wish++) {
		if (port->line[wish] && !is_all_default(port, wish))
			draft_fail(draft, port->line[wish],
				   "this sets %s, which would be lost, %s. Add what is missing, or "
				   "use " EXPORT_CONF,
				   wish_name(wish), why);
		leave(draft, port, wish, why);
	}
	if (why || !check_shares(draft, line, &ets))
		return;
	if (!port->line[WISH_PRIO_TC])
		draft_note(
			draft, line,
			"there is no --prio_tc, so the card keeps its factory map, "
			"1,0,2,3,4,5,6,7: ordinary traffic, on priority 0, is in class 1, which %s",
			ets.tc_tsa[1] == TSA_ETS
				? text_of("has %u %%", ets.tc_bw[1]).s
				: "is strict and goes before every class with a share");
	port->policy.local.has[FEATURE_ETS] = true;
	port->policy.local.ets = ets;
	derive_rates(draft, port);
}

void derive_buffers(struct draft *draft, struct draft_port *port)
{
	struct buffers buffers;
	bool whole = true;

	for_each_priority(i) {
		uint32_t buffer = cell(port, WISH_PRIO_BUFFER, i, UNSET);

		whole = whole && buffer != UNSET &&
			cell(port, WISH_BUFFER_SIZE, buffer, UNSET) != UNSET;
		buffers.of_priority[i] = (uint8_t)buffer;
		buffers.size[i] = cell(port, WISH_BUFFER_SIZE, i, 0);
	}
	for (enum wish wish = WISH_PRIO_BUFFER; !whole && wish <= WISH_BUFFER_SIZE; wish++)
		leave(draft, port, wish,
		      "as a policy needs each priority's buffer and its size; see 'buffers = "
		      "auto'");
	if (whole) {
		port->policy.buffer_mode = BUFFERS_BY_HAND;
		port->policy.buffers = buffers;
	}
}
