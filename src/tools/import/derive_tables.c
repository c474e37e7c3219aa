/* Builds whole ETS and buffer tables from wishes, each of which sets only one column. */
#include "core/model/describe.h"
#include "core/model/ets.h"
#include "tools/import/draft.h"

#define USUAL_PRIORITY 3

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

static struct ets_tables table_of(const struct draft_port *port)
{
	struct ets_tables ets;

	for_each_class(i) {
		ets.prio_tc[i] = (uint8_t)cell(port, WISH_PRIO_TC, i, i == USUAL_PRIORITY ? i : 0);
		ets.tc_bw[i] = (uint8_t)cell(port, WISH_TC_BW, i, 0);
		ets.tc_tsa[i] =
			(uint8_t)cell(port, WISH_TSA, i, ets.tc_bw[i] ? TSA_ETS : TSA_STRICT);
	}
	return ets;
}

/* Returns NULL if a policy can express the table. */
static const char *why_inexpressible(const struct draft_port *port, const struct ets_tables *ets)
{
	if (!port->line[WISH_TSA] && !port->line[WISH_TC_BW])
		return "as a policy needs each class's share too";
	if (!port->line[WISH_TC_BW] && ets_sharing_classes(ets))
		return "as no shares are given";
	for_each_priority(p) {
		if (ets->tc_tsa[ets->prio_tc[p]] == TSA_VENDOR)
			return "as a policy has no 'vendor' algorithm";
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
				   "take "
				   "the result from 'dcbctl export conf' on a host that has run it",
				   wish_name(wish), why);
		leave(draft, port, wish, why);
	}
	if (why || !check_shares(draft, line, &ets))
		return;
	if (!port->line[WISH_PRIO_TC])
		draft_note(draft, line,
			   "there is no --prio_tc, so priority 3 is put on class 3 and the rest on "
			   "class 0");
	if (!port->line[WISH_TSA])
		draft_note(draft, line,
			   "there is no --tsa, so a class with a share uses ETS and the rest are "
			   "strict");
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
